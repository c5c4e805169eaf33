//! Converts the state of a question to log events, and restores it from them.

use super::state::{AnswerState, GradedAnswer, Phase, QuestionState};
use super::step_dialog::StepDialog;
use crate::grading::{
    Answer, CurrentAttempt, EarlierAnswers, GradingOptions, QuestionGrade, SearchDepth, Verdict,
    collect_parameters, collect_scope, grade_answer,
};
use crate::progress::{Attempt, Event, Help, Journal, Mode, Outcome, Run, WorkingLine};

impl QuestionState {
    /// Restores the help from `run`, and the answer that `grade` selected from it.
    pub fn restore_from_run(&mut self, run: Run, grade: &QuestionGrade, accepted: &[WorkingLine]) {
        if run.record.is_unused() {
            return;
        }
        let (id, parameters) = (
            &self.instance.question.id,
            collect_parameters(&self.instance),
        );
        let digest = self.instance.compute_solution_digest();
        let has_shown_solution = run
            .record
            .has_shown_solution(id, &parameters, Some(&digest));
        if let Some(help) = run.find_help(id, &parameters) {
            self.hint_count = help.hint_count;
            let record = help.step_dialog.as_ref();
            self.step_dialog = record
                .and_then(|record| StepDialog::from_record(&self.instance, record, accepted))
                .map(Box::new);
            self.has_used_steps = record.is_some();
        }
        if let Some(current) = &grade.current {
            let attempt = &current.attempt;
            self.restore_answer(current);
            self.attempt_count = attempt.ordinal;
            self.hint_count = self.hint_count.max(attempt.hint_count);
            self.has_used_steps |= attempt.has_used_steps;
            if attempt.is_submitted {
                self.phase = Phase::HandedIn;
            } else if attempt.revealed && self.phase == Phase::Immediate {
                self.phase = Phase::Revealed;
            }
        }
        if self.get_current_dialog().is_some() && self.accepts_answers() {
            self.apply_answer_correction();
        }
        if has_shown_solution && self.accepts_answers() {
            self.notice = Some(
                "You have seen the solution for these numbers, so a new answer earns no points."
                    .into(),
            );
        }
    }

    /// Displays the answer of `current` with its verdict.
    pub(super) fn restore_answer(&mut self, current: &CurrentAttempt) {
        let CurrentAttempt { attempt, verdict } = current;
        let Some(verdict) = *verdict else {
            return;
        };
        match &mut self.answer {
            AnswerState::Value(value) => {
                let Ok(parsed) = value.editor.restore_answer(&attempt.answer) else {
                    return;
                };
                let options = GradingOptions {
                    search_depth: SearchDepth::Full,
                    ..GradingOptions::from_attempt(attempt)
                };
                // Grade an answer without credit again, because `verdict` has no diagnosis.
                let grade = match verdict {
                    _ if verdict.has_credit() => verdict.into(),
                    _ => grade_answer(
                        &self.instance,
                        &Answer::Value(parsed.clone().into()),
                        options,
                    ),
                };
                value.last = Some(GradedAnswer {
                    text: attempt.answer.clone(),
                    parsed,
                    grade,
                    working: attempt.working.clone(),
                    followed_lines: attempt.followed_lines.clone(),
                });
            }
            // With another seed, a `bug` question may have another correct option.
            AnswerState::Options { picker, last } => {
                let expected = &picker.options.expected;
                *last = if verdict == Verdict::Correct {
                    Some(expected.clone())
                } else {
                    let selection = picker.options.parse_selection(&attempt.answer);
                    selection.filter(|selection| selection != expected)
                };
                picker.set_selection(last.clone().unwrap_or_default());
            }
            AnswerState::Unanswerable(_) => {}
        }
    }

