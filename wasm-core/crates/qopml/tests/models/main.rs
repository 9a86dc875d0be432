mod damage;
mod errors;
mod published;
mod semantics;
mod support;
