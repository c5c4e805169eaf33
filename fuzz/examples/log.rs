//! The class report never panics, whatever bytes a student's file contains.

#![no_main]

use std::sync::LazyLock;

use lookat_tutor::{ClassReport, Course, Origin, Submission, export, load_conventions};

static COURSE: LazyLock<Course> = LazyLock::new(|| Course::load_built_in(&load_conventions()));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let submission = Submission {
        path: "student.jsonl".into(),
        text: Ok(String::from_utf8_lossy(bytes).into_owned()),
    };
    let lessons: Vec<_> = COURSE.iter_lessons().map(|lesson| &**lesson).collect();
    let report = ClassReport::from_submissions(
        [submission],
        &lessons,
        Origin::BuiltIn,
        export::describe_error,
    );
    report.build_sections();
    report
        .to_csv(export::ScoreColumns::LessonsAndQuestions)
        .expect("writing to memory cannot fail");
});
