//! Tests `hand-in` and the class report that `report` builds from progress logs.

mod histories;
mod regrading;
mod scoring;

use std::fs;

use tempfile::TempDir;

use crate::support::{
    CliOutput, assert_contains, assert_omits, build_lesson_source, read_repository_file,
    run_in_directory,
};

const  LESSON_BODY: &str = "camera = { center = [1, 1, 3], locked = true }
[[page]]
title = 'P'
question = [{ id = 'w', ask = 'What is `w`?', answer = 'w' }, { id = 'u', ask = 'What is `u`?', answer = 'u', points = 2 }]";
const CORRECT_INPUT: &str = "2/3 2/3 1/3\n\n0.447 0 -0.894\n";

struct ClassFixture(TempDir);

impl ClassFixture {
    fn new(lesson: &str) -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        fs::create_dir(fixture.0.path().join("in")).unwrap();
        fixture.write_file("a.toml", &build_lesson_source(lesson));
        fixture
    }

    fn write_file(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run_command(&self, arguments: &[&str], input: &str) -> CliOutput {
        run_in_directory(self.0.path(), arguments, input)
    }

    fn run_lesson(&self, log: &str, input: &str) {
        self.run_command(&["a.toml", "--progress", log], input);
    }

    fn run_report(&self) -> String {
        let output = self.run_command(
            &[
                "report",
                "in",
                "--lessons",
                "a.toml",
                "--csv",
                "out.csv",
                "--html",
                "out.html",
            ],
            "",
        );
        assert_eq!(output.status, 0, "{}", output.stderr);
        output.stdout
    }

    fn read_score_rows(&self) -> Vec<String> {
        self.read_file("out.csv")
            .lines()
            .skip(1)
            .map(Into::into)
            .collect()
    }
}

#[test]
fn lists_common_mistakes_first_in_report() {
    let fixture = ClassFixture::new(LESSON_BODY);
    fixture.run_lesson("in/first.jsonl", CORRECT_INPUT);
    fixture.run_lesson(
        "in/second.jsonl",
        &format!("-2/3 -2/3 -1/3\n-0.67 -0.67 -0.33\n{CORRECT_INPUT}"),
    );
    fixture.run_lesson("own.jsonl", "-2/3 -2/3 -1/3\n2/3 2/3 1/3\n\n:show\n");
    assert_eq!(
        fixture
            .run_command(
                &[
                    "hand-in",
                    "a.toml",
                    "--out",
                    "in/x.jsonl",
                    "--name",
                    "Zoë, 三",
                    "--progress",
                    "own.jsonl"
                ],
                ""
            )
            .status,
        0
    );
    let report = fixture.run_report();
    let offsets = [
        "2 of 3 w runs from the eye to center",
        "2 of 3 working out a",
        "33% (1 of 3) w",
        "67% (2 of 3) u",
        "Zoë, 三 1 of 3",
    ]
    .map(|expected| {
        report
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .find(expected)
            .unwrap_or_else(|| panic!("{expected} in {report}"))
    });
    assert!(offsets.is_sorted());
    assert!(
        fixture
            .read_file("out.csv")
            .starts_with("\u{feff}student,test,test max\r\n")
    );
    assert_eq!(
        fixture.read_score_rows(),
        ["first,3,3", "second,3,3", "\"Zoë, 三\",1,3"]
    );
    assert_contains(&fixture.read_file("out.html"), "<svg");
    fixture.run_report();
}

#[test]
fn ignores_stored_verdicts_when_scoring() {
    let fixture = ClassFixture::new(LESSON_BODY);
    fixture.run_lesson("log", "1 0 0\n:skip\n0 1 0\n");
    let forged = fixture
        .read_file("log")
        .replace("\"wrong\"", "\"correct\"")
        .replace("\"diagnosed\"", "\"correct\"");
    fixture.write_file(
        "in/marks.jsonl",
        &forged.replace("\"answer\":\"0 1 0", "\"answer\":\"garbage"),
    );
    fixture.run_lesson("easy", "0 0 1\n");
    fixture.write_file(
        "in/camera.jsonl",
        &fixture.read_file("easy").replace("(3, 3, 4)", "(1, 1, 4)"),
    );
    let report = fixture.run_report();
    assert_eq!(fixture.read_score_rows()[1], "marks,0,3");
    assert_contains(&report, "stored as correct");
}

