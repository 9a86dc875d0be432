import { Check, Copy, X } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from "./IconButton";

const FEEDBACK_MS = 1500;

export function CopyButton({ label, text }: { label: string; text: () => string }) {
  const [result, setResult] = useState<"copied" | "refused" | null>(null);

  useEffect(() => {
    if (!result) return;
    const timer = setTimeout(() => setResult(null), FEEDBACK_MS);
    return () => clearTimeout(timer);
  }, [result]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text());
      setResult("copied");
    } catch {
      setResult("refused");
    }
  }

  const look = {
    idle: { icon: Copy, label },
    copied: { icon: Check, label: "Copied" },
    refused: { icon: X, label: "The browser refused access to the clipboard" },
  }[result ?? "idle"];
  return <IconButton {...look} onClick={() => void copy()} />;
}
