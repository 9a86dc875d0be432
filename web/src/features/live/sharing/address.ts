import { isInRoom, roomAddress } from "../../../app/navigation";
import type { Lab } from "../lab";
import type { Run } from "../run";
import { isLink } from "./link";

/** Opens the links that come into the address bar. One stays there, for a reload, until its run is replaced. */
export function followAddress(lab: Lab): void {
  let opened: { link: string; run: Run | undefined } | null = null;
  const runs = () => lab.getState().stage?.panes.map(({ run }) => run) ?? [];

  async function open(link: string) {
    opened = null;
    await lab.openLink(link);
    opened = { link, run: runs()[0] };
  }

  function dropStaleLink() {
    if (opened?.link !== location.hash || runs().every((run) => run === opened?.run)) return;
    history.replaceState(null, "", roomAddress("live"));
  }

  addEventListener("hashchange", ({ oldURL }) => {
    // Going back from another room must not undo what was done since the link was opened.
    const isReturn = location.hash === opened?.link && !isInRoom(new URL(oldURL).hash, "live");
    if (isReturn) dropStaleLink();
    else if (isLink(location.hash)) void open(location.hash);
  });
  lab.subscribe(dropStaleLink);
  if (isLink(location.hash)) void open(location.hash);
}
