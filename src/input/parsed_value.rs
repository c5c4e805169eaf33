//! A parsed value, and the precision with which it was written.

use num_traits::Zero;

use super::entry_order::EntryOrder;
use super::token::{Entry, Token, tokenize};
use super::{Result, fail_malformed};
use crate::expr::Expr;
use crate::math::{Number, Scalar, Shape, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct ParsedValue {
    pub value: Value<Number>,
    /// The normalized text of each entry, with its original digits, in row-major order.
    pub entries: Vec<String>,
    pub precision: InputPrecision,
    /// Whether the labels in the input declared a column-major matrix.
    pub is_column_major: bool,
    /// Whether any entry was NaN or infinite. Such an entry is zero in `value`.
    pub has_nan: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputPrecision {
    /// Contains roots or powers and no decimals, so the value is intended to be exact.
    Exact,
    /// Contains integer fractions, which are exact if typed but approximate in program output.
    Fractions,
    /// The maximum decimal places and significant figures over all numbers in the value.
    Decimal {
        decimal_places: u8,
        significant_figures: u8,
    },
}

/// Lists the shapes in which `expected` may be written, starting with its own shape.
pub fn list_accepted_shapes(expected: &Value<Number>) -> Vec<Shape> {
    match expected.shape() {
        Shape::Matrix3 => vec![Shape::Matrix3, Shape::Matrix4],
        Shape::Matrix4 if is_linear(expected) => vec![Shape::Matrix4, Shape::Matrix3],
        shape => vec![shape],
    }
}

fn is_linear(value: &Value<Number>) -> bool {
    value.resize_to(Shape::Matrix3).resize_to(value.shape()) == *value
}

impl ParsedValue {
    /// `input_entries` are in input order, which `order` maps to rows and columns.
    pub(super) fn new(shape: Shape, input_entries: &[Entry], order: &EntryOrder) -> Result<Self> {
        let get_entry = |cell| &input_entries[order.get_input_index(shape, cell)];
        let entries = || shape.iter_cells().map(get_entry);
        let numbers = entries().map(evaluate_entry).collect::<Result<Vec<_>>>()?;
        let get_number = |row, column| numbers[shape.get_flat_index((row, column))].clone();
        Ok(Self {
            value: Value::from_fn(shape, get_number),
            entries: entries().map(|entry| entry.text.clone()).collect(),
            precision: infer_precision(input_entries.iter().map(|entry| &entry.text)),
            is_column_major: order.is_column_major && shape.is_matrix(),
            has_nan: input_entries.iter().any(|entry| entry.is_nan),
        })
    }

    /// Builds a vector from scalars. An omitted entry takes its value from `default`.
    pub fn from_components(components: &[Option<Self>; 3], default: &Value<Number>) -> Self {
        let value = Value::from_fn(Shape::Vector3, |row, _| match &components[row] {
            Some(parsed) => parsed.value.as_scalar().clone(),
            None => default.get_entry(row, 0).clone(),
        });
        let given = || components.iter().flatten();
        Self {
            entries: value.iter_entries().map(Number::to_input_text).collect(),
            value,
            precision: infer_precision(given().flat_map(|parsed| &parsed.entries)),
            is_column_major: false,
            has_nan: given().any(|parsed| parsed.has_nan),
        }
    }

    pub fn negated(&self) -> Self {
        let negate = |entry: &String| format!("-({entry})");
        Self {
            value: self.value.map(|entry| -entry.clone()),
            entries: self.entries.iter().map(negate).collect(),
            ..*self
        }
    }

    /// Reinterprets a matrix as column-major, unless `is_column_major` is already set.
    pub fn assume_column_major(&mut self) {
        if !self.is_column_major {
            self.transpose_matrix();
        }
    }

    /// Transposes a matrix, and leaves any other shape unchanged.
    pub fn transpose_matrix(&mut self) {
        let shape = self.value.shape();
        if shape.is_matrix() {
            self.value = self.value.transpose();
            self.entries = shape
                .iter_cells()
                .map(|(row, column)| self.entries[shape.get_flat_index((column, row))].clone())
                .collect();
        }
    }

    /// Converts a rotation between 3×3 and 4×4. Fails if the 4×4 has more than a rotation block.
    pub fn resize_to(mut self, shape: Shape) -> Result<Self> {
        let actual_shape = self.value.shape();
        if actual_shape != shape {
            if !is_linear(&self.value) && !self.has_nan {
                let message =
                    "a rotation written as 4×4 ends each way in 0 0 0 1; give the 3×3 part";
                return fail_malformed(0..0, message);
            }
            self.value = self.value.resize_to(shape);
            let entry = |(row, column): (usize, usize)| match row.max(column) {
                3 => self.value.get_entry(row, column).to_input_text(),
                _ => self.entries[row * actual_shape.row_count() + column].clone(),
            };
            self.entries = shape.iter_cells().map(entry).collect();
        }
        Ok(self)
    }

    /// Converts a 4-vector to a 3-vector. Returns `None` unless its fourth entry is 0 or 1.
    pub(super) fn drop_homogeneous_entry(mut self) -> Option<Self> {
        let weights = [0, 1].map(Number::from_i32);
        weights.contains(self.value.get_entry(3, 0)).then_some(())?;
        self.value = self.value.resize_to(Shape::Vector3);
        self.entries.pop();
        Some(self)
    }

    pub(super) fn require_finite(self) -> Result<Self> {
        if self.has_nan {
            let message = "NaN or infinity is not a number; look for a division by zero";
            return fail_malformed(0..0, message);
        }
        Ok(self)
    }
}

fn evaluate_entry(entry: &Entry) -> Result<Number> {
    let fail = |message: &str| fail_malformed(entry.span.clone(), message);
    // Fast path for short decimals: a class report parses about a million entries.
    let digits = entry.text.strip_prefix('-').unwrap_or(&entry.text);
    if digits.len() < 20
        && digits.chars().all(|c| c.is_ascii_digit() || c == '.')
        && let Some(magnitude) = Number::from_decimal(digits)
    {
        let is_negative = digits.len() < entry.text.len();
        return Ok(if is_negative { -magnitude } else { magnitude });
    }
    let parsed = Expr::parse(&entry.text, &());
    let expr = parsed.and_then(|expr| expr.infer_shape(&|_| Shape::Number).map(|_| expr));
    let number = match expr.map(|expr| expr.evaluate::<Number>(&())) {
        Err(error) => return fail(&error.to_string()),
        Ok(Err(error)) => return fail(&format!("this is {error}")),
        Ok(Ok(value)) => value.as_scalar().clone(),
    };
    // This magnitude range prevents overflow and underflow throughout the derivation.
    if !number.is_zero() && !(1e-60..=1e60).contains(&number.to_f64().abs()) {
        return fail("this is past the limit: a nonzero magnitude must be between 1e-60 and 1e60");
    }
    Ok(number)
}

fn infer_precision<'a>(entries: impl Iterator<Item = &'a String>) -> InputPrecision {
    let (mut decimal_places, mut significant_figures) = (0, 0);
    let (mut has_roots, mut has_fractions) = (false, false);
    for text in entries {
        // A denominator that is a power of ten, as in 67/100, counts as a decimal.
        let zeros = text.split_once("/10").map_or("", |(_, zeros)| zeros);
        has_fractions |=
            text.contains('/') && (zeros.is_empty() || zeros.chars().any(|c| c != '0'));
        has_roots |= text.contains(['√', '^']);
        // A common factor such as `1.0e+03` shifts the decimal places by its exponent.
        let factor = text.split_once('*').map_or("", |(factor, _)| factor);
        let shift = factor.strip_prefix("1.0e").unwrap_or("0");
        for numeral in tokenize(text, 0).iter().filter_map(Token::as_numeral) {
            let (mantissa, exponent) = numeral.split_once(['e', 'E']).unwrap_or((numeral, "0"));
            let fraction = mantissa.split_once('.').map_or("", |(_, digits)| digits);
            let shifts = [exponent, shift].map(|power| power.parse().unwrap_or(0));
            let places = shifts
                .into_iter()
                .fold(fraction.len().cast_signed(), isize::saturating_sub);
            decimal_places = decimal_places.max(u8::try_from(places).unwrap_or(0));
            let significant = mantissa.trim_start_matches(['0', '.']).replace('.', "");
            significant_figures =
                significant_figures.max(u8::try_from(significant.len()).unwrap_or(u8::MAX));
        }
    }
    match decimal_places {
        0 if has_roots => InputPrecision::Exact,
        0 if has_fractions => InputPrecision::Fractions,
        _ => InputPrecision::Decimal {
            decimal_places,
            significant_figures,
        },
    }
}
