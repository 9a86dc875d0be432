// Each series has its own mark as well as its own colour.
import { symbol, symbolCircle, symbolCross, symbolDiamond, symbolSquare, symbolStar, symbolTriangle } from "d3-shape";

const SHAPES = [symbolCircle, symbolSquare, symbolTriangle, symbolDiamond, symbolCross, symbolStar];
export const SERIES_COUNT = SHAPES.length;

export const markOf = (series: number, area = 34): string => symbol(SHAPES[series], area)() ?? "";

export function Swatch({ series, isBar }: { series: number; isBar?: boolean }) {
  return (
    <svg className="chart-series" data-series={series} viewBox="-11 -6 22 12" width={22} height={12} aria-hidden>
      {isBar ? <rect x={-1} y={-5} width={10} height={10} /> : <path className="chart-line" d="M-11 0H11" />}
      {!isBar && <path d={markOf(series)} />}
    </svg>
  );
}

export function Legend({ names, isBar }: { names: (string | null)[]; isBar?: boolean }) {
  return (
    <ul className="chart-legend" aria-label="Legend">
      {names.map(
        (name, series) =>
          name !== null && (
            <li key={series}>
              <Swatch series={series} isBar={isBar} />
              {name}
            </li>
          ),
      )}
    </ul>
  );
}
