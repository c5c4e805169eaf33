//! The lesson screen: tracks the current page and question, and handles navigation.

mod closing;
mod commands;
mod jump;
mod next_problem;
mod pacing;
mod view;

use std::sync::Arc;

use super::Transition;
use crate::expr::{Scope, derive_seed};
use crate::lesson::variant::{SeededRng, VariantGenerator};
use crate::lesson::{Diagnostic, Lesson, Page};
use crate::math::NumberStyle;
use crate::progress::{Checkpoint, Event, Journal, Outcome};
use crate::tutor::number_style::read_number_style;
use crate::tutor::question::{LessonState, Phase, QuestionState};
use crate::tutor::widgets::Focus;
use crate::tutor::{Action, Command};
use pacing::Pacing;

pub struct LessonScreen {
    pub lesson_state: LessonState,
    /// Generates the camera seeds for retries.
    retry_rng: SeededRng,
    /// `pages.len()` denotes the closing page.
    page_index: usize,
    question_index: usize,
    pacing: Pacing,
    number_style: NumberStyle,
    /// The number of open questions on the page that the previous action left.
    skipped_count: usize,
    /// A labelled answer that is submitted once the student has entered the inputs of its page.
    pending_answer: Option<String>,
}

/// Options for [`LessonScreen::new`].
pub struct LessonOptions {
    /// The page to open; `None` resumes at the checkpoint.
    pub page_index: Option<usize>,
    /// Whether the command line gave a camera, so that a page with questions skips the editor.
    pub has_camera: bool,
    /// Whether Enter reveals worked lines one at a time.
    pub is_paced: bool,
}

impl LessonScreen {
    pub fn new(lesson_state: LessonState, options: &LessonOptions, journal: &mut Journal) -> Self {
        let (lesson, seed, page_index) =
            (&lesson_state.lesson, lesson_state.seed, options.page_index);
        let record = journal.progress.get_record(&lesson.id);
        let checkpoint = record
            .find_checkpoint_by_seed(seed)
            .filter(|_| page_index.is_none() && record.matches_lesson(lesson));
        let resumed_index =
            checkpoint.map(|checkpoint| lesson.find_page_index(checkpoint.page.as_deref()));
        let mut screen = Self {
            lesson_state,
            retry_rng: SeededRng::new(derive_seed(seed, "retry")),
            page_index: 0,
            question_index: 0,
            number_style: read_number_style(&journal.progress),
            skipped_count: 0,
            pending_answer: None,
            pacing: if options.is_paced {
                Pacing::Complete
            } else {
                Pacing::Disabled
            },
        };
        let page_index = page_index.or(resumed_index).unwrap_or(0);
        let states = screen.lesson_state.question_states.get(page_index);
        let skips_editor = options.has_camera && states.is_some_and(|states| !states.is_empty());
        let is_moving_forward = resumed_index.is_none() && !skips_editor;
        screen.enter_page(page_index, is_moving_forward, journal);
        // When resuming a completed page, select its last question, so that Enter advances.
        let states = screen.get_question_states();
        if resumed_index.is_some() && states.iter().all(QuestionState::has_credit) {
            screen.question_index = states.len().saturating_sub(1);
        }
        screen
    }

    /// Switches to an edited version of the lesson, keeping the current page and any draft input.
    pub fn reload_lesson(
        &mut self,
        lesson: Arc<Lesson>,
        journal: &mut Journal,
    ) -> Result<(), Diagnostic> {
        let page_index = match self.get_current_page() {
            Some(old) => lesson
                .pages
                .iter()
                .position(|page| page.key == old.key)
                .unwrap_or(self.page_index.min(lesson.pages.len() - 1)),
            None => lesson.pages.len(),
        };
        let record = journal.progress.get_record(&lesson.id);
        let new = LessonState::from_record(
            lesson,
            self.lesson_state.seed,
            &self.lesson_state.inputs.user_inputs,
            record,
        )?;
        let old = std::mem::replace(&mut self.lesson_state, new);
        let current = old
            .question_states
            .get(self.page_index)
            .and_then(|states| states.get(self.question_index));
        let question_index = self.question_index;
        self.enter_page(page_index, false, journal);
        self.lesson_state.inputs.copy_draft_from(&old.inputs);
        if let (Some(old), Some(states)) = (
            current,
            self.lesson_state.question_states.get_mut(page_index),
        ) {
            let is_same =
                |state: &QuestionState| state.instance.question.id == old.instance.question.id;
            self.question_index = states
                .iter()
                .position(is_same)
                .unwrap_or(question_index.min(states.len().saturating_sub(1)));
            states
                .iter_mut()
                .filter(|state| is_same(state))
                .for_each(|state| state.copy_draft_from(old));
        }
        Ok(())
    }

