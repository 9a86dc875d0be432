#!/bin/sh
# Remakes the samples that index.json lists, with OpenSSL 3. The private keys never leave a temporary folder.
set -eu
out=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat > ca.cnf <<'END'
[ca]
default_ca = authority
[authority]
database = $ENV::ISSUER.index
crlnumber = crlnumber
new_certs_dir = .
rand_serial = yes
unique_subject = no
default_md = sha256
policy = names
copy_extensions = copy
crl_extensions = crl
[names]
organizationName = supplied
commonName = supplied
[crl]
authorityKeyIdentifier = keyid
[root]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign, cRLSign
[intermediate]
basicConstraints = critical, CA:true, pathlen:0
keyUsage = critical, keyCertSign, cRLSign
[constrained]
basicConstraints = critical, CA:true, pathlen:0
keyUsage = critical, keyCertSign, cRLSign
nameConstraints = critical, permitted;DNS:campus.example
[server]
basicConstraints = critical, CA:false
keyUsage = critical, digitalSignature
extendedKeyUsage = serverAuth
END
echo 01 > crlnumber

# request NAME COMMON-NAME [ALTERNATIVE-NAMES]
request() {
  openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout "$1.key" -out "$1.csr" \
    -subj "/O=Handshake Lab Samples/CN=$2" ${3:+-addext "subjectAltName=$3"}
}

# authority ISSUER ARGUMENTS...
authority() {
  export ISSUER="$1"
  shift
  touch "$ISSUER.index"
  openssl ca -config ca.cnf -batch -keyfile "$ISSUER.key" "$@"
}

# issue NAME ISSUER PROFILE FIRST-DAY LAST-DAY
issue() {
  if [ "$1" = "$2" ]; then signer="-selfsign"; else signer="-cert $2.pem"; fi
  authority "$2" $signer -in "$1.csr" -out "$1.pem" -notext -extensions "$3" \
    -startdate "${4}000000Z" -enddate "${5}235959Z"
}

request root "Sample Root"
issue root root root 20200101 20391231
request issuing "Sample Issuing CA"
issue issuing root intermediate 20220101 20311231
request shop shop.example "DNS:shop.example,DNS:*.shop.example"
issue shop issuing server 20250101 20251231
cat shop.pem issuing.pem > "$out/shop-chain.pem"
cp root.pem shop.csr "$out"

request old-root "Old Root"
issue old-root old-root root 20050101 20240930
cp issuing.csr crossed.csr
issue crossed old-root intermediate 20220101 20311231
cat shop.pem crossed.pem issuing.pem > "$out/cross-signed-chain.pem"
cp old-root.pem "$out"

request blog blog.example DNS:blog.example
issue blog root server 20250101 20251231
request bank bank.example DNS:bank.example
issue bank blog server 20250101 20251231
cat bank.pem blog.pem > "$out/leaf-as-ca-chain.pem"

request campus "Campus CA"
issue campus root constrained 20220101 20311231
issue bank campus server 20250101 20251231
cat bank.pem campus.pem > "$out/constrained-chain.pem"

# `openssl ca -revoke` would date the entry today, so the database is written directly.
serial=$(openssl x509 -in shop.pem -noout -serial | cut -d= -f2)
printf 'R\t251231235959Z\t250520093000Z,keyCompromise\t%s\tunknown\t/CN=shop.example\n' "$serial" > issuing.index
authority issuing -cert issuing.pem -gencrl -crl_lastupdate 20250529000000Z -crl_nextupdate 20250605000000Z \
  -out "$out/issuing-ca.crl"

# The length of notAfter grows from 13 to 45, which runs past the end of the validity around it.
openssl x509 -in shop.pem -outform DER -out "$out/broken.der"
not_after=$(openssl asn1parse -in shop.pem | grep UTCTIME | tail -n 1 | cut -d: -f1)
printf '\055' | dd of="$out/broken.der" bs=1 seek=$((not_after + 1)) conv=notrunc
