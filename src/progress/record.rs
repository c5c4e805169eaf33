//! The state replayed from one lesson's events: its attempts, checkpoints and shown solutions.

use std::collections::{HashMap, HashSet};

use super::run::{Run, Segment};
use super::{Attempt, CONVENTION_KEY, Checkpoint, Help, Outcome, QuestionParameters, UserInputs};
use crate::lesson::Lesson;

/// A question id, and the parameters of one instance of that question.
type InstanceKey = (String, QuestionParameters);

#[derive(Debug, Default)]
pub struct LessonRecord {
    /// Every attempt in log order, including those before a restart.
    pub attempts: Vec<LoggedAttempt>,
    /// The segments that a restart has ended, oldest first.
    ended_segments: Vec<Segment>,
    segment: Segment,
    /// The digest of each solution shown in any segment; `None` if its attempt stores no digest.
    shown_solutions: HashMap<InstanceKey, HashSet<Option<String>>>,
    /// The question, parameters and text of each answer that was copied from a shown solution.
    copied_answers: HashSet<(String, QuestionParameters, String)>,
    /// The indices of the held attempts that a new answer may replace.
    held_indices: HashMap<InstanceKey, Vec<usize>>,
    /// The index of the first attempt since the last restart.
    segment_start: usize,
}

/// An attempt, and what the events around it imply.
#[derive(Debug)]
pub struct LoggedAttempt {
    pub attempt: Attempt,
    /// The index in [`LessonRecord::attempts`].
    pub index: usize,
    /// Whether this solution had been shown for these parameters before the attempt.
    pub is_after_solution: bool,
    /// Whether this is a held answer that the student has since changed or submitted.
    pub is_replaced: bool,
}

impl LoggedAttempt {
    /// Whether the attempt may earn points.
    pub fn is_eligible(&self) -> bool {
        !self.is_after_solution && !self.is_replaced && !self.attempt.answer.is_empty()
    }
}

/// Omits the convention, because most solutions are equal in every convention.
fn build_solution_key(question: &str, parameters: &QuestionParameters) -> InstanceKey {
    let mut parameters = parameters.clone();
    parameters.values.remove(CONVENTION_KEY);
    (question.into(), parameters)
}

impl LessonRecord {
    pub(super) fn add_attempt(&mut self, mut attempt: Attempt) {
        let last_seed = self.get_last_checkpoint().map(|checkpoint| checkpoint.seed);
        let seed = *attempt.seed.get_or_insert(last_seed.unwrap_or(0));
        // Releases 0.1.0 and 0.2.0 logged a submission as a second attempt, without a flag.
        let follows_held = |index: usize| self.attempts[index].attempt.verdict == Outcome::Held;
        attempt.is_submitted |= attempt.fingerprint.is_none()
            && !attempt.revealed
            && attempt.verdict != Outcome::Held
            && (attempt.verdict == Outcome::Unanswered
                || self
                    .segment
                    .find_last_unscoped_attempt(&attempt)
                    .is_some_and(follows_held));
        let is_after_solution = self.check_copied_answer(&attempt);
        self.record_shown_solution(&attempt);
        if !is_after_solution && !attempt.answer.is_empty() {
            self.replace_held_attempts(&attempt);
        }
        self.segment
            .index_attempt(&mut attempt, seed, self.attempts.len());
        self.attempts.push(LoggedAttempt {
            attempt,
            index: self.attempts.len(),
            is_after_solution,
            is_replaced: false,
        });
    }

    /// Returns whether `attempt` comes after its solution was shown, or repeats a copied answer
    /// after an edit has changed the solution.
    fn check_copied_answer(&mut self, attempt: &Attempt) -> bool {
        if self.shown_solutions.is_empty() {
            return false;
        }
        let (question, parameters) = (&attempt.question, &attempt.parameters);
        let key = (question.clone(), parameters.clone(), attempt.answer.clone());
        let is_copied =
            self.has_shown_solution(question, parameters, attempt.solution_digest.as_deref())
                || self.copied_answers.contains(&key);
        if is_copied && attempt.had_credit() {
            self.copied_answers.insert(key);
        }
        is_copied
    }

