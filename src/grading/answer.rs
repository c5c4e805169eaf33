//! Grades one answer to a question instance, whether it was just entered or stored in a log.

use std::collections::HashMap;

use super::follow_through::PreviousAnswer;
use super::{Grade, GradingContext, SearchDepth, Verdict, create_trace};
use crate::expr::{ParseContext, SymbolId};
use crate::input::{self, ParsedValue};
use crate::lesson::{InstanceTask, QuestionInstance};
use crate::math::{Scalar, Value};
use crate::progress::{Attempt, WorkingLine};

#[derive(Clone, Debug)]
pub enum Answer {
    Value(Box<ParsedValue>),
    /// Indices into the instance's alternatives.
    Options(Vec<usize>),
}

/// What grading uses besides the question and the answer.
#[derive(Clone, Copy, Default)]
pub struct GradingOptions<'a> {
    /// The student's accepted earlier answers, and their replies in the step dialog.
    pub working: &'a [WorkingLine],
    /// Whether the answer belongs to a held quiz, which cannot ask for working.
    pub is_held: bool,
    pub search_depth: SearchDepth,
}

impl<'a> GradingOptions<'a> {
    /// Returns the options with which `attempt` was graded, but with no search for a cause.
    pub fn from_attempt(attempt: &'a Attempt) -> Self {
        Self {
            working: &attempt.working,
            is_held: attempt.is_deferred(),
            search_depth: SearchDepth::CreditOnly,
        }
    }
}

/// Parses the answer stored in `attempt`. Returns `None` if it is blank, or invalid for `instance`.
pub fn parse_attempt(instance: &QuestionInstance, attempt: &Attempt) -> Option<Answer> {
    match instance.task.as_ref().ok()? {
        InstanceTask::Value(_, expected) => input::parse_answer(&attempt.answer, expected)
            .ok()
            .filter(|_| attempt.options.is_empty())
            .map(|parsed| Answer::Value(parsed.into())),
        InstanceTask::Options(options) => options
            .parse_selection(&attempt.answer)
            .map(Answer::Options),
    }
}

/// Grades `attempt` with only the lines stored in it. Returns `None` if [`parse_attempt`] does.
pub fn grade_attempt(instance: &QuestionInstance, attempt: &Attempt) -> Option<Verdict> {
    let (answer, options) = (
        parse_attempt(instance, attempt)?,
        GradingOptions::from_attempt(attempt),
    );
    let verdict = grade_answer(instance, &answer, options).verdict;
    let is_follow_through = verdict != Verdict::Correct
        && attempt.is_deferred()
        && matches!(&answer, Answer::Value(parsed) if follows_from_lines(instance, parsed, options, &attempt.followed_lines));
    Some(if is_follow_through {
        Verdict::FollowThrough
    } else {
        verdict
    })
}

/// Whether the incorrect answer `parsed` is computed correctly from the earlier answers in `lines`.
pub fn follows_from_lines(
    instance: &QuestionInstance,
    parsed: &ParsedValue,
    options: GradingOptions,
    lines: &[WorkingLine],
) -> bool {
    let parse_previous = |line: &WorkingLine| {
        let (symbol, parsed) = parse_working(instance, [line]).pop()?;
        let (value, has_credit) = (parsed.value.to_float(), line.is_accepted);
        Some((symbol, PreviousAnswer { value, has_credit }))
    };
    let previous: HashMap<_, _> = lines.iter().filter_map(parse_previous).collect();
    !previous.is_empty()
        && create_context(instance, options)
            .is_some_and(|context| context.is_follow_through(parsed, &previous))
}

pub fn grade_answer(
    instance: &QuestionInstance,
    answer: &Answer,
    options: GradingOptions,
) -> Grade {
    match (answer, &instance.task) {
        (Answer::Value(parsed), _) => {
            grade_value(instance, parsed, options).unwrap_or_else(|| Verdict::Incorrect.into())
        }
        (Answer::Options(selection), Ok(InstanceTask::Options(offered)))
            if *selection == offered.expected =>
        {
            Verdict::Correct.into()
        }
        (Answer::Options(_), _) => Verdict::Incorrect.into(),
    }
}

