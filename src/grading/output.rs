//! Grades free-form text: a program's output or a student's written steps.

use std::sync::Arc;

use super::parsed_text::{GradedValue, ParseNotes, ParseOptions, ParsedText};
use super::steps::{SolutionSteps, StepError, StepTrace};
use super::tolerance::MAX_RELATIVE_ROUNDING_ERROR;
use super::written_value::WrittenValue;
use super::{Grade, GradingContext, MatrixFormat, SearchDepth, TolerancePolicy, Verdict};
use crate::derivation::{
    ConventionRegistry, Decomposition, DerivationRoles, Environment, Mistake,
    find_undetectable_mistakes,
};
use crate::expr::{Expr, Scope, SymbolId};
use crate::input::{ParseError, ParsedValue};
use crate::math::{Number, Shape, Value};

pub struct OutputDiagnosis {
    pub conventions: Arc<ConventionRegistry>,
    pub graded_value: GradedValue,
    /// The environment that defines the symbols in `grade`.
    pub environment: Environment,
    /// The symbol that `graded_value` is compared with.
    pub answer: Expr,
    pub expected: Value<Number>,
    pub grade: Grade,
    /// The first step that is inconsistent with the earlier steps.
    pub step_error: Option<StepError>,
    /// The labels of the steps that were parsed.
    pub step_labels: Vec<String>,
    pub notes: ParseNotes,
    /// The written steps whose only error is that they are not normalized.
    pub unnormalized_steps: Vec<SymbolId>,
    written_steps: Vec<(SymbolId, ParsedValue)>,
    /// The value is incorrect at its printed precision, but correct under `TolerancePolicy::Hand`.
    pub passes_hand_tolerance: bool,
    /// The value is unexplained, and has fewer incorrect entries under `TolerancePolicy::Hand`.
    pub is_nearer_by_hand: bool,
    /// Whether `graded_value` itself is correct, even if a step before it is not.
    pub has_correct_result: bool,
    /// The format that `graded_value` was graded in, if it is a view matrix or a pose.
    pub format: Option<MatrixFormat>,
    /// The same matrix in another format, in which it has fewer faults or none.
    pub nearest: Option<Box<Self>>,
    /// The camera for which the incorrect matrix would be correct.
    pub other_camera: Option<Decomposition>,
    /// The mistakes that do not change the answer on this camera.
    pub undetectable_mistakes: Vec<Arc<Mistake>>,
}

impl OutputDiagnosis {
    /// `text` contains `quantity`, steps toward it, or both. `environment` is that of a convention.
    pub fn new(
        text: &str,
        conventions: &Arc<ConventionRegistry>,
        environment: &Environment,
        quantity: SymbolId,
        policy: TolerancePolicy,
        options: impl Into<ParseOptions>,
    ) -> Result<Self, ParseError> {
        let options = options.into();
        let mut trace = StepTrace::new(
            SolutionSteps::from_given(environment, &Expr::from_symbol(quantity), &|_| false),
            policy,
        );
        let (base_environment, environment) = (environment, trace.steps.environment.clone());
        let get_expected = |symbol| {
            environment
                .get_value(symbol)
                .unwrap_or_else(|_| Value::identity(environment.symbol_table()[symbol].shape))
        };
        let ParsedText {
            symbol,
            graded_value,
            mut written_steps,
            notes,
        } = ParsedText::new(text, &trace.steps, quantity, policy, options)?;
        trace.record_step_value(symbol, graded_value.as_parsed_value());
        // A program may print an axis before computing its final value.
        written_steps.retain(|(symbol, parsed)| {
            policy != TolerancePolicy::Program || !trace.is_corrected_later(*symbol, parsed)
        });
        for (symbol, parsed) in &written_steps {
            trace.record_step_value(*symbol, parsed);
        }
        trace.remove_inferred_non_vectors();
        // The values inferred from a transposed matrix were taken from the wrong entries.
        if is_transposed(&graded_value.as_parsed_value().value, base_environment) {
            trace.remove_inferred_values();
        }
        let step_error = trace
            .find_first_contradicted_step()
            .or_else(|| trace.find_first_error())
            .filter(|_| !graded_value.as_parsed_value().has_nan);
        let incorrect_step = step_error.as_ref().and_then(|step_error| {
            written_steps
                .iter()
                .find(|(symbol, _)| *symbol == step_error.symbol)
        });
        let (symbol, graded_value) = match (graded_value, incorrect_step) {
            (GradedValue::Step(_), Some((symbol, parsed))) => {
                (*symbol, GradedValue::Step(parsed.clone()))
            }
            (graded_value, _) => (symbol, graded_value),
        };
        let answer = Expr::from_symbol(symbol);
        // Only a length or a product needs the extended symbol table, which defines it.
        let grading_environment = if base_environment.symbol_table().has_symbol(symbol) {
            base_environment
        } else {
            &environment
        };
        let convention = conventions.get_active(base_environment.symbol_table());
        let format = convention
            .roles
            .find_matrix_kind(symbol)
            .map(|kind| MatrixFormat {
                convention: convention.clone(),
                kind,
                order: options.order,
            });
        let mut diagnosis = Self {
            conventions: conventions.clone(),
            expected: get_expected(symbol),
            environment: grading_environment.clone(),
            step_error,
            step_labels: written_steps
                .iter()
                .map(|(symbol, _)| environment.symbol_table()[*symbol].label.clone())
                .collect(),
            notes,
            unnormalized_steps: collect_unnormalized_steps(&environment, &written_steps),
            written_steps,
            has_correct_result: false,
            passes_hand_tolerance: false,
            is_nearer_by_hand: false,
            format,
            nearest: None,
            other_camera: None,
            undetectable_mistakes: find_undetectable_mistakes(
                &environment,
                &answer,
                &convention.mistakes,
                &conventions.test_camera,
            )
            .into_iter()
            .cloned()
            .collect(),
            answer,
            grade: Verdict::Correct.into(),
            graded_value,
        };
        diagnosis.grade_against_steps(&trace, policy);
        Ok(diagnosis)
    }

