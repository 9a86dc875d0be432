import type { ReactNode } from "react";

/** Stands in the middle of a pane that has nothing else to show. */
export function Placeholder({ title, alert, children }: { title: string; alert?: boolean; children?: ReactNode }) {
  return (
    <div className="placeholder" role={alert ? "alert" : undefined}>
      <h2>{title}</h2>
      {children}
    </div>
  );
}
