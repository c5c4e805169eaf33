//! The largest accepted error in each entry of a value, computed by propagating rounding errors.
//!
//! Each intermediate value is perturbed by its maximum rounding error, and the result is
//! recomputed. The tolerance is a multiple of the root-sum-square of the changes, so it adapts to
//! any lesson's formulas. It is an upper bound: a hand answer inside it still has to be replayed.

use nalgebra::Matrix4;

use super::rounding::{Digits, MIN_DECIMAL_PLACES, MIN_SIGNIFICANT_FIGURES, Rounding};
use super::written_value::{WrittenValue, find_decimal_places};
use crate::derivation::{Environment, Tape};
use crate::expr::{Expr, Operation, derive_seed};
use crate::math::{Cell, Float, Scalar, Value};

const TOLERANCE_FACTOR: f64 = 2.5;
/// Caps the effect of one rounding on a unit vector, and on the result relative to the largest
/// intermediate value. Without the cap, −u would be within the tolerance of u on a steep camera.
const MAX_RELATIVE_EFFECT: f64 = 0.04;
/// The largest fraction of a value that rounding may remove. It prevents accepting 0 for 0.002.
pub const MAX_RELATIVE_ROUNDING_ERROR: f64 = 0.1;
/// Perturbations beyond this number share an evaluation, with pseudorandom signs. That keeps the
/// expected sum of squares, and makes the cost linear in the length of the calculation.
const MAX_EVALUATION_COUNT: usize = 24;
/// The error of double-precision evaluation, relative to the largest entry of a column.
const RELATIVE_FLOAT_ERROR: f64 = 1e-11;
const F32_EPSILON: f64 = f32::EPSILON as f64;

#[derive(Clone, Copy)]
pub struct Tolerance(Matrix4<f64>);

impl From<Matrix4<f64>> for Tolerance {
    fn from(entries: Matrix4<f64>) -> Self {
        Self(entries)
    }
}

impl Tolerance {
    pub fn from_distance(distance: f64) -> Self {
        Self(Matrix4::repeat(distance))
    }

    pub fn as_matrix(&self) -> &Matrix4<f64> {
        &self.0
    }

    pub fn scale_by(&self, factor: f64) -> Self {
        Self(self.0 * factor)
    }

    /// Returns the larger of the two tolerances in each entry.
    pub fn widen_to(&self, other: &Self) -> Self {
        Self(self.0.sup(&other.0))
    }

    pub fn find_mismatches(&self, actual: &Value<Float>, expected: &Value<Float>) -> Vec<Cell> {
        let padded = expected.to_padded_matrix();
        let differs = |&cell: &Cell| {
            let float_error = RELATIVE_FLOAT_ERROR * padded.column(cell.1).amax();
            (actual[cell].0 - expected[cell].0).abs() > self.0[cell] + float_error
        };
        expected.iter_cells().filter(differs).collect()
    }

    pub fn accepts(&self, actual: &Value<Float>, expected: &Value<Float>) -> bool {
        self.find_mismatches(actual, expected).is_empty()
    }
}

/// Returns the tolerance of each entry of `expr`, for a calculation that uses `rounding`.
pub fn compute_tolerance(
    environment: &Environment<Float>,
    expr: &Expr,
    rounding: Rounding,
) -> Tolerance {
    let tape = (rounding != Rounding::Exact).then(|| Tape::new(environment, expr));
    let Some(tape) = tape.flatten() else {
        return Tolerance::from_distance(0.0);
    };
    let hand_error = |number: f64, magnitude: f64| match rounding {
        Rounding::ByHand(count) if !Digits::Decimals(count.into()).is_exact(number) => rounding
            .compute_max_error(number)
            .min(MAX_RELATIVE_ROUNDING_ERROR * magnitude),
        _ => 0.0,
    };
    let spread = propagate_errors(&tape, |index, entry, magnitude| match rounding {
        Rounding::Printed { .. } => match tape.nodes[index].operation {
            // The error of a sum is relative to its result, and that of a product to its terms.
            Some(Operation::Add | Operation::Subtract) => F32_EPSILON * entry.abs(),
            Some(_) => F32_EPSILON * magnitude,
            None => 0.0,
        },
        _ => hand_error(entry, magnitude),
    });
    let result = tape.get_result().to_padded_matrix();
    Tolerance(Matrix4::from_fn(|row, column| {
        let (entry, propagated) = (result[(row, column)], spread.entries[(row, column)]);
        let magnitude = result.fixed_view::<3, 1>(0, column).amax();
        // The final value is also rounded, even if no step calculated it.
        let max_final_error = propagated.max(MAX_RELATIVE_ROUNDING_ERROR * magnitude);
        let final_error = rounding.compute_max_error(entry).min(max_final_error);
        match rounding {
            Rounding::Printed { .. } => final_error + propagated + 8.0 * F32_EPSILON * magnitude,
            _ if propagated > 0.0 => propagated.max(final_error + propagated / 2.0),
            _ => hand_error(entry, magnitude),
        }
    }))
}

/// Returns an error in the result of `tape` that not even the coarsest replay reaches: twice the
/// spread from truncating every value at two decimals or three figures.
pub fn estimate_max_replay_error(tape: &Tape) -> f64 {
    let min_ulp = Digits::Decimals(MIN_DECIMAL_PLACES.into()).compute_ulp(0.0);
    let figures = Digits::Figures(MIN_SIGNIFICANT_FIGURES);
    let spread = propagate_errors(tape, |_, entry, _| figures.compute_ulp(entry).max(min_ulp));
    2.0 * (spread.entries.amax() + min_ulp)
}

