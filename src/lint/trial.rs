//! Evaluates every page and question of a lesson on many variants.

use std::collections::BTreeMap;
use std::iter::chain;
use std::rc::Rc;

use rayon::prelude::*;

use crate::derivation::{Environment, Template};
use crate::expr::{EvalError, Expr, Message, Scope, SymbolId};
use crate::grading::{GradingOptions, Verdict, create_context};
use crate::input;
use crate::lesson::variant::VariantGenerator;
use crate::lesson::{
    Diagnostic, InstanceError, InstanceTask, Lesson, Page, Question, QuestionInstance, Severity,
    Span,
};
use crate::math::{Float, Value};

const VARIANT_COUNT: u64 = 100;

/// Maps a byte offset in the file to the first seed that fails there, and its diagnostic.
type Failures = BTreeMap<usize, (u64, Diagnostic)>;

pub fn run_trials(lesson: &Lesson) -> Vec<Diagnostic> {
    let is_randomized = lesson.is_randomized();
    let seeds: Vec<_> = (0..if is_randomized { VARIANT_COUNT } else { 1 }).collect();
    // Each chunk of seeds shares one generator, which caches its searches.
    let chunks = seeds.par_chunks(seeds.len().div_ceil(rayon::current_num_threads()));
    let mut failures: Vec<_> = chunks
        .flat_map_iter(|seeds| check_seeds(lesson, seeds))
        .collect();
    failures.sort_by_key(|(offset, (seed, _))| (*offset, *seed));
    failures.dedup_by_key(|(offset, _)| *offset);
    let with_seed = |(_, (seed, mut diagnostic)): (usize, (u64, Diagnostic))| {
        if is_randomized && diagnostic.severity == Severity::Error {
            let description = &mut diagnostic.message.description;
            description.insert_str(0, &format!("with --seed {seed}, "));
        }
        diagnostic
    };
    failures.into_iter().map(with_seed).collect()
}

fn check_seeds(lesson: &Lesson, seeds: &[u64]) -> Failures {
    let generator = VariantGenerator::new(lesson);
    let mut failures = Failures::new();
    for &seed in seeds {
        let setups: Vec<_> = match generator.generate_variant(seed) {
            Ok(setups) => setups.into_iter().map(Rc::new).collect(),
            Err(diagnostic) => {
                // A failed search is slow, and would fail again on the remaining seeds.
                failures.insert(diagnostic.span.start, (seed, diagnostic));
                break;
            }
        };
        let mut record_failure = |span: &Span, outcome: Result<(), Message>| {
            if let Err(message) = outcome {
                let diagnostic = Diagnostic::new(Severity::Error, span, message);
                failures.entry(span.start).or_insert((seed, diagnostic));
            }
        };
        for page in &lesson.pages {
            let environment = &setups[page.setup_index];
            if let Some((span, message)) = find_failing_definition(lesson, page, environment) {
                record_failure(span, Err(message));
                continue;
            }
            record_failure(&page.span, check_page(page, environment));
            for question in &page.questions {
                let instance =
                    QuestionInstance::new(lesson, page, question, environment.clone(), seed);
                record_failure(&question.span, check_question(&instance));
            }
        }
    }
    failures
}

fn describe_eval_error(subject: impl std::fmt::Display, error: EvalError) -> Message {
    let help = InstanceError::Evaluation(error).suggest_fix();
    Message::new(format!("`{subject}` fails with {error}"), help)
}

/// Finds the first dependency of `page` that fails to evaluate, if the lesson itself defines it.
fn find_failing_definition<'a>(
    lesson: &'a Lesson,
    page: &Page,
    environment: &Environment<Float>,
) -> Option<(&'a Span, Message)> {
    let mut used = page.referenced_symbols.clone();
    for question in &page.questions {
        used.extend(iter_feedback_expressions(question).flat_map(Expr::symbols));
    }
    let find_error = |&symbol: &SymbolId| Some((symbol, environment.get_value(symbol).err()?));
    used.iter().find_map(find_error)?;
    let dependencies = environment.collect_dependencies(&used);
    let (symbol, error) = dependencies.iter().find_map(find_error)?;
    let message = describe_eval_error(&lesson.symbol_table[symbol].name, error);
    Some((lesson.definition_spans.get(&symbol)?, message))
}

fn iter_feedback_expressions(question: &Question) -> impl Iterator<Item = &Expr> {
    let templates = question.collect_feedback_templates().into_iter();
    templates.flat_map(Template::iter_expressions)
}

fn check_page(page: &Page, environment: &Environment<Float>) -> Result<(), Message> {
    for &symbol in chain(&page.shown_symbols, page.drawn_symbols.iter().flatten()) {
        let name = &environment.symbol_table()[symbol].name;
        let value = environment.get_value(symbol);
        value.map_err(|error| describe_eval_error(name, error))?;
    }
    check_expressions(page.iter_placeholders(), environment)
}

fn check_expressions<'a>(
    expressions: impl IntoIterator<Item = &'a Expr>,
    environment: &Environment<Float>,
) -> Result<(), Message> {
    for expr in expressions {
        let value = expr.evaluate(environment);
        value.map_err(|error| describe_eval_error(expr.to_notation(environment), error))?;
    }
    Ok(())
}

fn check_question(instance: &QuestionInstance<Float>) -> Result<(), Message> {
    let (question, environment) = (&instance.question, &instance.environment);
    let id = &question.id;
    let task = instance.task.as_ref().map_err(|reason| {
        let description = format!("question `{id}` has no answer: {reason}");
        Message::new(description, reason.suggest_fix())
    })?;
    check_expressions(question.collect_expressions(), environment)?;
    check_expressions(iter_feedback_expressions(question), environment)?;
    let context = create_context(instance, GradingOptions::default());
    let (InstanceTask::Value(_, expected), Some(context)) = (task, context) else {
        return Ok(());
    };
    let reason = match input::parse_value(&format_answer(expected), expected.shape()) {
        Ok(parsed) if context.grade_answer(&parsed).verdict == Verdict::Correct => return Ok(()),
        Ok(_) => "it is marked wrong".into(),
        Err(error) => error.to_string(),
    };
    let description = format!("question `{id}` does not accept its own answer: {reason}");
    let help = "bring its value within the limits";
    Err(Message::new(description, help))
}

/// Formats `value` with the precision of a calculator.
fn format_answer(value: &Value<Float>) -> String {
    let format_entry = |&Float(entry): &Float| match entry.abs() {
        0.0 | 0.01..1000.0 => format!("{entry:.14}"),
        _ => format!("{entry:.12e}"),
    };
    Vec::from_iter(value.iter_entries().map(format_entry)).join(", ")
}
