//! Converts a lesson's own definitions and mistakes to the convention that the student selects.

use std::sync::Arc;

use crate::derivation::{Change, Convention, Mistake, SymbolTable};
use crate::expr::{Expr, Operation};
use crate::math::Shape;

impl SymbolTable {
    /// Returns the table of `convention`, followed by the definitions that this table adds to the
    /// default convention's.
    pub fn convert_to(&self, convention: &Convention) -> Arc<Self> {
        let mut table = convention.symbol_table.clone();
        for symbol in self.iter_symbols().skip(table.iter_symbols().len()) {
            let mut definition = self[symbol].clone();
            let formulas = std::iter::once(&mut definition.formula)
                .chain(&mut definition.alternative)
                .chain(&mut definition.hand_formula);
            for formula in formulas {
                *formula = self.convert_formula(formula, convention);
            }
            Arc::make_mut(&mut table).push(definition);
        }
        table
    }

    /// Converts `mistake`, whose formulas are written against this table, to `convention`.
    pub(super) fn convert_mistake(&self, mistake: &Mistake, convention: &Convention) -> Mistake {
        let replacements = mistake.get_replacements().iter();
        let converted = replacements
            .map(|(symbol, formula)| (*symbol, self.convert_formula(formula, convention)));
        Mistake {
            change: Change::Definitions(converted.collect()),
            ..mistake.clone()
        }
    }

    fn convert_formula(&self, formula: &Expr, convention: &Convention) -> Expr {
        if convention.roles.has_row_vectors {
            self.transpose_formula(formula)
        } else {
            formula.clone()
        }
    }

    /// Rewrites `formula` for row vectors: every matrix is transposed, and every number and vector
    /// keeps its value.
    fn transpose_formula(&self, formula: &Expr) -> Expr {
        use Operation as Op;
        let Some((operation, operands)) = formula.as_operation() else {
            return formula.clone();
        };
        let has_matrix = operands.iter().any(|operand| {
            let shape = operand.infer_shape(&|symbol| self[symbol].shape);
            shape.is_ok_and(Shape::is_matrix)
        });
        let operands = operands
            .iter()
            .map(|operand| self.transpose_formula(operand));
        match operation {
            Op::Multiply if has_matrix => Expr::from_operation(operation, operands.rev()),
            Op::Rows => Expr::from_operation(Op::Columns, operands),
            Op::Columns => Expr::from_operation(Op::Rows, operands),
            Op::Row => Expr::from_operation(Op::Column, operands),
            Op::Column => Expr::from_operation(Op::Row, operands),
            Op::Affine => Expr::from_operation(Op::RowAffine, operands),
            Op::RowAffine => Expr::from_operation(Op::Affine, operands),
            Op::Translation | Op::Rotation => {
                Expr::from_operation(Op::Transpose, [Expr::from_operation(operation, operands)])
            }
            _ => Expr::from_operation(operation, operands),
        }
    }
}
