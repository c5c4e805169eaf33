//! Records a student's step values, and selects the next step to ask about.

mod consistency;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::SolutionSteps;
use crate::derivation::Environment;
use crate::expr::{EntrySource, Expr, Scope, SymbolId};
use crate::grading::assessment::{Agreement, Line};
use crate::grading::written_value::WrittenValue;
use crate::grading::{Rounding, TolerancePolicy};
use crate::input::ParsedValue;
use crate::math::{Cell, Number, Scalar, Value};
use consistency::StepAssessment;

pub struct StepTrace {
    pub steps: SolutionSteps,
    policy: TolerancePolicy,
    step_values: BTreeMap<SymbolId, StepValue>,
    /// The steps for which the student has no value.
    skipped_steps: BTreeSet<SymbolId>,
    /// The student's accepted answers that the steps depend on. They are never reported as errors.
    accepted_answers: Vec<(SymbolId, Value<Number>)>,
    /// The values that the steps start from, as the student has them.
    given_lines: Vec<Line>,
}

#[derive(Clone)]
struct StepValue {
    value: Value<Number>,
    written: WrittenValue,
    /// Computed on first use, and reset when an earlier step changes.
    assessment: OnceCell<StepAssessment>,
    /// The value was extracted from a later step, as u is from M, where it may have been miscopied.
    is_inferred: bool,
}

/// A step that is inconsistent with the student's own earlier steps.
#[derive(Clone)]
pub struct StepError {
    pub symbol: SymbolId,
    pub mismatches: Vec<Cell>,
    pub actual: Value<Number>,
    pub is_decimal: bool,
    /// Whether rounding that was not replayed could also give `actual`.
    pub may_be_rounding: bool,
    /// The student's earlier steps, with this step's formula for the method that they used.
    pub student_environment: Environment,
    /// Earlier steps without a recorded value, any of which could contain the error instead.
    pub unknown_dependencies: Vec<SymbolId>,
}

impl StepError {
    /// Returns whether each mismatched entry is the expected entry rounded to one decimal place.
    pub fn is_coarse_rounding(&self) -> bool {
        let Ok(expected) = self.student_environment.get_value(self.symbol) else {
            return false;
        };
        self.mismatches.iter().all(|&cell| {
            let (actual, expected) = (self.actual[cell].to_f64(), expected[cell].to_f64());
            ((expected * 10.0).round() - actual * 10.0).abs() < 1e-9 && actual != 0.0
        })
    }
}

pub enum NextAction {
    AskStep(SymbolId),
    ReportError(Box<StepError>),
    AllConsistent,
}

impl StepTrace {
    pub fn new(steps: SolutionSteps, policy: TolerancePolicy) -> Self {
        let find_line = |&symbol: &SymbolId| {
            let value = steps.full_environment.get_value(symbol).ok()?;
            Some((symbol, WrittenValue::from_value(value)))
        };
        Self {
            given_lines: steps.given_symbols.iter().filter_map(find_line).collect(),
            steps,
            policy,
            step_values: BTreeMap::new(),
            skipped_steps: BTreeSet::new(),
            accepted_answers: Vec::new(),
        }
    }

    /// Uses the student's `accepted` answers, as they wrote them, as the inputs of the steps.
    pub fn with_accepted_answers(mut self, accepted: &HashMap<SymbolId, Value<Number>>) -> Self {
        let answer = self.steps.get_answer_symbol();
        let mut inputs = self.steps.environment.collect_dependencies(&[answer]);
        inputs.retain(|symbol| !self.steps.symbols.contains(symbol));
        inputs.sort_unstable();
        let find_accepted = |symbol| Some((symbol, accepted.get(&symbol)?.clone()));
        self.accepted_answers = inputs.into_iter().filter_map(find_accepted).collect();
        for (symbol, line) in &mut self.given_lines {
            if let Some(value) = accepted.get(symbol) {
                *line = WrittenValue::from_value(value.to_float());
            }
        }
        self
    }

    /// Returns the first accepted answer whose error exceeds one rounding, and that error.
    pub fn find_imprecise_input(&self) -> Option<(SymbolId, f64)> {
        let environment = &self.steps.environment;
        self.accepted_answers.iter().find_map(|(symbol, actual)| {
            let error = actual.measure_distance(&environment.get_value(*symbol).ok()?);
            (error > Rounding::ByHand(2).compute_ulp() / 2.0
                && environment.symbol_table()[*symbol].hand_formula.is_none())
            .then_some((*symbol, error))
        })
    }

