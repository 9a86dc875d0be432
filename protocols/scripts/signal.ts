// Signal: X3DH agrees the first secret, and the Double Ratchet carries on from it.
// B's signed prekey serves as its first ratchet key.
import { Ratchet } from "./parts/ratchet.ts";
import { initiate, publishBundle, respond, serveBundle } from "./parts/x3dh.ts";

const [ika, IKa] = keygen("X25519");
const [ikb, IKb] = keygen("X25519");
const [skB, pkB] = keygen("Ed25519");

function say(ratchet: Ratchet, peer: string, text: string) {
  secret(text, peer);
  send(peer, ratchet.seal(text), "Ratchet message");
}

role("B", async () => {
  const prekeys = publishBundle(IKb, skB);

  const [opening, first] = await receive("A");
  check(opening[0] === IKa, "This is not A's identity key.");
  const SK = respond(opening, ikb, prekeys);
  const ratchet = new Ratchet(SK, [IKa, IKb], [prekeys.spk, prekeys.SPK]);
  print(ratchet.open(first));
  commit("A", SK);

  for (const text of ["Where?", "When?"]) {
    say(ratchet, "A", text);
    print(ratchet.open(await receive("A")));
  }
});

server("S", serveBundle);

role("A", async () => {
  await sleep(1000);
  const { SK, SPK, opening, identities } = await initiate([ika, IKa], pkB);
  const ratchet = new Ratchet(SK, identities, undefined, SPK);
  running("B", SK);
  secret("Let us meet", "B");
  send("B", [opening, ratchet.seal("Let us meet")], "First message");

  for (const text of ["At the bridge", "At noon"]) {
    print(ratchet.open(await receive("B")));
    say(ratchet, "B", text);
  }
});
