//! Tests grades after a lesson's answer key, camera or seed changes.

use super::{CORRECT_INPUT, ClassFixture, LESSON_BODY};
use crate::support::{assert_contains, assert_omits, build_lesson_source};

#[test]
fn restores_credit_after_answer_key_correction() {
    let format_lesson = |answer, is_first_correct: bool| {
        format!(
            "camera = {{ center = [1, 1, 3] }}\n[[page]]\ntitle = 'P'\nquestion = [\
             {{ id = 'a', ask = 'What is `a`?', answer = '{answer}', points = 2 }}, \
             {{ id = 'c', ask = 'Which?', shuffle = false, choice = [\
             {{ text = 'one', correct = {is_first_correct} }}, {{ text = 'two', correct = {} }}] }}]",
            !is_first_correct
        )
    };
    let fixture = ClassFixture::new(&format_lesson("-a", false));
    fixture.run_lesson("in/gave-up.jsonl", "9 9 9\n2 2 1\n:show\n\n1\n:show\n\n");
    fixture.run_lesson("in/guessed.jsonl", "2 2 1\n-2 -2 -1\n\n1\n2\n\n");
    fixture.run_lesson("in/old-key.jsonl", "9 9 9\n-2 -2 -1\n\n2\n\n");
    fixture.run_lesson("in/wrong.jsonl", "9 9 9\n:skip\n:skip\n");
    fixture.write_file("a.toml", &build_lesson_source(&format_lesson("a", true)));
    assert_contains(
        &fixture.run_report(),
        "stored as incorrect, but correct for this version of test, and counted: a, c",
    );
    assert_eq!(
        fixture.read_score_rows(),
        ["gave-up,3,3", "guessed,3,3", "old-key,3,3", "wrong,0,3"]
    );
    let output = fixture.run_command(&["a.toml", "--progress", "in/gave-up.jsonl"], "\n\n");
    assert_contains(
        &output.stdout,
        "Score: 3 of 3 points (1 of 2 questions at the first try",
    );
}

#[test]
fn notifies_student_and_instructor_of_changed_lesson_values() {
    let unlocked = LESSON_BODY.replace(", locked = true", "");
    let fixture = ClassFixture::new(&unlocked);
    fixture.run_lesson("in/early.jsonl", CORRECT_INPUT);
    let reopen_lesson = || {
        fixture
            .run_command(&["a.toml", "--progress", "in/early.jsonl"], "")
            .stdout
    };
    assert_omits(&(reopen_lesson() + &fixture.run_report()), "was edited");
    assert_omits(&reopen_lesson(), "has changed");
    fixture.write_file(
        "a.toml",
        &build_lesson_source(&unlocked.replace("[1, 1, 3]", "[1, 2, 3]")),
    );
    assert_contains(
        &reopen_lesson(),
        "lesson has changed since you answered 2 of its questions",
    );
    assert_contains(&fixture.run_report(), "answered before test was edited");
}

#[test]
fn keeps_unrepeated_answers_when_edit_reopens_quiz() {
    let quiz = format!(
        "feedback = 'end'\n{}",
        LESSON_BODY.replace(", locked = true", "")
    );
    let fixture = ClassFixture::new(&quiz);
    let answers = "2/3 2/3 1/3\n0.447 0 -0.894\n\n";
    for log in ["in/blank.jsonl", "in/redone.jsonl"] {
        fixture.run_lesson(log, answers);
    }
    fixture.write_file(
        "a.toml",
        &build_lesson_source(&quiz.replace("[1, 1, 3]", "[2, 1, 2]")),
    );
    let resumed = fixture.run_command(
        &[".", "--progress", "in/blank.jsonl"],
        "1\n:skip\n:skip\n\n",
    );
    assert_contains(&resumed.stdout, "Question 1 of 2");
    fixture.run_lesson("in/redone.jsonl", "1/3 2/3 2/3\n0 0 1\n\n");
    let report = fixture.run_report();
    assert_eq!(fixture.read_score_rows(), ["blank,3,3", "redone,3,3"]);
    assert_contains(&report, "the better grade counts: u, w (2 files)");
}

