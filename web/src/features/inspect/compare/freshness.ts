// Which values are new in every connection by design, so that their differing says nothing.
import type { Field } from "./fields";

/** These should never be seen twice. */
const UNIQUE = new Set(["random", "challenge", "key_exchange", "public_point", "public_value", "Client-Random"]);

/** As the core names them. */
export const FRESH = new Set([
  ...UNIQUE,
  ...["session_id", "cookie", "renegotiated_connection", "certificate_request_context"],
  ...["encrypted_premaster_secret", "srp_A", "srp_B", "signature", "verify_data"],
  ...["ticket", "ticket_age_add", "ticket_nonce", "obfuscated_ticket_age", "binder"],
  // Of ECH and heartbeats, and then of HTTPCrypt.
  ...["config_id", "enc", "payload", "padding"],
  ...["nonce", "tag", "ciphertext", "tag and ciphertext", "client's public key", "Random", "Session-Ticket"],
]);

/** A shorter value is a name or a placeholder, such as an external PSK's identity or a GREASE key share. */
const SHORTEST_RANDOM = 16;
const SHORTEST_TICKET = 32;

const sizeOf = ({ hex }: Field) => (hex?.length ?? 0) / 2;

export function isGrease({ name, value }: Field): boolean {
  return name === "GREASE" || /^GREASE( \(0x[0-9a-f]+\))?$/.test(value ?? "");
}

/** Whether a field is there at all, or empty, is never a matter of chance. */
export function isFresh(field: Field): boolean {
  const { name, value, error, children } = field;
  if (error !== null || children.length > 0 || !value || value === "empty") return false;
  return FRESH.has(name) || (name === "identity" && sizeOf(field) > SHORTEST_TICKET);
}

/** A HelloRetryRequest is known by its fixed random. */
export function mustBeUnique(field: Field, message: string): boolean {
  return UNIQUE.has(field.name) && sizeOf(field) >= SHORTEST_RANDOM && message !== "HelloRetryRequest";
}
