import { Undo2, X } from "lucide-react";
import { visible } from "../../../ui/format";
import { IconButton } from "../../../ui/IconButton";
import type { Lab } from "../lab";
import { conversationNoun } from "../scenario";
import { sightOf, type Pane } from "../stage";
import { describeChange, stepAt, untamper } from "./tampering";

export function TamperList({ lab, pane }: { lab: Lab; pane: Pane }) {
  const { view } = sightOf(pane);
  const { scenario } = pane.run;
  const last = scenario.tampering.at(-1);
  if (!last) return null;
  return (
    <section className="tamper-list" aria-label="Tamperings">
      <header className="toolbar">
        <h3>Tamperings</h3>
        <button className="link push" onClick={() => void untamper(lab, last)}>
          <Undo2 size={13} /> Undo the last
        </button>
      </header>
      <ul>
        {scenario.tampering.map((one, index) => {
          const { at, change, own_keys } = one;
          const step = stepAt(view, at);
          const text = describeChange(
            change,
            `the ${at.side}'s ${view.steps[step]?.step.label ?? `record ${at.record + 1}`}`,
          );
          const facts = [
            own_keys ? "by the sender" : "on the wire",
            at.connection > 0 && `${conversationNoun(scenario).toLowerCase()} ${at.connection + 1}`,
            view.idle_tampering.includes(index) && "no effect: that record never comes",
          ];
          return (
            <li key={index} className="row">
              <button disabled={step < 0} onClick={() => lab.player.select({ step })}>
                {visible(text)} <span className="soft">· {facts.filter(Boolean).join(" · ")}</span>
              </button>
              <IconButton icon={X} label={`Remove tampering ${index + 1}`} onClick={() => void untamper(lab, one)} />
            </li>
          );
        })}
      </ul>
    </section>
  );
}