    /// Marks the held answers that `attempt`, the next attempt, replaces. Another answer replaces
    /// them even across a restart, so guessing every option gains nothing.
    fn replace_held_attempts(&mut self, attempt: &Attempt) {
        if self.held_indices.is_empty() && attempt.verdict != Outcome::Held {
            return;
        }
        let key = (attempt.question.clone(), attempt.parameters.clone());
        let indices = self.held_indices.entry(key).or_default();
        indices.retain(|&index| {
            let held = &mut self.attempts[index];
            let is_repeated = index < self.segment_start && held.attempt.answer == attempt.answer;
            // An answer to another version of the question keeps the grade that it had.
            let fingerprint = &held.attempt.fingerprint;
            held.is_replaced =
                !is_repeated && (fingerprint.is_none() || *fingerprint == attempt.fingerprint);
            is_repeated
        });
        indices.extend((attempt.verdict == Outcome::Held).then_some(self.attempts.len()));
    }

    /// Records the solution that `attempt` showed, if any. A submitted quiz shows the solution of
    /// each answer that is not correct.
    pub(super) fn record_shown_solution(&mut self, attempt: &Attempt) {
        if attempt.revealed || attempt.is_submitted && attempt.verdict != Outcome::Correct {
            self.shown_solutions
                .entry(build_solution_key(&attempt.question, &attempt.parameters))
                .or_default()
                .insert(attempt.solution_digest.clone());
        }
    }

    /// Whether the solution with `digest` was shown. A missing digest matches every solution.
    pub fn has_shown_solution(
        &self,
        question: &str,
        parameters: &QuestionParameters,
        digest: Option<&str>,
    ) -> bool {
        let shown = self
            .shown_solutions
            .get(&build_solution_key(question, parameters));
        shown.is_some_and(|shown| {
            digest.is_none() || shown.contains(&None) || shown.contains(&digest.map(String::from))
        })
    }

    pub(super) fn set_help(&mut self, help: Help) {
        self.segment.set_help(help);
    }

    pub(super) fn add_checkpoint(&mut self, checkpoint: Checkpoint) {
        self.segment.add_checkpoint(checkpoint);
    }

    pub(super) fn restart_lesson(&mut self) {
        self.segment_start = self.attempts.len();
        self.ended_segments.push(std::mem::take(&mut self.segment));
    }

    /// Returns the run with `seed` and `user_inputs` since the last restart.
    pub fn get_run<'a>(&'a self, seed: u64, user_inputs: &'a UserInputs) -> Run<'a> {
        Run {
            record: self,
            segment: &self.segment,

            seed,
            user_inputs,
        }
    }

    /// Iterates over every run that the student has opened, except in segments without attempts.
    pub fn iter_runs(&self) -> impl Iterator<Item = Run<'_>> {
        let segments = self.ended_segments.iter().chain([&self.segment]);
        segments
            .filter(|segment| segment.has_attempts())
            .flat_map(move |segment| {
                segment.run_keys.iter().map(move |(seed, user_inputs)| Run {
                    segment,
                    ..self.get_run(*seed, user_inputs)
                })
            })
    }

    /// Whether the student has answered before a restart, or has opened more than one seed.
    pub fn was_restarted(&self) -> bool {
        self.ended_segments.iter().any(Segment::has_attempts) || self.segment.checkpoints.len() > 1
    }

    pub fn get_last_checkpoint(&self) -> Option<&Checkpoint> {
        self.find_checkpoint_by_seed(self.segment.last_seed?)
    }

    /// Returns the checkpoint to resume from. A finished seed takes precedence over a later seed
    /// that has no attempt or help.
    pub fn find_resume_checkpoint(&self) -> Option<&Checkpoint> {
        let segment = &self.segment;
        let is_used = |seed: &u64| segment.used_seeds.contains(seed);
        let find_finished = || segment.finished_seeds.iter().copied().rfind(is_used);
        let seed = segment.last_seed.filter(is_used).or_else(find_finished);
        self.find_checkpoint_by_seed(seed.or(segment.last_seed)?)
    }

    pub fn find_checkpoint_by_seed(&self, seed: u64) -> Option<&Checkpoint> {
        self.segment.checkpoints.get(&seed)
    }

    pub fn has_finished(&self) -> bool {
        !self.segment.finished_seeds.is_empty()
    }

    /// Whether the lesson has no attempt, help or shown solution.
    pub fn is_unused(&self) -> bool {
        self.segment.questions.is_empty() && self.shown_solutions.is_empty()
    }

    pub fn has_visited_page(&self, page: &str) -> bool {
        self.segment.visited_pages.contains(page)
    }

    /// Whether this record shares a page or question with `lesson`. Another lesson may have the
    /// same id.
    pub fn matches_lesson(&self, lesson: &Lesson) -> bool {
        let mut pages = lesson.pages.iter();
        pages.any(|page| self.has_visited_page(&page.key))
            || lesson
                .iter_questions()
                .any(|(_, question)| self.segment.questions.contains_key(&question.id))
    }
}
