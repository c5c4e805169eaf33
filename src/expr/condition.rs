//! Evaluates conditions with a tolerance for rounded inputs.

use nalgebra::Matrix4;

use super::{Expr, Operation, Scope};
use crate::math::{Float, Scalar, Value};

/// The largest relative residual of floating-point operands that is treated as zero.
const FLOAT_RESIDUAL_EPSILON: f64 = 1e-11;
/// The same for a typed answer, whose last digits may come from a calculator.
const ANSWER_RESIDUAL_EPSILON: f64 = 1e-9;
/// Below this magnitude, floating-point operands are compared by their absolute difference.
const MIN_RESIDUAL_SCALE: f64 = 0.1;

impl Operation {
    /// Evaluates `Equal`, `Parallel` or `Perpendicular`, exactly if both operands are exact.
    pub(super) fn holds_for<S: Scalar>(self, left: &Value<S>, right: &Value<S>) -> bool {
        let mut entries = left.iter_entries().chain(right.iter_entries());
        if !entries.all(S::is_exact) {
            let residual = self.compute_residual(&left.to_float(), &right.to_float());
            return residual.is_some_and(|residual| residual.amax() <= FLOAT_RESIDUAL_EPSILON);
        }
        let has_directions = !left.is_zero() && !right.is_zero();
        match self {
            Self::Parallel => has_directions && left.cross(right).is_zero(),
            Self::Perpendicular => has_directions && left.dot(right).is_zero(),
            _ => left.minus(right).is_zero(),
        }
    }

    /// Returns the residual of this relation relative to its operands' magnitude: zero if it holds.
    /// Returns `None` if `Parallel` or `Perpendicular` has a zero vector as an operand.
    fn compute_residual(self, left: &Value<Float>, right: &Value<Float>) -> Option<Matrix4<f64>> {
        let direction = |value: &Value<Float>| value.to_vector3().try_normalize(1e-12);
        Some(match self {
            Self::Parallel => direction(left)?.cross(&direction(right)?).fixed_resize(0.0),
            Self::Perpendicular => Matrix4::repeat(direction(left)?.dot(&direction(right)?)),
            _ => {
                let scale = left.measure_magnitude().max(right.measure_magnitude());
                (left.to_padded_matrix() - right.to_padded_matrix()) / scale.max(MIN_RESIDUAL_SCALE)
            }
        })
    }
}

impl Expr {
    /// Splits this condition at its top-level `and` operators.
    pub fn split_conjuncts(&self) -> Vec<Self> {
        match self.match_operands(Operation::And) {
            Some(operands) => operands.iter().flat_map(Self::split_conjuncts).collect(),
            None => vec![self.clone()],
        }
    }

    /// Each of `perturbed` is `scope` with one number shifted by its maximum rounding error. A
    /// non-strict relation holds if its residual is within the sum of the resulting changes.
    /// For `parallel` and `perpendicular`, that sum is at most `max_angle`, in radians.
    pub fn is_satisfied_within<S: Scope<Float>>(
        &self,
        scope: &S,
        perturbed: &[S],
        max_angle: f64,
    ) -> bool {
        use Operation as Op;
        let is_exactly_true = || self.evaluate(scope).is_ok_and(|result| !result.is_zero());
        let is_satisfied =
            |operand: &Self| operand.is_satisfied_within(scope, perturbed, max_angle);
        let Some((operation, operands)) = self.as_operation() else {
            return is_exactly_true();
        };
        let is_angle = match operation {
            Op::And => return operands.iter().all(is_satisfied),
            Op::Or => return operands.iter().any(is_satisfied),
            Op::Not => return !operands.iter().all(is_satisfied),
            Op::Parallel | Op::Perpendicular => true,
            Op::Equal | Op::AtMost | Op::AtLeast => false,
            _ => return is_exactly_true(),
        };
        let compute_residual = |scope: &S| {
            let [left, right] = [0, 1].map(|index| operands[index].evaluate(scope).ok());
            if is_angle {
                operation.compute_residual(&left?, &right?)
            } else {
                Some(left?.to_padded_matrix() - right?.to_padded_matrix())
            }
        };
        let is_within_tolerance = |residual: Matrix4<f64>| {
            let shifted = perturbed.iter().filter_map(compute_residual);
            let tolerance: Matrix4<f64> = shifted.map(|other| (other - residual).abs()).sum();
            (residual.abs() - tolerance).max() <= ANSWER_RESIDUAL_EPSILON
                && (!is_angle || residual.amax() <= max_angle)
        };
        is_exactly_true() || compute_residual(scope).is_some_and(is_within_tolerance)
    }
}