    fn get_current_page(&self) -> Option<&Page> {
        self.lesson_state.lesson.pages.get(self.page_index)
    }

    /// Returns the states of the current page's questions.
    fn get_question_states(&self) -> &[QuestionState] {
        self.lesson_state
            .question_states
            .get(self.page_index)
            .map_or(&[], Vec::as_slice)
    }

    /// Returns the current question's state, or `None` until all worked lines are revealed.
    fn get_active_question(&self) -> Option<&QuestionState> {
        self.get_question_states()
            .get(self.question_index)
            .filter(|_| !self.has_more_lines())
    }

    fn get_question_mut(&mut self) -> Option<&mut QuestionState> {
        let states = self.lesson_state.question_states.get_mut(self.page_index)?;
        states.get_mut(self.question_index)
    }

    fn count_unanswered_questions(&self) -> usize {
        let states = self.get_question_states().iter();
        states
            .filter(|state| state.accepts_answers() && state.get_outcome() != Some(Outcome::Held))
            .count()
    }

    /// Whether the current page uses and displays the student's editable camera.
    fn can_edit_camera(&self) -> bool {
        self.get_current_page().is_some_and(|page| {
            page.setup_index == 0 && page.is_camera_given(&self.lesson_state.lesson.symbol_table)
        })
    }

    pub fn handle_action(&mut self, action: &Action, journal: &mut Journal) -> Option<Transition> {
        self.skipped_count = 0;
        if self.lesson_state.inputs.is_open() {
            self.handle_editor_action(action, journal);
            let leaves_page = match action {
                Action::Command(Command::Enter) => self.is_camera_page_complete(),
                Action::Command(Command::NextPage | Command::PreviousPage) => true,
                _ => false,
            };
            if !leaves_page {
                return self.submit_pending_answer(action, journal);
            }
            self.pending_answer = None;
        }
        if let Some((target, value)) = self.find_jump(action) {
            return self.jump_to_target(target, value, journal);
        }
        if self
            .get_active_question()
            .is_some_and(|state| state.can_handle_action(action))
        {
            return self.handle_question_action(action, journal);
        }
        if let Some(page_index) = self.find_selected_part(action) {
            self.enter_page(page_index, true, journal);
            return None;
        }
        let Action::Command(command) = action else {
            return None;
        };
        let setup_index = self.get_current_page().map(|page| page.setup_index);
        match command {
            Command::Enter if self.has_more_lines() => self.reveal_lines(1),
            Command::NextPage | Command::Toggle if self.has_more_lines() => self.reveal_all_lines(),
            Command::NextPage => {
                if self
                    .get_current_page()
                    .is_some_and(|page| !page.is_optional)
                {
                    self.skipped_count = self.count_unanswered_questions();
                }
                let exit = self.go_to_next_page(journal);
                self.reveal_all_lines();
                return exit;
            }
            Command::PreviousQuestion => self.go_to_question(self.question_index - 1),
            Command::Steps => {
                let (page, state) = self.find_first_incorrect_answer()?;
                let (page, question) = (
                    self.lesson_state.lesson.find_page_index(Some(&page.key)),
                    state.instance.question.number - page.first_question_number,
                );
                self.enter_page(page, false, journal);
                self.go_to_question(question);
                return self.handle_question_action(action, journal);
            }
            Command::PreviousPage => {
                self.enter_page(self.find_previous_page(), false, journal);
            }
            Command::Enter if setup_index.is_none() && self.lesson_state.has_withheld_grades() => {
                self.lesson_state.submit_quiz(journal);
                journal.log_event(Event::Checkpoint(self.create_checkpoint(true)));
            }
            Command::Enter | Command::Skip => return self.go_to_next_question(journal),
            Command::Back => return Some(Transition::Home),
            Command::Restart => return Some(Transition::Restart),
            Command::NextProblem => self.start_next_problem(journal),
            Command::EditCamera => self.lesson_state.inputs.open_editor(self.can_edit_camera()),
            Command::Retry => self.resample_camera(setup_index?, journal),
            _ => {}
        }
        None
    }

    /// Whether the page only asks for the inputs, and the student has accepted them.
    fn is_camera_page_complete(&self) -> bool {
        !self.lesson_state.inputs.is_open()
            && self.get_current_page().is_some_and(|page| {
                page.opens_editor && page.questions.is_empty() && !page.has_values()
            })
    }

