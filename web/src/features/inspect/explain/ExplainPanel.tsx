// All of the narrative that comes with the page. The rest loads on demand.
import { lazy, Suspense } from "react";
import { Boundary } from "../../../ui/Boundary";
import { Placeholder } from "../../../ui/Placeholder";
import type { NarrativeProps } from "./Narrative";

const Narrative = lazy(() => import("./Narrative"));

export function ExplainPanel(props: NarrativeProps) {
  return (
    <Boundary>
      <Suspense fallback={<Placeholder title="Loading…" />}>
        <Narrative key={props.source.key} {...props} />
      </Suspense>
    </Boundary>
  );
}
