//! The integration test binary: oracle tests of the mathematics, screen snapshots, and end-to-end
//! tests through pipes and on a pseudo-terminal. The modules mirror those of `src`.

#![allow(clippy::unwrap_used, clippy::string_slice)]

mod architecture;
mod cli;
mod derivation;
mod docs;
mod grading;
mod input;
mod lesson;
mod render;
mod robustness;
mod storage;
mod support;
mod tui;
mod tutor;
