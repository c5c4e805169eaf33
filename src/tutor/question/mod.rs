//! The state of each question, and of a whole lesson.

mod actions;
mod label;
mod lesson_state;
mod option_feedback;
mod persistence;
mod state;
mod status;
mod step_dialog;
mod view;

pub use label::resolve_answer_label;
pub use lesson_state::LessonState;
pub use state::{Phase, QuestionState};
pub use status::LessonStatus;
