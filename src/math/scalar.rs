//! The `Scalar` trait, which lets one evaluator run on both exact numbers and floats.

use std::ops::Neg;

use nalgebra::{ClosedAddAssign, ClosedMulAssign, ClosedSubAssign};
use num_traits::{ConstZero, One};

use super::Number;

pub trait Scalar:
    nalgebra::Scalar
    + ConstZero
    + One
    + ClosedAddAssign
    + ClosedSubAssign
    + ClosedMulAssign
    + Neg<Output = Self>
{
    fn from_i32(value: i32) -> Self;
    fn from_f64(value: f64) -> Self;
    fn from_number(number: &Number) -> Self;
    fn to_f64(&self) -> f64;
    fn is_finite(&self) -> bool;
    /// Returns whether `self` is free of floating-point error.
    fn is_exact(&self) -> bool;
    /// Returns `None` if `self` is zero.
    fn reciprocal(&self) -> Option<Self>;
    /// Returns `None` if `self` is negative.
    fn sqrt(&self) -> Option<Self>;

    fn negate_if(self, is_negated: bool) -> Self {
        if is_negated { -self } else { self }
    }
}

/// Derives the other operators that nalgebra requires from `Add`, `Mul` and `Neg`.
macro_rules! derive_operators {
    ($type:ty) => {
        impl std::ops::Sub for $type {
            type Output = Self;
            fn sub(self, other: Self) -> Self {
                std::ops::Add::add(self, -other)
            }
        }
        derive_operators!($type, AddAssign, add_assign, +);
        derive_operators!($type, SubAssign, sub_assign, -);
        derive_operators!($type, MulAssign, mul_assign, *);
        impl num_traits::One for $type {
            fn one() -> Self {
                Self::from_i32(1)
            }
        }
    };
    ($type:ty, $trait:ident, $method:ident, $operator:tt) => {
        impl std::ops::$trait for $type {
            fn $method(&mut self, other: Self) {
                *self = std::mem::replace(self, Self::zero()) $operator other;
            }
        }
    };
}
pub(super) use derive_operators;
