//! A scalar that is exact where possible, and otherwise falls back to floating point.

use std::ops::{Add, Mul, Neg};

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use num_traits::{ConstZero, Zero};

use super::scalar::derive_operators;
use super::surd::Surd;
use super::{Float, Scalar};

#[derive(Clone, Debug, PartialEq)]
pub struct Number(pub(super) Representation);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Representation {
    Exact(Surd),
    Approximate(Float),
}

impl Number {
    pub const MAX_DIGITS: usize = 60;
    pub const MAX_EXPONENT: u16 = 60;

    /// Parses `12`, `0.5`, `.5` or `3e-2` as an exact rational. Returns `None` if `text` exceeds
    /// `MAX_DIGITS` or `MAX_EXPONENT`.
    pub fn from_decimal(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent: i16 = exponent.parse().ok()?;
        if integer.len() + fraction.len() > Self::MAX_DIGITS
            || exponent.unsigned_abs() > Self::MAX_EXPONENT
        {
            return None;
        }
        let power_of_ten = |power: usize| UBig::from(10u8).pow(power);
        let digits: IBig = format!("{integer}{fraction}").parse().ok()?;
        let numerator = digits * power_of_ten(exponent.max(0).unsigned_abs().into());
        let denominator =
            power_of_ten(fraction.len() + usize::from(exponent.min(0).unsigned_abs()));
        let rational = RBig::from_parts(numerator, denominator);
        Some(Self::from_surd(Surd::from_rational(rational)))
    }

    fn from_surd(surd: Surd) -> Self {
        let is_within_limits = surd.is_within_limits();
        let number = Self(Representation::Exact(surd));
        if is_within_limits {
            number
        } else {
            Self(Representation::Approximate(number.to_float()))
        }
    }

    fn to_float(&self) -> Float {
        match &self.0 {
            Representation::Exact(surd) => {
                let terms = surd.terms().iter().map(|term| Float(term.to_f64()));
                terms.fold(Float::zero(), Add::add)
            }
            Representation::Approximate(float) => *float,
        }
    }

    fn apply_with_fallback(
        &self,
        exact_operation: fn(&Surd) -> Option<Surd>,
        float_operation: fn(&Float) -> Option<Float>,
    ) -> Option<Self> {
        if let Representation::Exact(surd) = &self.0
            && let Some(result) = exact_operation(surd)
        {
            return Some(Self::from_surd(result));
        }
        float_operation(&self.to_float()).map(|float| Self::from_f64(float.0))
    }
}

impl Add for Number {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        match (self.0, other.0) {
            (Representation::Exact(left), Representation::Exact(right)) => {
                Self::from_surd(left.plus(right))
            }
            (left, right) => Self::from_f64((Self(left).to_float() + Self(right).to_float()).0),
        }
    }
}

impl Mul for Number {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        match (&self.0, &other.0) {
            (Representation::Exact(left), Representation::Exact(right)) => {
                Self::from_surd(left.times(right))
            }
            _ => Self::from_f64((self.to_float() * other.to_float()).0),
        }
    }
}

impl Neg for Number {
    type Output = Self;
    fn neg(self) -> Self {
        Self(match self.0 {
            Representation::Exact(surd) => Representation::Exact(surd.negated()),
            Representation::Approximate(float) => Representation::Approximate(-float),
        })
    }
}

impl ConstZero for Number {
    const ZERO: Self = Self(Representation::Exact(Surd::ZERO));
}

impl Zero for Number {
    fn zero() -> Self {
        Self::ZERO
    }
    fn is_zero(&self) -> bool {
        matches!(&self.0, Representation::Exact(surd) if surd.terms().is_empty())
    }
}

derive_operators!(Number);

impl Scalar for Number {
    fn from_i32(value: i32) -> Self {
        Self(Representation::Exact(Surd::from_rational(value.into())))
    }
    fn from_f64(value: f64) -> Self {
        if value == 0.0 {
            Self::zero()
        } else {
            Self(Representation::Approximate(Float(value)))
        }
    }
    fn from_number(number: &Number) -> Self {
        number.clone()
    }
    fn to_f64(&self) -> f64 {
        self.to_float().to_f64()
    }
    fn is_finite(&self) -> bool {
        match &self.0 {
            Representation::Exact(_) => true,
            Representation::Approximate(float) => float.is_finite(),
        }
    }
    fn is_exact(&self) -> bool {
        matches!(self.0, Representation::Exact(_))
    }
    fn reciprocal(&self) -> Option<Self> {
        self.apply_with_fallback(Surd::reciprocal, Float::reciprocal)
    }
    fn sqrt(&self) -> Option<Self> {
        self.apply_with_fallback(Surd::sqrt, Float::sqrt)
    }
}
