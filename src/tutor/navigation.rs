//! Transitions between screens, which share the student's camera.

use std::sync::Arc;

use super::question::LessonState;
use super::screens::{
    CheckMatrix, Explore, HandIn, Home, HomeRequest, LessonOptions, LessonScreen, MenuEntry,
    Practice, Schedule, Transition,
};
use super::widgets::InputEditor;
use super::{Action, Screen, Tutor};
use crate::lesson::Lesson;
use crate::progress::{CONVENTION_KEY, Event, Origin, UserInputs};

/// The reason that a screen cannot be opened.
#[derive(Debug, thiserror::Error)]
pub enum NavigationError {
    #[error("{0}")]
    Message(String),
    /// A lesson diagnostic, rendered with its source lines.
    #[error("{0}")]
    Diagnostic(String),
}

/// Returns the notice about open questions that have changed since they were answered, if any.
pub(super) fn describe_changes(lesson_state: &LessonState) -> Option<String> {
    let count = lesson_state.find_changed_pages().len();
    // Attempts logged by 0.1.0 and 0.2.0 have no fingerprint, so they can lose their points.
    let mut grades = lesson_state.grade.questions.iter();
    let consequence = if grades.any(|grade| grade.had_credit && grade.credit.is_none()) {
        "Some earlier answers are not correct for this version, so answer those again."
    } else {
        "You keep the points that you earned, and you may answer again."
    };
    (count > 0).then(|| {
        format!(
            "This lesson has changed since you answered {count} of its questions. {consequence}"
        )
    })
}

impl Tutor {
    /// Opens the lesson at `index` on `page`, or at its checkpoint if `page` is `None`.
    pub fn open_lesson(
        &mut self,
        index: usize,
        page: Option<usize>,
    ) -> Result<(), NavigationError> {
        let lesson_state = self.load_lesson_state(&self.get_lesson(index), self.settings.seed)?;
        self.start_lesson(lesson_state, page);
        Ok(())
    }

    fn get_lesson(&self, index: usize) -> Arc<Lesson> {
        let lesson = self.course.iter_lessons().nth(index);
        lesson.expect("`index` is within the course").clone()
    }

    /// Returns the stored camera, overridden by the components from the command line.
    fn resolve_camera(&self) -> UserInputs {
        let mut camera = self.journal.progress.camera.clone();
        camera.extend(self.settings.camera.clone());
        camera
    }

    /// Restores the state of `lesson`. A checkpoint's seed overrides `seed` unless `is_seed_fixed`.
    fn load_lesson_state(
        &self,
        lesson: &Arc<Lesson>,
        seed: u64,
    ) -> Result<LessonState, NavigationError> {
        let record = self.journal.progress.get_record(&lesson.id);
        let (seed, mut user_inputs) = match record.find_resume_checkpoint() {
            Some(stored) if self.settings.is_seed_fixed => (seed, stored.user_inputs.clone()),
            Some(stored) => (stored.seed, stored.user_inputs.clone()),
            None if self.settings.origin == Origin::BuiltIn => (seed, self.resolve_camera()),
            // The stored camera applies only to built-in lessons.
            None => (seed, UserInputs::new()),
        };
        user_inputs.extend(self.settings.camera.clone());
        user_inputs.extend(self.resolve_camera().remove_entry(CONVENTION_KEY));
        LessonState::from_record(lesson.clone(), seed, &user_inputs, record)
            .map_err(|diagnostic| NavigationError::Diagnostic(diagnostic.render(&lesson.source)))
    }

    fn start_lesson(&mut self, lesson_state: LessonState, mut page: Option<usize>) {
        // Open a held quiz at the first changed question; on the closing page, Enter would submit
        // without it.
        if let Some(first) = lesson_state.find_changed_pages().first()
            && lesson_state.has_withheld_grades()
        {
            page = page.or(Some(lesson_state.lesson.find_page_index(Some(&first.key))));
        }
        if let Some(notice) = describe_changes(&lesson_state) {
            self.push_notice(notice);
        }
        let options = LessonOptions {
            page_index: page,
            has_camera: !self.settings.camera.is_empty(),
            is_paced: self.settings.is_paced,
        };
        let screen = LessonScreen::new(lesson_state, &options, &mut self.journal);
        let inputs = &screen.lesson_state.inputs;
        let is_unused = |component| !inputs.user_inputs.contains_key(component);
        if self.settings.camera.keys().any(is_unused) && !inputs.is_open() {
            self.push_notice("This lesson sets its own camera, so yours is not used here.".into());
        }
        self.screen = Screen::Lesson(screen.into());
    }

    fn restart_lesson(&mut self, lesson: &Arc<Lesson>) -> Result<(), NavigationError> {
        let id = lesson.id.clone();
        self.journal.log_event(Event::Restart { lesson: id });
        let seed = self.rng.next_seed() >> 32;
        self.start_lesson(self.load_lesson_state(lesson, seed)?, Some(0));
        Ok(())
    }

