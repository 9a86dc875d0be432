// Signed Diffie-Hellman, after Canetti and Krawczyk, 2001.
// Leak skA and skB, and K still holds: that is forward secrecy. Leak x, and it falls.
const [skA, pkA] = keygen("public");
const [skB, pkB] = keygen("public");

role("A", async () => {
  const s = nonce();
  const [x, gx] = keygen("DH");
  send("B", ["A", s, gx], "Offer");

  const [peer, session, gy, signature] = await receive("B");
  check(peer === "B" && session === s, "This belongs to another session.");
  check(verify(["B", s, gy, gx, "A"], signature, pkB), "B did not sign this exchange.");
  const gxy = agree(x, gy);
  const K = derive(gxy, s);
  running("B", K);
  send("B", ["A", s, sign(["A", s, gx, gy, "B"], skA)], "Signature");
  secret(K, "B");
  commit("B", K);
});

role("B", async () => {
  const [caller, s, gx] = await receive("A");
  const [y, gy] = keygen("DH");
  const gxy = agree(y, gx);
  const K = derive(gxy, s);
  running(caller, K);
  send(caller, ["B", s, gy, sign(["B", s, gy, gx, caller], skB)], "Answer");

  const [peer, session, signature] = await receive(caller);
  check(peer === "A" && session === s, "This belongs to another session.");
  check(verify([caller, s, gx, gy, "B"], signature, pkA), "A did not sign this exchange.");
  secret(K, caller);
  commit(caller, K);
});
