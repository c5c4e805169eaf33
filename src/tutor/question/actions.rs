//! Applies the student's actions to the state of a question.

use super::label;
use super::state::{AnswerState, GradedAnswer, Phase, QuestionState};
use super::step_dialog::{AnswerCorrection, StepDialog};
use crate::expr::SymbolId;
use crate::grading::{
    Answer, GradingOptions, SearchDepth, Verdict, grade_answer, select_relevant_lines,
};
use crate::input::{self, InputPrecision, ParsedValue};
use crate::progress::{Event, Journal, WorkingLine};
use crate::render::{Block, TemplateRenderer, Tone, question};
use crate::tutor::widgets::Focus;
use crate::tutor::{Action, Command, Commands};

impl QuestionState {
    /// If `action` submits a labelled value such as `u = …`, returns the symbol and the value text.
    pub fn parse_labelled_answer(&self, action: &Action) -> Option<(SymbolId, String)> {
        let symbol_table = self.instance.environment.symbol_table();
        label::resolve_answer_label(self.get_labelled_text(action)?, symbol_table)
    }

    fn get_labelled_text<'a>(&'a self, action: &'a Action) -> Option<&'a str> {
        let AnswerState::Value(value) = &self.answer else {
            return None;
        };
        let text = value.editor.get_labelled_text(action);
        text.filter(|_| !self.has_active_dialog())
    }

    pub fn clear_draft(&mut self) {
        if let AnswerState::Value(value) = &mut self.answer {
            value.editor.clear_draft();
        }
    }

    fn get_active_dialog_mut(&mut self) -> Option<&mut StepDialog> {
        let dialog = self.step_dialog.as_deref_mut();
        dialog.filter(|dialog| !dialog.is_finished())
    }

    fn has_more_hints(&self) -> bool {
        let writer = TemplateRenderer::new_unmasked(&self.instance.environment);
        self.hint_count < question::render_hints(&self.instance.question, writer).len()
    }

    /// Adds the commands that [`Self::handle_action`] accepts in the current state.
    pub fn add_commands(&self, commands: &mut Commands) {
        if let Some(dialog) = self.get_active_dialog() {
            return dialog.add_commands(commands);
        }
        let purpose = match (self.get_graded_answer(), self.focus) {
            (Some(_), _) => "find my slip",
            (None, Focus::Field) => "steps",
            (None, Focus::Page) => "",
        };
        if !self.accepts_answers() {
            return commands.add_if(self.can_start_dialog(), Command::Steps, purpose);
        }
        let submit_label = if self.phase == Phase::Held {
            "save"
        } else {
            "check"
        };
        match &self.answer {
            _ if self.focus == Focus::Page => commands.add(Command::Enter, "answer"),
            AnswerState::Value(value) => value.editor.add_commands(submit_label, commands),
            AnswerState::Options { picker, .. } => picker.add_commands(submit_label, commands),
            AnswerState::Unanswerable(_) => {}
        }
        if self.phase == Phase::Immediate {
            commands.add_if(self.has_more_hints(), Command::Hint, "hint");
            commands.add(Command::Hint, "solution");
            commands.add(Command::Reveal, "");
        }
        commands.add_if(self.can_start_dialog(), Command::Steps, purpose);
        commands.add_if(self.is_typing(), Command::Back, "leave field");
    }

    /// Whether this question handles `action`, rather than the enclosing screen.
    pub fn can_handle_action(&self, action: &Action) -> bool {
        let mut commands = Commands::default();
        self.add_commands(&mut commands);
        match action {
            Action::Command(command) => commands.find_purpose(*command).is_some(),
            Action::Edit(_) | Action::Paste(_) | Action::SubmitLine(_) => {
                self.accepts_answers() || self.has_active_dialog()
            }
        }
    }

