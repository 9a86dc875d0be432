import { VenetianMask, X } from "lucide-react";
import type { LiveCatalogue } from "../../../core";
import { visible } from "../../../ui/format";
import { IconButton } from "../../../ui/IconButton";
import { FlawBar } from "../attack/FlawBar";
import type { Lab } from "../lab";
import { titleOf } from "../scenario";
import { showsThirdParty, type Stage } from "../stage";
import { ViewpointSwitch } from "../ViewpointSwitch";

export const LETTERS = ["A", "B"];

interface Props {
  lab: Lab;
  stage: Stage;
  catalogue: LiveCatalogue;
  index: number;
}

export function RunHead({ lab, stage, catalogue, index }: Props) {
  const pane = stage.panes[index]!;
  const { scenario } = pane.run;
  const letter = LETTERS[index];
  const isCompared = stage.panes.length > 1;
  return (
    <div className="run-head" data-active={isCompared && index === stage.active}>
      {isCompared && (
        <div className="run-name" role="group" aria-label={`Run ${letter}`}>
          <button
            className="clip"
            aria-pressed={index === stage.active}
            title="Step through this run, and act on it"
            onClick={() => lab.activate(index)}
          >
            <span className="run-letter">{letter}</span> {visible(titleOf(scenario))}
          </button>
          <ViewpointSwitch pane={pane} isCompact onChange={(viewpoint) => lab.look(index, viewpoint)} />
          <IconButton icon={X} label={`Close run ${letter}`} onClick={() => lab.closePane(index)} />
        </div>
      )}
      <FlawBar lab={lab} index={index} scenario={scenario} catalogue={catalogue} />
      <p className="run-sides" aria-hidden>
        <b>Client</b>
        {showsThirdParty(pane) ? (
          <b className="run-third">
            <VenetianMask />
            {scenario.pinata ? "You" : "Attacker"}
          </b>
        ) : (
          <span className="soft clip">
            {pane.viewpoint === "eavesdropper" ? "Eavesdropper's view" : `${scenario.latency_ms} ms each way`}
          </span>
        )}
        <b>Server</b>
      </p>
    </div>
  );
}
