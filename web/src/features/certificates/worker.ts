import type { CertificateCalls } from "../../core";

export interface WorkerHandle {
  certificates: CertificateCalls;
  stop(): void;
}

/** Starts a worker at the first call, and another if that one dies. */
export function lastingCalls(start: () => WorkerHandle): CertificateCalls {
  let current: WorkerHandle | null = null;

  async function ask<T>(question: (calls: CertificateCalls) => Promise<T>): Promise<T> {
    const handle = (current ??= start());
    try {
      return await question(handle.certificates);
    } catch (error) {
      // Only a dead worker fails to list the checks.
      await handle.certificates.pathChecks().catch(() => {
        handle.stop();
        if (current === handle) current = null;
      });
      throw error;
    }
  }

  return {
    readItems: (file) => ask((calls) => calls.readItems(file)),
    itemFields: (kind, der) => ask((calls) => calls.itemFields(kind, der)),
    verify: (request) => ask((calls) => calls.verify(request)),
    make: (request) => ask((calls) => calls.make(request)),
    pathChecks: () => ask((calls) => calls.pathChecks()),
  };
}
