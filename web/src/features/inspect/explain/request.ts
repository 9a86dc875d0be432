// Lets another room ask that a capture open on its narrative.
import { useEffect, useEffectEvent } from "react";

let wanted: number | null = null;

/** To be called while that run is still being judged. */
export function requestExplanation(run: number): void {
  wanted = run;
}

export function useExplanationRequest(run: number, show: () => void): void {
  const answer = useEffectEvent(show);
  useEffect(() => {
    if (wanted !== run) return;
    wanted = null;
    answer();
  }, [run]);
}
