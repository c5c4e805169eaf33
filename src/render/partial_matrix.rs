//! Renders the partial view matrix, with only the entries that are already visible.

use super::{Grid, Span, Style, Tone, Visibility};
use crate::derivation::{DerivationRoles, Environment};
use crate::expr::{EntrySource, LabelProvider, Scope, SymbolId};
use crate::math::{Cell, Notation, Number, NumberStyle, Shape, Value};

/// A symbol, the student's value for it, and the cells of that value that are incorrect.
pub type StudentAnswer<'a> = (SymbolId, &'a Value<Number>, &'a [Cell]);

/// Renders M with its visible entries; `None` if no axis is visible or answered. Values in
/// `answers` replace the expected ones, and entries whose label is in `highlighted` are
/// highlighted.
pub fn render_partial_matrix(
    visibility: &Visibility,
    answers: &[StudentAnswer],
    highlighted: &[Notation],
) -> Option<Grid> {
    let environment = visibility.environment();
    let roles = environment.symbol_table().roles?;
    let find_answer = |symbol| answers.iter().rfind(|(other, ..)| *other == symbol);
    let is_known = |axis| visibility.is_visible(axis) || find_answer(axis).is_some();
    if !roles.axes.into_iter().any(is_known) {
        return None;
    }
    let render_entry = |cell| {
        let (symbol, cell, is_negated) = match environment.find_entry_source(roles.matrix, cell)? {
            EntrySource::Constant(digit) => return Some(Span::new(digit.to_string(), Tone::Plain)),
            EntrySource::Entry(symbol, cell, is_negated) => (symbol, cell, is_negated),
        };
        let answer = find_answer(symbol);
        let (mut value, number_style) = match answer {
            // The student's own entries are shown as they were typed.
            Some(&(_, value, _)) => (value.clone(), NumberStyle::Exact),
            None if visibility.is_visible(symbol) => (
                environment.get_value(symbol).ok()?,
                visibility.number_style(),
            ),
            None if visibility.is_open_answer(symbol) => return Some(Span::new("?", Tone::Muted)),
            None => return Some(Span::new("·", Tone::Muted)),
        };
        if is_negated {
            value = value.map(|entry| -entry.clone());
        }
        let text = number_style.format_entries(&value)[cell.0].to_string();
        if answer.is_some_and(|(.., mismatches)| mismatches.contains(&cell)) {
            return Some(Span::new(text + "✗", Tone::Error));
        }
        let style = Style::default().with_axis(environment.symbol_table()[symbol].axis);
        let is_highlighted = highlighted.contains(&environment.render_label(symbol));
        Some(Span::new(text, style.with_highlight(is_highlighted)))
    };
    let entries: Option<Vec<_>> = Shape::Matrix4.iter_cells().map(render_entry).collect();
    let render_label = |row| render_row_label(environment, &roles, row);
    Some(Grid {
        rows: entries?.chunks(4).map(<[_]>::to_vec).collect(),
        labels: (0..4).map(render_label).collect(),
        ..Grid::default()
    })
}

/// Renders the axis that fills `row` of M or, for row vectors, the axes that fill its columns.
fn render_row_label(environment: &Environment, roles: &DerivationRoles, row: usize) -> Span {
    let symbol_table = environment.symbol_table();
    match [0, 1].map(|column| environment.find_entry_source(roles.matrix, (row, column))) {
        [
            Some(EntrySource::Entry(symbol, _, is_negated)),
            Some(EntrySource::Entry(other, ..)),
        ] if symbol == other && row < 3 => {
            let (sign, axis) = (if is_negated { "−" } else { "" }, &symbol_table[symbol]);
            let style = Tone::from(axis.axis).to_bold();
            Span::new(format!("{sign}{}", axis.label), style)
        }
        _ if row == 2 && roles.has_row_vectors => {
            let labels = roles.axes.map(|axis| symbol_table[axis].label.as_str());
            Span::new(format!("columns: {}", labels.join(", ")), Tone::Muted)
        }
        _ => Span::default(),
    }
}
