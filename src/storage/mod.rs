//! File access: the progress log, lesson files, submissions, the file watcher and output files.

mod lessons;
mod log;
pub mod output;
mod submissions;
mod text;
mod watch;

pub use lessons::{has_toml_extension, is_lesson_file, load_course, read_source};
pub use log::{Log, ReadError, build_hand_in, serialize_events};
pub use submissions::SubmissionSource;
pub use text::{decode_lossy, read_gradebook};
pub use watch::LessonWatcher;
