import { useId, type ReactNode } from "react";
import { createPortal } from "react-dom";
import { followWithFocus } from "./focus";
import { useRoomIsShown } from "./room";

interface Props {
  title: string;
  className?: string;
  onClose: () => void;
  children: ReactNode;
}

function showModal(dialog: HTMLDialogElement) {
  const opener = document.activeElement;
  if (!dialog.open) dialog.showModal();
  // A dialog that is removed without being closed would drop the keyboard's focus.
  return () =>
    queueMicrotask(() => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
      followWithFocus();
    });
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

/** A dialog that owes nothing to the place of its button, which may be styled for a toolbar, or hidden. */
export function PageDialog(props: Props) {
  return createPortal(<Dialog {...props} />, document.body);
}

export function CloseButton({ children }: { children: string }) {
  return (
    <button type="button" className="button push" onClick={(event) => event.currentTarget.closest("dialog")?.close()}>
      {children}
    </button>
  );
}
