//! The tutor state machine: takes actions, and produces a view and log events. Performs no I/O.
//!
//! `screens` holds the state of each screen. Screens are built from `question` (grades and hints)
//! and `widgets` (text fields and option lists).

mod action;
mod navigation;
mod number_style;
mod question;
mod screens;
mod view;
mod widgets;

use std::sync::Arc;

pub use action::{Action, Command, CommandPurpose, Commands};
pub use navigation::NavigationError;
pub use screens::render_lesson_statuses;
pub use view::{ExpectedInput, Location, PanelOverflow, SidePanel, ValuesPanel, View};

use crate::derivation::ConventionRegistry;
use crate::lesson::Course;
use crate::lesson::variant::SeededRng;
use crate::progress::{CONVENTION_KEY, Event, Journal, Origin, Progress, UserInputs};
use crate::render::{Block, Tone};
use screens::{CheckMatrix, Explore, HandIn, Home, LessonScreen, Practice};

/// Settings from the command line.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The variant seed for lessons that have no checkpoint.
    pub seed: u64,
    /// Whether `--seed` was given, in which case `seed` also overrides the stored seeds.
    pub is_seed_fixed: bool,
    /// Camera components that override the stored ones.
    pub camera: UserInputs,
    /// The id of a convention, which is stored for later sessions.
    pub convention: Option<String>,
    /// Whether Enter reveals a page's worked lines one at a time.
    pub is_paced: bool,
    /// The source of the lessons. The stored camera applies only to built-in ones.
    pub origin: Origin,
}

enum Screen {
    Home(Home),
    Lesson(Box<LessonScreen>),
    Practice(Box<Practice>),
    Explore(Box<Explore>),
    CheckMatrix(Box<CheckMatrix>),
    HandIn(HandIn),
}

pub struct Tutor {
    course: Course,
    /// The name and the rendered diagnostics of each file that failed to load.
    load_errors: Vec<(String, String)>,
    journal: Journal,
    settings: Settings,
    rng: SeededRng,
    screen: Screen,
    /// Cleared by the next action.
    notice: Vec<Block>,
    has_quit: bool,
    /// The student name of a pending hand-in request.
    pending_hand_in: Option<String>,
}

fn collect_load_errors(course: &Course) -> Vec<(String, String)> {
    course
        .iter_failed_files()
        .map(|file| (file.source.name.clone(), file.render_diagnostics()))
        .collect()
}

impl Tutor {
    pub fn new(course: Course, progress: Progress, settings: Settings) -> Self {
        let mut tutor = Self {
            screen: Screen::Home(Home::new(&course, &progress)),
            load_errors: collect_load_errors(&course),
            course,
            journal: Journal::new(progress),
            rng: SeededRng::new(settings.seed),
            settings,
            notice: Vec::new(),
            has_quit: false,
            pending_hand_in: None,
        };
        if let Some(id) = tutor.settings.convention.clone() {
            tutor.store_camera([(CONVENTION_KEY.into(), id)].into());
        }
        tutor
    }

    pub fn conventions(&self) -> &Arc<ConventionRegistry> {
        &self.course.conventions
    }

    pub fn list_commands(&self) -> Commands {
        let mut commands = match &self.screen {
            Screen::Home(home) => home.list_commands(),
            Screen::Lesson(lesson) => lesson.list_commands(),
            Screen::Practice(practice) => practice.list_commands(),
            Screen::Explore(explore) => explore.list_commands(),
            Screen::CheckMatrix(check) => check.list_commands(),
            Screen::HandIn(_) => HandIn::list_commands(),
        };
        if !matches!(self.screen, Screen::Home(_) | Screen::HandIn(_)) {
            let other_style = self.get_number_style().to_opposite();
            commands.add(Command::ToggleNumberStyle, other_style.as_str());
        }
        commands.add(Command::Quit, "quit");
        commands
    }

    /// Ignores a command that is not in [`Self::list_commands`].
    pub fn handle_action(&mut self, mut action: &Action) {
        match *action {
            Action::Command(command) if self.list_commands().find_purpose(command).is_none() => {
                return;
            }
            Action::Command(Command::ToggleNumberStyle) => return self.toggle_number_style(),
            _ => self.notice.clear(),
        }
        self.has_quit = *action == Action::Command(Command::Quit);
        if self.has_quit {
            // Close an open camera editor first, so that its draft is stored.
            match self.get_input_editor() {
                Some(editor) if editor.is_open() => action = &Action::Command(Command::Back),
                _ => return,
            }
        }
        match self.dispatch_action(action) {
            Ok(()) => {}
            Err(NavigationError::Diagnostic(excerpt)) => self.notice.push(Block::Verbatim(excerpt)),
            Err(NavigationError::Message(message)) => self.push_notice(message),
        }
    }

    pub fn reload_course(&mut self, course: &Course) {
        self.course.update_files(course);
        self.load_errors = collect_load_errors(course);
        self.notice.clear();
        match &mut self.screen {
            Screen::Home(home) => home.reload_course(&self.course, &self.journal.progress),
            Screen::Lesson(screen) => {
                let old = screen.lesson_state.lesson.source.clone();
                let mut lessons = self.course.iter_lessons();
                if let Some(new) =
                    lessons.find(|new| new.source.name == old.name && new.source.text != old.text)
                    && let Err(diagnostic) = screen.reload_lesson(new.clone(), &mut self.journal)
                {
                    let errors = diagnostic.render(&new.source);
                    self.load_errors.push((old.name.clone(), errors));
                }
                if let Some(notice) = navigation::describe_changes(&screen.lesson_state) {
                    self.notice.push(Block::with_tone(notice, Tone::Notice));
                }
            }
            _ => {}
        }
    }

    pub fn push_notice(&mut self, notice: String) {
        self.notice.push(Block::with_tone(notice, Tone::Notice));
    }

    /// Returns the events since the last call. The caller must save them before showing the next
    /// view.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.journal.take_unsaved_events()
    }

    /// Takes the student name of the pending hand-in request.
    pub fn take_hand_in(&mut self) -> Option<String> {
        self.pending_hand_in.take()
    }

    pub fn list_lesson_ids(&self) -> Vec<&str> {
        let lessons = self.course.iter_lessons();
        lessons.map(|lesson| lesson.id.as_str()).collect()
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub fn build_view(&self) -> View {
        let mut view = match &self.screen {
            Screen::Home(home) => home.build_view(),
            Screen::Lesson(lesson) => lesson.build_view(),
            Screen::Practice(practice) => practice.build_view(&self.course, &self.journal.progress),
            Screen::Explore(explore) => explore.build_view(self.get_number_style()),
            Screen::CheckMatrix(check) => check.build_view(self.get_number_style()),
            Screen::HandIn(screen) => screen.build_view(),
        };
        view.notice.splice(..0, self.notice.iter().cloned());
        view.commands = self.list_commands();
        for (name, errors) in &self.load_errors {
            let errors = Block::Verbatim(errors.clone());
            match &self.screen {
                Screen::Home(_) => {
                    let notice = format!("{name} has errors; they are listed below.");
                    view.notice.push(Block::with_tone(notice, Tone::Error));
                    view.appendix.push(errors);
                }
                Screen::Lesson(screen) if screen.lesson_state.lesson.source.name == *name => {
                    let notice = "The file has errors, so this is its last good version.";
                    view.notice
                        .extend([Block::with_tone(notice, Tone::Error), errors]);
                }
                _ => {}
            }
        }
        view
    }
}
