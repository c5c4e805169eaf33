//! The equivalent formulas by which a student may reach the same value.

use crate::derivation::Environment;
use crate::expr::{Expr, Operation, SymbolId};
use crate::math::Float;

/// The most definitions that one route replaces.
const MAX_REPLACEMENT_COUNT: usize = 2;
const MAX_ROUTE_COUNT: usize = 24;

/// The definitions that a student replaces by equivalent formulas.
pub type Route = Vec<(SymbolId, Expr)>;

/// Returns the routes to `expr` other than its definitions, fewest replacements first.
pub fn list_routes(environment: &Environment<Float>, expr: &Expr) -> Vec<Route> {
    let mut routes = vec![Route::new()];
    let dependencies = environment.collect_dependencies(expr.symbols());
    for &symbol in dependencies.iter().rev() {
        let formulas = list_equivalent_formulas(environment, symbol);
        for index in 0..routes.partition_point(|route| route.len() < MAX_REPLACEMENT_COUNT) {
            for formula in &formulas {
                routes.push([&routes[index][..], &[(symbol, formula.clone())]].concat());
            }
        }
        routes.sort_by_key(Vec::len);
        routes.truncate(MAX_ROUTE_COUNT);
    }
    routes.split_off(1)
}

/// Returns the multiples of `symbol` that may replace it, because a later step normalizes it:
/// those of its `by_hand` formula, and its cross product with unit operands.
pub fn list_multiples(
    environment: &Environment<Float>,
    symbol: SymbolId,
    can_reduce: bool,
) -> Vec<Expr> {
    let mut formulas = environment.list_accepted_multiples(symbol, can_reduce);
    if !formulas.is_empty()
        && let Some(operands) = find_cross_operands(environment, symbol)
    {
        let is_unit = |operand: &Expr| is_unit_vector(environment, operand);
        let to_unit = |operand| {
            if is_unit(&operand) {
                operand
            } else {
                operand.normalized()
            }
        };
        if !operands.iter().all(is_unit) {
            let units = operands.into_iter().map(to_unit);
            formulas.push(Expr::from_operation(Operation::Cross, units));
        }
    }
    formulas
}

fn list_equivalent_formulas(environment: &Environment<Float>, symbol: SymbolId) -> Vec<Expr> {
    let Some(formula) = environment.get_formula(symbol) else {
        return Vec::new();
    };
    let mut formulas = list_multiples(environment, symbol, true);
    formulas.extend(environment.symbol_table()[symbol].alternative.clone());
    // A cross product of unit length may be normalized again, or be the only normalization.
    if let Some(operands) = find_cross_operands(environment, symbol)
        && is_unit_vector(environment, &Expr::from_symbol(symbol))
    {
        let unnormalize =
            |operand| find_unnormalized_vector(environment, &operand).unwrap_or(operand);
        let product = Expr::from_operation(Operation::Cross, operands.into_iter().map(unnormalize));
        formulas.extend([formula.clone().normalized(), product.normalized()]);
    }
    formulas
}

fn find_cross_operands(environment: &Environment<Float>, symbol: SymbolId) -> Option<Vec<Expr>> {
    let formula = environment.get_formula(symbol)?;
    formula.match_operands(Operation::Cross)
}

fn is_unit_vector(environment: &Environment<Float>, expr: &Expr) -> bool {
    let value = expr.evaluate(environment);
    value.is_ok_and(|value| value.is_unit_vector())
}

/// Returns the vector that the definition of `operand` normalizes or divides.
fn find_unnormalized_vector(environment: &Environment<Float>, operand: &Expr) -> Option<Expr> {
    let formula = environment.get_formula(operand.as_symbol()?)?;
    formula
        .get_numerator()
        .or_else(|| formula.match_operands(Operation::Normalize)?.pop())
}
