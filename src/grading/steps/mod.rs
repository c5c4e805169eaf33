//! Splits an answer into steps, and finds a student's first step that contradicts earlier ones.

mod quantities;
mod trace;
mod written;

use std::sync::Arc;

pub use quantities::{Fit, Quantity, Relation};
pub use trace::{NextAction, StepError, StepTrace};
pub use written::{WrittenStep, identify_statements};

use crate::derivation::{Binding, Definition, Environment};
use crate::expr::{Expr, SymbolId};
use crate::math::{Float, Shape};

/// The steps of an answer: its dependencies back to the given values, and the lengths and products
/// inside their formulas.
pub struct SolutionSteps {
    /// An environment in which each step is a definition.
    pub environment: Environment,
    /// The steps in dependency order. The last is the answer.
    pub symbols: Vec<SymbolId>,
    /// The same environment with the given steps computed too, as a student may have rounded them.
    full_environment: Environment<Float>,
    /// The computed values that the steps start from.
    given_symbols: Vec<SymbolId>,
}

impl SolutionSteps {
    /// Starts from the symbols for which `is_given` holds.
    pub fn from_given(
        environment: &Environment,
        answer: &Expr,
        is_given: &dyn Fn(SymbolId) -> bool,
    ) -> Self {
        let mut given_symbols = environment.collect_dependencies(answer.symbols());
        given_symbols.retain(|&symbol| is_given(symbol) && answer.as_symbol() != Some(symbol));
        let original = environment;
        let bind_value = |&symbol: &SymbolId| original.bind_current_value(symbol);
        let environment = original.with_bindings(given_symbols.iter().filter_map(bind_value));
        given_symbols.retain(|&symbol| is_computed(original, symbol));
        let shape_of = |symbol| environment.symbol_table()[symbol].shape;
        let mut symbol_table = environment.symbol_table().clone();
        let mut subexpressions: Vec<(Expr, SymbolId)> = Vec::new();
        let mut define_step = |formula: Expr, shape: Shape| {
            if let Some((_, symbol)) = subexpressions.iter().find(|(other, _)| *other == formula) {
                return *symbol;
            }
            let symbol = SymbolId(symbol_table.iter_symbols().len());
            let label = formula.to_notation(&symbol_table).to_string();
            symbol_table.push(Definition::from_label(label, formula.clone(), shape));
            subexpressions.push((formula, symbol));
            symbol
        };
        let mut bindings = Vec::new();
        for symbol in environment.collect_dependencies(answer.symbols()) {
            if is_computed(&environment, symbol)
                && let Some(formula) = environment.get_formula(symbol)
            {
                let formula = formula.extract_intermediates(&shape_of, &mut define_step);
                bindings.push((symbol, Binding::Formula(formula)));
            }
        }
        let answer_symbol = answer.as_symbol().unwrap_or_else(|| {
            let formula = answer.extract_intermediates(&shape_of, &mut define_step);
            let shape = answer.infer_shape(&shape_of).unwrap_or(Shape::Number);
            define_step(formula, shape)
        });
        let symbol_table = Arc::new(symbol_table);
        let [full_environment, environment] = [original, &environment].map(|base| {
            let extended = base.with_symbol_table(symbol_table.clone());
            extended.with_bindings(bindings.clone())
        });
        let mut symbols = environment.collect_dependencies(&[answer_symbol]);
        let mut inputs = symbols.clone();
        inputs.retain(|&symbol| symbol_table[symbol].is_input);
        let input_dependencies = environment.collect_dependencies(&inputs);
        symbols.retain(|&symbol| {
            symbol == answer_symbol
                || is_computed(&environment, symbol) && !input_dependencies.contains(&symbol)
        });
        Self {
            environment,
            symbols,
            full_environment: full_environment.to_float(),
            given_symbols,
        }
    }

    pub fn get_answer_symbol(&self) -> SymbolId {
        self.symbols[self.symbols.len() - 1]
    }
}

/// Returns whether a student computes `symbol`: it is not an input, a constant or an alias.
fn is_computed(environment: &Environment, symbol: SymbolId) -> bool {
    let is_computation = |formula: &Expr| {
        !formula.has_pick() && !formula.symbols().is_empty() && formula.as_symbol().is_none()
    };
    !environment.symbol_table()[symbol].is_input
        && environment.get_formula(symbol).is_some_and(is_computation)
}
