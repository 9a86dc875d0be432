// Where the lifelines stand. All is in pixels.
import type { Actor, LiveStep } from "../../../core";
import { ACTORS } from "../legs";

export const ROW_EMS = 1.8;
/** These two follow diagram.css. */
const MARGIN_EMS = 5.9;
const THIRD_HALF_EMS = 0.55;

export interface Geometry {
  row: number;
  /** From an edge of the drawing to the lifeline. */
  margin: number;
  /** From the client's lifeline to the server's. */
  span: number;
  /** From an outer lifeline to the third party's. */
  legSpan: number;
}

export function geometryOf(em: number, width: number): Geometry {
  const span = Math.max(1, width - 2 * MARGIN_EMS * em);
  return { row: ROW_EMS * em, margin: MARGIN_EMS * em, span, legSpan: Math.max(1, span / 2 - THIRD_HALF_EMS * em) };
}

export const goesRight = ({ from, to }: LiveStep): boolean => ACTORS.indexOf(from) < ACTORS.indexOf(to);

/** How far an arrow's tail is from the edge behind it. */
export const insetOf = (from: Actor, { margin, span, legSpan }: Geometry): number =>
  from === "attacker" ? margin + span - legSpan : margin;
