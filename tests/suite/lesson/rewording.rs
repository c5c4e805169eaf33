//! Tests that `was` keeps stored answers valid after an option is reworded.

use std::fs;
use std::path::Path;

use lookat_tutor::load_lesson;

use crate::support::{
    CONVENTIONS, assert_contains, build_lesson_source, read_repository_file, run_in_directory,
};

/// Runs the lesson `source` on the log in `directory`, and returns the output.
fn run_lesson(directory: &Path, source: &str, input: &str) -> String {
    fs::write(directory.join("a.toml"), source).unwrap();
    run_in_directory(directory, &["a.toml", "--progress=log"], input).stdout
}

/// The log was written by release 0.2.0 on `bugs.toml`. Two of its answers have since been reworded.
#[test]
fn keeps_points_for_bug_answers_from_second_release() {
    let directory = tempfile::tempdir().unwrap();
    let log = read_repository_file("tests/cases/progress-0.2.0-bugs.jsonl");
    assert_contains(&log, "not divided by anything");
    fs::write(directory.path().join("log"), log).unwrap();
    let source = read_repository_file("tests/cases/lessons/bugs.toml");
    let stdout = run_lesson(directory.path(), &source, &":skip\n".repeat(4));
    assert_contains(&stdout, "Score: 4 of 4");
}

#[test]
fn keeps_answer_and_solution_digest_after_option_is_reworded() {
    let order = "page = { title = 'P', question = { id = 'q', ask = '?', order = [{ text = 'old A' }, { text = 'old B' }] } }";
    let bug = "let.n = 1
mistake = [{ id = 'a', say = 'S', replace.n = 2, title = 'old A' }, { id = 'b', say = 'S', replace.n = 3, title = 'old B' }]
page = { title = 'P', question = { id = 'q', ask = '?', bug = 'n' } }";
    for (body, input) in [(order, "2 1\n"), (bug, "1\n2\n")] {
        let directory = tempfile::tempdir().unwrap();
        let original = build_lesson_source(body);
        assert_contains(&run_lesson(directory.path(), &original, input), "✓ Correct");
        let reworded = original
            .replace("'old A'", "'new A', was = 'old A'")
            .replace("'old B'", "'new B', was = ['old B']");
        let stdout = run_lesson(directory.path(), &reworded, "");
        assert_contains(&stdout, "new A");
        assert_contains(&stdout, "✓ Correct");
        assert_eq!(compute_digest(&original), compute_digest(&reworded));
    }
}

fn compute_digest(source: &str) -> String {
    let lesson = load_lesson("a.toml", source, &CONVENTIONS).lesson;
    let lesson = lesson.unwrap();
    let environment = lesson.create_environment(0, 0).into();
    lesson.instantiate_questions(&[environment], 0)[0].compute_solution_digest()
}
