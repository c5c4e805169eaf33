//! Generates hypotheses from the known mistakes: alone, in pairs, and after a multiple of a step.

use std::sync::Arc;

use super::frame::measure_unsigned_distance;
use super::{Evidence, Hypothesis, Source, costs, is_near};
use crate::derivation::Mistake;
use crate::grading::{GradingContext, Rounding, SearchDepth, TolerancePolicy};
use crate::math::{Float, Shape, Value};

/// The largest difference between a printed z axis and the one that a mistake gives.
const MAX_AXIS_ERROR: f64 = 0.01;
/// In a long calculation, only this many of the most likely mistakes are paired.
const MAX_LONG_PAIRED_MISTAKES: usize = 12;

pub fn generate_single_mistakes(
    context: &GradingContext,
    evidence: &Evidence,
    rounding: Rounding,
) -> Vec<Hypothesis> {
    context.select_near_mistakes(&context.mistakes, &evidence.written.value, rounding)
}

/// Generates the formulas that programs use, and that people do not write by hand.
pub fn generate_variants(
    context: &GradingContext,
    evidence: &Evidence,
    rounding: Rounding,
) -> Vec<Hypothesis> {
    let symbol_table = context.environment.symbol_table();
    let convention = context.conventions.get_active(symbol_table);
    let mut variants: Vec<_> = convention.formula_variants.iter().collect();
    variants.retain(|variant| {
        context.policy == TolerancePolicy::Program && variant.affects_symbols(&context.dependencies)
    });
    let mut hypotheses = context.select_near_mistakes(&variants, &evidence.written.value, rounding);
    for hypothesis in &mut hypotheses {
        hypothesis.source = Source::Formula;
        hypothesis.cost += costs::PROGRAM_VARIANT;
    }
    hypotheses
}

/// Generates each mistake that follows a multiple of an earlier step, such as not normalizing up × a.
pub fn generate_mistakes_after_multiples(
    context: &GradingContext,
    evidence: &Evidence,
    rounding: Rounding,
) -> Vec<Hypothesis> {
    let mut hypotheses = Vec::new();
    for &symbol in &context.dependencies {
        if context.policy != TolerancePolicy::Hand || context.answer.as_symbol() == Some(symbol) {
            continue;
        }
        for (formula, mut scaled) in context.build_multiple_contexts(symbol, true) {
            let dependents = context.environment.symbol_table().get_dependents(symbol);
            let is_next_step = |mistake: &&Arc<Mistake>| mistake.affects_symbols(dependents);
            scaled.mistakes.retain(is_next_step);
            for mut hypothesis in generate_single_mistakes(&scaled, evidence, rounding) {
                hypothesis.bindings.insert(0, (symbol, formula.clone()));
                hypothesis.cost += costs::AFTER_MULTIPLE;
                hypotheses.push(hypothesis);
            }
        }
    }
    hypotheses
}

