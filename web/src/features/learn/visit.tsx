// While a lesson has sent the student to another room, its question stands below that room.
// This much comes with the page. The dock itself is loaded by then.
import { useSyncExternalStore, type ReactNode } from "react";
import { Store } from "../../ui/store";

class Visit extends Store<{ dock: ReactNode }> {
  show(dock: ReactNode): void {
    this.update({ dock });
  }
}

export const visit = new Visit({ dock: null });

export function LessonDock() {
  return useSyncExternalStore(visit.subscribe, visit.getState).dock;
}
