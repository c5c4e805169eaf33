//! The "Hand in" screen, which asks for the student name to write in the hand-in file.

use super::Transition;
use crate::render::{Block, Text};
use crate::tutor::widgets::form::TextField;
use crate::tutor::{Action, Command, Commands, ExpectedInput, Location, View};

#[derive(Default)]
pub struct HandIn(TextField);

impl HandIn {
    pub fn list_commands() -> Commands {
        Commands(vec![
            (Command::Enter, "write the file".into()),
            (Command::Back, "home".into()),
        ])
    }

    pub fn get_student_name(&self) -> String {
        Vec::from_iter(self.0.text().split_whitespace()).join(" ")
    }

    /// Returns `Transition::Next` when a non-blank name is submitted.
    pub fn handle_action(&mut self, action: &Action) -> Option<Transition> {
        match action {
            Action::Edit(request) => self.0.apply_edit(*request),
            Action::Paste(text) => self.0.insert_text(text.trim()),
            Action::SubmitLine(line) => self.0 = TextField::new(line),
            Action::Command(Command::Back) => return Some(Transition::Home),
            Action::Command(_) => {}
        }
        (action.is_submission() && !self.0.is_blank()).then_some(Transition::Next)
    }

    pub fn build_view(&self) -> View {
        let instructions = "The tutor will write your answers to one file, in the directory where you started it. Send that file to your instructor. Your saved answers to a quiz count even if you have not submitted the quiz. Your progress does not change.";
        let preview = Ok(Text::default());
        let field = self.0.render_field("Your name".into(), true, preview);
        View {
            location: Location::HandIn,
            title: "Hand in".into(),
            page: vec![Block::Paragraph(instructions.into())],
            input: vec![Block::Field(field)],
            expected_input: ExpectedInput::StudentName,
            is_typing: true,
            ..View::default()
        }
    }
}
