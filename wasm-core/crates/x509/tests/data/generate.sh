#!/bin/sh
# Rewrites the fixtures in this folder with OpenSSL 3, GnuTLS, NSS, keytool and ssh-keygen. The keys protect nothing.
set -eu
cd "$(dirname "$0")"
rm -rf keys certificates
mkdir keys certificates
cd keys

legacy="-provider default -provider legacy"
secret="-passout pass:secret"

openssl genrsa -traditional -out plain-pkcs1.pem 1024
key="-in plain-pkcs1.pem"
openssl req -x509 -key plain-pkcs1.pem -subj /CN=keys.example -days 1 -out certificate.pem
openssl rsa $key -traditional -outform DER -out plain-pkcs1.der
openssl pkcs8 $key -topk8 -nocrypt -out plain-pkcs8.pem
openssl pkcs8 $key -topk8 -nocrypt -outform DER -out plain-pkcs8.der
printf premaster | openssl pkeyutl -encrypt -inkey plain-pkcs1.pem -out premaster.bin
printf premaster | openssl dgst -sha256 -sign plain-pkcs1.pem -out signature.bin
openssl genrsa -primes 3 -out three-primes.pem 1024
printf premaster | openssl pkeyutl -encrypt -inkey three-primes.pem -out three-primes.bin

for cipher in aes128 aes256 des3 des camellia192 seed; do
    openssl rsa $legacy $key -traditional -$cipher $secret -out locked-dek-$cipher.pem
done
pkcs8() {
    name=$1
    shift
    openssl pkcs8 $legacy $key -topk8 $secret -outform DER -out "$name.der" "$@"
}
openssl pkcs8 $key -topk8 $secret -out locked-pkcs8.pem
openssl pkcs8 $key -topk8 -passout pass: -out plain-empty-password.pem
pkcs8 locked-scrypt -scrypt -scrypt_N 1024
pkcs8 locked-pbes2-aes192-sha512 -v2 aes192 -v2prf hmacWithSHA512
pkcs8 locked-pbes2-des3-sha1 -v2 des3 -v2prf hmacWithSHA1
for cipher in rc2-40-cbc camellia128 aria256 seed; do pkcs8 locked-pbes2-$cipher -v2 $cipher; done
for scheme in MD5-DES MD5-RC2-64 SHA1-DES SHA1-RC2-64 SHA1-3DES SHA1-2DES SHA1-RC2-128 SHA1-RC2-40 SHA1-RC4-128 \
    SHA1-RC4-40; do
    pkcs8 locked-pbe-$scheme -v1 PBE-$scheme
done
pkcs8 costly -iter 5000001
pkcs8 blowfish -v2 bf-cbc

export12="pkcs12 -export -inkey plain-pkcs1.pem -in certificate.pem"
openssl $export12 $secret -out locked-modern.p12
openssl $export12 $secret -legacy -out locked-legacy.p12
openssl $export12 -passout pass: -out plain-modern.p12
openssl $export12 -passout pass: -legacy -out plain-legacy.p12
openssl $export12 $secret -keypbe NONE -out plain-key-bag.p12
openssl $export12 -passout pass:sécret€ -legacy -out unicode-legacy.p12
openssl $export12 -passout pass:sécret€ -out unicode-modern.p12
openssl pkcs12 -export -nokeys -in certificate.pem -passout pass: -out certificate.p12
openssl pkcs12 -in locked-modern.p12 -passin pass:secret -nodes -out plain-bundle.pem
certtool="certtool --to-p12 --p12-name key --load-privkey plain-pkcs1.pem --load-certificate certificate.pem --outder"
$certtool --password secret --outfile locked-gnutls.p12
$certtool --null-password --pkcs-cipher 3des-pkcs12 --outfile plain-gnutls-null-password.p12
keytool="keytool -importkeystore -srckeystore locked-modern.p12 -srcstorepass secret -deststorepass secret"
$keytool -destkeystore locked-keytool.p12 -deststoretype PKCS12
$keytool -destkeystore locked-keytool-legacy.p12 -deststoretype PKCS12 -J-Dkeystore.pkcs12.legacy
$keytool -destkeystore store.jks -deststoretype JKS
# NSS, and so Firefox, exports BER with indefinite lengths and strings in pieces.
database=$(mktemp -d)
certutil -N -d "$database" --empty-password
pk12util -d "$database" -i locked-modern.p12 -W secret
pk12util -d "$database" -o locked-nss-ber.p12 -W secret -n keys.example
rm -r "$database"

openssl x509 -in certificate.pem -outform DER -out certificate.der
openssl rsa $key -pubout -out public.pem
openssl rsa $key -pubout -outform DER -out public.der
openssl req -new -key plain-pkcs1.pem -subj /CN=keys.example -out request.pem
openssl ecparam -genkey -name prime256v1 -out ec.pem
openssl ec -in ec.pem -outform DER -out ec.der
openssl genpkey -algorithm ED25519 -out ed25519.pem
ssh-keygen -q -t ed25519 -N '' -C '' -f openssh.pem
rm openssh.pem.pub
chmod 644 ./*

cd ../certificates
certificate() {
    name=$1
    shift
    openssl req -x509 -config /dev/null -nodes -keyout /dev/null -days 36500 -utf8 -subj "/CN=$name" -outform DER \
        -out "$name.der" "$@"
}
certificate server -newkey rsa:2048 -set_serial 0xc0ffee \
    -subj '/C=DE/O=Müller\, Söhne/OU=Lab+UID=7/CN=lab.example' \
    -addext 'subjectAltName=DNS:lab.example,DNS:*.lab.example,IP:192.0.2.1,IP:2001:db8::1,email:me@lab.example' \
    -addext keyUsage=critical,digitalSignature,keyEncipherment -addext extendedKeyUsage=serverAuth,clientAuth \
    -addext basicConstraints=CA:TRUE,pathlen:1 -addext 'authorityInfoAccess=OCSP;URI:http://ocsp.example' \
    -addext crlDistributionPoints=URI:http://crl.example/1.crl -addext tlsfeature=status_request \
    -addext 'nameConstraints=excluded;IP:10.0.0.0/255.0.0.0' -addext 1.2.3.4=ASN1:UTF8String:private
certificate md5 -newkey rsa:512 -md5
certificate pss -newkey rsa-pss -pkeyopt rsa_keygen_bits:1024 -sha384 -sigopt rsa_pss_saltlen:digest
for curve in P-256 P-384 P-521 brainpoolP256r1; do certificate $curve -newkey ec -pkeyopt ec_paramgen_curve:$curve; done
certificate explicit -newkey ec -pkeyopt ec_paramgen_curve:P-256 -pkeyopt ec_param_enc:explicit
certificate ed25519 -newkey ed25519
certificate ed448 -newkey ed448
certificate sm2 -newkey sm2 -sm3
openssl dsaparam -out group.pem 1024
certificate dsa -newkey dsa:group.pem -sha1
rm group.pem
openssl genpkey -algorithm DH -pkeyopt group:ffdhe2048 | openssl pkey -pubout -outform DER -out dh.spki
