//! A parsed OCSP response.

use std::collections::HashMap;

use asn1::{Error, Problem, Rules};

use crate::signature::hash_named;
use crate::syntax::{BasicResponse, OcspEnvelope, SingleResponse, Status};
use crate::{Certificate, Signature, read_leniently};

#[derive(Clone, Debug)]
pub struct OcspResponse {
    /// The responder's error, such as "tryLater", where it gave no answer.
    pub basic: Result<BasicResponse, &'static str>,
    pub flaws: Vec<Error>,
}

impl OcspResponse {
    pub fn parse(der: &[u8]) -> Result<Self, Error> {
        let (envelope, flaws) = read_leniently::<OcspEnvelope>(der)?;
        let basic = match (envelope.status.0, envelope.bytes) {
            (0, Some(bytes)) if bytes.kind.name() == "basicOCSPResponse" => Ok(bytes.response.0.parse(Rules::Ber)?),
            (0, _) => {
                return Err(Error {
                    offset: 0,
                    expected: "ocspResponse",
                    problem: Problem::Invalid("holds no basic response"),
                });
            }
            (1, _) => Err("malformedRequest"),
            (2, _) => Err("internalError"),
            (3, _) => Err("tryLater"),
            (5, _) => Err("sigRequired"),
            (6, _) => Err("unauthorized"),
            _ => Err("an undefined error"),
        };
        Ok(Self { basic, flaws })
    }
}

impl BasicResponse {
    pub(crate) fn signed(&self) -> Signature<'_> {
        Signature { signed: self.tbs.bytes(), algorithm: &self.algorithm, value: &self.signature }
    }

    /// Of several answers about the certificate, one that revokes it comes first.
    pub(crate) fn answer_for(&self, certificate: &Certificate, issuer: &Certificate) -> Option<&SingleResponse> {
        let mut hashes = HashMap::new();
        let answers = self.tbs.answers.iter().filter(|SingleResponse { id, .. }| {
            id.serial_number == certificate.serial_number
                && hash_named(id.hash.id.name()).is_some_and(|hash| {
                    let of_issuer =
                        || [certificate.issuer.bytes(), &issuer.key_info.bits.bytes].map(|bytes| hash.digest(&[bytes]));
                    let [name, key] = hashes.entry(hash).or_insert_with(of_issuer);
                    id.issuer_name_hash.0 == *name && id.issuer_key_hash.0 == *key
                })
        });
        answers.min_by_key(|answer| !matches!(answer.status, Status::Revoked(_)))
    }
}
