// The address names the room and nothing else. What one room hands to another stays in memory.
import { useSyncExternalStore } from "react";
import type { Case } from "../features/certificates/state";

export type RoomId = "inspect" | "certificates";

export const roomAddress = (room: RoomId): string => `#${room}`;

function subscribeToAddress(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export const useAddress = (): string => useSyncExternalStore(subscribeToAddress, () => location.hash);

export function openInCertificates(handed: Case): void {
  location.hash = roomAddress("certificates");
  import("../features/certificates/room").then(
    ({ desk }) => desk.open(handed),
    // The room itself says that it could not be loaded.
    () => undefined,
  );
}
