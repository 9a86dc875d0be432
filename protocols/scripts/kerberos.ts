// Kerberos 5. The client C signs on at AS, gets a ticket for the service V from TGS, and shows it to V.
const Kc = keygen("shared");
const Ktgs = keygen("shared");
const Kv = keygen("shared");

const HOUR = 3_600_000;
// How far two clocks may differ.
const SKEW = 300_000;

function issue(client: string, service: string, key: Key, serviceKey: Key, end: number, N: Bytes, replyKey: Key) {
  const times = [now(), end];
  const ticket = encrypt([key, client, times], serviceKey);
  send(client, [ticket, encrypt([key, N, times, service], replyKey)], `Ticket for ${service}`);
}

async function collect(from: string, service: string, N: Bytes, replyKey: Key) {
  const [ticket, sealed] = await receive(from);
  const [key, echo, [, end], named] = decrypt(sealed, replyKey);
  check(echo === N && named === service, "This answers another request.");
  check(now() < end, "The ticket has expired.");
  return [ticket, key];
}

// An authenticator shows that the ticket's bearer has its key, and has it now.
const seen = new Set<Bytes>();
function admit(ticket: Bytes, authenticator: Bytes, ownKey: Key) {
  const [key, client, [start, end]] = decrypt(ticket, ownKey);
  check(start - SKEW <= now() && now() <= end + SKEW, "The ticket has expired.");
  const [named, time] = decrypt(authenticator, key);
  check(named === client, "The ticket is another's.");
  check(Math.abs(now() - time) <= SKEW, "The authenticator is too old.");
  check(!seen.has(authenticator), "The authenticator is a replay.");
  seen.add(authenticator);
  return { key, client, time, end };
}

role("C", async () => {
  const N1 = nonce();
  send("AS", ["C", "TGS", now() + 8 * HOUR, N1], "Sign-on");
  const [TGT, Kct] = await collect("AS", "TGS", N1, Kc);

  const N2 = nonce();
  send("TGS", [TGT, encrypt(["C", now()], Kct), "V", N2], "Ticket request");
  const [ticket, Kcv] = await collect("TGS", "V", N2, Kct);

  const T = now();
  running("V", Kcv, T);
  send("V", [ticket, encrypt(["C", T], Kcv)], "Service request");
  check(decrypt(await receive("V"), Kcv) === T, "V did not read this request.");
  secret(Kcv, "V");
  commit("V", Kcv, T);
});

server("AS", async () => {
  const [client, service, wantedEnd, N1] = await receive();
  check(client === "C" && service === "TGS", "No such principal is registered.");
  const Kct = keygen("shared");
  issue(client, service, Kct, Ktgs, Math.min(wantedEnd, now() + 10 * HOUR), N1, Kc);
});

server("TGS", async () => {
  const [TGT, authenticator, service, N2] = await receive();
  const { key, client, end } = admit(TGT, authenticator, Ktgs);
  check(service === "V", "No such service is registered.");
  const Kcv = keygen("shared");
  issue(client, service, Kcv, Kv, Math.min(end, now() + HOUR), N2, key);
});

server("V", async () => {
  while (true) {
    const [ticket, authenticator] = await receive();
    const { key, client, time } = admit(ticket, authenticator, Kv);
    running(client, key, time);
    send(client, encrypt(time, key), "Service reply");
    commit(client, key, time);
  }
});
