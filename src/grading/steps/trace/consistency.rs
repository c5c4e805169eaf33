//! Assesses one step against the student's earlier steps, and describes its error.

use super::{StepError, StepTrace, StepValue};
use crate::derivation::Environment;
use crate::expr::{EntrySource, Expr, Scope, SymbolId};
use crate::grading::TolerancePolicy;
use crate::grading::assessment::{Agreement, Assessment, Comparison, Line};
use crate::grading::replay::list_multiples;
use crate::grading::tolerance::Tolerance;
use crate::grading::written_value::WrittenValue;
use crate::input::InputPrecision;
use crate::math::{Cell, Float, Value};

/// A later multiple replaces an earlier one only if it is closer by this factor, not by rounding.
const CLOSER_MULTIPLE_FACTOR: f64 = 0.8;

/// The assessment of a step, and the multiple of a definition that it was compared with.
#[derive(Clone)]
pub(super) struct StepAssessment {
    pub assessment: Assessment,
    multiple: Option<(SymbolId, Expr)>,
}

impl StepAssessment {
    pub fn is_consistent(&self) -> bool {
        self.assessment.agreement <= Agreement::Tolerated
    }
}

impl StepTrace {
    /// Assesses the recorded value of `symbol`, or returns `None` if it has none.
    pub(super) fn assess_recorded_step(&self, symbol: SymbolId) -> Option<&StepAssessment> {
        let step = self.step_values.get(&symbol)?;
        let assess = || self.assess_step(symbol, &step.written);
        Some(step.assessment.get_or_init(assess))
    }

    pub(super) fn assess_step(&self, symbol: SymbolId, written: &WrittenValue) -> StepAssessment {
        self.assess_from_lines(symbol, written, &self.collect_lines_before(symbol))
    }

    /// Assesses `written` as the value of `symbol`, or of the last step for `None`. It may follow
    /// from the steps before the first error, but not from later ones.
    pub(in crate::grading) fn assess_answer(
        &self,
        symbol: Option<SymbolId>,
        written: &WrittenValue,
    ) -> Assessment {
        let symbol = symbol.unwrap_or_else(|| self.steps.get_answer_symbol());
        let mut earlier_symbols = self.iter_steps_before(symbol).map(|(earlier, _)| earlier);
        let first_error = earlier_symbols.find(|&earlier| !self.is_step_consistent(earlier));
        let lines = self.collect_lines_before(first_error.unwrap_or(symbol));
        let mut assessment = self.assess_from_lines(symbol, written, &lines).assessment;
        // Every earlier error is only `Plausible`, so this step is not `Contradicted` either.
        if assessment.agreement == Agreement::Contradicted
            && first_error.is_some()
            && self.find_first_contradicted_step().is_none()
        {
            assessment.agreement = Agreement::Plausible;
        }
        assessment
    }

    /// Iterates over the recorded steps that precede `symbol`.
    fn iter_steps_before(&self, symbol: SymbolId) -> impl Iterator<Item = (SymbolId, &StepValue)> {
        let symbols = self.steps.symbols.iter();
        symbols
            .take_while(move |other| **other != symbol)
            .filter_map(|earlier| Some((*earlier, self.step_values.get(earlier)?)))
    }

    fn collect_lines_before(&self, symbol: SymbolId) -> Vec<Line> {
        let steps = self.iter_steps_before(symbol);
        let recorded = steps.map(|(earlier, step)| (earlier, step.written.clone()));
        self.given_lines.iter().cloned().chain(recorded).collect()
    }