    /// Returns `true` if an answer was saved and the screen should advance to the next question.
    /// `accepted` holds the accepted answers to the other questions on this camera.
    pub fn handle_action(
        &mut self,
        action: &Action,
        accepted: &[WorkingLine],
        journal: &mut Journal,
    ) -> bool {
        self.notice = None;
        if let Some(dialog) = self.get_active_dialog_mut() {
            if dialog.handle_action(action) {
                journal.log_event(Event::Help(self.to_help_event()));
                match self.apply_answer_correction() {
                    Some(AnswerCorrection::Whole(text)) => {
                        self.submit_correction(&text, accepted, journal);
                    }
                    Some(AnswerCorrection::Cells(_)) => {}
                    None => self.regrade_imprecise_answer(accepted, journal),
                }
            }
            return false;
        }
        let (conventions, environment) = (&self.instance.conventions, &self.instance.environment);
        let symbol = self.instance.get_answer_symbol();
        let strip_label = |text| label::strip_label(text, conventions, environment, symbol);
        let unlabelled = match self.get_labelled_text(action).map(strip_label) {
            Some(Err(message)) => {
                self.notice = Some(message);
                return false;
            }
            Some(Ok(value)) => value.map(Action::SubmitLine),
            None => None,
        };
        let action = unlabelled.as_ref().unwrap_or(action);
        match action {
            Action::Command(Command::Steps) => {
                self.start_step_dialog(accepted);
                self.apply_answer_correction();
                self.has_used_steps = true;
                self.focus = Focus::Field;
                journal.log_event(Event::Help(self.to_help_event()));
            }
            Action::Command(Command::Back) => self.focus = Focus::Page,
            Action::Command(Command::Enter) if self.focus == Focus::Page => {
                self.focus = Focus::Field;
            }
            Action::Command(Command::Hint) if self.has_more_hints() => {
                self.hint_count += 1;
                journal.log_event(Event::Help(self.to_help_event()));
                if !self.has_more_hints() {
                    self.warn_about_solution("The hint below is the last one.");
                }
            }
            Action::Command(Command::Hint) if !self.has_solution_warning => {
                self.warn_about_solution("There is no further hint.");
            }
            Action::Command(Command::Hint | Command::Reveal) => {
                self.phase = Phase::Revealed;
                journal.log_event(Event::Attempt(self.to_attempt()));
            }
            _ => {
                self.focus = Focus::Field;
                if self.forward_to_widget(action, accepted) {
                    self.log_attempt(journal);
                    return self.phase == Phase::Held && self.notice.is_none();
                }
            }
        }
        false
    }

    fn start_step_dialog(&mut self, accepted: &[WorkingLine]) {
        let answer = self.get_graded_answer().map(|last| last.text.as_str());
        let previous = self.step_dialog.as_deref();
        let corrected = previous.map_or_default(StepDialog::list_corrected_lines);
        let dialog = StepDialog::start_dialog(&self.instance, answer, accepted, corrected);
        self.step_dialog = dialog.map(Box::new);
    }

    /// Asks for the working of an imprecise answer, because it distinguishes rounding from slips.
    fn ask_for_working(&mut self, accepted: &[WorkingLine]) {
        if !self.can_start_dialog() {
            return;
        }
        self.start_step_dialog(accepted);
        if let Some(dialog) = self.get_active_dialog_mut() {
            let request = "Your answer is close, but the difference could be rounding or a slip. Your working will show which. This does not count as a try.";
            dialog.set_feedback(vec![Block::with_tone(request, Tone::Notice)]);
        }
    }

    /// Accepts an imprecise answer once the step dialog has shown that its working holds.
    fn regrade_imprecise_answer(&mut self, accepted: &[WorkingLine], journal: &mut Journal) {
        let is_pending = |last: &&GradedAnswer| {
            last.grade.verdict == Verdict::Imprecise
                && self.phase == Phase::Immediate
                && !self.has_active_dialog()
        };
        let Some(last) = self.get_graded_answer().filter(is_pending) else {
            return;
        };
        self.submit_value(last.text.clone(), last.parsed.clone(), accepted);
        if self.has_credit()
            && let Some(dialog) = &mut self.step_dialog
        {
            dialog.set_feedback(Vec::new());
            self.log_attempt(journal);
        }
    }

    fn warn_about_solution(&mut self, reason: &str) {
        self.has_solution_warning = true;
        let cost = if self.instance.question.points > 0.0 {
            ", and then this question earns no points"
        } else {
            ""
        };
        self.notice = Some(format!("{reason} Asking again shows the solution{cost}."));
    }

    fn log_attempt(&mut self, journal: &mut Journal) {
        self.attempt_count = if self.phase == Phase::Held {
            1
        } else {
            self.attempt_count.saturating_add(1)
        };
        journal.log_event(Event::Attempt(self.to_attempt()));
    }

    /// Answers this question with `line`, from another question's step dialog, if it is correct.
    pub(super) fn answer_with_dialog_line(
        &mut self,
        line: &WorkingLine,
        accepted: &[WorkingLine],
        journal: &mut Journal,
    ) {
        let is_correct = || {
            let AnswerState::Value(value) = &self.answer else {
                return false;
            };
            input::parse_answer(&line.answer, &value.editor.expected).is_ok_and(|parsed| {
                let options = GradingOptions {
                    search_depth: SearchDepth::CreditOnly,
                    ..self.create_grading_options(accepted)
                };
                grade_answer(&self.instance, &Answer::Value(parsed.into()), options)
                    .verdict
                    .has_credit()
            })
        };
        if self.get_answer_name() == Some(&line.name) && (line.is_accepted || is_correct()) {
            self.submit_correction(&line.answer, accepted, journal);
        }
    }

