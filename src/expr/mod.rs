//! The expression language of lessons: parsing, shape checking, evaluation and explanation.

mod condition;
mod edit;
mod entry;
mod evaluate;
mod explain;
mod format;
mod function_fault;
mod lex;
mod message;
mod operation;
mod parse;
mod shape;

use std::ops::Range;
use std::sync::Arc;

pub use edit::{Edit, EditedFormula};
pub use entry::EntrySource;
pub use evaluate::{EvalError, EvaluatedNode, Scope, derive_seed};
pub use explain::Equation;
pub use format::LabelProvider;
pub use function_fault::FunctionFault;
pub use lex::scan_number_length;
pub use message::{Message, TextError};
pub use operation::Operation;
pub use parse::{MAX_NESTING_DEPTH, ParseContext, suggest_alternatives};

use crate::math::{Number, Scalar, Shape, Value};

/// The index of a definition in its symbol table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub usize);

impl SymbolId {
    /// The student's answer in an acceptance condition. No symbol table defines this symbol.
    pub const ANSWER: Self = Self(usize::MAX);
}

/// An expression with resolved symbols. Clones share the same AST.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr(Arc<Ast>);

#[derive(Debug, PartialEq)]
struct Ast {
    root: Node,
    symbols: Vec<SymbolId>,
}

#[derive(Clone, Debug)]
struct Node {
    kind: NodeKind,
    span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
enum NodeKind {
    Literal(Number),
    Symbol(SymbolId),
    /// The operands are shared, so an edit copies only the path to the changed node.
    Apply(Operation, Arc<[Node]>),
}

/// One node of an expression, as [`Expr::fold`] presents it, with the results of its operands.
pub enum Term<'a, T> {
    Literal(&'a Number),
    Symbol(SymbolId),
    Apply(Operation, Vec<T>),
}

/// Creates a synthesized node, which has an empty `span`.
impl From<NodeKind> for Node {
    fn from(kind: NodeKind) -> Self {
        Self { kind, span: 0..0 }
    }
}

/// Compares structure only, and ignores `span`.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl Expr {
    fn new(root: Node) -> Self {
        let mut symbols = Vec::new();
        root.visit_until(&mut |node| {
            if let NodeKind::Symbol(symbol) = node.kind
                && !symbols.contains(&symbol)
            {
                symbols.push(symbol);
            }
            false
        });
        Self(Arc::new(Ast { root, symbols }))
    }

    pub fn from_symbol(symbol: SymbolId) -> Self {
        Self::new(NodeKind::Symbol(symbol).into())
    }

    /// Does not check the number or the shapes of `operands`.
    pub fn from_operation(operation: Operation, operands: impl IntoIterator<Item = Self>) -> Self {
        let nodes = operands.into_iter().map(|operand| operand.0.root.clone());
        Self::new(NodeKind::Apply(operation, nodes.collect()).into())
    }

    pub fn from_number(number: Number) -> Self {
        Self::new(NodeKind::Literal(number).into())
    }

    pub fn from_integer(integer: i32) -> Self {
        Self::from_number(Number::from_i32(integer))
    }

    /// Builds the vector of three whose entry at each index is `entry(index)`.
    pub fn from_components(entry: impl Fn(usize) -> Self) -> Self {
        Self::from_operation(Operation::Tuple, (0..3).map(entry))
    }

    /// Builds a constant expression that evaluates to `value`.
    pub fn from_value(value: &Value<Number>) -> Self {
        let size = value.shape().row_count();
        let entry = |row, column| Self::from_number(value[(row, column)].clone());
        let tuple = |entry_at: &dyn Fn(usize) -> Self| {
            Self::from_operation(Operation::Tuple, (0..size).map(entry_at))
        };
        match value.shape() {
            Shape::Boolean => {
                Self::from_operation(Operation::Equal, [entry(0, 0), Self::from_integer(1)])
            }
            Shape::Number => entry(0, 0),
            Shape::Vector3 | Shape::Vector4 => tuple(&|row| entry(row, 0)),
            Shape::Matrix3 | Shape::Matrix4 => Self::from_operation(
                Operation::Rows,
                (0..size).map(|row| tuple(&|column| entry(row, column))),
            ),
        }
    }

    /// Returns this expression with each occurrence of `symbol` replaced by `formula`.
    pub fn substitute_symbol(&self, symbol: SymbolId, formula: &Self) -> Self {
        Self::new(self.0.root.substitute_symbol(symbol, &formula.0.root))
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::from_operation(Operation::Add, [self.clone(), other.clone()])
    }

    pub fn divide_by(&self, divisor: Number) -> Self {
        let divisor = Self::from_number(divisor);
        Self::from_operation(Operation::Divide, [self.clone(), divisor])
    }

    pub fn negated(&self) -> Self {
        Self::from_operation(Operation::Negate, [self.clone()])
    }

    pub fn negate_if(self, is_negated: bool) -> Self {
        if is_negated { self.negated() } else { self }
    }

    pub fn normalized(self) -> Self {
        Self::from_operation(Operation::Normalize, [self])
    }

    pub fn transposed(self) -> Self {
        Self::from_operation(Operation::Transpose, [self])
    }

