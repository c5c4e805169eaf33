//! A validated question and its kind of task.

use std::sync::Arc;

use super::{AllowedWarning, Span};
use crate::derivation::{Mistake, Template};
use crate::expr::{Expr, SymbolId};

#[derive(Clone, Debug)]
pub struct Question {
    pub id: String,
    /// The one-based index of the question in its lesson.
    pub number: usize,
    pub skill: Option<String>,
    /// The skills that the student must master before practice mode asks this question.
    pub prerequisites: Vec<String>,
    pub prompt: Template,
    pub hints: Vec<Template>,
    pub explanation: Template,
    pub task: Task,
    /// The question's weight in the score.
    pub points: f64,
    pub allowed_warnings: Vec<AllowedWarning>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Task {
    Value(Calculation),
    Choice {
        choices: Vec<Choice>,
        shuffle: bool,
    },
    /// The items, in the correct order.
    Order(Vec<OrderItem>),
    /// The student identifies the known mistake with which this expression was evaluated.
    Bug(Expr),
}

#[derive(Clone, Debug)]
pub struct Calculation {
    pub answer: Expr,
    pub tolerance: Option<f64>,
    pub accept: Option<Acceptance>,
    pub wrong_answers: Vec<Arc<Mistake>>,
}

/// A condition under which any answer is correct.
#[derive(Clone, Debug)]
pub struct Acceptance {
    /// `SymbolId::ANSWER` in this expression refers to the student's answer.
    pub condition: Expr,
    /// `condition` with the question's example `answer` substituted for `SymbolId::ANSWER`.
    pub example_condition: Expr,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub text: Template,
    pub correct: Correct,
    pub feedback: Template,
}

#[derive(Clone, Debug)]
pub struct OrderItem {
    pub text: Template,
    /// Explains why the item cannot come earlier in the order.
    pub feedback: Template,
}

#[derive(Clone, Debug)]
pub enum Correct {
    Always(bool),
    When(Expr),
}

impl Choice {
    /// Whether the choice is incorrect in every variant.
    pub fn is_distractor(&self) -> bool {
        matches!(self.correct, Correct::Always(false))
    }
}

impl Question {
    pub fn as_calculation(&self) -> Option<&Calculation> {
        match &self.task {
            Task::Value(calculation) => Some(calculation),
            _ => None,
        }
    }

    /// Returns the symbol that the question asks for, if its answer expression is a single symbol.
    pub fn get_answer_symbol(&self) -> Option<SymbolId> {
        let Calculation { answer, accept, .. } = self.as_calculation()?;
        answer.as_symbol().filter(|_| accept.is_none())
    }

    /// Returns the symbols that [`Self::collect_expressions`] references directly.
    pub fn collect_symbols(&self) -> Vec<SymbolId> {
        let expressions = self.collect_expressions().into_iter();
        expressions.flat_map(Expr::symbols).copied().collect()
    }

    /// Returns the templates that accompany an answer: hints, feedback and the explanation.
    pub fn collect_feedback_templates(&self) -> Vec<&Template> {
        let mut templates = Vec::from_iter(&self.hints);
        match &self.task {
            Task::Value(Calculation { wrong_answers, .. }) => {
                templates.extend(wrong_answers.iter().map(|wrong| &wrong.feedback));
            }
            Task::Choice { choices, .. } => {
                templates.extend(choices.iter().map(|choice| &choice.feedback));
            }
            Task::Order(items) => templates.extend(items.iter().map(|item| &item.feedback)),
            Task::Bug(_) => {}
        }
        templates.push(&self.explanation);
        templates
    }

    /// Iterates over the prompt's templates, and then the feedback's.
    pub fn iter_templates(&self) -> impl Iterator<Item = &Template> {
        let templates = self.collect_prompt_templates().into_iter();
        templates.chain(self.collect_feedback_templates())
    }

    /// Returns the templates shown before an answer: the prompt and the options.
    pub fn collect_prompt_templates(&self) -> Vec<&Template> {
        let options = match &self.task {
            Task::Choice { choices, .. } => choices.iter().map(|choice| &choice.text).collect(),
            Task::Order(items) => items.iter().map(|item| &item.text).collect(),
            Task::Value(_) | Task::Bug(_) => Vec::new(),
        };
        [vec![&self.prompt], options].concat()
    }

    /// Returns the expressions that determine the prompt, the options and the expected answer.
    pub fn collect_expressions(&self) -> Vec<&Expr> {
        let mut expressions = match &self.task {
            Task::Value(Calculation { answer, accept, .. }) => std::iter::once(answer)
                .chain(accept.iter().map(|accept| &accept.example_condition))
                .collect(),
            Task::Bug(answer) => vec![answer],
            Task::Order(_) => Vec::new(),
            Task::Choice { choices, .. } => choices
                .iter()
                .filter_map(|choice| match &choice.correct {
                    Correct::When(condition) => Some(condition),
                    Correct::Always(_) => None,
                })
                .collect(),
        };
        for template in self.collect_prompt_templates() {
            expressions.extend(template.iter_expressions());
        }
        expressions
    }
}
