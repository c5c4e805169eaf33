//! Tests one case of each scoring rule through the command line.

use std::fs;

use super::{CORRECT_INPUT, ClassFixture, LESSON_BODY};
use crate::support::{assert_contains, assert_omits, build_lesson_source, read_repository_file};

const CHOICE_PAGE: &str = "[[page]]\ntitle = 'P'\nquestion = { id = 'c', ask = '?', shuffle = false, choice = [{ text = 'cross(w, up)' }, { text = 'up', correct = true }] }";
const CHAIN_LESSON: &str = "let = { k = 3, x = 'k + 2', y = '2 * x' }\n[[page]]\ntitle = 'P'\nquestion = [{ id = 'x', ask = '?', answer = 'x' }, { id = 'y', ask = '?', answer = 'y' }]";

impl ClassFixture {
    /// Runs the lesson on the log `in/s`, and returns the output.
    fn run_student(&self, input: &str) -> String {
        self.run_command(&["a.toml", "--progress=in/s"], input)
            .stdout
    }

    fn edit_lesson(&self, old: &str, new: &str) {
        let source = self.read_file("a.toml");
        assert!(source.contains(old));
        self.write_file("a.toml", &source.replace(old, new));
    }

    /// Asserts the only row of the CSV, and returns the printed report.
    #[track_caller]
    fn assert_score_row(&self, expected: &str) -> String {
        let report = self.run_report();
        assert_eq!(self.read_score_rows(), [expected], "{report}");
        report
    }

    fn write_hand_in(&self, log: &str, name: &str, output_path: &str) {
        let arguments = [
            "hand-in",
            "a.toml",
            "--progress",
            log,
            "--name",
            name,
            "--out",
            output_path,
        ];
        assert_eq!(self.run_command(&arguments, "").status, 0);
    }
}

#[test]
fn denies_points_for_solution_shown_before_restart() {
    for (header, first_run) in [
        ("", ":show\n\n:show\n\n"),
        ("feedback = 'end'", ":skip\n:skip\n\n"),
    ] {
        let fixture = ClassFixture::new(&format!("{header}\n{CHAIN_LESSON}"));
        fixture.run_student(&format!("{first_run}:restart\n"));
        let input = if header.is_empty() {
            "5\n\n10\n\n"
        } else {
            "5\n10\n\n"
        };
        let stdout = fixture.run_student(input);
        assert_contains(&stdout, "You have seen the solution for these numbers");
        assert_contains(&stdout, "Score: 0 of 2");
        assert_contains(
            &fixture.assert_score_row("s,0,2"),
            "after the solution was shown",
        );
    }
}

#[test]
fn awards_points_for_new_numbers_after_solution_for_old_numbers() {
    let fixture = ClassFixture::new(CHAIN_LESSON);
    fixture.run_student(":show\n");
    fixture.edit_lesson("k = 3", "k = 4");
    fixture.run_student("6\n");
    fixture.assert_score_row("s,1,2");
}

#[test]
fn counts_only_last_held_guess_across_restarts() {
    let fixture = ClassFixture::new(&format!("feedback = 'end'\n{CHOICE_PAGE}"));
    fixture.run_student("2\n:home\n:restart 1\n1\n");
    fixture.assert_score_row("s,0,1");
}

#[test]
fn keeps_held_answer_that_is_repeated_after_restart() {
    let fixture = ClassFixture::new(&format!("feedback = 'end'\n{CHAIN_LESSON}"));
    fixture.run_student("5\n10\n:home\n:restart 1\n5\n");
    assert_contains(&fixture.assert_score_row("s,2,2"), "started again");
}

#[test]
fn denies_follow_through_for_copied_answers_submitted_after_edit() {
    let fixture = ClassFixture::new(&format!("feedback = 'end'\n{CHAIN_LESSON}"));
    fixture.run_student(":skip\n:skip\n\n:restart\n5\n10\n");
    fixture.edit_lesson("k = 3", "k = 4");
    assert_contains(&fixture.run_student(":skip\n:skip\n\n"), "Score: 0 of 2");
    fixture.assert_score_row("s,0,2");
}

#[test]
fn restores_points_when_camera_is_changed_back() {
    let fixture = ClassFixture::new(&LESSON_BODY.replace(", locked = true", ""));
    fixture
        .run_student("2/3 2/3 1/3\n:camera 0 0 5 0 0 0 0 1 0\n1 0 0\n:camera 3 3 4 1 1 3 0 1 0\n");
    fixture.assert_score_row("s,1,3");
}

#[test]
fn keeps_points_and_asks_again_after_constant_changes() {
    for header in ["", "feedback = 'end'"] {
        let fixture = ClassFixture::new(&format!("{header}\n{CHAIN_LESSON}"));
        fixture.run_student("5\n");
        fixture.edit_lesson("k = 3", "k = 4");
        let stdout = fixture.run_student("");
        assert_contains(&stdout, "changed since you answered 1 of its questions");
        assert_omits(&stdout, "Not right");
        assert_contains(
            &fixture.assert_score_row("s,1,2"),
            "the better grade counts: x",
        );
    }
}

#[test]
fn keeps_follow_through_after_feedback_mode_changes() {
    let fixture = ClassFixture::new(&format!("feedback = 'end'\n{CHAIN_LESSON}"));
    fixture.run_student("7\n14\n\n");
    fixture.edit_lesson("feedback = 'end'", "");
    fixture.assert_score_row("s,1,2");
}

