#!/usr/bin/env python3
"""Rewrites ciphers.txt and signatures.txt with the output of OpenSSL 3 and libgcrypt. The keys are thrown away."""

import ctypes
import os
import re
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
MESSAGE = b"signed parameters"
HASHES = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"]


def openssl(arguments: str, stdin: bytes = b"") -> bytes:
    return subprocess.run(["openssl", *arguments.split()], input=stdin, check=True, capture_output=True).stdout


def gcrypt(cipher: str, key: bytes, iv: bytes, plain: bytes, aad: bytes | None = None) -> bytes:
    """CBC, or GCM when there is associated data. It covers what OpenSSL lacks: IDEA and Camellia-GCM."""
    cbc, gcm = 3, 9
    library, handle, size = ctypes.CDLL("libgcrypt.so.20"), ctypes.c_void_p(), ctypes.c_size_t
    library.gcry_check_version(None)
    algorithm = library.gcry_cipher_map_name(cipher.encode())
    assert library.gcry_cipher_open(ctypes.byref(handle), algorithm, cbc if aad is None else gcm, 0) == 0
    assert library.gcry_cipher_setkey(handle, key, size(len(key))) == 0
    assert library.gcry_cipher_setiv(handle, iv, size(len(iv))) == 0
    text, tag = ctypes.create_string_buffer(len(plain)), ctypes.create_string_buffer(16)
    assert aad is None or library.gcry_cipher_authenticate(handle, aad, size(len(aad))) == 0
    assert library.gcry_cipher_encrypt(handle, text, size(len(plain)), plain, size(len(plain))) == 0
    assert aad is None or library.gcry_cipher_gettag(handle, tag, size(16)) == 0
    return text.raw if aad is None else text.raw + tag.raw


def line(*fields: str | bytes) -> str:
    return " ".join(field if isinstance(field, str) else field.hex() for field in fields)


def cipher_lines() -> list[str]:
    enc = "enc -provider default -provider legacy -nopad"
    families = ["Aes", "Camellia", "Aria"]
    ciphers = [(alg, f"{alg.lower()}-{8 * size}", size, 16) for alg in families for size in (16, 24, 32)]
    ciphers += [("Seed", "seed", 16, 16), ("TripleDes", "des-ede3", 24, 8), ("TripleDes", "des-ede", 16, 8)]
    ciphers += [("Des", "des", 8, 8), ("Rc2", "rc2", 16, 8), ("Rc2", "rc2-40", 5, 8), ("Idea", "idea", 16, 8)]
    lines = []
    for alg, name, key_len, block_len in ciphers:
        key, iv, plain = os.urandom(key_len), os.urandom(block_len), os.urandom(9 * block_len)
        if alg == "Idea":
            text = gcrypt("IDEA", key, iv, plain)
        else:
            text = openssl(f"{enc} -{name}-cbc -K {key.hex()} -iv {iv.hex()}", plain)
        lines.append(line("cbc", alg, key, iv, plain, text))
    for name, key_len in [("rc4", 16), ("rc4-40", 5)]:
        key, plain = os.urandom(key_len), os.urandom(300)
        lines.append(line("rc4", key, plain, openssl(f"{enc} -{name} -K {key.hex()}", plain)))
    for key_len in (16, 32):
        key, nonce, aad, plain = os.urandom(key_len), os.urandom(12), os.urandom(13), os.urandom(70)
        lines.append(line("camellia-gcm", key, nonce, aad, plain, gcrypt(f"CAMELLIA{8 * key_len}", key, nonce, plain, aad)))
    for name in HASHES:
        key, message = os.urandom(150), os.urandom(200)
        digest = openssl(f"dgst -{name} -binary", message)
        tag = openssl(f"dgst -{name} -binary -mac hmac -macopt hexkey:{key.hex()}", message)
        lines.append(line("hash", name, key, message, digest, tag))
    return lines


def new_key(options: str, *labels: str) -> list[bytes]:
    """Writes key.pem and returns the numbers that OpenSSL prints under these labels."""
    openssl(f"genpkey -out key.pem {options}")
    text = openssl("pkey -in key.pem -noout -text_pub").decode()
    text = re.sub(r"Exponent: \d+ \(0x(\w+)\)", lambda match: f"Exponent:\n {match[1].zfill(16)}", text)
    found = [re.search(rf"^{label}: *\n((?: .*\n)+)", text, re.M)[1] for label in labels]
    return [bytes.fromhex(re.sub(r"[\s:]", "", digits)).lstrip(b"\0") for digits in found]


def sign(scheme: str, hashes: list[str], options: str = "") -> list[str]:
    return [line(scheme, name, openssl(f"dgst -{name} -sign key.pem {options}", MESSAGE)) for name in hashes]


def sign_bare(*hashes: str) -> list[str]:
    digest = b"".join(openssl(f"dgst -{name} -binary", MESSAGE) for name in hashes)
    return [line("bare", digest, openssl("pkeyutl -sign -inkey key.pem", digest))]


def signature_lines() -> list[str]:
    lines = []
    pss = "-sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest"
    for bits, exponent, pkcs1_hashes, pss_hashes in [
        (512, 65537, HASHES[:4], ["sha1"]),
        (1024, 3, HASHES, ["sha256", "sha384"]),
        (1025, 65537, ["sha256"], ["sha256"]),
        (1031, 17, ["sha1"], ["sha256"]),
        (2048, 65537, HASHES, HASHES[3:]),
        (2048, 2**255 - 19, ["sha256"], ["sha256"]),
        (16384, 65537, ["sha256"], ["sha512"]),
    ]:
        options = f"-pkeyopt bits:{bits} -pkeyopt e:{exponent} -pkeyopt primes:{5 if bits > 8192 else 2}"
        lines.append(line("key", "rsa", *new_key(f"-algorithm RSA {options}", "Modulus", "Exponent")))
        lines += sign("pkcs1", pkcs1_hashes) + sign("pss", pss_hashes, pss) + sign_bare("md5", "sha1")
    for p_bits, q_bits in [(1024, 160), (1536, 160), (2048, 160), (2048, 224), (3072, 256)]:
        options = f"-pkeyopt type:fips186_2 -pkeyopt pbits:{p_bits} -pkeyopt qbits:{q_bits}"
        openssl(f"genpkey -genparam -algorithm DSA {options} -out group.pem")
        lines.append(line("key", "dsa", *new_key("-paramfile group.pem", "P", "Q", "G", "pub")))
        lines += sign("dsa", HASHES[1:]) + sign_bare("sha1")
    for curve in ["P-256", "P-384", "P-521"]:
        lines.append(line("key", curve, *new_key(f"-algorithm EC -pkeyopt group:{curve}", "pub")))
        lines += sign("ecdsa", HASHES[1:]) + sign_bare("sha1")
    return lines


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    (HERE / "ciphers.txt").write_text("\n".join(cipher_lines()) + "\n")
    (HERE / "signatures.txt").write_text("\n".join(signature_lines()) + "\n")
