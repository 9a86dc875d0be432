import { useQuery } from "@tanstack/react-query";
import type { StepDetail } from "../../core";
import type { TraceSource } from "../../ui/trace/source";

/** Shares its answers with the Message panel. */
export const detailQuery = (source: TraceSource, step: number) => ({
  queryKey: [source.key, "detail", step],
  queryFn: ({ signal }: { signal: AbortSignal }): Promise<StepDetail> => source.detail(step, signal),
});

export const useDetail = (source: TraceSource, step: number) => useQuery(detailQuery(source, step));
