//! Parses working into statements, each a label and a value.
//!
//! The last value of a clause belongs to its label. A clause without a label takes that of the
//! previous clause, if that had no value. Every other vector or matrix is a statement without a
//! label, so that none is skipped.

use std::ops::RangeInclusive;

use super::lists::Source;
use super::markup::strip_markup;
use super::number_list::NumberList;
use super::outline::{PLACEHOLDERS, build_outline, ends_with_operand, find_label, split_clauses};
use super::rows::scan_values;
use super::{ParsedValue, slice_text};
use crate::math::Shape;

#[derive(Clone, Debug)]
pub struct Statement {
    /// The text before the first equals sign or the value, without markup. It may be empty.
    pub label: String,
    /// The label of the previous clause, if that had no value.
    pub heading: String,
    /// `None` if the numbers are not a scalar, a vector or a matrix.
    pub value: Option<ParsedValue>,
    /// The text of the value, without markup.
    pub value_text: String,
    /// The text from the value to the end of its line, in which a strict parse finds any error.
    pub remainder: String,
    /// Whether the value is an earlier term of a clause that ends with a result.
    pub is_intermediate: bool,
    /// The one-based line range of the value.
    pub lines: RangeInclusive<usize>,
}

impl Statement {
    pub fn get_shape(&self) -> Option<Shape> {
        self.value.as_ref().map(|parsed| parsed.value.shape())
    }
}

/// Returns the last statement of `text`, if it is the only one with a label.
pub fn parse_labeled_statement(text: &str) -> Option<Statement> {
    let mut statements = parse_statements(text);
    let last = statements.pop().filter(|last| !last.label.is_empty());
    last.filter(|_| statements.iter().all(|other| other.label.is_empty()))
}

pub fn parse_statements(text: &str) -> Vec<Statement> {
    let text = strip_markup(&text.replace(PLACEHOLDERS, ""));
    let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let find_line = |offset| line_ends.partition_point(|end| *end < offset);
    let lists: Vec<_> = scan_values(&text, Source::Student).collect();
    let outline = build_outline(&text, &lists);
    let (mut lists, mut statements, mut heading) = (lists.into_iter(), Vec::new(), "");
    for clause in split_clauses(&outline) {
        let label = find_label(clause).unwrap_or(heading);
        let count = clause.matches(PLACEHOLDERS).count();
        let has_result = count > 0 && !ends_with_operand(clause);
        for (index, list) in lists.by_ref().take(count).enumerate() {
            let is_last = index + 1 == count;
            let is_result = is_last && has_result;
            let (first_line, last_line) = (find_line(list.span.start), find_line(list.span.end));
            let is_symbolic = is_symbolic_row(&text, &list);
            // An intermediate term is only arithmetic, unless it is a computed vector or matrix.
            let is_statement = match list.entries.len() {
                1 => is_result && !label.is_empty(),
                0 | 2 => is_last,
                _ => !list.is_bottom_row() && (is_result || !list.is_constant()),
            };
            statements.extend(is_statement.then(|| Statement {
                label: if is_result { label } else { "" }.into(),
                heading: heading.into(),
                is_intermediate: has_result && !is_last,
                value_text: slice_text(&text, list.span.clone()).into(),
                remainder: slice_text(&text, list.span.start..line_ends[last_line]).into(),
                value: build_value(list, &[heading, label].concat()).filter(|_| !is_symbolic),
                lines: first_line + 1..=last_line + 1,
            }));
        }
        heading = if count == 0 { label } else { "" };
    }
    statements
}

/// Whether `list` starts a row of a general formula, as in `1 0 0 -ex`, and so is not a vector.
fn is_symbolic_row(text: &str, list: &NumberList) -> bool {
    let (source, rest) = text.split_at(list.span.end);
    let suffix = rest.lines().next().unwrap_or("");
    let symbol = suffix.trim_matches([' ', ']', '&', ',', ';', '-', '−']);
    let is_symbol = symbol.starts_with(char::is_alphabetic) && !symbol.contains(' ');
    is_symbol && list.entries.len() == 3 && list.is_constant() && source.ends_with(['0', '1'])
}

fn build_value(mut list: NumberList, heading: &str) -> Option<ParsedValue> {
    list.complete_matrix(heading);
    let parse = |shape| ParsedValue::new(shape, &list.entries, &list.order).ok();
    match list.entries.len() {
        1 => parse(Shape::Number),
        3 => parse(Shape::Vector3),
        4 => parse(Shape::Vector4)?.drop_homogeneous_entry(),
        9 => parse(Shape::Matrix3),
        16 => parse(Shape::Matrix4),
        _ => None,
    }
}
