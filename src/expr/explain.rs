//! Builds a worked solution for an expression: formula, substitution, arithmetic and result.
//!
//! The format follows hand calculation. With `NumberStyle::Exact`, entries remain integers as long
//! as possible, and the common divisor is factored out.

use std::collections::BTreeSet;

use num_traits::{One, Zero};

use super::{
    EvalError, EvaluatedNode, Expr, LabelProvider, Node, NodeKind, Operation, Scope, SymbolId,
};
use crate::math::{Notation, Number, NumberStyle, Shape, Value};

/// A chain of equalities, such as `|a| = √(2² + 2² + 1²) = 3`.
#[derive(Clone, Debug, PartialEq)]
pub struct Equation {
    pub subject: Notation,
    pub steps: Vec<Notation>,
    /// The value, followed by its decimal approximation unless that is redundant.
    pub result: Vec<Notation>,
    /// The subjects of other equations, and the symbol labels, whose values this one uses.
    pub dependencies: Vec<Notation>,
    /// The result is highlighted, because the most recent equation depends on it.
    pub is_highlighted: bool,
}

impl Equation {
    /// Omits each of `steps` that repeats the subject, the result or an earlier step.
    pub fn new(subject: Notation, mut steps: Vec<Notation>, result: Vec<Notation>) -> Self {
        let mut seen = BTreeSet::from([subject.to_single_line()]);
        seen.extend(result.first().map(Notation::to_single_line));
        steps.retain(|step| seen.insert(step.to_single_line()));
        Self {
            subject,
            steps,
            result,
            dependencies: Vec::new(),
            is_highlighted: false,
        }
    }

    /// Creates an equation that states `value` with no intermediate steps.
    pub fn from_value(subject: Notation, value: &Value<Number>, style: NumberStyle) -> Self {
        Self::new(subject, Vec::new(), style.format_result(value))
    }
}

impl Expr {
    /// Returns the equations that derive this expression, with inner norms and products first.
    pub fn explain(
        &self,
        subject: Notation,
        scope: &(impl Scope<Number> + LabelProvider),
        style: NumberStyle,
    ) -> Result<Vec<Equation>, EvalError> {
        let mut explainer = Explainer {
            scope,
            style,
            equations: Vec::new(),
        };
        explainer.explain_node(&EvaluatedNode::new(self, scope)?, subject)?;
        Ok(explainer.equations)
    }

    /// Replaces each subexpression that has its own equation in [`Self::explain`] with the symbol
    /// that `define` returns for it. `normalize(a)` becomes `a` divided by its norm.
    pub fn extract_intermediates(
        &self,
        shape_of: &dyn Fn(SymbolId) -> Shape,
        define: &mut dyn FnMut(Self, Shape) -> SymbolId,
    ) -> Self {
        Self::new(self.0.root.extract_intermediates(shape_of, define))
    }
}

impl Operation {
    /// Whether this operation gets its own equation when it is nested in a longer formula.
    fn is_intermediate(self, result: Shape) -> bool {
        matches!(self, Self::Dot | Self::Norm) || self.is_arithmetic() && result != Shape::Number
    }
}

impl Node {
    fn extract_intermediates(
        &self,
        shape_of: &dyn Fn(SymbolId) -> Shape,
        define: &mut dyn FnMut(Expr, Shape) -> SymbolId,
    ) -> Self {
        let NodeKind::Apply(operation, nodes) = &self.kind else {
            return self.clone();
        };
        let mut operands = Vec::new();
        for node in &**nodes {
            let inner = node.extract_intermediates(shape_of, define);
            operands.push(match (&node.kind, node.infer_shape(shape_of)) {
                (NodeKind::Apply(operation, _), Ok(shape)) if operation.is_intermediate(shape) => {
                    NodeKind::Symbol(define(Expr::new(inner), shape)).into()
                }
                _ => inner,
            });
        }
        if *operation != Operation::Normalize {
            return Self::from_operation(*operation, operands);
        }
        let length = Expr::new(Self::from_operation(Operation::Norm, operands.as_slice()));
        operands.push(NodeKind::Symbol(define(length, Shape::Number)).into());
        Self::from_operation(Operation::Divide, operands)
    }
}

