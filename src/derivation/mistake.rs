//! Known mistakes, modeled as incorrect formulas that replace the correct definitions.

use super::{Environment, Template};
use crate::expr::{EvalError, Expr, SymbolId};
use crate::math::{Scalar, Value};

#[derive(Clone, Debug)]
pub struct Mistake {
    pub id: String,
    /// A short description for use in lists.
    pub title: Template,
    pub feedback: Template,
    /// Describes the conventions in which this is correct; empty if there are none.
    pub convention_note: Template,
    pub change: Change,
    /// Whether `lint` warns when a fixed camera makes this mistake undetectable.
    pub is_common: bool,
    /// Whether this combines with any other mistake, even one that replaces the same symbol.
    pub is_stackable: bool,
}

#[derive(Clone, Debug)]
pub enum Change {
    Definitions(Vec<(SymbolId, Expr)>),
    /// A specific incorrect answer that the author of one question anticipated.
    Answer(Expr),
}

impl Mistake {
    /// Creates a mistake with an empty `title` and `convention_note`.
    pub fn new(id: String, feedback: Template, change: Change) -> Self {
        Self {
            id,
            title: Template::default(),
            feedback,
            convention_note: Template::default(),
            change,
            is_common: false,
            is_stackable: false,
        }
    }

    pub fn get_replacements(&self) -> &[(SymbolId, Expr)] {
        match &self.change {
            Change::Definitions(replacements) => replacements,
            Change::Answer(_) => &[],
        }
    }

    pub fn is_answer_override(&self) -> bool {
        matches!(self.change, Change::Answer(_))
    }

    /// Whether this mistake can change an answer that has these `dependencies`.
    pub fn affects_symbols(&self, dependencies: &[SymbolId]) -> bool {
        self.is_answer_override() || self.select_replacements(dependencies).next().is_some()
    }

    fn select_replacements(&self, symbols: &[SymbolId]) -> impl Iterator<Item = &(SymbolId, Expr)> {
        let replacements = self.get_replacements().iter();
        replacements.filter(|(symbol, _)| symbols.contains(symbol))
    }

    /// Whether `self` and `other` differ only in definitions outside `dependencies`.
    pub fn is_equivalent_to(&self, other: &Self, dependencies: &[SymbolId]) -> bool {
        let [left, right] = [self, other].map(|mistake| mistake.select_replacements(dependencies));
        !self.is_answer_override() && left.eq(right)
    }

    pub fn can_combine_with(&self, other: &Self) -> bool {
        let mut replacements = self.get_replacements().iter();
        let has_overlap = replacements.any(|(symbol, _)| other.affects_symbols(&[*symbol]));
        !self.is_answer_override()
            && !other.is_answer_override()
            && (!has_overlap || self.is_stackable || other.is_stackable)
    }

    /// Returns the formula that this mistake evaluates instead of `answer`, or else `answer`.
    pub fn select_answer<'a>(&'a self, answer: &'a Expr) -> &'a Expr {
        match &self.change {
            Change::Definitions(_) => answer,
            Change::Answer(incorrect_answer) => incorrect_answer,
        }
    }

    /// Evaluates `answer` with only this mistake applied.
    pub fn evaluate_answer<S: Scalar>(
        &self,
        environment: &Environment<S>,
        answer: &Expr,
    ) -> Result<Value<S>, EvalError> {
        let environment = environment.with_formulas(self.get_replacements());
        self.select_answer(answer).evaluate(&environment)
    }
}
