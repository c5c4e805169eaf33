//! Tests that progress is persisted, restored, and recovered after corruption or a crash.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use lookat_tutor::{Course, Log, Origin, SeededRng};
use serde_json::Value as Json;

use crate::support::{
    CONVENTIONS, TuiDriver, assert_contains, build_lesson_source, build_question_page,
    read_repository_file, resolve_repository_path, run_cli, run_in_directory,
};

#[test]
fn restores_page_and_camera_and_allows_restart() {
    let mut driver = TuiDriver::new();
    driver
        .press_keys("Enter|7 8 9|Esc")
        .repeat_keys("PgDn", 5)
        .press_keys("2 2 -1|Enter|PgUp");
    let mut resumed = driver.start_new_session(&Course::load_built_in(&CONVENTIONS));
    resumed
        .assert_screen_contains("at page 5 of 14")
        .press_keys("Enter")
        .assert_screen_contains("eye (7, 8, 9)")
        .advance_with_enter(1)
        .assert_screen_contains("You did not normalize w");
    resumed
        .press_keys("Esc|Esc|R")
        .assert_screen_contains("Ask again")
        .press_keys("R")
        .assert_screen_contains("page 1 of 14")
        .repeat_keys("PgDn", 5)
        .assert_screen_omits("Not right");
}

#[test]
fn preserves_grades_after_lesson_edit() {
    let format_choice_page = |options| {
        format!(
            "[[page]]\ntitle = 'C'\n[[page.question]]\nid = 'c'\nask = '?'\nshuffle = false\nchoice = [{options}]\n"
        )
    };
    let [yes, no] = ["{ text = 'Yes', correct = true }", "{ text = 'No' }"];
    let mut driver = TuiDriver::from_lesson(
        &(build_question_page("camera.random = 'roots'", &["norm(w)"])
            + &format_choice_page(format!("{yes}, {no}"))),
    );
    driver.press_keys("1|Enter|Enter|1|Enter");
    let edited = build_question_page(
        &format!(
            "camera.random = 'roots'\n{}",
            format_choice_page(format!("{no}, {yes}"))
        ),
        &["M", "norm(w)"],
    );
    let mut resumed = driver.start_new_session(&TuiDriver::load_course(&edited));
    resumed
        .press_keys("Enter")
        .assert_screen_contains("page 1 of 2")
        .assert_screen_contains("✓ 2. Yes")
        .press_keys("PgDn|PgDn")
        .assert_screen_contains("Score: 2 of 3");
}

#[test]
fn regrades_stored_answer_after_key_correction() {
    let format_page = |answer| {
        format!("page = {{ title = 'P', question = {{ id = 'q', ask = '?', answer = {answer} }} }}")
    };
    let mut driver = TuiDriver::from_lesson(&format_page(5));
    driver
        .press_keys("4|Enter")
        .assert_screen_contains("Not right");
    driver
        .start_new_session(&TuiDriver::load_course(&format_page(4)))
        .press_keys("Enter")
        .assert_screen_contains("✓ Correct")
        .press_keys("Enter")
        .assert_screen_contains("Score: 1 of 1");
}

#[test]
fn preserves_bug_question_credit_across_seeds() {
    let directory = tempfile::tempdir().unwrap();
    let lesson = "camera = { eye = [3, 3, 2], center = [1, 1, 3], up = [2, 4, 0] }\npage = { title = 'P', question = { id = 'q', ask = '?', bug = 'w' } }";
    fs::write(directory.path().join("a.toml"), build_lesson_source(lesson)).unwrap();
    let run_lesson = |seed: &str, input| {
        run_in_directory(directory.path(), &["a.toml", "--seed", seed], input).stdout
    };
    assert_contains(&run_lesson("0", "1\n2\n3\n4\n"), "✓ Correct");
    for seed in ["1", "2", "3", "4", "5"] {
        assert_contains(&run_lesson(seed, ":skip\n"), "Score: 1 of 1");
    }
}

#[test]
fn persists_unsubmitted_quiz_answers() {
    let lesson_body =
        build_question_page("feedback = 'end'\ncamera.random = 'roots'", &["norm(w)"]);
    let mut driver = TuiDriver::from_lesson(&lesson_body);
    driver.press_keys("1|Enter");
    driver
        .start_new_session(&TuiDriver::load_course(&lesson_body))
        .press_keys("Enter|Enter")
        .assert_screen_contains("Score: 1 of 1");
}

#[test]
fn skips_only_truncated_or_unrecognized_log_lines() {
    let mut driver = TuiDriver::new();
    driver.press_keys("Enter").repeat_keys("PgDn", 3);
    let mut corrupted_log = b"\xff not json\n{\"format\":2}\n".to_vec();
    corrupted_log.extend(
        fs::read(driver.get_log_path())
            .unwrap()
            .iter()
            .chain(b"{\"format\":1,\"ev"),
    );
    fs::write(driver.get_log_path(), &corrupted_log).unwrap();
    driver
        .start_new_session(&Course::load_built_in(&CONVENTIONS))
        .assert_screen_contains("3 lines, from line 1 on")
        .assert_screen_contains("at page 4")
        .advance_with_enter(2);
    assert!(
        fs::read(driver.get_log_path())
            .unwrap()
            .starts_with(&corrupted_log)
    );
    driver
        .start_new_session(&Course::load_built_in(&CONVENTIONS))
        .assert_screen_contains("3 lines")
        .assert_screen_contains("at page 5");
}

