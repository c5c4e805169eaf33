//! Tests that grades, scores and submission status are derived from the current lesson and the log.

use std::fs;

use tempfile::TempDir;

use super::questions::CAMERA;
use crate::support::{
    TuiDriver, assert_contains, assert_omits, build_lesson_source, build_question_page,
    read_repository_file, resolve_repository_path, run_in_directory,
};

/// A temporary home directory that contains a `lessons` directory.
struct TestHome(TempDir);

impl TestHome {
    fn with_lesson(lesson: &str) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        fs::create_dir(home.0.path().join("lessons")).unwrap();
        home.save_lesson(lesson);
        home
    }

    fn save_lesson(&self, lesson: &str) {
        fs::write(self.0.path().join("lessons/a.toml"), lesson).unwrap();
    }

    fn run_command(&self, arguments: &str, input: &str) -> String {
        let arguments: Vec<_> = arguments.split_whitespace().collect();
        run_in_directory(self.0.path(), &arguments, input).stdout
    }
}

fn find_camera_line(stdout: &str) -> &str {
    stdout
        .lines()
        .find(|line| line.starts_with("eye ("))
        .unwrap()
}

#[test]
fn separates_progress_of_file_and_built_in_lessons_with_same_id() {
    let quiz_source = read_repository_file("lessons/11-quiz.toml");
    let home = TestHome::with_lesson(&quiz_source);
    assert_contains(
        &home.run_command("quiz", &(":skip\n".repeat(8) + "\n")),
        "Score: 0 of 8",
    );
    assert_omits(&home.run_command("lessons/a.toml", ""), "Solution");
    // Logs from release 0.1.0 do not record the lesson's origin.
    let home = TestHome::with_lesson(
        &read_repository_file("tests/cases/lessons/held-quiz.toml").replace("\"ex\"", "\"quiz\""),
    );
    fs::copy(
        resolve_repository_path("tests/cases/progress-1.jsonl"),
        home.0.path().join("log"),
    )
    .unwrap();
    let stdout = home.run_command("lessons --progress log", "1\n");
    assert_contains(&stdout, "Type a vector");
    assert_omits(&stdout, "done");
}

#[test]
fn persists_hints_across_sessions() {
    let home = TestHome::with_lesson(&build_lesson_source(&build_question_page(CAMERA, &["w"])));
    home.run_command("lessons/a.toml", ":hint\n");
    let stdout = home.run_command("lessons/a.toml", "(2 2 -1)/3\n\n");
    assert_contains(&stdout, "Hint 1");
    assert_contains(&stdout, "correct, with help");
}

#[test]
fn persists_camera_entered_in_lesson_or_command_across_lessons() {
    let home = TestHome::with_lesson("");
    home.run_command("three-steps", "7 8 9 0 0 0 0 1 0\n");
    home.run_command("tools", "\n");
    assert_contains(&home.run_command("frame", ""), "eye (7, 8, 9)");
    home.run_command("rotation", ":camera 1 2 3 0 0 0 0 1 0\n");
    home.run_command("frame", "\n");
    assert_contains(&home.run_command("translation", ""), "eye (1, 2, 3)");
}

#[test]
fn keeps_saved_answer_for_reworded_option_only_with_was() {
    let lesson = read_repository_file("tests/cases/lessons/held-choice.toml");
    for (was_line, expected) in [
        ("was = ['Behnid the camera']", "You have answered 1 of 1"),
        ("", "You have answered 0 of 1"),
    ] {
        let home = TestHome::with_lesson(&lesson);
        home.run_command("lessons/a.toml", "1\n");
        let new_text = format!("'Behind the camera'\n{was_line}");
        home.save_lesson(&lesson.replace("\"Behnid the camera\"", &new_text));
        let stdout = home.run_command("lessons/a.toml", ":skip\n\n");
        assert_contains(&stdout, expected);
        assert_contains(&stdout, "Score: 1 of 1");
    }
}

