//! Grades an answer by reproducing its digits, and ranks the hypotheses that explain an error.

mod answer;
mod answer_trace;
mod assessment;
mod attempts;
mod cameras;
pub mod class;
mod condition;
mod diagnosis;
mod earlier_answers;
mod follow_through;
mod format_search;
mod matrix_format;
mod multiple;
mod output;
mod parameters;
mod parsed_text;
pub mod partial_credit;
pub mod program;
mod replay;
mod rounding;
mod run;
pub mod schedule;
pub mod steps;
pub mod test_cases;
mod tolerance;
mod value;
mod verdict;
mod written_value;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

pub use answer::{
    Answer, GradingOptions, create_context, follows_from_lines, grade_answer, parse_attempt,
    select_relevant_lines,
};
pub use answer_trace::create_trace;
pub use attempts::AttemptGrader;
pub use diagnosis::{Finding, Hypothesis, Observation};
pub use earlier_answers::EarlierAnswers;
pub use format_search::FaultCount;
pub use matrix_format::MatrixFormat;
pub use output::OutputDiagnosis;
pub use parameters::{collect_parameters, collect_scope, generate_environments, instantiate_run};
pub use parsed_text::{GradedValue, Identification, MatrixOrder, ParseNotes, ParseOptions};
pub use rounding::{Rounding, TolerancePolicy};
pub use run::{Credit, CurrentAttempt, QuestionGrade, RunGrade, grade_run};
pub use verdict::{Grade, Verdict};

use crate::derivation::{Binding, ConventionRegistry, Environment, Mistake, compute_column_scale};
use crate::expr::{Expr, Scope, SymbolId};
use crate::input::ParsedValue;
use crate::lesson::Calculation;
use crate::math::{Float, Number, Scalar, Value};
use assessment::Line;
use steps::StepTrace;
use tolerance::Tolerance;
pub use written_value::WrittenValue;

/// Selects the generators of hypotheses. It never affects credit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SearchDepth {
    /// No search for an answer that has no credit in any case.
    CreditOnly,
    /// Only known mistakes.
    Shallow,
    #[default]
    Full,
}

/// The tolerances already computed for one expected answer. Clones share the cache.
#[derive(Clone, Default)]
struct ToleranceCache(Rc<RefCell<Vec<CachedTolerance>>>);

type CachedTolerance = (Rounding, Tolerance);

#[derive(Clone)]
pub struct GradingContext<'a> {
    conventions: &'a ConventionRegistry,
    environment: Environment<Float>,
    answer: &'a Expr,
    /// The symbols that `answer` depends on.
    dependencies: Vec<SymbolId>,
    expected: Value<Float>,
    mistakes: Vec<&'a Arc<Mistake>>,
    policy: TolerancePolicy,
    /// The values that the student was given or has answered correctly.
    correct_lines: Vec<Line>,
    /// The student's lines of working, which may contain errors.
    written_lines: Vec<Line>,
    /// If set, it decides whether an answer follows from the student's lines.
    working: Option<&'a StepTrace>,
    /// The same program's results on other cameras.
    other_runs: &'a [&'a OutputDiagnosis],
    /// Whether feedback is deferred until the quiz is submitted, so no steps can be requested.
    is_held: bool,
    /// If set, any answer that satisfies this condition is correct.
    accept_condition: Option<&'a Expr>,
    search_depth: SearchDepth,
    tolerance_cache: ToleranceCache,
}

impl<'a> GradingContext<'a> {
    /// `expected` is the value of `answer`. `mistakes` must be ordered most likely first.
    pub fn new<S: Scalar>(
        conventions: &'a ConventionRegistry,
        environment: &Environment<S>,
        answer: &'a Expr,
        expected: &Value<S>,
        mistakes: impl IntoIterator<Item = &'a Arc<Mistake>>,
        policy: TolerancePolicy,
    ) -> Self {
        let dependencies = environment.collect_dependencies(answer.symbols());
        Self {
            conventions,
            environment: environment.to_float(),
            answer,
            expected: expected.to_float(),
            mistakes: mistakes
                .into_iter()
                .filter(|mistake| mistake.affects_symbols(&dependencies))
                .collect(),
            policy,
            dependencies,
            correct_lines: Vec::new(),
            written_lines: Vec::new(),
            working: None,
            other_runs: &[],
            is_held: false,
            accept_condition: None,
            search_depth: SearchDepth::Full,
            tolerance_cache: ToleranceCache::default(),
        }
    }

    /// Creates the context for a lesson's question. `mistakes` are the lesson's known mistakes.
    pub fn from_calculation<S: Scalar>(
        conventions: &'a ConventionRegistry,
        calculation: &'a Calculation,
        mistakes: &'a [Arc<Mistake>],
        environment: &Environment<S>,
        expected: &Value<S>,
    ) -> Self {
        let policy = calculation
            .tolerance
            .map_or(TolerancePolicy::Hand, TolerancePolicy::Absolute);
        let mistakes = calculation.wrong_answers.iter().chain(mistakes);
        Self {
            accept_condition: calculation.accept.as_ref().map(|accept| &accept.condition),
            ..Self::new(
                conventions,
                environment,
                &calculation.answer,
                expected,
                mistakes,
                policy,
            )
        }
    }

    pub fn with_search_depth(self, search_depth: SearchDepth) -> Self {
        Self {
            search_depth,
            ..self
        }
    }

    /// In a held quiz, an answer that would be `Imprecise` is correct if it is within the
    /// propagated error of its own number of decimals.
    pub fn with_held_feedback(self, is_held: bool) -> Self {
        Self { is_held, ..self }
    }

