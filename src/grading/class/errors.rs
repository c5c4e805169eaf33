//! Lists the errors in a stored answer, with ids that identify each error across students.

use std::sync::Arc;

use crate::derivation::{Mistake, Template};
use crate::expr::SymbolId;
use crate::grading::{Answer, Finding, GradingOptions, SearchDepth, Verdict, grade_answer};
use crate::lesson::{InstanceTask, QuestionInstance, SelectionMode};
use crate::progress::{Attempt, Outcome};

/// One error in an answer.
pub enum AnswerError {
    Finding(Finding),
    /// The text of an incorrect option that was selected.
    Option(Template),
}

impl AnswerError {
    /// Returns the symbol of the step that contains the error.
    pub fn find_step(&self) -> Option<SymbolId> {
        match self {
            Self::Finding(Finding::KnownMistake(mistake)) => {
                let replacements = mistake.get_replacements().iter();
                replacements.map(|(symbol, _)| *symbol).min()
            }
            Self::Finding(Finding::Edit(symbol, ..)) => *symbol,
            _ => None,
        }
    }

    /// The id of an error that only one question can have starts with `lesson_id` and its id.
    pub(super) fn format_id(&self, lesson_id: &str, instance: &QuestionInstance) -> Option<String> {
        let symbol_table = instance.environment.symbol_table();
        let get_name = |symbol: SymbolId| symbol_table[symbol].name.clone();
        let local_id = match self {
            Self::Option(text) => text.source().into(),
            Self::Finding(Finding::KnownMistake(mistake)) if self.find_step().is_none() => {
                mistake.id.clone()
            }
            Self::Finding(Finding::KnownMistake(mistake)) => return Some(mistake.id.clone()),
            Self::Finding(Finding::StoppedAtStep(step)) => step.to_source(&get_name),
            Self::Finding(finding) => return finding.format_id(&get_name),
        };
        Some(format!("{lesson_id}/{}/{local_id}", instance.question.id))
    }
}

/// Diagnoses `answer`, the parsed answer of `attempt`. Returns no errors if it is correct.
pub(super) fn collect_errors(
    instance: &QuestionInstance,
    attempt: &Attempt,
    answer: &Answer,
) -> Vec<AnswerError> {
    if let (Answer::Options(selection), Ok(InstanceTask::Options(options))) =
        (answer, &instance.task)
    {
        let is_incorrect = |index: &&usize| {
            options.selection_mode != SelectionMode::Ordered && !options.expected.contains(index)
        };
        let incorrect = selection.iter().filter(is_incorrect);
        return incorrect
            .map(|&index| AnswerError::Option(options.alternatives[index].text.clone()))
            .collect();
    }
    let grade_with = |mistakes: Vec<Arc<Mistake>>, search_depth| {
        let options = GradingOptions {
            search_depth,
            ..GradingOptions::from_attempt(attempt)
        };
        let instance = QuestionInstance {
            mistakes: mistakes.into(),
            ..instance.clone()
        };
        grade_answer(&instance, answer, options)
    };
    // Several mistakes may produce the same value. Try those in `attempt.causes` first: they
    // matched the student's other answers, and were reported to the student.
    let find_rank = |mistake: &Mistake| {
        attempt
            .causes
            .iter()
            .position(|ids| ids.contains(&mistake.id))
    };
    let mut mistakes = instance.mistakes.to_vec();
    mistakes.sort_by_cached_key(|mistake| find_rank(mistake).unwrap_or(usize::MAX));
    // The tutor has ruled out the other built-in mistakes. The lesson's own may have been added since.
    let was_diagnosed = matches!(attempt.verdict, Outcome::Wrong | Outcome::Diagnosed);
    let built_in = &instance
        .conventions
        .get_active(instance.environment.symbol_table())
        .mistakes;
    let mut candidates = mistakes.clone();
    candidates.retain(|mistake| {
        !was_diagnosed
            || find_rank(mistake).is_some()
            || built_in.iter().all(|other| other.id != mistake.id)
    });
    let has_wrong_answers = instance
        .question
        .as_calculation()
        .is_some_and(|calculation| !calculation.wrong_answers.is_empty());
    let mut grade = if candidates.is_empty() && !has_wrong_answers {
        Verdict::Incorrect.into()
    } else {
        grade_with(candidates, SearchDepth::Shallow)
    };
    // The full search is slow, so run it only if the tutor found a cause.
    if grade.verdict == Verdict::Incorrect && !attempt.causes.is_empty() {
        grade = grade_with(mistakes, SearchDepth::Full);
    }
    let findings = if grade.is_explained() {
        grade.hypothesis.findings
    } else {
        let mistakes: Vec<Arc<Mistake>> = grade.explanations.into_iter().next().unwrap_or_default();
        mistakes.into_iter().map(Finding::KnownMistake).collect()
    };
    findings.into_iter().map(AnswerError::Finding).collect()
}
