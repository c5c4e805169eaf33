//! Tests My homework (`solve`), which asks for each derivation step on the student's own camera.

use super::step_dialog::CAMERA;
use crate::support::{
    CAMERA_ARGUMENTS, TuiDriver, assert_contains, assert_omits, build_question_page, run_cli,
    run_in_directory, run_with_camera,
};

#[test]
fn asks_each_step_without_revealing_its_value() {
    let answers = "2 2 1\n\n0.67 0.67 0.33\n\n1 0 -2\n\n(1 0 -2)/√5\n\n-0.6 0.75 -0.3\n\n\
        0.45 0 -0.89; -0.6 0.75 -0.3; 0.67 0.67 0.33\n\n2.24 0.75 -5.33\n\n\
        0.45 0 -0.89 2.24; -0.6 0.75 -0.3 0.75; 0.67 0.67 0.33 -5.33; 0 0 0 1\n\n";
    let stdout = run_with_camera("solve", CAMERA_ARGUMENTS, &[], answers).stdout;
    assert_contains(&stdout, "Score: 8 of 8");
    assert_contains(&stdout, "Yours is a multiple of this");
    let (before, _) = stdout.split_once("Type a vector").unwrap();
    assert!(
        before.contains("Question 1 of 8")
            && !before.contains("2/3")
            && !before.contains("(2, 2, 1)")
    );
}

#[test]
fn refers_propagated_error_to_its_source_step() {
    let stdout = run_with_camera(
        "solve",
        CAMERA_ARGUMENTS,
        &[],
        "2 2 -1\nw = 0.67 0.67 -0.33\n",
    )
    .stdout;
    assert_contains(
        &stdout,
        "It follows from your earlier lines, so correct a first.",
    );
}

#[test]
fn accepts_other_convention_label_only_if_equivalent() {
    let run_solve = |convention, input| {
        run_with_camera(
            "solve",
            CAMERA_ARGUMENTS,
            &["--convention", convention],
            input,
        )
        .stdout
    };
    for (convention, input, expected_error) in [
        (
            "direct3d",
            "v = -2 -2 -1\n",
            "labelled v, as in the opengl notation",
        ),
        (
            "direct3d",
            "a = -2 -2 -1\n",
            "labelled a, as in the opengl notation",
        ),
        (
            "glm",
            ":skip\nw = -.67 -.67 -.33\n",
            "is in glm, and asks for f",
        ),
        (
            "glm",
            ":skip\n:skip\n:steps\n-2 -2 -1\n3\nw = .67 .67 .33\n",
            "is in glm, and asks for f",
        ),
    ] {
        let stdout = run_solve(convention, input);
        assert_contains(&stdout, expected_error);
        assert!(
            !stdout.contains("Correct") && !stdout.contains("Not right"),
            "{stdout}"
        );
    }
    for (convention, input) in [
        ("direct3d", "g = -2 -2 -1\n"),
        ("direct3d", "x = -2, y = -2, z = -1\n"),
        ("direct3d", "z = -.67 -.67 -.33\n"),
        ("uvn", ":skip\nw = .67 .67 .33\n"),
    ] {
        assert_contains(&run_solve(convention, input), "✓ Correct");
    }
}

#[test]
fn accepts_answer_with_chained_equalities() {
    for line in [
        "a = eye - center = (2, 2, 1)",
        "a = (3, 3, 4) - (1, 1, 3) = (2, 2, 1)",
        "w = a/|a| = (2, 2, 1)/3 ≈ (0.67, 0.67, 0.33)",
        "u = (b x w)/0.745 = 0.45, 0, -0.89",
        "a = (x=2, y=2, z=1)",
    ] {
        assert_contains(
            &run_with_camera("solve", CAMERA_ARGUMENTS, &[], &format!("{line}\n")).stdout,
            "✓ Correct",
        );
    }
    assert_contains(
        &run_with_camera(
            "solve",
            CAMERA_ARGUMENTS,
            &[],
            "a = (2, 2, 1) = (2, 2, 2)\n",
        )
        .stdout,
        "Not right",
    );
}

#[test]
fn flags_only_incorrect_entry_in_partial_matrix() {
    let stdout = run_with_camera("solve", CAMERA_ARGUMENTS, &[], "v = -0.6 0.95 -0.3\n").stdout;
    assert_contains(&stdout, "⎢ −0.6 0.95✗ −0.3 ? ⎥");
}

