//! The screens. Each one lists its commands, handles actions and builds a view.

mod check_matrix;
mod explore;
mod hand_in;
mod home;
mod lesson;
mod menu;
mod menu_cursor;
mod page;
mod practice;
mod practice_menu;
mod skills;
mod submission;

pub use check_matrix::CheckMatrix;
pub use explore::Explore;
pub use hand_in::HandIn;
pub use home::{Home, HomeRequest};
pub use lesson::{LessonOptions, LessonScreen};
pub use menu::{MenuEntry, render_lesson_statuses};
pub use practice::{Practice, Schedule};

/// The transition that a screen requests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transition {
    Home,
    /// Advances past the end of the screen.
    Next,
    Restart,
}
