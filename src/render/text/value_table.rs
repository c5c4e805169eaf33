//! Lays out the rows of the values panel, as a table or as a wrapped list.

use super::table::measure_columns;
use super::wrap::{Atom, wrap_atoms};
use super::{Layout, Line};
use crate::render::ValueRow;

/// Spare width is spread over the columns, up to this column width.
const MAX_PADDED_COLUMNS: usize = 10;

impl Layout {
    /// Returns the width of the label column, and the width of each column of entries.
    fn measure_value_columns(self, rows: &[ValueRow]) -> (usize, Vec<usize>) {
        let entries = rows.iter().map(|row| &row.entries);
        let widths = measure_columns(entries, |entry| self.measure_text(entry) + 1);
        let label_width = rows.iter().map(|row| self.measure_text(&row.label)).max();
        (label_width.unwrap_or(0), widths)
    }

    /// Returns the least width at which `rows` fit as a table.
    pub fn measure_value_table(self, rows: &[ValueRow]) -> usize {
        let (label_width, widths) = self.measure_value_columns(rows);
        label_width + widths.iter().sum::<usize>()
    }

    /// Lays out `rows` with right-aligned entries, or as a list if that table is too wide.
    pub fn layout_value_table(self, rows: &[ValueRow]) -> Vec<Line> {
        let (label_width, mut widths) = self.measure_value_columns(rows);
        let table_width = label_width + widths.iter().sum::<usize>();
        let Some(spare_width) = self.width.checked_sub(table_width) else {
            return self.layout_value_list(rows);
        };
        for _ in 0..spare_width {
            let narrowest = widths.iter_mut().min();
            if let Some(width) = narrowest.filter(|width| **width < MAX_PADDED_COLUMNS) {
                *width += 1;
            }
        }
        let layout_row = |row: &ValueRow| {
            let mut line = self.layout_line(&row.label);
            line.pad_to(label_width);
            for (entry, width) in row.entries.iter().zip(&widths) {
                let entry = self.layout_line(entry);
                line.append_at(line.width + width - entry.width, entry);
            }
            line
        };
        rows.iter().map(layout_row).collect()
    }

    /// Lays out `rows` one after another, and breaks inside a row only if it exceeds the width.
    pub fn layout_value_list(self, rows: &[ValueRow]) -> Vec<Line> {
        let layout_row = |row: &ValueRow| {
            let space = Atom::create_space;
            let lines = self.wrap_text(&row.to_text());
            [space(), space(), space(), Atom::Multiline(lines)]
        };
        let atoms: Vec<_> = rows.iter().flat_map(layout_row).skip(3).collect();
        wrap_atoms(&atoms, self.width, 0)
    }
}