#[test]
fn shows_homework_progress_for_current_camera_on_home_screen() {
    let directory = tempfile::tempdir().unwrap();
    let run_tutor = |arguments: &[&str], input: &str| {
        run_in_directory(directory.path(), arguments, input).stdout
    };
    // A file named `solve`, such as the student's program, must not shadow the subcommand.
    std::fs::write(directory.path().join("solve"), "#!/bin/sh").unwrap();
    run_tutor(&["solve", "--eye=3,3,4"], "3 3 4\n");
    assert_contains(&run_tutor(&[], ""), "● 1 of 8 answered");
    run_tutor(&["solve", "--eye=3,3,4"], &":skip\n".repeat(7));
    assert_contains(&run_tutor(&[], ""), "● 1 of 8 answered");
    run_tutor(&["solve", "--eye=1,2,3"], "");
    assert_contains(&run_tutor(&[], ""), "● 0 of 8 answered");
    // The camera prompt precedes the first question.
    let resumed = run_tutor(&["solve"], "\n");
    assert!(resumed.find("New eye").unwrap() < resumed.find("What is").unwrap());
}

#[test]
fn tolerates_rounding_propagated_from_accepted_answers() {
    let accepted = [
        "-2 -1 -2",
        "-0.67 -0.33 -0.67",
        "0.67 0 -0.67",
        "0.71 0 -0.71",
        "-0.23 0.95 -0.23",
        "0.71 0 -0.71; -0.23 0.95 -0.23; 0.67 0.33 0.67",
    ];
    // With the exact `u`, the y entry of `t` would be −0.47.
    let input = accepted.join("\n\n") + "\n\n1.42 -0.55 7.69\n:steps\n-7.69\n";
    let output = run_cli(
        &["solve", "--convention=glm", "--eye=4,3,6", "--center=2,2,4"],
        &input,
    );
    assert_omits(&output.stdout, "You put f in the third row");
    assert_omits(&output.stdout, "get for u · eye");
    assert_contains(&output.stdout, "The first slip is in t, in its z entry.");
}

#[test]
fn accepts_cross_product_with_common_factor_removed() {
    for (convention, side, verdict) in [
        ("uvn", "1 0 -3", "✓ Correct."),
        ("shirley", "2 0 -6", "✓ Correct."),
        ("shirley", "-1 0 3", "✗"),
        ("uvn", "1 1 -3", "✗"),
    ] {
        let flags = [
            "solve",
            "--eye=7,5,3",
            "--center=1,1,1",
            "--convention",
            convention,
        ];
        assert_contains(
            &run_cli(&flags, &format!(":skip\n:skip\n{side}\n")).stdout,
            verdict,
        );
    }
}

#[test]
fn assigns_no_separate_cause_to_propagated_error() {
    for (camera, input, other_cause) in [
        (
            ["2,9,3", "1,0,1"],
            "a = 1 9 2\n\nw = .17 .97 .22\nu = .79 0 -.61\n",
            "You added",
        ),
        (
            ["4,3,6", "1,1,2"],
            "w = .58 .38 .77\nb × w = .77 0 -.58\n:back\n",
            "roughly rounded",
        ),
    ] {
        let output = run_cli(&["solve", "--eye", camera[0], "--center", camera[1]], input);
        let (_, last_question) = output.stdout.rsplit_once("Question").unwrap();
        assert_contains(last_question, "so correct w first");
        assert_omits(last_question, other_cause);
    }
}

#[test]
fn diagnoses_swapped_cross_product_of_integer_vectors() {
    for (convention, view_direction, order) in [
        ("opengl", "2 2 1", "w × b"),
        ("shirley", "-2 -2 -1", "w × t"),
    ] {
        let flags = [
            "solve",
            "--eye=3,3,4",
            "--center=1,1,3",
            "--convention",
            convention,
        ];
        let output = run_cli(
            &flags,
            &format!("{view_direction}\n\n.67 .67 .33\n\n-1 0 2\n"),
        );
        assert_contains(&output.stdout, &format!("You computed {order}"));
    }
}

/// Submits `answers` to `solve` and returns stdout. Every answer but the last must be correct.
fn submit_answers(camera: [&str; 3], flags: &[&str], answers: &[&str]) -> String {
    run_with_camera("solve", camera, flags, &(answers.join("\n\n") + "\n")).stdout
}

#[test]
fn explains_step_error_with_accepted_decimal_values() {
    let v = "-.53 .77 .35\n:steps";
    let answers = ["3 3 2", ".64 .64 .43", "2 0 -3", ".55 0 -.83", v];
    let stdout = submit_answers(["4,2,5", "1,-1,3", "0,1,0"], &[], &answers);
    assert_contains(&stdout, "The first slip is in v, in its z entry.");
    assert_contains(&stdout, "0.64·0 − 0.64·0.55 = ?");
}

