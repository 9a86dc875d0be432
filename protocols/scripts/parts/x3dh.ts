// X3DH's key agreement. A small name is a private key, and the same in capitals is its public key.
// Signal signs with the identity key itself. Here a key has one use, so B has a second one for signing.
export function publishBundle(IKb: Key, skB: Key) {
  const [spk, SPK] = keygen("X25519");
  const oneTime = new Map<Key, Key>();
  for (let count = 0; count < 5; count++) {
    const [opk, OPK] = keygen("X25519");
    oneTime.set(OPK, opk);
  }
  send("S", [IKb, SPK, sign([IKb, SPK], skB), [...oneTime.keys()]], "Prekeys");
  return { spk, SPK, oneTime };
}

export async function serveBundle() {
  const [IKb, SPK, signature, oneTime] = await receive("B");
  check((await receive("A")) === "B", "There are no prekeys of that party.");
  send("A", [IKb, SPK, signature, oneTime.pop()], "Bundle");
}

export async function initiate([ika, IKa]: KeyPair, pkB: Key) {
  send("S", "B", "Bundle request");
  const [IKb, SPK, signature, OPK] = await receive("S");
  check(verify([IKb, SPK], signature, pkB), "B did not sign this prekey.");
  const [ek, EK] = keygen("X25519");
  // The first two authenticate A and B. The others give forward secrecy.
  const DH1 = agree(ika, SPK);
  const DH2 = agree(ek, IKb);
  const DH3 = agree(ek, SPK);
  const DH4 = agree(ek, OPK);
  const SK = derive([DH1, DH2, DH3, DH4], "X3DH", "HKDF");
  return { SK, SPK, opening: [IKa, EK, OPK], identities: [IKa, IKb] };
}

export function respond([IKa, EK, OPK]: [Key, Key, Key], ikb: Key, { spk, oneTime }: ReturnType<typeof publishBundle>) {
  const opk = check(oneTime.get(OPK), "This one-time key is unknown, or has been used.");
  oneTime.delete(OPK);
  return derive([agree(spk, IKa), agree(ikb, EK), agree(spk, EK), agree(opk, EK)], "X3DH", "HKDF");
}
