//! Grades one submission: a result for each lesson.

use std::collections::BTreeSet;
use std::path::Path;

use super::lesson_result::{LessonGrader, LessonResult};
use super::{DescribeError, Submission, Submitter, Upload};
use crate::lesson::Lesson;
use crate::progress::{Event, Mode, Origin, Progress, parse_log};

pub struct Student {
    /// The name in the report, which is unique in the class.
    pub name: String,
    /// The name in the hand-in, or else its path without the extension.
    pub(super) stated_name: String,
    /// The course system's record of who submitted the file. It overrides `stated_name`.
    pub(super) submitter: Option<Submitter>,
    pub file_name: String,
    /// Identifies the progress log that the submission comes from.
    log_id: Option<String>,
    /// One entry for each of the instructor's lessons.
    pub lessons: Vec<LessonResult>,
    /// Warnings that apply to the whole file.
    pub warnings: Vec<String>,
}

impl Student {
    /// The error is the reason why `submission` cannot be used.
    pub(super) fn from_submission(
        submission: &Submission,
        lessons: &[&Lesson],
        origin: Origin,
        describe_error: DescribeError,
    ) -> Result<Self, String> {
        let text = submission.text.as_ref()?;
        if text.trim().is_empty() {
            return Err("it is empty".into());
        }
        let path_stem = Path::new(&submission.path).with_extension("");
        let mut stated_name = path_stem.to_string_lossy().into_owned();
        let mut graders: Vec<_> = lessons
            .iter()
            .map(|lesson| LessonGrader::new(lesson, origin, describe_error))
            .collect();
        let (mut progress, mut unknown_ids) = (Progress::default(), BTreeSet::new());
        let log = parse_log(text, origin, &mut |event, line| {
            let is_event_lesson = |lesson: &&Lesson| event.get_lesson_id() == Some(&lesson.id);
            let index = lessons.iter().position(is_event_lesson);
            match (&event, index.map(|index| &mut graders[index])) {
                (
                    Event::Student {
                        name: Some(name), ..
                    },
                    _,
                ) => stated_name.clone_from(name),
                (Event::Attempt(attempt), Some(grader)) if attempt.mode == Mode::Lesson => {
                    grader.result.first_line.get_or_insert_with(|| line.into());
                }
                (Event::Attempt(attempt), None) if attempt.mode == Mode::Lesson => {
                    unknown_ids.insert(attempt.lesson.clone());
                }
                (Event::Help(help), Some(grader)) => {
                    let dialog = help.step_dialog.as_ref();
                    if let Some(name) = dialog.and_then(|dialog| dialog.first_error_step.as_ref()) {
                        grader.record_step_name(name);
                    }
                }
                _ => {}
            }
            progress.apply_event(event);
        });
        let log = log.map_err(|_| "it is not a progress log or a hand-in")?;
        let grade_lesson = |(grader, lesson): (LessonGrader, &&Lesson)| {
            grader.grade_record(progress.get_record(&lesson.id))
        };
        let submitter = Upload::from_path(&submission.path).map(|upload| upload.submitter);
        let name = submitter.as_ref().map(Submitter::to_string);
        let mut student = Self {
            name: name.unwrap_or_else(|| stated_name.clone()),
            stated_name,
            submitter,
            file_name: submission.path.clone(),
            log_id: log.log_id,
            lessons: graders.into_iter().zip(lessons).map(grade_lesson).collect(),
            warnings: Vec::new(),
        };
        if !log.skipped_lines.is_empty() {
            let warning = format!("lines that could not be read: {}", log.skipped_lines.len());
            student.warnings.push(warning);
        }
        student.warnings.extend(unknown_ids.iter().map(|id| {
            format!("answers to an unknown lesson {id} are not counted; if you changed that id, change it back")
        }));
        if student.count_answers() == 0 {
            student.warnings.push(
                "no answers to these lessons: either the file or --lessons is the wrong one".into(),
            );
        }
        Ok(student)
    }

    pub fn count_answers(&self) -> usize {
        self.lessons.iter().map(|result| result.answer_count).sum()
    }

    pub fn sum_points(&self) -> f64 {
        let lesson_points = self.lessons.iter().filter_map(LessonResult::sum_points);
        lesson_points.fold(0.0, |sum, points| sum + points)
    }

    /// Compares `submitter` if either file has one, and otherwise the log identity.
    pub(super) fn is_same_student(&self, other: &Self) -> bool {
        self.submitter == other.submitter
            && (self.submitter.is_some() || self.shares_log_with(other))
    }

    pub fn iter_first_lines(&self) -> impl Iterator<Item = &String> {
        self.lessons.iter().flat_map(|result| &result.first_line)
    }

    /// Whether both files come from one log: they share a log id or a first answer, and no lesson
    /// has different first answers. An equal name is no evidence.
    pub fn shares_log_with(&self, other: &Self) -> bool {
        let first_lines = self.lessons.iter().zip(&other.lessons);
        let comparisons: Vec<_> = first_lines
            .filter_map(|(left, right)| {
                Some(left.first_line.as_ref()? == right.first_line.as_ref()?)
            })
            .collect();
        let has_same_id = self.log_id.is_some() && self.log_id == other.log_id;
        (has_same_id || !comparisons.is_empty()) && !comparisons.contains(&false)
    }
}