#[test]
fn rejects_axis_of_incorrect_length_before_it_affects_later_lines() {
    let answers = ["7 6 5", "0.656 0.562 0.468"];
    let stdout = submit_answers(
        ["8,5,3", "1,-1,-2", "0,0,1"],
        &["--convention", "uvn"],
        &answers,
    );
    assert_contains(&stdout, "The direction is right, but the length is 0.982.");
}

#[test]
fn attributes_unnormalized_integer_vector_to_u_not_w() {
    let answers = ["1 -7 4", ".12 -.86 .49", "4 0 -1", "4 0 -1"];
    let stdout = submit_answers(["-1,-4,2", "-2,3,-2", "0,1,0"], &[], &answers);
    assert_contains(&stdout, "You did not normalize u");
}

#[test]
fn assigns_no_improbable_cause_to_single_incorrect_entry() {
    let flags = ["--convention", "uvn"];
    let reduced = ["4 -2 -2", "0.816 -0.408 -0.408", "1 -2 0"];
    let stdout = submit_answers(["2,-3,-1", "-2,-1,1", "0,0,1"], &flags, &reduced);
    assert_contains(&stdout, "y entry of up × n the wrong sign");
    let matrix = "M = -.832 -.555 0 -2.218; .148 -.222 .964 2; -.534 .802 .267 -.265; 0 0 0 1";
    let stdout = submit_answers(["-4,2,-1", "-2,-1,-2", "0,0,1"], &flags, &[matrix]);
    assert_contains(&stdout, "Only row 3, column 4 is wrong.");
}

#[test]
fn omits_diagnosis_that_contradicts_correct_earlier_step() {
    let stdout = submit_answers(CAMERA_ARGUMENTS, &[], &["2 2 1", "-.67 -.67 -.33"]);
    assert_contains(&stdout, "Not right. In w, you computed −");
}

#[test]
fn explains_conversion_of_gaze_to_center() {
    let stdout = run_cli(&["solve", "--eye", "4,3,6", "--gaze", "-2,-1,-2"], "").stdout;
    assert_contains(
        &stdout,
        "center = eye + gaze. eye (4, 3, 6) center (2, 2, 4)",
    );
}

#[test]
fn starts_next_answer_on_typing_after_correct_answer() {
    let mut driver = TuiDriver::from_lesson(&build_question_page(CAMERA, &["a", "w", "v"]));
    driver
        .press_keys("2 2 1|Enter|.67 .67 .33|Enter")
        .assert_screen_contains("Question 2 of 3")
        .assert_screen_contains("✓ Correct");
    driver
        .press_keys("-.6 .75 -.3|Enter")
        .assert_screen_contains("Question 3 of 3")
        .assert_screen_contains("✓ Correct");
    // Typing does not advance past the last question of a page.
    driver
        .press_keys("1")
        .assert_screen_contains("Question 3 of 3");
}

#[test]
fn ignores_approximate_mistake_match_for_single_sign_error() {
    let stdout = submit_answers(["4,2,5", "1,0,-1", "0,1,0"], &[], &["t = 1.31 -0.1 -6.6"]);
    assert_contains(&stdout, "Only the x entry is wrong.");
}

#[test]
fn distinguishes_decimal_step_from_scaled_integer_vector() {
    let steps = "t = (-2.121, -1.377, -9.615)\n:steps\n(0, 1.062, -1.062)\n(11, 5, 5)";
    let stdout = submit_answers(
        ["9,7,4", "-2,2,-1", "1,2,2"],
        &["--convention", "uvn"],
        &[steps],
    );
    assert_omits(&stdout, "The first slip is in up × n");
}

#[test]
fn queries_unknown_label_instead_of_grading_its_value() {
    for (input, expected) in [
        ("x = (-1, 0, 0)\n", "That is labelled x"),
        ("r = 1 2 3\n", "r is not the name of a step here"),
    ] {
        let stdout = run_with_camera("solve", CAMERA_ARGUMENTS, &[], input).stdout;
        assert_contains(&stdout, expected);
        assert_omits(&stdout, "Not right");
        assert_omits(&stdout, "Question 6");
    }
    let input = ":skip\n".repeat(5) + "m = 1,2,3\n";
    let stdout = run_with_camera("solve", CAMERA_ARGUMENTS, &[], &input).stdout;
    assert_contains(
        &stdout,
        "m is not the name of a step here. This question asks for R",
    );
}

#[test]
fn grades_next_answer_typed_after_correct_one_in_line_mode() {
    let stdout = run_with_camera("solve", CAMERA_ARGUMENTS, &[], "2 2 1\n0.67 0.67 0.33\n").stdout;
    assert_eq!(stdout.matches("✓ Correct").count(), 2);
}

