import type { Engine } from "../../core";
import type { Filter } from "./filter";
import type { ConnectionRef } from "./session";

/** A connection's place in the filtered list, or null if it is not in it. The list is ordered by first frame. */
export async function locate(
  engine: Pick<Engine, "page">,
  filter: Filter,
  wanted: ConnectionRef,
): Promise<number | null> {
  let low = 0;
  let high = (await engine.page({ ...filter, offset: 0, limit: 1 })).total;
  while (low < high) {
    const offset = Math.floor((low + high) / 2);
    const [found] = (await engine.page({ ...filter, offset, limit: 1 })).connections;
    if (found?.id === wanted.id) return offset;
    if (found && found.first_frame < wanted.first_frame) low = offset + 1;
    else high = offset;
  }
  return null;
}