#[test]
fn allows_answering_question_added_after_submission() {
    let lesson = read_repository_file("tests/cases/lessons/held-quiz.toml");
    let home = TestHome::with_lesson(&lesson);
    assert_contains(
        &home.run_command("lessons/a.toml", "(2 2 1)/3\n\n"),
        "Score: 1 of 1",
    );
    home.save_lesson(
        &(lesson + "[[page.question]]\nid = 'q2'\nask = 'How far?'\nanswer = 'norm(a) + 1'\n"),
    );
    assert_contains(&home.run_command("lessons", ""), "not submitted");
    let stdout = home.run_command("lessons/a.toml", "4\n\n");
    assert_omits(&stdout, "Solution");
    assert_contains(&stdout, "Score: 2 of 2");
}

#[test]
fn shows_same_score_on_home_and_lesson_after_edit() {
    let lesson = build_lesson_source(&build_question_page(CAMERA, &["w"]))
        .replace("step =", "id = 'p'\nstep =");
    for (old, new, expected_status, expected_score) in [
        (
            "answer = 'w'",
            "answer = 'u'",
            "1 of 1 right",
            "Score: 1 of 1",
        ),
        ("id = 'w'", "id = 'x'", "0 of 1 answered", "Score: 0 of 1"),
        ("[3, 3, 2]", "[3, 3, 4]", "1 of 1 right", "Score: 1 of 1"),
    ] {
        let home = TestHome::with_lesson(&lesson);
        home.run_command("lessons/a.toml", "(2 2 -1)/3\n\n");
        assert_contains(&home.run_command("lessons", ""), "1 of 1 right");
        home.save_lesson(&lesson.replace(old, new));
        let stdout = home.run_command("lessons", "1\n");
        assert_contains(&stdout, expected_status);
        assert_contains(&stdout, expected_score);
    }
}

#[test]
fn preserves_submission_against_concurrent_session() {
    let lesson_body = build_question_page(&format!("feedback = 'end'\n{CAMERA}"), &["w"]);
    let mut first_driver = TuiDriver::from_lesson(&lesson_body);
    let mut second_driver = first_driver.start_new_session(&TuiDriver::load_course(&lesson_body));
    second_driver.press_keys("Enter");
    first_driver
        .press_keys("(2 2 -1)/3|Enter|Enter")
        .assert_screen_contains("Score: 1 of 1");
    second_driver.press_keys("PgDn|PgUp|1 2 3|Enter|Enter");
    first_driver
        .start_new_session(&TuiDriver::load_course(&lesson_body))
        .assert_screen_contains("done, 1 of 1 right");
}

#[test]
fn keeps_camera_and_completion_status_per_seed() {
    let (home, fresh_home) = (TestHome::with_lesson(""), TestHome::with_lesson(""));
    let seed_1_stdout = home.run_command(
        "quiz --seed 1",
        &format!("1 2 3\n{}\n", ":skip\n".repeat(7)),
    );
    let seed_5_stdout = fresh_home.run_command("quiz --seed 5", "");
    for _ in 0..2 {
        assert_eq!(
            find_camera_line(&home.run_command("quiz --seed 5", "")),
            find_camera_line(&seed_5_stdout)
        );
    }
    assert_contains(&home.run_command("", ""), "done, 0 of 8 right");
    for arguments in ["quiz", "quiz --seed 1"] {
        let stdout = home.run_command(arguments, "");
        assert_eq!(find_camera_line(&stdout), find_camera_line(&seed_1_stdout));
        assert_contains(&stdout, "Solution");
    }
}

#[test]
fn refuses_to_append_to_file_that_is_not_progress_log() {
    let lesson = build_lesson_source("page.title = 'P'");
    let home = TestHome::with_lesson(&lesson);
    let output = run_in_directory(
        home.0.path(),
        &["quiz", "--progress", "lessons/a.toml"],
        "1 2 3\n",
    );
    assert_eq!(output.status, 2);
    assert_contains(&output.stderr, "not a progress log");
    assert_eq!(
        fs::read_to_string(home.0.path().join("lessons/a.toml")).unwrap(),
        lesson
    );
}

