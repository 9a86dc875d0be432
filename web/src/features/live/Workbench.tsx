import { Columns2, LayoutGrid, Presentation, ScanSearch, Share2 } from "lucide-react";
import { useState } from "react";
import type { LiveCatalogue, LiveView } from "../../core";
import { Boundary } from "../../ui/Boundary";
import { visible } from "../../ui/format";
import { useRoomKeys } from "../../ui/keys";
import { Split } from "../../ui/Split";
import { StatusIcon } from "../../ui/Status";
import { ActionBar } from "./ActionBar";
import { Caption } from "./diagram/Caption";
import { Diagram } from "./diagram/Diagram";
import { playbackKeys } from "./diagram/shortcuts";
import { Transport } from "./diagram/Transport";
import type { Lab, LabState } from "./lab";
import { Panels } from "./panels/Panels";
import { titleOf } from "./scenario";
import { inspect } from "./sharing/exports";
import { ShareDialog } from "./sharing/ShareDialog";
import { activePane, sightOf, type Stage } from "./stage";
import { ViewpointSwitch } from "./ViewpointSwitch";

const DIAGRAM_EM = 12.5;

export interface StageProps {
  lab: Lab;
  state: LabState;
  stage: Stage;
  catalogue: LiveCatalogue;
}

function RunBar({ lab, stage }: Pick<StageProps, "lab" | "stage">) {
  const [isSharing, setIsSharing] = useState(false);
  const pane = activePane(stage);
  const { scenario } = pane.run;
  const description = pane.viewpoint === "endpoints" ? visible(scenario.description) : "";

  function share() {
    lab.player.pause();
    setIsSharing(true);
  }

  return (
    <header className="toolbar run-bar">
      <button className="button" onClick={() => lab.choose("instead")}>
        <LayoutGrid size={13} />
        Scenarios
      </button>
      <h2 className="clip">{visible(titleOf(scenario))}</h2>
      <p className="soft clip" title={description}>
        {description}
      </p>
      {stage.panes.length === 1 && (
        <ViewpointSwitch value={pane.viewpoint} onChange={(viewpoint) => lab.look(0, viewpoint)} />
      )}
      <button className="button" onClick={() => lab.choose("beside")}>
        <Columns2 size={13} />
        Compare
      </button>
      <button className="button" onClick={share}>
        <Share2 size={13} />
        Share
      </button>
      <button className="button" onClick={() => void inspect(lab)}>
        <ScanSearch size={13} />
        Open in Inspect
      </button>
      <button className="button" onClick={() => lab.present(true)}>
        <Presentation size={13} />
        Present
      </button>
      {isSharing && <ShareDialog lab={lab} pane={pane} onClose={() => setIsSharing(false)} />}
    </header>
  );
}

function Failure({ view }: { view: LiveView }) {
  const index = view.connections.findLastIndex(({ abort }) => abort !== null);
  const abort = view.connections[index]?.abort;
  if (!abort) return null;
  return (
    <p className="remark live-failure" role="status" aria-label="Why it fails">
      <StatusIcon status="failed" />
      <span>
        <b>
          The {abort.by} gives up{view.connections.length > 1 && ` on connection ${index + 1}`}
          {abort.alert && ` with ${abort.alert}`}.
        </b>{" "}
        {visible(abort.reason)}
      </span>
    </p>
  );
}

export function Workbench(props: StageProps) {
  const { lab, state, stage } = props;
  const { view } = sightOf(activePane(stage));
  const isCompared = stage.panes.length > 1;
  useRoomKeys({ ...playbackKeys(lab.player), " ": () => lab.player.toggle() });
  return (
    <>
      <RunBar lab={lab} stage={stage} />
      <div className="pane-body">
        <Split
          key={stage.panes.length}
          orientation="horizontal"
          first={isCompared ? "62%" : "43%"}
          minimum={380}
          label={isCompared ? "Resize the two runs and the panels" : "Resize the run and the panels"}
        >
          <section className="pane" aria-label="Run">
            <Transport player={lab.player} stage={stage} />
            <Diagram lab={lab} stage={stage} em={DIAGRAM_EM} />
            <Failure view={view} />
            <Caption player={lab.player} view={view} />
          </section>
          <Boundary>
            <Panels {...props} />
          </Boundary>
        </Split>
      </div>
      <ActionBar lab={lab} options={state.options} pane={activePane(stage)} />
    </>
  );
}
