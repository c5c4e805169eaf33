//! The step dialog, which asks for a student's intermediate values one step at a time.

mod lines;
mod view;

use std::sync::Arc;

pub use lines::AnswerCorrection;

use super::label;
use crate::derivation::ConventionRegistry;
use crate::expr::{Expr, LabelProvider, Scope, SymbolId};
use crate::grading::create_trace;
use crate::grading::steps::{NextAction, StepError, StepTrace};
use crate::input::{self, ParsedValue};
use crate::lesson::QuestionInstance;
use crate::math::{Number, NumberStyle, Shape, Value};
use crate::progress::{StepDialogRecord, StepReply, WorkingLine};
use crate::render::{Block, TemplateRenderer, Text, Tone, step_error};
use crate::tutor::widgets::ValueEditor;
use crate::tutor::{Action, Command, Commands, ExpectedInput};

pub struct StepDialog {
    conventions: Arc<ConventionRegistry>,
    trace: StepTrace,
    state: State,
    /// The data that is logged so that the dialog can be replayed.
    pub record: StepDialogRecord,
    /// The tutor's feedback on the student's last reply.
    feedback: Vec<Block>,
    /// The step whose working precedes `feedback`. It is rendered in the current `NumberStyle`.
    revealed_symbol: Option<SymbolId>,
    /// The accepted answers to the other questions on this camera.
    accepted: Vec<WorkingLine>,
    /// The replies that have not been corrected, named after the step that each was matched to.
    entered_lines: Vec<WorkingLine>,
    /// The lines before the answer that were corrected in this dialog.
    corrected_lines: Vec<WorkingLine>,
    /// The change to the answer, until `take_answer_correction` returns it.
    answer_correction: Option<AnswerCorrection>,
}

enum State {
    AwaitingValue(SymbolId, ValueEditor),
    AwaitingCorrection(Box<StepError>, ValueEditor),
    /// Input goes to the question again.
    Finished,
}

impl StepDialog {
    /// Starts a search for the first step error in `answer`. If it is `None`, asks every step in
    /// order. It does not ask for `accepted` or `corrected_lines`.
    pub fn start_dialog(
        instance: &QuestionInstance,
        answer: Option<&str>,
        accepted: &[WorkingLine],
        corrected_lines: Vec<WorkingLine>,
    ) -> Option<Self> {
        let expr = &instance.question.as_calculation()?.answer;
        let mut trace = create_trace(instance, accepted, &corrected_lines)?;
        if let Some(text) = answer {
            trace.record_step_value(
                trace.steps.get_answer_symbol(),
                &input::parse_answer(text, &expr.evaluate(&*instance.environment).ok()?).ok()?,
            );
        }
        let record = StepDialogRecord {
            incorrect_answer: answer.map(String::from),
            corrected_lines,
            ..StepDialogRecord::default()
        };
        let mut dialog = Self {
            conventions: instance.conventions.clone(),
            trace,
            state: State::Finished,
            record,
            feedback: Vec::new(),
            revealed_symbol: None,
            accepted: accepted.into(),
            entered_lines: Vec::new(),
            corrected_lines: Vec::new(),
            answer_correction: None,
        };
        dialog.advance_dialog();
        Some(dialog)
    }

    /// Replays `record`, without the replies to steps that are no longer asked.
    pub fn from_record(
        instance: &QuestionInstance,
        record: &StepDialogRecord,
        accepted: &[WorkingLine],
    ) -> Option<Self> {
        let mut dialog = Self::start_dialog(
            instance,
            record.incorrect_answer.as_deref(),
            accepted,
            record.corrected_lines.clone(),
        )?;
        for reply in &record.replies {
            let symbol = dialog.get_current_symbol();
            if symbol.is_some_and(|symbol| dialog.get_symbol_name(symbol) == reply.step_name) {
                let action = reply.answer.clone().map(Action::SubmitLine);
                dialog.handle_action(&action.unwrap_or(Action::Command(Command::Skip)));
            }
        }
        if record.is_finished && !dialog.is_finished() {
            dialog.handle_action(&Action::Command(Command::Back));
        }
        Some(dialog)
    }