    pub fn select_entry(self, index: usize) -> Self {
        Self::from_operation(Operation::Entry(index), [self])
    }

    /// Builds `row(self, n)` or `column(self, n)`, as `operation` says, for a zero-based `index`.
    pub fn select_vector(self, operation: Operation, index: usize) -> Self {
        let number = Self::from_integer(i32::try_from(index + 1).unwrap_or(i32::MAX));
        Self::from_operation(operation, [self, number])
    }

    /// Calls `visit` on every node, operands first, and returns its result for the root.
    pub fn fold<T>(&self, visit: &mut impl FnMut(Term<T>) -> T) -> T {
        self.0.root.fold(visit)
    }

    /// Returns the root operation and its operands, or `None` for a literal or a symbol.
    pub fn as_operation(&self) -> Option<(Operation, Vec<Self>)> {
        let NodeKind::Apply(operation, nodes) = &self.0.root.kind else {
            return None;
        };
        Some((*operation, nodes.iter().cloned().map(Self::new).collect()))
    }

    /// Returns the operands if the root operation is `operation`.
    pub fn match_operands(&self, operation: Operation) -> Option<Vec<Self>> {
        let (current, operands) = self.as_operation()?;
        (current == operation).then_some(operands)
    }

    /// Returns the numerator if the root operation is a division.
    pub fn get_numerator(&self) -> Option<Self> {
        self.match_operands(Operation::Divide)?.first().cloned()
    }

    /// Returns the symbol `v` if this expression is exactly `norm(v)`.
    pub fn get_norm_operand(&self) -> Option<SymbolId> {
        self.match_operands(Operation::Norm)?.first()?.as_symbol()
    }

    /// The symbols that this expression references, without duplicates.
    pub fn symbols(&self) -> &[SymbolId] {
        &self.0.symbols
    }

    pub fn as_symbol(&self) -> Option<SymbolId> {
        match self.0.root.kind {
            NodeKind::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// Returns the symbol from which this expression only selects entries: `t` for `t.z`.
    pub fn find_base_symbol(&self) -> Option<SymbolId> {
        match self.as_operation() {
            Some((operation, operands)) if operation.is_selection() => {
                operands.first()?.find_base_symbol()
            }
            _ => self.as_symbol(),
        }
    }

    /// Whether this expression evaluates `subexpr`. `normalize(a)` counts as containing `norm(a)`.
    pub fn contains(&self, subexpr: &Self) -> bool {
        use {
            NodeKind::Apply,
            Operation::{Norm, Normalize},
        };
        let mut is_match = |node: &Node| match (&node.kind, &subexpr.0.root.kind) {
            (Apply(Normalize, normalized), Apply(Norm, measured)) => normalized == measured,
            (kind, other_kind) => kind == other_kind,
        };
        self.0.root.visit_until(&mut is_match)
    }

    pub fn has_pick(&self) -> bool {
        let is_pick = |node: &Node| matches!(node.kind, NodeKind::Apply(Operation::Pick(_), _));
        self.0.root.visit_until(&mut |node| is_pick(node))
    }

    pub fn count_operations(&self) -> usize {
        self.fold(&mut |term| match term {
            Term::Apply(_, counts) => 1 + counts.iter().sum::<usize>(),
            Term::Literal(_) | Term::Symbol(_) => 0,
        })
    }

    /// Collects the angle operands of `sin`, `cos`, `tan` and `rotation`.
    pub fn collect_angles(&self) -> Vec<Self> {
        let mut angles = Vec::new();
        self.0.root.visit_until(&mut |node| {
            if let NodeKind::Apply(operation, operands) = &node.kind
                && let Some(index) = operation.get_angle_index()
            {
                angles.extend(operands.get(index).cloned().map(Self::new));
            }
            false
        });
        angles
    }
}

impl Node {
    fn from_operation(operation: Operation, operands: impl Into<Arc<[Self]>>) -> Self {
        NodeKind::Apply(operation, operands.into()).into()
    }

    fn substitute_symbol(&self, symbol: SymbolId, formula: &Self) -> Self {
        let substitute = |node: &Self| node.substitute_symbol(symbol, formula);
        match &self.kind {
            NodeKind::Symbol(current) if *current == symbol => formula.clone(),
            NodeKind::Apply(operation, nodes) => {
                Self::from_operation(*operation, Vec::from_iter(nodes.iter().map(substitute)))
            }
            _ => self.clone(),
        }
    }

    fn fold<T>(&self, visit: &mut impl FnMut(Term<T>) -> T) -> T {
        let term = match &self.kind {
            NodeKind::Literal(number) => Term::Literal(number),
            NodeKind::Symbol(symbol) => Term::Symbol(*symbol),
            NodeKind::Apply(operation, nodes) => {
                let operands = nodes.iter().map(|node| node.fold(visit));
                Term::Apply(*operation, operands.collect())
            }
        };
        visit(term)
    }

    fn visit_until(&self, predicate: &mut impl FnMut(&Self) -> bool) -> bool {
        predicate(self)
            || matches!(&self.kind, NodeKind::Apply(_, operands)
                if operands.iter().any(|operand| operand.visit_until(predicate)))
    }
}