    /// Opens the practice screen, or advances it to the next question.
    pub fn open_practice(&mut self) -> Result<(), NavigationError> {
        let schedule = match &self.screen {
            Screen::Practice(practice) => practice.schedule.clone(),
            _ => Schedule::default(),
        };
        let progress = &self.journal.progress;
        let Some(practice) = Practice::new(schedule, &self.course, progress, &mut self.rng) else {
            let message = "there is nothing to practise: give some questions a `skill`";
            return Err(NavigationError::Message(message.into()));
        };
        self.screen = Screen::Practice(practice.into());
        Ok(())
    }

    /// Opens the home screen with `entry` selected, or the suggested entry if it is `None`.
    pub(super) fn open_home(&mut self, entry: Option<MenuEntry>) {
        let mut home = Home::new(&self.course, &self.journal.progress);
        home.select_entry(entry);
        self.screen = Screen::Home(home);
    }

    pub(super) fn get_input_editor(&mut self) -> Option<&mut InputEditor> {
        match &mut self.screen {
            Screen::Lesson(lesson) => Some(&mut lesson.lesson_state.inputs),
            Screen::Explore(explore) => Some(&mut explore.inputs),
            Screen::CheckMatrix(check) => Some(&mut check.inputs),
            Screen::Home(_) | Screen::Practice(_) | Screen::HandIn(_) => None,
        }
    }

    pub(super) fn dispatch_action(&mut self, action: &Action) -> Result<(), NavigationError> {
        let (exit, entry) = match &mut self.screen {
            Screen::Home(home) => {
                let request = home.handle_action(action)?;
                return request.map_or(Ok(()), |request| self.handle_home_request(request));
            }
            Screen::Lesson(screen) => {
                let exit = screen.handle_action(action, &mut self.journal);
                screen.update_score(&self.journal.progress);
                let id = &screen.lesson_state.lesson.id;
                (
                    exit,
                    self.course.find_lesson_index(id).map(MenuEntry::Lesson),
                )
            }
            Screen::Practice(practice) => (
                practice.handle_action(action, &self.course, &mut self.journal, &mut self.rng)?,
                Some(MenuEntry::Practice),
            ),
            Screen::HandIn(screen) => {
                let exit = screen.handle_action(action);
                self.pending_hand_in =
                    (exit == Some(Transition::Next)).then(|| screen.get_student_name());
                (exit.map(|_| Transition::Home), Some(MenuEntry::HandIn))
            }
            Screen::Explore(explore) => (explore.handle_action(action), Some(MenuEntry::Explore)),
            Screen::CheckMatrix(check) => {
                (check.handle_action(action), Some(MenuEntry::CheckMatrix))
            }
        };
        self.store_edited_camera();

        match (exit, &self.screen) {
            (None, _) => {}
            (Some(Transition::Restart), Screen::Lesson(screen)) => {
                return self.restart_lesson(&screen.lesson_state.lesson.clone());
            }
            (Some(Transition::Next), Screen::Practice(_)) => return self.open_practice(),
            (Some(Transition::Next), _) => self.open_home(None),
            (Some(Transition::Home | Transition::Restart), _) => self.open_home(entry),
        }
        Ok(())
    }

    /// Stores a newly entered camera for later screens and sessions.
    fn store_edited_camera(&mut self) {
        let editor = self.get_input_editor();
        if let Some(camera) = editor.and_then(InputEditor::take_new_camera) {
            if camera.contains_key("eye") {
                self.settings.camera.clear();
            }
            self.store_camera(camera);
        }
    }

    pub(super) fn store_camera(&mut self, camera: UserInputs) {
        let is_stored = |(key, text)| self.journal.progress.camera.get(key) == Some(text);
        if !camera.iter().all(is_stored) {
            self.journal.log_event(Event::Camera(camera));
        }
    }

    fn handle_home_request(&mut self, request: HomeRequest) -> Result<(), NavigationError> {
        match request {
            HomeRequest::ConfirmRestart => self.push_notice(
                "Restarting sets this lesson's marks and place aside. Ask again to do it.".into(),
            ),
            HomeRequest::Restart(index) => return self.restart_lesson(&self.get_lesson(index)),
            HomeRequest::Open(MenuEntry::Lesson(index)) => return self.open_lesson(index, None),
            HomeRequest::Open(MenuEntry::Practice) => return self.open_practice(),
            HomeRequest::Open(MenuEntry::HandIn) => self.screen = Screen::HandIn(HandIn::default()),
            HomeRequest::Open(MenuEntry::Explore) => {
                let screen = Explore::new(self.conventions(), &self.resolve_camera());
                self.screen = Screen::Explore(screen.into());
            }
            HomeRequest::Open(MenuEntry::CheckMatrix) => {
                let screen = CheckMatrix::new(self.conventions(), &self.resolve_camera());
                self.screen = Screen::CheckMatrix(screen.into());
            }
        }
        Ok(())
    }
}
