//! Formats numbers and values as exact or decimal notation.

use dashu_base::{Abs, BitTest, Gcd, Signed, UnsignedAbs};
use dashu_int::UBig;
use dashu_ratio::RBig;
use num_traits::One;

use super::number::Representation;
use super::surd::Term;
use super::{Notation, Number, NumberStyle, Operator, Scalar, Shape, Value};

/// An exact form with more digits than this is less readable than its decimal approximation.
const MAX_READABLE_DIGITS: usize = 10;

impl Number {
    /// Returns the exact form regardless of its length, or `None` if the number is approximate.
    pub fn to_exact_notation(&self) -> Option<Notation> {
        // Keep the length of a normalized vector in the denominator: 2/√14, not √14/7.
        self.format_exact(|term| !term.factor.is_int() && (&term.factor * &term.radicand).is_int())
    }

    /// Formats the exact form. `has_denominator_root` selects the terms to divide by their root.
    fn format_exact(&self, has_denominator_root: impl Fn(&Term) -> bool) -> Option<Notation> {
        let Representation::Exact(surd) = &self.0 else {
            return None;
        };
        let mut sum: Option<Notation> = None;
        for term in surd.terms() {
            let magnitude = format_magnitude(term, has_denominator_root(term));
            sum = Some(match (sum, term.factor.is_negative()) {
                (None, is_negative) => magnitude.negate_if(is_negative),
                (Some(sum), true) => sum.join(Operator::Minus, magnitude),
                (Some(sum), false) => sum.join(Operator::Plus, magnitude),
            });
        }
        Some(sum.unwrap_or_else(|| format_integer(&UBig::ZERO)))
    }

    /// Rounds to three decimal places, or to three significant figures if very small or large.
    pub fn to_decimal_notation(&self) -> Notation {
        self.to_rounded_notation(3)
    }

    /// Like `to_decimal_notation`, with `decimal_places` instead of three.
    pub(super) fn to_rounded_notation(&self, decimal_places: usize) -> Notation {
        if let Some(count) = self.count_decimal_places()
            && count <= decimal_places
            && let Some(exact) = self.format_if_readable(false)
        {
            return exact;
        }
        let value = self.to_f64();
        let digits = match value.abs() {
            magnitude @ 0.0005..1e12 => format!("{magnitude:.decimal_places$}"),
            magnitude => format!("{magnitude:.2e}"),
        };
        Notation::Rounded(digits).negate_if(value < 0.0)
    }

    /// Formats this angle, in radians, as degrees. Returns `None` unless those are a nonzero
    /// multiple of 0.01°, as they are for an angle that was given in degrees.
    pub fn to_degrees_notation(&self) -> Option<Notation> {
        let hundredths = self.to_f64().to_degrees() * 100.0;
        let is_round = (hundredths - hundredths.round()).abs() < 1e-9;
        let magnitude = Notation::Digits(format!("{}°", hundredths.round().abs() / 100.0));
        (is_round && (1.0..1e6).contains(&hundredths.round().abs()))
            .then(|| magnitude.negate_if(hundredths < 0.0))
    }

    /// Returns the exact form if it fits `MAX_READABLE_DIGITS`, and the decimal form otherwise.
    pub fn to_notation(&self) -> Notation {
        self.format_if_readable(self.has_denominator_root())
            .unwrap_or_else(|| self.to_decimal_notation())
    }

    /// Like `to_decimal_notation`, but keeps every digit of a short terminating decimal.
    pub fn to_full_decimal_notation(&self) -> Notation {
        self.count_decimal_places()
            .and_then(|_| self.format_if_readable(false))
            .unwrap_or_else(|| self.to_decimal_notation())
    }

    /// Returns text with ASCII minus signs that the `input` module parses as this number. An exact
    /// form with a numeral longer than the parser's limit is written as a float.
    pub fn to_input_text(&self) -> String {
        let is_parsable = |text: &String| {
            let mut numerals = text.split(|c: char| !c.is_ascii_digit() && c != '.');
            numerals.all(|numeral| numeral.replace('.', "").len() <= Self::MAX_DIGITS)
        };
        self.to_exact_notation()
            .map(|exact| exact.to_string().replace('−', "-"))
            .filter(is_parsable)
            .unwrap_or_else(|| format!("{:?}", self.to_f64()))
    }