    fn handle_editor_action(&mut self, action: &Action, journal: &mut Journal) {
        self.lesson_state.inputs.handle_action(action);
        self.lesson_state
            .refresh_questions(journal.progress.get_record(&self.lesson_state.lesson.id));
        // New input values can change the number of worked lines, so recount them.
        self.reveal_lines(0);
        if !self.lesson_state.inputs.is_open() {
            self.save_checkpoint(journal);
        }
    }

    fn handle_question_action(
        &mut self,
        action: &Action,
        journal: &mut Journal,
    ) -> Option<Transition> {
        let indices = (self.page_index, self.question_index);
        let is_saved = self
            .lesson_state
            .handle_question_action(indices, action, journal);
        is_saved.then(|| self.go_to_next_question(journal))?
    }

    fn resample_camera(&mut self, setup_index: usize, journal: &Journal) {
        let LessonState { lesson, inputs, .. } = &mut self.lesson_state;
        let pick_seed = inputs.environments[setup_index].seed();
        if let Ok(environment) = VariantGenerator::new(lesson).generate_setup(
            setup_index,
            pick_seed,
            self.retry_rng.next_seed(),
        ) {
            inputs.replace_setup(setup_index, environment);
            let record = journal.progress.get_record(&lesson.id);
            self.lesson_state.refresh_questions(record);
        }
    }

    fn go_to_next_question(&mut self, journal: &mut Journal) -> Option<Transition> {
        if self.question_index + 1 < self.get_question_states().len() {
            self.go_to_question(self.question_index + 1);
            return None;
        }
        self.go_to_next_page(journal)
    }

    fn go_to_question(&mut self, question_index: usize) {
        self.question_index = question_index;
        if let Some(state) = self.get_question_mut() {
            state.focus = Focus::Field;
        }
    }

    /// The closing page follows the last required page and each optional page.
    fn go_to_next_page(&mut self, journal: &mut Journal) -> Option<Transition> {
        if self.get_current_page().is_none() {
            return Some(Transition::Next);
        }
        let lesson = &self.lesson_state.lesson;
        let page_index = Some(self.page_index + 1)
            .filter(|&index| index < lesson.get_required_pages().len())
            .unwrap_or(lesson.pages.len());
        self.enter_page(page_index, true, journal);
        None
    }

    fn find_previous_page(&self) -> usize {
        let lesson = &self.lesson_state.lesson;
        match self.get_current_page() {
            Some(page) if page.is_optional => lesson.pages.len(),
            Some(_) => self.page_index.saturating_sub(1),
            None => lesson.get_required_pages().len() - 1,
        }
    }

    fn enter_page(&mut self, page_index: usize, is_moving_forward: bool, journal: &mut Journal) {
        self.page_index = page_index;
        self.lesson_state.select_page_inputs(page_index);
        self.reveal_all_lines();
        let record = journal.progress.get_record(&self.lesson_state.lesson.id);
        if is_moving_forward
            && self
                .get_current_page()
                .is_some_and(|page| !record.has_visited_page(&page.key))
        {
            self.hide_worked_lines();
        }
        let is_unanswered =
            |state: &QuestionState| state.accepts_answers() && state.phase == Phase::Immediate;
        let states = || self.get_question_states().iter();
        let question_index = (states().position(QuestionState::has_active_dialog))
            .or_else(|| states().position(is_unanswered))
            .or_else(|| states().position(QuestionState::accepts_answers));
        self.go_to_question(question_index.unwrap_or(0));
        let opens_editor = self
            .get_current_page()
            .is_some_and(|page| page.opens_editor);
        if is_moving_forward && opens_editor && !self.lesson_state.is_handed_in() {
            self.lesson_state.inputs.open_editor(self.can_edit_camera());
        }
        self.save_checkpoint(journal);
    }

    fn create_checkpoint(&self, finished: bool) -> Checkpoint {
        Checkpoint {
            lesson: self.lesson_state.lesson.id.clone(),
            page: self.get_current_page().map(|page| page.key.clone()),
            seed: self.lesson_state.seed,
            user_inputs: self.lesson_state.inputs.user_inputs.clone(),
            finished,
        }
    }

    fn save_checkpoint(&self, journal: &mut Journal) {
        let checkpoint = self.create_checkpoint(
            self.get_current_page().is_none() && !self.lesson_state.has_withheld_grades(),
        );
        if journal
            .progress
            .get_record(&checkpoint.lesson)
            .get_last_checkpoint()
            != Some(&checkpoint)
        {
            journal.log_event(Event::Checkpoint(checkpoint));
        }
    }
}