#[test]
fn accepts_a_labelled_matrix_typed_row_by_row_and_says_that_it_is_correct() {
    TuiDriver::new()
        .open_entry_by_title("My homework")
        .press_keys("Enter|M = 0.45 0 -0.89 2.24|Enter|-0.6 0.75 -0.3 0.75")
        .assert_screen_contains("Enter next row")
        .press_keys("Enter|0.67 0.67 0.33 -5.33|Enter|0 0 0 1|Enter")
        .assert_screen_contains("✓ Correct.")
        .press_keys("Enter")
        .assert_screen_omits("Score")
        .assert_screen_contains("Your M is correct, so you are done.")
        .press_keys("Enter")
        .assert_screen_contains("Finished: 1 of");
}

#[test]
fn copies_a_corrected_line_into_the_matrix() {
    let rows =
        "0.8 0 0.6 -0.2|Enter|0.375 0.219 -0.5 1.155|Enter|-0.469 0.625 0.625 -5.938|Enter|0 0 0 1";
    TuiDriver::new()
        .open_entry_by_title("My homework")
        .press_keys(&format!(
            "-2 5 3|Tab|1 1 -1|Enter|Enter|M =|Enter|{rows}|Enter"
        ))
        .press_keys("!|Enter|0.781|Enter")
        .assert_screen_contains("v is now correct")
        .assert_screen_omits("0.219")
        // The translation is still that of the old v. It is near −(column 1 of R) · eye by chance.
        .press_keys("Enter")
        .assert_screen_contains("Not right")
        .assert_screen_omits("column 1 of R")
        .press_keys("-1.655|Enter")
        .assert_screen_contains("✓ Correct. Yours is within rounding of this.");
}

#[test]
fn allows_for_hand_rounding_of_a_bare_matrix_in_check_my_matrix() {
    for (entry, expected) in [
        ("-0.87", "✓ Correct."),
        ("-1.87", "The translation is wrong in y"),
    ] {
        TuiDriver::new()
            .open_entry_by_title("Check my matrix")
            .press_keys("-3 4 2|Enter|1 0 -1|Enter|Enter")
            .paste_text(&format!(
                "0.60 0 0.79 0.22\n0.49 0.77 -0.37 {entry}\n-0.62 0.62 0.47 -5.28\n0 0 0 1"
            ))
            .press_keys("Enter")
            .assert_screen_contains(expected)
            .assert_screen_omits("--by-hand")
            .assert_screen_omits("Row 1");
    }
}

#[test]
fn offers_steps_for_an_inferred_cause_and_counts_their_correct_lines() {
    TuiDriver::new()
        .open_entry_by_title("My homework")
        .press_keys("Enter|u = -0.45 0 0.89")
        .assert_screen_contains("a value for u")
        .press_keys("Enter")
        .assert_screen_contains("Press ! if that is not what you did.")
        .press_keys("!|0.67 0.67 0.33|Enter")
        .assert_screen_contains("✓ w");
}

#[test]
fn accepts_homogeneous_coordinates_typed_after_leaving_the_field() {
    let mut driver = TuiDriver::new();
    driver
        .open_entry_by_title("My homework")
        .press_keys("Enter|Esc|2 2 1 5|Enter")
        .assert_screen_contains("four entries where three are needed")
        .press_keys("Backspace|0|Enter")
        .assert_screen_contains("✓ Correct.");
    assert_eq!(driver.read_attempts()[0]["answer"], "2 2 1 0");
}

#[test]
fn previews_a_whole_camera_and_accepts_an_axis_name_and_a_bare_label() {
    TuiDriver::new()
        .open_entry_by_title("My homework")
        .press_keys("gluLookAt(2, 5, -3, 0, 1, 1, 0, 1, 0)")
        .assert_screen_contains("eye, center and up")
        .assert_screen_omits("entries where")
        .press_keys("Enter|Esc|e|Tab|Tab|-z")
        .assert_screen_contains("= (0, 0, −1)")
        .press_keys("Enter|M =|Enter")
        .assert_screen_contains("Question 8 of 8")
        .assert_screen_contains("Row 1, column 1");
}

#[test]
fn introduces_homework_once_and_reveals_no_open_answer() {
    let mut driver = TuiDriver::new();
    driver
        .resize(120, 40)
        .open_entry_by_title("My homework")
        .press_keys("Enter")
        .assert_screen_contains("Two decimals are enough.");
    for _ in 1..8 {
        driver.press_keys("F3").assert_screen_omits("Two decimals");
        for digits in ["0.667", "0.447", "0.745", "2.236"] {
            driver.assert_screen_omits(digits);
        }
    }
    driver
        .assert_screen_contains("Type a row, such as 1 0 -0.5 2/3")
        .press_keys("1 0 -0.5 2/3|Enter")
        .assert_screen_contains("Row 2, column 1")
        .assert_screen_omits("Type a row");
}