#[test]
fn warns_and_continues_when_log_is_unwritable() {
    let output = run_cli(&["three-steps", "--progress", "."], "\n\n");
    assert_contains(&output.stdout, "Progress could not be saved");
    assert_contains(&output.stdout, "page 2 of 14");
}

#[test]
fn hands_in_unsaved_answers_and_saves_them_when_log_is_writable() {
    let mut driver = TuiDriver::from_lesson(
        &build_question_page("let = { p = 1, q = 2 }", &["p", "q"]).replace("step = 'frame'", ""),
    );
    driver.press_keys("1|Enter|Enter");
    // A directory at the log's path makes every append fail, and hides the saved answer too.
    let log_path = driver.get_log_path();
    fs::remove_file(&log_path).unwrap();
    fs::create_dir(&log_path).unwrap();
    driver
        .press_keys("2|Enter")
        .assert_screen_contains("Progress could not be saved")
        .press_keys("Enter|Enter")
        .open_entry_by_title("Hand in")
        .press_keys("A|Enter");
    let hand_in = fs::read_to_string(log_path.with_file_name("hand-in-A.jsonl")).unwrap();
    assert_eq!(hand_in.matches("\"verdict\":\"correct\"").count(), 2);
    fs::remove_dir(&log_path).unwrap();
    driver.press_keys("Up");
    assert_eq!(driver.read_attempts()[0]["answer"], "2");
}

/// The fixture was written by release 0.1.0. Never regenerate it; add a new fixture instead.
#[test]
fn preserves_credit_for_choices_logged_by_first_release() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(
        directory.path().join("old.jsonl"),
        read_repository_file("tests/cases/progress-1-choices.jsonl"),
    )
    .unwrap();
    let report = run_in_directory(directory.path(), &["report", "."], "").stdout;
    assert_eq!(
        report.matches("100% (1 of 1)").count(),
        read_repository_file("tests/cases/progress-1-choices.jsonl")
            .lines()
            .count(),
        "{report}"
    );
}

#[test]
fn loads_format_1_log_without_skipping_lines() {
    let path = resolve_repository_path("tests/cases/progress-1.jsonl");
    let (progress, skipped) = Log::new(path.clone())
        .read_progress(Origin::BuiltIn)
        .unwrap();
    assert_eq!(skipped, [0; 0]);
    assert_eq!(progress.get_streak("vectors"), 0);
    assert!(progress.get_last_miss("tools", "cross").is_some());
    let directory = tempfile::tempdir().unwrap();
    fs::copy(path, directory.path().join("log")).unwrap();
    let stdout = run_in_directory(
        directory.path(),
        &["--progress", "log"],
        "1\n:back\n:skip\n:back\n:skip\n",
    )
    .stdout;
    for expected in [
        "● at page 6 of 14",
        "✓ done, 0 of 8 right",
        "Question 3 of 3",
        "eye (7, 8, 9)",
    ] {
        assert_contains(&stdout, expected);
    }
}

/// Spawns a tutor and writes 2,000 incorrect answers to its stdin: the integers from
/// `first_answer`.
fn spawn_tutor_with_answers(directory: &Path, first_answer: u32) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lookat-tutor"));
    command
        .current_dir(directory)
        .args(["a.toml", "--progress", "log.jsonl"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let answers: Vec<_> = (first_answer..first_answer + 2000)
        .map(|answer| format!("{answer}\n"))
        .collect();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(answers.concat().as_bytes())
        .unwrap();
    child
}

#[test]
fn retains_graded_answers_when_concurrent_tutors_are_killed() {
    let mut rng = SeededRng::new(3);
    let mut graded_count = 0;
    for _ in 0..50 {
        let directory = tempfile::tempdir().unwrap();
        fs::write(
            directory.path().join("a.toml"),
            build_lesson_source(&build_question_page("camera = {}", &["-1"])),
        )
        .unwrap();
        let mut children =
            [1, 5001].map(|first_answer| spawn_tutor_with_answers(directory.path(), first_answer));
        let mut outputs = children.each_mut().map(|child| {
            BufReader::new(child.stdout.take().unwrap())
                .split(b'\n')
                .map_while(Result::ok)
        });
        for (child, output) in children.iter_mut().zip(&mut outputs) {
            output.next();
            thread::sleep(Duration::from_micros(rng.sample_index(15_000) as u64));
            child.kill().unwrap();
            child.wait().unwrap();
        }
        // An answer is echoed on the same line as its grade; a line truncated by the kill has no
        // grade.
        let parse_echoed_answer = |line: Vec<u8>| {
            Some(
                String::from_utf8(line)
                    .ok()?
                    .strip_prefix("Your answer › ")?
                    .split_once(' ')?
                    .0
                    .to_owned(),
            )
        };
        let graded_answers: Vec<_> = outputs
            .into_iter()
            .flatten()
            .filter_map(parse_echoed_answer)
            .collect();
        let log = fs::read_to_string(directory.path().join("log.jsonl")).unwrap();
        let lines: Vec<Json> = log
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect();
        for answer in &graded_answers {
            assert!(
                lines
                    .iter()
                    .any(|line| line["event"]["attempt"]["answer"] == *answer),
                "graded answer {answer} is missing from the log"
            );
        }
        assert_eq!(
            run_in_directory(directory.path(), &["a.toml", "--progress", "log.jsonl"], "").status,
            0
        );
        graded_count += graded_answers.len();
    }
    println!("answers graded before the kills: {graded_count}");
    assert!(graded_count > 0);
}