    /// Adds the student's accepted answers, as they wrote them. An answer may follow from them, and
    /// no hypothesis may change them.
    pub fn with_accepted_answers<'b>(
        mut self,
        answers: impl IntoIterator<Item = (SymbolId, &'b Value<Number>)>,
    ) -> Self {
        for (symbol, value) in answers {
            self.add_correct_line(symbol, value.to_float());
        }
        self
    }

    /// Treats each step for which `is_known` holds as accepted, with its expected value unless the
    /// student has given their own.
    pub fn with_known_steps(mut self, is_known: impl Fn(SymbolId) -> bool) -> Self {
        for symbol in self.environment.symbol_table().iter_symbols() {
            if is_known(symbol)
                && !self.is_known_step(symbol)
                && !self.environment.symbol_table()[symbol].is_input
                && let Ok(value) = self.environment.get_value(symbol)
            {
                self.add_correct_line(symbol, value);
            }
        }
        self
    }

    /// Adds unchecked lines, which hypotheses must agree with. They never make an answer correct.
    pub fn with_written_lines(mut self, lines: &[(SymbolId, ParsedValue)]) -> Self {
        self.add_written_lines(
            lines
                .iter()
                .map(|(symbol, parsed)| (*symbol, parsed.into())),
        );
        self
    }

    /// Adds the lines in `trace` as evidence, and accepts an answer that follows from those that
    /// hold. `trace` must be for the same answer, or for one that has it as a step.
    pub fn with_working(mut self, trace: &'a StepTrace) -> Self {
        self.add_written_lines(trace.iter_entered_lines());
        Self {
            working: Some(trace),
            ..self
        }
    }

    fn with_other_runs(self, other_runs: &'a [&'a OutputDiagnosis]) -> Self {
        Self { other_runs, ..self }
    }

    fn add_correct_line(&mut self, symbol: SymbolId, value: Value<Float>) {
        if self.environment.symbol_table().has_symbol(symbol)
            && self.answer.as_symbol() != Some(symbol)
        {
            self.correct_lines.retain(|(other, _)| *other != symbol);
            self.correct_lines
                .push((symbol, WrittenValue::from_value(value)));
        }
    }

    /// Omits the lengths and products that only the symbol table of the steps defines.
    fn add_written_lines(&mut self, lines: impl Iterator<Item = Line>) {
        let is_other_step = |(symbol, _): &Line| {
            self.environment.symbol_table().has_symbol(*symbol)
                && self.answer.as_symbol() != Some(*symbol)
        };
        self.written_lines.extend(lines.filter(is_other_step));
    }

    fn is_known_step(&self, symbol: SymbolId) -> bool {
        self.correct_lines.iter().any(|(other, _)| *other == symbol)
    }

    pub fn grade_answer(&self, parsed: &ParsedValue) -> Grade {
        if let Some(condition) = self.accept_condition {
            return self.grade_by_condition(condition, parsed);
        }
        self.grade_as_multiple(parsed).unwrap_or_else(|| {
            self.try_single_precision(parsed)
                .as_ref()
                .unwrap_or(self)
                .grade_value(parsed)
        })
    }

    /// Returns the context for the same answer with `bindings`, or `None` if evaluation fails.
    fn with_bindings(
        &self,
        bindings: impl IntoIterator<Item = (SymbolId, Binding<Float>)>,
    ) -> Option<Self> {
        let environment = self.environment.with_bindings(bindings);
        Some(Self {
            expected: self.answer.evaluate(&environment).ok()?,
            environment,
            tolerance_cache: ToleranceCache::default(),
            ..self.clone()
        })
    }

    /// Returns the context with its inputs rounded to `f32`, if `parsed` is closer to that answer.
    /// A program that stores 10003.1 as `f32` computes with a slightly different camera.
    fn try_single_precision(&self, parsed: &ParsedValue) -> Option<Self> {
        let is_input = |symbol: &&SymbolId| {
            self.policy == TolerancePolicy::Program
                && self.environment.symbol_table()[**symbol].is_input
        };
        let round_to_f32 =
            |entry: &Float| Float(num_traits::cast::<_, f32>(entry.0).map_or(entry.0, f64::from));
        let mut bindings = self
            .dependencies
            .iter()
            .filter(is_input)
            .filter_map(|&symbol| {
                Some((
                    symbol,
                    self.environment
                        .get_value(symbol)
                        .ok()?
                        .map(round_to_f32)
                        .into(),
                ))
            })
            .peekable();
        bindings.peek()?;
        let distance = |expected: &Value<Float>| -> f64 {
            let (expected, actual) = (expected.to_padded_matrix(), parsed.value.to_padded_matrix());
            let column_error = |column| {
                (expected - actual).column(column).norm() / compute_column_scale(&actual, column)
            };
            (0..4).map(column_error).sum()
        };
        self.with_bindings(bindings)
            .filter(|context| distance(&context.expected) < distance(&self.expected))
    }

    /// Returns the tolerance of each entry of `expected`, computing it once per `rounding`.
    fn get_expected_tolerance(&self, rounding: Rounding) -> Tolerance {
        let cached = self
            .tolerance_cache
            .0
            .borrow()
            .iter()
            .find(|(key, _)| *key == rounding)
            .map(|(_, tolerance)| *tolerance);
        cached.unwrap_or_else(|| {
            let tolerance = self
                .policy
                .compute_tolerance(&self.environment, self.answer, rounding);
            self.tolerance_cache
                .0
                .borrow_mut()
                .push((rounding, tolerance));
            tolerance
        })
    }
}