#[test]
fn replaces_hidden_answer_with_reference_to_its_question() {
    let format_next_page = |ask| {
        format!("[[page]]\ntitle = 'Next'\nquestion = {{ id = 'x', ask = '{ask}', answer = 't' }}")
    };
    for (ask, expected) in [
        (
            "With {{ w }}, go on.",
            "With (your answer to question 1), go on.",
        ),
        (
            "With {{ R }}, go on.",
            "With (worked out from your answer to question 1), go on.",
        ),
        (
            "With {{ w.x }}, go on.",
            "With (worked out from your answer to question 1), go on.",
        ),
    ] {
        let home = TestHome::with_lesson(&build_lesson_source(
            &(build_question_page(&format!("feedback = 'end'\n{CAMERA}"), &["w"])
                + &format_next_page(ask)),
        ));
        let stdout = home.run_command("lessons/a.toml", ":skip\n:skip\n");
        home.run_command("worksheet lessons/a.toml --out a.html", "");
        let worksheet_html = fs::read_to_string(home.0.path().join("a.html")).unwrap();
        for text in [stdout, worksheet_html] {
            assert_contains(&text, expected);
            assert_omits(&text, "2/3");
            assert_omits(&text, "<mfrac>");
        }
    }
}

#[test]
fn shows_given_values_and_hides_none_in_built_in_worksheet() {
    let format_question = |id| {
        format!("[[page.question]]\nid = '{id}'\nask = 'From {{{{ M }}}}?'\nanswer = '{id}'\n")
    };
    let home = TestHome::with_lesson(&build_lesson_source(&format!(
        "feedback = 'end'\n{CAMERA}\n[[page]]\ntitle = 'P'\n{}{}",
        format_question("u"),
        format_question("v")
    )));
    assert_omits(
        &home.run_command("lessons/a.toml", ":skip\n"),
        "your answer to",
    );
    home.run_command("worksheet --out a.html", "");
    let worksheet_html = fs::read_to_string(home.0.path().join("a.html")).unwrap();
    assert!(!worksheet_html.contains("= ?") && !worksheet_html.contains("<mi>?</mi>"));
}

#[test]
fn preserves_draft_answer_on_reload() {
    let lesson_body = build_question_page(CAMERA, &["w"]);
    let mut driver = TuiDriver::from_lesson(&lesson_body);
    driver.press_keys("2/3 2/");
    driver.app.tutor.reload_course(&TuiDriver::load_course(
        &lesson_body.replace("What is", "Find"),
    ));
    driver.ui.set_view(driver.app.tutor.build_view());
    driver
        .assert_screen_contains("Find w")
        .press_keys("3 -1/3|Enter")
        .assert_screen_contains("✓ Correct");
}

#[test]
fn does_not_mark_lesson_with_skipped_question_as_done() {
    let lesson = build_lesson_source(&build_question_page(CAMERA, &["a", "w"]));
    let home = TestHome::with_lesson(&lesson);
    home.run_command("lessons/a.toml", "2 2 -1\n\n:skip\n");
    assert_contains(&home.run_command("lessons", ""), "1 of 2 answered");
    home.run_command("lessons/a.toml", "(2 2 -1)/3\n\n");
    assert_contains(&home.run_command("lessons", ""), "done, 2 of 2 right");
}

#[test]
fn replaces_imprecise_answer_when_typing() {
    TuiDriver::from_lesson(&build_question_page(CAMERA, &["w"]))
        .press_keys("0.7 0.7 -0.3|Enter")
        .assert_screen_contains("did not count as a try")
        .press_keys("0.67 0.67 -0.33|Enter")
        .assert_screen_contains("✓ Correct");
}
