//! Evaluates a shape-checked expression over any `Scalar` type.

use std::borrow::Borrow;
use std::f64::consts::PI;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use super::{Expr, Node, NodeKind, Operation, SymbolId};
use crate::math::{Scalar, Shape, Value};

const MAX_POWER: i32 = 64;

/// The reason that evaluation failed for the current inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EvalError {
    #[error("division by zero")]
    DivisionByZero,
    #[error("division by zero: a zero vector has no direction to normalize")]
    ZeroVector,
    #[error("the root of a negative number")]
    NegativeRoot,
    #[error("the inverse of a singular matrix")]
    Singular,
    #[error("asin or acos of a number outside −1 to 1")]
    AngleDomain,
    #[error("a row or column that the matrix does not have; they are counted from 1")]
    IndexOutOfRange,
    #[error("a pick whose bounds are not integers with the lower bound first")]
    InvalidPickRange,
    #[error("a power past the limit of ±{MAX_POWER}, or a matrix to a fractional power")]
    InvalidExponent,
    #[error("a number that overflows the floating-point range")]
    Overflow,
    #[error("a value that is defined in terms of itself")]
    Circular,
}

/// Resolves symbols to values during evaluation.
pub trait Scope<S> {
    fn get_value(&self, symbol: SymbolId) -> Result<Value<S>, EvalError>;

    fn seed(&self) -> u64 {
        0
    }
}

/// The empty scope, for expressions that contain no symbols.
impl<S> Scope<S> for () {
    fn get_value(&self, _: SymbolId) -> Result<Value<S>, EvalError> {
        Err(EvalError::Circular)
    }
}

