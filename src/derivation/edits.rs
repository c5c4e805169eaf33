//! The formulas of an answer that a student may misremember, and their most likely edits.

use std::cell::LazyCell;

use super::{Binding, Change, Environment, Mistake, Template};
use crate::expr::{Edit, Expr, Scope, SymbolId};
use crate::math::{Float, Value};

/// Only this many definitions nearest to the answer are edited, to bound the time on a long lesson.
pub const MAX_EDITED_DEFINITIONS: usize = 24;

/// Returns the formula of `answer`, then the formulas of its dependencies, latest first.
pub fn collect_formulas(
    environment: &Environment<Float>,
    answer: &Expr,
) -> Vec<(Option<SymbolId>, Expr)> {
    let answer_formula = answer.as_symbol().is_none().then(|| (None, answer.clone()));
    let is_computed = |symbol: &SymbolId| !environment.symbol_table()[*symbol].is_input;
    let definitions = environment
        .collect_dependencies(answer.symbols())
        .into_iter()
        .rev()
        .filter(is_computed)
        .filter_map(|symbol| Some((Some(symbol), environment.get_formula(symbol)?.clone())));
    let formulas = answer_formula
        .into_iter()
        .chain(definitions)
        .filter(|(_, formula)| !formula.has_pick() && !formula.symbols().is_empty());
    formulas.take(MAX_EDITED_DEFINITIONS).collect()
}

/// Returns the likely edits of the lesson's own formulas that `answer` depends on, as mistakes.
/// Omits edits that never change the value, such as swapping K·K.
pub fn generate_likely_edits(environment: &Environment<Float>, answer: &Expr) -> Vec<Mistake> {
    let symbol_table = environment.symbol_table();
    let is_lesson_symbol =
        |symbol: SymbolId| symbol_table.roles.is_none() || symbol_table[symbol].step.is_none();
    let mut formulas = collect_formulas(environment, answer);
    formulas.retain(|(symbol, _)| symbol.is_none_or(is_lesson_symbol));
    let generic_environment = LazyCell::new(|| perturb_inputs(environment, answer));
    let mut mistakes = Vec::new();
    for (symbol, formula) in formulas {
        let name = symbol.map(|symbol| &*symbol_table[symbol].name);
        let edits = formula.generate_edits(&|symbol| symbol_table[symbol].shape, &[]);
        for edited in edits.into_iter().filter(|edited| edited.edit.is_likely()) {
            let id = format_edit_id(name, edited.edit);
            let change = match symbol {
                Some(symbol) => Change::Definitions(vec![(symbol, edited.build_formula(&formula))]),
                None => Change::Answer(edited.build_formula(&formula)),
            };
            mistakes.push(Mistake {
                is_common: true,
                ..Mistake::new(id, Template::default(), change)
            });
        }
    }
    mistakes.retain(|mistake| !mistake.is_hidden(&generic_environment, answer));
    mistakes
}

/// Returns `environment` with each input of `answer` offset, to avoid special-case values.
fn perturb_inputs(environment: &Environment<Float>, answer: &Expr) -> Environment<Float> {
    let mut leaves = environment.collect_dependencies(answer.symbols());
    leaves.retain(|&symbol| {
        let formula = environment.get_formula(symbol);
        formula.is_none_or(|formula| formula.symbols().is_empty())
    });
    let mut offset = 0.0f64;
    let perturb = |symbol| {
        let value = environment.get_value(symbol).ok()?;
        let entry = |row, column| {
            offset = (offset + 0.618).fract();
            Float(value.get_entry(row, column).0 + 0.2 + offset)
        };
        Some((symbol, Binding::from(Value::from_fn(value.shape(), entry))))
    };
    environment.with_bindings(leaves.into_iter().filter_map(perturb))
}

/// Formats the logged cause id of `edit`. `symbol_name` is `None` for the answer's own formula.
pub fn format_edit_id(symbol_name: Option<&str>, edit: Edit) -> String {
    let (edit_id, _) = edit.get_id_and_description();
    format!("edit:{}:{edit_id}", symbol_name.unwrap_or("answer"))
}
