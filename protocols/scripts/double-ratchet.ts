// The Double Ratchet, 2016, on a network that delays and reorders.
// Leak a message key MK, and one message falls. Leak a chain key CK, and the rest of that chain does, but no more.
import { Ratchet } from "./parts/ratchet.ts";

const SK = keygen("HKDF");
const [rB, RB] = keygen("X25519");

function confide(ratchet: Ratchet, text: string, peer: string): Value {
  secret(text, peer);
  return ratchet.seal(text);
}

role("A", async () => {
  const ratchet = new Ratchet(SK, ["A", "B"], undefined, RB);
  const [one, two, three] = ["one", "two", "three"].map((text) => confide(ratchet, text, "B"));
  send("B", three, "Third, early");
  send("B", one, "First");

  print(ratchet.open(await receive("B")));
  send("B", confide(ratchet, "four", "B"), "Fourth, on a new chain");
  send("B", two, "Second, late");
  print(ratchet.open(await receive("B")));
});

role("B", async () => {
  const ratchet = new Ratchet(SK, ["A", "B"], [rB, RB]);
  for (const reply of ["One is missing", "All are here"]) {
    print(ratchet.open(await receive("A")));
    print(ratchet.open(await receive("A")));
    send("A", confide(ratchet, reply, "A"), "Reply");
  }
});
