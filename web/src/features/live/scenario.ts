// The scenario as the core's reader returns it, with every default filled in.
import type {
  Action,
  ClientSettings,
  Deed,
  Flaws,
  LabCertificates,
  Scenario,
  ServerSettings,
  Side,
  Viewpoint,
} from "../../core";

export const SIDES: readonly Side[] = ["client", "server"];

export const peerOf = (side: Side): Side => (side === "client" ? "server" : "client");

export type FullAction = Deed & Pick<Action, "together" | "caption">;

export interface FullScenario extends Required<Scenario> {
  client: Required<ClientSettings>;
  server: Required<ServerSettings>;
  certificates: Required<LabCertificates>;
  actions: FullAction[];
  flaws: Required<Flaws>;
}

export const titleOf = (scenario: FullScenario): string => scenario.title.trim() || "Untitled scenario";

export const conversationNoun = ({ kind }: FullScenario): string => (kind === "pinata" ? "Move" : "Connection");

/** At the Piñata, the core gives the player's own view in place of the endpoints'. */
export function viewpointsOf({ kind }: FullScenario): Viewpoint[] {
  if (kind === "pinata") return ["endpoints"];
  return kind === "attack" ? ["endpoints", "attacker", "eavesdropper"] : ["endpoints", "eavesdropper"];
}
