import { useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import type { Hardware } from "../../../core";
import { askCost } from "../worker";
import { Profiles } from "./profiles";

/** Every room estimates with the same choice. */
export const profiles = new Profiles();

interface Choices {
  builtIn: Hardware[];
  own: Hardware[];
  /** Undefined until the core has answered. */
  hardware: Hardware | undefined;
  error: Error | null;
}

export function useHardware(): Choices {
  const { own, chosen } = useSyncExternalStore(profiles.subscribe, profiles.getState);
  const { data: builtIn = [], error } = useQuery({
    queryKey: ["cost", "hardware"],
    queryFn: () => askCost((cost) => cost.builtInHardware()),
    gcTime: Infinity,
  });
  return { builtIn, own, hardware: [...builtIn, ...own].find(({ name }) => name === chosen) ?? builtIn[0], error };
}
