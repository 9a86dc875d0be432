import type { ComponentProps, ReactNode } from "react";
import { VirtualList, type RowProps } from "./VirtualList";

/** What a row must put on its outermost element. */
export interface OptionProps extends RowProps {
  className: string;
  role: "option";
  "aria-selected": boolean;
  "aria-posinset": number;
  "aria-setsize": number;
  "data-active": boolean;
  onClick: () => void;
}

interface Props extends Pick<
  ComponentProps<typeof VirtualList>,
  "count" | "rowHeight" | "edges" | "active" | "onKeyDown"
> {
  label: string;
  rowClass?: string;
  /** By a click or by the keys. */
  onMove: (index: number) => void;
  children: (index: number, option: OptionProps) => ReactNode;
}

/** A long list, of which one row is selected. */
export function ListBox({ label, rowClass = "", children, ...list }: Props) {
  return (
    <VirtualList {...list} role="listbox" aria-label={label}>
      {(index, rowProps) =>
        children(index, {
          ...rowProps,
          className: `row ${rowClass}`,
          role: "option",
          "aria-selected": index === list.active,
          "aria-posinset": index + 1,
          "aria-setsize": list.count,
          "data-active": index === list.active,
          onClick: () => list.onMove(index),
        })
      }
    </VirtualList>
  );
}
