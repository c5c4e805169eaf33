//! Connects the tutor to its files: the progress log and the reloadable lessons.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use crate::lesson::Course;
use crate::progress::{Event, Origin, Progress, replay_log};
use crate::storage::{self, LessonWatcher, Log, ReadError, load_course, output};
use crate::tutor::{Action, Settings, Tutor};

pub struct App {
    pub tutor: Tutor,
    log: io::Result<Log>,
    /// The lesson file or directory; `None` for built-in lessons.
    lesson_path: Option<PathBuf>,
    watcher: Option<LessonWatcher>,
    /// The log as it was at startup, followed by the lines that this session has appended.
    saved_lines: String,
    /// The lines that could not be appended yet.
    unsaved_lines: String,
    /// The directory in which hand-in files are written.
    pub output_directory: PathBuf,
}

fn get_origin(path: Option<&PathBuf>) -> Origin {
    path.map_or(Origin::BuiltIn, |_| Origin::File)
}

/// Returns the notice about the lines of `log` with `line_numbers`, if there are any.
fn describe_skipped_lines(line_numbers: &[usize], log: &Log) -> Option<String> {
    let lines = match line_numbers {
        [] => return None,
        [only] => format!("Line {only}"),
        [first, ..] => format!("{} lines, from line {first} on,", line_numbers.len()),
    };
    Some(format!(
        "{lines} of {} could not be read and will be skipped. The rest of your progress is here.",
        log.path().display()
    ))
}

/// A progress log and the state replayed from it.
pub struct ReplayedLog {
    log: io::Result<Log>,
    progress: Progress,
    /// Describes what could not be read.
    notice: Option<String>,
    saved_lines: String,
}

impl ReplayedLog {
    /// Fails only if `log` refers to a file that is not a progress log.
    pub fn new(log: io::Result<Log>, origin: Origin) -> io::Result<Self> {
        let (mut progress, mut notice) = (Progress::default(), None);
        let mut saved_lines = String::new();
        if let Ok(log) = &log {
            let file = log.path().display();
            let mut read_log = || -> Result<_, ReadError> {
                saved_lines = log.read_text()? + "\n";
                let (progress, skipped_lines) = replay_log(&saved_lines, origin)?;
                notice = describe_skipped_lines(&skipped_lines, log);
                Ok(progress)
            };
            match read_log() {
                Ok(stored_progress) => progress = stored_progress,
                Err(error @ ReadError::NotALog(_)) => {
                    let message = format!("{file}: {error}; give --progress another file");
                    return Err(io::Error::other(message));
                }
                Err(error) => {
                    let message = format!("Your progress in {file} could not be read: {error}.");
                    notice = Some(message);
                }
            }
        }
        Ok(Self {
            log,
            progress,
            notice,
            saved_lines,
        })
    }
}

impl App {
    pub fn new(
        course: Course,
        lesson_path: Option<PathBuf>,
        replayed: ReplayedLog,
        settings: Settings,
    ) -> Self {
        let origin = get_origin(lesson_path.as_ref());
        let mut tutor = Tutor::new(course, replayed.progress, Settings { origin, ..settings });
        if let Some(notice) = replayed.notice {
            tutor.push_notice(notice);
        }
        Self {
            tutor,
            log: replayed.log,
            lesson_path,
            watcher: None,
            saved_lines: replayed.saved_lines,
            unsaved_lines: String::new(),
            output_directory: ".".into(),
        }
    }

    pub fn handle_action(&mut self, action: &Action) {
        self.tutor.handle_action(action);
        self.save_events();
        if let Some(student_name) = self.tutor.take_hand_in() {
            let notice = self
                .write_hand_in(&student_name)
                .unwrap_or_else(|error| format!("The file could not be written: {error}."));
            self.tutor.push_notice(notice);
        }
    }

    /// Appends new events to the log, after any that failed before. Reports the first failure, and
    /// each one that involves a new attempt.
    pub fn save_events(&mut self) {
        let events = self.tutor.take_events();
        let is_retry = !self.unsaved_lines.is_empty();
        let is_attempt = |event: &Event| matches!(event, Event::Attempt(_));
        let has_attempt = events.iter().any(is_attempt);
        let origin = get_origin(self.lesson_path.as_ref());
        self.unsaved_lines += &storage::serialize_events(&events, origin);
        if self.unsaved_lines.is_empty() {
            return;
        }
        // Losing a checkpoint on power failure is cheaper than a sync per page.
        let result = match &self.log {
            Ok(log) => log
                .append_lines(&self.unsaved_lines, has_attempt || is_retry)
                .map_err(|error| format!("{}: {error}", log.path().display())),
            Err(error) => Err(error.to_string()),
        };
        match result {
            Ok(()) => self.saved_lines += &std::mem::take(&mut self.unsaved_lines),
            Err(_) if is_retry && !has_attempt => {}
            Err(failure) => self.tutor.push_notice(format!(
                "Progress could not be saved ({failure}). You can go on: the tutor keeps trying, \
                 and Hand in includes every answer. --progress FILE saves to another file."
            )),
        }
    }

    /// Returns every line that the tutor has replayed or logged, and those of concurrent tutors.
    fn collect_log_lines(&self) -> String {
        let log = self.log.as_ref().ok();
        let file_text = log.and_then(|log| log.read_text().ok()).unwrap_or_default();
        let file_lines: HashSet<_> = file_text.lines().collect();
        let is_missing = |line: &&str| !file_lines.contains(line);
        // Saved lines are missing if the file has been deleted or has become unreadable.
        let lost_lines = self.saved_lines.lines().filter(is_missing);
        let unsaved_lines = self.unsaved_lines.lines().filter(is_missing);
        let lines = lost_lines.chain(file_text.lines()).chain(unsaved_lines);
        lines.flat_map(|line| [line, "\n"]).collect()
    }

    /// Writes a new hand-in file for `student_name`, and returns the notice to show.
    fn write_hand_in(&self, student_name: &str) -> Result<String, ReadError> {
        let text = storage::build_hand_in(
            &self.collect_log_lines(),
            &self.tutor.list_lesson_ids(),
            get_origin(self.lesson_path.as_ref()),
            Some(student_name),
        )?;
        let Some(text) = text else {
            return Ok("There is nothing to hand in yet: answer some questions first.".into());
        };
        let path = output::create_hand_in(&self.output_directory, student_name, &text)?;
        let path = path.display();
        Ok(format!("Wrote {path}. Send it to your instructor."))
    }

    pub fn reload_lessons(&mut self) {
        // Renew the watch before reading, so that no write between the two is missed.
        if let Some(watcher) = &mut self.watcher {
            watcher.renew_watch().ok();
        }
        let Some(path) = &self.lesson_path else {
            return;
        };
        match load_course(path, self.tutor.conventions()) {
            Ok(course) => self.tutor.reload_course(&course),
            Err(error) => self.tutor.push_notice(format!(
                "{} could not be reloaded: {error}.",
                path.display()
            )),
        }
        self.save_events();
    }

    /// Calls `on_change` whenever a lesson file is written or its directory is recreated.
    pub fn watch_lessons(&mut self, on_change: impl Fn() + Send + 'static) {
        let Some(path) = &self.lesson_path else {
            return;
        };
        match LessonWatcher::new(path, on_change) {
            Ok(watcher) => self.watcher = Some(watcher),
            Err(error) => self.tutor.push_notice(format!(
                "Edits to the lesson will not be reloaded: {error}."
            )),
        }
    }
}
