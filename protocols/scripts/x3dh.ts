// X3DH, 2016: A agrees a key with B while B is offline, from prekeys that B has left with a server.
import { initiate, publishBundle, respond, serveBundle } from "./parts/x3dh.ts";

// A and B have compared their identity keys beforehand.
const [ika, IKa] = keygen("X25519");
const [ikb, IKb] = keygen("X25519");
const [skB, pkB] = keygen("Ed25519");

role("B", async () => {
  const prekeys = publishBundle(IKb, skB);

  const [opening, ciphertext] = await receive("A");
  check(opening[0] === IKa, "This is not A's identity key.");
  const SK = respond(opening, ikb, prekeys);
  print(decrypt(ciphertext, derive(SK, "first message"), { associated: [IKa, IKb] }));
  secret(SK, "A");
  commit("A", SK);
});

server("S", serveBundle);

role("A", async () => {
  await sleep(1000);
  const { SK, opening, identities } = await initiate([ika, IKa], pkB);
  const K = derive(SK, "first message");
  running("B", SK);
  send("B", [opening, encrypt("Hello, B", K, { associated: identities })], "First message");
  secret(SK, "B");
});
