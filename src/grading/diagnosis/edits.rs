//! Generates hypotheses from single edits of the formulas that an answer depends on.

use std::collections::HashSet;

use super::{Evidence, Finding, Hypothesis, costs, is_near};
use crate::derivation::{MAX_EDITED_DEFINITIONS, collect_formulas};
use crate::expr::{Edit, EvaluatedNode, Expr, FunctionFault, SymbolId};
use crate::grading::{GradingContext, Rounding, TolerancePolicy};
use crate::math::{Cell, Float, Shape, Value};

/// The number of symbols that an edit may substitute for another.
const MAX_SUBSTITUTE_SYMBOLS: usize = 40;
/// Bounds the search on a long lesson: the edits times the definitions that each one reevaluates.
const MAX_EVALUATED_DEFINITIONS: usize = 8_000;
/// The same bound for long formulas, in the operations of those definitions.
const MAX_EVALUATED_OPERATIONS: usize = 60_000;
/// An edit is reported only if a random error would match it with at most this probability.
const MAX_COINCIDENCE_PROBABILITY: f64 = 0.1;
/// A number further than this many tolerances from the answer is not verified.
const MAX_SCALAR_TOLERANCES: f64 = 4.0;

pub fn generate_edits(
    context: &GradingContext,
    evidence: &Evidence,
    rounding: Rounding,
) -> Vec<Hypothesis> {
    // An all-zero answer is far more often a placeholder than the result of an edit.
    if evidence.written.value.is_zero() {
        return Vec::new();
    }
    let mut search = EditSearch {
        context,
        evidence,
        rounding,
        hypotheses: Vec::new(),
    };
    let formulas = collect_formulas(&context.environment, context.answer);
    search.add_intermediate_steps();
    search.add_function_faults(&formulas);
    search.add_formula_edits(&formulas);
    search.hypotheses
}

/// Returns the bits of each entry. Adding zero turns −0 into 0, so that equal values share a key.
fn to_hash_key(value: &Value<Float>) -> [[u64; 4]; 4] {
    let matrix = value.to_padded_matrix();
    matrix.map(|entry| (entry + 0.0).to_bits()).into()
}

/// The formula of a definition, or of the answer itself for `None`.
type Formula = (Option<SymbolId>, Expr);

struct EditSearch<'a> {
    context: &'a GradingContext<'a>,
    evidence: &'a Evidence<'a>,
    rounding: Rounding,
    hypotheses: Vec<Hypothesis>,
}

