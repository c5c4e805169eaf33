//! Generates single edits of a formula, which model the ways a student may misremember it.

use std::sync::Arc;

use super::{EvalError, EvaluatedNode, Expr, Node, NodeKind, Operation, Scope, SymbolId};
use crate::math::{Number, Scalar, Shape, Value};

/// Ordered by descending likelihood, which breaks ties between edits with the same result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    /// Swaps the operands of a cross product, a matrix product or a subtraction.
    Swap,
    DropMinus,
    DropNormalize,
    DropTranspose,
    DropInverse,
    RowsForColumns,
    SinForCos,
    DegreesForRadians,
    PlusForMinus,
    DropTerm,
    DropFactor,
    AddTranspose,
    AddMinus,
    AddNormalize,
    AddInverse,
    OtherSymbol,
    OtherComponent,
}

impl Edit {
    /// Whether this edit is common enough that a generated instance should expose it.
    pub fn is_likely(self) -> bool {
        self <= Self::DegreesForRadians
    }

    /// Whether this edit changes at most the sign of the result.
    pub fn is_sign_change(self) -> bool {
        matches!(self, Self::Swap | Self::DropMinus | Self::AddMinus)
    }

    /// Returns the id stored in the progress log, and the description shown to the student.
    pub fn get_id_and_description(self) -> (&'static str, &'static str) {
        match self {
            Self::Swap => ("swapped", "the two are in the other order"),
            Self::DropMinus => ("minus-dropped", "a minus sign is lost"),
            Self::DropNormalize => ("not-normalized", "a vector is not divided by its length"),
            Self::DropTranspose => ("not-transposed", "a matrix is not transposed"),
            Self::DropInverse => ("not-inverted", "a matrix is not inverted"),
            Self::RowsForColumns => ("rows-for-columns", "rows and columns are exchanged"),
            Self::SinForCos => ("sin-for-cos", "sine and cosine are exchanged"),
            Self::DegreesForRadians => ("degrees-for-radians", "degrees and radians are mixed up"),
            Self::PlusForMinus => ("plus-for-minus", "a term has the wrong sign"),
            Self::DropTerm => ("term-left-out", "a term is left out"),
            Self::DropFactor => ("factor-left-out", "a factor is left out"),
            Self::AddTranspose => (
                "transposed",
                "a matrix is transposed, with its rows as columns",
            ),
            Self::AddMinus => ("negated", "a sign is reversed"),
            Self::AddNormalize => (
                "normalized",
                "a vector is normalized that should keep its length",
            ),
            Self::AddInverse => ("inverted", "a matrix is inverted, so it works backwards"),
            Self::OtherSymbol => ("other-name", "one value stands in the place of another"),
            Self::OtherComponent => ("other-component", "the wrong component is used"),
        }
    }
}

/// One edit of a formula. Most edits are discarded, so the edited formula is built on demand.
#[derive(Clone, Debug)]
pub struct EditedFormula {
    pub edit: Edit,
    /// The operand indices that lead from the root to the edited node.
    path: Vec<usize>,
    replacement: Node,
}

impl EditedFormula {
    /// Applies the edit to `original`, the formula from which it was generated.
    pub fn build_formula(&self, original: &Expr) -> Expr {
        let root = &original.0.root;
        Expr::new(root.replace_descendant(&self.path, &self.replacement))
    }

    /// Returns the edited subexpression before the edit, taken from `original`, and after it.
    pub fn get_subexpressions(&self, original: &Expr) -> [Expr; 2] {
        let mut node = &original.0.root;
        for &index in &self.path {
            if let NodeKind::Apply(_, operands) = &node.kind {
                node = &operands[index];
            }
        }
        [node, &self.replacement].map(|node| Expr::new(node.clone()))
    }

    /// Evaluates only the edited node and its ancestors. `original` supplies the other values.
    pub fn evaluate<S: Scalar>(
        &self,
        original: &EvaluatedNode<S>,
        scope: &dyn Scope<S>,
    ) -> Result<Value<S>, EvalError> {
        self.evaluate_path(&self.path, original, scope)
    }

    fn evaluate_path<S: Scalar>(
        &self,
        path: &[usize],
        original: &EvaluatedNode<S>,
        scope: &dyn Scope<S>,
    ) -> Result<Value<S>, EvalError> {
        let (NodeKind::Apply(operation, _), [index, rest @ ..]) = (&original.node.kind, path)
        else {
            return self.replacement.evaluate(scope);
        };
        let edited = self.evaluate_path(rest, &original.operands[*index], scope)?;
        let mut values = Vec::from_iter(original.operands.iter().map(|operand| &operand.value));
        values[*index] = &edited;
        operation.apply_checked(&values, scope.seed())
    }
}

impl Expr {
    /// Generates every shape-preserving single edit. Each of `symbols` may replace another symbol
    /// of the same shape.
    pub fn generate_edits(
        &self,
        shape_of: &dyn Fn(SymbolId) -> Shape,
        symbols: &[SymbolId],
    ) -> Vec<EditedFormula> {
        let mut candidates = Vec::new();
        // Each node to visit in preorder, with its path and whether its parent is `Negate`.
        let mut pending = vec![(&self.0.root, Vec::new(), false)];
        while let Some((node, path, is_negated)) = pending.pop() {
            let mut edits = node.generate_root_edits(shape_of, symbols);
            edits.retain(|(edit, _)| !is_negated || *edit != Edit::AddMinus);
            candidates.extend(edits.into_iter().map(|(edit, replacement)| EditedFormula {
                edit,
                path: path.clone(),
                replacement,
            }));
            // The size operand of `identity` is not edited.
            if let NodeKind::Apply(operation, operands) = &node.kind
                && *operation != Operation::Identity
            {
                for (index, operand) in operands.iter().enumerate().rev() {
                    let path = [&path[..], &[index]].concat();
                    pending.push((operand, path, *operation == Operation::Negate));
                }
            }
        }
        candidates.sort_by_cached_key(|edited| (edited.edit, edited.path.len()));
        candidates
    }
}

