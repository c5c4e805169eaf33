//! A floating-point scalar whose addition flushes cancellation error to zero.

use std::ops::{Add, Mul, Neg};

use num_traits::{ConstZero, Zero};

use super::scalar::derive_operators;
use super::{Number, Scalar};

/// A sum below this fraction of its left operand is rounding error. Unless flushed, it would print
/// as `4e-16`, and normalization would turn a zero vector into an arbitrary direction.
const CANCELLATION_THRESHOLD: f64 = 1e-14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Float(pub f64);

impl Add for Float {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let sum = self.0 + other.0;
        let is_cancellation = sum.abs() < CANCELLATION_THRESHOLD * self.0.abs();
        Self(if is_cancellation { 0.0 } else { sum })
    }
}

impl Mul for Float {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0)
    }
}

impl Neg for Float {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl ConstZero for Float {
    const ZERO: Self = Self(0.0);
}

impl Zero for Float {
    fn zero() -> Self {
        Self::ZERO
    }
    fn is_zero(&self) -> bool {
        self.0 == 0.0
    }
}

derive_operators!(Float);

impl Scalar for Float {
    fn from_i32(value: i32) -> Self {
        Self(value.into())
    }
    fn from_f64(value: f64) -> Self {
        Self(value)
    }
    fn from_number(number: &Number) -> Self {
        Self(number.to_f64())
    }
    fn to_f64(&self) -> f64 {
        // Adding zero converts −0 to 0.
        self.0 + 0.0
    }
    fn is_finite(&self) -> bool {
        self.0.is_finite()
    }
    fn is_exact(&self) -> bool {
        false
    }
    fn reciprocal(&self) -> Option<Self> {
        (!self.is_zero()).then(|| Self(self.0.recip()))
    }
    fn sqrt(&self) -> Option<Self> {
        (self.0 >= 0.0).then(|| Self(self.0.sqrt()))
    }
}
