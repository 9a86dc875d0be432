mod containers;
mod corpus;
mod layers;
mod memory;
mod properties;
mod reassembly;
mod reuse;
mod support;
