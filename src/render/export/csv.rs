//! Exports the scores as CSV for a gradebook.

use std::io;

use crate::grading::class::ClassReport;
use crate::render::{Glyphs, format_points};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScoreColumns {
    Lessons,
    /// The questions follow all the lessons, whose columns therefore keep their indices.
    LessonsAndQuestions,
}

impl ClassReport<'_> {
    pub fn to_csv(&self, score_columns: ScoreColumns) -> io::Result<Vec<u8>> {
        let itemized_lessons = match score_columns {
            ScoreColumns::Lessons => &[],
            ScoreColumns::LessonsAndQuestions => self.lessons,
        };
        let mut header = vec!["student".to_owned()];
        for lesson in self.lessons {
            header.extend([lesson.id.clone(), format!("{} max", lesson.id)]);
        }
        for lesson in itemized_lessons {
            let questions = lesson.iter_questions();
            header.extend(questions.map(|(_, question)| format!("{}/{}", lesson.id, question.id)));
        }
        let mut rows = vec![header.iter().map(|cell| escape_cell(cell)).collect()];
        for student in &self.students {
            let mut row = vec![escape_cell(&student.name)];
            for (result, lesson) in student.lessons.iter().zip(self.lessons) {
                row.push(result.sum_points().map_or_default(format_points));
                row.push(format_points(lesson.sum_points()));
            }
            let itemized_results = student.lessons.iter().take(itemized_lessons.len());
            for result in itemized_results.flat_map(|lesson| &lesson.results) {
                row.push(result.map_or_default(|result| format_points(result.points)));
            }
            rows.push(row);
        }
        // Without the byte order mark, Excel decodes accented names with a legacy encoding.
        let mut builder = csv::WriterBuilder::new();
        write_csv(builder.terminator(csv::Terminator::CRLF), true, rows.iter())
    }
}

pub(super) fn write_csv<'a>(
    builder: &csv::WriterBuilder,
    has_byte_order_mark: bool,
    mut rows: impl Iterator<Item = &'a Vec<String>>,
) -> io::Result<Vec<u8>> {
    let prefix = if has_byte_order_mark { "\u{feff}" } else { "" };
    let mut writer = builder.from_writer(Vec::from(prefix));
    rows.try_for_each(|row| writer.write_record(row))?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// The characters that start a formula. Some spreadsheets also accept the full-width forms.
const FORMULA_PREFIXES: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Prefixes an apostrophe to each part of `cell` that a spreadsheet would evaluate. In many
/// locales it splits cells at semicolons, so each part after one is escaped too.
fn escape_cell(cell: &str) -> String {
    let escape_part = |part: &str| {
        let content = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if content.starts_with(FORMULA_PREFIXES) {
            format!("'{part}")
        } else {
            part.into()
        }
    };
    let cell = cell.replace(['\n', '\r', '\t'], " ");
    let cell = Glyphs::Unicode.sanitize_text(&cell);
    cell.split_inclusive(';').map(escape_part).collect()
}
