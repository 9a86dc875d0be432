//! SecAlgo: five cryptographic operations with declared configuration, and a workshop that runs protocols written
//! with them. `docs/secalgo.md` has the choices and the formats.

mod job;
mod key;
mod operations;
pub mod primitives;
mod refusal;
mod settings;
mod value;
mod webcrypto;
pub mod workshop;

pub use job::Answer;
pub use key::{Key, Labels};
pub use operations::{Call, Warnings};
pub use refusal::{Halt, Refusal};
pub use settings::{Algorithm, Mode, Settings};
pub use value::{DEEPEST, Value};
