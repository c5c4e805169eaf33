//! Flattens an expression and its dependencies into a list of operations, for repeated evaluation.

use super::Environment;
use crate::expr::{EntrySource, Expr, Operation, Scope, Term};
use crate::math::{Cell, Float, Scalar, Shape, Value};

/// The operations that compute one value. Each node's operands precede it.
pub struct Tape {
    pub nodes: Vec<TapeNode>,
    /// The index of the node that holds the result.
    pub result_index: usize,
    seed: u64,
}

pub struct TapeNode {
    /// `None` for a literal or a bound value.
    pub operation: Option<Operation>,
    pub operands: Vec<usize>,
    /// The value without any rounding.
    pub value: Value<Float>,
    /// Whether the entries of this node appear in the value of a symbol.
    pub is_named: bool,
}

/// How far the formula of a symbol has been recorded.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Unvisited,
    Recording,
    /// Holds the index of its node.
    Recorded(usize),
}

impl TapeNode {
    pub fn is_arithmetic(&self) -> bool {
        self.operation.is_some_and(Operation::is_arithmetic)
    }
}

impl Tape {
    /// Records `normalize(a)` as `a / norm(a)`, because a student rounds the length separately.
    /// Returns `None` if `expr` fails to evaluate.
    pub fn new(environment: &Environment<Float>, expr: &Expr) -> Option<Self> {
        let mut tape = Self {
            nodes: Vec::new(),
            result_index: 0,
            seed: environment.seed(),
        };
        let mut states = vec![State::Unvisited; environment.symbol_table().iter_symbols().len()];
        tape.result_index = tape.record_expr(environment, expr, &mut states)?;
        Some(tape)
    }

    pub fn get_result(&self) -> &Value<Float> {
        &self.nodes[self.result_index].value
    }

    pub fn collect_values(&self) -> Vec<Value<Float>> {
        self.nodes.iter().map(|node| node.value.clone()).collect()
    }

    /// Evaluates the node at `index` from `values`, which is parallel to `nodes`.
    pub fn evaluate_node(&self, index: usize, values: &[Value<Float>]) -> Option<Value<Float>> {
        let node = &self.nodes[index];
        match node.operation {
            Some(operation) => {
                self.apply_operation(operation, &node.operands, |index| &values[index])
            }
            None => Some(node.value.clone()),
        }
    }

    /// Returns the size of the numbers that produce the node at `index`. It exceeds the node's own
    /// entries when terms cancel, as in a dot product of perpendicular vectors.
    pub fn measure_magnitude(&self, index: usize) -> f64 {
        let node = &self.nodes[index];
        let measure = |&index: &usize| self.nodes[index].value.measure_magnitude();
        let operands = node.operands.iter().map(measure);
        let largest_term = match node.operation {
            Some(Operation::Dot | Operation::Cross | Operation::Multiply) => operands.product(),
            Some(Operation::Add | Operation::Subtract) => operands.fold(0.0, f64::max),
            _ => 0.0,
        };
        measure(&index).max(largest_term)
    }

    /// Returns the node and the cell that `cell` of the result copies, and whether it is negated.
    pub fn find_entry_origin(&self, mut cell: Cell) -> (usize, Cell, bool) {
        let (mut index, mut is_negated) = (self.result_index, false);
        while let Some(operation) = self.nodes[index].operation
            && let Some(EntrySource::Entry(operand, source_cell, negates)) =
                operation.find_entry_source(cell)
        {
            index = self.nodes[index].operands[operand];
            (cell, is_negated) = (source_cell, is_negated ^ negates);
        }
        (index, cell, is_negated)
    }

    fn apply_operation<'a>(
        &self,
        operation: Operation,
        operands: &[usize],
        get_value: impl Fn(usize) -> &'a Value<Float>,
    ) -> Option<Value<Float>> {
        let result = match *operands {
            [only] => operation.apply_to(&[get_value(only)], self.seed),
            [left, right] => operation.apply_to(&[get_value(left), get_value(right)], self.seed),
            _ => {
                let arguments = Vec::from_iter(operands.iter().copied().map(get_value));
                operation.apply_to(&arguments, self.seed)
            }
        };
        result.ok()
    }

    /// `states` is indexed by symbol.
    fn record_expr(
        &mut self,
        environment: &Environment<Float>,
        expr: &Expr,
        states: &mut [State],
    ) -> Option<usize> {
        for &symbol in expr.symbols() {
            if states[symbol.0] != State::Unvisited {
                continue;
            }
            states[symbol.0] = State::Recording;
            let index = match environment.expand_formula(symbol) {
                Some(formula) => self.record_expr(environment, &formula, states)?,
                None => self.push_constant(environment.get_value(symbol).ok()?),
            };
            self.mark_named(index);
            states[symbol.0] = State::Recorded(index);
        }
        expr.fold(&mut |term| match term {
            Term::Literal(number) => {
                Some(self.push_constant(Value::from_scalar(Float::from_number(number))))
            }
            Term::Symbol(symbol) => match states[symbol.0] {
                State::Recorded(index) => Some(index),
                State::Unvisited | State::Recording => None,
            },
            Term::Apply(operation, operands) => {
                self.push_operation(operation, operands.into_iter().collect::<Option<_>>()?)
            }
        })
    }

    fn mark_named(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        if !std::mem::replace(&mut node.is_named, true) && !node.is_arithmetic() {
            for operand in node.operands.clone() {
                self.mark_named(operand);
            }
        }
    }

    fn push_constant(&mut self, value: Value<Float>) -> usize {
        self.nodes.push(TapeNode {
            operation: None,
            operands: Vec::new(),
            value,
            is_named: false,
        });
        self.nodes.len() - 1
    }

    fn push_operation(&mut self, operation: Operation, operands: Vec<usize>) -> Option<usize> {
        if operation == Operation::Normalize {
            let length = self.push_operation(Operation::Norm, operands.clone())?;
            return self.push_operation(Operation::Divide, vec![operands[0], length]);
        }
        let value = self.apply_operation(operation, &operands, |index| &self.nodes[index].value)?;
        if !value.is_finite() || value.shape() == Shape::Boolean {
            return None;
        }
        let index = self.push_constant(value);
        self.nodes[index].operation = Some(operation);
        self.nodes[index].operands = operands;
        Some(index)
    }
}
