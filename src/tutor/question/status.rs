//! A student's completion status in a lesson, for the home screen and `hand-in`.

use crate::grading::{AttemptGrader, QuestionGrade, grade_run, instantiate_run};
use crate::lesson::variant::VariantGenerator;
use crate::lesson::{FeedbackTiming, Lesson};
use crate::progress::LessonRecord;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LessonStatus {
    NotStarted,
    /// The zero-based page index and the page count.
    AtPage(usize, usize),
    /// The answered count and the question count, in a single-page lesson or after the last page.
    Answering(usize, usize),
    /// The student is past the last page of a held quiz, but has not submitted it.
    NotHandedIn,
    /// The number of questions with credit, and the answered count. No question was skipped, or the
    /// last line of a homework problem is correct.
    Done(usize, usize),
}

impl LessonStatus {
    pub fn from_record(lesson: &Lesson, record: &LessonRecord) -> Self {
        let Some(checkpoint) = record
            .find_resume_checkpoint()
            .filter(|_| record.matches_lesson(lesson))
        else {
            return Self::NotStarted;
        };
        let page_index = lesson.find_page_index(checkpoint.page.as_deref());
        let page_count = lesson.get_required_pages().len();
        let is_past_end = page_index >= page_count;
        if !record.has_finished() && !is_past_end && page_count > 1 {
            return Self::AtPage(page_index, page_count);
        }

        let run = record.get_run(checkpoint.seed, &checkpoint.user_inputs);
        let instances = instantiate_run(lesson, &VariantGenerator::new(lesson), run);
        let instances = &instances[..lesson.count_required_questions()];
        let grades = grade_run(&mut AttemptGrader::new(lesson), instances, run).questions;
        let is_submitted = |grade: &QuestionGrade| {
            let current = grade.current.as_ref();
            current.is_some_and(|current| current.attempt.is_submitted)
        };
        let is_withheld =
            lesson.feedback == FeedbackTiming::Deferred && !grades.iter().all(is_submitted);
        let answered = grades.iter().zip(instances).filter(|(grade, instance)| {
            grade.current.is_some()
                || grade.credit.is_some() && !is_withheld
                || instance.task.is_err()
        });
        let (answered_count, question_count) = (answered.count(), grades.len());
        let is_solved =
            lesson.is_homework_check() && grades.last().is_some_and(|last| last.credit.is_some());
        if record.has_finished() && (answered_count == question_count || is_solved) && !is_withheld
        {
            let credited = grades.iter().filter(|grade| grade.credit.is_some());
            Self::Done(credited.count(), answered_count)
        } else if is_past_end && is_withheld {
            Self::NotHandedIn
        } else if is_past_end || page_count == 1 && question_count > 1 {
            Self::Answering(answered_count, question_count)
        } else {
            Self::AtPage(page_index, page_count)
        }
    }
}
