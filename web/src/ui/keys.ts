import { useEffect, useEffectEvent } from "react";
import { takesTyping } from "./hooks";
import { useRoomIsShown } from "./room";

export type KeyActions = Record<string, (() => unknown) | undefined>;

/** Binds keys anywhere in the visible room, unless the focused widget has a use for them. */
export function useRoomKeys(actions: KeyActions): void {
  const isShown = useRoomIsShown();
  const handleKey = useEffectEvent((event: KeyboardEvent) => {
    const { key, target } = event;
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || takesTyping(target)) return;
    if (key === " " && target instanceof Element && target.closest("button, summary, a, pre, input")) return;
    const action = actions[key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    if (!isShown) return;
    const listener = (event: KeyboardEvent) => handleKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [isShown]);
}