/// Grades `parsed` on its own and, if it is not correct, with the replies of the step dialog.
fn grade_value(
    instance: &QuestionInstance,
    parsed: &ParsedValue,
    options: GradingOptions,
) -> Option<Grade> {
    let context = create_context(instance, options)?;
    let grade = context.grade_answer(parsed);
    if grade.verdict == Verdict::Correct || options.working.iter().all(|line| line.is_accepted) {
        return Some(grade);
    }
    let mut accepted = options.working.to_vec();
    accepted.retain(|line| line.is_accepted);
    let mut trace = create_trace(instance, &accepted, options.working)?;
    trace.record_step_value(trace.steps.get_answer_symbol(), parsed);
    // Replies may be left over from an earlier answer, so they are no evidence against this one.
    let context = context
        .with_working(&trace)
        .with_search_depth(SearchDepth::CreditOnly);
    let is_supported = context.grade_answer(parsed).verdict == Verdict::Correct;
    Some(if is_supported {
        Verdict::Correct.into()
    } else {
        grade
    })
}

/// Creates the context in which every answer to `instance` is graded. Returns `None` unless the
/// question asks for a value.
pub fn create_context<'a, S: Scalar>(
    instance: &'a QuestionInstance<S>,
    options: GradingOptions,
) -> Option<GradingContext<'a>> {
    let Ok(InstanceTask::Value(calculation, expected)) = &instance.task else {
        return None;
    };
    let accepted = options.working.iter().filter(|line| line.is_accepted);
    let accepted = parse_working(instance, accepted);
    let context = GradingContext::from_calculation(
        &instance.conventions,
        calculation,
        &instance.mistakes,
        &*instance.environment,
        expected,
    );
    Some(
        context
            .with_search_depth(options.search_depth)
            .with_held_feedback(options.is_held)
            .with_accepted_answers(
                accepted
                    .iter()
                    .map(|(symbol, parsed)| (*symbol, &parsed.value)),
            )
            .with_known_steps(|symbol| instance.displayed_symbols.contains(&symbol)),
    )
}

/// Parses the `lines` that name a symbol of `instance`.
pub(super) fn parse_working<'a, S: Scalar>(
    instance: &QuestionInstance<S>,
    lines: impl IntoIterator<Item = &'a WorkingLine>,
) -> Vec<(SymbolId, ParsedValue)> {
    let symbol_table = instance.environment.symbol_table();
    let parse_line = |line: &WorkingLine| {
        let symbol = symbol_table.find_symbol(&line.name)?;
        let expected = Value::identity(symbol_table[symbol].shape);
        Some((symbol, input::parse_answer(&line.answer, &expected).ok()?))
    };
    lines.into_iter().filter_map(parse_line).collect()
}

/// Returns the `lines` that are evidence about the answer of `instance`: those that name one of
/// its dependencies, or a symbol that one of its known mistakes would also change.
pub fn select_relevant_lines(
    instance: &QuestionInstance,
    lines: &[WorkingLine],
) -> Vec<WorkingLine> {
    let Some(calculation) = instance.question.as_calculation() else {
        return Vec::new();
    };
    let environment = &instance.environment;
    let mut symbols = environment.collect_dependencies(calculation.answer.symbols());
    let mistakes = instance.mistakes.iter();
    let replaced: Vec<_> = mistakes
        .filter(|mistake| mistake.affects_symbols(&symbols))
        .flat_map(|mistake| mistake.get_replacements())
        .map(|(symbol, _)| *symbol)
        .collect();
    symbols.extend(replaced);
    let is_relevant = |line: &&WorkingLine| {
        let symbol = environment.symbol_table().find_symbol(&line.name);
        symbol != instance.get_answer_symbol()
            && symbol.is_some_and(|symbol| symbols.contains(&symbol))
    };
    lines.iter().filter(is_relevant).cloned().collect()
}
