//! Infers the shape of an expression before evaluation, or reports a shape error.

use super::lex::TRANSPOSE_HELP;
use super::{Expr, Message, Node, NodeKind, Operation, SymbolId, TextError};
use crate::math::{Number, Scalar, Shape};

impl Expr {
    pub fn infer_shape(&self, shape_of: &dyn Fn(SymbolId) -> Shape) -> Result<Shape, TextError> {
        self.0.root.infer_shape(shape_of)
    }
}

impl Node {
    pub(super) fn infer_shape(
        &self,
        shape_of: &dyn Fn(SymbolId) -> Shape,
    ) -> Result<Shape, TextError> {
        let (operation, arguments) = match &self.kind {
            NodeKind::Literal(_) => return Ok(Shape::Number),
            NodeKind::Symbol(symbol) => return Ok(shape_of(*symbol)),
            NodeKind::Apply(operation, arguments) => (*operation, arguments),
        };
        let shapes = arguments.iter().map(|node| node.infer_shape(shape_of));
        let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
        let is_literal = |node: &Self, size| node.kind == NodeKind::Literal(Number::from_i32(size));
        let shape = match (operation, &**arguments) {
            (Operation::Identity, [size]) if is_literal(size, 3) => Some(Shape::Matrix3),
            (Operation::Identity, [size]) if is_literal(size, 4) => Some(Shape::Matrix4),
            _ => operation.infer_result_shape(&shapes),
        };
        shape.ok_or_else(|| {
            TextError::new(self.span.clone(), operation.describe_shape_error(&shapes))
        })
    }
}

impl Operation {
    #[expect(
        clippy::unnested_or_patterns,
        reason = "one shape rule per line keeps the match tabular"
    )]
    fn infer_result_shape(self, shapes: &[Shape]) -> Option<Shape> {
        use Operation as Op;
        use Shape::{Boolean, Matrix3, Matrix4, Number, Vector3, Vector4};
        if shapes.contains(&Boolean) {
            let is_logical = matches!(
                (self, shapes),
                (Op::And | Op::Or, [Boolean, Boolean]) | (Op::Not, [Boolean])
            );
            return is_logical.then_some(Boolean);
        }
        let all_have_shape = |expected| shapes.iter().all(|&shape| Some(shape) == expected);
        Some(match (self, shapes) {
            (Op::Add | Op::Subtract, &[left, right]) if left == right => left,
            (Op::Multiply, &[Number, shape] | &[shape, Number])
            | (Op::Divide, &[shape, Number])
            | (Op::Negate, &[shape])
            | (Op::Normalize, &[shape @ (Vector3 | Vector4)])
            | (Op::Power, &[shape @ (Number | Matrix3 | Matrix4), Number])
            | (Op::Transpose | Op::Inverse, &[shape @ (Matrix3 | Matrix4)])
            | (Op::Multiply, &[Matrix3, shape @ (Vector3 | Matrix3)])
            | (Op::Multiply, &[Matrix4, shape @ (Vector4 | Matrix4)])
            | (Op::Multiply, &[shape @ Vector3, Matrix3] | &[shape @ Vector4, Matrix4]) => shape,
            (Op::Equal, [left, right]) if left == right => Boolean,
            (Op::Less | Op::AtMost | Op::Greater | Op::AtLeast, [Number, Number])
            | (Op::Parallel | Op::Perpendicular, [Vector3, Vector3]) => Boolean,
            (Op::Rotation, [Vector3, Number]) | (Op::Scale, [Number | Vector3]) => Matrix3,
            (Op::Outer, [left, right]) if left == right => {
                Shape::from_matrix_size(left.row_count()).filter(|_| left.is_vector())?
            }
            (Op::Min | Op::Max, [_, _, ..]) if all_have_shape(Some(Number)) => Number,
            (Op::Tuple, _) if all_have_shape(Some(Number)) => {
                Shape::from_vector_size(shapes.len())?
            }
            (Op::Rows | Op::Columns, _)
                if all_have_shape(Shape::from_vector_size(shapes.len())) =>
            {
                Shape::from_matrix_size(shapes.len())?
            }
            (Op::Entry(0..3), [Vector3])
            | (Op::Entry(_), [Vector4])
            | (Op::Pi, [])
            | (Op::Pick(_) | Op::Atan2, [Number, Number])
            | (Op::Dot, [Vector3, Vector3] | [Vector4, Vector4])
            | (Op::Norm, [Vector3 | Vector4])
            | (Op::Det, [Matrix3 | Matrix4])
            | (Op::Sqrt | Op::Abs | Op::Sin | Op::Cos | Op::Tan | Op::Asin | Op::Acos, [Number])
            | (Op::Radians | Op::Degrees, [Number]) => Number,
            (Op::Cross, [Vector3, Vector3])
            | (Op::Xyz, [Vector4])
            | (Op::Row | Op::Column, [Matrix3, Number]) => Vector3,
            (Op::Point | Op::Direction, [Vector3]) | (Op::Row | Op::Column, [Matrix4, Number]) => {
                Vector4
            }
            (Op::Affine | Op::RowAffine, [Matrix3, Vector3]) | (Op::Translation, [Vector3]) => {
                Matrix4
            }
            _ => return None,
        })
    }

    fn describe_shape_error(self, shapes: &[Shape]) -> Message {
        let shape_names: Vec<_> = shapes.iter().map(Shape::to_string).collect();
        let actual = if shape_names.is_empty() {
            "nothing".into()
        } else {
            shape_names.join(" and ")
        };
        if let Some((name, expected)) = self.get_signature() {
            return format!("{name} takes {expected}, but has {actual}").into();
        }
        let help = match (self, shapes) {
            (Self::And | Self::Or | Self::Not, _) => "it takes conditions, such as t.z < 0",
            (_, _) if shapes.contains(&Shape::Boolean) => "join conditions with `and` or `or`",
            (Self::Tuple, _) if shapes.iter().all(|&shape| shape == Shape::Number) => {
                let count = shapes.len();
                let description = format!("a vector has three or four entries, not {count}");
                let help = match count {
                    2 => {
                        "for a point in the plane, add a 0; for one number, write its decimals with a point"
                    }
                    _ => "write decimals with a point",
                };
                return Message::new(description, help);
            }
            (Self::Tuple, _) => "a vector holds numbers; make a matrix with rows(…)",
            (
                Self::Multiply,
                [Shape::Matrix4, Shape::Vector3] | [Shape::Vector3, Shape::Matrix4],
            ) => "say which the vector is: point(…) or direction(…)",
            (Self::Multiply, [left, right]) if left.is_vector() && right.is_vector() => {
                "use dot(…) or cross(…)"
            }
            (Self::Multiply, _) => "the sizes must agree; affine(…) makes a 3×3 into a 4×4",
            (Self::Add | Self::Subtract | Self::Equal, _) => {
                "both operands must have the same shape"
            }
            (Self::Entry(_), _) => "only a vector has entries, and .w needs four; use row(M, 1).x",
            (Self::Power, [base, _]) if base.is_matrix() => TRANSPOSE_HELP,
            _ => "this takes numbers",
        };
        Message::new(format!("this operation is not defined for {actual}"), help)
    }
}