#[test]
fn does_not_match_replaced_option_by_similarity() {
    let fixture = ClassFixture::new(CHOICE_PAGE);
    fixture.run_student("1\n");
    fixture.edit_lesson("'up', correct = true", "'up'");
    fixture.edit_lesson("'cross(w, up)'", "'cross(up, w)', correct = true");
    fixture.assert_score_row("s,0,1");
    fixture.edit_lesson("'cross(up, w)'", "'cross(up, w)', was = ['cross(w, up)']");
    fixture.assert_score_row("s,1,1");
}

#[test]
fn warns_before_hint_shows_solution() {
    let fixture = ClassFixture::new(CHOICE_PAGE);
    let stdout = fixture.run_student(":hint\n2\n\n");
    assert_contains(&stdout, "Asking again shows the solution");
    assert_contains(&stdout, "Score: 1 of 1");
}

#[test]
fn leaves_cell_blank_and_names_both_ids_after_lesson_id_changes() {
    let fixture = ClassFixture::new(LESSON_BODY);
    fixture.run_student(CORRECT_INPUT);
    fixture.edit_lesson("id = 'test'", "id = 'renamed'");
    let report = fixture.assert_score_row("s,,3");
    assert_contains(&report, "answers to an unknown lesson test");
    assert_contains(&report, "Nobody answered renamed.");
}

#[test]
fn reads_utf16_hand_in_and_escapes_formulas_after_semicolons() {
    let fixture = ClassFixture::new(LESSON_BODY);
    fixture.run_lesson("log", CORRECT_INPUT);
    fixture.write_hand_in("log", "＝Ann;=1+1; ＠x", "out");
    let text = format!("\u{feff}{}", fixture.read_file("out").replace('\n', "\r\n"));
    for encode_unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<_> = text.encode_utf16().flat_map(encode_unit).collect();
        let path = fixture.0.path().join("in/s");
        fs::write(&path, &bytes).unwrap();
        fixture.assert_score_row("'＝Ann;'=1+1;' ＠x,3,3");
        assert_contains(&fixture.run_student("\n\n"), "the file is UTF-16");
        assert_eq!(fs::read(path).unwrap(), bytes);
    }
}

#[test]
fn separates_students_who_share_only_a_name() {
    let fixture = ClassFixture::new(LESSON_BODY);
    fs::create_dir(fixture.0.path().join("both")).unwrap();
    for id in ["one", "two"] {
        let source = build_lesson_source(LESSON_BODY).replacen("test", id, 1);
        fixture.write_file("a.toml", &source);
        fixture.write_file(&format!("both/{id}.toml"), &source);
        fixture.run_lesson(id, CORRECT_INPUT);
        fixture.write_hand_in(id, "A", &format!("in/{id}"));
    }
    let report = fixture.run_command(&["report", "in", "--lessons=both", "--csv=out.csv"], "");
    assert_contains(&report.stdout, "they may be two people");
    assert_eq!(fixture.read_score_rows(), ["A,3,3,,3", "A (two),,3,3,3"]);
}

/// The log was written by release 0.2.0 on `scoring.toml`. Never regenerate it; add another.
#[test]
fn regrades_log_from_second_release() {
    let fixture = ClassFixture::new("");
    fixture.write_file(
        "a.toml",
        &read_repository_file("tests/cases/lessons/scoring.toml"),
    );
    fixture.write_file(
        "in/s",
        &read_repository_file("tests/cases/progress-0.2.0.jsonl"),
    );
    // Release 0.2.0 gave 15 points, 8 of them for a solution that was copied after a restart.
    let report = fixture.assert_score_row("s,7,15");
    assert_contains(
        &report,
        "after the solution was shown earn no points: length",
    );
    assert_omits(&report, "could not be read");
    let stdout = fixture.run_student(":skip\n".repeat(4).as_str());
    assert_contains(&stdout, "Score: 7 of 15");
    assert_omits(&stdout, "has changed");
    let home = fixture.run_command(&["--progress=in/s"], "").stdout;
    assert_contains(&home, "done, 0 of 8 right");

    fixture.edit_lesson("k = 3", "k = 4");
    assert_contains(
        &fixture.assert_score_row("s,5,15"),
        "earn nothing in this version of scoring: twice",
    );
}

#[test]
fn keeps_follow_through_of_unsubmitted_quiz_after_formula_edit() {
    for input in ["21\n42\n", ":skip\n42\n:back\n21\n"] {
        let fixture = ClassFixture::new(&format!("feedback = 'end'\n{CHAIN_LESSON}"));
        fixture.run_student(input);
        fixture.assert_score_row("s,1,2");
        fixture.edit_lesson("2 * x", "3 * x");
        fixture.assert_score_row("s,1,2");
    }
}

#[test]
fn attributes_no_mistake_to_correct_answer_of_submitted_quiz() {
    let page = "feedback = 'end'\ncamera = { eye = [3, 3, 4], center = [1, 1, 3] }\n[[page]]\ntitle = 'P'\n\
        question = [{ id = 'w', ask = '?', answer = 'w' }, { id = 'u', ask = '?', answer = 'u' }]";
    // Only `eye-plus-center` gives this u, and it would also change w.
    for (w, is_blamed) in [(":skip", true), ("2/3 2/3 1/3", false)] {
        let fixture = ClassFixture::new(page);
        let stdout = fixture.run_student(&format!("{w}\n0.868 0 -0.496\n\n"));
        assert_eq!(
            stdout.contains("One possible cause: You added"),
            is_blamed,
            "{stdout}"
        );
        assert_eq!(fixture.run_report().contains("added"), is_blamed);
    }
}
