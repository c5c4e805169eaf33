//! The lines that the student enters or corrects in a step dialog, and their copies in a matrix.

use super::StepDialog;
use crate::expr::{EntrySource, Scope, SymbolId};
use crate::grading::steps::StepError;
use crate::input::{self, ParsedValue};
use crate::math::{Cell, Scalar};
use crate::progress::WorkingLine;

/// What a step dialog changes in the question's answer.
pub enum AnswerCorrection {
    /// The corrected line is the answer itself.
    Whole(String),
    /// The new text of each cell of a matrix that copies one of the student's lines.
    Cells(Vec<(Cell, String)>),
}

/// Formats the entry that the student gave for `cell` of the incorrect line.
pub(super) fn format_actual_entry(step_error: &StepError, cell: Cell) -> String {
    if step_error.is_decimal {
        step_error.actual[cell].to_f64().to_string()
    } else {
        step_error.actual[cell].to_input_text()
    }
}

/// Formats the incorrect line after any `correction`, which may be one entry of that line.
pub(super) fn format_line(step_error: &StepError, correction: Option<&ParsedValue>) -> String {
    let shape = step_error.actual.shape();
    let format_entry = |cell| match correction {
        Some(line) if line.value.shape() == shape => {
            line.entries[shape.get_flat_index(cell)].clone()
        }
        Some(entry) if step_error.mismatches == [cell] => entry.entries.concat(),
        _ => format_actual_entry(step_error, cell),
    };
    let entries: Vec<_> = shape.iter_cells().map(format_entry).collect();
    let rows = entries.chunks(shape.row_count()).map(|row| row.join(", "));
    rows.collect::<Vec<_>>().join("; ")
}

/// Formats `cell` of `line` with the student's own digits, negated if `is_negated` is set.
fn format_copied_entry(line: &ParsedValue, cell: Cell, is_negated: bool) -> String {
    let text = &line.entries[line.value.shape().get_flat_index(cell)];
    let (magnitude, entry) = (text.trim_start_matches('-'), &line.value[cell]);
    match entry.to_f64() {
        _ if !is_negated => text.clone(),
        _ if magnitude.contains(['+', '-']) => (-entry.clone()).to_input_text(),
        ..=0.0 => magnitude.into(),
        _ => format!("-{magnitude}"),
    }
}

impl StepDialog {
    /// Iterates over the entries that `cell` of `symbol` is a copy of, nearest first.
    fn iter_sources(
        &self,
        symbol: SymbolId,
        cell: Cell,
    ) -> impl Iterator<Item = EntrySource<SymbolId>> {
        let find_next = |source: &EntrySource<SymbolId>| {
            let &EntrySource::Entry(symbol, cell, is_negated) = source else {
                return None;
            };
            let formula = self.trace.steps.environment.get_formula(symbol)?;
            let mut next = formula.find_entry_source(cell)?;
            if let EntrySource::Entry(.., is_next_negated) = &mut next {
                *is_next_negated ^= is_negated;
            }
            Some(next)
        };
        std::iter::successors(Some(EntrySource::Entry(symbol, cell, false)), find_next).skip(1)
    }

    /// Whether `cell` of the answer is a copy of an incorrect entry of `step_error`.
    pub(super) fn copies_mismatch(&self, cell: Cell, step_error: &StepError) -> bool {
        let mut sources = self.iter_sources(self.trace.steps.get_answer_symbol(), cell);
        sources.any(|source| {
            matches!(source, EntrySource::Entry(symbol, cell, _)
                if symbol == step_error.symbol && step_error.mismatches.contains(&cell))
        })
    }

    /// Returns the cells of the matrix `symbol` that follow from `lines` without any arithmetic.
    /// It is empty if they are all constants, or if `symbol` is not a matrix.
    pub(super) fn list_copied_cells(
        &self,
        symbol: SymbolId,
        lines: &[WorkingLine],
    ) -> Vec<(Cell, String)> {
        let environment = &self.trace.steps.environment;
        let parse_line = |symbol| {
            let name = self.get_symbol_name(symbol);
            let line = lines.iter().rfind(|line| line.name == name)?;
            input::parse_answer(&line.answer, &environment.get_value(symbol).ok()?).ok()
        };
        let (shape, mut has_copy) = (environment.symbol_table()[symbol].shape, false);
        let format_cell = |cell| {
            let text = self
                .iter_sources(symbol, cell)
                .find_map(|source| match source {
                    EntrySource::Constant(digit) => Some(digit.to_string()),
                    EntrySource::Entry(symbol, cell, is_negated) => {
                        let line = parse_line(symbol)?;
                        has_copy = true;
                        line.value.iter_cells().find(|other| *other == cell)?;
                        Some(format_copied_entry(&line, cell, is_negated))
                    }
                });
            Some((cell, text?))
        };
        let cells = shape.iter_cells().filter_map(format_cell).collect();
        if has_copy && shape.is_matrix() {
            cells
        } else {
            Vec::new()
        }
    }

    /// Returns the lines corrected in this dialog and in the question's earlier ones, oldest first.
    pub fn list_corrected_lines(&self) -> Vec<WorkingLine> {
        [&self.record.corrected_lines[..], &self.corrected_lines].concat()
    }

    /// Returns the corrected lines, and the replies that the student has not corrected.
    pub fn collect_working(&self) -> Vec<WorkingLine> {
        [self.list_corrected_lines(), self.entered_lines.clone()].concat()
    }

    /// Returns the student's accepted answers, followed by their working.
    pub(super) fn collect_known_lines(&self) -> Vec<WorkingLine> {
        [self.accepted.clone(), self.collect_working()].concat()
    }
}
