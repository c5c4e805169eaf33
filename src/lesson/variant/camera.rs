//! Samples cameras with small integer entries whose frames are easy to compute by hand.

use std::iter::zip;

use nalgebra::Vector3;

use super::SeededRng;
use crate::derivation::{Binding, Environment};
use crate::lesson::Difficulty;
use crate::math::{Float, Scalar, Value};

type IntVector = Vector3<i32>;

const MAX_DENOMINATOR: i32 = 9;
const MAX_RADICAND: i32 = 30;
/// Larger pinned entries are treated like non-integers, so that their squares cannot overflow.
const MAX_PINNED_ENTRY: i32 = 20;
const MAX_ATTEMPTS: usize = 20_000;

/// The vectors that a setup pins, where their entries are small integers.
#[derive(Clone, Copy, Default)]
pub struct PinnedVectors {
    pub a: Option<IntVector>,
    pub up: Option<IntVector>,
}

impl PinnedVectors {
    pub fn from_environment(
        environment: &Environment<Float>,
        [eye, center, up]: [bool; 3],
    ) -> Self {
        let to_int_vector = |value: Option<Value<Float>>, is_pinned: bool| {
            let vector = value.filter(|_| is_pinned)?.to_vector3();
            let rounded = vector.map(f64::round).try_cast::<i32>()?;
            let is_small = |entry| (-MAX_PINNED_ENTRY..=MAX_PINNED_ENTRY).contains(entry);
            (rounded.cast() == vector && rounded.iter().all(is_small)).then_some(rounded)
        };
        let eye_value = environment.evaluate_role(|roles| roles.eye);
        let center_value = environment.evaluate_role(|roles| roles.center);
        let a = eye_value
            .zip(center_value)
            .map(|(eye, center)| eye.minus(&center));
        Self {
            a: to_int_vector(a, eye && center),
            up: to_int_vector(environment.evaluate_role(|roles| roles.up), up),
        }
    }
}

#[derive(Clone, Copy)]
pub struct CameraCandidate {
    /// eye − center.
    a: IntVector,
    center: IntVector,
    up: IntVector,
}

impl CameraCandidate {
    /// Returns `None` if no camera of `level` with `pinned_vectors` is found in `MAX_ATTEMPTS`.
    pub fn sample_camera(
        rng: &mut SeededRng,
        level: Difficulty,
        pinned_vectors: PinnedVectors,
    ) -> Option<Self> {
        let (max_a_entry, max_up_entry) = match level {
            Difficulty::Axes => (6, 1),
            Difficulty::Fractions => (8, 4),
            Difficulty::Roots => (4, 2),
        };
        let mut sample = |max_entry| {
            let vector = rng.sample_vector(max_entry);
            if level != Difficulty::Axes {
                return vector;
            }
            let axis = rng.sample_index(3);
            IntVector::ith(axis, vector[axis])
        };
        for _ in 0..MAX_ATTEMPTS {
            let a = pinned_vectors.a.unwrap_or_else(|| sample(max_a_entry));
            if !is_suitable_direction(level, a) {
                continue;
            }
            let up_attempts = if pinned_vectors.up.is_some() { 1 } else { 16 };
            if let Some(up) = (0..up_attempts)
                .map(|_| pinned_vectors.up.unwrap_or_else(|| sample(max_up_entry)))
                .find(|&up| is_suitable_frame(level, a, up))
            {
                let center = rng.sample_vector(3);
                return Some(Self { a, center, up });
            }
        }
        None
    }

    /// Binds the parts that are not `pinned` in `environment`. `None` if the camera is degenerate.
    pub fn bind_unpinned_parts<S: Scalar>(
        &self,
        environment: &Environment<S>,
        pinned: [bool; 3],
    ) -> Option<Environment<S>> {
        let [a, center, up] = [self.a, self.center, self.up].map(Value::from_integer_vector);
        let center = match pinned {
            [_, true, _] => environment.evaluate_role(|roles| roles.center)?,
            [true, ..] => environment.evaluate_role(|roles| roles.eye)?.minus(&a),
            _ => center,
        };
        bind_unpinned_vectors(environment, [center.plus(&a), center, up], pinned)
    }
}

/// Binds those of eye, center and up that are not `pinned`. `None` if the camera is degenerate.
pub fn bind_unpinned_vectors<S: Scalar>(
    environment: &Environment<S>,
    vectors: [Value<S>; 3],
    pinned: [bool; 3],
) -> Option<Environment<S>> {
    let symbols = environment.symbol_table().get_camera_symbols()?;
    let bindings = zip(symbols, vectors.map(Binding::from)).zip(pinned);
    let unpinned = bindings.filter_map(|(binding, is_pinned)| (!is_pinned).then_some(binding));
    let bound = environment.with_bindings(unpinned);
    bound.evaluate_camera()?.is_ok().then_some(bound)
}

fn is_suitable_direction(level: Difficulty, a: IntVector) -> bool {
    let square = a.dot(&a);
    let nonzero = a.iter().filter(|entry| **entry != 0).count();
    match level {
        Difficulty::Axes => nonzero == 1 && square > 1,
        Difficulty::Fractions => nonzero > 1 && has_small_denominator(a),
        Difficulty::Roots => nonzero > 1 && compute_radicand(square) <= MAX_RADICAND,
    }
}

fn is_suitable_frame(level: Difficulty, a: IntVector, up: IntVector) -> bool {
    let side = up.cross(&a);
    let side_square = side.dot(&side);
    // Reject an `up` within 24° of `a` (sin² < 1/6): rounding errors would dominate the result.
    if side_square == 0 || 6 * side_square < a.dot(&a) * up.dot(&up) {
        return false;
    }
    match level {
        Difficulty::Axes => true,
        Difficulty::Fractions => {
            has_small_denominator(side) && has_small_denominator(a.cross(&side))
        }
        Difficulty::Roots => {
            let [w_radicand, u_radicand] = [a.dot(&a), side_square].map(compute_radicand);
            side.iter().filter(|entry| **entry != 0).count() > 1
                && w_radicand * u_radicand > 1
                && u_radicand <= MAX_RADICAND
                && compute_radicand(w_radicand * u_radicand) <= MAX_RADICAND
        }
    }
}

/// Whether `vector` normalizes to fractions with a denominator of at most `MAX_DENOMINATOR`.
fn has_small_denominator(vector: IntVector) -> bool {
    let square: i64 = vector.iter().map(|&entry| i64::from(entry).pow(2)).sum();
    let length = square.isqrt();
    let is_denominator = |denominator| {
        let mut numerators = vector.iter().map(|&entry| i64::from(entry * denominator));
        numerators.all(|numerator| numerator % length == 0)
    };
    length * length == square && (1..=MAX_DENOMINATOR).any(is_denominator)
}

/// Returns the square-free part of `square`, which is the radicand of its simplified root.
fn compute_radicand(mut square: i32) -> i32 {
    let mut factor = 2;
    while factor * factor <= square {
        if square % (factor * factor) == 0 {
            square /= factor * factor;
        } else {
            factor += 1;
        }
    }
    square
}