    /// Compares `written` with each accepted multiple of `symbol`, and returns the best result.
    fn assess_from_lines(
        &self,
        symbol: SymbolId,
        written: &WrittenValue,
        lines: &[Line],
    ) -> StepAssessment {
        let (base, expr) = (&self.steps.full_environment, &Expr::from_symbol(symbol));
        let mut multiples = vec![None];
        if let Some(vector) = find_scalable_vector(base, symbol) {
            let recorded = lines.iter().find(|(other, _)| *other == vector);
            // A common factor is removed only from integer entries.
            let may_reduce = vector != symbol || written.value.to_integers().is_some();
            // Beside a written vector, only the multiples that its `by_hand` formula declares are likely.
            let formulas = if recorded.is_some() {
                base.list_accepted_multiples(vector, may_reduce)
            } else {
                list_multiples(base, vector, may_reduce)
            };
            let recorded = recorded.map(|(_, line)| Expr::from_value(&line.value.to_approximate()));
            let formulas = recorded.into_iter().chain(formulas);
            multiples.extend(formulas.map(|formula| Some((vector, formula))));
        }
        let rank = |assessment: &Assessment| (assessment.agreement, assessment.mismatches.len());
        let every_cell = written.value.iter_cells().collect();
        let mut best = StepAssessment {
            assessment: Assessment::new(Agreement::Contradicted, every_cell),
            multiple: None,
        };
        let mut max_distance = f64::INFINITY;
        for multiple in multiples {
            let scaled = multiple
                .clone()
                .map(|multiple| base.with_formulas(&[multiple]));
            let environment = scaled.as_ref().unwrap_or(base);
            let Ok(expected) = &environment.get_value(symbol) else {
                continue;
            };
            let comparison = Comparison {
                environment,
                expr,
                expected,
                written,
                lines,
            };
            let assessment = if self.is_positive_multiple(symbol, written, expected) {
                Assessment::REPRODUCED
            } else {
                comparison.assess(self.policy)
            };
            let distance = written.value.minus(expected).norm().0;
            if (rank(&assessment), distance) < (rank(&best.assessment), max_distance) {
                best = StepAssessment {
                    assessment,
                    multiple,
                };
                max_distance = CLOSER_MULTIPLE_FACTOR * distance;
            }
        }
        best
    }

    /// Any common factor may be removed from a vector that a later step normalizes.
    fn is_positive_multiple(
        &self,
        symbol: SymbolId,
        written: &WrittenValue,
        expected: &Value<Float>,
    ) -> bool {
        let definition = self.steps.environment.get_definition(symbol);
        let tolerance = match self.policy {
            _ if definition.hand_formula.is_none() => return false,
            _ if written.value.to_integers().is_some() => Tolerance::from_distance(0.0),
            TolerancePolicy::Program => written.to_tolerance(),
            _ => return false,
        };
        let factor = written.value.dot(expected).0 / expected.dot(expected).0;
        factor > 0.0 && tolerance.accepts(&written.value, &expected.scale_by(&Float(factor)))
    }

    /// Describes the error of the recorded step `symbol`, if its agreement is at least as bad as
    /// `min_agreement`.
    pub(super) fn find_step_error(
        &self,
        symbol: SymbolId,
        min_agreement: Agreement,
    ) -> Option<StepError> {
        let StepAssessment {
            assessment,
            multiple,
        } = self.assess_recorded_step(symbol)?;
        if assessment.agreement < min_agreement {
            return None;
        }
        let step = &self.step_values[&symbol];
        let earlier_steps = self.iter_steps_before(symbol);
        let earlier_values = earlier_steps.map(|(earlier, step)| (earlier, step.value.clone()));
        let values = self.accepted_answers.iter().cloned().chain(earlier_values);
        let scaled = self.steps.environment.with_formulas(multiple.as_slice());
        let student_environment =
            scaled.with_bindings(values.map(|(symbol, value)| (symbol, value.into())));
        let dependencies =
            collect_entry_dependencies(&student_environment, symbol, &assessment.mismatches);
        let mut unknown_dependencies = self.steps.symbols.clone();
        unknown_dependencies
            .retain(|other| dependencies.contains(other) && !self.step_values.contains_key(other));
        Some(StepError {
            symbol,
            may_be_rounding: assessment.agreement == Agreement::Plausible,
            mismatches: assessment.mismatches.clone(),
            actual: step.value.clone(),
            is_decimal: matches!(step.written.precision, InputPrecision::Decimal { decimal_places, .. } if decimal_places > 0),
            student_environment,
            unknown_dependencies,
        })
    }
}

/// Returns `symbol`, or the vector whose length it is, if any multiple of that vector is accepted.
fn find_scalable_vector(environment: &Environment<Float>, symbol: SymbolId) -> Option<SymbolId> {
    let formula = environment.get_formula(symbol);
    let vector = formula.and_then(Expr::get_norm_operand).unwrap_or(symbol);
    let definition = environment.get_definition(vector);
    definition.hand_formula.is_some().then_some(vector)
}

/// Returns the symbols that the `cells` of `symbol` depend on.
fn collect_entry_dependencies(
    environment: &Environment,
    symbol: SymbolId,
    cells: &[Cell],
) -> Vec<SymbolId> {
    let Some(formula) = environment.get_formula(symbol) else {
        return Vec::new();
    };
    let operands = |&cell: &Cell| match formula.find_entry_source(cell) {
        Some(EntrySource::Entry(operand, ..)) => vec![operand],
        Some(EntrySource::Constant(_)) => Vec::new(),
        None => formula.symbols().to_vec(),
    };
    environment.collect_dependencies(&cells.iter().flat_map(operands).collect::<Vec<_>>())
}