    /// Replaces the latest feedback.
    pub fn set_feedback(&mut self, feedback: Vec<Block>) {
        (self.feedback, self.revealed_symbol) = (feedback, None);
    }

    /// Renders the latest feedback. It remains below the question after the dialog finishes.
    pub fn render_feedback(&self, number_style: NumberStyle) -> Vec<Block> {
        let working = TemplateRenderer::new_unmasked(&self.trace.steps.environment)
            .with_number_style(number_style)
            .render_expressions(self.revealed_symbol.map(Expr::from_symbol));
        [working, self.feedback.clone()].concat()
    }

    pub fn take_answer_correction(&mut self) -> Option<AnswerCorrection> {
        self.answer_correction.take()
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.state, State::Finished)
    }

    fn get_current_symbol(&self) -> Option<SymbolId> {
        match &self.state {
            State::AwaitingValue(symbol, _) => Some(*symbol),
            State::AwaitingCorrection(step_error, _) => Some(step_error.symbol),
            State::Finished => None,
        }
    }

    fn get_editor(&self) -> Option<&ValueEditor> {
        match &self.state {
            State::AwaitingValue(_, editor) | State::AwaitingCorrection(_, editor) => Some(editor),
            State::Finished => None,
        }
    }

    fn get_symbol_name(&self, symbol: SymbolId) -> String {
        self.trace.steps.environment.symbol_table()[symbol]
            .name
            .clone()
    }

    fn get_symbol_label(&self, symbol: SymbolId) -> Text {
        self.trace.steps.environment.render_label(symbol).into()
    }

    fn is_walkthrough(&self) -> bool {
        self.record.incorrect_answer.is_none()
    }

    pub fn get_expected_input(&self) -> ExpectedInput {
        self.get_editor().map_or(ExpectedInput::Nothing, |editor| {
            ExpectedInput::Value(editor.expected.shape())
        })
    }

    pub fn add_commands(&self, commands: &mut Commands) {
        let is_asking = matches!(self.state, State::AwaitingValue(..));
        self.get_editor()
            .inspect(|editor| editor.add_commands("check", commands));
        let is_searching = is_asking && !self.is_walkthrough();
        commands.add_if(is_searching, Command::Hint, "I don't have it");
        commands.add(Command::Hint, "show me");
        commands.add(Command::Skip, "");
        commands.add(Command::Reveal, "");
        commands.add(Command::Back, "back to the question");
    }

    /// Returns `true` if the dialog advanced and must be logged.
    pub fn handle_action(&mut self, action: &Action) -> bool {
        let Some(symbol) = self.get_current_symbol() else {
            return false;
        };
        let (State::AwaitingValue(_, editor) | State::AwaitingCorrection(_, editor)) =
            &mut self.state
        else {
            return false;
        };
        let environment = &self.trace.steps.environment;
        let unlabelled = editor.get_labelled_text(action).map_or(Ok(None), |text| {
            label::strip_label(text, &self.conventions, environment, Some(symbol))
        });
        let parsed = match (action, unlabelled) {
            (Action::Command(Command::Back), _) => {
                self.feedback.clear();
                self.finish_dialog(Vec::new());
                self.revealed_symbol = None;
                return true;
            }
            (Action::Command(Command::Hint | Command::Skip | Command::Reveal), _) => None,
            (_, Err(message)) => {
                self.set_feedback(vec![Block::with_tone(message, Tone::Notice)]);
                return false;
            }
            (_, Ok(unlabelled)) => {
                let unlabelled = unlabelled.map(Action::SubmitLine);
                match editor.handle_action(unlabelled.as_ref().unwrap_or(action)) {
                    None => return false,
                    parsed => parsed,
                }
            }
        };
        let answer = parsed.as_ref().map(|_| editor.format_answer());
        editor.select_first_mismatch(&[]);
        self.record.replies.push(StepReply {
            step_name: self.get_symbol_name(symbol),
            answer: answer.clone(),
        });
        self.set_feedback(Vec::new());
        match std::mem::replace(&mut self.state, State::Finished) {
            State::AwaitingCorrection(step_error, editor) => {
                self.handle_correction(step_error, editor, parsed.as_ref());
            }
            State::AwaitingValue(..) | State::Finished => {
                self.handle_step_value(symbol, parsed.as_ref().zip(answer));
            }
        }
        true
    }

    fn handle_step_value(&mut self, symbol: SymbolId, reply: Option<(&ParsedValue, String)>) {
        if let Some((parsed, answer)) = reply {
            let later_symbol = self.trace.find_matching_later_step(symbol, parsed);
            if let Some(later_symbol) = later_symbol {
                self.trace.skip_step(symbol);
                let message = Text::from("That is the value of ")
                    .append(self.get_symbol_label(later_symbol))
                    .append(", which is a later step.");
                self.feedback.push(Block::Paragraph(message));
            }
            let symbol = later_symbol.unwrap_or(symbol);
            self.trace.record_step_value(symbol, parsed);
            self.entered_lines.push(WorkingLine {
                name: self.get_symbol_name(symbol),
                answer,
                is_accepted: false,
            });
            if self.trace.is_step_consistent(symbol) {
                let message = Text::with_style("✓ Your ", Tone::Success)
                    .append(self.get_symbol_label(symbol))
                    .append(Text::with_style(" is fine.", Tone::Success));
                self.feedback.push(Block::Paragraph(message));
            } else if !self.is_walkthrough()
                && matches!(self.trace.select_next_action(), NextAction::AskStep(_))
            {
                let message = Text::from("Your ")
                    .append(self.get_symbol_label(symbol))
                    .append(" is not right. The slip is in that line, or in an earlier one.");
                self.feedback.push(Block::Paragraph(message));
            }
        } else {
            self.trace.skip_step(symbol);
            self.revealed_symbol = self.is_walkthrough().then_some(symbol);
        }
        self.advance_dialog();
    }

    fn handle_correction(
        &mut self,
        step_error: Box<StepError>,
        editor: ValueEditor,
        parsed: Option<&ParsedValue>,
    ) {
        let name = self.get_symbol_name(step_error.symbol);
        let is_answer = step_error.symbol == self.trace.steps.get_answer_symbol();
        let mut next = if is_answer {
            "Now give the whole answer again."
        } else {
            "Use it to compute the later lines, and answer again."
        };
        match parsed {
            Some(parsed) if !self.trace.is_valid_correction(&step_error, parsed) => {
                self.feedback.push(Block::with_tone(
                    "✗ Not yet. Write down each term separately, and check its value and its sign.",
                    Tone::Error,
                ));
                self.state = State::AwaitingCorrection(step_error, editor);
                return;
            }
            Some(parsed) => {
                self.feedback.push(Block::Paragraph(
                    Text::with_style("✓ ", Tone::Success.to_bold())
                        .append(self.get_symbol_label(step_error.symbol))
                        .append(" is now correct."),
                ));
                let text = lines::format_line(&step_error, Some(parsed));
                if is_answer {
                    self.answer_correction = Some(AnswerCorrection::Whole(text));
                    return self.finish_dialog(Vec::new());
                }
                let line = WorkingLine::new_accepted(&name, &text);
                let answer = self.trace.steps.get_answer_symbol();
                let mut cells = self.list_copied_cells(answer, std::slice::from_ref(&line));
                cells.retain(|(cell, _)| self.copies_mismatch(*cell, &step_error));
                if !self.is_walkthrough() && !cells.is_empty() {
                    self.answer_correction = Some(AnswerCorrection::Cells(cells));
                    next = "It is in your matrix. Correct any entries that you computed from it, and press Enter.";
                }
                self.corrected_lines.push(line);
            }
            None => self.feedback = step_error::render_calculation(&step_error, true),
        }
        self.trace.mark_step_corrected(step_error.symbol);
        self.entered_lines.retain(|line| line.name != name);
        if self.is_walkthrough() {
            return self.advance_dialog();
        }
        self.finish_dialog(vec![Block::Paragraph(next.into())]);
    }

    fn select_next_action(&self) -> NextAction {
        match self.trace.find_first_error() {
            Some(step_error) if self.is_walkthrough() => NextAction::ReportError(step_error.into()),
            _ => self.trace.select_next_action(),
        }
    }

    fn get_expected_value(&self, symbol: SymbolId) -> Value<Number> {
        let value = self.trace.steps.environment.get_value(symbol);
        value.unwrap_or_else(|_| Value::identity(Shape::Number))
    }

    fn advance_dialog(&mut self) {
        match self.select_next_action() {
            NextAction::AskStep(symbol) => {
                self.state = State::AwaitingValue(symbol, self.create_step_editor(symbol));
            }
            NextAction::ReportError(step_error) => {
                let editor = self.create_correction_editor(&step_error);
                let name = self.get_symbol_name(step_error.symbol);
                self.record.first_error_step.get_or_insert(name);
                self.state = State::AwaitingCorrection(step_error, editor);
            }
            NextAction::AllConsistent if self.is_walkthrough() => {
                let answer = self.trace.steps.get_answer_symbol();
                let cells = self.list_copied_cells(answer, &self.collect_known_lines());
                let shape = self.get_expected_value(answer).shape();
                let blocks = if cells.len() == shape.entry_count() {
                    let message = "Your lines are in the matrix. Press Enter to check it.";
                    vec![Block::Paragraph(message.into())]
                } else {
                    let message = "One line is left, and it is the answer:";
                    let steps = self.render_entered_steps(Some(self.render_formula(answer)));
                    [vec![Block::Paragraph(message.into())], steps].concat()
                };
                self.answer_correction = Some(AnswerCorrection::Cells(cells));
                self.finish_dialog(blocks);
            }
            NextAction::AllConsistent => {
                self.finish_dialog(vec![step_error::render_accumulated_error(&self.trace)]);
            }
        }
    }

    /// Starts from what the student has already typed. A row of an incorrect matrix must still be
    /// confirmed, because the slip may be in copying it.
    fn create_step_editor(&mut self, symbol: SymbolId) -> ValueEditor {
        let mut editor = ValueEditor::new(self.get_expected_value(symbol));
        if self.is_walkthrough() {
            editor.replace_cells(&self.list_copied_cells(symbol, &self.collect_known_lines()));
        } else if let Some(step_error) = self.trace.find_first_error()
            && step_error.symbol == symbol
            && step_error.actual.shape() != Shape::Number
            && editor
                .restore_answer(&lines::format_line(&step_error, None))
                .is_ok()
        {
            let note = "The value below is from your answer. Press Enter if your working has the same, or type over it.";
            self.feedback.push(Block::Paragraph(note.into()));
        }
        editor
    }

    /// Asks for the only incorrect entry, or else for the line. A matrix keeps its correct entries.
    fn create_correction_editor(&self, step_error: &StepError) -> ValueEditor {
        let expected = self.get_expected_value(step_error.symbol);
        if step_error.mismatches.len() == 1 {
            return ValueEditor::from_parent_value(expected);
        }
        let mut editor = ValueEditor::new(expected);
        let cells = step_error.actual.iter_cells();
        let kept = cells.filter(|cell| editor.is_grid() && !step_error.mismatches.contains(cell));
        let kept = kept.map(|cell| (cell, lines::format_actual_entry(step_error, cell)));
        editor.replace_cells(&kept.collect::<Vec<_>>());
        editor
    }

    fn finish_dialog(&mut self, final_feedback: Vec<Block>) {
        self.feedback.extend(final_feedback);
        (self.state, self.record.is_finished) = (State::Finished, true);
    }
}
