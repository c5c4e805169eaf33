//! A course system's gradebook export, reduced to the rows and columns that its importer needs.

mod canvas;
mod matching;
mod moodle;
mod table;

pub use matching::{GradePolicy, Import};

use super::StudentId;
use table::{Dialect, Table};

pub struct Gradebook {
    pub dialect: Dialect,
    /// The rows above the students in the import file.
    pub header_rows: Vec<Vec<String>>,
    /// The index of the grade in the cells of each row.
    grade_column: usize,
    rows: Vec<StudentRow>,
    /// Whether the export has columns that the import file omits.
    has_other_columns: bool,
}

struct StudentRow {
    id: StudentId,
    name: String,
    /// The row's logins, email addresses and student numbers.
    aliases: Vec<String>,
    max_grade: f64,
    is_locked: bool,
    cells: Vec<String>,
}

impl Gradebook {
    /// Parses a Canvas gradebook or a Moodle grading worksheet. `assignment` selects a Canvas
    /// column. `text` includes the byte order mark, if the file has one.
    pub fn parse(text: &str, assignment: Option<&str>) -> Result<Self, String> {
        if let Some(table) = Table::find(text, &canvas::REQUIRED_COLUMNS) {
            canvas::parse_gradebook(&table?, assignment)
        } else if let Some(table) = Table::find(text, &moodle::REQUIRED_COLUMNS) {
            moodle::parse_worksheet(&table?)
        } else {
            Err(format!(
                "no row has the headings of a Canvas gradebook ({}) or of a Moodle grading worksheet ({}). If they are in another language, set the course system to English for the download and the upload",
                canvas::REQUIRED_COLUMNS.join(", "),
                moodle::REQUIRED_COLUMNS.join(", ")
            ))
        }
    }

    /// Whether this has the form of an import file: only the needed columns, and only graded rows.
    pub fn is_import_file(&self) -> bool {
        let is_graded = |row: &StudentRow| !row.cells[self.grade_column].is_empty();
        !self.has_other_columns && self.rows.iter().all(is_graded)
    }
}

/// Parses a number whose last dot or comma is its decimal mark, as the Canvas importer does.
fn parse_number(cell: &str) -> Option<f64> {
    let cell = cell.trim();
    let (whole, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((cell, ""));
    let number = format!("{}.{fraction}", whole.replace(['.', ','], ""));
    number.parse::<f64>().ok().filter(|value| value.is_finite())
}

/// `subject` names the assignment or the student in the error.
fn parse_max_grade(cell: &str, subject: &str) -> Result<f64, String> {
    parse_number(cell).filter(|max_grade| *max_grade > 0.0).ok_or_else(|| {
        format!(
            "the maximum grade of {subject} is `{cell}`, and must be a positive number; set the assignment's points in the course system, and export again"
        )
    })
}
