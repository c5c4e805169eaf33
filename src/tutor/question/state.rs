//! The state of one question instance: its answer, grade and phase.

use std::cell::OnceCell;
use std::sync::Arc;

use super::step_dialog::StepDialog;
use crate::grading::{
    Answer, Grade, GradingOptions, SearchDepth, Verdict, follows_from_lines, grade_answer,
};
use crate::input::ParsedValue;
use crate::lesson::{
    Calculation, FeedbackTiming, InstanceError, InstanceTask, Lesson, Page, QuestionInstance,
};
use crate::math::Cell;
use crate::progress::{Outcome, UserInputs, WorkingLine};
use crate::render::HiddenAnswer;
use crate::tutor::ExpectedInput;
use crate::tutor::widgets::{Focus, Picker, ValueEditor};

pub struct QuestionState {
    pub instance: QuestionInstance,
    pub(super) lesson: Arc<Lesson>,
    /// The inputs of the lesson's run; `None` in practice.
    pub(super) user_inputs: Option<UserInputs>,
    hidden_answer: OnceCell<Option<HiddenAnswer>>,
    pub(super) answer: AnswerState,
    pub phase: Phase,
    pub focus: Focus,
    pub(super) attempt_count: u32,
    pub(super) hint_count: usize,
    /// Whether the student has been told that the next hint is the solution.
    pub(super) has_solution_warning: bool,
    /// Whether the student has used a step dialog, of this question or of one that depends on it.
    pub(super) has_used_steps: bool,
    /// The latest step dialog, active or finished.
    pub(super) step_dialog: Option<Box<StepDialog>>,
    /// A notice about the last submission, such as why it did not count as an attempt.
    pub(super) notice: Option<String>,
}

/// The input widget of a question, and the last submitted answer.
pub(super) enum AnswerState {
    Value(Box<ValueAnswer>),
    Options {
        picker: Picker,
        last: Option<Vec<usize>>,
    },
    /// The question has no answer for the student's inputs.
    Unanswerable(InstanceError),
}

pub(super) struct ValueAnswer {
    pub calculation: Calculation,
    pub editor: ValueEditor,
    pub last: Option<GradedAnswer>,
}

pub(super) struct GradedAnswer {
    pub text: String,
    pub parsed: ParsedValue,
    pub grade: Grade,
    /// The lines with which the answer was graded.
    pub working: Vec<WorkingLine>,
    /// The earlier answers, if it has follow-through credit.
    pub followed_lines: Vec<WorkingLine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Each answer is graded on submission.
    Immediate,
    /// The student has asked for the solution.
    Revealed,
    /// Answers are saved, and their grades are withheld until the student submits the quiz.
    Held,
    /// The quiz has been submitted.
    HandedIn,
}

impl QuestionState {
    /// `instance` must be a question of `lesson`. `user_inputs` is `None` in practice.
    pub fn new(
        lesson: Arc<Lesson>,
        instance: QuestionInstance,
        user_inputs: Option<UserInputs>,
    ) -> Self {
        let answer = match instance.task.clone() {
            Ok(InstanceTask::Value(calculation, expected)) => {
                AnswerState::Value(Box::new(ValueAnswer {
                    calculation,
                    editor: ValueEditor::new(*expected),
                    last: None,
                }))
            }
            Ok(InstanceTask::Options(options)) => AnswerState::Options {
                picker: Picker::new(options),
                last: None,
            },
            Err(reason) => AnswerState::Unanswerable(reason),
        };
        Self {
            phase: match (&user_inputs, lesson.feedback) {
                (Some(_), FeedbackTiming::Deferred) => Phase::Held,
                _ => Phase::Immediate,
            },
            instance,
            lesson,
            user_inputs,
            hidden_answer: OnceCell::new(),
            answer,
            focus: Focus::Field,
            attempt_count: 0,
            hint_count: 0,
            has_solution_warning: false,
            has_used_steps: false,
            step_dialog: None,
            notice: None,
        }
    }

