//! The state machine, driven with keys.

mod homework;
mod lesson_status;
mod optional_parts;
mod practice;
mod questions;
mod step_dialog;
