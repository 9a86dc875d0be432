// Denning-Sacco, simplified: A and B know each other's public key.
// A signs a new key and encrypts it for B, and B answers under that key.
configure({ sign_mode: "combined" });
const [skA, pkA] = keygen("public");
const [skB, pkB] = keygen("public");

role("A", async () => {
  const K = keygen("shared");
  running("B", K);
  send("B", encrypt(sign(K, skA), pkB), "Session key");
  print(decrypt(await receive("B"), K));
});

role("B", async () => {
  const signed = decrypt(await receive("A"), skB);
  const K = check(verify(signed, pkA), "A did not sign this key.");
  commit("A", K);

  const plan = "Meet at noon";
  secret(plan, "A");
  send("A", encrypt(plan, K), "Secret");
});
