//! Formats an expression as mathematical notation or as source text.

use num_traits::Zero;

use super::{Expr, Node, NodeKind, Operation, SymbolId};
use crate::math::{Notation, Number, Operator};

pub trait LabelProvider {
    fn render_label(&self, symbol: SymbolId) -> Notation;
}

impl Expr {
    pub fn to_notation(&self, labels: &dyn LabelProvider) -> Notation {
        self.0.root.to_notation(labels)
    }

    /// Formats the expression in the lesson language. `name_of` returns the name of each symbol.
    pub fn to_source(&self, name_of: &dyn Fn(SymbolId) -> String) -> String {
        self.0.root.to_source(name_of).0
    }
}

impl Node {
    /// Returns the source text and its precedence, from 0 for `or` to 8 for an atom.
    fn to_source(&self, name_of: &dyn Fn(SymbolId) -> String) -> (String, u8) {
        let (operation, nodes) = match &self.kind {
            NodeKind::Literal(number) => {
                return (number.to_input_text(), get_literal_precedence(number));
            }
            NodeKind::Symbol(symbol) => return (name_of(*symbol), 8),
            NodeKind::Apply(operation, nodes) => (*operation, nodes),
        };
        let operand = |index: usize, min_precedence: u8| match nodes[index].to_source(name_of) {
            (text, precedence) if precedence < min_precedence => format!("({text})"),
            (text, _) => text,
        };
        let mut operators = Operation::INFIX_OPERATORS.iter();
        if let Some(&(_, token, precedence)) = operators.find(|(other, ..)| *other == operation) {
            let (left, right) = (operand(0, precedence), operand(1, precedence + 1));
            return (format!("{left} {token} {right}"), precedence);
        }
        match operation {
            Operation::Power => (format!("{}^{}", operand(0, 8), operand(1, 8)), 7),
            Operation::Negate => (format!("-{}", operand(0, 7)), 6),
            Operation::Not => (format!("not {}", operand(0, 2)), 2),
            Operation::Entry(index) => {
                let component = Operation::COMPONENT_NAMES[index];
                (format!("{}.{component}", operand(0, 8)), 8)
            }
            Operation::Pi => ("pi".into(), 8),
            _ => {
                let name = operation.get_signature().map_or("", |(name, _)| name);
                let arguments: Vec<_> = (0..nodes.len()).map(|index| operand(index, 0)).collect();
                (format!("{name}({})", arguments.join(", ")), 8)
            }
        }
    }

    pub(super) fn to_notation(&self, labels: &dyn LabelProvider) -> Notation {
        match &self.kind {
            NodeKind::Literal(number) => number.to_notation(),
            NodeKind::Symbol(symbol) => labels.render_label(*symbol),
            NodeKind::Apply(operation, nodes) => {
                operation.format_notation(match (operation, &**nodes) {
                    // A block matrix shows a zero translation as a single 0.
                    (Operation::Affine, [linear, translation]) if translation.is_zero_vector() => {
                        vec![linear.to_notation(labels), Number::zero().to_notation()]
                    }
                    _ => nodes.iter().map(|node| node.to_notation(labels)).collect(),
                })
            }
        }
    }

    fn is_zero_vector(&self) -> bool {
        let is_zero =
            |node: &Self| matches!(&node.kind, NodeKind::Literal(number) if number.is_zero());
        matches!(&self.kind, NodeKind::Apply(Operation::Tuple, entries) if entries.iter().all(is_zero))
    }
}

/// A literal from [`Expr::from_number`] may be negative, a fraction or a sum, and need parentheses.
fn get_literal_precedence(number: &Number) -> u8 {
    match number.to_exact_notation() {
        Some(Notation::Digits(_) | Notation::Root(_)) => 8,
        Some(Notation::Negative(inner)) if matches!(*inner, Notation::Digits(_)) => 6,
        _ => 4,
    }
}

