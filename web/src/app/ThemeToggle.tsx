import { Moon, Sun } from "lucide-react";
import { useLayoutEffect, useState } from "react";
import { IconButton } from "../ui/IconButton";
import { useMediaQuery } from "../ui/hooks";

type Theme = "light" | "dark";

const KEY = "handshake-lab.theme";

function recall(): Theme | null {
  try {
    const stored = localStorage.getItem(KEY);
    return stored === "light" || stored === "dark" ? stored : null;
  } catch {
    return null;
  }
}

function remember(theme: Theme | null) {
  try {
    if (theme) localStorage.setItem(KEY, theme);
    else localStorage.removeItem(KEY);
  } catch {
    // Where storage is blocked, the choice lasts until the page closes.
  }
}

export function ThemeToggle() {
  const system: Theme = useMediaQuery("(prefers-color-scheme: dark)") ? "dark" : "light";
  const [chosen, setChosen] = useState(recall);
  const theme = chosen ?? system;
  const other: Theme = theme === "dark" ? "light" : "dark";

  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  function toggle() {
    // Switching back to the system's theme means following the system again.
    const choice = other === system ? null : other;
    setChosen(choice);
    remember(choice);
  }

  return <IconButton icon={other === "dark" ? Moon : Sun} label={`Use the ${other} theme`} onClick={toggle} />;
}
