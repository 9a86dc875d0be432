interface Props {
  ticks: number[];
  place: (tick: number) => number;
  show: (tick: number) => string;
  /** Where each grid line begins and ends. */
  span: [number, number];
}

export function BottomAxis({ ticks, place, show, span: [top, bottom] }: Props) {
  return ticks.map((tick) => (
    <g key={tick} transform={`translate(${place(tick)} 0)`}>
      <line y1={top} y2={bottom} />
      <text y={bottom + 15} textAnchor="middle">
        {show(tick)}
      </text>
    </g>
  ));
}

export function LeftAxis({ ticks, place, show, span: [left, right] }: Props) {
  return ticks.map((tick) => (
    <g key={tick} transform={`translate(0 ${place(tick)})`}>
      <line x1={left} x2={right} />
      <text x={left - 5} dy="0.32em" textAnchor="end">
        {show(tick)}
      </text>
    </g>
  ));
}
