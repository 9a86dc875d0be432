//! A parsed certificate signing request.

use asn1::{Error, Rules};
use crypto::{PublicKey, Verification};

use crate::syntax::{Extensions, RequestInfo, SignedRequest};
use crate::{Signature, read_leniently};

/// It dereferences to the fields that are signed.
#[derive(Clone, Debug)]
pub struct Request {
    pub outer: SignedRequest,
    pub public_key: PublicKey,
    /// Those that it asks for.
    pub extensions: Extensions,
    pub flaws: Vec<Error>,
}

impl std::ops::Deref for Request {
    type Target = RequestInfo;

    fn deref(&self) -> &RequestInfo {
        &self.outer.info
    }
}

impl Request {
    pub fn parse(der: &[u8]) -> Result<Self, Error> {
        let (outer, mut flaws) = read_leniently::<SignedRequest>(der)?;
        let attributes = outer.info.attributes.as_deref().unwrap_or_default();
        let asked = attributes.iter().find(|attribute| attribute.kind.name() == "extensionRequest");
        let list = asked.and_then(|asked| asked.values.first()).map(|list| list.parse(Rules::Ber)).transpose()?;
        let extensions = Extensions::read(&list, &mut flaws);
        Ok(Self { public_key: outer.info.key_info.key(outer.info.key_info.offset())?, outer, extensions, flaws })
    }

    /// Whether it was signed with the key that it holds.
    pub fn verify(&self) -> Verification {
        let SignedRequest { info, algorithm, signature } = &self.outer;
        Signature { signed: info.bytes(), algorithm, value: signature }.verify(&self.public_key)
    }
}