type ExactNode = EvaluatedNode<Number>;

/// Collects the equations of one expression.
struct Explainer<'a, S> {
    scope: &'a S,
    style: NumberStyle,
    equations: Vec<Equation>,
}

impl<S: Scope<Number> + LabelProvider> Explainer<'_, S> {
    fn explain_node(&mut self, evaluated: &ExactNode, subject: Notation) -> Result<(), EvalError> {
        use Operation as Op;
        let (scope, style) = (self.scope, self.style);
        let EvaluatedNode { node, value, .. } = evaluated;
        let mut steps = vec![node.to_notation(scope)];
        let (mut dependencies, mut entry_equations) = (Vec::new(), Vec::new());
        match &node.kind {
            NodeKind::Apply(operation, nodes) => {
                for operand in &evaluated.operands {
                    self.explain_operand(operand, &mut dependencies)?;
                }
                let operands = evaluated.operands.iter().map(|operand| &operand.value);
                let operands = Vec::from_iter(operands);
                match (operation, operands.as_slice()) {
                    (Op::Normalize, [vector]) => {
                        let length = Node::from_operation(Op::Norm, nodes.clone());
                        let length = EvaluatedNode::from_node(&length, scope)?;
                        self.explain_operand(&length, &mut dependencies)?;
                        let length = style.format_value(&length.value);
                        steps.push(style.format_value(vector).divide_by(length));
                    }
                    (Op::Norm | Op::Dot | Op::Cross, _) => {
                        steps.extend(self.format_product_steps(*operation, &operands, value));
                    }
                    // The result already shows the operands of these operations, so add no step.
                    (
                        Op::Rows
                        | Op::Columns
                        | Op::Affine
                        | Op::RowAffine
                        | Op::Translation
                        | Op::Pick(_),
                        _,
                    ) => {}
                    (Op::Multiply, [left, right])
                        if left.shape() != Shape::Number && right.shape() != Shape::Number =>
                    {
                        steps.push(self.substitute_values(*operation, &evaluated.operands));
                        if value.shape().is_vector() {
                            steps.extend(self.format_entrywise_step(*operation, &operands, value));
                        } else {
                            entry_equations = self.explain_product_entries(&operands, value);
                        }
                    }
                    _ => steps.push(self.substitute_values(*operation, &evaluated.operands)),
                }
            }
            NodeKind::Symbol(symbol) => dependencies.push(scope.render_label(*symbol)),
            NodeKind::Literal(_) => {}
        }
        self.equations.push(Equation {
            dependencies,
            ..Equation::new(subject, steps, style.format_result(value))
        });
        self.equations.append(&mut entry_equations);
        Ok(())
    }

    /// Appends an equation for each intermediate in `node`, and records its `dependencies`.
    fn explain_operand(
        &mut self,
        evaluated: &ExactNode,
        dependencies: &mut Vec<Notation>,
    ) -> Result<(), EvalError> {
        match &evaluated.node.kind {
            NodeKind::Literal(_) => {}
            NodeKind::Symbol(symbol) => dependencies.push(self.scope.render_label(*symbol)),
            NodeKind::Apply(operation, _) if operation.is_intermediate(evaluated.value.shape()) => {
                let subject = evaluated.node.to_notation(self.scope);
                if self.equations.iter().all(|other| other.subject != subject) {
                    self.explain_node(evaluated, subject.clone())?;
                }
                dependencies.push(subject);
            }
            NodeKind::Apply(..) => {
                for operand in &evaluated.operands {
                    self.explain_operand(operand, dependencies)?;
                }
            }
        }
        Ok(())
    }

    /// Formats `operation` on `operands`, substituting values for symbols and intermediates.
    fn substitute_values(&self, operation: Operation, operands: &[ExactNode]) -> Notation {
        let follows_matrix = matches!(operands, [first, ..] if first.value.shape().is_matrix());
        let format_operand = |(index, operand): (usize, &ExactNode)| {
            let value = &operand.value;
            match &operand.node.kind {
                _ if operation.get_angle_index() == Some(index)
                    && let Some(angle) = value.as_scalar().to_degrees_notation() =>
                {
                    angle
                }
                NodeKind::Apply(inner, _)
                    if inner.is_arithmetic() && !inner.is_intermediate(value.shape()) =>
                {
                    self.substitute_values(*inner, &operand.operands)
                }
                _ if follows_matrix => self.style.format_column(value),
                _ => self.style.format_value(value),
            }
        };
        operation.format_notation(operands.iter().enumerate().map(format_operand).collect())
    }

    /// Returns the steps of a norm, a dot product or a cross product, with any divisors factored
    /// out.
    fn format_product_steps(
        &self,
        operation: Operation,
        operands: &[&Value<Number>],
        result: &Value<Number>,
    ) -> Vec<Notation> {
        let (mut numerators, mut divisor) = (Vec::new(), Number::one());
        for operand in operands {
            let (numerator, factor) = self.style.factor_out_divisor(operand);
            numerators.push(numerator);
            divisor *= factor;
        }
        let numerators = Vec::from_iter(&numerators);
        let format_entries =
            |value: &Value<Number>| value.arrange_entries(self.style.format_entries(value));
        let mut steps = Vec::new();
        // The sum of a norm or a dot product already lists the operands' entries in order.
        if operation == Operation::Cross {
            let operands = numerators.iter().copied().map(format_entries);
            steps.push(operation.format_notation(operands.collect()));
        }
        steps.extend(self.format_entrywise_step(operation, &numerators, result));
        if !result.is_zero() && !divisor.is_one() {
            steps.push(format_entries(&result.scale_by(&divisor)));
        }
        let divide = |step: Notation| step.divide_unless_one(&divisor);
        steps.into_iter().map(divide).collect()
    }

    /// Formats the arithmetic of each entry of a value of shape `result`, in row-major order.
    fn format_entry_formulas(
        &self,
        operation: Operation,
        operands: &[&Value<Number>],
        result: Shape,
    ) -> Option<Vec<Notation>> {
        let shapes: Vec<_> = operands.iter().map(|operand| operand.shape()).collect();
        let format_entries = |operand| self.style.format_entries(operand);
        let entries: Vec<_> = operands.iter().copied().map(format_entries).collect();
        let operand = |i: usize, cell| entries[i].get(shapes[i].get_flat_index(cell)).cloned();
        let format_formula = |cell| operation.format_entry(&shapes, cell, &operand);
        result.iter_cells().map(format_formula).collect()
    }

    fn format_entrywise_step(
        &self,
        operation: Operation,
        operands: &[&Value<Number>],
        result: &Value<Number>,
    ) -> Option<Notation> {
        let formulas = self.format_entry_formulas(operation, operands, result.shape())?;
        Some(result.arrange_as_column(formulas))
    }

    /// Returns an equation for each entry of `product` that sums more than one nonzero term.
    fn explain_product_entries(
        &self,
        operands: &[&Value<Number>],
        product: &Value<Number>,
    ) -> Vec<Equation> {
        let sums = self.format_entry_formulas(Operation::Multiply, operands, product.shape());
        let mut equations = Vec::new();
        for ((row, column), sum) in product.iter_cells().zip(sums.unwrap_or_default()) {
            let is_nonzero_term = |&k: &usize| {
                !operands[0][(row, k)].is_zero() && !operands[1][(k, column)].is_zero()
            };
            if (0..4).filter(is_nonzero_term).count() > 1 {
                let subject =
                    Notation::from_label(format!("row {}, column {}", row + 1, column + 1));
                let entry = Value::from_scalar(product[(row, column)].clone());
                let result = self.style.format_result(&entry);
                equations.push(Equation::new(subject, vec![sum], result));
            }
        }
        equations
    }
}
