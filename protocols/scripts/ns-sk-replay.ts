// Denning and Sacco's attack, 1981, on the Needham-Schroeder shared-key protocol of 1978.
// Nothing in a ticket tells B how old it is. So one stolen session key lets I be A for ever.
// The fix: B first hands out a nonce, which the ticket must contain.
const Kas = keygen("shared");
const Kbs = keygen("shared");
const DAY = 86_400_000;
let stolen: Key;

server("S", async () => {
  const [caller, peer, Na, token] = await receive("A");
  const Kab = keygen("shared");
  const ticket = encrypt(FIXED ? [Kab, caller, decrypt(token, Kbs)[1]] : [Kab, caller], Kbs);
  send(caller, encrypt([Na, Kab, peer, ticket], Kas), "Session key");
});

role("A", async () => {
  if (FIXED) send("B", "A", "Hello");
  const token = FIXED ? [await receive("B")] : [];
  const Na = nonce();
  send("S", ["A", "B", Na, ...token], "Key request");
  const [echo, Kab, peer, ticket] = decrypt(await receive("S"), Kas);
  check(echo === Na && peer === "B", "S did not answer this request.");
  running("B", Kab);
  send("B", ticket, "Ticket");
  send("B", encrypt([decrypt(await receive("B"), Kab), -1], Kab), "Response");

  // The session is over, and its key is no longer guarded.
  stolen = Kab;
});

async function accept(): Promise<Key> {
  const N1 = nonce();
  if (FIXED) send(await receive("A"), encrypt(["A", N1], Kbs), "Token");
  const [Kab, caller, echo] = decrypt(await receive("A"), Kbs);
  if (FIXED) check(echo === N1, "The ticket is old.");
  const N2 = nonce();
  send(caller, encrypt(N2, Kab), "Challenge");
  check(equal(decrypt(await receive(caller), Kab), [N2, -1]), "The response is wrong.");
  commit(caller, Kab);
  return Kab;
}

role("B", async () => {
  await accept();
  const news = "The next day's news";
  secret(news, "A");
  send("A", encrypt(news, await accept()), "Secret");
});

intruder("I", async () => {
  await sleep(DAY);
  leak(stolen);
  const oldTicket = overheard().at(-3);
  if (FIXED) {
    forge("A", "B", "A", "Hello");
    await intercept("A", "B");
  }
  forge("A", "B", oldTicket, "Old ticket");
  forge("A", "B", encrypt([decrypt(await intercept("A", "B"), stolen), -1], stolen), "Response");
  print(decrypt(await intercept("A", "B"), stolen));
});