    /// Takes the step dialog's change to the answer. If it is to cells, copies them into the grid
    /// and selects the first cell that is still incorrect.
    pub(super) fn apply_answer_correction(&mut self) -> Option<AnswerCorrection> {
        let correction = self.step_dialog.as_mut()?.take_answer_correction()?;
        let mut mismatches = self.get_mismatches().to_vec();
        if let (AnswerCorrection::Cells(cells), AnswerState::Value(value)) =
            (&correction, &mut self.answer)
        {
            mismatches.retain(|mismatch| cells.iter().all(|(cell, _)| cell != mismatch));
            value.editor.replace_cells(cells);
            value.editor.select_first_mismatch(&mismatches);
        }
        Some(correction)
    }

    fn submit_correction(&mut self, text: &str, accepted: &[WorkingLine], journal: &mut Journal) {
        if self.phase == Phase::Immediate
            && self.accepts_answers()
            && let AnswerState::Value(value) = &mut self.answer
            && let Ok(parsed) = value.editor.restore_answer(text)
        {
            self.has_used_steps = true;
            if self.submit_value(text.into(), parsed, accepted) {
                self.log_attempt(journal);
            }
        }
    }

    /// Grades `parsed` with the student's working. Returns `false` if the answer is imprecise,
    /// which is not an attempt.
    fn submit_value(
        &mut self,
        text: String,
        parsed: ParsedValue,
        accepted: &[WorkingLine],
    ) -> bool {
        let mut working = select_relevant_lines(&self.instance, accepted);
        working.extend(self.collect_dialog_lines());
        let options = self.create_grading_options(&working);
        let grade = grade_answer(
            &self.instance,
            &Answer::Value(parsed.clone().into()),
            options,
        );
        let is_held = self.phase == Phase::Held;
        let is_attempt = is_held || grade.verdict != Verdict::Imprecise;
        if let AnswerState::Value(value) = &mut self.answer {
            let mismatches = if is_held { &[][..] } else { &grade.mismatches };
            value.editor.select_first_mismatch(mismatches);
            value.last = Some(GradedAnswer {
                text,
                parsed,
                grade,
                working,
                followed_lines: Vec::new(),
            });
        }
        is_attempt
    }

    /// Forwards `action` to the widget. Returns `true` if the result counts as an attempt.
    fn forward_to_widget(&mut self, action: &Action, accepted: &[WorkingLine]) -> bool {
        let is_held = self.phase == Phase::Held;
        let is_duplicate = match &mut self.answer {
            AnswerState::Value(value) => {
                let Some(parsed) = value.editor.handle_action(action) else {
                    return false;
                };
                let is_same = |last: &GradedAnswer| {
                    last.parsed.value == parsed.value && last.parsed.precision == parsed.precision
                };
                let is_duplicate = value.last.as_ref().is_some_and(is_same);
                let has_one_decimal = matches!(
                    parsed.precision,
                    InputPrecision::Decimal {
                        decimal_places: 1,
                        ..
                    }
                );
                // Warn about every one-decimal answer: warning only near matches would leak the
                // withheld grade.
                if is_held && !is_duplicate && has_one_decimal {
                    self.notice = Some("If these are rounded, keep at least two decimals. If they are exact, enter them again to go on.".into());
                }
                let text = value.editor.format_answer();
                if !self.submit_value(text, parsed, accepted) {
                    // An answer with one decimal place is imprecise regardless of its working.
                    if !has_one_decimal {
                        self.ask_for_working(accepted);
                    }
                    return false;
                }
                // New working can make the same answer correct, and then it must be logged.
                is_duplicate && !self.has_credit()
            }
            AnswerState::Options { picker, last } => match picker.handle_action(action) {
                Some(Ok(selection)) => last.replace(selection.clone()) == Some(selection),
                incomplete => {
                    self.notice = incomplete.and_then(Result::err);
                    return false;
                }
            },
            AnswerState::Unanswerable(_) => return false,
        };
        if is_duplicate && !is_held {
            self.notice =
                Some("That is the same as your last answer, so it does not count as a try.".into());
        }
        is_held || !is_duplicate
    }
}
