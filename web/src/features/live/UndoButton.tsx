import { Undo2 } from "lucide-react";
import type { Lab } from "./lab";
import { takeBack } from "./pinata/game";
import { actionsOf, type FullScenario } from "./scenario";

export function UndoButton({ lab, scenario }: { lab: Lab; scenario: FullScenario }) {
  const { pinata, tampering } = scenario;
  const canUndo = (pinata ? (pinata.moves?.length ?? 0) : actionsOf(scenario).length + tampering.length) > 0;
  return (
    <button
      type="button"
      className="button push"
      title={
        canUndo ? `Take back the last ${pinata ? "move" : "action"} or tampering` : "There is nothing to take back"
      }
      aria-disabled={!canUndo}
      onClick={() => canUndo && void (pinata ? takeBack(lab) : lab.undo())}
    >
      <Undo2 size={13} />
      Undo
    </button>
  );
}
