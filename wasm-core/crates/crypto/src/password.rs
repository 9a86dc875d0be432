//! Keys derived from passwords. The caller bounds the cost parameters.

use crate::HashAlg;

pub fn pbkdf2(hash: HashAlg, password: &[u8], salt: &[u8], iterations: u32, len: usize) -> Vec<u8> {
    let derive: fn(&[u8], &[u8], u32, &mut [u8]) = match hash {
        HashAlg::Md5 => pbkdf2::pbkdf2_hmac::<md5::Md5>,
        HashAlg::Sha1 => pbkdf2::pbkdf2_hmac::<sha1::Sha1>,
        HashAlg::Sha224 => pbkdf2::pbkdf2_hmac::<sha2::Sha224>,
        HashAlg::Sha256 => pbkdf2::pbkdf2_hmac::<sha2::Sha256>,
        HashAlg::Sha384 => pbkdf2::pbkdf2_hmac::<sha2::Sha384>,
        HashAlg::Sha512 => pbkdf2::pbkdf2_hmac::<sha2::Sha512>,
    };
    let mut key = vec![0; len];
    derive(password, salt, iterations, &mut key);
    key
}

/// RFC 7914, whose N, r and p are `cost`, `block_size` and `parallelism`. `None` if the RFC forbids them.
pub fn scrypt(
    password: &[u8],
    salt: &[u8],
    cost: u32,
    block_size: u32,
    parallelism: u32,
    len: usize,
) -> Option<Vec<u8>> {
    if cost < 2 || !cost.is_power_of_two() {
        return None;
    }
    let params = scrypt::Params::new(cost.ilog2() as u8, block_size, parallelism).ok()?;
    let mut key = vec![0; len];
    scrypt::scrypt(password, salt, &params, &mut key).ok()?;
    Some(key)
}