/// The furthest that any way of rounding by hand could move a value and its length.
pub struct RoundingBound {
    pub entries: Tolerance,
    pub length: f64,
}

impl RoundingBound {
    /// Intermediate values may be rounded to `working_decimal_places`, or truncated at the
    /// precision of `written`.
    pub fn new(tape: &Tape, written: &WrittenValue, working_decimal_places: u8) -> Self {
        let working = Digits::Decimals(working_decimal_places.into());
        let shown = Digits::Decimals(written.get_decimal_places().into());
        // Each way of shortening a number, and its largest error in units of the last place.
        let mut roundings = vec![(working, 0.5), (shown, 1.0)];
        if written.is_in_significant_figures() {
            roundings.push((
                Digits::Figures(written.significant_figures).offset_by(0),
                1.0,
            ));
        }
        let spread = propagate_errors(tape, |index, entry, magnitude| {
            // The digits of `written` show how the result itself was rounded.
            roundings
                .iter()
                .filter(|(digits, _)| index != tape.result_index && !digits.is_exact(entry))
                .map(|(digits, ulps)| ulps * digits.compute_ulp(entry))
                .fold(0.0, f64::max)
                .min(MAX_RELATIVE_ROUNDING_ERROR * magnitude)
        });
        let mut entries = tape.get_result().iter_entries();
        let needs_rounding =
            spread.entries.amax() > 0.0 || entries.any(|entry| !shown.is_exact(entry.0));
        let final_errors = written.ulps * f64::from(u8::from(needs_rounding));
        Self {
            entries: Tolerance(spread.entries + TOLERANCE_FACTOR * final_errors),
            length: spread.length + final_errors.norm(),
        }
    }
}

/// `TOLERANCE_FACTOR` times the root-sum-square change of a result's entries, and of its length.
struct PropagatedError {
    entries: Matrix4<f64>,
    length: f64,
}

/// `compute_error` maps a node's index, one of its entries and its magnitude to a rounding error.
fn propagate_errors(
    tape: &Tape,
    compute_error: impl Fn(usize, f64, f64) -> f64,
) -> PropagatedError {
    let mut batches = vec![Vec::new(); MAX_EVALUATION_COUNT];
    let (mut error_count, mut max_magnitude) = (0, 1.0f64);
    for (index, node) in tape.nodes.iter().enumerate() {
        max_magnitude = max_magnitude.max(node.value.measure_magnitude());
        let is_given_exactly =
            node.operation.is_none() && find_decimal_places(&node.value).is_none();
        if !node.is_arithmetic() && !is_given_exactly {
            continue;
        }
        let magnitude = tape.measure_magnitude(index);
        for cell in node.value.iter_cells() {
            let error = Float(compute_error(index, node.value[cell].0, magnitude));
            if error.0 > 0.0 {
                let sign_bits = derive_seed(error_count as u64, "sign");
                let error = error.negate_if(sign_bits.count_ones().is_multiple_of(2));
                batches[error_count % MAX_EVALUATION_COUNT].push((index, cell, error.0));
                error_count += 1;
            }
        }
    }
    let is_unit_vector = |&index: &usize| tape.nodes[index].value.is_unit_vector();
    let unit_vectors: Vec<_> = (0..tape.nodes.len()).filter(is_unit_vector).collect();
    let result = tape.get_result().to_padded_matrix();
    let (mut entry_squares, mut length_squares) = (Matrix4::zeros(), 0.0);
    for batch in &batches {
        let Some(values) =
            evaluate_perturbed(tape, batch, 1.0).or_else(|| evaluate_perturbed(tape, batch, -1.0))
        else {
            continue;
        };
        let perturbed = values[tape.result_index].to_padded_matrix();
        let largest_effect = unit_vectors
            .iter()
            .map(|&index| values[index].minus(&tape.nodes[index].value).norm().0)
            .fold((perturbed - result).amax() / max_magnitude, f64::max);
        let divisor = (largest_effect / MAX_RELATIVE_EFFECT).max(1.0);
        entry_squares += ((perturbed - result) / divisor).map(|change| change * change);
        length_squares += ((perturbed.norm() - result.norm()) / divisor).powi(2);
    }
    PropagatedError {
        entries: entry_squares.map(|sum: f64| TOLERANCE_FACTOR * sum.sqrt()),
        length: TOLERANCE_FACTOR * f64::sqrt(length_squares),
    }
}

/// Evaluates `tape` with `sign` times each error of `batch` added to its node and cell. `batch` is
/// in node order. Returns `None` if it is empty, or if evaluation fails.
fn evaluate_perturbed(
    tape: &Tape,
    batch: &[(usize, Cell, f64)],
    sign: f64,
) -> Option<Vec<Value<Float>>> {
    let &(first_index, ..) = batch.first()?;
    let (mut values, mut errors) = (tape.collect_values(), batch.iter().peekable());
    let mut is_changed = vec![false; values.len()];
    for (index, node) in tape.nodes.iter().enumerate().skip(first_index) {
        if node.operands.iter().any(|&operand| is_changed[operand]) {
            values[index] = tape.evaluate_node(index, &values)?;
            is_changed[index] = true;
        }
        while let Some(&(_, cell, error)) = errors.next_if(|(other, ..)| *other == index) {
            values[index] = values[index].add_to_entry(cell, Float(sign * error));
            is_changed[index] = true;
        }
    }
    Some(values)
}