/// Derives a seed for `purpose` from `seed` with FNV-1a, which is the same on every platform.
pub fn derive_seed(seed: u64, purpose: &str) -> u64 {
    let bytes = seed.to_le_bytes().into_iter().chain(purpose.bytes());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

impl Expr {
    pub fn evaluate<S: Scalar>(&self, scope: &impl Scope<S>) -> Result<Value<S>, EvalError> {
        self.0.root.evaluate(scope)
    }
}

impl Node {
    pub(super) fn evaluate<S: Scalar>(&self, scope: &dyn Scope<S>) -> Result<Value<S>, EvalError> {
        let (operation, nodes) = match &self.kind {
            NodeKind::Literal(number) => return Ok(Value::from_scalar(S::from_number(number))),
            NodeKind::Symbol(symbol) => return scope.get_value(*symbol),
            NodeKind::Apply(operation, nodes) => (*operation, &**nodes),
        };
        let apply = |arguments: &[Value<S>]| operation.apply_checked(arguments, scope.seed());
        match nodes {
            [operand] => apply(&[operand.evaluate(scope)?]),
            [left, right] => match (operation, left.evaluate(scope)?) {
                // Short-circuit, because `left` may guard `right` against a division by zero.
                (Operation::And, left) if left.is_zero() => Ok(left),
                (Operation::Or, left) if !left.is_zero() => Ok(left),
                (_, left) => apply(&[left, right.evaluate(scope)?]),
            },
            [x, y, z] => apply(&[x.evaluate(scope)?, y.evaluate(scope)?, z.evaluate(scope)?]),
            _ => {
                let arguments = nodes.iter().map(|node| node.evaluate(scope));
                apply(&arguments.collect::<Result<Vec<_>, _>>()?)
            }
        }
    }
}

/// A node with its value and those of all its descendants, each of which is evaluated once.
pub struct EvaluatedNode<S> {
    pub(super) node: Node,
    pub(super) value: Value<S>,
    pub(super) operands: Vec<Self>,
}

impl<S: Scalar> EvaluatedNode<S> {
    /// Unlike [`Expr::evaluate`], does not short-circuit.
    pub fn new(expr: &Expr, scope: &dyn Scope<S>) -> Result<Self, EvalError> {
        Self::from_node(&expr.0.root, scope)
    }

    pub(super) fn from_node(node: &Node, scope: &dyn Scope<S>) -> Result<Self, EvalError> {
        let mut operands = Vec::new();
        let value = if let NodeKind::Apply(operation, nodes) = &node.kind {
            for node in &**nodes {
                operands.push(Self::from_node(node, scope)?);
            }
            let values = Vec::from_iter(operands.iter().map(|operand| &operand.value));
            operation.apply_checked(&values, scope.seed())?
        } else {
            node.evaluate(scope)?
        };
        Ok(Self {
            node: node.clone(),
            value,
            operands,
        })
    }
}

impl Operation {
    /// Like [`Self::apply_to`], but fails if the result is not finite.
    pub(super) fn apply_checked<S: Scalar>(
        self,
        arguments: &[impl Borrow<Value<S>>],
        seed: u64,
    ) -> Result<Value<S>, EvalError> {
        let result = self.apply_to(arguments, seed);
        match &result {
            Ok(value) if !value.is_finite() => Err(EvalError::Overflow),
            _ => result,
        }
    }

    /// `seed` determines the result of a `pick`.
    pub fn apply_to<S: Scalar>(
        self,
        arguments: &[impl Borrow<Value<S>>],
        seed: u64,
    ) -> Result<Value<S>, EvalError> {
        if arguments.is_empty() {
            return Ok(Value::from_scalar(S::from_f64(PI)));
        }
        let argument = |index: usize| -> &Value<S> { arguments[index].borrow() };
        let (first, second) = (argument(0), argument(usize::from(arguments.len() > 1)));
        let (x, y, number) = (first.as_scalar(), second.as_scalar(), Value::from_scalar);

        // Numbers that are equal are not also less or greater.
        let difference = || {
            if Self::Equal.holds_for(first, second) {
                0.0
            } else {
                first.minus(second).as_scalar().to_f64()
            }
        };
        let matrix_shape = Shape::from_matrix_size(arguments.len()).unwrap_or(Shape::Matrix4);
        Ok(match self {
            Self::Add => first.plus(second),
            Self::Subtract => first.minus(second),
            Self::Multiply if first.shape() == Shape::Number => second.scale_by(x),
            Self::Multiply if second.shape() == Shape::Number => first.scale_by(y),
            Self::Multiply if first.shape().is_vector() => second.transpose().times(first),
            Self::Multiply => first.times(second),
            Self::Divide => first.scale_by(&y.reciprocal().ok_or(EvalError::DivisionByZero)?),
            Self::Power => compute_power(first, y)?,
            Self::Negate => first.map(|entry| -entry.clone()),
            Self::Less => Value::from_bool(difference() < 0.0),
            Self::AtMost => Value::from_bool(difference() <= 0.0),
            Self::Greater => Value::from_bool(difference() > 0.0),
            Self::AtLeast => Value::from_bool(difference() >= 0.0),
            Self::Equal | Self::Parallel | Self::Perpendicular => {
                Value::from_bool(self.holds_for(first, second))
            }
            Self::And | Self::Or => second.clone(),
            Self::Not => Value::from_bool(first.is_zero()),
            Self::Rotation => build_rotation(first, y.to_f64())?,
            Self::RowAffine => build_affine(&first.transpose(), second).transpose(),
            Self::Cross => first.cross(second),
            Self::Outer => build_outer_product(first, second),
            Self::Scale => build_scaling(first),
            Self::Min | Self::Max => self.select_extreme(first, (1..arguments.len()).map(argument)),
            Self::Normalize => normalize_vector(first)?,
            Self::Transpose => first.transpose(),
            Self::Inverse => first.inverse().ok_or(EvalError::Singular)?,
            Self::Identity if *x == S::from_i32(3) => Value::identity(Shape::Matrix3),
            Self::Identity => Value::identity(Shape::Matrix4),
            Self::Tuple => {
                let shape = Shape::from_vector_size(arguments.len()).unwrap_or(Shape::Vector4);
                Value::from_fn(shape, |row, _| argument(row).as_scalar().clone())
            }
            Self::Rows => Value::from_fn(matrix_shape, |i, j| argument(i)[(j, 0)].clone()),
            Self::Columns => Value::from_fn(matrix_shape, |i, j| argument(j)[(i, 0)].clone()),
            Self::Row => extract_column(&first.transpose(), y)?,
            Self::Column => extract_column(first, y)?,
            Self::Affine => build_affine(first, second),
            Self::Translation => build_affine(&Value::identity(Shape::Matrix3), first),
            Self::Point => first
                .resize_to(Shape::Vector4)
                .add_to_entry((3, 0), S::one()),
            Self::Direction => first.resize_to(Shape::Vector4),
            Self::Xyz => first.resize_to(Shape::Vector3),
            Self::Pi => unreachable!("pi has no arguments"),
            Self::Entry(index) => number(first[(index, 0)].clone()),
            Self::Dot => number(first.dot(second)),
            Self::Norm => number(first.norm()),
            Self::Det => number(first.determinant()),
            Self::Sqrt => number(x.sqrt().ok_or(EvalError::NegativeRoot)?),
            Self::Abs => number(x.clone().negate_if(x.to_f64() < 0.0)),
            Self::Sin => number(compute_sine(x.to_f64())),
            Self::Cos => number(compute_cosine(x.to_f64())),
            Self::Tan => {
                let secant = compute_cosine::<S>(x.to_f64()).reciprocal();
                number(compute_sine::<S>(x.to_f64()) * secant.ok_or(EvalError::DivisionByZero)?)
            }
            Self::Asin => number(S::from_f64(clamp_to_unit_range(x.to_f64())?.asin())),
            Self::Acos => number(S::from_f64(clamp_to_unit_range(x.to_f64())?.acos())),
            Self::Atan2 => number(S::from_f64(x.to_f64().atan2(y.to_f64()))),
            Self::Radians => number(S::from_f64(x.to_f64().to_radians())),
            Self::Degrees => {
                let degrees = x.to_f64().to_degrees();
                number(round_if_near_integer(degrees).map_or(S::from_f64(degrees), S::from_i32))
            }
            Self::Pick(stream_id) => {
                let integer = sample_integer(x, y, seed, stream_id);
                number(S::from_i32(integer.ok_or(EvalError::InvalidPickRange)?))
            }
        })
    }

    /// Returns the least of the numbers `first` and `rest` for `Min`, and otherwise the greatest.
    fn select_extreme<'a, S: Scalar>(
        self,
        first: &'a Value<S>,
        rest: impl Iterator<Item = &'a Value<S>>,
    ) -> Value<S> {
        let mut extreme = first;
        for other in rest {
            if (other.minus(extreme).as_scalar().to_f64() < 0.0) == (self == Self::Min) {
                extreme = other;
            }
        }
        extreme.clone()
    }
}

