//! A list of numbers in a text, and its completion to a matrix.

use std::ops::Range;

use super::entry_order::{EntryOrder, is_column_major_heading};
use super::token::Entry;

/// A sequence of numbers with no words between them, or a block of such rows.
#[derive(Clone, Default)]
pub struct NumberList {
    /// Empty if the numbers do not parse.
    pub entries: Vec<Entry>,
    pub order: EntryOrder,
    /// Includes the brackets, and a leading type name or key.
    pub span: Range<usize>,
    /// The text between the previous list and this one.
    pub prefix: String,
}

impl NumberList {
    /// Whether this is the row 0 0 0 1 of one matrix, or of several side by side.
    pub fn is_bottom_row(&self) -> bool {
        let is_bottom = |row: &[Entry]| {
            let numbers = row.iter().map(|entry| entry.text.parse());
            numbers.eq([0.0, 0.0, 0.0, 1.0].map(Ok))
        };
        !self.entries.is_empty() && self.entries.chunks(4).all(is_bottom)
    }

    /// Whether every entry is written as 0 or 1.
    pub fn is_constant(&self) -> bool {
        self.entries
            .iter()
            .all(|entry| entry.text == "0" || entry.text == "1")
    }

    /// Applies the entry order and the common factor in `heading`, and pads twelve entries with
    /// 0 0 0 1.
    pub fn complete_matrix(&mut self, heading: &str) {
        let (entries, order) = (&mut self.entries, &mut self.order);
        order.is_column_major |= is_column_major_heading(heading);
        // MATLAB prints a common factor above the rows.
        let factor = heading
            .split_whitespace()
            .find(|word| word.starts_with("1.0e"));
        if let Some(factor) = factor.filter(|_| heading.contains('*')) {
            for entry in entries.iter_mut() {
                entry.text = format!("{factor}*{}", entry.text);
            }
        }
        if entries.len() != 12 {
            return;
        }
        if order.is_origin_last {
            entries[3..10].rotate_right(1);
            entries[7..11].rotate_right(1);
        }
        let is_interleaved = order.has_rows_of_three || order.is_column_major;
        let indices = if is_interleaved {
            [3, 7, 11, 15]
        } else {
            [12, 13, 14, 15]
        };
        for (index, text) in indices.into_iter().zip(["0", "0", "0", "1"]) {
            entries.insert(index, Entry::from(text));
        }
    }
}
