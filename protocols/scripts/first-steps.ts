// B challenges A to show that it has their shared key, and A sends a secret with the answer.
// Press Run. Then break it: send the PIN outside the encryption, or leak K under Intruder.
const K = keygen("shared");

role("A", async () => {
  const Nb = await receive("B");
  const pin = 4711;
  secret(pin, "B");
  running("B", Nb, pin);
  send("B", encrypt([Nb, pin], K), "Answer");
});

role("B", async () => {
  const Nb = nonce();
  send("A", Nb, "Challenge");
  const [echo, pin] = decrypt(await receive("A"), K);
  check(echo === Nb, "This answers another challenge.");
  commit("A", Nb, pin);
});
