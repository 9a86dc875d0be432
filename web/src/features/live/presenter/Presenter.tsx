import { X } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState, type MouseEvent } from "react";
import { visible } from "../../../ui/format";
import { IconButton } from "../../../ui/IconButton";
import { useRoomKeys, type KeyActions } from "../../../ui/keys";
import { ActionBar } from "../ActionBar";
import { Caption } from "../diagram/Caption";
import { Diagram } from "../diagram/Diagram";
import { playbackKeys } from "../diagram/shortcuts";
import { Transport } from "../diagram/Transport";
import { titleOf } from "../scenario";
import { activePane, sightOf } from "../stage";
import { ViewpointSwitch } from "../ViewpointSwitch";
import type { StageProps } from "../Workbench";
import { Aside } from "./Aside";
import "./presenter.css";
import { useFullScreen, useSlideEm } from "./screen";

const COMPARED_SCALE = 0.9;

/** Binds keys that no text field or menu needs, so that a clicker works wherever the focus was left. */
function useClickerKeys(actions: KeyActions, onAnyKey: (() => void) | null): void {
  const handleKey = useEffectEvent((event: KeyboardEvent) => {
    const action = onAnyKey ?? actions[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey || event.key === "Shift") return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => handleKey(event);
    addEventListener("keydown", listener, { capture: true });
    return () => removeEventListener("keydown", listener, { capture: true });
  }, []);
}

export function Presenter({ lab, state, stage, catalogue }: StageProps) {
  const { player } = lab;
  const pane = activePane(stage);
  const { view } = sightOf(pane);
  const isCompared = stage.panes.length > 1;
  const em = useSlideEm();
  const slide = useRef<HTMLDivElement>(null);
  const [isBlank, setIsBlank] = useState(false);
  const leave = () => lab.present(false);
  const next = () => player.next();
  const previous = () => player.previous();
  const renegotiate = () => void lab.act("renegotiate");
  const switchViewpoint = () => lab.look(stage.active, pane.viewpoint === "endpoints" ? "eavesdropper" : "endpoints");

  function blank() {
    player.pause();
    setIsBlank(true);
  }

  useFullScreen(leave);
  useEffect(() => slide.current?.focus(), []);
  // A clicker's "start the show" button sends F5, which would reload the page and lose the run.
  useClickerKeys(
    { PageDown: next, PageUp: previous, Escape: leave, F5: () => undefined },
    isBlank ? () => setIsBlank(false) : null,
  );
  useRoomKeys({
    ...playbackKeys(player),
    ArrowDown: next,
    ArrowUp: previous,
    " ": next,
    ".": blank,
    b: blank,
    B: blank,
    r: renegotiate,
    R: renegotiate,
    e: switchViewpoint,
    E: switchViewpoint,
  });

  /** After a mouse press, Space must go to the next step and not press that button again. */
  function releaseButton({ detail, target }: MouseEvent) {
    if (detail > 0 && target instanceof Element && target.closest("button")) slide.current?.focus();
  }

  return (
    <div
      ref={slide}
      className="presenter"
      role="region"
      aria-label="Presenter"
      tabIndex={-1}
      style={{ fontSize: em }}
      onClick={releaseButton}
    >
      <header className="presenter-bar">
        <h2 className="clip">{isCompared ? "Two runs, one clock" : visible(titleOf(pane.run.scenario))}</h2>
        <Transport player={player} stage={stage} />
        {!isCompared && <ViewpointSwitch value={pane.viewpoint} onChange={(viewpoint) => lab.look(0, viewpoint)} />}
        <IconButton icon={X} label="Leave presenter mode" shortcut="Esc" onClick={leave} />
      </header>
      <div className="presenter-stage">
        <Diagram lab={lab} stage={stage} em={isCompared ? COMPARED_SCALE * em : em} />
        {!isCompared && <Aside player={player} view={view} chart={catalogue.chart} />}
      </div>
      <Caption player={player} view={view} />
      <ActionBar lab={lab} options={state.options} pane={pane} />
      {isBlank && (
        <button className="presenter-blank" aria-label="Show the slide again" onClick={() => setIsBlank(false)} />
      )}
    </div>
  );
}
