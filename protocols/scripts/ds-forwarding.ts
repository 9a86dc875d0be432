// Abadi's attack, 1994, on Denning-Sacco.
// A signs a key for I. The signature does not say for whom, so I encrypts it again for B, and is taken for A.
// The fix: sign both names with the key.
configure({ sign_mode: "combined" });
const [skA, pkA] = keygen("public");
const [skB, pkB] = keygen("public");
const [skI, pkI] = keygen("public");

role("A", () => {
  const K = keygen("shared");
  running("I", K);
  send("I", encrypt(sign(FIXED ? [K, now(), "A", "I"] : [K, now()], skA), pkI), "Session key");
});

intruder("I", async () => {
  const signed = decrypt(await receive("A"), skI);
  forge("A", "B", encrypt(signed, pkB), "Session key");
  const [K] = verify(signed, pkA);
  print(decrypt(await intercept("A", "B"), K));
});

role("B", async () => {
  const plan = "Meet at noon";
  secret(plan, "A");

  const [K, time, ...names] = check(verify(decrypt(await receive("A"), skB), pkA), "A did not sign this key.");
  check(Math.abs(now() - time) < 60_000, "The key is old.");
  if (FIXED) check(equal(names, ["A", "B"]), `A signed this key for ${names[1]}.`);
  commit("A", K);
  send("A", encrypt(plan, K), "Secret");
});
