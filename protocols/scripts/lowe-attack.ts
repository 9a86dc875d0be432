// Lowe's attack, 1995, on the Needham-Schroeder public-key protocol of 1978.
// A calls I in good faith. I passes the call on to B, and has A decrypt B's challenge for it.
// The fix: B puts its name in its answer.
const [skA, pkA] = keygen("public");
const [skB, pkB] = keygen("public");
const [skI, pkI] = keygen("public");

role("A", async () => {
  const Na = nonce();
  send("I", encrypt([Na, "A"], pkI), "Challenge");

  const [echo, Nb, responder] = decrypt(await receive("I"), skA);
  check(echo === Na, "This does not answer the challenge.");
  if (FIXED) check(responder === "I", `A called I, but ${responder} has answered.`);
  running("I", Na, Nb);
  send("I", encrypt(Nb, pkI), "Response");
});

intruder("I", async () => {
  forge("A", "B", encrypt(decrypt(await receive("A"), skI), pkB), "Challenge");
  // I cannot read this one, and need not.
  send("A", await intercept("A", "B"), "Response and challenge");
  forge("A", "B", encrypt(decrypt(await receive("A"), skI), pkB), "Response");
});

role("B", async () => {
  const [Na, caller] = decrypt(await receive("A"), skB);
  const Nb = nonce();
  secret(Nb, caller);
  send(caller, encrypt(FIXED ? [Na, Nb, "B"] : [Na, Nb], pkA), "Response and challenge");

  check(decrypt(await receive(caller), skB) === Nb, "This does not answer the challenge.");
  commit(caller, Na, Nb);
});