fn normalize_vector<S: Scalar>(vector: &Value<S>) -> Result<Value<S>, EvalError> {
    Ok(vector.scale_by(&vector.norm().reciprocal().ok_or(EvalError::ZeroVector)?))
}

/// Clamps a sine or a cosine that only floating-point error puts outside −1 to 1.
fn clamp_to_unit_range(ratio: f64) -> Result<f64, EvalError> {
    if ratio.abs() > 1.0 + 1e-12 {
        return Err(EvalError::AngleDomain);
    }
    Ok(ratio.clamp(-1.0, 1.0))
}

/// Applies Rodrigues' formula. A positive `angle` is counterclockwise, seen from the tip of `axis`.
fn build_rotation<S: Scalar>(axis: &Value<S>, angle: f64) -> Result<Value<S>, EvalError> {
    let unit = normalize_vector(axis)?;
    let (sin, cos) = (compute_sine::<S>(angle), compute_cosine::<S>(angle));
    let rotated_basis = [0, 1, 2].map(|index| {
        let vector = Value::from_integer_vector(nalgebra::Vector3::ith(index, 1));
        let projection = unit.scale_by(&unit.dot(&vector));
        projection
            .plus(&vector.minus(&projection).scale_by(&cos))
            .plus(&unit.cross(&vector).scale_by(&sin))
    });
    Operation::Columns.apply_to(&rotated_basis, 0)
}

fn build_outer_product<S: Scalar>(left: &Value<S>, right: &Value<S>) -> Value<S> {
    let shape = Shape::from_matrix_size(left.shape().row_count()).unwrap_or(Shape::Matrix4);
    Value::from_fn(shape, |i, j| left[(i, 0)].clone() * right[(j, 0)].clone())
}

