// The authenticated key exchange of Off-the-Record, version 3: a form of SIGMA.
// The long-term keys travel encrypted, and neither side signs anything that names the other.
// DSA and CTR are OTR's own choices, and draw warnings. Its group of 1,536 bits would be refused.
configure({ key_size_shared: 128, block_cipher_mode: "CTR" });
const [skA, pkA] = keygen("DSA");
const [skB, pkB] = keygen("DSA");

// Each direction has its own keys: c encrypts, m1 binds the identity to the exchange, and m2 protects the ciphertext.
function keysOf(s: Key, who: string) {
  return { c: derive(s, [who, "c"]), m1: derive(s, [who, "m1"], "HMAC"), m2: derive(s, [who, "m2"], "HMAC") };
}

function prove(s: Key, me: string, shares: Key[], [sk, pk]: KeyPair): Value[] {
  const { c, m1, m2 } = keysOf(s, me);
  const keyId = 1;
  const sealed = encrypt([pk, keyId, sign(sign([...shares, pk, keyId], m1), sk)], c);
  return [sealed, sign(sealed, m2)];
}

function checkProof(s: Key, peer: string, shares: Key[], [sealed, mac]: Value, known: Key) {
  const { c, m1, m2 } = keysOf(s, peer);
  check(verify(sealed, mac, m2), "The MAC is wrong.");
  const [pk, keyId, signature] = decrypt(sealed, c);
  check(verify(sign([...shares, pk, keyId], m1), signature, pk), "The signature is wrong.");
  check(pk === known, "The fingerprint is not the known one.");
}

role("B", async () => {
  // B commits to gx before it sees gy, so neither can steer the short session id.
  const [x, gx] = keygen("DH");
  const r = keygen("shared");
  send("A", [encrypt(gx, r), hash(gx)], "D-H Commit");

  const gy = await receive("A");
  const s = agree(x, gy);
  running("A", s);
  send("A", [r, ...prove(s, "B", [gx, gy], [skB, pkB])], "Reveal Signature");

  checkProof(s, "A", [gy, gx], await receive("A"), pkA);
  secret(s, "A");
  commit("A", s);
});

role("A", async () => {
  const [hidden, digest] = await receive("B");
  const [y, gy] = keygen("DH");
  send("B", gy, "D-H Key");

  const [r, ...proof] = await receive("B");
  const gx = decrypt(hidden, r);
  check(hash(gx) === digest, "This is not what B committed to.");
  const s = agree(y, gx);
  checkProof(s, "B", [gx, gy], proof, pkB);
  running("B", s);
  send("B", prove(s, "A", [gy, gx], [skA, pkA]), "Signature");
  secret(s, "B");
  commit("B", s);
});
