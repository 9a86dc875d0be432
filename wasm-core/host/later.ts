/** Errors become rejections. */
export function later<T>(work: () => T): Promise<T> {
  return Promise.resolve().then(work);
}
