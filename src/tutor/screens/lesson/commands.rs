//! Lists the commands that are enabled on the current page of a lesson.

use super::LessonScreen;
use crate::tutor::question::{Phase, QuestionState};
use crate::tutor::{Command, CommandPurpose, Commands};

impl LessonScreen {
    pub fn list_commands(&self) -> Commands {
        let inputs = &self.lesson_state.inputs;
        if inputs.is_open() {
            let mut commands = inputs.list_commands();
            commands.add(Command::NextPage, "");
            commands.add_if(self.page_index > 0, Command::PreviousPage, "");
            return commands;
        }
        let Some(page) = self.get_current_page() else {
            return self.list_closing_commands();
        };
        let mut commands = Commands::default();
        let state = self.get_active_question();
        state.inspect(|state| state.add_commands(&mut commands));
        if state.is_some_and(QuestionState::has_active_dialog) {
            return commands;
        }
        if self.has_more_lines() {
            commands.add(Command::Enter, "next line");
            commands.add(Command::Toggle, "show all");
        }
        commands.add(Command::Enter, CommandPurpose::Next);
        self.add_next_problem_command(&mut commands);
        let is_random = self.lesson_state.lesson.setups[page.setup_index]
            .random
            .is_some();
        let is_revealed = state.is_some_and(|state| state.phase == Phase::Revealed);
        commands.add_if(
            is_random && is_revealed,
            Command::Retry,
            "retry on a new camera",
        );
        let is_open = state.is_some_and(QuestionState::accepts_answers);
        commands.add(Command::Skip, if is_open { "skip" } else { "" });
        commands.add(Command::NextPage, "");
        commands.add_if(self.question_index > 0, Command::PreviousQuestion, "");
        commands.add_if(self.page_index > 0, Command::PreviousPage, "back");
        if !self.lesson_state.is_handed_in() {
            inputs.add_commands(self.can_edit_camera(), &mut commands);
        }
        commands.add(Command::Back, "home");
        commands
    }
}