    /// Stores `actual` as the student's value of `symbol`, and infers each operand whose entries
    /// are all copied into `symbol`.
    pub fn record_step_value(&mut self, symbol: SymbolId, actual: &ParsedValue) {
        self.insert_step(symbol, actual.value.clone(), actual.into(), false);
        // A new line cannot invalidate a consistent step, so reset only inconsistent assessments.
        for step in self.step_values.values_mut() {
            if matches!(step.assessment.get(), Some(old) if !old.is_consistent()) {
                step.assessment.take();
            }
        }
    }

    fn insert_step(
        &mut self,
        symbol: SymbolId,
        value: Value<Number>,
        written: WrittenValue,
        is_inferred: bool,
    ) {
        let step = StepValue {
            value,
            written,
            assessment: OnceCell::new(),
            is_inferred,
        };
        self.infer_operands(symbol, &step);
        if self.step_values.insert(symbol, step).is_some() {
            self.reset_assessments_after(symbol);
        }
    }

    fn reset_assessments_after(&mut self, symbol: SymbolId) {
        let symbols = self.steps.symbols.iter();
        for later in symbols.skip_while(|other| **other != symbol) {
            if let Some(step) = self.step_values.get_mut(later) {
                step.assessment.take();
            }
        }
    }

    /// Removes the steps for which `predicate` holds.
    fn remove_steps(&mut self, predicate: impl Fn(SymbolId, &StepValue) -> bool) {
        let is_removed = |symbol: &SymbolId, step: &mut StepValue| predicate(*symbol, step);
        for (symbol, _) in Vec::from_iter(self.step_values.extract_if(.., is_removed)) {
            self.reset_assessments_after(symbol);
        }
    }

    pub fn skip_step(&mut self, symbol: SymbolId) {
        self.skipped_steps.insert(symbol);
    }

    /// Removes the value of `symbol`, so that later steps use its expected value.
    pub fn mark_step_corrected(&mut self, symbol: SymbolId) {
        self.remove_steps(|other, step| other == symbol || step.is_inferred);
        self.skip_step(symbol);
    }

    /// Removes the values that were inferred from later steps.
    pub fn remove_inferred_values(&mut self) {
        self.remove_steps(|_, step| step.is_inferred);
    }

    /// Removes inferred scalars and matrices, for when the student cannot be asked about them. A
    /// sign or copying error is then reported in the step that they wrote.
    pub fn remove_inferred_non_vectors(&mut self) {
        self.remove_steps(|_, step| step.is_inferred && !step.value.shape().is_vector());
    }

    /// Returns whether `parsed` is incorrect but a later step has the correct value of `symbol`.
    pub fn is_corrected_later(&self, symbol: SymbolId, parsed: &ParsedValue) -> bool {
        let is_correct = |value: &Value<Number>| {
            let expected = self.steps.environment.get_value(symbol);
            expected.is_ok_and(|expected| expected.measure_distance(value) < 0.01)
        };
        let step = self.step_values.get(&symbol);
        step.is_some_and(|step| step.is_inferred && is_correct(&step.value))
            && !is_correct(&parsed.value)
    }

    /// Returns the step values that the student entered, in dependency order.
    pub fn iter_entered_values(&self) -> impl Iterator<Item = (SymbolId, &Value<Number>)> {
        self.steps.symbols.iter().filter_map(|symbol| {
            let step = self.step_values.get(symbol)?;
            (!step.is_inferred).then_some((*symbol, &step.value))
        })
    }

    pub(in crate::grading) fn iter_entered_lines(&self) -> impl Iterator<Item = Line> {
        self.iter_entered_values()
            .map(|(symbol, _)| (symbol, self.step_values[&symbol].written.clone()))
    }

    fn infer_operands(&mut self, symbol: SymbolId, result: &StepValue) {
        let Some(formula) = self.steps.environment.get_formula(symbol) else {
            return;
        };
        let mut operands: BTreeMap<SymbolId, BTreeMap<Cell, (Cell, bool)>> = BTreeMap::new();
        for cell in result.value.iter_cells() {
            if let Some(EntrySource::Entry(operand, source_cell, is_negated)) =
                formula.find_entry_source(cell)
            {
                let cells = operands.entry(operand).or_default();
                cells.insert(source_cell, (cell, is_negated));
            }
        }
        for (operand, cells) in operands {
            let shape = self.steps.environment.symbol_table()[operand].shape;
            let recorded = self.step_values.get(&operand);
            if cells.len() == shape.entry_count()
                && self.steps.symbols.contains(&operand)
                && recorded.is_none_or(|step| step.is_inferred)
            {
                let value = Value::from_fn(shape, |row, column| {
                    let (cell, is_negated) = cells[&(row, column)];
                    result.value[cell].clone().negate_if(is_negated)
                });
                let written = result.written.extract_part(shape, |cell| cells[&cell]);
                self.insert_step(operand, value, written, true);
            }
        }
    }

