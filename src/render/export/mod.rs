//! Files for instructors: worksheets and class reports as HTML, SVG, CSV and JSON.

mod answers;
mod csv;
mod errors;
mod gradebook;
mod gradescope;
mod html;
mod report;
mod summary;
mod svg;
mod worksheet;

pub use self::csv::ScoreColumns;
pub use errors::describe_error;
pub use gradescope::render_program_results;
pub use report::render_report;
pub use summary::Section;
pub use worksheet::{Edition, render_worksheets};
