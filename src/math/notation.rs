//! A syntax tree for mathematical notation.

use std::ops::Deref;

use num_traits::One;

use super::Number;

/// A camera axis. Each axis has the same color in every view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    U,
    V,
    W,
}

impl Axis {
    pub const ALL: [Self; 3] = [Self::U, Self::V, Self::W];

    pub fn as_str(self) -> &'static str {
        ["u", "v", "w"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    Dot,
    Cross,
    /// Implicit multiplication, as in 2√5.
    Juxtapose,
    Compare(&'static str),
}

impl Operator {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "−",
            Self::Times | Self::Dot => "·",
            Self::Cross => "×",
            Self::Juxtapose => "",
            Self::Compare(text) => text,
        }
    }

    pub(super) fn is_spaced(self) -> bool {
        !matches!(self, Self::Times | Self::Juxtapose)
    }

    fn is_product(self) -> bool {
        !matches!(self, Self::Plus | Self::Minus | Self::Compare(_))
    }
}

/// Free text inside notation, classified once on construction.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelText {
    text: String,
    /// The text needs parentheses as an operand: "b × w" does, "|b × w|" does not.
    is_compound: bool,
}

impl LabelText {
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        let is_compound = text.contains(' ') && !text.starts_with('|');
        Self { text, is_compound }
    }
}

impl Deref for LabelText {
    type Target = str;
    fn deref(&self) -> &str {
        &self.text
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Notation {
    Digits(String),
    Rounded(String),
    Label(LabelText, Option<Axis>),
    /// A matrix entry that is colored as the given camera axis.
    AxisEntry(Axis, Box<Self>),
    Negative(Box<Self>),
    Infix(Box<Self>, Operator, Box<Self>),
    Fraction(Box<Self>, Box<Self>),
    Power(Box<Self>, Box<Self>),
    Root(Box<Self>),
    Bars(Box<Self>),
    Parentheses(Box<Self>),
    Call(&'static str, Vec<Self>),
    Tuple(Vec<Self>),
    /// A vector with one component per row, if the layout allows it.
    Column(Vec<Self>),
    /// A text prefix and its operand, as in "row 1 of M".
    Phrase(String, Box<Self>),
    Matrix(Vec<Vec<Self>>),
}

impl Notation {
    pub fn from_label(text: impl Into<String>) -> Self {
        Self::Label(LabelText::new(text), None)
    }

    /// Joins two operands with `operator`, parenthesizing each that would otherwise be ambiguous.
    pub fn join(self, operator: Operator, right: Self) -> Self {
        let factor_needs_parens = |operand: &Self| match operand {
            Self::Fraction(..) | Self::Infix(_, Operator::Cross | Operator::Dot, _) => true,
            _ => operand.is_sum() || operand.is_negative(),
        };
        let (left_needs_parens, right_needs_parens) = match operator {
            _ if operator.is_product() => (factor_needs_parens(&self), factor_needs_parens(&right)),
            Operator::Minus => (false, right.is_sum() || right.is_negative()),
            Operator::Plus => (false, right.is_negative()),
            _ => (false, false),
        };
        let left = self.parenthesize_if(left_needs_parens);
        let right = right.parenthesize_if(right_needs_parens);
        Self::Infix(left.into(), operator, right.into())
    }

    pub fn negate(self) -> Self {
        let needs_parens = self.is_sum() || self.is_negative();
        Self::Negative(self.parenthesize_if(needs_parens).into())
    }

    pub fn negate_if(self, is_negated: bool) -> Self {
        if is_negated { self.negate() } else { self }
    }

    pub fn divide_by(self, denominator: Self) -> Self {
        Self::Fraction(self.into(), denominator.into())
    }

    /// Divides by `denominator`, or returns `self` unchanged if `denominator` is 1.
    pub fn divide_unless_one(self, denominator: &Number) -> Self {
        if denominator.is_one() {
            self
        } else {
            self.divide_by(denominator.to_notation())
        }
    }

    pub fn raise_to(self, exponent: Self) -> Self {
        let needs_parens = !self.is_atom() || matches!(self, Self::Root(_) | Self::Power(..));
        Self::Power(self.parenthesize_if(needs_parens).into(), exponent.into())
    }

    /// Whether the tree contains a `Rounded` number.
    pub fn is_rounded(&self) -> bool {
        self.visit_until(&mut |node| matches!(node, Self::Rounded(_)))
    }

    pub fn has_column(&self) -> bool {
        self.visit_until(&mut |node| matches!(node, Self::Column(_)))
    }

    /// Counts the digits of all exact numbers in the tree.
    pub fn count_digits(&self) -> usize {
        let mut count = 0;
        self.visit_until(&mut |node| {
            if let Self::Digits(text) = node {
                count += text.bytes().filter(u8::is_ascii_digit).count();
            }
            false
        });
        count
    }

    fn visit_until(&self, predicate: &mut dyn FnMut(&Self) -> bool) -> bool {
        if predicate(self) {
            return true;
        }
        let mut visit = |node: &Self| node.visit_until(predicate);
        match self {
            Self::Digits(_) | Self::Rounded(_) | Self::Label(..) => false,
            Self::AxisEntry(_, inner)
            | Self::Phrase(_, inner)
            | Self::Negative(inner)
            | Self::Root(inner)
            | Self::Bars(inner)
            | Self::Parentheses(inner) => visit(inner),
            Self::Infix(left, _, right)
            | Self::Fraction(left, right)
            | Self::Power(left, right) => visit(left) || visit(right),
            Self::Call(_, items) | Self::Tuple(items) | Self::Column(items) => {
                items.iter().any(visit)
            }
            Self::Matrix(rows) => rows.iter().flatten().any(visit),
        }
    }

    pub fn parenthesize_if(self, needs_parens: bool) -> Self {
        if needs_parens {
            Self::Parentheses(self.into())
        } else {
            self
        }
    }

    pub(super) fn is_sum(&self) -> bool {
        match self {
            Self::Infix(_, operator, _) => !operator.is_product(),
            Self::Label(label, _) => label.is_compound,
            Self::Phrase(..) => true,
            _ => false,
        }
    }

    fn is_negative(&self) -> bool {
        match self {
            Self::Negative(_) => true,
            Self::Infix(left, ..) | Self::Fraction(left, _) => left.is_negative(),
            _ => false,
        }
    }

    /// Whether this is a single term that needs no spaces around an adjacent fraction slash.
    pub(super) fn is_compact(&self) -> bool {
        match self {
            Self::Tuple(_) | Self::Column(_) | Self::Digits(_) | Self::Rounded(_) => true,
            Self::Label(label, _) => !label.is_compound,
            Self::Negative(inner) | Self::Root(inner) => inner.is_compact(),
            Self::Infix(left, Operator::Juxtapose, right) => {
                left.is_compact() && right.is_compact()
            }
            _ => false,
        }
    }

    pub(super) fn is_atom(&self) -> bool {
        match self {
            Self::Negative(_) | Self::Infix(..) | Self::Fraction(..) => false,
            _ => !self.is_sum(),
        }
    }
}
