//! The "Check my matrix" screen, which diagnoses a matrix or written steps, or finds a matrix's camera.

use std::sync::Arc;

mod view;

use super::Transition;
use super::submission::Submission;
use crate::derivation::{ConventionRegistry, Decomposition, MatrixKind};
use crate::grading::{GradedValue, MatrixFormat, MatrixOrder, OutputDiagnosis};
use crate::input::{self, ParseError};
use crate::progress::UserInputs;
use crate::tutor::widgets::InputEditor;
use crate::tutor::widgets::form::TextField;
use crate::tutor::{Action, Command, Commands};

/// A longer paste is treated as a log: it is searched but not displayed.
const MAX_DISPLAYED_LINES: usize = 20;

pub struct CheckMatrix {
    conventions: Arc<ConventionRegistry>,
    pub inputs: InputEditor,
    field: TextField,
    /// A long paste, used instead of the text of `field` until `field` is edited.
    pasted_log: Option<String>,
    state: State,
    kind: MatrixKind,
    order: MatrixOrder,
    task: Task,
}

/// What Enter does with the text.
#[derive(Clone, Copy, PartialEq)]
enum Task {
    /// Compares it with the camera in `inputs`.
    Check,
    /// Finds its camera.
    Decompose,
}

enum State {
    Typing,
    /// The field does not have focus.
    Unfocused,
    Checked(Box<OutputDiagnosis>),
    Decomposed(Box<Decomposition>),
    /// `pasted_log` contains no parsable value.
    ParseFailed(ParseError),
}

impl CheckMatrix {
    pub fn new(conventions: &Arc<ConventionRegistry>, camera: &UserInputs) -> Self {
        // A diagnosis tries every convention, and is the slowest key even without parsing them.
        conventions.load_all();
        let mut inputs = InputEditor::from_derivation(conventions, camera);
        inputs.open_editor(true);
        Self {
            conventions: conventions.clone(),
            inputs,
            field: TextField::default(),
            pasted_log: None,
            state: State::Typing,
            kind: MatrixKind::View,
            order: MatrixOrder::RowMajor,
            task: Task::Check,
        }
    }

    fn get_format(&self) -> MatrixFormat {
        let symbol_table = self.inputs.environments[0].symbol_table();
        MatrixFormat {
            convention: self.conventions.get_active(symbol_table).clone(),
            kind: self.kind,
            order: self.order,
        }
    }

    fn has_result(&self) -> bool {
        matches!(self.state, State::Checked(_) | State::Decomposed(_))
    }

    fn get_input_text(&self) -> &str {
        self.pasted_log.as_deref().unwrap_or(self.field.text())
    }

