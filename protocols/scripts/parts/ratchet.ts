// The Double Ratchet. Each message has its own key, from a chain that only runs forward.
// Each change of speaker mixes a new Diffie-Hellman secret into the root, and starts new chains.
export class Ratchet {
  private sending?: Chain;
  private receiving?: Chain;
  private sentBefore = 0;
  // For each of the peer's ratchet keys, the keys of the messages that have not come yet.
  private skipped = new Map<Key, Map<number, Key>>();

  // Whoever speaks first knows a ratchet key of the peer. The other has that key's pair.
  constructor(
    private RK: Key,
    private identities: Value,
    private own?: KeyPair,
    private peer?: Key,
  ) {
    if (peer) this.startSending(peer);
  }

  seal(text: Value): Value {
    const chain = check(this.sending, "The peer must speak first.");
    const header = [check(this.own)[1], this.sentBefore, chain.count];
    return [header, encrypt(text, this.advance(chain), { associated: [this.identities, header] })];
  }

  // A failure ends the role, so no state need be rolled back.
  open([header, ciphertext]: Value): Value {
    const [peer, sentBefore, number] = header;
    if (peer !== this.peer && !this.skipped.has(peer)) this.turn(peer, sentBefore);
    if (peer === this.peer) this.skipTo(number + 1);
    const MK = check(this.skipped.get(peer)?.get(number), "This message has been read before.");
    this.skipped.get(peer)?.delete(number);
    return decrypt(ciphertext, MK, { associated: [this.identities, header] });
  }

  private turn(peer: Key, sentBefore: number) {
    this.skipTo(sentBefore);
    this.peer = peer;
    this.receiving = this.newChain(peer);
    this.skipped.set(peer, new Map());
    this.startSending(peer);
  }

  private startSending(peer: Key) {
    const [r, R] = keygen("X25519");
    this.own = [r, R];
    this.sentBefore = this.sending?.count ?? 0;
    this.sending = this.newChain(peer);
  }

  private newChain(peer: Key): Chain {
    const DH = agree(check(this.own)[0], peer);
    const CK = derive([this.RK, DH], "chain", "HKDF");
    this.RK = derive([this.RK, DH], "root", "HKDF");
    return { CK, count: 0 };
  }

  private advance(chain: Chain): Key {
    const MK = derive(chain.CK, "message");
    chain.CK = derive(chain.CK, "next", "HKDF");
    chain.count++;
    return MK;
  }

  private skipTo(count: number) {
    const [chain, keys] = [this.receiving, this.peer && this.skipped.get(this.peer)];
    if (!chain || !keys) return;
    check(count - chain.count <= 100, "Too many messages are missing.");
    while (chain.count < count) keys.set(chain.count, this.advance(chain));
  }
}

type Chain = { CK: Key; count: number };
