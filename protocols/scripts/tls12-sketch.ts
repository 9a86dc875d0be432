// TLS 1.2 with RSA key transport, in lists where the real one has records. The Live room has the real one.
// Leak skS, and a recording of the session falls: this key exchange has no forward secrecy.
const [skCA, pkCA] = keygen("public", { sign_mode: "combined" });
const [skS, pkS] = keygen("public");
const certificate = sign(["Server", pkS], skCA);
const SUITE = "TLS_RSA_WITH_AES_256_GCM_SHA384";

// One side's view: the handshake so far, and each direction's key and count of records.
class Connection {
  private transcript: Value[] = [];
  private writing?: { key: Key; count: number };
  private reading?: { key: Key; count: number };

  constructor(private peer: string) {}

  write(type: string, ...body: Value[]) {
    const message = [type, ...body];
    this.transcript.push(message);
    send(
      this.peer,
      this.writing ? encrypt(message, this.writing.key, { associated: this.writing.count++ }) : message,
      type,
    );
  }

  async read(expected: string): Promise<Value> {
    const record = await receive(this.peer);
    const message = this.reading ? decrypt(record, this.reading.key, { associated: this.reading.count++ }) : record;
    check(message[0] === expected, `${expected} was expected.`);
    this.transcript.push(message);
    return message.slice(1);
  }

  // Finished covers every message before it, so a change to any of them shows here.
  finish(key: Key, master: Key, label: string) {
    send(this.peer, "ChangeCipherSpec", "ChangeCipherSpec");
    this.writing = { key, count: 0 };
    this.write("Finished", sign([label, hash(this.transcript)], master));
  }

  async checkFinished(key: Key, master: Key, label: string) {
    check((await receive(this.peer)) === "ChangeCipherSpec", "ChangeCipherSpec was expected.");
    this.reading = { key, count: 0 };
    const expected = [label, hash(this.transcript)];
    const [proof] = await this.read("Finished");
    check(verify(expected, proof, master), "The two sides saw different handshakes.");
  }
}

function keysFrom(premaster: Key, Nc: Bytes, Ns: Bytes) {
  const master = derive(premaster, ["master secret", Nc, Ns], "HMAC");
  return { master, Kc: derive(master, ["client write", Ns, Nc]), Ks: derive(master, ["server write", Ns, Nc]) };
}

role("Client", async () => {
  const tls = new Connection("Server");
  const Nc = nonce();
  tls.write("ClientHello", 1.2, Nc, [SUITE]);

  const [version, Ns, suite] = await tls.read("ServerHello");
  check(version === 1.2 && suite === SUITE, "The server chose what was not offered.");
  const [signed] = await tls.read("Certificate");
  const [name, key] = check(verify(signed, pkCA), "No trusted authority signed this certificate.");
  check(name === "Server", "The certificate is another's.");
  await tls.read("ServerHelloDone");

  const premaster = keygen("HKDF", { key_size_shared: 384 });
  tls.write("ClientKeyExchange", encrypt(premaster, key));
  const { master, Kc, Ks } = keysFrom(premaster, Nc, Ns);
  tls.finish(Kc, master, "client finished");
  await tls.checkFinished(Ks, master, "server finished");
  secret([Kc, Ks], "Server");
  commit("Server", master);
});

role("Server", async () => {
  const tls = new Connection("Client");
  const [version, Nc, suites] = await tls.read("ClientHello");
  check(version >= 1.2 && suites.includes(SUITE), "There is nothing in common.");
  const Ns = nonce();
  tls.write("ServerHello", 1.2, Ns, SUITE);
  tls.write("Certificate", certificate);
  tls.write("ServerHelloDone");

  const [sealed] = await tls.read("ClientKeyExchange");
  const { master, Kc, Ks } = keysFrom(decrypt(sealed, skS), Nc, Ns);
  await tls.checkFinished(Kc, master, "client finished");
  // The client has not shown who it is, so the server commits to nothing.
  running("Client", master);
  tls.finish(Ks, master, "server finished");
});
