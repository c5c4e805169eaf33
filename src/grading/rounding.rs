//! Infers how an answer was rounded from its digits and its source, a person or a program.

use super::tolerance::{Tolerance, compute_tolerance};
use crate::derivation::Environment;
use crate::expr::Expr;
use crate::input::InputPrecision;
use crate::math::Float;

/// A hand calculation is assumed to keep at least this many decimal places.
pub const MIN_DECIMAL_PLACES: u8 = 2;
/// Or at least this many significant figures.
pub const MIN_SIGNIFICANT_FIGURES: i32 = 3;
/// With at least this many decimal places, a match with a mistake is not a coincidence.
const MIN_CONCLUSIVE_DECIMAL_PLACES: u8 = 4;
/// The default precision of C++ streams and `%g`.
const DEFAULT_SIGNIFICANT_FIGURES: u8 = 6;

/// Selects the tolerance according to the source of the answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TolerancePolicy {
    /// A hand calculation, whose digits a rounding replay must reproduce.
    Hand,
    /// A hand calculation, with an absolute tolerance that the lesson sets.
    Absolute(f64),
    /// Program output, whose printed digits are trusted up to single precision.
    Program,
}

impl TolerancePolicy {
    pub(super) fn compute_tolerance(
        self,
        environment: &Environment<Float>,
        expr: &Expr,
        rounding: Rounding,
    ) -> Tolerance {
        match (self, rounding) {
            (Self::Absolute(distance), Rounding::ByHand(_)) => Tolerance::from_distance(distance),
            _ => compute_tolerance(environment, expr, rounding),
        }
    }
}

/// How many digits of a number are kept.
#[derive(Clone, Copy)]
pub enum Digits {
    Decimals(i32),
    Figures(i32),
}

impl Digits {
    /// Returns one unit in the last kept place of `number`.
    pub fn compute_ulp(self, number: f64) -> f64 {
        match self {
            Self::Decimals(count) => 0.1f64.powi(count),
            // The factor keeps a power of ten that is computed slightly too small in its decade.
            Self::Figures(count) => {
                num_traits::cast((number.abs() * (1.0 + 1e-12)).log10().floor())
                    .map_or(0.0, |exponent: i32| 10f64.powi(exponent + 1 - count))
            }
        }
    }

    /// Returns whether rounding leaves `number` unchanged.
    pub fn is_exact(self, number: f64) -> bool {
        let ulps = number / self.compute_ulp(number);
        number == 0.0 || ulps.round() != 0.0 && (ulps - ulps.round()).abs() < 1e-6
    }

    /// Keeps `offset` more digits, and no fewer than a hand calculation must.
    pub fn offset_by(self, offset: i32) -> Self {
        match self {
            Self::Decimals(count) => {
                Self::Decimals((count + offset).max(MIN_DECIMAL_PLACES.into()))
            }
            Self::Figures(count) => Self::Figures((count + offset).max(MIN_SIGNIFICANT_FIGURES)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rounding {
    Exact,
    /// Every step may be rounded to this many decimal places.
    ByHand(u8),
    /// Computed in single precision, and rounded only for output.
    Printed {
        decimal_places: u8,
        significant_figures: u8,
    },
}

impl Rounding {
    /// Returns the rounding that `digits` shows, and the coarsest that any step may have used.
    pub fn infer_range(digits: InputPrecision, policy: TolerancePolicy) -> (Self, Self) {
        let by_hand = Self::ByHand(MIN_DECIMAL_PLACES);
        let printed = |decimal_places, significant_figures| Self::Printed {
            decimal_places,
            significant_figures,
        };
        let both = |rounding| (rounding, rounding);
        let InputPrecision::Decimal {
            decimal_places,
            significant_figures,
        } = digits
        else {
            return match (digits, policy) {
                // Octave's `format rat` keeps about four significant figures.
                (InputPrecision::Fractions, TolerancePolicy::Program) => both(printed(3, 4)),
                (_, TolerancePolicy::Absolute(_)) => (Self::Exact, by_hand),
                _ => both(Self::Exact),
            };
        };
        match policy {
            // A program that prints 0.6 and 1 has most likely dropped trailing zeros.
            TolerancePolicy::Program if decimal_places <= 1 => (
                printed(DEFAULT_SIGNIFICANT_FIGURES, DEFAULT_SIGNIFICANT_FIGURES),
                printed(MIN_DECIMAL_PLACES, DEFAULT_SIGNIFICANT_FIGURES),
            ),
            TolerancePolicy::Program if significant_figures <= 1 => {
                both(printed(decimal_places, DEFAULT_SIGNIFICANT_FIGURES))
            }
            TolerancePolicy::Program => both(printed(decimal_places, significant_figures)),
            TolerancePolicy::Absolute(_) => both(by_hand),
            TolerancePolicy::Hand => (
                Self::ByHand(decimal_places.max(MIN_DECIMAL_PLACES)),
                by_hand,
            ),
        }
    }

    pub fn is_conclusive(self) -> bool {
        self.compute_ulp() < 2.0 * 0.1f64.powi(MIN_CONCLUSIVE_DECIMAL_PLACES.into())
    }

    /// Returns one unit in the last decimal place, or 0 for `Exact`.
    pub fn compute_ulp(self) -> f64 {
        match self {
            Self::Exact => 0.0,
            Self::ByHand(decimal_places) | Self::Printed { decimal_places, .. } => {
                0.1f64.powi(decimal_places.into())
            }
        }
    }

    /// Returns the largest error that rounding `number` once can introduce.
    pub fn compute_max_error(self, number: f64) -> f64 {
        let significant_ulp = match self {
            Self::Printed {
                significant_figures,
                ..
            } => Digits::Figures(significant_figures.into()).compute_ulp(number),
            Self::Exact | Self::ByHand(_) => 0.0,
        };
        self.compute_ulp().max(significant_ulp) / 2.0
    }

    /// Returns a fraction of a column's magnitude that a tolerance is unlikely to exceed.
    pub fn estimate_max_relative_error(self) -> f64 {
        (100.0 * self.compute_ulp()).clamp(0.01, 0.3)
    }
}
