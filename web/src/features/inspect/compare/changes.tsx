// Every kind of difference has a shape and a word as well as a colour.
import { ArrowUpDown, Dices, EyeOff, Minus, PenLine, Plus, Repeat2 } from "lucide-react";
import type { Change } from "./difference";

/** The weightiest come first. */
export const CHANGES = {
  changed: { icon: PenLine, tone: "warn", label: "Changed" },
  missing: { icon: Minus, tone: "bad", label: "Only in A" },
  added: { icon: Plus, tone: "good", label: "Only in B" },
  moved: { icon: ArrowUpDown, tone: "plain", label: "Moved" },
  repeated: { icon: Repeat2, tone: "warn", label: "Not fresh" },
  unseen: { icon: EyeOff, tone: "plain", label: "Not compared" },
  fresh: { icon: Dices, tone: "plain", label: "Fresh" },
} as const satisfies Record<Change, unknown>;

export function ChangeBadge({ change, detail }: { change: Change; detail?: string }) {
  const { icon: Icon, tone, label } = CHANGES[change];
  return (
    <span className={`badge tone-${tone}`}>
      <Icon size={12} aria-hidden />
      {[label, detail].filter(Boolean).join(": ")}
    </span>
  );
}
