//! Classifies how much a mistake changes an answer.

use std::sync::Arc;

use nalgebra::Matrix4;

use super::{Camera, Environment, Mistake};
use crate::expr::{EvalError, Expr};
use crate::math::{Float, Scalar, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The mistake gives the expected answer.
    Unchanged,
    /// The change is not much larger than a rounding error.
    Small,
    Large,
}

impl Effect {
    pub fn from_values(expected: &Value<Float>, other: &Value<Float>) -> Self {
        let column_count = expected.shape().column_count();
        let (expected, other) = (expected.to_padded_matrix(), other.to_padded_matrix());
        let classify_column = |column| {
            let difference = |row| (expected[(row, column)] - other[(row, column)]).abs();
            let change = (0..4).map(difference).fold(0.0, f64::max);
            if change >= 0.1 * compute_column_scale(&expected, column).min(4.0) {
                Self::Large
            } else if change > 1e-9 * expected.column(column).amax() {
                Self::Small
            } else {
                Self::Unchanged
            }
        };
        let effects = (0..column_count).map(classify_column);
        effects.fold(Self::Unchanged, Self::max)
    }

    pub fn from_mistake(
        mistake: &Mistake,
        environment: &Environment<Float>,
        answer: &Expr,
    ) -> Self {
        let expected = answer.evaluate(environment);
        Self::from_results(&expected, &mistake.evaluate_answer(environment, answer))
    }

    /// Returns `Large` if only `other` is an error, and `Unchanged` if `expected` is an error.
    pub fn from_results(
        expected: &Result<Value<Float>, EvalError>,
        other: &Result<Value<Float>, EvalError>,
    ) -> Self {
        match (expected, other) {
            (Ok(expected), Ok(other)) => Self::from_values(expected, other),
            (Ok(_), Err(_)) => Self::Large,
            (Err(_), _) => Self::Unchanged,
        }
    }
}

impl Mistake {
    /// Whether this mistake gives the expected value of `answer` in `environment`.
    pub fn is_hidden(&self, environment: &Environment<Float>, answer: &Expr) -> bool {
        Effect::from_mistake(self, environment, answer) == Effect::Unchanged
    }
}

/// Returns the `mistakes` that leave `answer` unchanged on this camera but not on `test_camera`.
pub fn find_undetectable_mistakes<'a, S: Scalar>(
    environment: &Environment<S>,
    answer: &Expr,
    mistakes: &'a [Arc<Mistake>],
    test_camera: &Camera<Float>,
) -> Vec<&'a Arc<Mistake>> {
    let current = environment.to_float();
    let reference = current.with_camera(test_camera);
    let is_undetectable = |mistake: &&Arc<Mistake>| {
        mistake.is_hidden(&current, answer) && !mistake.is_hidden(&reference, answer)
    };
    mistakes.iter().filter(is_undetectable).collect()
}

/// Returns the scale for errors in `column`: 1 for an axis, |eye| for a translation.
pub fn compute_column_scale(value: &Matrix4<f64>, column: usize) -> f64 {
    value.column(column).norm().max(1.0)
}
