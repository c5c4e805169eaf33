//! Parses a Moodle grading worksheet.

use super::table::Table;
use super::{Gradebook, StudentId, StudentRow, parse_max_grade};

pub const REQUIRED_COLUMNS: [&str; 3] = ["Identifier", "Grade", "Last modified (grade)"];

/// Keeps every column: the importer needs the modification date, and a blank comment would erase
/// the existing one.
pub fn parse_worksheet(table: &Table) -> Result<Gradebook, String> {
    let (id_column, grade_column) = (table.get_column("Identifier")?, table.get_column("Grade")?);
    let max_column = table.find_column("Maximum grade").ok_or(
        "it has no `Maximum grade` column; set the assignment's grade type to Point, and download the worksheet again",
    )?;
    let mut rows = Vec::new();
    for row in &table.rows {
        // The identifier is `Participant 501`.
        let identifier = row[id_column].trim();
        let parts = identifier.rsplit_once(char::is_whitespace);
        let Some((label, Ok(number))) = parts.map(|(label, number)| (label, number.parse())) else {
            continue;
        };
        // An anonymous worksheet has no names.
        let name = table.collect_cells(row, &["Full name"]).pop();
        let can_change = table.collect_cells(row, &["Grade can be changed"]).pop();
        rows.push(StudentRow {
            id: StudentId::Moodle(number),
            name: name.unwrap_or_else(|| label.trim().into()),
            aliases: table.collect_cells(row, &["Email address", "ID number", "Username"]),
            max_grade: parse_max_grade(&row[max_column], identifier)?,
            is_locked: can_change.is_some_and(|cell| cell.eq_ignore_ascii_case("No")),
            cells: row.clone(),
        });
    }
    Ok(Gradebook {
        dialect: table.infer_dialect(&[max_column, grade_column]),
        header_rows: vec![table.header.clone()],
        grade_column,
        rows,
        has_other_columns: false,
    })
}
