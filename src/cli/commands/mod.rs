//! The subcommands.

pub mod authoring;
pub mod class;
pub mod decompose;
pub mod derive;
pub mod diagnose;
pub mod new;
pub mod session;
pub mod test;
