import { Lock } from "lucide-react";
import { memo } from "react";
import type { LiveStep } from "../../../core";
import { visible } from "../../../ui/format";
import { StatusIcon, statusLabel } from "../../../ui/Status";
import { formatClock } from "./annotations";
import type { Passage } from "./timeline";

/** In pixels. */
export interface Geometry {
  row: number;
  /** From an edge of the drawing to the lifeline. */
  margin: number;
  /** From one lifeline to the other. */
  span: number;
}

interface Props {
  id: string;
  live: LiveStep;
  passage: Passage;
  geometry: Geometry;
  progress: number;
  tone: number | null;
  opensEpoch: boolean;
  /** Whether a record passes it the other way, and so needs half of the width. */
  isCrossed: boolean;
  isSelected: boolean;
  onSelect: (step: number) => void;
}

function describe({ step, sent_ms, arrived_ms, is_dropped }: LiveStep): string {
  const parts = [
    `${visible(step.label)} from the ${step.from}`,
    `${formatClock(sent_ms)} to ${formatClock(arrived_ms)}`,
    step.epoch.encrypted && `encrypted (${step.epoch.name})`,
    is_dropped && "dropped unread",
    step.finding && statusLabel(step.finding),
  ];
  return parts.filter(Boolean).join(", ");
}

/** A strip that turns about the sender's end, so that a flight's labels lie parallel and never meet. */
export const Arrow = memo(function Arrow(props: Props) {
  const { live, passage, geometry, progress, tone } = props;
  const { step } = live;
  const { row, margin, span } = geometry;
  const drop = (passage.arrives - passage.leaves) * row;
  const isClient = step.from === "client";
  const summary = step.kind === "unreadable" ? `${live.wire_bytes} bytes` : visible(step.summary);
  return (
    <div
      id={props.id}
      className="flight"
      role="option"
      aria-selected={props.isSelected}
      aria-label={describe(live)}
      title={summary}
      data-from={step.from}
      data-kind={step.kind}
      data-tone={tone ?? undefined}
      data-phase={progress === 0 ? "ahead" : progress < 1 ? "travelling" : "arrived"}
      data-dropped={live.is_dropped || undefined}
      style={{
        [isClient ? "left" : "right"]: margin,
        top: (passage.leaves - 1) * row,
        width: Math.hypot(span, drop),
        height: row,
        rotate: `${Math.atan2(isClient ? drop : -drop, span)}rad`,
      }}
      onClick={() => props.onSelect(step.index)}
    >
      <p className="flight-text" data-crossed={props.isCrossed || undefined}>
        <b>
          {tone !== null && <Lock className="flight-lock" />}
          {visible(step.label)}
        </b>
        {step.finding && <StatusIcon status={step.finding} />}
        {props.opensEpoch && <span className="epoch-chip">{step.epoch.name}</span>}
        <span className="flight-summary clip">{live.is_dropped ? "dropped unread" : summary}</span>
      </p>
      {progress > 0 && <span className="flight-line" style={{ width: `${100 * progress}%` }} />}
    </div>
  );
});
