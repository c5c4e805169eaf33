//! Builds the task of a question instance: its expected value, or its shuffled options.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::variant::SeededRng;
use super::{Choice, Correct, InstanceTask, OrderItem, Question, Task};
use crate::derivation::{Effect, Environment, Mistake, Template};
use crate::expr::{EvalError, Expr, derive_seed};
use crate::math::{Float, Scalar, Value};

const MAX_BUG_OPTIONS: usize = 4;

/// Each option, with whether it is correct.
type FlaggedOptions<S> = Vec<(Alternative<S>, bool)>;

#[derive(Clone, Debug)]
pub struct Options<S> {
    pub alternatives: Vec<Alternative<S>>,
    /// Indices into `alternatives`: ascending for a choice, in the correct order for an ordering.
    pub expected: Vec<usize>,
    pub selection_mode: SelectionMode,
}

#[derive(Clone, Debug)]
pub struct Alternative<S> {
    pub text: Template,
    pub feedback: Template,
    /// In a `bug` question, the value of the quantity under this option's mistake.
    pub outcome: Option<Value<S>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectionMode {
    Single,
    Multiple,
    Ordered,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum InstanceError {
    #[error("its evaluation fails with {0}")]
    Evaluation(#[from] EvalError),
    #[error("none of its choices is correct")]
    NoCorrectChoice,
    #[error("fewer than two known mistakes change it")]
    TooFewMistakes,
    #[error("two of the items to be ordered have the same text")]
    DuplicateItems,
}

/// Returns the form in which the log stores an option's `text`: one line.
fn format_option_key(text: &str) -> String {
    text.replace('\n', " ")
}

impl<S> Alternative<S> {
    fn new(text: &Template, feedback: &Template, outcome: Option<Value<S>>) -> Self {
        Self {
            text: text.clone(),
            feedback: feedback.clone(),
            outcome,
        }
    }
}

impl<S> Options<S> {
    /// Returns the stored form of the options at `indices`. It does not depend on their order.
    pub fn collect_keys(&self, indices: impl IntoIterator<Item = usize>) -> Vec<String> {
        let format_key = |index: usize| format_option_key(self.alternatives[index].text.source());
        indices.into_iter().map(format_key).collect()
    }

    /// Parses one key from each line of `answer`. A key must equal an option's text, or else one of
    /// its earlier texts. Returns `None` if a key matches no option, or if there is no key.
    pub fn parse_selection(&self, answer: &str) -> Option<Vec<usize>> {
        let keys = self.collect_keys(0..self.alternatives.len());
        let find_option = |line: &str| {
            let had_text = |alternative: &Alternative<S>| {
                let mut texts = alternative.text.previous_sources().iter();
                texts.any(|text| format_option_key(text) == line)
            };
            let index = keys.iter().position(|key| key == line);
            index.or_else(|| self.alternatives.iter().position(had_text))
        };
        let mut selection: Vec<_> = answer.lines().map(find_option).collect::<Option<_>>()?;
        let min_count = if self.selection_mode == SelectionMode::Ordered {
            keys.len()
        } else {
            selection.sort_unstable();
            1
        };
        (selection.len() >= min_count).then_some(selection)
    }

    /// Returns the first text of each correct option, in an order that does not depend on the seed.
    pub(super) fn collect_solution_keys(&self) -> Vec<String> {
        let get_first_text = |&index: &usize| {
            let text = &self.alternatives[index].text;
            let first_source = text.previous_sources().first();
            first_source.map_or(text.source(), String::as_str).into()
        };
        let mut keys: Vec<String> = self.expected.iter().map(get_first_text).collect();
        if self.selection_mode != SelectionMode::Ordered {
            keys.sort();
        }
        keys
    }

    /// Returns the position, from 1, of each option of an ordering in the correct order.
    pub fn list_ranks(&self) -> Vec<usize> {
        let mut ranks = vec![0; self.expected.len()];
        for (rank, &index) in (1..).zip(&self.expected) {
            ranks[index] = rank;
        }
        ranks
    }
}

impl InstanceError {
    pub fn suggest_fix(self) -> &'static str {
        match self {
            Self::TooFewMistakes => "add another [[mistake]] that does",
            Self::Evaluation(EvalError::InvalidPickRange) => "correct the pick in [let]",
            _ => "change it, or rule such variants out with `require`",
        }
    }
}

/// `mistakes` are the candidate options of a `bug` question.
pub(super) fn build_task<S: Scalar>(
    mistakes: &[Arc<Mistake>],
    question: &Question,
    environment: &Environment<S>,
    seed: u64,
) -> Result<InstanceTask<S>, InstanceError> {
    let mut rng = SeededRng::new(derive_seed(seed, &question.id));
    let (mut flagged, is_shuffled) = match &question.task {
        Task::Value(calculation) => {
            let expected = calculation.answer.evaluate(environment)?;
            return Ok(InstanceTask::Value(calculation.clone(), expected.into()));
        }
        Task::Order(items) => {
            return shuffle_items(items, environment, &mut rng).map(InstanceTask::Options);
        }
        Task::Choice { choices, shuffle } => (evaluate_choices(choices, environment)?, *shuffle),
        Task::Bug(quantity) => {
            let options = sample_bug_options(mistakes, quantity, environment, &mut rng)?;
            (options, true)
        }
    };
    if is_shuffled {
        rng.shuffle(&mut flagged);
    }
    let (alternatives, flags): (_, Vec<_>) = flagged.into_iter().unzip();
    let expected: Vec<_> = (0..flags.len()).filter(|&index| flags[index]).collect();
    let selection_mode = match expected.len() {
        0 => return Err(InstanceError::NoCorrectChoice),
        1 => SelectionMode::Single,
        _ => SelectionMode::Multiple,
    };
    Ok(InstanceTask::Options(Options {
        alternatives,
        expected,
        selection_mode,
    }))
}

/// Returns `items` in any order but the correct one.
fn shuffle_items<S: Scalar>(
    items: &[OrderItem],
    environment: &Environment<S>,
    rng: &mut SeededRng,
) -> Result<Options<S>, InstanceError> {
    let to_key = |item: &OrderItem| item.text.to_comparison_key(environment);
    if items.iter().map(to_key).collect::<HashSet<_>>().len() < items.len() {
        return Err(InstanceError::DuplicateItems);
    }
    let mut expected: Vec<_> = (0..items.len()).collect();
    while expected.is_sorted() {
        rng.shuffle(&mut expected);
    }
    let items_by_index: BTreeMap<_, _> = expected.iter().zip(items).collect();
    let to_alternative = |item: &OrderItem| Alternative::new(&item.text, &item.feedback, None);
    Ok(Options {
        alternatives: items_by_index.into_values().map(to_alternative).collect(),
        expected,
        selection_mode: SelectionMode::Ordered,
    })
}

/// Merges the choices that render to the same text in `environment`.
fn evaluate_choices<S: Scalar>(
    choices: &[Choice],
    environment: &Environment<S>,
) -> Result<FlaggedOptions<S>, EvalError> {
    let (mut options, mut keys) = (Vec::new(), Vec::new());
    for choice in choices {
        let is_correct = match &choice.correct {
            Correct::Always(is_correct) => *is_correct,
            Correct::When(condition) => environment.evaluate_condition(condition)?,
        };
        let key = choice.text.to_comparison_key(environment);
        let option = Alternative::new(&choice.text, &choice.feedback, None);
        match keys.iter().position(|other| *other == key) {
            Some(duplicate) if is_correct => options[duplicate] = (option, true),
            Some(_) => {}
            None => {
                options.push((option, is_correct));
                keys.push(key);
            }
        }
    }
    Ok(options)
}

/// Samples mistakes whose outcomes differ clearly from the expected value and from each other. The
/// first is the correct option.
fn sample_bug_options<S: Scalar>(
    known_mistakes: &[Arc<Mistake>],
    quantity: &Expr,
    environment: &Environment<S>,
    rng: &mut SeededRng,
) -> Result<FlaggedOptions<S>, InstanceError> {
    let float_environment = environment.to_float();
    let mut outcomes = vec![quantity.evaluate(&float_environment)?];
    let dependencies = environment.collect_dependencies(quantity.symbols());
    let mut mistakes: Vec<&Mistake> = Vec::new();
    for mistake in known_mistakes {
        let is_duplicate = |earlier: &&Mistake| mistake.is_equivalent_to(earlier, &dependencies);
        if mistake.affects_symbols(&dependencies) && !mistakes.iter().any(is_duplicate) {
            mistakes.push(mistake);
        }
    }
    rng.shuffle(&mut mistakes);
    let mut options = Vec::new();
    // A mistake that the shown value contains is offered only if there is no other distractor.
    for (max_count, allows_contained) in [(MAX_BUG_OPTIONS, false), (2, true)] {
        for mistake in &mistakes {
            if options.len() < max_count
                && let Ok(outcome) = mistake.evaluate_answer(&float_environment, quantity)
                && outcomes
                    .iter()
                    .all(|other| Effect::from_values(other, &outcome) == Effect::Large)
                && (allows_contained || !is_contained(&outcome, &outcomes))
            {
                outcomes.push(outcome);
                let outcome = mistake.evaluate_answer(environment, quantity)?;
                let option = Alternative::new(&mistake.title, &mistake.feedback, Some(outcome));
                options.push((option, options.is_empty()));
            }
        }
    }
    if options.len() < 2 {
        return Err(InstanceError::TooFewMistakes);
    }
    Ok(options)
}

/// Whether the shown value has every incorrect entry of `outcome`, so that the title of its mistake
/// is true as well. `outcomes` starts with the expected value and the shown one.
fn is_contained(outcome: &Value<Float>, outcomes: &[Value<Float>]) -> bool {
    let [expected, shown, ..] = outcomes else {
        return false;
    };
    let [outcome, expected, shown] = [outcome, expected, shown].map(Value::to_padded_matrix);
    let distances = (outcome - expected).abs().inf(&(outcome - shown).abs());
    distances.max() < 0.005
}
