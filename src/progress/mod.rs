//! The progress log, and the state replayed from it: lesson checkpoints and skill mastery.

mod entry;
mod event;
mod record;
mod run;

use std::collections::{BTreeMap, HashMap, HashSet};

pub use entry::{FORMAT_VERSION, NotALog, parse_log, replay_log};
pub use event::{
    Attempt, AttemptScope, CONVENTION_KEY, CameraText, Checkpoint, Event, Help, Mode, Origin,
    Outcome, QuestionParameters, StepDialogRecord, StepReply, UserInputs, WorkingLine,
};
pub use record::{LessonRecord, LoggedAttempt};
pub use run::Run;

#[derive(Debug, Default)]
pub struct Progress {
    lessons: HashMap<String, LessonRecord>,
    /// Returned for any lesson that has no record.
    empty_record: LessonRecord,
    pub skills: BTreeMap<String, Skill>,
    /// For each (lesson, question) whose last attempt was a miss, the `attempt_count` at that
    /// attempt.
    last_misses: HashMap<(String, String), usize>,
    attempt_count: usize,
    /// The ids of the visited lessons, most recent last.
    pub visited_lessons: Vec<String>,
    /// The most recently entered camera and the most recently selected convention.
    pub camera: UserInputs,
}

#[derive(Debug, Default)]
pub struct Skill {
    /// The number of consecutive questions answered correctly on the first attempt, without help.
    pub streak: u32,
    /// The id of the lesson in which this skill was last attempted.
    pub lesson: String,
    /// The (lesson, question) ids of this skill's attempted questions.
    pub attempted_questions: HashSet<(String, String)>,
    mistake_counts: BTreeMap<String, u32>,
}

/// The current progress, and the events that have not yet been written to the log.
pub struct Journal {
    pub progress: Progress,
    unsaved: Vec<Event>,
}

impl Journal {
    pub fn new(progress: Progress) -> Self {
        Self {
            progress,
            unsaved: Vec::new(),
        }
    }

    pub fn log_event(&mut self, event: Event) {
        self.progress.apply_event(event.clone());
        self.unsaved.push(event);
    }

    pub fn take_unsaved_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.unsaved)
    }
}

impl Progress {
    pub fn apply_event(&mut self, event: Event) {
        match event {
            Event::Attempt(attempt) => {
                self.update_skill(&attempt);
                let record = self.get_record_mut(&attempt.lesson);
                match attempt.mode {
                    Mode::Lesson => record.add_attempt(attempt),
                    // Practice asks a question with fixed numbers on those same numbers.
                    Mode::Practice => record.record_shown_solution(&attempt),
                }
            }
            Event::Help(help) => {
                if let Some(skill) = help
                    .skill
                    .as_ref()
                    .and_then(|name| self.skills.get_mut(name))
                {
                    skill.streak = 0;
                }
                if help.mode == Mode::Lesson {
                    self.get_record_mut(&help.lesson).set_help(help);
                }
            }
            Event::Student { .. } => {}
            Event::Checkpoint(checkpoint) => self.apply_checkpoint(checkpoint),
            Event::Restart { lesson } => self.get_record_mut(&lesson).restart_lesson(),
            Event::Camera(camera) => self.camera.extend(camera),
        }
    }

    fn apply_checkpoint(&mut self, checkpoint: Checkpoint) {
        let extract_camera =
            |checkpoint: &Checkpoint| CameraText::from_user_inputs(&checkpoint.user_inputs);
        // Reopening a lesson with its older camera must not overwrite `self.camera`.
        let previous_camera = self
            .get_record(&checkpoint.lesson)
            .get_last_checkpoint()
            .and_then(extract_camera);
        if let Some(camera) =
            extract_camera(&checkpoint).filter(|current| Some(current) != previous_camera.as_ref())
        {
            self.camera.extend(camera.to_user_inputs());
        }
        self.visited_lessons
            .retain(|other| *other != checkpoint.lesson);
        self.visited_lessons.push(checkpoint.lesson.clone());
        self.get_record_mut(&checkpoint.lesson)
            .add_checkpoint(checkpoint);
    }

    pub fn get_record(&self, lesson: &str) -> &LessonRecord {
        self.lessons.get(lesson).unwrap_or(&self.empty_record)
    }

    fn get_record_mut(&mut self, lesson: &str) -> &mut LessonRecord {
        self.lessons.entry(lesson.into()).or_default()
    }

    pub fn get_streak(&self, skill: &str) -> u32 {
        self.skills.get(skill).map_or(0, |skill| skill.streak)
    }

    /// Returns the sequence number of the last miss of `question`, or `None` if its last attempt
    /// was not a miss. Lower numbers are older.
    pub fn get_last_miss(&self, lesson: &str, question: &str) -> Option<usize> {
        self.last_misses
            .get(&(lesson.into(), question.into()))
            .copied()
    }

    fn update_skill(&mut self, attempt: &Attempt) {
        let is_inconclusive = matches!(attempt.verdict, Outcome::Held | Outcome::Followed);
        let Some(name) = attempt.skill.as_ref().filter(|_| !is_inconclusive) else {
            return;
        };
        let skill = self.skills.entry(name.clone()).or_default();
        skill.lesson.clone_from(&attempt.lesson);
        for id in attempt.causes.first().into_iter().flatten() {
            *skill.mistake_counts.entry(id.clone()).or_default() += 1;
        }
        let question = (attempt.lesson.clone(), attempt.question.clone());
        self.attempt_count += 1;
        skill.attempted_questions.insert(question.clone());
        if attempt.is_correct_unaided() {
            skill.streak = skill.streak.saturating_add(1);
            self.last_misses.remove(&question);
        } else {
            skill.streak = 0;
            self.last_misses.insert(question, self.attempt_count);
        }
    }
}

impl Skill {
    /// Returns each mistake id with its count, most frequent first.
    pub fn rank_mistakes(&self) -> Vec<(&str, u32)> {
        let mut counts: Vec<_> = self
            .mistake_counts
            .iter()
            .map(|(id, count)| (id.as_str(), *count))
            .collect();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts
    }
}