    fn get_submission(&self) -> Submission<'_> {
        Submission {
            conventions: &self.conventions,
            text: self.get_input_text(),
            environment: &self.inputs.environments[0],
            format: self.get_format(),
        }
    }

    /// Whether more rows are expected. Three rows count as a 3×4 matrix only after an empty line.
    fn expects_more_rows(&self) -> bool {
        self.pasted_log.is_none()
            && !self.field.is_blank()
            && !self.get_input_text().ends_with("\n\n")
            && self.get_submission().is_partial_matrix()
    }

    pub fn list_commands(&self) -> Commands {
        let mut commands = if self.inputs.is_open() {
            self.inputs.list_commands()
        } else {
            Commands::default()
        };
        if matches!(self.state, State::Typing) {
            let purpose = match self.task {
                _ if self.expects_more_rows() => "next row",
                Task::Check => "check",
                Task::Decompose => "decompose",
            };
            commands.add(Command::Enter, purpose);
            commands.add(Command::Back, "leave field");
        }
        commands.add(Command::Enter, "check more");
        if self.task == Task::Check && !self.inputs.is_open() {
            self.inputs.add_commands(true, &mut commands);
        }
        let (is_check, is_view) = (self.task == Task::Check, self.kind == MatrixKind::View);
        let is_by_rows = self.order == MatrixOrder::RowMajor;
        let other_task = if is_check { "decompose" } else { "compare" };
        let other_order = if is_by_rows { "columns" } else { "rows" };
        commands.add(Command::ToggleDecomposition, other_task);
        commands.add(Command::TogglePose, if is_view { "pose" } else { "view" });
        commands.add(Command::ToggleColumns, other_order);
        commands.add(Command::NextConvention, "notation");
        commands.add(Command::Back, "home");
        commands
    }

    pub fn handle_action(&mut self, action: &Action) -> Option<Transition> {
        let get_settings = |screen: &Self| {
            let format = (screen.kind, screen.order);
            (screen.inputs.user_inputs.clone(), format, screen.task)
        };
        let (settings, had_result) = (get_settings(self), self.has_result());
        match action {
            Action::Command(Command::TogglePose) => {
                self.kind = match self.kind {
                    MatrixKind::View => MatrixKind::Pose,
                    MatrixKind::Pose => MatrixKind::View,
                };
            }
            Action::Command(Command::ToggleColumns) => {
                self.order = match self.order {
                    MatrixOrder::RowMajor => MatrixOrder::ColumnMajor,
                    MatrixOrder::ColumnMajor => MatrixOrder::RowMajor,
                };
            }
            Action::Command(Command::ToggleDecomposition) => self.select_task(match self.task {
                Task::Check => Task::Decompose,
                Task::Decompose => Task::Check,
            }),
            // A matrix pasted into the camera editor is decomposed instead.
            Action::Paste(text) | Action::SubmitLine(text)
                if self.inputs.is_open() && self.get_format().parse_matrix(text).is_ok() =>
            {
                self.select_task(Task::Decompose);
                self.field = TextField::default();
                self.handle_paste(text);
                self.check_input();
                return None;
            }
            _ if self.inputs.is_open() => self.inputs.handle_action(action),
            Action::Command(Command::NextConvention) => {
                self.inputs.open_editor(true);
                self.inputs.handle_action(action);
                self.inputs.handle_action(&Action::Command(Command::Back));
            }
            _ => return self.handle_field_action(action),
        }
        if had_result && get_settings(self) != settings {
            self.check_input();
        }
        None
    }

    fn select_task(&mut self, task: Task) {
        self.task = task;
        if self.inputs.is_open() {
            self.inputs.handle_action(&Action::Command(Command::Back));
        }
    }

    fn handle_field_action(&mut self, action: &Action) -> Option<Transition> {
        let is_typing = matches!(self.state, State::Typing);
        match action {
            Action::Edit(request) => {
                self.pasted_log = None;
                self.field.apply_edit(*request);
            }
            Action::Paste(text) => self.handle_paste(text),
            Action::SubmitLine(line) => {
                self.handle_paste(&format!("{line}\n"));
                if !self.expects_more_rows() {
                    self.check_input();
                }
            }
            Action::Command(Command::Enter) if !is_typing => self.state = State::Typing,
            // A terminal without bracketed paste sends each line break as Enter.
            Action::Command(Command::Enter) if self.expects_more_rows() => {
                self.field.insert_text("\n");
            }
            Action::Command(Command::Enter) => self.check_input(),
            Action::Command(Command::Back) if is_typing => self.state = State::Unfocused,
            Action::Command(Command::Back) => return Some(Transition::Home),
            Action::Command(Command::EditCamera) => self.inputs.open_editor(true),
            Action::Command(_) => {}
        }
        None
    }

    fn handle_paste(&mut self, text: &str) {
        let line_count = text.lines().count();
        let is_log = line_count > MAX_DISPLAYED_LINES || text.len() > input::MAX_CHARACTERS / 2;
        self.pasted_log = is_log.then(|| text.into());
        self.state = State::Typing;
        if is_log {
            self.field = TextField::default();
        } else {
            self.field.insert_text(text);
        }
    }

    fn check_input(&mut self) {
        let submission = self.get_submission();
        let result = match self.task {
            Task::Check => submission
                .diagnose_text()
                .map(|report| State::Checked(report.into())),
            Task::Decompose => submission
                .decompose_text()
                .map(|camera| State::Decomposed(camera.into())),
        };
        self.state = match result {
            Ok(state) => state,
            Err(error) if self.pasted_log.is_some() => State::ParseFailed(error),
            Err(_) => State::Typing,
        };
        // Keep labelled lines in the field, so that later lines are graded against them.
        let is_step = match &self.state {
            State::Checked(report) => matches!(report.graded_value, GradedValue::Step(_)),
            _ => false,
        };
        if is_step && !self.get_submission().is_unlabeled_vector() && self.pasted_log.is_none() {
            self.field = TextField::new(&format!("{}\n", self.field.text().trim_end()));
        } else {
            self.field.select_all();
        }
        self.field.mark_submitted();
    }
}