    /// Counts the decimal places of the exact value. Returns `None` if they do not terminate.
    fn count_decimal_places(&self) -> Option<usize> {
        match self.as_terms() {
            [] if self.is_exact() => Some(0),
            [term] if term.radicand.is_one() => count_terminating_places(&term.factor),
            _ => None,
        }
    }

    fn as_terms(&self) -> &[Term] {
        match &self.0 {
            Representation::Exact(surd) => surd.terms(),
            Representation::Approximate(_) => &[],
        }
    }

    /// Whether this is one term whose radicand divides its denominator, as in 4/(3√5).
    fn has_denominator_root(&self) -> bool {
        let divides_denominator = |term: &Term| {
            !term.radicand.is_one() && (term.factor.denominator() % &term.radicand).is_zero()
        };
        matches!(self.as_terms(), [term] if divides_denominator(term))
    }

    fn format_if_readable(&self, use_denominator_roots: bool) -> Option<Notation> {
        let terms = self.as_terms();
        // Reject a large radicand first, to avoid formatting digits that would be discarded.
        if terms.iter().any(|term| term.radicand.bit_len() > 32) {
            return None;
        }
        self.format_exact(|term| use_denominator_roots && terms.len() == 1 && !term.factor.is_int())
            .filter(|exact| exact.count_digits() <= MAX_READABLE_DIGITS)
    }
}

impl Value<Number> {
    /// Formats the entries in row-major order: all exact, or all decimal if any is too long.
    pub fn format_entries(&self) -> Vec<Notation> {
        // Use one style for all entries, so that 1/√5 never appears next to √5/15.
        let use_denominator_roots = self.iter_entries().any(Number::has_denominator_root);
        let format_exact = |entry: &Number| entry.format_if_readable(use_denominator_roots);
        let exact: Option<_> = self.iter_entries().map(format_exact).collect();
        let decimals = self.iter_entries().map(Number::to_decimal_notation);
        exact.unwrap_or_else(|| decimals.collect())
    }

    /// Formats the value without rounding, if that is readable. Terminating decimals stay decimals.
    pub fn to_notation(&self) -> Notation {
        if self.has_terminating_decimals() {
            self.arrange_entries(self.format_entries())
        } else {
            NumberStyle::Exact.format_value(self)
        }
    }

    fn has_terminating_decimals(&self) -> bool {
        self.iter_entries()
            .all(|entry| entry.count_decimal_places().is_some())
    }

    /// Like [`Self::arrange_entries`], but arranges a vector as a column.
    pub fn arrange_as_column(&self, entries: Vec<Notation>) -> Notation {
        if self.shape().is_vector() {
            Notation::Column(entries)
        } else {
            self.arrange_entries(entries)
        }
    }

    /// Splits a vector into integer entries and a common divisor, as in (−4, 5, −2)/(3√5). Returns
    /// `self` and 1 if the factored form would not be more readable.
    pub(super) fn factor_out_divisor(&self) -> (Self, Number) {
        let is_small_integer = |number: &Number| {
            number.count_decimal_places() == Some(0) && number.to_f64().abs() < 1e4
        };
        let is_decimal = self.has_terminating_decimals();
        let is_unit = || (self.to_vector3().norm() < 1.001) && self.dot(self).is_one();
        if self.shape().is_vector()
            && (!is_decimal || is_unit())
            && let Some(divisor) = self.find_common_divisor()
            && let numerator = self.scale_by(&divisor)
            && numerator.iter_entries().all(is_small_integer)
            && divisor.to_f64() < 1e4
        {
            return (numerator, divisor);
        }
        (self.clone(), Number::one())
    }

    /// Finds the least multiple of the first fractional term's root that clears every denominator.
    fn find_common_divisor(&self) -> Option<Number> {
        let terms = || self.iter_entries().flat_map(Number::as_terms);
        // Do not factor a single irrational term: (0, 0, √5/2), not (0, 0, 5)/(2√5).
        let is_single_term = terms().count() == 1;
        let needs_divisor =
            |term: &&Term| !term.factor.is_int() && (!is_single_term || term.radicand.is_one());
        let radicand = &terms().find(needs_divisor)?.radicand;
        let extend_multiple = |multiple: UBig, term: &Term| {
            let denominator = (&term.factor * radicand).denominator().clone();
            &multiple / (&multiple).gcd(&denominator) * denominator
        };
        let [multiple, radicand] = [&terms().fold(UBig::ONE, extend_multiple), radicand]
            .map(|integer| Some(Number::from_i32(integer.try_into().ok()?)));
        Some(multiple? * radicand?.sqrt()?)
    }

