//! Screen snapshots, and the binary on a pseudo-terminal.

mod panels;
mod screens;
#[cfg(target_os = "linux")]
mod terminal;
