//! The one ranking of hypotheses: verifies each against the evidence, and sorts the rest by cost.

use std::sync::Arc;

use super::edits::generate_edits;
use super::known_mistakes::{
    generate_mistakes_after_multiples, generate_pairs, generate_single_mistakes, generate_variants,
};
use super::matrix::generate_matrix_hypotheses;
use super::{Finding, Hypothesis, Source, costs};
use crate::derivation::{Effect, Environment, Mistake};
use crate::expr::{Scope, SymbolId};
use crate::grading::assessment::Agreement;
use crate::grading::replay::{ReplayScope, can_reproduce};
use crate::grading::written_value::WrittenValue;
use crate::grading::{Grade, GradingContext, Rounding, SearchDepth, TolerancePolicy, Verdict};
use crate::math::{Cell, Float, Shape, Value};

/// The most candidates of one generator that are verified, since each needs its own tolerance.
const MAX_VERIFIED_CANDIDATES: usize = 24;
/// The same for a long calculation, which verifies those nearest to the answer.
const MAX_LONG_VERIFIED_CANDIDATES: usize = 3;

/// The answer to explain. The student's other lines and runs are in the [`GradingContext`].
pub struct Evidence<'a> {
    pub written: &'a WrittenValue,
    pub agreement: Agreement,
    pub mismatches: &'a [Cell],
}

/// Proposes hypotheses whose values are near the answer. It does not verify them.
type Generator = fn(&GradingContext, &Evidence, Rounding) -> Vec<Hypothesis>;

/// Each generator, and the cost at which it is skipped because an earlier hypothesis is at least as
/// good as any of its own.
const GENERATORS: [(Generator, f64); 6] = [
    (generate_single_mistakes, costs::NO_ERROR),
    (generate_pairs, costs::FAULT),
    (generate_variants, costs::NO_ERROR),
    (
        generate_mistakes_after_multiples,
        costs::FAULT + costs::AFTER_MULTIPLE,
    ),
    (generate_matrix_hypotheses, costs::FAULT + costs::FROM_PARTS),
    (generate_edits, costs::FAULT + costs::INTERMEDIATE_STEP),
];