    /// Returns `to_notation`, followed by the decimal approximation unless that is redundant.
    pub fn format_with_decimals(&self) -> Vec<Notation> {
        if self.has_terminating_decimals() {
            vec![self.to_notation()]
        } else {
            NumberStyle::Exact.format_result(self)
        }
    }

    /// Returns text that the `input` module parses as this value.
    pub fn to_input_text(&self) -> String {
        let texts = self.iter_entries().map(Number::to_input_text);
        let entries = texts.map(Notation::Digits);
        self.arrange_entries(entries.collect()).to_string()
    }

    /// Arranges `entries`, which are in row-major order, in the shape of this value.
    pub fn arrange_entries(&self, mut entries: Vec<Notation>) -> Notation {
        match self.shape() {
            shape if shape.is_matrix() => {
                let rows = entries.chunks(shape.row_count());
                Notation::Matrix(rows.map(<[_]>::to_vec).collect())
            }
            shape if shape.is_vector() => Notation::Tuple(entries),
            Shape::Boolean => Notation::from_label((!self.is_zero()).to_string()),
            _ => entries.swap_remove(0),
        }
    }
}

fn format_integer(number: &UBig) -> Notation {
    Notation::Digits(
        u64::try_from(number).map_or_else(|_| number.to_string(), |small| small.to_string()),
    )
}

fn format_magnitude(term: &Term, use_denominator_root: bool) -> Notation {
    let factor = term.factor.clone().abs();
    let numerator = factor.numerator().unsigned_abs();
    let denominator = factor.denominator();
    if term.radicand.is_one() {
        return match count_terminating_places(&factor) {
            Some(0) if numerator < UBig::from(1_000_000u32) => format_integer(&numerator),
            Some(decimal_places) => format_terminating_decimal(&factor, decimal_places),
            None => format_integer(&numerator).divide_by(format_integer(denominator)),
        };
    }
    let root = Notation::Root(format_integer(&term.radicand).into());
    let times_root = |coefficient: &UBig| {
        if coefficient.is_one() {
            root.clone()
        } else {
            format_integer(coefficient).join(Operator::Juxtapose, root.clone())
        }
    };
    if use_denominator_root {
        let rationalized = &factor * &term.radicand;
        return format_integer(&rationalized.numerator().unsigned_abs())
            .divide_by(times_root(rationalized.denominator()));
    }
    let multiple = times_root(&numerator);
    if denominator.is_one() {
        multiple
    } else {
        multiple.divide_by(format_integer(denominator))
    }
}

/// Counts the decimal places of `rational`. Returns `None` if there are over `MAX_EXPONENT`.
fn count_terminating_places(rational: &RBig) -> Option<usize> {
    if rational.is_int() {
        return Some(0);
    }
    let mut rest = rational.denominator().clone();
    let twos = rest.trailing_zeros()?;
    rest >>= twos;
    let mut fives = 0;
    while &rest % 5u8 == 0 {
        rest /= 5u8;
        fives += 1;
    }
    let decimal_places = twos.max(fives);
    (rest.is_one() && decimal_places <= Number::MAX_EXPONENT.into()).then_some(decimal_places)
}

fn format_terminating_decimal(magnitude: &RBig, decimal_places: usize) -> Notation {
    let digit_text = (magnitude * UBig::from(10u8).pow(decimal_places))
        .numerator()
        .to_string();
    let significant = digit_text.trim_end_matches('0');
    let zero_count =
        (digit_text.len() - significant.len()).max(decimal_places.saturating_sub(digit_text.len()));
    if zero_count > 5 {
        let (first, rest) = significant.split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        let exponent = (digit_text.len() - 1).cast_signed() - decimal_places.cast_signed();
        return Notation::Digits(format!("{first}{point}{rest}e{exponent}"));
    }
    let mut text = format!("{digit_text:0>width$}", width = decimal_places + 1);
    if decimal_places > 0 {
        text.insert(text.len() - decimal_places, '.');
    }
    Notation::Digits(text)
}
