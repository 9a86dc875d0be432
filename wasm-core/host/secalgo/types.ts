export type SharedType = "AES" | "Blowfish" | "3DES" | "Salsa20" | "ChaCha20" | "HMAC" | "HKDF";
export type PublicType = "RSA" | "DSA" | "ECDSA" | "Ed25519" | "DH" | "X25519";
export type Mode = "GCM" | "CBC" | "CTR" | "CFB" | "EAX" | "CCM" | "SIV" | "OCB";
export type Hash = "SHA224" | "SHA256" | "SHA384" | "SHA512";
export type SignMode = "detached" | "combined";

export interface Settings {
  key_type?: "shared" | "public";
  key_type_shared?: SharedType;
  key_type_public?: PublicType;
  /** In bits. */
  key_size_shared?: number;
  /** In bits. */
  key_size_public?: number;
  block_cipher_mode?: Mode;
  sign_hash?: Hash;
  sign_mode?: SignMode;
  backend_library?: "wasm" | "webcrypto";
}

export interface Labels {
  readonly algorithm: SharedType | PublicType;
  readonly size: number;
  readonly mode: Mode | null;
  readonly hash: Hash;
  readonly sign_mode: SignMode;
  readonly part: "shared" | "private" | "public";
}

/** Comes from `keygen`, `agree`, `derive` or a decoded value, and from nowhere else. */
export interface Key {
  readonly labels: Labels;
  /** For other libraries. It holds the secret of a shared or a private key. */
  toJWK(): Record<string, string>;
}

export type KeyPair = [privateKey: Key, publicKey: Key];

export type Value =
  | null
  | boolean
  | number
  | string
  | Uint8Array
  | Key
  | readonly Value[]
  | { readonly [name: string]: Value | undefined };

export interface CipherSettings extends Settings {
  /** Authenticated, but neither encrypted nor sent. Decryption needs the same value. */
  associated?: Value;
}

/** What combined signing gives. */
export type Signed<Data extends Value = Value> = [data: Data, signature: Uint8Array];

/** The codes that begin with M are the misuses of the paper's Table 9. */
export type RefusalCode =
  "M1K" | "M2K" | "M1S" | "M2S" | "M3S" | "M1A" | "M1H" | "usage" | "key" | "decryption" | "encoding" | "backend";

type Given<Result, IsAsync> = IsAsync extends true ? Promise<Result> : Result;

/** Each takes, last, settings for that call alone. */
export interface Operations<IsAsync extends boolean = false> {
  /** Without a type, `key_type` decides between a shared key and a pair. */
  keygen: {
    (type: "shared" | SharedType, settings?: Settings): Given<Key, IsAsync>;
    (type: "public" | PublicType, settings?: Settings): Given<KeyPair, IsAsync>;
    (type?: undefined, settings?: Settings): Given<Key | KeyPair, IsAsync>;
  };
  encrypt: (data: Value, key: Key, settings?: CipherSettings) => Given<Uint8Array, IsAsync>;
  /** Fails in the same words whatever the cause. */
  decrypt: (ciphertext: Uint8Array, key: Key, settings?: CipherSettings) => Given<Value, IsAsync>;
  /** A shared key gives an HMAC, and no key gives a hash. */
  sign: {
    (data: Value): Given<Uint8Array, IsAsync>;
    <Data extends Value>(
      data: Data,
      key: Key,
      settings: Settings & { sign_mode: "combined" },
    ): Given<Signed<Data>, IsAsync>;
    (data: Value, key: Key, settings: Settings & { sign_mode: "detached" }): Given<Uint8Array, IsAsync>;
    <Data extends Value>(data: Data, key: Key, settings?: Settings): Given<Uint8Array | Signed<Data>, IsAsync>;
  };
  /** A detached signature gives true or false. A combined one gives its data or false. */
  verify: {
    (data: Value, signature: Uint8Array | Signed, key: Key, settings?: Settings): Given<boolean, IsAsync>;
    <Data extends Value>(
      signed: Signed<Data> | Uint8Array,
      key: Key,
      settings?: Settings,
    ): Given<Data | false, IsAsync>;
  };
  hash: (data: Value, settings?: Settings) => Given<Uint8Array, IsAsync>;
  /** 128 random bits. */
  nonce: (settings?: Settings) => Given<Uint8Array, IsAsync>;
  /** Diffie-Hellman. The result is an HKDF key, for `derive`. */
  agree: (own: Key, peer: Key, settings?: Settings) => Given<Key, IsAsync>;
  /** HKDF. Each purpose gives an unrelated key. */
  derive: (
    secrets: Key | readonly Key[],
    purpose: Value,
    type?: "shared" | SharedType,
    settings?: Settings,
  ) => Given<Key, IsAsync>;
}

export interface Role extends Operations {
  promises: Operations<true>;
}
