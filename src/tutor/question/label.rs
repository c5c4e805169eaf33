//! Validates and strips the label of a typed answer, such as `u =`.

use crate::derivation::{Convention, ConventionRegistry, Environment, SymbolTable};
use crate::expr::{Scope, SymbolId};
use crate::input::{self, Label, LabelIndex};
use crate::math::Shape;

/// Returns the label of an answer and the text of its value. A remark may follow a vector or a
/// matrix, and the heading of a matrix that is listed by columns is a part of the value.
fn split_label(text: &str) -> Option<(String, String)> {
    let statement = input::parse_labeled_statement(text)?;
    let (label, value) = (statement.label, statement.value);
    match value.filter(|parsed| parsed.value.shape() != Shape::Number) {
        Some(parsed) if parsed.is_column_major && label.to_lowercase().contains("col") => None,
        Some(_) => Some((label, statement.value_text)),
        None => Some((label, statement.remainder)),
    }
}

/// Returns the symbol that labels `text`, and the text of its value, which is empty for `M =`.
pub fn resolve_answer_label(text: &str, table: &SymbolTable) -> Option<(SymbolId, String)> {
    let (label, value) = match text.trim_end().strip_suffix('=') {
        Some(label) => (label.into(), String::new()),
        None => split_label(text)?,
    };
    let label = LabelIndex::from_symbol_table(table).resolve_label(&label);
    Some((label.as_symbol()?, value))
}

/// Returns the value text after the label, or `None` if `text` has no label. The error explains why
/// the label does not match `expected_symbol`.
pub fn strip_label(
    text: &str,
    conventions: &ConventionRegistry,
    environment: &Environment,
    expected_symbol: Option<SymbolId>,
) -> Result<Option<String>, String> {
    let (table, Some((label, value))) = (environment.symbol_table(), split_label(text)) else {
        return Ok(None);
    };
    let resolve_in = |table| LabelIndex::from_symbol_table(table).resolve_label(&label);
    let Some(expected) = expected_symbol else {
        return Ok(resolve_in(table).as_symbol().map(|_| value));
    };
    let asked = &table[expected].label;
    let is_equal = |symbol| environment.get_value(symbol) == environment.get_value(expected);
    match resolve_in(table) {
        // Accept another symbol with an equal value, such as R4·T for M.
        Label::Symbol(symbol) if is_equal(symbol) => return Ok(Some(value)),
        Label::Symbol(symbol) => {
            let name = &table[symbol].label;
            return Err(format!(
                "That is labelled {name}, but this question asks for {asked}."
            ));
        }
        // An entry of t may be the negation of the expected dot product.
        Label::Component(vector, _) => {
            let name = match table.roles {
                Some(roles) if roles.translation == vector => "the translation",
                _ => &table[vector].label,
            };
            return Err(format!(
                "That is labelled as an entry of {name}, but this asks for {asked}."
            ));
        }
        // Outside the derivation, a student cannot know the lesson's name for the answer.
        Label::Unknown if table[expected].step.is_none() => return Ok(None),
        Label::Unknown => {}
    }
    let active = conventions.get_active(table);
    let evaluate_in = |convention: &Convention| convention.create_environment().get_value(expected);
    let mut message = format!(
        "{label} is not the name of a step here. This question asks for {asked}: use that label, or none."
    );
    for convention in conventions.iter().rev() {
        if let Label::Symbol(symbol) = resolve_in(&convention.symbol_table) {
            // Compare values too: GLM's f has the same `SymbolId` as w, but the opposite direction.
            if symbol == expected && evaluate_in(convention) == evaluate_in(active) {
                return Ok(Some(value));
            }
            message = format!(
                "That is labelled {label}, as in the {} notation. This question is in {}, and asks for {asked}.",
                convention.id, active.id
            );
        }
    }
    Err(message)
}