/// Some pair among hundreds matches almost any short, low-precision answer. Pairs are therefore
/// generated only for a 4×4 matrix, for many decimal places, or for an exact match.
pub fn generate_pairs(
    context: &GradingContext,
    evidence: &Evidence,
    rounding: Rounding,
) -> Vec<Hypothesis> {
    let actual = &evidence.written.value;
    let needs_exact_match = !rounding.is_conclusive() && actual.shape() != Shape::Matrix4;
    if !rounding.is_conclusive()
        && (context.search_depth < SearchDepth::Full || actual.shape() == Shape::Number)
    {
        return Vec::new();
    }
    let is_match = |value: Value<Float>| {
        is_near(actual, &value, rounding)
            && (!needs_exact_match || actual.minus(&value).measure_magnitude() < 1e-9)
    };
    // Apply the later mistake to the earlier one's environment, to reuse most of its cache.
    let sort_key = |mistake: &Mistake| {
        let symbols = mistake.get_replacements().iter().map(|(symbol, _)| *symbol);
        (mistake.is_stackable, symbols.min())
    };
    let mut mistakes = context.mistakes.clone();
    if context.is_long_calculation() {
        mistakes.truncate(MAX_LONG_PAIRED_MISTAKES);
    }
    let mut environments = Vec::new();
    for mistake in &mistakes {
        let environment = context
            .environment
            .with_formulas(mistake.get_replacements());
        context.answer.evaluate(&environment).ok();
        environments.push(environment);
    }
    let mut hypotheses = Vec::new();
    for (i, j) in (0..mistakes.len()).flat_map(|i| (i + 1..mistakes.len()).map(move |j| (i, j))) {
        let is_in_order = sort_key(mistakes[i]) <= sort_key(mistakes[j]);
        let (earlier, later) = if is_in_order { (i, j) } else { (j, i) };
        let evaluate = || mistakes[later].evaluate_answer(&environments[earlier], context.answer);
        if mistakes[i].can_combine_with(mistakes[j]) && evaluate().is_ok_and(is_match) {
            let mut pair = Hypothesis::from_mistakes(&[mistakes[i], mistakes[j]]);
            if mistakes[later].is_stackable && context.describes_layout(mistakes[earlier]) {
                pair.cost += costs::MISLEADING_LAYOUT;
            }
            hypotheses.push(pair);
        }
    }
    hypotheses
}

impl GradingContext<'_> {
    fn select_near_mistakes(
        &self,
        mistakes: &[&Arc<Mistake>],
        actual: &Value<Float>,
        rounding: Rounding,
    ) -> Vec<Hypothesis> {
        // Fill the evaluation cache, so that each result recomputes only what its mistake changes.
        self.answer.evaluate(&self.environment).ok();
        let is_match = |mistake: &&&Arc<Mistake>| {
            let value = mistake.evaluate_answer(&self.environment, self.answer);
            value.is_ok_and(|value| is_near(actual, &value, rounding))
        };
        let matches = mistakes.iter().filter(is_match);
        Vec::from_iter(matches.map(|mistake| Hypothesis::from_mistakes(&[mistake])))
    }

    /// Returns whether the feedback of `mistake` is about the rows and columns of the rotation.
    fn describes_layout(&self, mistake: &Mistake) -> bool {
        let roles = self.environment.get_roles();
        roles.is_some_and(|roles| mistake.affects_symbols(&[roles.rotation]))
    }

    /// Returns the mistakes that make the frame degenerate and match the z axis in `actual`.
    pub(in crate::grading) fn rank_degenerate_frame_hypotheses(
        &self,
        actual: &Value<Float>,
        has_nan: bool,
    ) -> Vec<Hypothesis> {
        let block = actual.to_matrix3();
        let z_axis_candidates = [block.row(2).transpose(), block.column(2).into_owned()];
        let is_block_zero = block.amax() == 0.0;
        // An all-zero 4×4 matrix, including its bottom-right entry, was never computed.
        if !has_nan && actual.shape() == Shape::Matrix4 && actual.is_zero() {
            return Vec::new();
        }
        let explains_degeneracy = |hypothesis: &Hypothesis| {
            let (environment, answer) = self.apply_hypothesis(hypothesis);
            answer.evaluate(&environment).is_err()
                && match environment.evaluate_role(|roles| roles.axes[2]) {
                    Some(_) if is_block_zero => has_nan,
                    Some(w) => z_axis_candidates.iter().any(|axis| {
                        measure_unsigned_distance(axis, &w.to_vector3()) < MAX_AXIS_ERROR
                    }),
                    None => is_block_zero,
                }
        };
        self.mistakes
            .iter()
            .map(|mistake| Hypothesis::from_mistakes(&[mistake]))
            .filter(explains_degeneracy)
            .filter(|hypothesis| self.holds_on_other_runs(hypothesis))
            .filter_map(|hypothesis| self.test_against_lines(hypothesis))
            .collect()
    }
}