impl GradingContext<'_> {
    /// Returns the hypotheses that agree with all evidence: complete ones first, then by cost.
    pub(in crate::grading) fn rank_hypotheses(&self, evidence: &Evidence) -> Vec<Hypothesis> {
        let (fine, coarse) = Rounding::infer_range(evidence.written.precision, self.policy);
        let is_hand = self.policy == TolerancePolicy::Hand;
        if evidence.agreement == Agreement::Tolerated && !is_hand {
            return self.rank_at_rounding(evidence, fine);
        }
        // A mistake that is undetectable at two decimal places can be detectable at six.
        (fine != coarse && fine.is_conclusive())
            .then(|| self.rank_at_rounding(evidence, fine))
            .filter(|ranked| ranked.first().is_some_and(|best| best.is_complete))
            .unwrap_or_else(|| self.rank_at_rounding(evidence, coarse))
    }

    fn rank_at_rounding(&self, evidence: &Evidence, rounding: Rounding) -> Vec<Hypothesis> {
        let generators = match (evidence.agreement, self.search_depth) {
            (Agreement::Contradicted, SearchDepth::Full) => &GENERATORS[..],
            (Agreement::Contradicted, _) => &GENERATORS[..2],
            // Only a single known mistake outweighs the possibility that the answer is correct.
            _ => &GENERATORS[..1],
        };
        let is_verified = |candidate: &Hypothesis| {
            !candidate.is_complete
                || self.explains_answer(candidate, evidence, rounding)
                    && self.holds_on_other_runs(candidate)
        };
        let mut ranked: Vec<Hypothesis> = Vec::new();
        for (generate, skip_cost) in generators {
            if matches!(&ranked[..], [best, ..] if best.is_complete && best.cost <= *skip_cost) {
                continue;
            }
            let mut candidates = generate(self, evidence, rounding);
            if self.is_long_calculation() {
                candidates = self.select_nearest_hypotheses(candidates, &evidence.written.value);
            }
            candidates.sort_by(|first, second| first.cost.total_cmp(&second.cost));
            let verified = candidates
                .into_iter()
                .filter_map(|candidate| self.test_against_lines(candidate))
                .take(MAX_VERIFIED_CANDIDATES)
                .filter(is_verified);
            ranked.extend(verified.map(|hypothesis| self.add_built_in_cost(hypothesis)));
            ranked.sort_by(|first, second| first.cost.total_cmp(&second.cost));
            ranked.sort_by_key(|hypothesis| !hypothesis.is_complete);
        }
        ranked
    }

    /// Returns the `candidates` whose answers are nearest to `actual`, in their original order.
    fn select_nearest_hypotheses(
        &self,
        candidates: Vec<Hypothesis>,
        actual: &Value<Float>,
    ) -> Vec<Hypothesis> {
        let mut indexed = Vec::from_iter(candidates.into_iter().enumerate());
        indexed.sort_by_cached_key(|(_, candidate)| {
            let predicted = self.predict_answer(candidate);
            let distance = predicted.map_or(f64::MAX, |value| value.measure_distance(actual));
            // Non-negative floats have the same order as their bits.
            (distance.to_bits(), candidate.cost.to_bits())
        });
        indexed.truncate(MAX_LONG_VERIFIED_CANDIDATES);
        indexed.sort_by_key(|(index, _)| *index);
        indexed.into_iter().map(|(_, nearest)| nearest).collect()
    }

    /// Returns whether `hypothesis` gives the answer, and not by coincidence.
    fn explains_answer(
        &self,
        hypothesis: &Hypothesis,
        evidence: &Evidence,
        rounding: Rounding,
    ) -> bool {
        let (written, actual) = (evidence.written, &evidence.written.value);
        let (environment, answer) = self.apply_hypothesis(hypothesis);
        let Ok(value) = answer.evaluate(&environment) else {
            return false;
        };
        let is_predicted =
            |other: &Value<Float>| Effect::from_values(&value, other) == Effect::Unchanged;
        if Effect::from_values(&self.expected, &value) == Effect::Unchanged
            || self.prefers_entry_error(hypothesis, &value, evidence)
            || !self.reproduces_answer(hypothesis, actual, rounding)
        {
            return false;
        }
        // Proximity is no evidence if rounding alone could move the answer this far, or if a
        // search over the parts of a matrix has only one entry to match.
        let is_single_entry =
            hypothesis.source == Source::MatrixParts && evidence.mismatches.len() == 1;
        let tolerance = || self.get_expected_tolerance(rounding);
        let needs_every_digit = self.policy == TolerancePolicy::Hand
            && (evidence.agreement != Agreement::Contradicted
                || is_single_entry
                || tolerance().accepts(actual, &self.expected));
        let scope = ReplayScope::Common;
        !needs_every_digit
            || written.has_digits_of(&value)
            || can_reproduce(&[&environment], answer, written, scope, &is_predicted)
    }

    /// Returns whether an arithmetic error in the only mismatched entry explains it better than
    /// `hypothesis`, whose result is `value`.
    fn prefers_entry_error(
        &self,
        hypothesis: &Hypothesis,
        value: &Value<Float>,
        evidence: &Evidence,
    ) -> bool {
        let (&[cell], actual) = (evidence.mismatches, &evidence.written.value) else {
            return false;
        };
        let measure_distance = |other: &Value<Float>| actual.minus(other).measure_magnitude();
        let sign_change = Float(-2.0 * self.expected[cell].0);
        let sign_error = self.expected.add_to_entry(cell, sign_change);
        let (_, coarse) = Rounding::infer_range(evidence.written.precision, self.policy);
        // With `written_lines`, reject a hypothesis that binds a symbol outside `dependencies`.
        let is_unused = |(symbol, _): &(SymbolId, _)| !self.dependencies.contains(symbol);
        !self.written_lines.is_empty() && hypothesis.bindings.iter().any(is_unused)
            || actual.shape() != Shape::Number
                && hypothesis.source == Source::KnownMistakes
                && measure_distance(value)
                    > 2.0 * measure_distance(&sign_error) + coarse.compute_ulp()
    }

    /// An error in a lesson's own formula is more likely than one in the built-in derivation.
    fn add_built_in_cost(&self, mut hypothesis: Hypothesis) -> Hypothesis {
        let is_built_in = |symbol: SymbolId| self.environment.symbol_table()[symbol].step.is_some();
        let mut replaced = hypothesis.bindings.iter().map(|(symbol, _)| *symbol);
        if !self.answer.as_symbol().is_some_and(is_built_in) && replaced.any(is_built_in) {
            hypothesis.cost += costs::BUILT_IN_STEP;
        }
        hypothesis
    }

    /// Builds the grade of an incorrect answer from its `ranked` hypotheses.
    pub(in crate::grading) fn build_grade(&self, ranked: Vec<Hypothesis>) -> Grade {
        let mut explanations: Vec<Vec<_>> = ranked
            .iter()
            .filter(|hypothesis| hypothesis.source == Source::KnownMistakes)
            .map(|hypothesis| hypothesis.iter_mistakes().cloned().collect())
            .collect();
        let min_count = explanations.iter().map(Vec::len).min();
        explanations.retain(|mistakes| Some(mistakes.len()) == min_count);
        // A pair with a stacking mistake matches by chance most often, so it is listed last.
        explanations.sort_by_key(|mistakes| {
            mistakes.len() > 1 && mistakes.iter().any(|mistake| mistake.is_stackable)
        });
        let mut ranked = ranked.into_iter();
        let hypothesis = ranked.next().unwrap_or_default();
        let max_cost = hypothesis.cost + costs::MAX_ALTERNATIVE_GAP;
        let mut alternatives: Vec<Hypothesis> = Vec::new();
        for other in ranked.filter(|other| other.is_complete && other.cost < max_cost) {
            let is_same = |earlier: &Hypothesis| self.is_same_cause(earlier, &other);
            if !is_same(&hypothesis) && !alternatives.iter().any(is_same) {
                alternatives.push(other);
            }
        }
        let verdict = if hypothesis.is_complete {
            Verdict::Diagnosed
        } else {
            Verdict::Incorrect
        };
        Grade {
            explanations,
            deciding_step: self.find_distinguishing_step(&hypothesis, &alternatives),
            hypothesis,
            alternatives,
            ..verdict.into()
        }
    }

    /// Returns whether the two hypotheses differ only in definitions that the answer does not use.
    fn is_same_cause(&self, first: &Hypothesis, second: &Hypothesis) -> bool {
        let has_equivalent = |mistake: &Arc<Mistake>| {
            let mut others = first.iter_mistakes();
            others.any(|other| mistake.is_equivalent_to(other, &self.dependencies))
        };
        second.findings.iter().all(
            |finding| matches!(finding, Finding::KnownMistake(mistake) if has_equivalent(mistake)),
        )
    }

    /// Returns the first step for which `best` and one of `alternatives` predict different values.
    fn find_distinguishing_step(
        &self,
        best: &Hypothesis,
        alternatives: &[Hypothesis],
    ) -> Option<SymbolId> {
        let (environment, _) = self.apply_hypothesis(best);
        let apply = |other| self.apply_hypothesis(other).0;
        let others: Vec<_> = alternatives.iter().map(apply).collect();
        self.dependencies.iter().copied().find(|&symbol| {
            let compare = |other: &Environment<Float>| {
                Effect::from_results(&environment.get_value(symbol), &other.get_value(symbol))
            };
            self.answer.as_symbol() != Some(symbol)
                && others.iter().any(|other| compare(other) == Effect::Large)
        })
    }
}