/// Builds the diagonal matrix of `factors`: a vector, or one number for all three axes.
fn build_scaling<S: Scalar>(factors: &Value<S>) -> Value<S> {
    let last_index = factors.shape().row_count() - 1;
    Value::from_fn(Shape::Matrix3, |row, column| {
        if row == column {
            factors.get_entry(row.min(last_index), 0).clone()
        } else {
            S::zero()
        }
    })
}

fn round_if_near_integer(value: f64) -> Option<i32> {
    num_traits::cast(value.round()).filter(|&integer: &i32| {
        (value - f64::from(integer)).abs() <= 1e-13 * f64::from(integer).abs()
    })
}

fn sample_integer<S: Scalar>(low: &S, high: &S, seed: u64, stream_id: u64) -> Option<i32> {
    let low = round_if_near_integer(low.to_f64())?;
    let high = round_if_near_integer(high.to_f64())?;
    let count = u64::try_from(i64::from(high) - i64::from(low)).ok()? + 1;
    let offset = Pcg32::new(seed, stream_id).next_u64() % count;
    low.checked_add_unsigned(offset.try_into().ok()?)
}

fn extract_column<S: Scalar>(matrix: &Value<S>, number: &S) -> Result<Value<S>, EvalError> {
    let size = matrix.shape().row_count();
    let shape = Shape::from_vector_size(size).unwrap_or(Shape::Vector4);
    let column = round_if_near_integer(number.to_f64())
        .and_then(|integer| usize::try_from(integer).ok()?.checked_sub(1))
        .filter(|&column| column < size)
        .ok_or(EvalError::IndexOutOfRange)?;
    Ok(Value::from_fn(shape, |row, _| {
        matrix[(row, column)].clone()
    }))
}

fn build_affine<S: Scalar>(linear: &Value<S>, translation: &Value<S>) -> Value<S> {
    Value::from_fn(Shape::Matrix4, |row, column| match (row, column) {
        (3, 3) => S::one(),
        (_, 3) => translation[(row, 0)].clone(),
        _ => linear[(row, column)].clone(),
    })
}

fn compute_power<S: Scalar>(base: &Value<S>, exponent: &S) -> Result<Value<S>, EvalError> {
    let exponent = exponent.to_f64();
    let is_matrix = base.shape().is_matrix();
    let integer = round_if_near_integer(exponent);
    if exponent.abs() > MAX_POWER.into() || (is_matrix && integer.is_none()) {
        return Err(EvalError::InvalidExponent);
    }
    let Some(integer) = integer else {
        let root = base.as_scalar().sqrt().ok_or(EvalError::NegativeRoot)?;
        if let Some(doubled_exponent) = round_if_near_integer(2.0 * exponent) {
            return compute_power(&Value::from_scalar(root), &S::from_i32(doubled_exponent));
        }
        let power = base.as_scalar().to_f64().powf(exponent);
        return Ok(Value::from_scalar(S::from_f64(power)));
    };
    let factor = match integer {
        0.. => base.clone(),
        _ if is_matrix => base.inverse().ok_or(EvalError::Singular)?,
        _ => base.inverse().ok_or(EvalError::DivisionByZero)?,
    };
    let identity = Value::identity(base.shape());
    Ok((0..integer.abs()).fold(identity, |product, _| product.times(&factor)))
}

/// Computes the sine of `angle` in radians, exactly at multiples of 15°, which textbooks use.
fn compute_sine<S: Scalar>(angle: f64) -> S {
    let Some(steps) = round_if_near_integer(angle / PI * 12.0) else {
        return S::from_f64(angle.sin());
    };
    let root = |square| S::from_i32(square).sqrt().unwrap_or_else(S::zero);
    let within_half_turn = steps.rem_euclid(12);
    let scaled_sine = match within_half_turn.min(12 - within_half_turn) {
        0 => S::zero(),
        1 => root(6) - root(2),
        2 => root(4),
        3 => root(8),
        4 => root(12),
        5 => root(6) + root(2),
        _ => root(16),
    };
    let magnitude = scaled_sine * S::from_i32(4).reciprocal().unwrap_or_else(S::zero);
    magnitude.negate_if(steps.rem_euclid(24) >= 12)
}

fn compute_cosine<S: Scalar>(angle: f64) -> S {
    compute_sine(angle + PI / 2.0)
}
