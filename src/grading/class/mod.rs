//! The class report: common mistakes, results per question, and each student's score.

mod errors;
pub mod gradebook;
mod lesson_result;
mod student;
mod submitter;

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

pub use errors::AnswerError;
pub use lesson_result::FirstTry;
pub use student::Student;

use crate::lesson::{Lesson, QuestionInstance};
use crate::progress::Origin;
use submitter::{StudentId, Submitter, Upload};

/// Formats an error for the report. The caller supplies it, because grading renders no text.
pub type DescribeError = fn(&AnswerError, &QuestionInstance) -> String;

/// A hand-in or a progress log.
pub struct Submission {
    /// Relative to the directory or the archive, with `/` separators.
    pub path: String,
    /// The decoded contents, or the reason why they could not be read.
    pub text: Result<String, String>,
}

/// Which of a student's answers can earn points.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scoring {
    AnyTry,
    FirstTry,
}

pub struct ClassReport<'a> {
    pub lessons: &'a [&'a Lesson],
    /// Sorted by name.
    pub students: Vec<Student>,
    /// Pairs of a file name and a warning about that file.
    pub warnings: Vec<(String, String)>,
    /// Pairs of a file name and the reason why it is not a usable hand-in.
    pub skipped_files: Vec<(String, String)>,
    /// The names of the students whose paths the course system has marked as late.
    pub late_students: BTreeSet<String>,
    pub scoring: Scoring,
}

impl<'a> ClassReport<'a> {
    /// Grades `submissions` in parallel, and drops each text once it is graded.
    pub fn from_submissions(
        submissions: impl IntoParallelIterator<Item = Submission>,
        lessons: &'a [&'a Lesson],
        origin: Origin,
        describe_error: DescribeError,
    ) -> Self {
        let grade_submission = |submission: Submission| {
            let student = Student::from_submission(&submission, lessons, origin, describe_error);
            (submission.path, student)
        };
        let results: Vec<_> = submissions.into_par_iter().map(grade_submission).collect();
        let mut report = Self {
            lessons,
            students: Vec::new(),
            warnings: Vec::new(),
            skipped_files: Vec::new(),
            late_students: BTreeSet::new(),
            scoring: Scoring::AnyTry,
        };
        let mut students = Vec::new();
        for (path, result) in results {
            if let Some(upload) = Upload::from_path(&path).filter(|upload| upload.is_late) {
                report.late_students.insert(upload.submitter.to_string());
            }
            match result {
                Ok(student) => students.push(student),
                Err(reason) => report.skipped_files.push((path, reason)),
            }
        }
        report.add_students(students);
        let fold_name = |student: &Student| deunicode::deunicode(&student.name).to_lowercase();
        report.students.sort_by_cached_key(fold_name);
        report.warnings.sort();
        report
    }

    /// Merges files from the same student, and disambiguates different students with the same name.
    fn add_students(&mut self, mut files: Vec<Student>) {
        files.sort_by_key(|file| (std::cmp::Reverse(file.count_answers()), file.name.len()));
        let mut by_name = HashMap::<_, Vec<usize>>::new();
        // The index of the student, and the name of the file, in which each line first occurs.
        let mut by_first_line = HashMap::<_, (usize, String)>::new();
        for mut file in files {
            let same_name_indices = by_name.entry(file.name.to_lowercase()).or_default();
            let duplicate = file
                .iter_first_lines()
                .find_map(|line| by_first_line.get(line));
            // A repeated download has a name such as "ana (1)", which contains the original name.
            let original = duplicate.map(|(index, _)| index).filter(|&&index| {
                let name = &self.students[index].name;
                file.name.contains(name) || name.contains(&file.name)
            });
            let mut candidates = original.into_iter().chain(&*same_name_indices).copied();
            let existing = candidates.find(|&index| self.students[index].is_same_student(&file));
            let index = existing.unwrap_or(self.students.len());
            if let Some((_, other)) = duplicate.filter(|(other_index, _)| *other_index != index) {
                let warning = format!(
                    "its first answer is a duplicate of that in {other}, so they come from one log; both are counted"
                );
                self.warnings.push((file.file_name.clone(), warning));
            }
            for line in file.iter_first_lines() {
                let entry = by_first_line.entry(line.clone());
                entry.or_insert_with(|| (index, file.file_name.clone()));
            }
            if existing.is_some() {
                self.merge_student(index, file);
                continue;
            }
            if let Some(&same_name_index) = same_name_indices.first() {
                let other = &self.students[same_name_index].file_name;
                file.warnings.push(format!(
                    "it has the same name as {other}, but comes from another log; they may be two people, so each has a row"
                ));
                file.name = format!("{} ({})", file.name, file.file_name);
            }
            same_name_indices.push(index);
            let lesson_warnings = file.lessons.iter().flat_map(|result| &result.warnings);
            for warning in file.warnings.iter().chain(lesson_warnings) {
                self.warnings
                    .push((file.file_name.clone(), warning.clone()));
            }
            self.students.push(file);
        }
    }

    /// Merges `file` into the student at `index`. Each lesson is taken from the later state of one
    /// log, or from the log with more points.
    fn merge_student(&mut self, index: usize, file: Student) {
        let student = &mut self.students[index];
        let other = &student.file_name;
        let mut warnings = vec![if !student.shares_log_with(&file) {
            "left out: another file of this student has at least as many points".into()
        } else if file.count_answers() == student.count_answers() {
            format!("left out: it is a duplicate of {other}")
        } else {
            format!("left out: {other} contains the same answers, and more")
        }];
        for (existing, incoming) in student.lessons.iter_mut().zip(file.lessons) {
            let is_preferred = if incoming.first_line == existing.first_line {
                incoming.answer_count > existing.answer_count
            } else {
                incoming.sum_points() > existing.sum_points()
            };
            if is_preferred {
                warnings[0] = format!("counted together with {other}, as one student's");
                warnings.extend_from_slice(&incoming.warnings);
                *existing = incoming;
            }
        }
        for warning in warnings {
            self.warnings.push((file.file_name.clone(), warning));
        }
    }

    /// Removes the points of each question that the student's first try did not earn.
    pub fn restrict_to_first_tries(&mut self) {
        self.scoring = Scoring::FirstTry;
        let students = self.students.iter_mut();
        let lessons = students.flat_map(|student| &mut student.lessons);
        for result in lessons.flat_map(|lesson| lesson.results.iter_mut().flatten()) {
            if result.first_try == FirstTry::NoCredit {
                result.points = 0.0;
            }
        }
    }

    /// Sums over all the lessons, whether or not anyone has answered them.
    pub fn sum_max_points(&self) -> f64 {
        self.lessons.iter().map(|lesson| lesson.sum_points()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.students.is_empty()
    }
}
