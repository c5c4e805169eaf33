//! The result of grading one answer: its verdict, and the causes that explain it.

use std::sync::Arc;

use super::{Finding, Hypothesis, Observation};
use crate::derivation::{Mistake, SymbolTable};
use crate::expr::{Expr, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Correct,
    /// Near the expected value, but the error may be rounding or a slip. Not counted as an attempt.
    Imprecise,
    /// Correct when computed from the student's own earlier incorrect answers.
    FollowThrough,
    /// Incorrect, and a hypothesis reproduces all of it.
    Diagnosed,
    Incorrect,
}

impl Verdict {
    pub fn has_credit(self) -> bool {
        matches!(self, Self::Correct | Self::FollowThrough)
    }
}

#[derive(Clone, Debug)]
pub struct Grade {
    pub verdict: Verdict,
    /// The sets of known mistakes that each reproduce the answer, most likely first.
    pub explanations: Vec<Vec<Arc<Mistake>>>,
    /// The other hypotheses that reproduce the answer as well as `hypothesis` does.
    pub alternatives: Vec<Hypothesis>,
    /// The first step whose value would distinguish `hypothesis` from one of `alternatives`.
    pub deciding_step: Option<SymbolId>,
    /// The (row, column) of each incorrect entry.
    pub mismatches: Vec<(usize, usize)>,
    /// What the student computed, to the extent that it was recognized.
    pub hypothesis: Hypothesis,
    /// Properties of the answer: a symptom, or those of an answer whose hypothesis has no findings.
    pub observations: Vec<Observation>,
    /// The part of an `accept` condition that the answer fails.
    pub failed_condition: Option<Expr>,
}

impl From<Verdict> for Grade {
    fn from(verdict: Verdict) -> Self {
        Self {
            verdict,
            explanations: Vec::new(),
            alternatives: Vec::new(),
            deciding_step: None,
            mismatches: Vec::new(),
            hypothesis: Hypothesis::default(),
            observations: Vec::new(),
            failed_condition: None,
        }
    }
}

impl Grade {
    /// Returns whether the answer is incorrect and `hypothesis` reproduces all of it.
    pub fn is_explained(&self) -> bool {
        self.hypothesis.is_complete
    }

    /// Returns whether the answer indicates a program defect, such as NaN, and not a wrong formula.
    pub fn has_symptom(&self) -> bool {
        self.verdict == Verdict::Incorrect
            && self
                .observations
                .iter()
                .any(|observation| observation.is_symptom())
    }

    /// Returns whether `hypothesis` has findings that differ from the first explanation's mistakes.
    pub fn has_distinct_hypothesis(&self) -> bool {
        let is_known = |(finding, mistake): (&Finding, _)| match finding {
            Finding::KnownMistake(known) => Arc::ptr_eq(known, mistake),
            _ => false,
        };
        let findings = &self.hypothesis.findings;
        !findings.is_empty()
            && self
                .explanations
                .first()
                .is_none_or(|first| !findings.iter().zip(first).all(is_known))
    }

    /// Returns the ids to log: those of a distinct, complete `hypothesis`, then
    /// [`Self::collect_mistake_ids`].
    pub fn collect_cause_ids(&self, symbol_table: &SymbolTable) -> Vec<Vec<String>> {
        let finding_ids = || {
            self.hypothesis
                .findings
                .iter()
                .filter_map(|finding| {
                    finding.format_id(&|symbol| symbol_table[symbol].name.clone())
                })
                .collect()
        };
        (self.has_distinct_hypothesis() && self.is_explained())
            .then(finding_ids)
            .into_iter()
            .chain(self.collect_mistake_ids())
            .collect()
    }

    /// Returns the ids of the known mistakes in each explanation.
    pub fn collect_mistake_ids(&self) -> Vec<Vec<String>> {
        let ids = |mistakes: &Vec<Arc<Mistake>>| mistakes.iter().map(|m| m.id.clone()).collect();
        self.explanations.iter().map(ids).collect()
    }
}
