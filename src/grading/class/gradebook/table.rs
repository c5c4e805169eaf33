//! Locates the table in a CSV export, and records the conventions in which it is written.

use super::parse_number;

/// Each separator that is read, with the one that is written. Canvas imports no tabs.
const SEPARATORS: [(u8, u8); 3] = [(b',', b','), (b';', b';'), (b'\t', b',')];

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    decimal_mark: char,
    pub has_byte_order_mark: bool,
    pub terminator: csv::Terminator,
}

impl Dialect {
    /// Formats `grade` with two decimals, as both systems export it.
    pub(super) fn format_grade(self, grade: f64) -> String {
        format!("{grade:.2}").replace('.', &self.decimal_mark.to_string())
    }
}

pub struct Table {
    pub header: Vec<String>,
    /// The rows below `header`, each with as many cells.
    pub rows: Vec<Vec<String>>,
    dialect: Dialect,
}

impl Table {
    /// Returns the table that starts at the first row with all of `headings`, if there is one.
    pub fn find(text: &str, headings: &[&str]) -> Option<Result<Self, String>> {
        let find_table = |(input_separator, separator)| {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true);
            let reader = builder
                .delimiter(input_separator)
                .from_reader(text.as_bytes());
            let mut records = reader.into_records().flatten();
            let header = records.find(|record| {
                let has_heading = |heading| record.iter().any(|cell| is_heading(cell, heading));
                headings.iter().copied().all(has_heading)
            })?;
            let dialect = Dialect {
                separator,
                decimal_mark: if separator == b';' { ',' } else { '.' },
                has_byte_order_mark: text.starts_with('\u{feff}'),
                terminator: if text.contains("\r\n") {
                    csv::Terminator::CRLF
                } else {
                    csv::Terminator::Any(b'\n')
                },
            };
            // Exports that are joined end to end repeat the header.
            let records = records.filter(|record| *record != header);
            let rows = records.map(|record| pad_record(&record, header.len()));
            Some(rows.collect::<Result<_, _>>().map(|rows| Self {
                header: header.iter().map(|cell| cell.trim().into()).collect(),
                rows,
                dialect,
            }))
        };
        SEPARATORS.into_iter().find_map(find_table)
    }

    pub fn find_column(&self, heading: &str) -> Option<usize> {
        (0..self.header.len()).find(|&column| is_heading(&self.header[column], heading))
    }

    /// Returns those columns of `headings` that exist.
    pub fn find_columns(&self, headings: &[&str]) -> Vec<usize> {
        let find_column = |heading: &&str| self.find_column(heading);
        headings.iter().filter_map(find_column).collect()
    }

    /// Fails unless exactly one column has `heading`.
    pub fn get_column(&self, heading: &str) -> Result<usize, String> {
        let columns = self.header.iter().filter(|cell| is_heading(cell, heading));
        match (self.find_column(heading), columns.count()) {
            (Some(column), 1) => Ok(column),
            (_, count) => Err(format!(
                "it has {count} columns named `{heading}`, and needs one; export it again"
            )),
        }
    }

    /// Returns the nonempty cells of `row` in those columns of `headings` that exist.
    pub fn collect_cells(&self, row: &[String], headings: &[&str]) -> Vec<String> {
        let columns = self.find_columns(headings).into_iter();
        let cells = columns.map(|column| row[column].trim().to_owned());
        cells.filter(|cell| !cell.is_empty()).collect()
    }

    /// Takes the decimal mark from the numbers in `columns`. If they are all integers, the
    /// separator implies it.
    pub fn infer_dialect(&self, columns: &[usize]) -> Dialect {
        let rows = self.rows.iter();
        let cells = rows.flat_map(|row| columns.iter().map(|&column| &row[column]));
        let decimal_mark = cells
            .filter(|cell| parse_number(cell).is_some())
            .find_map(|cell| cell.chars().rfind(|c| matches!(c, '.' | ',')));
        Dialect {
            decimal_mark: decimal_mark.unwrap_or(self.dialect.decimal_mark),
            ..self.dialect
        }
    }
}

pub fn is_heading(cell: &str, heading: &str) -> bool {
    cell.trim().eq_ignore_ascii_case(heading)
}

/// Fails if `record` has a value beyond `column_count`, because its cells are then misaligned.
fn pad_record(record: &csv::StringRecord, column_count: usize) -> Result<Vec<String>, String> {
    let mut extra_cells = record.iter().skip(column_count);
    if extra_cells.any(|cell| !cell.trim().is_empty()) {
        let line = record.position().map_or(0, csv::Position::line);
        return Err(format!(
            "line {line} has more cells than the {column_count} headings; export it again"
        ));
    }
    let mut cells: Vec<_> = record.iter().map(String::from).collect();
    cells.resize(column_count, String::new());
    Ok(cells)
}
