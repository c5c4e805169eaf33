//! Jumps to the question, or the optional part, that a typed label or number names.

use super::LessonScreen;
use crate::expr::SymbolId;
use crate::progress::Journal;
use crate::tutor::question::{QuestionState, resolve_answer_label};
use crate::tutor::screens::Transition;
use crate::tutor::{Action, Command};

/// Where a labelled value belongs.
#[derive(Clone, Copy)]
pub enum JumpTarget {
    /// The page index and the question index.
    Question(usize, usize),
    /// The index of the optional page whose editor has this input.
    Input(usize, SymbolId),
}

impl LessonScreen {
    /// Returns the index of the optional page that `action` selects on the closing page.
    pub(super) fn find_selected_part(&self, action: &Action) -> Option<usize> {
        let lesson = &self.lesson_state.lesson;
        let index = match action {
            _ if self.get_current_page().is_some() => return None,
            Action::Command(Command::Select(index)) => *index,
            Action::SubmitLine(line) => line.trim().parse::<usize>().ok()?.checked_sub(1)?,
            _ => return None,
        };
        (index < lesson.get_optional_pages().len())
            .then(|| lesson.get_required_pages().len() + index)
    }

    /// If `action` submits a value whose label names another question or an input, returns that
    /// target and the text of the value.
    pub(super) fn find_jump(&self, action: &Action) -> Option<(JumpTarget, String)> {
        let (symbol, value) = match (self.get_active_question(), action) {
            (Some(state), _) if state.can_handle_action(action) => {
                let labelled = state.parse_labelled_answer(action);
                labelled
                    .filter(|(symbol, _)| state.instance.get_answer_symbol() != Some(*symbol))?
            }
            (_, Action::SubmitLine(line)) => {
                let environment = &self.lesson_state.inputs.environments[0];
                resolve_answer_label(line, environment.symbol_table())?
            }
            _ => return None,
        };
        Some((self.find_target(symbol)?, value))
    }

    /// Searches the current page, then the optional pages, and from those also the required ones.
    fn find_target(&self, symbol: SymbolId) -> Option<JumpTarget> {
        let lesson = &self.lesson_state.lesson;
        let is_optional = self.get_current_page().is_some_and(|page| page.is_optional);
        let required_count = lesson.get_required_pages().len();
        let first_index = if is_optional { 0 } else { required_count };
        let find_on_page = |page_index: usize| {
            let page = lesson.pages.get(page_index)?;
            let is_asked =
                |state: &QuestionState| state.instance.get_answer_symbol() == Some(symbol);
            let mut states = self.lesson_state.question_states[page_index].iter();
            if let Some(question_index) = states.position(is_asked) {
                return Some(JumpTarget::Question(page_index, question_index));
            }
            let inputs = lesson.collect_inputs(std::slice::from_ref(page));
            (page.is_optional && inputs.contains(&symbol))
                .then_some(JumpTarget::Input(page_index, symbol))
        };
        std::iter::once(self.page_index)
            .chain(first_index..lesson.pages.len())
            .find_map(find_on_page)
    }

    pub(super) fn jump_to_target(
        &mut self,
        target: JumpTarget,
        value: String,
        journal: &mut Journal,
    ) -> Option<Transition> {
        if let Some(state) = self.get_question_mut() {
            state.clear_draft();
        }
        let lesson = self.lesson_state.lesson.clone();
        match target {
            JumpTarget::Input(page_index, symbol) => {
                self.enter_page(page_index, false, journal);
                self.lesson_state.inputs.open_editor(false);
                let line = format!("{} = {value}", lesson.symbol_table[symbol].name);
                self.handle_editor_action(&Action::SubmitLine(line), journal);
                return None;
            }
            JumpTarget::Question(page_index, question_index) => {
                if page_index != self.page_index {
                    // On a first visit the inputs are still the defaults, so the editor opens.
                    let page = &lesson.pages[page_index];
                    let record = journal.progress.get_record(&lesson.id);
                    self.enter_page(page_index, !record.has_visited_page(&page.key), journal);
                }
                self.go_to_question(question_index);
            }
        }
        if self.lesson_state.inputs.is_open() {
            self.pending_answer = Some(value);
            return None;
        }
        self.submit_answer(value, journal)
    }

    /// Submits `pending_answer` if `editor_action` has accepted the inputs.
    pub(super) fn submit_pending_answer(
        &mut self,
        editor_action: &Action,
        journal: &mut Journal,
    ) -> Option<Transition> {
        let is_open = self.lesson_state.inputs.is_open();
        let answer = self.pending_answer.take_if(|_| !is_open);
        let is_cancelled = *editor_action == Action::Command(Command::Back);
        self.submit_answer(answer.filter(|_| !is_cancelled)?, journal)
    }

    fn submit_answer(&mut self, value: String, journal: &mut Journal) -> Option<Transition> {
        if value.is_empty() {
            return None;
        }
        let action = Action::SubmitLine(value);
        self.get_active_question()
            .filter(|state| state.can_handle_action(&action))?;
        self.handle_question_action(&action, journal)
    }
}
