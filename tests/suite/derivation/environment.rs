//! Bindings and the value cache of `Environment`.

use lookat_tutor::{Binding, EvalError, Expr, Scope, Shape, SymbolId, Value};

use crate::support::CONVENTIONS;

#[test]
fn reports_circular_bindings() {
    let [u, v, w] = CONVENTIONS.get_default().roles.axes;
    let environment = CONVENTIONS
        .get_default()
        .create_environment()
        .with_bindings([(w, Binding::Formula(Expr::from_symbol(v)))]);
    assert_eq!(
        [u, v, w].map(|axis| environment.get_value(axis)),
        [const { Err(EvalError::Circular) }; 3]
    );
}

#[test]
fn binding_result_is_independent_of_cache_state() {
    let symbols = || CONVENTIONS.get_default().symbol_table.iter_symbols();
    let is_vector =
        |symbol: &SymbolId| CONVENTIONS.get_default().symbol_table[*symbol].shape == Shape::Vector3;
    for (bound, cached) in symbols()
        .filter(is_vector)
        .flat_map(|first| symbols().map(move |second| (first, second)))
    {
        let bindings = || [(bound, Value::from_integer_vector([1, -2, 5].into()).into())];
        let (cold, warm) = (
            CONVENTIONS.get_default().create_environment(),
            CONVENTIONS.get_default().create_environment(),
        );
        warm.get_value(cached).unwrap();
        let [cold, warm] = [cold, warm].map(|environment| environment.with_bindings(bindings()));
        assert!(symbols().all(|symbol| cold.get_value(symbol) == warm.get_value(symbol)));
    }
}
