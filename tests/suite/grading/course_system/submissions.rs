//! Tests how `report` finds submissions, identifies their students and scores them.

use super::{ANSWERS, Workspace, build_hand_in, build_hand_in_with_answers};
use crate::support::{assert_contains, assert_omits, run_in_directory};

const CSV_FLAGS: [&str; 2] = ["--csv", "out.csv"];

#[test]
fn identifies_student_by_path_in_zip_and_in_directory() {
    let files = [
        (
            "week 3/bob_LATE_1002_90012_Ann_501_assignsubmission_file_a.jsonl",
            "Ann",
            1,
        ),
        (
            "week 3/Cy_502_assignsubmission_file/ann_1001_90011_a.jsonl",
            "Ann",
            2,
        ),
        (
            "week 3/Di_503_assignsubmission_file_ann_1001_90011_a.jsonl",
            "Ann",
            3,
        ),
        ("week 3/ed_fox_1004_90014_2026_1005_a.jsonl", "Ann", 4),
        ("week 3/hw_2026_10_5.jsonl", "Gil", 5),
        ("week 3/hw_2026_10_6.jsonl", "Hal", 6),
        ("week 3/hw_3_2_ida.jsonl", "Ida", 1),
        ("week 3/hw_3_2_jo.jsonl", "Jo", 2),
        ("week 3/kim_7_9_hand-in-Ann.jsonl", "Ann", 3),
        ("week 3/lou_LATE_8_10_a.jsonl", "Ann", 4),
        ("__MACOSX/week 3/a.jsonl", "Ivy", 7),
    ]
    .map(|(path, name, points)| (path, build_hand_in(name, points)));
    let workspace = Workspace::new();
    workspace.write_zip("in.zip", &files);
    for (path, text) in &files {
        workspace.write_file(&format!("in/{path}"), text);
    }
    for submissions in ["in.zip", "in"] {
        let report = workspace.run_report(submissions, &CSV_FLAGS);
        assert_eq!(
            workspace.read_rows("out.csv"),
            [
                "bob (1002),1,7",
                "Cy (502),2,7",
                "Di (503),3,7",
                "ed_fox (1004),4,7",
                "Gil,5,7",
                "Hal,6,7",
                "Ida,1,7",
                "Jo,2,7",
                "kim (7),3,7",
                "lou (8),4,7"
            ]
        );
        assert_contains(&report, "Late submissions");
        assert_contains(&report, "Scores (Test)");
    }
}

#[test]
fn merges_files_by_id_and_never_across_ids() {
    let (workspace, copied) = (Workspace::new(), build_hand_in("Ann", 6));
    workspace.write_zip(
        "in.zip",
        &[
            ("ann_1001_90011_a.jsonl", &build_hand_in("Ann", 1)),
            ("ann_1001_90012_b.jsonl", &copied),
            ("ann_1001_90013_c.jsonl", &build_hand_in("Annie", 2)),
            ("ann_1002_90014_a.jsonl", &copied),
        ],
    );
    let report = workspace.run_report("in.zip", &CSV_FLAGS);
    assert_eq!(
        workspace.read_rows("out.csv"),
        ["ann (1001),6,7", "ann (1002),6,7"]
    );
    assert_contains(&report, "they come from one log");
}

#[test]
fn skips_only_the_unreadable_entries_of_a_zip() {
    let workspace = Workspace::new();
    workspace.write_zip("inner.zip", &[("a.jsonl", "")]);
    let inner = std::fs::read(workspace.0.path().join("inner.zip")).unwrap();
    workspace.write_zip(
        "in.zip",
        &[
            ("corrupt.jsonl", build_hand_in("Bob", 7).into_bytes()),
            ("../ann.jsonl", build_hand_in("Ann", 7).into_bytes()),
            ("video.mp4", vec![0; (32 << 20) + 1]),
            ("inner.zip", inner),
            ("photo.jpg", vec![0xff, 0xd8, 0xff]),
        ],
    );
    let mut bytes = std::fs::read(workspace.0.path().join("in.zip")).unwrap();
    bytes[100..120].fill(0);
    workspace.write_file("in.zip", &bytes);
    let report = workspace.run_report("in.zip", &CSV_FLAGS);
    assert_eq!(workspace.read_rows("out.csv"), ["Ann,7,7"]);
    for warning in [
        "corrupt.jsonl left out",
        "limit of 32 MiB",
        "nested zip",
        "photo.jpg left out",
    ] {
        assert_contains(&report, warning);
    }
    workspace.write_file("in.zip", &bytes[..200]);
    assert_contains(
        &workspace.try_report("in.zip", &[]).stderr,
        "download the zip again",
    );
}

#[test]
fn rejects_zip_over_file_count_limit() {
    let workspace = Workspace::new();
    let files: Vec<_> = (0..20_001).map(|index| (index.to_string(), "")).collect();
    workspace.write_zip("in.zip", &files);
    assert_contains(
        &workspace.try_report("in.zip", &[]).stderr,
        "limit of 20000 files",
    );
}

#[test]
fn scores_first_tries_and_lists_each_question() {
    let workspace = Workspace::new();
    let hand_in = build_hand_in_with_answers("Ann", [&ANSWERS[0][1..], &ANSWERS[1], &[]]);
    workspace.write_file("ann.jsonl", hand_in);
    let flags = ["--csv", "out.csv", "--by-question", "--first-try"];
    assert_omits(
        &workspace.run_report("ann.jsonl", &flags[..3]),
        "Only first tries",
    );
    assert_eq!(
        workspace.read_file("out.csv"),
        "\u{feff}student,test,test max,test/w,test/u,test/length\r\nAnn,3,7,1,2,\r\n"
    );
    assert_contains(
        &workspace.run_report("ann.jsonl", &flags),
        "Only first tries",
    );
    assert_eq!(workspace.read_rows("out.csv"), ["Ann,1,7,1,0,"]);
}

#[test]
fn keeps_follow_through_among_first_tries() {
    let workspace = Workspace::new();
    let quiz = format!("feedback = 'end'\n{}", workspace.read_file("a.toml"));
    workspace.write_file("a.toml", quiz);
    let answers = ANSWERS.map(|[incorrect, _]| incorrect).join("\n");
    for (path, ending) in [("in/held", "\n"), ("in/submitted", "\n\n\n")] {
        let arguments = ["a.toml", "--progress", path];
        run_in_directory(
            workspace.0.path(),
            &arguments,
            &format!("{answers}{ending}"),
        );
    }
    workspace.run_report("in", &["--csv", "out.csv", "--first-try"]);
    assert_eq!(
        workspace.read_rows("out.csv"),
        ["held,2,7", "submitted,2,7"]
    );
}

#[test]
fn opens_hand_in_as_progress_log() {
    let workspace = Workspace::new();
    workspace.write_file("copy.jsonl", build_hand_in("Ann", 7));
    let output = run_in_directory(
        workspace.0.path(),
        &["a.toml", "--progress", "copy.jsonl"],
        "",
    );
    assert_contains(&output.stdout, "✓ Correct.");
}
