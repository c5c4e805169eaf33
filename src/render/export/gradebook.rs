//! Exports the import file of a course system, and the report's section about it.

use std::io;

use super::Section;
use super::csv::write_csv;
use crate::grading::class::gradebook::{Gradebook, Import};
use crate::render::format_points;

impl Gradebook {
    /// Copies the export's cells unescaped, because the importer matches them exactly.
    pub fn to_csv(&self, import: &Import) -> io::Result<Vec<u8>> {
        let mut builder = csv::WriterBuilder::new();
        builder.delimiter(self.dialect.separator);
        builder.terminator(self.dialect.terminator);
        let rows = self.header_rows.iter().chain(&import.rows);
        write_csv(&builder, self.dialect.has_byte_order_mark, rows)
    }
}

impl Import {
    /// `max_points` is the total that earns the assignment's maximum grade.
    pub fn build_section(&self, max_points: f64) -> Section {
        let mut section = Section::new("Gradebook", &["student", "to check"]);
        for (name, warning) in self.warnings.iter().cloned() {
            section.rows.push(vec![name, warning]);
        }
        let (count, total) = (self.rows.len(), format_points(max_points));
        section.with_intro(format!(
            "Grades to import: {count}. A total of {total} earns the maximum grade."
        ))
    }
}
