// The scenario as the core's reader returns it, with every default filled in.
import type { Action, ClientSettings, Deed, LabCertificates, Scenario, ServerSettings, Side } from "../../core";

export const SIDES: readonly Side[] = ["client", "server"];

export const peerOf = (side: Side): Side => (side === "client" ? "server" : "client");

export type FullAction = Deed & Pick<Action, "together" | "caption">;

export interface FullScenario extends Required<Scenario> {
  client: Required<ClientSettings>;
  server: Required<ServerSettings>;
  certificates: Required<LabCertificates>;
  actions: FullAction[];
}

export const titleOf = (scenario: FullScenario): string => scenario.title.trim() || "Untitled scenario";
