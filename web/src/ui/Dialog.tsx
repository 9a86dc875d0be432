import { useId, type ReactNode } from "react";
import { useRoomIsShown } from "./room";

interface Props {
  title: string;
  className?: string;
  onClose: () => void;
  children: ReactNode;
}

function showModal(dialog: HTMLDialogElement | null) {
  if (dialog && !dialog.open) dialog.showModal();
}

export function Dialog({ title, className = "", onClose, children }: Props) {
  const titleId = useId();
  // Left open in a hidden room, it would make the visible one inert.
  if (!useRoomIsShown()) return null;
  return (
    <dialog ref={showModal} className={`dialog ${className}`} aria-labelledby={titleId} onClose={onClose}>
      <h2 id={titleId}>{title}</h2>
      {children}
    </dialog>
  );
}

export function CloseButton({ children }: { children: string }) {
  return (
    <button type="button" className="button push" onClick={(event) => event.currentTarget.closest("dialog")?.close()}>
      {children}
    </button>
  );
}
