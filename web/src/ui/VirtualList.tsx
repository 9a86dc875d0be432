import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useId, useRef, type HTMLAttributes, type KeyboardEvent, type ReactNode } from "react";

/** What a row must put on its outermost element. */
export interface RowProps {
  id: string;
  style: { position: "absolute"; top: number; height: number; width: "100%" };
}

interface Props extends Omit<HTMLAttributes<HTMLDivElement>, "children"> {
  count: number;
  rowHeight: number;
  /** The row that is kept in view, and from which the keys move. */
  active: number | null;
  /** Brings the active row back into view when it changes, even if that row is the same. */
  revealKey?: unknown;
  onMove?: (index: number) => void;
  children: (index: number, props: RowProps) => ReactNode;
}

/** Draws only the rows in view. Focus stays on the list, because a row may vanish at any scroll. */
export function VirtualList({ count, rowHeight, active, revealKey, onMove, onKeyDown, children, ...rest }: Props) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- the virtualiser never leaves this component
  const virtualiser = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
    // aria-activedescendant must name an element that exists.
    rangeExtractor(range) {
      const indexes = defaultRangeExtractor(range);
      const missing = active !== null && active < count && !indexes.includes(active);
      return missing ? [...indexes, active].sort((a, b) => a - b) : indexes;
    },
  });

  useEffect(() => {
    const element = scroller.current;
    if (!element || active === null) return;
    const top = active * rowHeight;
    const above = element.scrollTop - top;
    const below = top + rowHeight - element.scrollTop - element.clientHeight;
    // A near row slides in; a far one lands high, with room for what follows it.
    if (Math.max(above, below) > 2 * rowHeight) element.scrollTop = top - Math.round(element.clientHeight / 4);
    else if (above > 0) element.scrollTop -= above;
    else if (below > 0) element.scrollTop += below;
  }, [active, revealKey, rowHeight]);

  function handleKey(event: KeyboardEvent<HTMLDivElement>) {
    onKeyDown?.(event);
    if (!onMove || event.defaultPrevented || count === 0) return;
    const from = active ?? -1;
    const page = Math.max(1, Math.floor(event.currentTarget.clientHeight / rowHeight) - 1);
    const targets: Record<string, number> = {
      ArrowDown: from + 1,
      ArrowUp: from - 1,
      PageDown: from + page,
      PageUp: from - page,
      Home: 0,
      End: count - 1,
    };
    const target = targets[event.key];
    if (target === undefined) return;
    event.preventDefault();
    onMove(Math.max(0, Math.min(count - 1, target)));
  }

  return (
    <div
      {...rest}
      ref={scroller}
      className={`virtual-list ${rest.className ?? ""}`}
      tabIndex={0}
      aria-activedescendant={onMove && active !== null ? `${id}-${active}` : undefined}
      onKeyDown={handleKey}
    >
      <div role="presentation" style={{ position: "relative", height: count * rowHeight }}>
        {virtualiser.getVirtualItems().map(({ index }) =>
          children(index, {
            id: `${id}-${index}`,
            style: { position: "absolute", top: index * rowHeight, height: rowHeight, width: "100%" },
          }),
        )}
      </div>
    </div>
  );
}
