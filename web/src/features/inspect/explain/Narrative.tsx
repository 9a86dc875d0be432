import type { Trace } from "../../../core";
import { visible } from "../../../ui/format";
import type { Selection, TraceSource } from "../../../ui/trace/source";

export interface NarrativeProps {
  trace: Trace;
  source: TraceSource;
  selection: Selection;
  /** Selects, and stays in the narrative. */
  onSelect: (selection: Selection) => void;
  /** Selects, and turns to the message's field tree and bytes. */
  onInspect: (selection: Selection) => void;
}

export default function Narrative({ trace, onInspect }: NarrativeProps) {
  return (
    <ol className="pane-body">
      {trace.rows.map(
        (row) =>
          row.row === "step" && (
            <li key={row.index}>
              The {row.from} sends{" "}
              <button className="link" onClick={() => onInspect({ step: row.index })}>
                {visible(row.label)}
              </button>{" "}
              {visible(row.summary)}
            </li>
          ),
      )}
    </ol>
  );
}
