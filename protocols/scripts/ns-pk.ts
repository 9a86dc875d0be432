// Needham-Schroeder with public keys, with Lowe's fix of 1995.
// A and B fetch each other's key from S, and each proves that it can read the other's nonce.
configure({ sign_mode: "combined" });
const [skA, pkA] = keygen("public");
const [skB, pkB] = keygen("public");
const [skS, pkS] = keygen("public");

async function fetchKey(me: string, peer: string): Promise<Key> {
  send("S", [me, peer], "Key request");
  const [owner, key] = check(verify(await receive("S"), pkS), "S did not sign this.");
  check(owner === peer, "This is another's key.");
  return key;
}

role("A", async () => {
  const key = await fetchKey("A", "B");
  const Na = nonce();
  send("B", encrypt([Na, "A"], key), "Challenge");

  const [echo, Nb, responder] = decrypt(await receive("B"), skA);
  check(echo === Na, "This does not answer the challenge.");
  // Lowe's fix.
  check(responder === "B", "Another than B has answered.");
  running("B", Na, Nb);
  send("B", encrypt(Nb, key), "Response");
  secret([Na, Nb], "B");
  commit("B", Na, Nb);
});

role("B", async () => {
  const [Na, caller] = decrypt(await receive(), skB);
  const key = await fetchKey("B", caller);
  const Nb = nonce();
  running(caller, Na, Nb);
  send(caller, encrypt([Na, Nb, "B"], key), "Response and challenge");

  check(decrypt(await receive(caller), skB) === Nb, "This does not answer the challenge.");
  secret([Na, Nb], caller);
  commit(caller, Na, Nb);
});

server("S", async () => {
  const directory: Record<string, Key> = { A: pkA, B: pkB };
  while (true) {
    const [asker, wanted] = await receive();
    send(asker, sign([wanted, check(directory[wanted], "No such party is registered.")], skS), "Signed key");
  }
});
