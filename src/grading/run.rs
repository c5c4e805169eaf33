//! Turns the attempts of one run into points. The tutor and the class report both call
//! [`grade_run`], and nothing else awards points.

use super::attempts::{AttemptGrader, AttemptSummary};

use super::{EarlierAnswers, Verdict};
use crate::lesson::{FeedbackTiming, QuestionInstance};
use crate::progress::{Attempt, Outcome, Run};

/// Why a question has its points, in ascending order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Credit {
    /// The answer had credit before the question was edited.
    BeforeEdit,
    FollowThrough,
    Correct,
}

impl Credit {
    pub(super) fn from_verdict(verdict: Verdict) -> Option<Self> {
        match verdict {
            Verdict::Correct => Some(Self::Correct),
            Verdict::FollowThrough => Some(Self::FollowThrough),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub struct QuestionGrade {
    pub points: f64,
    pub credit: Option<Credit>,
    /// The attempt that the tutor displays; `None` if it asks the question afresh.
    pub current: Option<CurrentAttempt>,
    /// Whether the question has changed since the student last answered it.
    pub is_changed: bool,
    /// Whether an attempt had credit when it was made.
    pub had_credit: bool,
    /// Whether `credit` is for an attempt that was rejected when it was made.
    pub is_upgraded: bool,
}

#[derive(Clone)]
pub struct CurrentAttempt {
    /// Its `working` is the lines with which it was graded.
    pub attempt: Attempt,
    /// The verdict now; `None` if the answer is blank.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Default)]
pub struct RunGrade {
    /// One entry for each question of the lesson.
    pub questions: Vec<QuestionGrade>,
}

impl CurrentAttempt {
    /// Whether the question must be asked afresh: the answer no longer fits it, or it `is_changed`
    /// and has another solution or has become a held quiz. A held answer stays, because dropping
    /// it would leak its grade.
    fn is_outdated(
        &self,
        instance: &QuestionInstance,
        is_changed: bool,
        feedback: FeedbackTiming,
    ) -> bool {
        let attempt = &self.attempt;
        let has_other_solution = || match &attempt.solution_digest {
            Some(digest) => *digest != instance.compute_solution_digest(),
            None => !attempt.is_submitted,
        };
        match self.verdict {
            None if !attempt.answer.is_empty() => true,
            Some(Verdict::Correct | Verdict::FollowThrough) => false,
            _ if feedback == FeedbackTiming::Deferred && !attempt.is_deferred() => true,
            _ => is_changed && attempt.verdict != Outcome::Held && has_other_solution(),
        }
    }
}

impl RunGrade {
    pub fn sum_points(&self) -> f64 {
        let questions = self.questions.iter();
        questions.fold(0.0, |sum, question| sum + question.points)
    }
}

/// Grades `run`. `instances` are the lesson's questions, in order, as that run shows them.
pub fn grade_run<'a>(
    grader: &mut AttemptGrader,
    instances: impl IntoIterator<Item = &'a QuestionInstance>,
    run: Run,
) -> RunGrade {
    let lesson = grader.lesson;
    let mut earlier_answers = vec![EarlierAnswers::default(); lesson.setups.len()];
    let grade_instance = |instance: &QuestionInstance| {
        let setup_index = lesson.pages[instance.page_index].setup_index;
        if run.has_events_for(&instance.question.id) {
            grade_question(grader, instance, run, &mut earlier_answers[setup_index])
        } else {
            QuestionGrade::default()
        }
    };
    RunGrade {
        questions: instances.into_iter().map(grade_instance).collect(),
    }
}

fn grade_question(
    grader: &mut AttemptGrader,
    instance: &QuestionInstance,
    run: Run,
    earlier: &mut EarlierAnswers,
) -> QuestionGrade {
    let (lesson, attempts) = (grader.lesson, &run.record.attempts);
    let setup_index = lesson.pages[instance.page_index].setup_index;
    let parameters = grader.get_parameters(instance).clone();
    let [mut in_run, mut on_parameters] = [AttemptSummary::default(); 2];
    for indices in run.find_attempt_groups(&instance.question.id, &parameters) {
        let summary = grader.summarize_group(instance, attempts, indices);
        in_run = in_run.merge(summary);
        if attempts[indices[0]].attempt.parameters == parameters {
            on_parameters = on_parameters.merge(summary);
        }
    }

    // A correct attempt is final, unless the student can still replace it in a held quiz.
    let is_final = |&(credit, index): &(Credit, usize)| {
        credit == Credit::Correct
            && (lesson.feedback == FeedbackTiming::Immediate
                || attempts[index].attempt.is_submitted)
    };
    // A concurrent tutor may log another attempt after the solution was shown.
    let closing_index = on_parameters.last_index_before_solution.filter(|&index| {
        let attempt = &attempts[index].attempt;
        (attempt.revealed || attempt.is_submitted) && !grader.is_edited_since(instance, attempt)
    });
    let correct_index = on_parameters.best.filter(is_final).map(|(_, index)| index);
    let current_index = correct_index.or(closing_index).or(on_parameters.last_index);
    let latest_index = in_run.last_eligible_index;
    // A blank attempt on new numbers does not replace the answer on the old ones.
    let answered_index = current_index
        .filter(|&index| !attempts[index].attempt.answer.is_empty())
        .or(latest_index);
    let answered = answered_index.map(|index| {
        let mut attempt = attempts[index].attempt.clone();
        let mut verdict = grader.grade_logged_attempt(instance, &attempts[index]);
        // Releases 0.1.0 and 0.2.0 stored no lines, so the run supplies them.
        if let Some(restored) = grader.restore_instance(instance, &attempt) {
            if attempt.fingerprint.is_none() && verdict != Some(Verdict::Correct) {
                verdict = earlier.complete_attempt(&restored, &mut attempt);
            }
            verdict.inspect(|&verdict| earlier.add_answer(&restored, &attempt.answer, verdict));
        }
        CurrentAttempt { attempt, verdict }
    });

    let credit_in_run = answered
        .as_ref()
        .and_then(|answered| Credit::from_verdict(answered.verdict?));
    let best_in_run = credit_in_run
        .zip(answered_index)
        .filter(|(_, index)| attempts[*index].is_eligible());
    let best = in_run.best.max(best_in_run);

    let is_changed = current_index.or(latest_index).is_some_and(|index| {
        let attempt = &attempts[index].attempt;
        // Without a fingerprint, detect a change from different fixed parameters or lost credit.
        let is_random = lesson.setups[setup_index].random.is_some();
        let has_visible_change = attempt.parameters != parameters && !is_random
            || attempt.had_credit() && credit_in_run.is_none();
        grader.is_edited_since(instance, attempt)
            || attempt.fingerprint.is_none() && has_visible_change
    });
    let current = match current_index {
        _ if current_index == answered_index => answered,
        index => index.map(|index| CurrentAttempt {
            attempt: attempts[index].attempt.clone(),
            verdict: None,
        }),
    };
    QuestionGrade {
        points: best.map_or(0.0, |_| instance.question.points),
        credit: best.map(|(credit, _)| credit),
        current: current
            .filter(|current| !current.is_outdated(instance, is_changed, lesson.feedback)),
        is_changed,
        had_credit: in_run.had_credit,
        is_upgraded: best.is_some_and(|(_, index)| {
            let stored_verdict = attempts[index].attempt.verdict;
            matches!(stored_verdict, Outcome::Wrong | Outcome::Diagnosed)
        }),
    }
}
