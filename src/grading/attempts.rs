//! Regrades stored attempts, each on its own parameters, and caches the results across runs.

use std::collections::HashMap;
use std::rc::Rc;

use super::answer::grade_attempt;
use super::parameters::{collect_parameters, restore_environment};
use super::{Credit, Verdict};
use crate::derivation::Environment;
use crate::lesson::{Lesson, QuestionInstance, Task};
use crate::progress::{Attempt, LoggedAttempt, QuestionParameters};

/// Regrades the attempts in one record. Runs share attempts, so without its caches, grading every
/// run would take quadratic time.
pub struct AttemptGrader<'a> {
    pub lesson: &'a Lesson,
    /// Keyed by question number.
    fingerprints: HashMap<usize, String>,
    /// Keyed by question number.
    parameters: HashMap<usize, (Rc<Environment>, QuestionParameters)>,
    /// Keyed by setup index and parameters.
    environments: HashMap<(usize, QuestionParameters), Rc<Environment>>,
    /// Keyed by attempt index.
    verdicts: HashMap<usize, Option<Verdict>>,
    /// Keyed by the first index and the length of a group of attempts.
    summaries: HashMap<(usize, usize), AttemptSummary>,
}

/// The results of some attempts at one question. Each index refers to the record's attempts.
#[derive(Clone, Copy, Default)]
pub(super) struct AttemptSummary {
    /// The highest credit, and an attempt that has it.
    pub best: Option<(Credit, usize)>,
    /// The last attempt that has not been replaced.
    pub last_index: Option<usize>,
    pub last_index_before_solution: Option<usize>,
    pub last_eligible_index: Option<usize>,
    /// Whether an eligible attempt had credit when it was made.
    pub had_credit: bool,
}

impl AttemptSummary {
    pub fn merge(self, other: Self) -> Self {
        Self {
            best: self.best.max(other.best),
            last_index: self.last_index.max(other.last_index),
            last_index_before_solution: self
                .last_index_before_solution
                .max(other.last_index_before_solution),
            last_eligible_index: self.last_eligible_index.max(other.last_eligible_index),
            had_credit: self.had_credit || other.had_credit,
        }
    }
}

impl<'a> AttemptGrader<'a> {
    pub fn new(lesson: &'a Lesson) -> Self {
        Self {
            lesson,
            fingerprints: HashMap::new(),
            parameters: HashMap::new(),
            environments: HashMap::new(),

            verdicts: HashMap::new(),
            summaries: HashMap::new(),
        }
    }

    /// Whether the question has been edited since `attempt`; `false` if it has no fingerprint.
    pub fn is_edited_since(&mut self, instance: &QuestionInstance, attempt: &Attempt) -> bool {
        let (lesson, question) = (self.lesson, &instance.question);
        let page = &lesson.pages[instance.page_index];
        attempt.fingerprint.as_ref().is_some_and(|stored| {
            let current = self.fingerprints.entry(question.number);
            stored != current.or_insert_with(|| lesson.compute_fingerprint(page, question))
        })
    }

    /// Returns the result of [`collect_parameters`], which is cached until the question's
    /// environment changes.
    pub(super) fn get_parameters(&mut self, instance: &QuestionInstance) -> &QuestionParameters {
        let collect = || {
            (
                instance.setup_environment.clone(),
                collect_parameters(instance),
            )
        };
        let cached = self
            .parameters
            .entry(instance.question.number)
            .or_insert_with(collect);
        if !Rc::ptr_eq(&cached.0, &instance.setup_environment) {
            *cached = collect();
        }
        &cached.1
    }

    /// Returns the question of `instance` on the parameters of `attempt`, or `None` if the lesson
    /// could not have produced them.
    pub fn restore_instance(
        &mut self,
        instance: &QuestionInstance,
        attempt: &Attempt,
    ) -> Option<QuestionInstance> {
        let (lesson, seed) = (self.lesson, attempt.seed.unwrap_or(instance.seed));
        // The seed selects the bug. In other tasks it only shuffles the options.
        let is_same_task = seed == instance.seed || !matches!(instance.question.task, Task::Bug(_));
        if is_same_task && *self.get_parameters(instance) == attempt.parameters {
            return Some(instance.clone());
        }
        let page = &lesson.pages[instance.page_index];
        let environment = self
            .environments
            .entry((page.setup_index, attempt.parameters.clone()))
            .or_insert_with(|| {
                restore_environment(lesson, page.setup_index, &attempt.parameters).into()
            });
        let restored =
            QuestionInstance::new(lesson, page, &instance.question, environment.clone(), seed);
        (self.is_edited_since(instance, attempt)
            || collect_parameters(&restored) == attempt.parameters)
            .then_some(restored)
    }

    /// Grades `logged` on its own parameters and lines, once. Returns `None` if its answer does not
    /// fit the question.
    pub fn grade_logged_attempt(
        &mut self,
        instance: &QuestionInstance,
        logged: &LoggedAttempt,
    ) -> Option<Verdict> {
        if let Some(verdict) = self.verdicts.get(&logged.index) {
            return *verdict;
        }
        let restored = self.restore_instance(instance, &logged.attempt);
        let verdict = restored.and_then(|restored| grade_attempt(&restored, &logged.attempt));
        self.verdicts.insert(logged.index, verdict);
        verdict
    }

    /// The stored verdict is used only if the question has been edited since `logged`.
    pub fn compute_credit(
        &mut self,
        instance: &QuestionInstance,
        logged: &LoggedAttempt,
    ) -> Option<Credit> {
        let (attempt, verdict) = (&logged.attempt, self.grade_logged_attempt(instance, logged));
        let has_earlier_credit = attempt.had_credit() && self.is_edited_since(instance, attempt);
        verdict
            .and_then(Credit::from_verdict)
            .or(has_earlier_credit.then_some(Credit::BeforeEdit))
    }

    /// Summarizes the `attempts` at `indices`, which are one group of a run.
    pub(super) fn summarize_group(
        &mut self,
        instance: &QuestionInstance,
        attempts: &[LoggedAttempt],
        indices: &[usize],
    ) -> AttemptSummary {
        let key = (indices[0], indices.len());
        if let Some(summary) = self.summaries.get(&key) {
            return *summary;
        }
        let mut summary = AttemptSummary::default();
        for &index in indices
            .iter()
            .rev()
            .filter(|&&index| !attempts[index].is_replaced)
        {
            let logged @ LoggedAttempt { attempt, .. } = &attempts[index];
            summary.last_index.get_or_insert(index);
            if !logged.is_after_solution {
                summary.last_index_before_solution.get_or_insert(index);
            }
            if !logged.is_eligible() {
                continue;
            }
            summary.last_eligible_index.get_or_insert(index);
            summary.had_credit |= attempt.had_credit();
            let best_credit = summary.best.map(|(credit, _)| credit);
            // The tries before a correct answer cannot add points. They matter only after an edit,
            // which may have made an earlier one correct.
            if best_credit == Some(Credit::Correct) && !self.is_edited_since(instance, attempt) {
                continue;
            }
            let credit = self.compute_credit(instance, logged);
            if credit >= best_credit {
                summary.best = credit.map(|credit| (credit, index));
            }
        }
        self.summaries.insert(key, summary);
        summary
    }
}
