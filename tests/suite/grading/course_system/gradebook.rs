//! Tests which grades `--gradebook` writes, and which it refuses to write.

use super::{Workspace, build_hand_in};
use crate::support::{assert_contains, read_repository_file};

const FLAGS: [&str; 4] = ["--gradebook", "export.csv", "--out", "import.csv"];
const CANVAS: &str = "canvas-gradebook";
const MOODLE: &str = "moodle-worksheet";

fn read_export(name: &str) -> String {
    read_repository_file(&format!("tests/cases/gradebooks/{name}.csv"))
}

/// Each of `files` is a path, a typed name and a number of points.
fn create_workspace(export: &str, files: &[(&str, &str, u8)]) -> Workspace {
    let workspace = Workspace::new();
    workspace.write_file("export.csv", export);
    for (path, name, points) in files {
        workspace.write_file(&format!("in/{path}"), build_hand_in(name, *points));
    }
    workspace
}

fn with_assignment<'a>(assignment: &'a str, flags: &[&'a str]) -> Vec<&'a str> {
    [&FLAGS[..], &["--assignment", assignment], flags].concat()
}

#[test]
fn writes_only_identity_columns_and_graded_rows() {
    let workspace = create_workspace(
        &read_export("canvas-gradebook-semicolon"),
        &[
            ("exémplezoë_LATE_1002_90012_answers.jsonl", "Ann Student", 3),
            ("dropped_2000_90013_answers.jsonl", "Pat Placeholder", 7),
            ("anon_12345_90014_answers.jsonl", "Pat Placeholder", 7),
        ],
    );
    workspace.write_file("in/studentann_1001_90016_notes.txt", "Notes");
    let report = workspace.run_report("in", &with_assignment(" lesson 2", &[]));
    assert_eq!(
        workspace.read_file("import.csv"),
        "\u{feff}Student;ID;SIS User ID;SIS Login ID;Section;Lesson 2 (7002)\n    Points Possible;;;;;10,00\nExémple, Zoë;1002;S0001002;zexemple;Section 1;4,29\n"
    );
    for warning in [
        "dropped (2000) not graded: no row has this id",
        "anonymous (12345) not graded: Canvas cannot import",
        "Placeholder, Pat (1006) no grade: no submission",
        "Student, Ann (1001) no grade: the submission contains no hand-in",
    ] {
        assert_contains(&report, warning);
    }
}

#[test]
fn replaces_numeric_grade_only_on_request_and_excused_grade_never() {
    let workspace = create_workspace(
        &read_export(CANVAS),
        &[
            ("samplesam_1004_90014_a.jsonl", "", 7),
            ("samplesam_1005_90015_a.jsonl", "", 7),
            ("placeholderpat_1006_90016_a.jsonl", "", 0),
        ],
    );
    let read_grades = || {
        let rows = workspace.read_rows("import.csv").split_off(1);
        let get_tail = |row: &String| row.split_once("\",").unwrap().1.to_owned();
        rows.iter().map(get_tail).collect::<Vec<_>>()
    };
    let report = workspace.run_report("in", &with_assignment("7001", &[]));
    assert_contains(&report, "(1004) kept 7.00; --replace-grades writes 10.00");
    assert_eq!(read_grades(), ["1006,S0001006,pplaceholder,Section 1,0.00"]);

    let report = workspace.run_report("in", &with_assignment("7001", &["--replace-grades"]));
    assert_contains(&report, "(1005) kept EX");
    assert_eq!(
        read_grades()[1..],
        ["1004,S0001004,ssample1,Section 1,10.00"]
    );
}

#[test]
fn matches_typed_name_only_if_it_identifies_one_unclaimed_row() {
    let workspace = create_workspace(
        &read_export(CANVAS),
        &[
            ("a.jsonl", "ZOE  EXEMPLE", 1),
            ("b.jsonl", "王小明", 2),
            ("c.jsonl", "汪小明", 3),
            ("d.jsonl", "Sam Sample", 3),
            ("e.jsonl", "ssample2", 4),
            ("f.jsonl", "Ann Student", 7),
            ("studentann_1001_90011_a.jsonl", "", 5),
            ("g.jsonl", "Pat Placeholder", 1),
            ("h.jsonl", "Pat Placeholder", 2),
        ],
    );
    let report = workspace.run_report("in", &with_assignment("Lesson 2", &[]));
    let rows = workspace.read_rows("import.csv").split_off(1);
    let grades: Vec<_> = rows
        .iter()
        .map(|row| row.splitn(5, ',').last().unwrap())
        .collect();
    assert_eq!(
        grades,
        [
            "zexemple,Section 1,1.43",
            "ssample2,Section 1,5.71",
            "astudent,Section 1,7.14",
            "xwang,Section 1,2.86"
        ]
    );
    assert_contains(
        &report,
        "Sam Sample not graded: several rows have this name",
    );
    assert_contains(&report, "(1006) no grade: submissions from several logs");
}

#[test]
fn distinguishes_moodle_team_from_participant_with_its_number() {
    let workspace = create_workspace(
        &read_export(MOODLE),
        &[
            ("Team Red_502_assignsubmission_file/a.jsonl", "", 7),
            ("Participant_501_assignsubmission_file/a.jsonl", "", 7),
        ],
    );
    assert_contains(
        &workspace.run_report("in", &FLAGS),
        "Team Red (502) not graded",
    );
    let rows = workspace.read_rows("import.csv");
    assert!(
        matches!(&rows[..], [row] if row.starts_with("Participant 501,")),
        "{rows:?}"
    );
}

#[test]
fn writes_no_grade_for_answers_to_another_lesson() {
    let workspace = create_workspace(&read_export(MOODLE), &[]);
    let hand_in = build_hand_in("Ann", 7).replace("\"test\"", "\"other\"");
    workspace.write_file("in/Ann Student_501_assignsubmission_file/a.jsonl", hand_in);
    let output = workspace.try_report("in", &FLAGS);
    assert_contains(
        &output.stdout,
        "(501) no grade: the submission has no answers",
    );
    assert!(output.status == 2 && !workspace.has_file("import.csv"));
}

#[test]
fn reports_cause_of_unusable_export() {
    let (canvas, moodle) = (read_export(CANVAS), read_export(MOODLE));
    let (repeated, zero) = (
        canvas.replace("Lesson 1", "Lesson 2"),
        canvas.replace("10.00,(", "0.00,("),
    );
    let lesson_2 = with_assignment("Lesson 2", &[]);
    for (export, flags, cause) in [
        (
            &canvas,
            &FLAGS[..],
            "--assignment: Lesson 1 (7001) Lesson 2 (7002)",
        ),
        (
            &canvas,
            &with_assignment("Lesson", &[]),
            "no assignment is named `Lesson`",
        ),
        (&repeated, &lesson_2, "several assignments are named"),
        (
            &canvas.replace(",1002,", ",1002.0,"),
            &lesson_2,
            "the ID `1002.0`",
        ),
        (&zero, &lesson_2, "must be a positive number"),
        (
            &canvas.replace("\"Sample, Sam\"", "Sample, Sam"),
            &lesson_2,
            "line 6 has more cells",
        ),
        (
            &moodle.replace("Maximum grade", "Scale"),
            &FLAGS,
            "no `Maximum grade` column",
        ),
        (
            &moodle.replace(",Grade,", ",Bewertung,"),
            &FLAGS,
            "another language",
        ),
    ] {
        let workspace = create_workspace(export, &[("a.jsonl", "Ann Student", 7)]);
        let output = workspace.try_report("in", flags);
        assert_contains(&output.stderr, cause);
        assert!(output.status == 2 && !workspace.has_file("import.csv"));
    }
}

#[test]
fn reads_export_as_spreadsheets_save_it() {
    let export = read_export(CANVAS);
    let fill_export = |bytes: &[u8]| {
        let workspace = create_workspace("", &[("exémplezoë_1002_90012_a.jsonl", "", 3)]);
        workspace.write_file("export.csv", bytes);
        workspace.run_report("in", &with_assignment("Lesson 2", &[]));
        workspace.read_file("import.csv")
    };
    let expected = fill_export(export.as_bytes());
    let with_title = format!("Graphics, autumn\n\n{export},,,\n");
    assert_eq!(fill_export(with_title.as_bytes()), expected);
    assert_eq!(
        fill_export(export.replace('\n', "\r\n").as_bytes()),
        expected.replace('\n', "\r\n")
    );
    let utf16: Vec<_> = format!("\u{feff}{export}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(fill_export(&utf16), format!("\u{feff}{expected}"));
}

#[test]
fn overwrites_no_export() {
    let (export, other_export) = (read_export(MOODLE), read_export(CANVAS));
    let workspace = create_workspace(&export, &[("a.jsonl", "Ann Student", 7)]);
    workspace.write_file("other.csv", &other_export);
    let directory = workspace.0.path();
    std::fs::hard_link(directory.join("export.csv"), directory.join("link.csv")).unwrap();
    for path in ["./export.csv", "link.csv", "other.csv", "in/a.jsonl"] {
        let output = workspace.try_report("in", &["--gradebook", "export.csv", "--out", path]);
        assert_eq!(output.status, 2, "{path}");
    }
    assert_eq!(workspace.read_file("export.csv"), export);
    assert_eq!(workspace.read_file("other.csv"), other_export);
}
