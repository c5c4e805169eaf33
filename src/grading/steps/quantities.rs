//! The quantities that a line of working may state, and how well a value matches each.

use nalgebra::Matrix4;

use super::SolutionSteps;
use crate::expr::{Scope, SymbolId};
use crate::input::{InputPrecision, ParsedValue};
use crate::math::{Number, Shape, Value};

/// Rounding moves an entry by at most this many units in the last place, per unit of length.
const MAX_ROUNDING_ULPS: f64 = 2.5;

/// How a written value relates to its symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Same,
    Negated,
    Transposed,
    /// It has another length, which a later line normalizes.
    Scaled,
    /// It is a point in camera space, which a student computes as a check.
    Transformed,
    /// It is the product of a matrix and its inverse, which is also a check.
    Identity,
}

#[derive(Clone, Copy)]
pub struct Quantity {
    pub symbol: SymbolId,
    pub relation: Relation,
    pub shape: Shape,
    pub expected: Matrix4<f64>,
}

/// How closely a value matches a quantity, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    OneEntryOff,
    /// Several entries differ, but only in their signs or by a small amount.
    Similar,
    Unrelated,
}

impl Quantity {
    fn new(symbol: SymbolId, relation: Relation, value: &Value<Number>) -> Self {
        Self {
            symbol,
            relation,
            shape: value.shape(),
            expected: value.to_padded_matrix(),
        }
    }

    pub fn compute_fit(&self, parsed: &ParsedValue) -> Fit {
        let actual = parsed.value.to_padded_matrix();
        let ulp = match parsed.precision {
            InputPrecision::Decimal {
                decimal_places: places @ 1..,
                ..
            } => 0.1_f64.powi(places.clamp(2, 4).into()),
            _ => 1e-4,
        };
        let is_integer_multiple = self.relation == Relation::Scaled
            && parsed.value.to_integers().is_some()
            && actual.norm() > 1.0;
        if is_integer_multiple && actual.normalize().dot(&self.expected.normalize()) > 1.0 - 1e-9 {
            return Fit::Exact;
        }
        // The rounding error of an entry grows with the length of its column.
        let count_mismatches = |actual: Matrix4<f64>, expected: Matrix4<f64>| {
            let is_mismatch = |&(row, column): &(usize, usize)| {
                let [left, right] = [actual, expected].map(|matrix| matrix.column(column).norm());
                let error = (actual[(row, column)] - expected[(row, column)]).abs();
                error > MAX_ROUNDING_ULPS * ulp * left.min(right).max(1.0)
            };
            self.shape.iter_cells().filter(is_mismatch).count()
        };
        match count_mismatches(actual, self.expected) {
            _ if parsed.value.shape() != self.shape || parsed.has_nan => Fit::Unrelated,
            0 => Fit::Exact,
            _ if matches!(self.relation, Relation::Transformed | Relation::Identity) => {
                Fit::Unrelated
            }
            1 => Fit::OneEntryOff,
            _ if count_mismatches(actual.abs(), self.expected.abs()) == 0 => Fit::Similar,
            _ if (actual - self.expected).norm() < 0.05 * self.expected.norm() => Fit::Similar,
            _ => Fit::Unrelated,
        }
    }
}

/// Lists each vector and matrix of the derivation, then the other forms in which courses write them.
pub fn list_quantities(steps: &SolutionSteps) -> Vec<Quantity> {
    let (environment, table) = (&steps.environment, steps.environment.symbol_table());
    let evaluate_symbol = |symbol| {
        let value = environment.get_value(symbol).ok()?;
        Some(Quantity::new(symbol, Relation::Same, &value))
    };
    let mut quantities: Vec<_> = table.iter_symbols().filter_map(evaluate_symbol).collect();
    let Some(roles) = table.roles else {
        return quantities;
    };
    let [sight, side, up] = [roles.sight, roles.side, roles.up]
        .map(|symbol| evaluate_symbol(symbol).map_or(1.0, |quantity| quantity.expected.norm()));
    let [_, v, w] = roles.axes;
    let negated = [roles.sight, w, roles.eye, roles.translation].map(|symbol| (symbol, -1.0));
    // These are the lengths that result from leaving a, up or b × w unnormalized.
    let scaled = [
        (roles.side, sight),
        (roles.side, 1.0 / up),
        (roles.up, 1.0 / up),
        (roles.sight, 1.0),
    ];
    let scaled_v = [side, sight, sight * side, sight * sight * side].map(|factor| (v, factor));
    for (symbol, factor) in [negated, scaled, scaled_v].concat() {
        if let Some(mut form) = evaluate_symbol(symbol) {
            form.relation = if factor < 0.0 {
                Relation::Negated
            } else {
                Relation::Scaled
            };
            form.expected *= factor;
            quantities.push(form);
        }
    }
    if let Ok(rotation) = environment.get_value(roles.rotation) {
        for shape in [Shape::Matrix3, Shape::Matrix4] {
            let transpose = rotation.transpose().resize_to(shape);
            quantities.push(Quantity::new(
                roles.rotation,
                Relation::Transposed,
                &transpose,
            ));
        }
    }
    for symbol in [roles.rotation, roles.matrix] {
        let identity = Value::identity(table[symbol].shape);
        quantities.push(Quantity::new(symbol, Relation::Identity, &identity));
    }
    for point in [roles.eye, roles.center] {
        let transform = |point| roles.transform_point(&point).evaluate(environment);
        if let Ok(value) = environment.get_value(point).and_then(transform) {
            let value = value.resize_to(Shape::Vector3);
            quantities.push(Quantity::new(point, Relation::Transformed, &value));
        }
    }
    // The nine arguments of a `gluLookAt` call.
    let camera = roles.get_camera_symbols();
    if let [Ok(eye), Ok(center), Ok(up)] = camera.map(|symbol| environment.get_value(symbol)) {
        let get_entry = |row: usize, column| [&eye, &center, &up][row].get_entry(column, 0).clone();
        let arguments = Value::from_fn(Shape::Matrix3, get_entry);
        quantities.push(Quantity::new(roles.eye, Relation::Same, &arguments));
    }
    quantities
}
