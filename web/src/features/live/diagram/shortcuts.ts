import type { KeyActions } from "../../../ui/keys";
import type { Player } from "./player";

/** The keys that mean the same in the room and in presenter mode. */
export function playbackKeys(player: Player): KeyActions {
  return {
    ArrowLeft: () => player.previous(),
    ArrowRight: () => player.next(),
    Home: () => player.select({ step: 0 }),
    End: () => player.toEnd(),
    p: () => player.toggle(),
    P: () => player.toggle(),
  };
}
