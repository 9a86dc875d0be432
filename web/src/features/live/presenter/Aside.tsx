import type { Chart, LiveView } from "../../../core";
import { capitalise } from "../../../ui/format";
import type { Player } from "../diagram/player";
import { usePosition } from "../diagram/position";
import { Binding } from "../panels/Binding";
import { standingOf } from "../panels/standing";
import { SuiteName, Terms } from "../panels/Terms";
import { SIDES } from "../scenario";

const KEYS = { "→": "next", "←": "back", P: "play", R: "renegotiate", E: "eavesdropper", B: "blank", Esc: "leave" };

/** Beside the diagram: the binding during a renegotiation, and otherwise the two states and what was agreed. */
export function Aside({ player, view, chart }: { player: Player; view: LiveView; chart: Chart }) {
  const position = usePosition(player);
  const index = view.steps[position.step]!.handshake;
  const handshake = view.handshakes[index]!;
  const oldTerms = handshake.previous === null ? null : view.handshakes[handshake.previous]!.terms;
  if (oldTerms) {
    const isChosen = (handshake.hello_steps.server ?? Infinity) < position.sent;
    const hasNewSuite = isChosen && handshake.terms?.suite !== oldTerms.suite;
    return (
      <aside className="presenter-aside">
        <Binding view={view} position={position} index={index} onShowBytes={(step) => player.select({ step })} />
        {handshake.terms && hasNewSuite && (
          <p className="presenter-suite">
            <span className="soft">New suite</span> <SuiteName name={handshake.terms.suite} />
          </p>
        )}
      </aside>
    );
  }
  const isDone = SIDES.every((side) => (handshake.finished_steps[side] ?? Infinity) < position.sent);
  return (
    <aside className="presenter-aside">
      {SIDES.map((side) => (
        <section key={side} className="presenter-card">
          <h3>{capitalise(side)}</h3>
          <p className="presenter-state">{standingOf(chart, view, position, side).words}</p>
        </section>
      ))}
      {position.step === 0 && (
        <ul className="soft presenter-keys" aria-label="Keys">
          {Object.entries(KEYS).map(([key, use]) => (
            <li key={key}>
              <b>{key}</b> {use}
            </li>
          ))}
        </ul>
      )}
      {isDone && handshake.terms && (
        <section className="presenter-card">
          <h3>Agreed</h3>
          <Terms handshake={handshake} />
        </section>
      )}
    </aside>
  );
}
