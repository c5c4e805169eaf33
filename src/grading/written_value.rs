//! A value as a student wrote it, with the precision of each entry.

use nalgebra::Matrix4;

use super::rounding::{Digits, MIN_DECIMAL_PLACES, MIN_SIGNIFICANT_FIGURES};
use super::tolerance::Tolerance;
use crate::input::{InputPrecision, ParsedValue};
use crate::math::{Cell, Float, Scalar, Shape, Value};

/// A number that needs more decimal places than this is taken to be exact, like 1/3 or √2.
const MAX_WRITTEN_DECIMAL_PLACES: u8 = 8;
/// Just under one unit in the last place, so that 0.97 does not pass for 0.98.
const MAX_ERROR_ULPS: f64 = 0.999;

#[derive(Clone)]
pub struct WrittenValue {
    pub value: Value<Float>,
    pub precision: InputPrecision,
    /// One unit in the last place of each entry. Zero for an exact value.
    pub ulps: Matrix4<f64>,
    pub significant_figures: i32,
}

impl From<&ParsedValue> for WrittenValue {
    fn from(parsed: &ParsedValue) -> Self {
        let shape = parsed.value.shape();
        Self::new(parsed.value.to_float(), parsed.precision, |cell| {
            let entry = parsed.entries.get(shape.get_flat_index(cell))?;
            let (_, fraction) = entry.split_once('.')?;
            let is_plain_decimal = fraction.bytes().all(|byte| byte.is_ascii_digit());
            is_plain_decimal.then_some(fraction.len().try_into().ok()?)
        })
    }
}

impl WrittenValue {
    /// `count_decimal_places` returns the decimal places written in one entry, if they are known.
    pub fn new(
        value: Value<Float>,
        precision: InputPrecision,
        count_decimal_places: impl Fn(Cell) -> Option<u8>,
    ) -> Self {
        let (mut ulps, mut figures) = (Matrix4::zeros(), 0);
        if let InputPrecision::Decimal {
            decimal_places,
            significant_figures,
        } = precision
        {
            figures = count_significant_figures(&value, significant_figures.into());
            let shared_ulp = Digits::Decimals(decimal_places.max(MIN_DECIMAL_PLACES).into());
            for cell in value.iter_cells() {
                let entry = value[cell].0;
                // An entry with under two decimals has dropped its trailing zeros, unless it is a
                // large number kept to significant figures.
                ulps[cell] = match count_decimal_places(cell) {
                    Some(count @ MIN_DECIMAL_PLACES..) => {
                        Digits::Decimals(count.min(decimal_places).into()).compute_ulp(entry)
                    }
                    _ if figures >= MIN_SIGNIFICANT_FIGURES => Digits::Figures(figures)
                        .compute_ulp(entry)
                        .max(shared_ulp.compute_ulp(entry)),
                    _ => shared_ulp.compute_ulp(entry),
                };
            }
        }
        Self {
            value,
            precision,
            ulps,
            significant_figures: figures,
        }
    }

    /// Infers the precision from the digits of `value`, for an answer whose text is not available.
    pub fn from_value(value: Value<Float>) -> Self {
        let precision = match find_decimal_places(&value) {
            Some(decimal_places) => InputPrecision::Decimal {
                decimal_places,
                significant_figures: 0,
            },
            None => InputPrecision::Exact,
        };
        Self::new(value, precision, |_| None)
    }

    /// Extracts a value of `shape`. `locate` maps each of its cells to a cell of `self`, and to
    /// whether that entry is negated.
    pub fn extract_part(&self, shape: Shape, locate: impl Fn(Cell) -> (Cell, bool)) -> Self {
        let mut ulps = Matrix4::zeros();
        let value = Value::from_fn(shape, |row, column| {
            let (cell, is_negated) = locate((row, column));
            ulps[(row, column)] = self.ulps[cell];
            self.value[cell].negate_if(is_negated)
        });
        Self {
            value,
            ulps,
            ..*self
        }
    }

    pub fn is_exact(&self) -> bool {
        !matches!(self.precision, InputPrecision::Decimal { .. })
    }

    /// Returns the decimal places of the largest entry, and at least `MIN_DECIMAL_PLACES`.
    pub fn get_decimal_places(&self) -> u8 {
        let ulp = self.ulps[self.value.to_padded_matrix().iamax_full()];
        let count = num_traits::cast(-ulp.log10().round()).unwrap_or(0);
        count.max(MIN_DECIMAL_PLACES)
    }

    /// Returns whether the entries end at different places, or before the second decimal.
    pub fn is_in_significant_figures(&self) -> bool {
        let ulp = Digits::Decimals(self.get_decimal_places().into()).compute_ulp(0.0);
        let has_other_ulp = |cell: Cell| (self.ulps[cell] / ulp - 1.0).abs() > 0.5;
        self.value.iter_cells().any(has_other_ulp)
    }

    /// Returns the tolerance that accepts each value that these digits round or truncate.
    pub fn to_tolerance(&self) -> Tolerance {
        Tolerance::from(self.ulps * MAX_ERROR_ULPS)
    }

    /// Returns whether these digits are those of `value`, rounded or truncated.
    pub fn has_digits_of(&self, value: &Value<Float>) -> bool {
        self.to_tolerance().accepts(&self.value, value)
    }
}

/// Returns the fewest decimal places that represent every entry of `value`, or `None` if its
/// decimals do not end.
pub fn find_decimal_places(value: &Value<Float>) -> Option<u8> {
    (0..=MAX_WRITTEN_DECIMAL_PLACES)
        .find(|&count| is_representable(value, Digits::Decimals(count.into())))
}

fn is_representable(value: &Value<Float>, digits: Digits) -> bool {
    value.iter_entries().all(|entry| digits.is_exact(entry.0))
}

/// Discounts trailing zeros before the decimal point: 1230 may have three significant figures.
fn count_significant_figures(value: &Value<Float>, written_count: i32) -> i32 {
    let largest = value.measure_magnitude();
    if Digits::Figures(written_count).compute_ulp(largest) < 0.5 {
        return written_count;
    }
    (MIN_SIGNIFICANT_FIGURES..written_count)
        .find(|&count| is_representable(value, Digits::Figures(count)))
        .unwrap_or(written_count)
}
