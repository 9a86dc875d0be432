// The parts of a prefix injection, found in its run.
import type { Actor, LiveView } from "../../../core";
import { authorOf } from "../legs";

/** Application data on its way to the server. */
export interface Piece {
  author: Actor;
  /** The step in which its author sent it. */
  written: number;
  /** The step in which it reached the server. */
  delivered: number;
}

export function piecesOf(view: LiveView): Piece[] {
  return view.steps.flatMap(({ step, to, relays, is_dropped }, delivered) =>
    step.kind === "data" && to === "server" && !is_dropped
      ? [{ author: authorOf(view, delivered), written: relays ?? delivered, delivered }]
      : [],
  );
}

/** The client's hello that the server takes for a renegotiation, and the Finished value that it ought to repeat. */
export function passedOffHello(view: LiveView): { step: number; expected: string } | null {
  for (const { previous, hello_steps } of view.handshakes) {
    const expected = previous === null ? undefined : view.handshakes[previous]!.terms?.finished.client;
    const step = hello_steps.client;
    if (expected && step !== null && authorOf(view, step) === "client") return { step, expected };
  }
  return null;
}

/** Leaves out the empty line that ends a request, which would only take up room. */
export const asLines = (text: string): string => text.replaceAll("\r\n", "\n").replace(/\n\n$/, "");
