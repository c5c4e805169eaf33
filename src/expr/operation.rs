//! The operators and functions of the expression language, with their names and signatures.

use std::mem::discriminant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Negate,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Parallel,
    Perpendicular,
    And,
    Or,
    Not,
    Tuple,
    Entry(usize),
    Pi,
    /// Holds the RNG stream id that distinguishes this `pick` from the others in the lesson.
    Pick(u64),
    Dot,
    Cross,
    Outer,
    Norm,
    Normalize,
    Sqrt,
    Abs,
    Min,
    Max,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan2,
    Radians,
    Degrees,
    Transpose,
    Inverse,
    Det,
    Identity,
    Rows,
    Columns,
    Row,
    Column,
    Affine,
    RowAffine,
    Translation,
    Rotation,
    Scale,
    Point,
    Direction,
    Xyz,
}

const VECTOR_LIST: &str = "three vectors of three, or four of four";
const MATRIX_AND_INDEX: &str = "a matrix and a number, counted from 1";
const MATRIX_AND_VECTOR: &str = "a 3×3 matrix and a vector of three";
const AXIS_AND_ANGLE: &str = "an axis of three and an angle in radians";

impl Operation {
    /// Each function, its name, and the description of its parameters for error messages.
    pub const FUNCTIONS: [(Self, &str, &str); 36] = [
        (Self::Dot, "dot", "two vectors of one size"),
        (Self::Cross, "cross", "two vectors of three"),
        (Self::Outer, "outer", "two vectors of one size"),
        (Self::Norm, "norm", "one vector"),
        (Self::Normalize, "normalize", "one vector"),
        (Self::Sqrt, "sqrt", "one number"),
        (Self::Abs, "abs", "one number"),
        (Self::Min, "min", "two or more numbers"),
        (Self::Max, "max", "two or more numbers"),
        (Self::Sin, "sin", "one number, in radians"),
        (Self::Cos, "cos", "one number, in radians"),
        (Self::Tan, "tan", "one number, in radians"),
        (Self::Asin, "asin", "one number"),
        (Self::Acos, "acos", "one number"),
        (Self::Atan2, "atan2", "two numbers, y and then x"),
        (Self::Parallel, "parallel", "two vectors of three"),
        (Self::Perpendicular, "perpendicular", "two vectors of three"),
        (Self::Radians, "radians", "one number"),
        (Self::Degrees, "degrees", "one number"),
        (Self::Transpose, "transpose", "one matrix"),
        (Self::Inverse, "inverse", "one matrix"),
        (Self::Det, "det", "one matrix"),
        (Self::Identity, "identity", "the size, written as 3 or 4"),
        (Self::Rows, "rows", VECTOR_LIST),
        (Self::Columns, "columns", VECTOR_LIST),
        (Self::Row, "row", MATRIX_AND_INDEX),
        (Self::Column, "column", MATRIX_AND_INDEX),
        (Self::Affine, "affine", MATRIX_AND_VECTOR),
        (Self::RowAffine, "row_affine", MATRIX_AND_VECTOR),
        (Self::Translation, "translation", "one vector of three"),
        (Self::Rotation, "rotation", AXIS_AND_ANGLE),
        (Self::Scale, "scale", "one number, or a vector of three"),
        (Self::Point, "point", "one vector of three"),
        (Self::Direction, "direction", "one vector of three"),
        (Self::Xyz, "xyz", "one vector of four"),
        (Self::Pick(0), "pick", "two integers, the lower bound first"),
    ];

    /// Each infix operator, its token and its precedence.
    pub(super) const INFIX_OPERATORS: [(Self, &str, u8); 11] = [
        (Self::Or, "or", 0),
        (Self::And, "and", 1),
        (Self::Equal, "==", 3),
        (Self::Less, "<", 3),
        (Self::AtMost, "<=", 3),
        (Self::Greater, ">", 3),
        (Self::AtLeast, ">=", 3),
        (Self::Add, "+", 4),
        (Self::Subtract, "-", 4),
        (Self::Multiply, "*", 5),
        (Self::Divide, "/", 5),
    ];

    pub const COMPONENT_NAMES: [&str; 4] = ["x", "y", "z", "w"];

    pub fn from_function_name(name: &str) -> Option<Self> {
        let mut functions = Self::FUNCTIONS.into_iter();
        functions.find_map(|(operation, other, _)| (other == name).then_some(operation))
    }

    /// Returns the name and parameter description of a function, or `None` for an operator.
    pub(super) fn get_signature(self) -> Option<(&'static str, &'static str)> {
        Self::FUNCTIONS
            .into_iter()
            .find(|(other, ..)| discriminant(other) == discriminant(&self))
            .map(|(_, name, parameters)| (name, parameters))
    }

    /// Returns the index of the operand that is an angle in radians, if there is one.
    pub(super) fn get_angle_index(self) -> Option<usize> {
        match self {
            Self::Sin | Self::Cos | Self::Tan => Some(0),
            Self::Rotation => Some(1),
            _ => None,
        }
    }

    /// Whether the only operand is a vector, whose entries may then be passed as separate arguments.
    pub(super) fn takes_one_vector(self) -> bool {
        use Operation::{Direction, Norm, Normalize, Point, Scale, Translation, Xyz};
        [Point, Direction, Translation, Scale, Norm, Normalize, Xyz].contains(&self)
    }

    /// Whether the result is a subset of the first operand's entries.
    pub(super) fn is_selection(self) -> bool {
        matches!(self, Self::Entry(_) | Self::Row | Self::Column | Self::Xyz)
    }

    /// Whether this operation produces new digits, which a hand calculation would round.
    pub fn is_arithmetic(self) -> bool {
        let is_constructor = matches!(
            self,
            Self::Tuple
                | Self::Rows
                | Self::Columns
                | Self::Affine
                | Self::RowAffine
                | Self::Translation
                | Self::Scale
                | Self::Identity
                | Self::Point
                | Self::Direction
        );
        let keeps_digits = matches!(
            self,
            Self::Negate | Self::Abs | Self::Min | Self::Max | Self::Transpose | Self::Pick(_)
        );
        !(is_constructor || keeps_digits || self.is_selection())
    }
}