#[test]
fn reports_and_skips_only_invalid_files() {
    let fixture = ClassFixture::new(&LESSON_BODY.replace("'u', ask", "'old', ask"));
    fixture.run_lesson("in/stale.jsonl", CORRECT_INPUT);
    fixture.write_file("a.toml", &build_lesson_source(LESSON_BODY));
    fixture.run_lesson("in/good.jsonl", CORRECT_INPUT);
    fixture.write_file("in/good (1).jsonl", &fixture.read_file("in/good.jsonl"));
    fixture.write_file("in/essay.docx", "PK\u{3}\u{4}");
    fixture.write_file("in/empty.jsonl", "");
    let report = fixture.run_report();
    for expected in [
        "essay.docx left out: it is not a progress log",
        "good (1).jsonl left out: it is a duplicate of good.jsonl",
        "stale.jsonl answers to another version",
        "empty.jsonl left out",
    ] {
        assert_contains(&report, expected);
    }
    assert_eq!(fixture.read_score_rows(), ["good,3,3", "stale,1,3"]);
}

#[test]
fn escapes_student_name_in_terminal_csv_and_html() {
    let fixture = ClassFixture::new(LESSON_BODY);
    fixture.run_lesson("log", CORRECT_INPUT);
    fixture.run_command(
        &[
            "hand-in",
            "a.toml",
            "--out",
            "in/x",
            "--progress",
            "log",
            "--name",
            "=1+1<script>\u{1b}[31m",
        ],
        "",
    );
    assert_omits(&fixture.run_report(), "\u{1b}");
    assert!(fixture.read_score_rows()[0].starts_with("'=1+1"));
    assert_omits(&fixture.read_file("out.html"), "<script>");
}

#[test]
fn reports_same_score_as_tutor_for_randomized_deferred_quiz() {
    let pages = "page = { title = 'P', question = [{ id = 'a', ask = '?', answer = 'a' }, { id = 'w', ask = '?', answer = 'w' }, { id = 'k', ask = '{{ k }}?', answer = 'k - k' }] }";
    let fixture = ClassFixture::new(&format!(
        "feedback = 'end'\ncamera.random = 'roots'\nlet.k = 'pick(1, 99)'\n{pages}"
    ));
    let stdout = fixture
        .run_command(
            &["a.toml", "--progress", "in/one"],
            "0 30 40\n0 3/5 4/5\n0\n\n",
        )
        .stdout;
    assert_contains(&stdout, "Score: 2 of 3");
    fixture.run_report();
    assert_eq!(fixture.read_score_rows(), ["one,2,3"]);
}

#[test]
fn reports_logs_from_first_release() {
    let fixture = ClassFixture::new(LESSON_BODY);
    fixture.write_file(
        "in/old.jsonl",
        &read_repository_file("tests/cases/progress-1.jsonl"),
    );
    let report = fixture.run_command(&["report", "in"], "").stdout;
    assert_contains(&report, "Right at the first try");
    for warning in ["left out", "could not be read", "version of"] {
        assert_omits(&report, warning);
    }
}

#[test]
fn exports_only_selected_lessons_without_overwriting_logs() {
    let fixture = ClassFixture::new(LESSON_BODY);
    fixture.run_lesson("log", CORRECT_INPUT);
    fixture.run_command(&["solve", "--eye", "1,2,3", "--progress", "log"], "1 2 3\n");
    let run_hand_in = |output_path| {
        fixture
            .run_command(
                &[
                    "hand-in",
                    "a.toml",
                    "--progress",
                    "log",
                    "--out",
                    output_path,
                ],
                "",
            )
            .status
    };
    fixture.write_file("other", &fixture.read_file("log"));
    assert_eq!(
        ["log", "other", "a.toml", "in/me", "in/me"].map(run_hand_in),
        [2, 2, 2, 0, 0]
    );
    assert_omits(&fixture.read_file("in/me"), "solve");
    assert_contains(
        &fixture
            .run_command(&["a.toml", "--progress", "log"], ":home\n5\nA/B\n")
            .stdout,
        "Send it to your instructor",
    );
    assert_contains(&fixture.read_file("hand-in-A-B.jsonl"), "\"name\":\"A/B\"");
}

