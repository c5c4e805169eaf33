//! Tracks which symbols are visible: those shown so far, except the answers to open questions.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::TemplateRenderer;
use crate::derivation::{DerivationRoles, Environment};
use crate::expr::{Expr, Scope, SymbolId};
use crate::lesson::{Page, Question};
use crate::math::{NumberStyle, Shape};

/// The answer to an open question.
pub struct HiddenAnswer {
    /// The question's number in its lesson.
    question_number: usize,
    pub answer: Expr,
    /// The symbols whose value or worked lines reveal `answer`.
    pub revealing_symbols: Vec<SymbolId>,
    /// Expressions that the author displays with the question; they may depend on `answer`.
    given: Vec<Expr>,
}

impl HiddenAnswer {
    /// Returns `None` unless `question` asks for a value.
    pub fn from_question(
        question: &Question,
        given: &[Expr],
        environment: &Environment,
    ) -> Option<Self> {
        let answer = question.as_calculation()?.answer.clone();
        Some(Self {
            question_number: question.number,
            revealing_symbols: find_revealing_symbols(environment, &answer),
            answer,
            given: given.to_vec(),
        })
    }
}

pub struct Visibility<'a> {
    environment: &'a Environment,
    number_style: NumberStyle,
    /// Whether questions on other pages are also open, as in a deferred quiz or a worksheet.
    is_grading_deferred: bool,
    shown: Vec<SymbolId>,
    answered: HashSet<SymbolId>,
    /// Cache of the symbols in `shown` and their transitive dependencies.
    reachable: OnceCell<HashSet<SymbolId>>,
    /// The hidden answers whose expression is not a single symbol.
    hidden_formulas: Vec<&'a HiddenAnswer>,
    /// Maps each revealing symbol to the first hidden answer that it reveals.
    hidden_by_symbol: HashMap<SymbolId, &'a HiddenAnswer>,
}

impl<'a> Visibility<'a> {
    /// Creates a `Visibility` with no shown symbols and no hidden answers.
    pub fn new(environment: &'a Environment, is_grading_deferred: bool) -> Self {
        Self {
            environment,
            number_style: NumberStyle::default(),
            is_grading_deferred,
            shown: Vec::new(),
            answered: HashSet::new(),
            reachable: OnceCell::new(),
            hidden_formulas: Vec::new(),
            hidden_by_symbol: HashMap::new(),
        }
    }

    pub fn with_all_shown(environment: &'a Environment) -> Self {
        Self {
            shown: environment.symbol_table().iter_symbols().collect(),
            ..Self::new(environment, false)
        }
    }

    pub fn with_number_style(self, number_style: NumberStyle) -> Self {
        Self {
            number_style,
            ..self
        }
    }

    pub fn number_style(&self) -> NumberStyle {
        self.number_style
    }

    /// Returns the style for the value of `symbol`. An input is data, so it is never rounded.
    pub fn select_style(&self, symbol: SymbolId) -> NumberStyle {
        if self.environment.symbol_table()[symbol].is_input {
            NumberStyle::Exact
        } else {
            self.number_style
        }
    }

    /// Creates one `Visibility` per setup, with deferred grading. `hidden_answers` yields (setup
    /// index, answer).
    pub fn build_for_setups(
        setups: impl Iterator<Item = &'a Environment>,
        hidden_answers: impl Iterator<Item = (usize, Option<&'a HiddenAnswer>)>,
    ) -> Vec<Self> {
        let create_visibility = |environment| Self::new(environment, true);
        let mut visibilities: Vec<_> = setups.map(create_visibility).collect();
        for (setup_index, hidden_answer) in hidden_answers {
            visibilities[setup_index].hide_answer(hidden_answer);
        }
        visibilities
    }

    /// Marks `symbols` and their dependencies as shown.
    pub fn show_symbols(&mut self, symbols: &[SymbolId]) {
        self.shown.extend(symbols);
        self.reachable.take();
    }

    /// Marks `symbol` as answered, which makes it visible even if a dependency is hidden.
    pub fn mark_answered(&mut self, symbol: Option<SymbolId>) {
        self.show_symbols(symbol.as_slice());
        self.answered.extend(symbol);
    }

    pub fn hide_answer(&mut self, hidden_answer: Option<&'a HiddenAnswer>) {
        let Some(hidden_answer) = hidden_answer else {
            return;
        };
        if hidden_answer.answer.as_symbol().is_none() {
            self.hidden_formulas.push(hidden_answer);
        }
        for &symbol in &hidden_answer.revealing_symbols {
            self.hidden_by_symbol.entry(symbol).or_insert(hidden_answer);
        }
    }

    pub fn environment(&self) -> &'a Environment {
        self.environment
    }

    /// Creates the renderer for the title and text of `page`.
    pub fn create_page_renderer<'b>(&'b self, page: &'b Page) -> TemplateRenderer<'b> {
        let given = page.given_symbols.as_deref().unwrap_or_default();
        TemplateRenderer::new_masked(self, page.first_question_number, given)
    }

