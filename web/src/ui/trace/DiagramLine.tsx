// The SVG of single lines of the sequence diagram.
import { scalePoint } from "d3-scale";
import { symbol, symbolTriangle } from "d3-shape";
import { ChevronDown, ChevronRight, Ellipsis, Lock, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Fold, Side, Step } from "../../core";
import { formatDuration, formatNumber, formatSize, plural, visible } from "../format";
import { StatusIcon } from "../Status";

export const LINE_HEIGHT = 38;

const ARROW_Y = 19.5;
const INSET = 11;
const GUTTER = { left: 70, right: 40 };
const ARROW_HEAD = symbol(symbolTriangle, 24)() ?? "";

export type Lanes = Record<Side, number>;

export function lanesFor(width: number): Lanes {
  const scale = scalePoint<Side>(["client", "server"], [GUTTER.left, Math.max(width - GUTTER.right, GUTTER.left)]);
  const position = (side: Side) => Math.round(scale(side) ?? 0) + 0.5;
  return { client: position("client"), server: position("server") };
}

export function Lifelines({ lanes, shaded, children }: { lanes: Lanes; shaded?: boolean; children?: ReactNode }) {
  return (
    <svg width="100%" height={LINE_HEIGHT} aria-hidden>
      {shaded && <rect className="epoch" x={lanes.client} width={lanes.server - lanes.client} height={LINE_HEIGHT} />}
      <path className="lifeline" d={`M${lanes.client} 0v${LINE_HEIGHT}M${lanes.server} 0v${LINE_HEIGHT}`} />
      {children}
    </svg>
  );
}

/** Text goes in as HTML, which can shorten itself to fit. SVG text cannot. */
function BetweenLanes({ lanes, children }: { lanes: Lanes; children: ReactNode }) {
  const width = Math.max(0, lanes.server - lanes.client - 2 * INSET);
  return (
    <foreignObject x={Math.floor(lanes.client) + INSET} width={width} height={LINE_HEIGHT}>
      {children}
    </foreignObject>
  );
}

export function StepLine({ step, lanes }: { step: Step; lanes: Lanes }) {
  const direction = step.from === "client" ? 1 : -1;
  const from = lanes[step.from];
  const to = lanes[step.from === "client" ? "server" : "client"];
  const { encrypted, name } = step.epoch;
  const caption = [encrypted && name, visible(step.summary)].filter(Boolean).join(" · ");
  return (
    <Lifelines lanes={lanes} shaded={encrypted}>
      <text className="caption" x={GUTTER.left - 10} y={17} textAnchor="end">
        #{step.frame}
      </text>
      <text className="caption" x={GUTTER.left - 10} y={30} textAnchor="end">
        {formatDuration(step.time)}
      </text>
      <g className="arrow" data-kind={step.kind} data-finding={step.finding ?? undefined}>
        <circle cx={from} cy={ARROW_Y} r={2.5} />
        <line x1={from} x2={to - 4 * direction} y1={ARROW_Y} y2={ARROW_Y} />
        <path d={ARROW_HEAD} transform={`translate(${to - 5 * direction} ${ARROW_Y}) rotate(${90 * direction})`} />
        <BetweenLanes lanes={lanes}>
          <div className="arrow-text" data-from={step.from}>
            <p className="arrow-label clip">{visible(step.label)}</p>
            <p className="caption">
              {encrypted && <Lock size={10} />}
              <span className="clip">{caption}</span>
            </p>
          </div>
        </BetweenLanes>
      </g>
      {step.finding && <StatusIcon status={step.finding} x={lanes.server + 8} y={12} />}
    </Lifelines>
  );
}

function Pill({ lanes, icon: Icon, text }: { lanes: Lanes; icon: LucideIcon; text: string }) {
  return (
    <Lifelines lanes={lanes}>
      <BetweenLanes lanes={lanes}>
        <p className="pill">
          <Icon className="soft" size={13} />
          <span className="clip">{text}</span>
        </p>
      </BetweenLanes>
    </Lifelines>
  );
}

export function describeFold({ count, bytes }: Fold): string {
  const flows = [
    bytes.client > 0 && `${formatSize(bytes.client)} →`,
    bytes.server > 0 && `← ${formatSize(bytes.server)}`,
  ];
  return [plural(count, "data message"), ...flows].filter(Boolean).join(" · ");
}

export function FoldLine({ fold, open, lanes }: { fold: Fold; open: boolean; lanes: Lanes }) {
  return <Pill lanes={lanes} icon={open ? ChevronDown : ChevronRight} text={describeFold(fold)} />;
}

export const describeMore = (count: number): string => `${formatNumber(count)} more`;

export function MoreLine({ count, lanes }: { count: number; lanes: Lanes }) {
  return <Pill lanes={lanes} icon={Ellipsis} text={describeMore(count)} />;
}