    /// Grades a held value with the `earlier` answers, and logs it again if its credit changes.
    pub(super) fn regrade_held_answer(&mut self, earlier: &EarlierAnswers, journal: &mut Journal) {
        let Some(last) = self.get_graded_answer() else {
            return;
        };
        // An answer that is correct by itself does not depend on the earlier ones.
        if last.grade.verdict == Verdict::Correct && last.working.is_empty() {
            return;
        }
        let mut attempt = self.to_attempt();
        let verdict = earlier.complete_attempt(&self.instance, &mut attempt);
        if verdict.filter(|verdict| verdict.has_credit())
            != Some(last.grade.verdict).filter(|verdict| verdict.has_credit())
        {
            self.restore_answer(&CurrentAttempt { attempt, verdict });
            journal.log_event(Event::Attempt(self.to_attempt()));
        }
    }

    pub(super) fn add_answer_to(&self, earlier: &mut EarlierAnswers) {
        if let Some(last) = self.get_graded_answer() {
            earlier.add_answer(&self.instance, &last.text, last.grade.verdict);
        }
    }

    pub(super) fn has_same_parameters(&self, other: &Self) -> bool {
        collect_parameters(&self.instance) == collect_parameters(&other.instance)
    }

    fn get_mode(&self) -> Mode {
        self.user_inputs
            .as_ref()
            .map_or(Mode::Practice, |_| Mode::Lesson)
    }

    pub(super) fn to_help_event(&self) -> Help {
        let question = &self.instance.question;
        Help {
            lesson: self.lesson.id.clone(),
            question: question.id.clone(),
            skill: question.skill.clone(),
            mode: self.get_mode(),
            parameters: collect_parameters(&self.instance),
            seed: self.instance.seed,
            hint_count: self.hint_count,
            step_dialog: self
                .step_dialog
                .as_ref()
                .map(|dialog| dialog.record.clone()),
        }
    }

    pub(super) fn to_attempt(&self) -> Attempt {
        let (instance, question) = (&self.instance, &self.instance.question);
        let verdict = self.get_outcome().unwrap_or(Outcome::Unanswered);
        let is_answered = verdict != Outcome::Unanswered;
        let graded = self.get_graded_answer().filter(|_| is_answered);
        let (answer, options) = match &self.answer {
            AnswerState::Options {
                picker,
                last: Some(selection),
            } if is_answered => {
                let options = &picker.options;
                (
                    options.collect_keys(selection.iter().copied()).join("\n"),
                    options.collect_keys(0..options.alternatives.len()),
                )
            }
            _ => (graded.map_or_default(|last| last.text.clone()), Vec::new()),
        };
        let diagnosed = graded.filter(|_| verdict == Outcome::Diagnosed);
        let mut attempt = Attempt {
            lesson: self.lesson.id.clone(),
            question: question.id.clone(),
            skill: question.skill.clone(),
            mode: self.get_mode(),
            parameters: collect_parameters(instance),
            seed: Some(instance.seed),
            scope: self
                .user_inputs
                .as_ref()
                .map(|typed| collect_scope(&self.lesson, instance, typed)),
            answer,
            options,
            verdict,
            causes: diagnosed.map_or_default(|last| {
                last.grade
                    .collect_cause_ids(instance.environment.symbol_table())
            }),
            ordinal: self.attempt_count,
            hint_count: self.hint_count,
            has_used_steps: self.has_used_steps,
            revealed: self.phase == Phase::Revealed,
            is_submitted: self.phase == Phase::HandedIn,
            fingerprint: Some(self.lesson.compute_fingerprint(self.get_page(), question)),
            solution_digest: Some(instance.compute_solution_digest()),
            grade_digest: None,
            working: graded.map_or_default(|last| last.working.clone()),
            followed_lines: graded.map_or_default(|last| last.followed_lines.clone()),
        };
        if verdict == Outcome::Held {
            let has_credit = self.get_verdict().is_some_and(Verdict::has_credit);
            attempt.grade_digest = Some(attempt.compute_grade_digest(has_credit));
        }
        attempt
    }
}
