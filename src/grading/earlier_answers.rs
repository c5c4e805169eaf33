//! Supplies an attempt with the lines that the earlier answers of its run contribute to its grade.

use super::Verdict;
use super::answer::{grade_attempt, select_relevant_lines};
use crate::lesson::{InstanceTask, QuestionInstance};
use crate::progress::{Attempt, WorkingLine};

/// The answers to the earlier questions of one setup.
#[derive(Clone, Default)]
pub struct EarlierAnswers {
    /// The correct answers, as the student wrote them.
    accepted: Vec<WorkingLine>,
    /// Every answer. A correct one has its expected value, so its rounding error is not propagated.
    carried: Vec<WorkingLine>,
}

impl EarlierAnswers {
    /// Replaces the lines in `attempt` with these answers, and returns its verdict with them.
    pub fn complete_attempt(
        &self,
        instance: &QuestionInstance,
        attempt: &mut Attempt,
    ) -> Option<Verdict> {
        attempt.working = self.select_accepted_lines(instance);
        attempt.followed_lines.clone_from(&self.carried);
        let verdict = grade_attempt(instance, attempt);
        if verdict != Some(Verdict::FollowThrough) {
            attempt.followed_lines.clear();
        }
        verdict
    }

    /// Returns the correct answers that are evidence about the answer to `instance`.
    pub fn select_accepted_lines(&self, instance: &QuestionInstance) -> Vec<WorkingLine> {
        select_relevant_lines(instance, &self.accepted)
    }

    pub fn add_answer(&mut self, instance: &QuestionInstance, text: &str, verdict: Verdict) {
        let (Some(symbol), Ok(InstanceTask::Value(_, expected))) =
            (instance.get_answer_symbol(), &instance.task)
        else {
            return;
        };
        let mut line = WorkingLine {
            name: instance.environment.symbol_table()[symbol].name.clone(),
            answer: text.into(),
            is_accepted: verdict.has_credit(),
        };
        if verdict == Verdict::Correct {
            self.accepted.push(line.clone());
            line.answer = expected.to_input_text();
        }
        self.carried.push(line);
    }
}