    pub(super) fn get_page(&self) -> &Page {
        &self.lesson.pages[self.instance.page_index]
    }

    /// Returns what to hide while the question is unanswered, or `None` if it expects no value.
    pub fn get_hidden_answer(&self) -> Option<&HiddenAnswer> {
        let find_hidden_answer = || {
            let question = &self.instance.question;
            let displayed = self.get_page().collect_displayed_expressions(question);
            HiddenAnswer::from_question(question, &displayed, &self.instance.setup_environment)
        };
        self.hidden_answer.get_or_init(find_hidden_answer).as_ref()
    }

    pub(super) fn create_grading_options<'a>(
        &self,
        working: &'a [WorkingLine],
    ) -> GradingOptions<'a> {
        GradingOptions {
            working,
            is_held: matches!(self.phase, Phase::Held | Phase::HandedIn),
            search_depth: SearchDepth::Full,
        }
    }

    /// Copies the draft and focus from `previous`, this question's state before a lesson reload.
    pub fn copy_draft_from(&mut self, previous: &Self) {
        if let (AnswerState::Value(current), AnswerState::Value(value)) =
            (&mut self.answer, &previous.answer)
        {
            current.editor.copy_from(&value.editor);
        }
        self.focus = previous.focus;
    }

    pub(super) fn get_graded_answer(&self) -> Option<&GradedAnswer> {
        match &self.answer {
            AnswerState::Value(value) => value.last.as_ref(),
            AnswerState::Options { .. } | AnswerState::Unanswerable(_) => None,
        }
    }

    pub(super) fn get_verdict(&self) -> Option<Verdict> {
        let AnswerState::Options { last, .. } = &self.answer else {
            return Some(self.get_graded_answer()?.grade.verdict);
        };
        let answer = Answer::Options(last.clone()?);
        Some(grade_answer(&self.instance, &answer, GradingOptions::default()).verdict)
    }

    /// Returns `None` before the first attempt.
    pub fn get_outcome(&self) -> Option<Outcome> {
        let graded = self.get_graded_answer();
        let is_explained = graded.is_some_and(|last| last.grade.is_explained());
        Some(match (self.phase, self.get_verdict()) {
            (Phase::Revealed, _) | (Phase::HandedIn, None) => Outcome::Unanswered,
            (Phase::Held, verdict) => verdict.map(|_| Outcome::Held)?,
            (_, Some(Verdict::Correct)) => Outcome::Correct,
            (_, Some(Verdict::FollowThrough)) => Outcome::Followed,
            (_, Some(Verdict::Diagnosed)) => Outcome::Diagnosed,
            _ if is_explained => Outcome::Diagnosed,
            (_, Some(Verdict::Incorrect | Verdict::Imprecise) | None) => {
                (self.attempt_count > 0).then_some(Outcome::Wrong)?
            }
        })
    }

    pub fn has_credit(&self) -> bool {
        self.get_outcome().is_some_and(Outcome::has_credit)
    }

    /// Whether the last answer has been graded, and has no credit.
    pub fn is_incorrect(&self) -> bool {
        matches!(
            self.get_outcome(),
            Some(Outcome::Wrong | Outcome::Diagnosed)
        )
    }

    /// Returns the mismatched entries of the last submitted value; empty if it has credit.
    pub fn get_mismatches(&self) -> &[Cell] {
        let incorrect = self.get_graded_answer().filter(|_| !self.has_credit());
        incorrect.map_or(&[], |last| &last.grade.mismatches)
    }

    /// Whether the first attempt was correct, with no hint or step dialog.
    pub fn is_correct_unaided(&self) -> bool {
        self.get_outcome() == Some(Outcome::Correct)
            && self.attempt_count == 1
            && !self.has_used_help()
    }

    pub fn has_used_help(&self) -> bool {
        self.hint_count > 0 || self.has_used_steps
    }

    /// Returns the step dialog, unless it has finished.
    pub(super) fn get_active_dialog(&self) -> Option<&StepDialog> {
        self.step_dialog
            .as_deref()
            .filter(|dialog| !dialog.is_finished())
    }

    /// Returns the step dialog, unless an answer has been submitted since it started.
    pub(super) fn get_current_dialog(&self) -> Option<&StepDialog> {
        let answer = self.get_graded_answer().map(|last| &last.text);
        let dialog = self.step_dialog.as_deref();
        dialog.filter(|dialog| dialog.record.incorrect_answer.as_ref() == answer)
    }

    pub fn has_active_dialog(&self) -> bool {
        self.get_active_dialog().is_some()
    }

    /// The step dialog is unavailable while the grade is withheld, and once the answer has credit.
    pub fn can_start_dialog(&self) -> bool {
        matches!(&self.answer, AnswerState::Value(value) if value.calculation.accept.is_none())
            && matches!(self.phase, Phase::Immediate | Phase::HandedIn)
            && !self.has_credit()
    }

    /// Whether the expected answer may be displayed.
    pub fn can_show_answer(&self) -> bool {
        matches!(self.phase, Phase::Revealed | Phase::HandedIn) || self.has_credit()
    }

    pub fn accepts_answers(&self) -> bool {
        !self.can_show_answer() && !matches!(self.answer, AnswerState::Unanswerable(_))
    }

    /// Returns the answer as a line of working, if it was answered correctly or revealed.
    pub(super) fn get_accepted_line(&self) -> Option<WorkingLine> {
        let text = match (&self.answer, self.get_outcome()?) {
            (AnswerState::Value(value), _) if self.phase == Phase::Revealed => {
                &value.editor.expected.to_input_text()
            }
            (_, Outcome::Correct) => &self.get_graded_answer()?.text,
            _ => return None,
        };
        Some(WorkingLine::new_accepted(self.get_answer_name()?, text))
    }

    pub(super) fn get_answer_name(&self) -> Option<&str> {
        let symbol = self.instance.get_answer_symbol()?;
        Some(&self.instance.environment.symbol_table()[symbol].name)
    }

    /// Returns the lines that the student has entered or corrected in step dialogs.
    pub(super) fn collect_dialog_lines(&self) -> Vec<WorkingLine> {
        self.step_dialog
            .as_deref()
            .map_or_default(StepDialog::collect_working)
    }

    pub fn expects_matrix(&self) -> bool {
        matches!(&self.answer, AnswerState::Value(value) if value.editor.is_grid())
            && self.accepts_answers()
    }

    pub fn is_typing(&self) -> bool {
        self.has_active_dialog()
            || self.focus == Focus::Field
                && matches!(self.get_expected_input(), ExpectedInput::Value(_))
    }

    pub fn get_expected_input(&self) -> ExpectedInput {
        if let Some(dialog) = self.get_active_dialog() {
            return dialog.get_expected_input();
        }
        match &self.answer {
            AnswerState::Value(value) if self.accepts_answers() => {
                ExpectedInput::Value(value.editor.expected.shape())
            }
            AnswerState::Options { picker, .. } if self.accepts_answers() => {
                ExpectedInput::Options(picker.options.selection_mode)
            }
            _ => ExpectedInput::Nothing,
        }
    }

    /// Whether an incorrect answer is computed correctly from the answers to the `earlier` questions.
    pub fn is_consistent_with<'a>(&self, earlier: impl Iterator<Item = &'a Self>) -> bool {
        let to_line = |state: &Self| {
            Some(WorkingLine::new_accepted(
                state.get_answer_name()?,
                &state.get_submitted_value()?.to_input_text(),
            ))
        };
        let lines: Vec<_> = earlier.filter_map(to_line).collect();
        self.get_graded_answer().is_some_and(|last| {
            let options = self.create_grading_options(&last.working);
            follows_from_lines(&self.instance, &last.parsed, options, &lines)
        })
    }
}