    /// Creates the renderer for the prompt of `question`. With immediate grading nothing is masked,
    /// so a prompt can state an earlier answer for a student who skipped that question.
    pub fn create_question_renderer(&self, question: &Question) -> TemplateRenderer<'_> {
        if self.is_grading_deferred {
            TemplateRenderer::new_masked(self, question.number, &[])
        } else {
            TemplateRenderer::new_unmasked(self.environment).with_number_style(self.number_style)
        }
    }

    /// Returns the mask for `placeholder` before question `question_number`; `None` if visible.
    pub fn find_mask_text(&self, placeholder: &Expr, question_number: usize) -> Option<String> {
        let symbol = placeholder.as_symbol();
        let by_symbol = symbol.and_then(|symbol| self.hidden_by_symbol.get(&symbol));
        let mut candidates = by_symbol.into_iter().chain(&self.hidden_formulas);
        let source = candidates.find(|hidden| hidden.answer == *placeholder);
        match source.map(|hidden| hidden.question_number) {
            Some(number) if self.is_grading_deferred && number != question_number => {
                Some(format!("(your answer to question {number})"))
            }
            Some(_) => Some("?".into()),
            None if self.is_grading_deferred => {
                let number = self
                    .iter_propagated_answers(placeholder.symbols())
                    .filter(|hidden| !hidden.given.contains(placeholder))
                    .map(|hidden| hidden.question_number)
                    .filter(|&number| number < question_number)
                    .max()?;
                Some(format!(
                    "(worked out from your answer to question {number})"
                ))
            }
            None => None,
        }
    }

    /// Iterates over the hidden answers that `symbols` depend on. An input that is an answer is
    /// skipped, because every symbol depends on the inputs.
    fn iter_propagated_answers(&self, symbols: &[SymbolId]) -> impl Iterator<Item = &HiddenAnswer> {
        let dependencies = self.environment.collect_dependencies(symbols).into_iter();
        dependencies
            .filter(|&symbol| !self.environment.symbol_table()[symbol].is_input)
            .filter_map(|symbol| self.hidden_by_symbol.get(&symbol).copied())
    }

    pub fn is_open_answer(&self, symbol: SymbolId) -> bool {
        self.hidden_by_symbol.contains_key(&symbol)
    }

    /// Whether `symbol` reveals a hidden answer, or is unanswered and depends on one that does.
    pub fn is_hidden(&self, symbol: SymbolId) -> bool {
        let has_hidden_dependency = || self.iter_propagated_answers(&[symbol]).next().is_some();
        !self.hidden_by_symbol.is_empty()
            && (self.is_open_answer(symbol)
                || !self.answered.contains(&symbol) && has_hidden_dependency())
    }

    pub fn is_visible(&self, symbol: SymbolId) -> bool {
        let collect = || HashSet::from_iter(self.environment.collect_dependencies(&self.shown));
        self.reachable.get_or_init(collect).contains(&symbol) && !self.is_hidden(symbol)
    }

    /// Whether the derivation's symbol that `select_role` returns is visible.
    pub fn is_role_visible(&self, select_role: impl Fn(&DerivationRoles) -> SymbolId) -> bool {
        let roles = self.environment.symbol_table().roles;
        roles.is_some_and(|roles| self.is_visible(select_role(&roles)))
    }

    /// Whether grading is deferred and an open question on any page asks for a matrix.
    pub fn has_hidden_matrix(&self) -> bool {
        let is_matrix = |&symbol| self.environment.symbol_table()[symbol].shape.is_matrix();
        self.is_grading_deferred && self.hidden_by_symbol.keys().any(is_matrix)
    }
}

fn find_revealing_symbols(environment: &Environment, answer: &Expr) -> Vec<SymbolId> {
    let symbol_table = environment.symbol_table();
    // On a simple camera two steps may be equal by coincidence, which does not reveal the answer.
    if let Some(symbol) = answer.as_symbol()
        && (symbol_table[symbol].is_input || symbol_table[symbol].step.is_some())
    {
        return vec![symbol];
    }
    let mut symbols = Vec::new();
    if let Ok(expected) = answer.evaluate(environment)
        && expected.shape() != Shape::Number
    {
        symbols.extend(symbol_table.steps().iter().filter(|&&step| {
            symbol_table[step].shape == expected.shape()
                && environment.get_value(step).as_ref() == Ok(&expected)
        }));
    }
    if let (None, Some(&operand)) = (answer.as_symbol(), answer.symbols().last()) {
        let dependents = symbol_table.get_dependents(operand).iter();
        symbols.extend(dependents.filter(|&&other| symbol_table[other].formula.contains(answer)));
    }
    let dependencies = environment.collect_dependencies(answer.symbols());
    symbols.retain(|symbol| !dependencies.contains(symbol));
    symbols.splice(..0, answer.find_base_symbol());
    symbols.retain(|&symbol| !symbol_table[symbol].is_input);
    symbols
}
