//! Traces one entry of an expression to the entry it copies, or to the arithmetic that computes it.

use super::{Expr, NodeKind, Operation, SymbolId};
use crate::math::{Cell, Notation, Operator, Shape};

/// The origin of an entry that is copied rather than computed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EntrySource<T> {
    Constant(u8),
    /// An operand index or symbol, the cell within it, and whether the entry is negated.
    Entry(T, Cell, bool),
}

impl Operation {
    /// Returns the source of `cell`, or `None` unless this operation only rearranges entries.
    pub fn find_entry_source(self, cell @ (row, column): Cell) -> Option<EntrySource<usize>> {
        let from = |operand, cell| EntrySource::Entry(operand, cell, false);
        let identity = EntrySource::Constant((row == column).into());
        Some(match (self, cell) {
            (Self::Negate, _) => EntrySource::Entry(0, cell, true),
            (Self::Transpose, _) => from(0, (column, row)),
            (Self::Tuple, _) => from(row, (0, 0)),
            (Self::Rows, _) => from(row, (column, 0)),
            (Self::Columns, _) => from(column, (row, 0)),
            (Self::Entry(index), _) => from(0, (index, 0)),
            (Self::Affine, (..3, 3)) => from(1, (row, 0)),
            (Self::RowAffine, (3, ..3)) => from(1, (column, 0)),
            (Self::Translation, (..3, 3)) => from(0, (row, 0)),
            (Self::RowAffine, (..3, ..3))
            | (Self::Affine | Self::Point | Self::Direction | Self::Xyz, (..3, _)) => from(0, cell),
            (Self::Affine | Self::RowAffine | Self::Translation | Self::Identity, _) => identity,
            (Self::Point | Self::Direction, _) => {
                EntrySource::Constant((self == Self::Point).into())
            }
            _ => return None,
        })
    }

    /// Formats the arithmetic of `cell` from the entries that `operand` returns. Returns `None` if
    /// the formula would be too long to read, as for an inverse.
    pub(super) fn format_entry(
        self,
        shapes: &[Shape],
        cell @ (row, column): Cell,
        operand: &dyn Fn(usize, Cell) -> Option<Notation>,
    ) -> Option<Notation> {
        let size = shapes.first().map_or(1, |shape| shape.row_count());
        let product =
            |left, right| Some(operand(0, left)?.join(Operator::Times, operand(1, right)?));
        let sum = |term: &dyn Fn(usize) -> Option<Notation>| {
            (1..size).try_fold(term(0)?, |sum, k| Some(sum.join(Operator::Plus, term(k)?)))
        };
        let square = |k| Some(operand(0, (k, 0))?.raise_to(Notation::Digits("2".into())));
        let length = || Some(Notation::Root(sum(&square)?.into()));
        match (self, self.find_entry_source(cell)) {
            (_, Some(EntrySource::Constant(digit))) => Some(Notation::Digits(digit.to_string())),
            (_, Some(EntrySource::Entry(index, cell, false))) => operand(index, cell),
            (Self::Cross, _) => {
                let (j, k) = (((row + 1) % 3, 0), ((row + 2) % 3, 0));
                Some(product(j, k)?.join(Operator::Minus, product(k, j)?))
            }
            (Self::Outer, _) => product((row, 0), (column, 0)),
            (Self::Scale, _) if row == column => operand(0, (row.min(size - 1), 0)),
            (Self::Scale, _) => Some(Notation::Digits("0".into())),
            (Self::Dot, _) => sum(&|k| product((k, 0), (k, 0))),
            (Self::Norm, _) => length(),
            (Self::Normalize, _) => Some(operand(0, cell)?.divide_by(length()?)),
            (Self::Multiply, _) if shapes[0].is_vector() && shapes[1].is_matrix() => {
                sum(&|k| product((k, 0), (k, row)))
            }
            (Self::Multiply, _) if !shapes.contains(&Shape::Number) => {
                sum(&|k| product((row, k), (k, column)))
            }
            (Self::Power | Self::Inverse | Self::Det, _) if size > 1 => None,
            (Self::Row | Self::Column | Self::Rotation, _) => None,
            _ => {
                let format_operand = |index: usize| match shapes[index] {
                    Shape::Number => operand(index, (0, 0)),
                    _ => operand(index, cell),
                };
                let operands: Option<_> = (0..shapes.len()).map(format_operand).collect();
                Some(self.format_notation(operands?))
            }
        }
    }
}

impl Expr {
    /// Returns the source from which `cell` is copied, or `None` if it is computed.
    pub fn find_entry_source(&self, mut cell: Cell) -> Option<EntrySource<SymbolId>> {
        let (mut node, mut is_negated) = (&self.0.root, false);
        loop {
            match &node.kind {
                NodeKind::Literal(_) => return None,
                NodeKind::Symbol(symbol) => {
                    return Some(EntrySource::Entry(*symbol, cell, is_negated));
                }
                NodeKind::Apply(operation, operands) => match operation.find_entry_source(cell)? {
                    EntrySource::Constant(digit) => return Some(EntrySource::Constant(digit)),
                    EntrySource::Entry(index, operand_cell, negates) => {
                        (node, cell, is_negated) =
                            (&operands[index], operand_cell, is_negated ^ negates);
                    }
                },
            }
        }
    }

    /// Formats the arithmetic of `cell`. `format_leaf` formats each entry of a symbol.
    pub fn format_entry(
        &self,
        cell: Cell,
        shape_of: &dyn Fn(SymbolId) -> Shape,
        format_leaf: &dyn Fn(SymbolId, Cell) -> Option<Notation>,
    ) -> Option<Notation> {
        match &self.0.root.kind {
            NodeKind::Literal(number) => Some(number.to_notation()),
            NodeKind::Symbol(symbol) => format_leaf(*symbol, cell),
            NodeKind::Apply(..) => {
                let (operation, operands) = self.as_operation()?;
                let infer_shape = |operand: &Self| operand.infer_shape(shape_of).ok();
                let shapes: Option<Vec<_>> = operands.iter().map(infer_shape).collect();
                operation.format_entry(&shapes?, cell, &|index, cell| {
                    operands[index].format_entry(cell, shape_of, format_leaf)
                })
            }
        }
    }
}