impl Operation {
    /// Formats this operation on `operands`. A function that only assembles a value is formatted as
    /// its result: a block matrix or a column.
    pub(super) fn format_notation(self, operands: Vec<Notation>) -> Notation {
        let digit = |text: &str| Notation::Digits(text.into());
        let block = |linear, translation| {
            let last_row = vec![digit("0"), digit("1")];
            Notation::Matrix(vec![vec![linear, translation], last_row])
        };
        let to_homogeneous = |vector, last| match vector {
            Notation::Tuple(entries) | Notation::Column(entries) => {
                Notation::Column([entries, vec![digit(last)]].concat())
            }
            operand => Notation::Column(vec![operand, digit(last)]),
        };
        // `Normalize` repeats only a label: repeating a subtree would double it at each nesting
        // level.
        let is_label = matches!(operands.first(), Some(Notation::Label(..)));
        let is_numeral = match operands.first() {
            Some(Notation::Negative(magnitude)) => matches!(**magnitude, Notation::Digits(_)),
            first => matches!(first, Some(Notation::Digits(_))),
        };
        let mut rest = operands.into_iter();
        let mut next = || rest.next().unwrap_or_else(|| digit("0"));
        match self {
            Self::Add => next().join(Operator::Plus, next()),
            Self::Subtract => next().join(Operator::Minus, next()),
            Self::Multiply => next().join(Operator::Times, next()),
            Self::Dot => next().join(Operator::Dot, next()),
            Self::Cross => next().join(Operator::Cross, next()),
            Self::Less => next().join(Operator::Compare("<"), next()),
            Self::AtMost => next().join(Operator::Compare("≤"), next()),
            Self::Greater => next().join(Operator::Compare(">"), next()),
            Self::AtLeast => next().join(Operator::Compare("≥"), next()),
            Self::Equal => next().join(Operator::Compare("="), next()),
            Self::Parallel => next().join(Operator::Compare("is parallel to"), next()),
            Self::Perpendicular => next().join(Operator::Compare("is perpendicular to"), next()),
            Self::And => next().join(Operator::Compare("and"), next()),
            Self::Or => next().join(Operator::Compare("or"), next()),
            Self::Not => Notation::Call("not", vec![next()]),
            Self::Radians if is_numeral => Notation::from_label(format!("{}°", next())),
            Self::RowAffine => {
                Notation::Matrix(vec![vec![next(), digit("0")], vec![next(), digit("1")]])
            }
            Self::Divide => next().divide_by(next()),
            Self::Power => next().raise_to(next()),
            Self::Transpose => next().raise_to(Notation::from_label("T")),
            Self::Outer => next().join(Operator::Times, next().raise_to(Notation::from_label("T"))),
            Self::Negate => next().negate(),
            Self::Sqrt => Notation::Root(next().into()),
            Self::Norm | Self::Abs => Notation::Bars(next().into()),
            Self::Normalize if is_label => {
                let vector = next();
                vector.clone().divide_by(Notation::Bars(vector.into()))
            }
            Self::Entry(index) => next().join(
                Operator::Juxtapose,
                Notation::from_label(format!(".{}", Self::COMPONENT_NAMES[index])),
            ),
            Self::Pi => Notation::from_label("π"),
            Self::Identity => Notation::from_label("I"),
            Self::Affine => block(next(), next()),
            Self::Translation => block(Notation::from_label("I"), next()),
            Self::Point => to_homogeneous(next(), "1"),
            Self::Direction => to_homogeneous(next(), "0"),
            Self::Xyz => Notation::Phrase("the x, y and z of ".into(), next().into()),
            Self::Row | Self::Column => {
                let dimension = if self == Self::Row { "row" } else { "column" };
                let matrix = next();
                Notation::Phrase(format!("{dimension} {} of ", next()), matrix.into())
            }
            Self::Rows => Notation::Matrix(rest.map(|row| vec![row]).collect()),
            Self::Columns => Notation::Matrix(vec![rest.collect()]),
            _ => match self.get_signature() {
                Some((name, _)) => Notation::Call(name, rest.collect()),
                None => Notation::Tuple(rest.collect()),
            },
        }
    }
}
