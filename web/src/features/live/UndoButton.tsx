import { Undo2 } from "lucide-react";
import type { Lab } from "./lab";
import { actionsOf, type FullScenario } from "./scenario";

export function UndoButton({ lab, scenario }: { lab: Lab; scenario: FullScenario }) {
  const canUndo = actionsOf(scenario).length + scenario.tampering.length > 0;
  return (
    <button
      type="button"
      className="button push"
      title={canUndo ? "Take back the last action or tampering" : "There is nothing to take back"}
      aria-disabled={!canUndo}
      onClick={() => canUndo && void lab.undo()}
    >
      <Undo2 size={13} />
      Undo
    </button>
  );
}
