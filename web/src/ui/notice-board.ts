import type { Notice } from "./Notices";
import { Store } from "./store";

export class NoticeBoard extends Store<{ notices: Notice[] }> {
  #count = 0;

  constructor() {
    super({ notices: [] });
  }

  readonly dismiss = (id: number): void => {
    this.update({ notices: this.state.notices.filter((notice) => notice.id !== id) });
  };

  say(status: Notice["status"], text: string, undo?: () => void): void {
    const id = ++this.#count;
    const run = () => {
      this.dismiss(id);
      undo?.();
    };
    this.update({ notices: [...this.state.notices, { id, status, text, action: undo && { label: "Undo", run } }] });
  }
}
