import { CircleCheck } from "lucide-react";
import { useId, useMemo } from "react";
import type { LiveView } from "../../../core";
import { useWidth } from "../../../ui/hooks";
import { epochBands, epochTones, marginNotes, type Band, type Note } from "./annotations";
import { Arrow, type Geometry } from "./Arrow";
import { progressOf, reachOf, type Playback } from "./player";
import { hasMet } from "./position";
import type { Track } from "./timeline";

export const ROW_EMS = 1.8;
const MARGIN_EMS = 5.9;
const LETTER_ROWS = 0.3;

interface Props {
  label: string;
  view: LiveView;
  track: Track;
  playback: Playback;
  /** The size of the type, in pixels. */
  em: number;
  isStill: boolean;
  onSelect: (step: number) => void;
  onMove: (by: 1 | -1) => void;
}

function EpochBand({ band, track, sent, row }: { band: Band; track: Track; sent: number; row: number }) {
  const top = track[band.first]!.leaves - 0.5;
  const rows = track[Math.min(band.last, sent - 1)]!.leaves + 0.42 - top;
  return (
    <div
      className="epoch-band"
      data-side={band.side}
      data-tone={band.tone}
      title={`The ${band.side} sends under its ${band.name}`}
      style={{ top: top * row, height: rows * row }}
    >
      <span>{[band.name, band.name.replace(" keys", "")].find((name) => rows > name.length * LETTER_ROWS)}</span>
    </div>
  );
}

function MarginNote({ note: { side, text, detail, row }, rowHeight }: { note: Note; rowHeight: number }) {
  const place = { className: "margin-note", "data-side": side, style: { top: row * rowHeight } };
  if (!detail) return <p {...place}>{text}</p>;
  const meaning = `The ${side} completed the handshake ${detail} (${text.replace("RTT", "× the round trip")})`;
  return (
    <p {...place} role="img" aria-label={meaning} title={meaning}>
      <b className="tone-good">
        <CircleCheck />
        {text}
      </b>
      {detail}
    </p>
  );
}

function crossedSteps({ steps }: LiveView): boolean[] {
  const departures = new Set(steps.map(({ step, sent_ms }) => `${step.from} ${sent_ms}`));
  return steps.map(
    ({ sent_ms, arrived_ms }) =>
      arrived_ms > sent_ms && departures.has(`client ${sent_ms}`) && departures.has(`server ${sent_ms}`),
  );
}

/** One run's lifelines and arrows. */
export function RunDrawing({ label, view, track, playback, em, isStill, onSelect, onMove }: Props) {
  const id = useId();
  const [measure, width] = useWidth();
  const geometry = useMemo(
    (): Geometry => ({ row: ROW_EMS * em, margin: MARGIN_EMS * em, span: Math.max(1, width - 2 * MARGIN_EMS * em) }),
    [em, width],
  );
  const { tones, bands, notes, crossed } = useMemo(
    () => ({
      tones: epochTones(view),
      bands: epochBands(view),
      notes: marginNotes(view, track),
      crossed: crossedSteps(view),
    }),
    [view, track],
  );
  const { row } = geometry;
  const reach = reachOf(playback, track);
  const selected = track === playback.track ? reach.sent - 1 : -1;
  const epochOpenings = new Set(bands.map(({ first }) => first));

  return (
    <div ref={measure} className="run-drawing" style={{ height: (playback.end + 1.2) * row }}>
      {bands
        .filter(({ first }) => first < reach.sent)
        .map((band) => (
          <EpochBand key={band.first} band={band} track={track} sent={reach.sent} row={row} />
        ))}
      {notes.map(
        (note, index) =>
          hasMet(view, reach, note.side, note.step) && <MarginNote key={index} note={note} rowHeight={row} />,
      )}
      {view.connections.slice(1).map(({ first_step }, index) => (
        <p
          key={index}
          className="connection-break"
          data-phase={first_step < reach.sent ? "arrived" : "ahead"}
          style={{ top: ((track[first_step]?.leaves ?? 0) - 2.1) * row }}
        >
          Connection {index + 2}
        </p>
      ))}
      <div
        className="flights"
        role="listbox"
        tabIndex={0}
        aria-label={label}
        aria-activedescendant={selected < 0 ? undefined : `${id}-${selected}`}
        onKeyDown={(event) => {
          if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
          event.preventDefault();
          onMove(event.key === "ArrowDown" ? 1 : -1);
        }}
      >
        {view.steps.map((live, index) => {
          const progress = progressOf(playback, track, index);
          return (
            <Arrow
              key={index}
              id={`${id}-${index}`}
              live={live}
              passage={track[index]!}
              geometry={geometry}
              progress={isStill ? Math.ceil(progress) : progress}
              tone={tones[index] ?? null}
              opensEpoch={epochOpenings.has(index)}
              isCrossed={crossed[index] ?? false}
              isSelected={index === selected}
              onSelect={onSelect}
            />
          );
        })}
      </div>
    </div>
  );
}
