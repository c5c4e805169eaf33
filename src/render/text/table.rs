//! Lays out a table as columns of text.

use crate::render::{Layout, Line, Text, Tone};

const GAP_COLUMNS: usize = 2;

impl Layout {
    /// Lays out `rows`, narrowing the widest columns and wrapping their cells until the table fits.
    pub(super) fn layout_table(self, rows: &[Vec<Text>]) -> Vec<Line> {
        let widths = measure_columns(rows, |cell| self.measure_text(cell));
        let compute_total_width = |max_width: usize| {
            let widths = widths
                .iter()
                .map(|&width| width.min(max_width) + GAP_COLUMNS);
            widths.sum::<usize>().saturating_sub(GAP_COLUMNS)
        };
        let mut max_width = widths.iter().copied().fold(1, usize::max);
        while max_width > 1 && compute_total_width(max_width) > self.width {
            max_width = self.width.clamp(1, max_width - 1);
        }
        let mut lines = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            let (first_line, mut column) = (lines.len(), 0);
            for (cell, width) in row.iter().zip(&widths) {
                let cell = cell.clone().map_styles(|style| style.is_bold |= index == 0);
                let width = max_width.min(*width).max(1);
                let wrapped = Self { width, ..self }.wrap_text(&cell);
                lines.resize_with(lines.len().max(first_line + wrapped.len()), Line::default);
                for (line, part) in lines[first_line..].iter_mut().zip(wrapped) {
                    line.append_at(column, part);
                }
                column += width + GAP_COLUMNS;
            }
            if index == 0 {
                let rule = "─".repeat(compute_total_width(max_width));
                lines.push(self.layout_line(&Text::with_style(rule, Tone::Muted)));
            }
        }
        let wrap_line = |line: Line| line.hard_wrap(self.width);
        lines.into_iter().flat_map(wrap_line).collect()
    }
}

/// Returns the width of the widest cell in each column of `rows`.
pub(super) fn measure_columns<'a, T: 'a>(
    rows: impl IntoIterator<Item = &'a Vec<T>>,
    measure_cell: impl Fn(&T) -> usize,
) -> Vec<usize> {
    let mut widths = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = measure_cell(cell).max(*width);
        }
    }
    widths
}
