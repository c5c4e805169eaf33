//! The ways in which students round a calculation, ordered by how unusual they are.

use crate::derivation::{Tape, TapeNode};
use crate::expr::Operation;
use crate::grading::rounding::{Digits, MIN_DECIMAL_PLACES, MIN_SIGNIFICANT_FIGURES};
use crate::grading::written_value::{WrittenValue, find_decimal_places};
use crate::math::{Cell, Float, Shape, Value};

/// A calculation may keep this many digits more than its result shows.
const MAX_GUARD_DIGITS: i32 = 3;
/// More working digits than this give the exact value, to any precision that is written by hand.
const MAX_WORKING_DIGITS: i32 = 10;
/// Moves an exact decimal tie, which binary floating point cannot represent, to one side.
const TIE_BIAS: f64 = 1e-7;

/// The kind of a value that a student may round.
#[derive(Clone, Copy)]
pub enum Site {
    /// A computed symbol, or a given value whose decimals do not end.
    Line,
    Length,
    /// A result inside a formula.
    Subexpression,
    /// An angle in radians, or a given decimal. These are usually used as they are.
    Input,
}

impl Site {
    pub fn from_node(node: &TapeNode) -> Option<Self> {
        Some(match node.operation {
            Some(Operation::Norm | Operation::Sqrt) => Self::Length,
            Some(Operation::Radians | Operation::Pi) => Self::Input,
            Some(operation) if !operation.is_arithmetic() => return None,
            Some(_) if node.is_named => Self::Line,
            Some(_) => Self::Subexpression,
            None => match find_decimal_places(&node.value) {
                Some(..=MIN_DECIMAL_PLACES) => return None,
                Some(_) => Self::Input,
                None => Self::Line,
            },
        })
    }
}

/// What may happen at one site: `None` keeps the value, and `Some` rounds it to that many digits
/// more than the strategy's own.
type Choices = &'static [Option<i32>];

const KEEP: Choices = &[None];
const ROUND: Choices = &[Some(0)];
const KEEP_OR_ROUND: Choices = &[None, Some(0)];
const MIXED: Choices = &[None, Some(-2), Some(2), Some(-1), Some(1), Some(0)];

/// The choices for each [`Site`], in its order, and the rarity of that pattern.
const SITE_PATTERNS: [([Choices; 4], usize); 11] = [
    ([ROUND, ROUND, KEEP, KEEP], 0),
    ([ROUND, ROUND, ROUND, KEEP], 0),
    ([KEEP, ROUND, KEEP, KEEP], 1),
    ([ROUND, KEEP, KEEP, KEEP], 0),
    ([ROUND, ROUND, ROUND, ROUND], 1),
    ([KEEP, KEEP, KEEP, ROUND], 1),
    ([ROUND, &[Some(-1)], KEEP, KEEP], 1),
    ([ROUND, &[Some(1)], KEEP, KEEP], 1),
    ([ROUND, &[Some(-2), Some(2)], KEEP, KEEP], 2),
    ([KEEP_OR_ROUND; 4], 1),
    ([MIXED, MIXED, KEEP_OR_ROUND, KEEP_OR_ROUND], 3),
];

#[derive(Clone, Copy)]
enum Direction {
    Nearest,
    /// Differs from `Nearest` only on a tie, as rounding half to even does.
    NearestTiesDown,
    TowardZero,
}

#[derive(Clone, Copy)]
enum Arithmetic {
    Plain,
    /// Each product is rounded before it is added.
    RoundedProducts,
    /// A vector is multiplied by the rounded reciprocal of its divisor, which keeps this many
    /// extra digits.
    RoundedReciprocal(i32),
}

#[derive(Clone, Copy)]
pub struct RoundingStrategy {
    digits: Digits,
    direction: Direction,
    arithmetic: Arithmetic,
    site_choices: &'static [Choices; 4],
}

