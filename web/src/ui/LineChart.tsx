// A few series over a logarithmic x axis. Each has its own mark as well as its own colour.
import { scaleLinear, scaleLog } from "d3-scale";
import { line, symbol, symbolCircle, symbolSquare, symbolTriangle } from "d3-shape";
import "./chart.css";
import { useWidth } from "./hooks";

const HEIGHT = 150;
const MARGIN = { top: 8, right: 22, bottom: 20, left: 48 };
const MARKS = [symbolCircle, symbolSquare, symbolTriangle].map((shape) => symbol(shape, 34)() ?? "");
/** Series stand this far apart, so that equal values do not hide each other. */
const DODGE = 6;

interface Point {
  x: number;
  y: number;
}

interface Props {
  title: string;
  series: { name: string; points: Point[] }[];
  /** Whether the y axis is logarithmic too. Otherwise it begins at zero. */
  isLog: boolean;
  showX: (x: number) => string;
  showY: (y: number) => string;
}

export function Legend({ names }: { names: string[] }) {
  return (
    <ul className="chart-legend" aria-label="Legend">
      {names.map((name, index) => (
        <li key={name}>
          <svg className="chart-series" data-series={index} viewBox="-11 -6 22 12" width={22} height={12} aria-hidden>
            <path className="chart-line" d="M-11 0H11" />
            <path d={MARKS[index]} />
          </svg>
          {name}
        </li>
      ))}
    </ul>
  );
}

export function LineChart({ title, series, isLog, showX, showY }: Props) {
  const [measure, width] = useWidth();
  const points = series.flatMap((one) => one.points);
  const [xs, ys] = [[...new Set(points.map(({ x }) => x))], points.map(({ y }) => y)];
  const x = scaleLog([Math.min(...xs), Math.max(...xs)], [MARGIN.left + 2 * DODGE, width - MARGIN.right]);
  const heights = [HEIGHT - MARGIN.bottom, MARGIN.top];
  const y = isLog
    ? scaleLog([Math.min(...ys), Math.max(...ys)], heights).nice()
    : scaleLinear([0, Math.max(...ys)], heights).nice(3);
  const ticks = isLog
    ? y.ticks().filter((tick) => Number.isInteger(Math.round(1e6 * Math.log10(tick)) / 1e6))
    : y.ticks(3).filter(Number.isInteger);
  const text = series.map(
    ({ name, points }) => `${name}: ${points.map((point) => `${showY(point.y)} at ${showX(point.x)}`).join(", ")}`,
  );
  return (
    <figure ref={measure} className="chart">
      <figcaption>{title}</figcaption>
      <svg width={width} height={HEIGHT} role="img" aria-label={`${title}. ${text.join(". ")}`}>
        {points.length > 0 &&
          ticks.map((tick) => (
            <g key={tick} transform={`translate(0 ${y(tick)})`}>
              <line x1={MARGIN.left} x2={width} />
              <text x={MARGIN.left - 5} dy="0.32em" textAnchor="end">
                {showY(tick)}
              </text>
            </g>
          ))}
        {xs.map((tick) => (
          <text key={tick} x={x(tick)} y={HEIGHT - 4} textAnchor="middle">
            {showX(tick)}
          </text>
        ))}
        {series.map(({ name, points }, index) => {
          const place = (point: Point): [number, number] => [
            x(point.x) + DODGE * (index - (series.length - 1) / 2),
            y(point.y),
          ];
          return (
            <g key={name} className="chart-series" data-series={index}>
              <path className="chart-line" d={line()(points.map(place)) ?? undefined} />
              {points.map((point) => (
                <path key={point.x} d={MARKS[index]} transform={`translate(${place(point).join(" ")})`}>
                  <title>{`${name}: ${showY(point.y)} at ${showX(point.x)}`}</title>
                </path>
              ))}
            </g>
          );
        })}
      </svg>
    </figure>
  );
}
