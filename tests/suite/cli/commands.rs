//! Tests the command line: `derive`, plain mode, flags and exit statuses.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{TEST_CAMERA, assert_contains, assert_omits, run_cli, run_with_camera};

#[test]
fn prints_every_derivation_step() {
    insta::assert_snapshot!(
        "derive",
        run_with_camera(
            "derive",
            ["3,3,4", "1,1,3", "0,1,0"],
            &["--point", "1,0,0"],
            ""
        )
        .stdout
    );
    assert!(
        run_cli(&["derive", "--eye", "3,3,4", "--ascii"], "")
            .stdout
            .is_ascii()
    );
}

#[test]
fn prints_roots_only_with_exact_flag() {
    let camera = ["120,-85,47", "3,4,1", "0,0,1"];
    let decimal = run_with_camera("derive", camera, &[], "").stdout;
    assert_contains(&decimal, "≈ (0.605, 0.796, 0)");
    assert_contains(&decimal, "Add --exact");
    assert_omits(&decimal, "/√");
    assert_omits(&decimal, "up × a");
    let exact = run_with_camera("derive", camera, &["--exact"], "").stdout;
    assert_contains(&exact, "= (89, 117, 0)/√21610");
    assert_contains(&exact, "up × a");
}

#[test]
fn keeps_three_significant_figures_in_short_cross_product() {
    let stdout = run_cli(&["derive", "--eye", "0.02,6,0.01"], "").stdout;
    assert_contains(&stdout, "(0.00167, 0, −0.00333)/0.00373");
}

#[test]
fn switches_to_exact_values_in_plain_mode() {
    let stdout = run_cli(&["solve", "--eye", "2,2,1"], "w = .67 .67 .33\n:exact\n").stdout;
    assert_contains(&stdout, "w ≈ (0.667, 0.667, 0.333)");
    assert_contains(&stdout, "w = (2, 2, 1)/3");
}

#[test]
fn includes_every_symbol_and_transformed_point_in_json() {
    let json =
        run_with_camera("derive", TEST_CAMERA, &["--json", "--point", "1,1,3"], "").parse_json();
    let names: Vec<_> = json["values"]
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect();
    assert_eq!(
        names.join(" "),
        "eye center up a b w side u v R R4 T t M C point"
    );
    assert_eq!(
        json["values"]["point"],
        json!({ "decimal": [0.0, 0.0, -3.0], "exact": ["0", "0", "-3"] })
    );
}

#[test]
fn accepts_negative_split_and_default_vector_arguments() {
    let expected = run_with_camera("derive", ["(-1, 2, -3)", "0 0 0", "0 1 0"], &[], "").stdout;
    for flags in [
        &["--eye", "-1,2,-3"][..],
        &["--eye=-1,2,-3", "--target", "0,0,0"],
        &["--eye", "-1", "2", "-3"],
        &["--eye", "-1,", "2,", "-3"],
    ] {
        assert_eq!(run_cli(&[&["derive"], flags].concat(), "").stdout, expected);
    }
}

#[test]
fn exits_with_status_2_and_cause_on_stderr_for_invalid_input() {
    for (arguments, cause) in [
        (&["derive", "--eye", "1 2 x"][..], "1 2 x ^"),
        (
            &["derive", "--eye", "0,0,0"],
            "eye and center are the same point",
        ),
        (&["--eye", "0,5,0"], "up is parallel"),
        (&["diagnose", "--eye", "1,2,3"], "standard input is empty"),
        (
            &["diagnose", "--eye", "1,2,3", "--quantity", "m"],
            "did you mean `M`",
        ),
        (&["check", "missing.toml"], "missing.toml"),
        (&["three-step"], "did you mean `three-steps`"),
    ] {
        let output = run_cli(arguments, "");
        assert_eq!((output.status, output.stdout.as_str()), (2, ""));
        assert_contains(&output.stderr, cause);
    }
}

#[test]
fn preserves_exit_status_and_prints_no_error_on_closed_pipe() {
    for (arguments, expected_status) in [
        ("derive --eye 1,2,3", 0),
        ("check tests/broken/keys.toml", 1),
        ("diagnose --eye 1,2,3 tests/cases/identity.txt", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_lookat-tutor"));
        command
            .current_dir(crate::support::resolve_repository_path(""))
            .args(arguments.split(' '));
        let output = command
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), output.stderr.len()),
            (Some(expected_status), 0)
        );
    }
}

#[test]
fn accepts_options_before_subcommand() {
    assert_eq!(
        run_cli(&["--ascii", "--eye", "1,2,3", "derive"], "").status,
        0
    );
    assert_contains(
        &run_cli(&["--progress", "p", "practice"], "").stdout,
        "Practice:",
    );
    let output = run_cli(&["--progress", "p", "derive", "--eye", "1,2,3"], "");
    assert_contains(&output.stderr, "unexpected argument '--progress'");
}

#[test]
fn lists_examples_in_help_and_subcommands_in_completions() {
    assert_contains(&run_cli(&["--help"], "").stdout, "Examples:");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_contains(&run_cli(&["completions", shell], "").stdout, "worksheet");
    }
}

#[test]
fn prints_expected_transcript_in_plain_mode() {
    let input = "\n1 2 3\ncenter 0 0 1\n\n:skip\n:skip\n:skip\n:skip\n:skip\n\n2 2 -1\n:hint\n2/3 2/3 -1/3\n\n:show\n:skip\n:skip\n\n\
                 -2/3 1/3 -2/3\n-1/3 2/3 2/3\n2/3 2/3 -1/3\n:what\n:back\n:quit\n";
    insta::assert_snapshot!("plain_mode", run_cli(&["--seed", "1"], input).stdout);
}

#[test]
fn supports_explore_and_check_matrix_in_plain_mode() {
    let output = run_cli(
        &[],
        "14\n:camera 0 0 5 0 0 0 0 1 0\nM * point((1, 0, 0))\n:back\n15\n\n[[1 0 0 0]\n[0 1 0 0]\n[0 0 1 5]\n[0 0 0 1]]\n",
    );
    assert_contains(&output.stdout, "= (1, 0, −5, 1)");
    assert_contains(
        &output.stdout,
        "through your matrix, center is not in front of the camera",
    );
    assert_omits(&output.stdout, "\u{1b}");
}

#[test]
fn rejects_second_lesson_argument_with_suggestion() {
    assert_contains(
        &run_cli(&["chek", "b.toml"], "").stderr,
        "did you mean `check`?",
    );
    let output = run_cli(&["frame", "b.toml"], "");
    assert_contains(
        &output.stderr,
        "`b.toml` is a second; put the lessons in one directory",
    );
}

#[test]
fn restarts_lesson_by_number_in_plain_mode() {
    let stdout = run_cli(&[], ":restart 3\n3\n\n\n:home\n:restart 3\n").stdout;
    assert_contains(&stdout, "That is not a lesson that you have started.");
    assert_contains(stdout.rsplit("== ").next().unwrap(), "page 1 of");
}

#[test]
fn suggests_each_command_once() {
    for argument in ["solv", "zzzzzz"] {
        let stderr = run_cli(&[argument], "").stderr;
        assert_eq!(stderr.matches("`solve`").count(), 1, "{stderr}");
    }
}