/// Returns the strategies that could end in `written` and have `rarity`, which counts their departures
/// from rounding to the nearest at the precision of `written`.
pub fn list_rounding_strategies(written: &WrittenValue, rarity: usize) -> Vec<RoundingStrategy> {
    let list_counts = |min: i32, shown: i32| {
        let rate = move |count| usize::from(count != shown) + usize::from(count < shown - 1);
        let max = (shown + MAX_GUARD_DIGITS).min(MAX_WORKING_DIGITS);
        (min..=max).map(move |count| (count, rate(count)))
    };
    let decimal_places = written.get_decimal_places();
    let decimals = list_counts(MIN_DECIMAL_PLACES.into(), decimal_places.into())
        .map(|(count, rarity)| (Digits::Decimals(count), rarity));
    let figures = list_counts(MIN_SIGNIFICANT_FIGURES, written.significant_figures)
        .map(|(count, rarity)| (Digits::Figures(count), rarity + rarity.min(1)));
    let methods = [
        (Direction::Nearest, Arithmetic::Plain, 0),
        (Direction::TowardZero, Arithmetic::Plain, 1),
        (Direction::Nearest, Arithmetic::RoundedProducts, 1),
        (Direction::Nearest, Arithmetic::RoundedReciprocal(0), 2),
        (Direction::Nearest, Arithmetic::RoundedReciprocal(1), 2),
        (Direction::Nearest, Arithmetic::RoundedReciprocal(2), 1),
        (Direction::NearestTiesDown, Arithmetic::Plain, 2),
        (Direction::TowardZero, Arithmetic::RoundedProducts, 2),
    ];
    let mut strategies = Vec::new();
    for (digits, digits_rarity) in decimals.chain(figures) {
        for (direction, arithmetic, method_rarity) in methods {
            let patterns = SITE_PATTERNS.iter().filter(|(_, pattern_rarity)| {
                digits_rarity + method_rarity + pattern_rarity == rarity
            });
            strategies.extend(patterns.map(|(site_choices, _)| RoundingStrategy {
                digits,
                direction,
                arithmetic,
                site_choices,
            }));
        }
    }
    strategies
}

impl RoundingStrategy {
    /// Returns the roundings that a student with this strategy may choose from at `site`.
    pub fn get_choices(&self, site: Option<Site>) -> Choices {
        site.map_or(KEEP, |site| self.site_choices[site as usize])
    }

    pub fn round_value(&self, value: &Value<Float>, choice: Option<i32>) -> Value<Float> {
        match choice {
            Some(offset) => value.map(|entry| self.round_number(*entry, offset)),
            None => value.clone(),
        }
    }

    /// Evaluates the node of `tape` at `index` from `values`, with this strategy's arithmetic.
    pub fn evaluate_node(
        &self,
        tape: &Tape,
        index: usize,
        values: &[Value<Float>],
    ) -> Option<Value<Float>> {
        let node = &tape.nodes[index];
        let (Some(operation), [first, .., second] | [first @ second]) =
            (node.operation, &node.operands[..])
        else {
            return tape.evaluate_node(index, values);
        };
        let (left, right) = (&values[*first], &values[*second]);
        let by_strategy = match (self.arithmetic, operation) {
            (Arithmetic::RoundedProducts, _) => self.add_rounded_products(operation, left, right),
            (Arithmetic::RoundedReciprocal(offset), Operation::Divide)
                if left.shape().is_vector() =>
            {
                Some(left.scale_by(&self.round_number(Float(right.as_scalar().0.recip()), offset)))
            }
            _ => None,
        };
        by_strategy.or_else(|| tape.evaluate_node(index, values))
    }

    /// Returns `None` unless `operation` is a sum of products.
    fn add_rounded_products(
        &self,
        operation: Operation,
        left: &Value<Float>,
        right: &Value<Float>,
    ) -> Option<Value<Float>> {
        let multiply =
            |first: Cell, second: Cell| self.round_number(left[first] * right[second], 0);
        let size = left.shape().row_count();
        let sum = |term: &dyn Fn(usize) -> Float| Float((0..size).map(|k| term(k).0).sum());
        let dot = || sum(&|k| multiply((k, 0), (k, 0)));
        Some(match operation {
            Operation::Dot => Value::from_scalar(dot()),
            Operation::Norm => Value::from_scalar(Float(dot().0.sqrt())),
            Operation::Cross => Value::from_fn(Shape::Vector3, |row, _| {
                let (next, last) = (((row + 1) % 3, 0), ((row + 2) % 3, 0));
                multiply(next, last) - multiply(last, next)
            }),
            Operation::Multiply if left.shape().is_vector() && right.shape().is_matrix() => {
                Value::from_fn(left.shape(), |row, _| sum(&|k| multiply((k, 0), (k, row))))
            }
            Operation::Multiply if left.shape().is_matrix() && right.shape() != Shape::Number => {
                Value::from_fn(right.shape(), |i, j| sum(&|k| multiply((i, k), (k, j))))
            }
            _ => return None,
        })
    }

    fn round_number(&self, Float(number): Float, digits_offset: i32) -> Float {
        if number == 0.0 {
            return Float(0.0);
        }
        let ulp = self.digits.offset_by(digits_offset).compute_ulp(number);
        let bias = match self.direction {
            Direction::Nearest => 0.5 + TIE_BIAS,
            Direction::NearestTiesDown => 0.5 - TIE_BIAS,
            Direction::TowardZero => TIE_BIAS,
        };
        Float(((number.abs() / ulp + bias).floor() * ulp).copysign(number))
    }
}