    /// Returns the context of the graded value, with the written steps as evidence.
    pub(super) fn create_grading_context(&self, policy: TolerancePolicy) -> GradingContext<'_> {
        self.create_context_without_steps(policy)
            .with_written_lines(&self.written_steps)
    }

    fn create_context_without_steps(&self, policy: TolerancePolicy) -> GradingContext<'_> {
        let mistakes = &*self
            .conventions
            .get_active(self.environment.symbol_table())
            .mistakes;
        GradingContext::new(
            &self.conventions,
            &self.environment,
            &self.answer,
            &self.expected,
            mistakes,
            policy,
        )
    }

    fn grade_against_steps(&mut self, trace: &StepTrace, policy: TolerancePolicy) {
        let parsed = self.graded_value.as_parsed_value();
        // A program's result must be correct in itself, whatever else it printed.
        let is_program_result =
            policy == TolerancePolicy::Program && self.graded_value.as_requested().is_some();
        let context = if is_program_result {
            self.create_grading_context(policy)
        } else {
            self.create_context_without_steps(policy)
                .with_working(trace)
        };
        let mut grade = context.grade_answer(parsed);
        let is_correct = grade.verdict == Verdict::Correct;
        let grade_by_hand = || {
            self.create_context_without_steps(TolerancePolicy::Hand)
                .with_search_depth(SearchDepth::Shallow)
                .grade_answer(parsed)
        };
        if policy != TolerancePolicy::Hand && !is_correct && !grade.is_explained() {
            let hand_grade = grade_by_hand();
            self.passes_hand_tolerance = hand_grade.verdict == Verdict::Correct;
            self.is_nearer_by_hand = hand_grade.mismatches.len() < grade.mismatches.len();
        }
        if self.passes_hand_tolerance {
            (grade.hypothesis, grade.observations) = Default::default();
        }
        if is_correct && (policy != TolerancePolicy::Hand || self.written_steps.is_empty()) {
            self.step_error = None;
            if self.graded_value.as_requested().is_some() {
                self.notes.parse_errors.clear();
            }
        }
        // A working is correct only if each of its lines is.
        self.grade = match &self.step_error {
            Some(step_error) if is_correct && step_error.may_be_rounding => {
                Verdict::Imprecise.into()
            }
            Some(_) if is_correct => Verdict::Incorrect.into(),
            _ => grade,
        };
        self.has_correct_result = is_correct;
    }
}

/// Returns the `written_steps` that point along their expected unit vector, but have another length.
fn collect_unnormalized_steps(
    environment: &Environment,
    written_steps: &[(SymbolId, ParsedValue)],
) -> Vec<SymbolId> {
    let is_unnormalized = |(symbol, parsed): &&(SymbolId, ParsedValue)| {
        let written = WrittenValue::from(parsed);
        let (length, tolerance) = (written.value.norm(), written.to_tolerance());
        environment
            .get_value(*symbol)
            .map(|expected| expected.to_float())
            .is_ok_and(|expected| {
                expected.is_unit_vector()
                    && (length.0 - 1.0).abs() > MAX_RELATIVE_ROUNDING_ERROR
                    && !written.value.is_zero()
                    && tolerance.accepts(&written.value, &expected.scale_by(&length))
            })
    };
    written_steps
        .iter()
        .filter(is_unnormalized)
        .map(|(symbol, _)| *symbol)
        .collect()
}

fn is_transposed(matrix: &Value<Number>, environment: &Environment) -> bool {
    let has_bottom_row = |roles: DerivationRoles| {
        let matrix = roles.to_column_convention(matrix.to_padded_matrix());
        matrix.fixed_view::<1, 3>(3, 0).amax() > 0.0
    };
    matrix.shape() == Shape::Matrix4 && environment.symbol_table().roles.is_some_and(has_bottom_row)
}