    /// Returns the first recorded step that does not follow from the recorded steps before it.
    pub fn find_first_error(&self) -> Option<StepError> {
        let mut symbols = self.steps.symbols.iter();
        symbols.find_map(|&symbol| self.find_step_error(symbol, Agreement::Plausible))
    }

    /// Like [`Self::find_first_error`], but skips the steps that rounding could explain.
    pub fn find_first_contradicted_step(&self) -> Option<StepError> {
        let mut symbols = self.steps.symbols.iter();
        symbols.find_map(|&symbol| self.find_step_error(symbol, Agreement::Contradicted))
    }

    pub fn is_step_consistent(&self, symbol: SymbolId) -> bool {
        self.assess_recorded_step(symbol)
            .is_some_and(StepAssessment::is_consistent)
    }

    /// If `parsed` is incorrect for `symbol`, returns a later step for which it is correct. A
    /// student who normalizes immediately has a value for u but none for b × w.
    pub fn find_matching_later_step(
        &self,
        symbol: SymbolId,
        parsed: &ParsedValue,
    ) -> Option<SymbolId> {
        let written = WrittenValue::from(parsed);
        let environment = &self.steps.environment;
        let is_consistent = |step| self.assess_step(step, &written).is_consistent();
        let uses_symbol = |formula: &Expr| formula.symbols().contains(&symbol);
        let is_match = |&later: &SymbolId| {
            later != self.steps.get_answer_symbol()
                && environment.get_definition(later).shape == parsed.value.shape()
                && environment.get_formula(later).is_some_and(uses_symbol)
                && is_consistent(later)
        };
        let later = self.steps.symbols.iter().copied().find(is_match);
        later.filter(|_| !is_consistent(symbol))
    }

    /// Selects the action that locates the error in one step with the fewest questions.
    pub fn select_next_action(&self) -> NextAction {
        let Some(step_error) = self.find_first_error() else {
            let unknown = self.find_first_unknown_step();
            return unknown.map_or(NextAction::AllConsistent, NextAction::AskStep);
        };
        let mut candidates = step_error.unknown_dependencies.clone();
        if self.step_values[&step_error.symbol].is_inferred {
            candidates.push(step_error.symbol);
        }
        candidates.retain(|symbol| !self.skipped_steps.contains(symbol));
        // Bisect at a vector step while more than three candidates remain. Then ask in order,
        // because a step's operands must be known before it is reported.
        let symbol_table = self.steps.environment.symbol_table();
        let middle_vector = candidates[candidates.len().saturating_sub(1) / 2..]
            .iter()
            .find(|&&symbol| candidates.len() > 3 && symbol_table[symbol].shape.is_vector());
        match middle_vector.or(candidates.first()) {
            Some(&symbol) => NextAction::AskStep(symbol),
            None => NextAction::ReportError(step_error.into()),
        }
    }

    /// Returns the first step before the answer that is not entered, inferred or skipped.
    pub fn find_first_unknown_step(&self) -> Option<SymbolId> {
        let is_unknown = |symbol: &SymbolId| {
            *symbol != self.steps.get_answer_symbol()
                && !self.step_values.contains_key(symbol)
                && !self.skipped_steps.contains(symbol)
        };
        self.steps.symbols.iter().copied().find(is_unknown)
    }

    /// Returns whether `parsed`, a whole value or the one mismatched entry, corrects `step_error`.
    pub fn is_valid_correction(&self, step_error: &StepError, parsed: &ParsedValue) -> bool {
        let mut written = WrittenValue::from(parsed);
        if let [cell] = step_error.mismatches[..]
            && parsed.value.shape() != step_error.actual.shape()
        {
            // The entries that were not retyped keep their original digits.
            let original = self.step_values[&step_error.symbol].written.clone();
            let entry = std::mem::replace(&mut written, original);
            let change = *entry.value.as_scalar() - written.value[cell];
            written.value = written.value.add_to_entry(cell, change);
            written.ulps[cell] = written.ulps[cell].max(entry.ulps[(0, 0)]);
        }
        self.assess_step(step_error.symbol, &written)
            .is_consistent()
    }
}
