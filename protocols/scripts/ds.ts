// Denning-Sacco, 1981. Timestamps take the place of challenges, so B sends nothing.
// A's signature does not name B, and "The forwarded signature" shows what follows from that.
configure({ sign_mode: "combined" });
const [skA, pkA] = keygen("public");
const [skB, pkB] = keygen("public");
const [skS, pkS] = keygen("public");

const isRecent = (time: number) => Math.abs(now() - time) < 60_000;

function keyIn(certificate: Value, name: string): Key {
  const [owner, key, time] = check(verify(certificate, pkS), "S did not sign this certificate.");
  check(owner === name && isRecent(time), "The certificate is old, or is another's.");
  return key;
}

role("A", async () => {
  send("S", ["A", "B"], "Certificate request");
  const [CA, CB] = await receive("S");
  const K = keygen("shared");
  running("B", K);
  send("B", [CA, CB, encrypt(sign([K, now()], skA), keyIn(CB, "B"))], "Session key");
  secret(K, "B");
});

role("B", async () => {
  const [CA, CB, sealed] = await receive("A");
  check(keyIn(CB, "B") === pkB, "A has the wrong key for B.");
  const [K, time] = check(verify(decrypt(sealed, skB), keyIn(CA, "A")), "A did not sign this key.");
  check(isRecent(time), "The key is old.");
  secret(K, "A");
  commit("A", K);
});

server("S", async () => {
  const directory: Record<string, Key> = { A: pkA, B: pkB };
  const certify = (name: string) => sign([name, check(directory[name], "No such party is registered."), now()], skS);
  const [caller, peer] = await receive();
  send(caller, [certify(caller), certify(peer)], "Certificates");
});