impl EditSearch<'_> {
    /// Adds the intermediate steps that the student may have given as the answer.
    fn add_intermediate_steps(&mut self) {
        let context = self.context;
        let answer_symbol = context.answer.as_symbol();
        let is_step = |&symbol: &SymbolId| {
            let definition = context.environment.get_definition(symbol);
            answer_symbol != Some(symbol)
                && definition.shape == context.expected.shape()
                && !definition.is_input
        };
        let symbols = context.dependencies.iter().copied().rev().filter(is_step);
        let mut steps = Vec::from_iter(symbols.take(MAX_EDITED_DEFINITIONS).map(Expr::from_symbol));
        if !self.is_low_precision_number() {
            steps.extend(Vec::from_iter(steps.iter().map(Expr::negated)));
        }
        for step in steps {
            if let Ok(value) = step.evaluate(&context.environment)
                && self.is_match(&value)
            {
                let (finding, cost) = (
                    Finding::StoppedAtStep(step.clone()),
                    costs::INTERMEDIATE_STEP,
                );
                let hypothesis = Hypothesis::from_formulas([(answer_symbol, step)], finding, cost);
                self.hypotheses.push(hypothesis);
            }
        }
    }

    /// Adds each fault that repeats in every call of one function.
    fn add_function_faults(&mut self, formulas: &[Formula]) {
        for fault in FunctionFault::ALL {
            let (mut replacements, mut call_count) = (Vec::new(), 0);
            for (symbol, formula) in formulas {
                let (edited, count) = fault.apply_to(formula);
                replacements.extend((count > 0).then_some((*symbol, edited)));
                call_count += count;
            }
            let finding = Finding::FunctionFault(fault);
            let hypothesis =
                Hypothesis::from_formulas(replacements, finding, costs::FUNCTION_FAULT);
            if call_count >= fault.get_min_call_count()
                && let Some(value) = self.context.predict_answer(&hypothesis)
            {
                self.add_if_matching(&value, || hypothesis);
            }
        }
    }

    fn add_formula_edits(&mut self, formulas: &[Formula]) {
        let (environment, answer) = (&self.context.environment, self.context.answer);
        let shape_of = |symbol| environment.get_definition(symbol).shape;
        let substitutes = self.list_substitutes();
        let mut edit_budget = self.compute_edit_budget();
        for &(symbol, ref formula) in formulas {
            if edit_budget == 0 || symbol.is_some_and(|symbol| self.context.is_known_step(symbol)) {
                continue;
            }
            let independent = substitutes.iter().filter(|(_, dependencies)| {
                symbol.is_none_or(|symbol| !dependencies.contains(&symbol))
            });
            let symbols: Vec<_> = independent.map(|(other, _)| *other).collect();
            let Ok(original) = EvaluatedNode::new(formula, environment) else {
                continue;
            };
            // Many edits give the same value, so only the most likely of them is evaluated further.
            let mut seen_values = HashSet::new();
            for edited in formula.generate_edits(&shape_of, &symbols) {
                let mut result = edited.evaluate(&original, environment);
                match &result {
                    Ok(value) if seen_values.insert(to_hash_key(value)) => {}
                    _ => continue,
                }
                if let Some(symbol) = symbol
                    && answer.as_symbol() != Some(symbol)
                {
                    if edit_budget == 0 {
                        break;
                    }
                    edit_budget -= 1;
                    let bind =
                        |value: Value<Float>| environment.with_bindings([(symbol, value.into())]);
                    result = result.and_then(|value| answer.evaluate(&bind(value)));
                }
                let cost = match edited.edit {
                    edit if edit <= Edit::DropFactor => costs::OMISSION_EDIT,
                    _ if self.is_low_precision_number() => continue,
                    edit if edit < Edit::OtherSymbol => costs::INSERTION_EDIT,
                    _ => costs::SUBSTITUTION_EDIT,
                };
                let Ok(value) = result else { continue };
                self.add_if_matching(&value, || {
                    let replacement = (symbol, edited.build_formula(formula));
                    let finding = Finding::Edit(symbol, formula.clone(), edited);
                    Hypothesis::from_formulas([replacement], finding, cost)
                });
            }
        }
    }

    /// Returns the number of edits for which the answer may be evaluated again.
    fn compute_edit_budget(&self) -> usize {
        let (environment, dependencies) = (&self.context.environment, &self.context.dependencies);
        let get_formula = |&symbol: &SymbolId| environment.get_formula(symbol);
        let formulas = dependencies.iter().filter_map(get_formula);
        let operation_count: usize = formulas.map(Expr::count_operations).sum();
        (MAX_EVALUATED_DEFINITIONS / (dependencies.len() + 1))
            .min(MAX_EVALUATED_OPERATIONS / (operation_count + 1))
    }

    /// Returns the symbols that an edit may substitute, each with its dependencies.
    fn list_substitutes(&self) -> Vec<(SymbolId, Vec<SymbolId>)> {
        let (environment, dependencies) = (&self.context.environment, &self.context.dependencies);
        // One mismatch is an arithmetic error, unless an edit without substitution gives it.
        let is_single_mismatch = self.context.expected.shape() != Shape::Number
            && self.context.policy != TolerancePolicy::Program
            && self.evidence.mismatches.len() == 1;
        if is_single_mismatch || self.is_low_precision_number() {
            return Vec::new();
        }
        let symbols = environment.symbol_table().iter_symbols();
        let others = symbols.filter(|symbol| !dependencies.contains(symbol));
        let nearest_first = dependencies.iter().rev().copied().chain(others);
        nearest_first
            .take(MAX_SUBSTITUTE_SYMBOLS)
            .map(|symbol| (symbol, environment.collect_dependencies(&[symbol])))
            .collect()
    }

    /// One number with few digits matches some edit by chance, so only the common ones are tried.
    fn is_low_precision_number(&self) -> bool {
        self.context.expected.shape() == Shape::Number && !self.rounding.is_conclusive()
    }

    /// Adds the hypothesis if its `value` is near the answer. A matrix may also be transposed,
    /// which does not count as a second error.
    fn add_if_matching(&mut self, value: &Value<Float>, build: impl FnOnce() -> Hypothesis) {
        if self.is_match(value) {
            self.hypotheses.push(build());
        } else if let Some(matrix) = self.context.answer.as_symbol()
            && value.shape().is_matrix()
            && self.is_match(&value.transpose())
        {
            let mut hypothesis = build();
            hypothesis.stack_binding(matrix, &Expr::from_symbol(matrix).transposed());
            hypothesis.findings.insert(0, Finding::Transposed);
            hypothesis.cost += costs::TRANSPOSED_EDIT;
            self.hypotheses.push(hypothesis);
        }
    }

    fn is_match(&self, value: &Value<Float>) -> bool {
        let actual = &self.evidence.written.value;
        let is_near_number = || {
            let tolerance = self.context.get_expected_tolerance(self.rounding);
            let growth = (value.as_scalar().0 / self.context.expected.as_scalar().0).abs();
            tolerance
                .widen_to(&self.evidence.written.to_tolerance())
                .scale_by(MAX_SCALAR_TOLERANCES * growth.clamp(1.0, 100.0))
                .accepts(actual, value)
        };
        is_near(actual, value, self.rounding)
            && (actual.shape() != Shape::Number || is_near_number())
            && self.context.is_significant_match(value, self.rounding)
    }
}

impl GradingContext<'_> {
    /// Returns whether `value` is too far from `expected`, at `rounding`, to match by chance.
    pub(super) fn is_significant_match(&self, value: &Value<Float>, rounding: Rounding) -> bool {
        let tolerance = self.get_expected_tolerance(rounding);
        let differences = (value.to_padded_matrix() - self.expected.to_padded_matrix()).abs();
        let min_error =
            (rounding.compute_ulp() / 2.0).max(1e-9 * self.expected.measure_magnitude());
        let probability = |cell: Cell| {
            (2.0 * tolerance.as_matrix()[cell].max(min_error) / differences[cell]).min(1.0)
        };
        value.iter_cells().map(probability).product::<f64>() <= MAX_COINCIDENCE_PROBABILITY
    }
}
