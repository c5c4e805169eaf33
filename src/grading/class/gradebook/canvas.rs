//! Parses a Canvas gradebook export.

use super::table::{Table, is_heading};
use super::{Gradebook, StudentId, StudentRow, parse_max_grade};

pub const REQUIRED_COLUMNS: [&str; 2] = ["ID", "Section"];
/// The columns that identify a student. The importer requires them in this order.
const IDENTITY_COLUMNS: [&str; 9] = [
    "Student",
    "LastName",
    "FirstName",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
];

/// Keeps only one assignment, so that the import cannot revert a grade in another that has changed
/// since the export.
pub fn parse_gradebook(table: &Table, assignment: Option<&str>) -> Result<Gradebook, String> {
    let id_column = table.get_column("ID")?;
    let grade_column = select_assignment(table, assignment)?;
    if table.find_column("LastName").is_none() {
        table.get_column("Student")?;
    }
    let mut columns = table.find_columns(&IDENTITY_COLUMNS);
    columns.push(grade_column);
    let select_cells = |row: &[String]| columns.iter().map(|&column| row[column].clone()).collect();
    let is_points_row = |row: &&Vec<String>| is_heading(&row[columns[0]], "Points Possible");
    let points_row = table.rows.iter().find(is_points_row);
    let points_row = points_row
        .ok_or("it has no `Points Possible` row, which gives the maximum grade; export it again")?;
    let max_grade = parse_max_grade(&points_row[grade_column], &table.header[grade_column])?;
    let mut rows = Vec::new();
    for row in &table.rows {
        let id = match row[id_column].trim() {
            "" => continue,
            id => id
                .parse()
                .map_err(|_| format!("the ID `{id}` is not a whole number; export it again"))?,
        };
        let name_parts = table.collect_cells(row, &["Student", "LastName", "FirstName"]);
        rows.push(StudentRow {
            id: StudentId::Canvas(id),
            name: name_parts.join(", "),
            aliases: table.collect_cells(row, &["SIS User ID", "SIS Login ID"]),
            max_grade,
            is_locked: false,
            cells: select_cells(row),
        });
    }
    Ok(Gradebook {
        dialect: table.infer_dialect(&[grade_column]),
        header_rows: vec![select_cells(&table.header), select_cells(points_row)],
        grade_column: columns.len() - 1,
        rows,
        has_other_columns: columns.len() < table.header.len(),
    })
}

/// Splits the heading `Title (id)` of an assignment.
fn split_heading(heading: &str) -> Option<(&str, &str)> {
    let (title, id) = heading.strip_suffix(')')?.rsplit_once('(')?;
    id.parse::<u64>().is_ok().then(|| (title.trim(), id))
}

/// Returns the column whose heading, title or id is `assignment`, or else the only assignment.
fn select_assignment(table: &Table, assignment: Option<&str>) -> Result<usize, String> {
    let header = &table.header;
    let columns: Vec<_> = (0..header.len())
        .filter(|&column| split_heading(&header[column]).is_some())
        .collect();
    let mut matches = columns.clone();
    if let Some(requested) = assignment.map(|text| text.trim().to_lowercase()) {
        matches.retain(|&column| {
            let heading = header[column].to_lowercase();
            let (title, id) = split_heading(&heading).unwrap_or_default();
            [&heading, title, id].contains(&&*requested)
        });
    }
    let (problem, listed) = match (&matches[..], assignment) {
        ([column], _) => return Ok(*column),
        _ if columns.is_empty() => {
            return Err("it has no assignment column, such as `Homework (123)`; publish the assignment, and export again".into());
        }
        ([], Some(title)) => (format!("no assignment is named `{title}`"), &columns),
        (_, Some(title)) => (format!("several assignments are named `{title}`"), &matches),
        (_, None) => ("it has several assignments".into(), &columns),
    };
    let headings = Vec::from_iter(listed.iter().map(|&column| &*header[column])).join("\n  ");
    Err(format!(
        "{problem}; pass one of these as --assignment:\n  {headings}"
    ))
}
