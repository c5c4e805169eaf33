//! The mathematics and the conventions, against independent oracles.

mod convention_files;
mod conventions;
mod decomposition;
mod environment;
mod functions;
mod mathematics;
