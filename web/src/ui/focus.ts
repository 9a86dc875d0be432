/** Puts the keyboard at the start of the visible room. */
export function focusRoom(): void {
  document.querySelector<HTMLElement>("main:not([hidden])")?.focus({ preventScroll: true });
}

/** After the view has been replaced. Focus that is already in use somewhere visible, as in a dialog, stays. */
export function followWithFocus(): void {
  const { activeElement, body } = document;
  if (activeElement === body || activeElement?.closest("main[hidden], .app-rooms") !== null) focusRoom();
}
