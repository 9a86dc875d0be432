import type { DerivedKey } from "../../core";
import { CopyButton } from "../CopyButton";
import { VirtualList } from "../VirtualList";

const ROW_HEIGHT = 62;

export function KeyList({ keys, onShowStep }: { keys: DerivedKey[]; onShowStep: (step: number) => void }) {
  return (
    <VirtualList role="list" aria-label="Derived keys" count={keys.length} rowHeight={ROW_HEIGHT} active={null}>
      {(index, rowProps) => {
        const { name, hex, origin, step } = keys[index]!;
        return (
          <div key={index} {...rowProps} className="key" role="listitem">
            <div>
              <b>{name}</b>
              <span className="soft clip" title={origin}>
                {origin}
              </span>
              <button className="link push" title="Go to the step that first used it" onClick={() => onShowStep(step)}>
                Step {step + 1}
              </button>
              <CopyButton label={`Copy ${name}`} text={() => hex} />
            </div>
            <code title={hex}>{hex}</code>
          </div>
        );
      }}
    </VirtualList>
  );
}
