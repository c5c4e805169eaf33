//! Formats values as decimals or as exact fractions and roots, whichever the student has chosen.

use num_traits::One;

use super::{Notation, Number, Value};

const MIN_DECIMAL_PLACES: usize = 3;
const MAX_DECIMAL_PLACES: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NumberStyle {
    #[default]
    Decimal,
    /// Fractions and roots. A vector is written as integers over a common divisor.
    Exact,
}

impl NumberStyle {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Decimal => "decimals",
            Self::Exact => "exact",
        }
    }

    pub fn to_opposite(self) -> Self {
        match self {
            Self::Decimal => Self::Exact,
            Self::Exact => Self::Decimal,
        }
    }

    /// Formats the entries of `value` in row-major order.
    pub fn format_entries(self, value: &Value<Number>) -> Vec<Notation> {
        match self {
            Self::Decimal => {
                let decimal_places = choose_decimal_places(value);
                let round = |entry: &Number| entry.to_rounded_notation(decimal_places);
                value.iter_entries().map(round).collect()
            }
            Self::Exact => value.format_entries(),
        }
    }

    /// Splits `value` into the entries to display and their common divisor.
    pub fn factor_out_divisor(self, value: &Value<Number>) -> (Value<Number>, Number) {
        match self {
            Self::Decimal => (value.clone(), Number::one()),
            Self::Exact => value.factor_out_divisor(),
        }
    }

    pub fn format_value(self, value: &Value<Number>) -> Notation {
        let (numerator, divisor) = self.factor_out_divisor(value);
        let entries = value.arrange_entries(self.format_entries(&numerator));
        entries.divide_unless_one(&divisor)
    }

    /// Like [`Self::format_value`], but formats a vector as a column.
    pub fn format_column(self, value: &Value<Number>) -> Notation {
        let (numerator, divisor) = self.factor_out_divisor(value);
        let entries = value.arrange_as_column(self.format_entries(&numerator));
        entries.divide_unless_one(&divisor)
    }

    /// Returns the forms that end a worked line: `value` in this style, then as decimals if that
    /// differs.
    pub fn format_result(self, value: &Value<Number>) -> Vec<Notation> {
        let mut forms = vec![self.format_value(value)];
        if self == Self::Exact && !forms[0].is_rounded() {
            forms.push(Self::Decimal.format_value(value));
            forms.dedup();
        }
        forms
    }
}

/// Keeps three significant figures in the largest entry, so that a short vector can still be
/// normalized from its displayed entries.
fn choose_decimal_places(value: &Value<Number>) -> usize {
    let (mut largest, mut decimal_places) = (value.measure_magnitude(), MIN_DECIMAL_PLACES);
    while largest < 0.1 && decimal_places < MAX_DECIMAL_PLACES {
        largest *= 10.0;
        decimal_places += 1;
    }
    decimal_places
}
