//! The progress log on disk.

mod log;
