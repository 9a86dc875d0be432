import { expose } from "comlink";

type Method = (...args: unknown[]) => Promise<unknown>;

/** The worker's end of `connect`. It listens at once, so that no call is lost while the module loads. */
export function exposeCalls(loading: Promise<object[]>): void {
  expose(async (method: string, ...args: unknown[]) => {
    const owner = (await loading).find((calls) => method in calls) as Record<string, Method | undefined> | undefined;
    return owner?.[method]?.(...args);
  });
}