impl Node {
    /// Returns a copy in which `replacement` is the node that the operand indices in `path` lead to.
    fn replace_descendant(&self, path: &[usize], replacement: &Self) -> Self {
        let (NodeKind::Apply(operation, operands), [index, rest @ ..]) = (&self.kind, path) else {
            return replacement.clone();
        };
        let mut edited = operands.clone();
        Arc::make_mut(&mut edited)[*index] = operands[*index].replace_descendant(rest, replacement);
        Self::from_operation(*operation, edited)
    }

    fn generate_root_edits(
        &self,
        shape_of: &dyn Fn(SymbolId) -> Shape,
        symbols: &[SymbolId],
    ) -> Vec<(Edit, Self)> {
        use Operation as Op;
        let Ok(shape) = self.infer_shape(shape_of) else {
            return Vec::new();
        };
        let wrap_in = |edit, operation| (edit, Self::from_operation(operation, [self.clone()]));
        let mut edits = vec![wrap_in(Edit::AddMinus, Op::Negate)];
        if shape.is_matrix() {
            edits.push(wrap_in(Edit::AddTranspose, Op::Transpose));
            edits.push(wrap_in(Edit::AddInverse, Op::Inverse));
        } else if shape.is_vector() {
            edits.push(wrap_in(Edit::AddNormalize, Op::Normalize));
        }
        let (operation, operands) = match &self.kind {
            NodeKind::Literal(_) => return edits,
            NodeKind::Symbol(current) => {
                let is_substitute =
                    |other: &&SymbolId| *other != current && shape_of(**other) == shape;
                let others = symbols.iter().filter(is_substitute);
                edits.extend(
                    others.map(|&other| (Edit::OtherSymbol, NodeKind::Symbol(other).into())),
                );
                return edits;
            }
            NodeKind::Apply(operation, operands) => (*operation, operands),
        };
        let replace_with = |edit, other| (edit, Self::from_operation(other, operands.clone()));
        let keep_operand = |edit, index: usize| (edit, operands[index].clone());
        let swapped = || {
            let reversed = Vec::from_iter(operands.iter().rev().cloned());
            (Edit::Swap, Self::from_operation(operation, reversed))
        };
        let apply_to_second = |operation| Self::from_operation(operation, &operands[1..]);
        match operation {
            Op::Cross => edits.push(swapped()),
            Op::Dot => {
                let [x, y] = [0, 1].map(Op::Entry).map(apply_to_second);
                let zero = NodeKind::Literal(Number::from_i32(0)).into();
                let shortened = Self::from_operation(Op::Tuple, [x, y, zero]);
                let product = Self::from_operation(Op::Dot, [operands[0].clone(), shortened]);
                edits.push((Edit::DropTerm, product));
            }
            Op::Add => edits.extend([
                replace_with(Edit::PlusForMinus, Op::Subtract),
                keep_operand(Edit::DropTerm, 0),
                keep_operand(Edit::DropTerm, 1),
            ]),
            Op::Subtract => edits.extend([
                swapped(),
                replace_with(Edit::PlusForMinus, Op::Add),
                keep_operand(Edit::DropTerm, 0),
                (Edit::DropTerm, apply_to_second(Op::Negate)),
            ]),
            Op::Multiply => {
                edits.extend([0, 1].map(|index| keep_operand(Edit::DropFactor, index)));
                edits.extend(shape.is_matrix().then(swapped));
            }
            Op::Divide | Op::Power => edits.push(keep_operand(Edit::DropFactor, 0)),
            Op::Negate => edits.push(keep_operand(Edit::DropMinus, 0)),
            Op::Normalize => edits.push(keep_operand(Edit::DropNormalize, 0)),
            Op::Transpose => edits.push(keep_operand(Edit::DropTranspose, 0)),
            Op::Inverse => edits.push(keep_operand(Edit::DropInverse, 0)),
            Op::Rows => edits.push(replace_with(Edit::RowsForColumns, Op::Columns)),
            Op::Columns => edits.push(replace_with(Edit::RowsForColumns, Op::Rows)),
            Op::Row => edits.push(replace_with(Edit::RowsForColumns, Op::Column)),
            Op::Column => edits.push(replace_with(Edit::RowsForColumns, Op::Row)),
            Op::Sin => edits.push(replace_with(Edit::SinForCos, Op::Cos)),
            Op::Cos => edits.push(replace_with(Edit::SinForCos, Op::Sin)),
            Op::Radians | Op::Degrees => edits.push(keep_operand(Edit::DegreesForRadians, 0)),
            Op::Point => edits.push(replace_with(Edit::OtherComponent, Op::Direction)),
            Op::Direction => edits.push(replace_with(Edit::OtherComponent, Op::Point)),
            Op::Entry(current) => edits.extend(
                (0..3)
                    .filter(|index| *index != current)
                    .map(|index| replace_with(Edit::OtherComponent, Op::Entry(index))),
            ),
            _ => {}
        }
        edits.retain(|(_, node)| node.infer_shape(shape_of) == Ok(shape));
        edits
    }
}
