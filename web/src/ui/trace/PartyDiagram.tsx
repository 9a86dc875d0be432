import { visible } from "../format";
import { useWidth } from "../hooks";
import { statusLabel } from "../Status";
import { VirtualList } from "../VirtualList";
import type { Arrow } from "./arrows";
import { ArrowLine, DiagramHead, lanesOf, LINE_HEIGHT } from "./DiagramLine";

interface Props {
  parties: string[];
  arrows: Arrow[];
  step: number;
  onSelect: (step: number) => void;
}

/** The sequence diagram of a run with any number of parties, whose messages are all at hand. */
export function PartyDiagram({ parties, arrows, step, onSelect }: Props) {
  const [measure, width] = useWidth();
  const lanes = lanesOf(parties.length, width);
  return (
    <div ref={measure} className="diagram">
      <DiagramHead corner="" names={parties.map(visible)} lanes={lanes} />
      <VirtualList
        role="listbox"
        aria-label="Messages"
        count={arrows.length}
        rowHeight={LINE_HEIGHT}
        active={step}
        onMove={onSelect}
      >
        {(index, rowProps) => {
          const arrow = arrows[index]!;
          const words = [
            `${arrow.label} from ${parties[arrow.from]} to ${parties[arrow.to]}`,
            arrow.caption,
            arrow.finding && statusLabel(arrow.finding),
          ];
          return (
            <div
              key={index}
              {...rowProps}
              className="row"
              role="option"
              aria-selected={index === step}
              aria-posinset={index + 1}
              aria-setsize={arrows.length}
              aria-label={visible(words.filter(Boolean).join(", "))}
              title={visible(arrow.label)}
              data-active={index === step}
              onClick={() => onSelect(index)}
            >
              <ArrowLine arrow={arrow} lanes={lanes} />
            </div>
          );
        }}
      </VirtualList>
    </div>
  );
}
