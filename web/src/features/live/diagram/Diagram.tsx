import { X } from "lucide-react";
import { useCallback, useEffect, useRef } from "react";
import { visible } from "../../../ui/format";
import { useMediaQuery } from "../../../ui/hooks";
import { IconButton } from "../../../ui/IconButton";
import type { Lab } from "../lab";
import { titleOf } from "../scenario";
import { sightOf, trackOf, type Stage } from "../stage";
import { ViewpointSwitch } from "../ViewpointSwitch";
import "./diagram.css";
import type { Playback } from "./player";
import { usePlayback } from "./position";
import { ROW_EMS, RunDrawing } from "./RunDrawing";

/** Rows kept in sight around the playhead. */
const LEAD = { above: 3.5, below: 2 };
const LETTERS = ["A", "B"];

interface Props {
  lab: Lab;
  stage: Stage;
  /** The size of the type, in pixels. */
  em: number;
}

function PaneHead({ lab, stage, index }: Omit<Props, "em"> & { index: number }) {
  const pane = stage.panes[index]!;
  const letter = LETTERS[index];
  const isCompared = stage.panes.length > 1;
  return (
    <div className="run-head" data-active={isCompared && index === stage.active}>
      {isCompared && (
        <div className="run-name" role="group" aria-label={`Run ${letter}`}>
          <button
            className="clip"
            aria-pressed={index === stage.active}
            title="Step through this run, and act on it"
            onClick={() => lab.activate(index)}
          >
            <span className="run-letter">{letter}</span> {visible(titleOf(pane.run.scenario))}
          </button>
          <ViewpointSwitch value={pane.viewpoint} isCompact onChange={(viewpoint) => lab.look(index, viewpoint)} />
          <IconButton icon={X} label={`Close run ${letter}`} onClick={() => lab.closePane(index)} />
        </div>
      )}
      <p className="run-sides" aria-hidden>
        <b>Client</b>
        <span className="soft clip">
          {pane.viewpoint === "eavesdropper" ? "Eavesdropper's view" : `${pane.run.scenario.latency_ms} ms each way`}
        </span>
        <b>Server</b>
      </p>
    </div>
  );
}

function PaneDrawing({
  lab,
  stage,
  em,
  index,
  ...rest
}: Props & { index: number; playback: Playback; isStill: boolean }) {
  const select = useCallback(
    (step: number) => {
      lab.activate(index);
      lab.player.select({ step });
    },
    [lab, index],
  );
  return (
    <RunDrawing
      {...rest}
      label={stage.panes.length > 1 ? `Records of run ${LETTERS[index]}` : "Records"}
      view={sightOf(stage.panes[index]!).view}
      track={trackOf(stage, index)}
      em={em}
      onSelect={select}
      onMove={(by) => {
        lab.activate(index);
        if (by > 0) lab.player.next();
        else lab.player.previous();
      }}
    />
  );
}

/** The runs on the stage, under one playhead. */
export function Diagram({ lab, stage, em }: Props) {
  const playback = usePlayback(lab.player, (whole) => whole);
  const isStill = useMediaQuery("(prefers-reduced-motion: reduce)");
  const scroller = useRef<HTMLDivElement>(null);
  const { head, pinned, end, track } = playback;
  const row = ROW_EMS * em;
  const followed = isStill && !pinned ? (track.findLast(({ leaves }) => leaves <= head)?.ends ?? 0) : head;

  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const follow = () => {
      const { scrollTop, clientHeight } = element;
      const least = (followed + LEAD.below) * row - clientHeight;
      // After a jump back, what led up to the step is shown too.
      const most = followed * row < scrollTop ? least : (followed - LEAD.above) * row;
      element.scrollTop = Math.max(least, Math.min(most, scrollTop));
    };
    follow();
    const observer = new ResizeObserver(follow);
    observer.observe(element);
    return () => observer.disconnect();
  }, [followed, row]);

  return (
    <div className="live-diagram" style={{ fontSize: em }}>
      <div className="run-heads">
        {stage.panes.map((_, index) => (
          <PaneHead key={index} lab={lab} stage={stage} index={index} />
        ))}
      </div>
      <div ref={scroller} className="run-drawings">
        {stage.panes.map((_, index) => (
          <PaneDrawing
            key={index}
            lab={lab}
            stage={stage}
            em={em}
            index={index}
            playback={playback}
            isStill={isStill}
          />
        ))}
        {!isStill && !pinned && head < end && <div className="playhead" style={{ top: head * row }} />}
      </div>
    </div>
  );
}
