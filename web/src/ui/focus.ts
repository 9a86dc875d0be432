/** Puts the keyboard at the start of the visible room. */
export function focusRoom(): void {
  document.querySelector<HTMLElement>("main:not([hidden])")?.focus({ preventScroll: true });
}

/** After the view has been replaced. Focus that is already in use somewhere visible, as in a dialog, stays. */
export function followWithFocus(): void {
  const { activeElement, body } = document;
  if (activeElement === body || activeElement?.closest("main[hidden], .app-rooms") !== null) focusRoom();
}

/** Whether keys and pastes aimed at this target belong to a text field or a dialog rather than to the page. */
export function takesTyping(target: EventTarget | null): boolean {
  const fields = "input:not([type=checkbox]), textarea, select, dialog, .code-editor";
  return target instanceof Element && target.closest(fields) !== null;
}