#[test]
fn reports_same_mistake_as_student_feedback() {
    let fixture = ClassFixture::new(LESSON_BODY);
    // A reversed `w` would also give this `u`, but the student's `w` is correct.
    fixture.run_lesson("in/one", "2/3 2/3 1/3\n\n-0.45 0 0.89\n");
    let report = fixture.run_report();
    assert_contains(&report, "1 of 1 working out b × w");
    assert_omits(&report, "w runs from the eye");
}

#[test]
fn merges_one_students_files_for_different_lessons() {
    let fixture = ClassFixture::new(LESSON_BODY);
    fs::create_dir(fixture.0.path().join("both")).unwrap();
    for id in ["one", "two"] {
        let (lesson, output_path) = (format!("both/{id}.toml"), format!("in/{id}"));
        fixture.write_file(
            &lesson,
            &fixture.read_file("a.toml").replacen("test", id, 1),
        );
        fixture.run_command(&[&lesson, "--progress=log"], CORRECT_INPUT);
        fixture.run_command(
            &[
                "hand-in",
                &lesson,
                "--progress=log",
                "--name=A",
                "--out",
                &output_path,
            ],
            "",
        );
    }
    let report = fixture.run_command(&["report", "in", "--lessons=both", "--csv=out.csv"], "");
    assert_contains(&report.stdout, "two counted together with one");
    assert_eq!(fixture.read_score_rows(), ["A,3,3,3,3"]);
}

#[test]
fn separates_students_with_same_name_and_supersedes_earlier_submission() {
    let fixture = ClassFixture::new(LESSON_BODY);
    for (log, input, output_path) in [
        ("x", "2/3 2/3 1/3\n", "in/early"),
        ("x", "0.447 0 -0.894\n", "in/late"),
        ("y", "1 0 0\n", "in/other"),
    ] {
        fixture.run_lesson(log, input);
        fixture.run_command(
            &[
                "hand-in",
                "a.toml",
                "--progress",
                log,
                "--name=A",
                "--out",
                output_path,
            ],
            "",
        );
    }
    let report = fixture.run_report();
    assert_contains(
        &report,
        "early left out: late contains the same answers, and more",
    );
    assert_contains(&report, "other it has the same name as late");
    assert_eq!(fixture.read_score_rows(), ["A,3,3", "A (other),0,3"]);
}

#[test]
fn keeps_best_score_and_reports_restart() {
    let fixture = ClassFixture::new(LESSON_BODY);
    fixture.run_lesson("in/idle", &format!("{CORRECT_INPUT}\n:restart\n"));
    fixture.run_lesson("in/worse", &format!("{CORRECT_INPUT}\n:restart\n1 0 0\n"));
    fixture.run_lesson(
        "in/better",
        &format!("1 0 0\n:skip\n:skip\n:restart\n{CORRECT_INPUT}"),
    );
    assert_contains(
        &fixture.run_report(),
        "better, idle, worse test was started again",
    );
    assert_eq!(
        fixture.read_score_rows(),
        ["better,3,3", "idle,3,3", "worse,3,3"]
    );
}

#[test]
fn notifies_student_and_instructor_of_unfinished_quiz() {
    let fixture = ClassFixture::new(&format!("feedback = 'end'\n{LESSON_BODY}"));
    fixture.run_lesson("own.jsonl", "2/3 2/3 1/3\n");
    let hand_in_arguments = [
        "hand-in",
        "a.toml",
        "--out",
        "in/x.jsonl",
        "--progress",
        "own.jsonl",
    ];
    assert_contains(
        &fixture.run_command(&hand_in_arguments, "").stdout,
        "test: ● 1 of 2 answered",
    );
    assert_contains(
        &fixture.run_report(),
        "test was not finished: 1 of 2 answered",
    );
}