#[test]
fn preserves_points_when_lesson_is_opened_with_other_seed() {
    let fixture = ClassFixture::new(&format!(
        "{LESSON_BODY}\n[[page]]\ntitle = 'Q'\ncamera.random = 'roots'\n\
         question = {{ id = 'n', ask = 'Its length?', answer = 'norm(w)', points = 4 }}"
    ));
    let run_with_seed = |log, seed, input: &str| {
        fixture.run_command(&["a.toml", "--progress", log, "--seed", seed], input)
    };
    run_with_seed("in/mixed.jsonl", "1", CORRECT_INPUT);
    run_with_seed("in/mixed.jsonl", "7", "\n\n1\n");
    run_with_seed("in/worse.jsonl", "1", &format!("{CORRECT_INPUT}\n1\n"));
    run_with_seed("in/worse.jsonl", "7", "\n\n5\n");
    fixture.run_report();
    assert_eq!(fixture.read_score_rows(), ["mixed,7,7", "worse,7,7"]);
}

#[test]
fn keeps_camera_of_lesson_file_after_camera_is_entered_in_explore() {
    let fixture = ClassFixture::new(&LESSON_BODY.replace(", locked = true", ""));
    let open_lesson = || {
        fixture
            .run_command(&["a.toml", "--progress", "own.jsonl"], "")
            .stdout
    };
    fixture.run_command(
        &[".", "--progress", "own.jsonl"],
        "3\n:camera 1 0 5 0 0 0 0 1 0\n",
    );
    assert_contains(&fixture.read_file("own.jsonl"), "(1, 0, 5)");
    assert_contains(&open_lesson(), "eye (3, 3, 4) center (1, 1, 3)");
}

#[test]
fn reports_answers_on_custom_camera() {
    let fixture = ClassFixture::new(&LESSON_BODY.replace(", locked = true", ""));
    fixture.run_lesson("in/easy", ":camera 0 0 5 0 0 0 0 1 0\n0 0 1\n");
    fixture.run_command(
        &[
            "a.toml",
            "--progress=in/same",
            "--eye=3,3,4",
            "--center=1,1,3",
        ],
        CORRECT_INPUT,
    );
    let report = fixture.run_report();
    assert_contains(&report, "easy test was answered on a custom camera");
    assert_omits(&report, "easy, same");
}

#[test]
fn denies_credit_when_log_alters_locked_camera() {
    let fixture = ClassFixture::new(&LESSON_BODY.replace("center =", "eye = [3, 3, 4], center ="));
    fixture.run_lesson("log", "0 0 1\n");
    fixture.write_file(
        "in/easy.jsonl",
        &fixture.read_file("log").replace("(3, 3, 4)", "(1, 1, 4)"),
    );
    assert_contains(&fixture.run_report(), "another version");
    assert_eq!(fixture.read_score_rows(), ["easy,0,3"]);
}

#[test]
fn omits_mistakes_in_answers_to_earlier_version_of_question() {
    let fixture = ClassFixture::new(LESSON_BODY);
    fixture.run_lesson("in/early.jsonl", "-2/3 -2/3 -1/3\n");
    assert_contains(&fixture.run_report(), "1 of 1 ");
    let edited = LESSON_BODY.replace("answer = 'w'", "answer = 'v'");
    fixture.write_file("a.toml", &build_lesson_source(&edited));
    assert_omits(&fixture.run_report(), "1 of 1 ");
}

#[test]
fn reports_warning_first_if_no_file_has_answers_to_lessons() {
    let fixture = ClassFixture::new(LESSON_BODY);
    fixture.run_lesson("in/early.jsonl", CORRECT_INPUT);
    let report = fixture.run_command(&["report", "in"], "").stdout;
    assert_contains(&report, "--lessons");
    assert!(report.starts_with("Files to look at"), "{report}");
}
