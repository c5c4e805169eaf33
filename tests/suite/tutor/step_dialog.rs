//! Tests the step dialog, which asks for a student's intermediate values to find the first error.

use serde_json::json;

use crate::support::{
    CAMERA_ARGUMENTS, TuiDriver, assert_contains, build_question_page, run_with_camera,
};

pub const CAMERA: &str = "camera = { eye = [3, 3, 4], center = [1, 1, 3] }";

/// Keys that submit the `u` obtained when the y entry of up × a = (1, 0, −2) is miscomputed as 1.
const INCORRECT_U_KEYS: &str = "0.41 0.41 -0.82|Enter";

#[test]
fn locates_step_error_and_returns_to_question() {
    let lesson_body = build_question_page(CAMERA, &["u"]);
    let mut driver = TuiDriver::from_lesson(&lesson_body);
    driver
        .press_keys(INCORRECT_U_KEYS)
        .assert_screen_contains("Press ! to find the line")
        .press_keys("!")
        .assert_screen_contains("What did you get for w?");
    driver
        .press_keys("(2 2 1)/3|Enter")
        .assert_screen_contains("What did you get for b × w?")
        .press_keys("1 1 -2|Enter");
    // A new session resumes the dialog at the same step.
    let mut driver = driver.start_new_session(&TuiDriver::load_course(&lesson_body));
    driver
        .press_keys("Enter")
        .assert_screen_contains("What did you get for a?")
        .press_keys("2 2 1|Enter");
    driver
        .assert_screen_contains("The first slip is in b × w, in its y entry.")
        .assert_screen_contains("0·2 − 0·1 = ?");
    insta::assert_snapshot!("slip", driver.render_screen());
    driver
        .press_keys("3|Enter")
        .assert_screen_contains("Not yet")
        .press_keys("0|Enter")
        .assert_screen_contains("b × w is now correct")
        .assert_screen_contains("What is u?");
    driver
        .press_keys("(1 0 -2)/√5|Enter")
        .assert_screen_contains("✓ Correct")
        .press_keys("Enter")
        .assert_screen_contains("correct, with help");
    let attempt_fields: Vec<_> = driver
        .read_attempts()
        .iter()
        .map(|attempt| (attempt["tries"].clone(), attempt["steps"].clone()))
        .collect();
    assert_eq!(
        attempt_fields,
        [(json!(1), json!(false)), (json!(2), json!(true))]
    );
}

#[test]
fn asks_steps_in_order_when_no_answer_was_submitted() {
    let mut driver = TuiDriver::from_lesson(&build_question_page(CAMERA, &["w"]));
    driver
        .press_keys("!")
        .assert_screen_contains("What did you get for a?")
        .press_keys("a = 2 2 1|Enter")
        .assert_screen_contains("What did you get for |a|?");
    driver
        .press_keys("9|Enter")
        .assert_screen_contains("The first slip is in |a|.")
        .press_keys("3|Enter")
        .assert_screen_contains("One line is left");
    driver
        .press_keys("(2 2 1)/3|Enter")
        .assert_screen_contains("✓ Correct");
}

#[test]
fn offers_steps_in_deferred_quiz_only_during_review() {
    let mut driver = TuiDriver::from_lesson(&build_question_page(
        &format!("feedback = 'end'\n{CAMERA}"),
        &["u"],
    ));
    driver
        .assert_screen_omits("!")
        .press_keys(INCORRECT_U_KEYS)
        .press_keys("Enter")
        .assert_screen_contains("Score: 0 of 1")
        .assert_screen_contains("Press !");
    driver
        .press_keys("!")
        .assert_screen_contains("What did you get for w?")
        .assert_screen_omits("Solution");
}

#[test]
fn jumps_to_labelled_question_and_updates_partial_matrix() {
    let mut driver = TuiDriver::new();
    driver
        .open_entry_by_title("My homework")
        .press_keys("Enter|v = -0.6 0.75 -0.3|Enter")
        .assert_screen_contains("Question 5 of 8")
        .assert_screen_contains("✓ Correct");
    driver
        .resize(80, 40)
        .assert_screen_contains("⎢ −0.6 0.75 −0.3 ? ⎥ v")
        .assert_screen_contains("⎡ ? ? ? ? ⎤ u");
    TuiDriver::from_lesson(&build_question_page(CAMERA, &["w"]))
        .press_keys("u = (2 2 1)/3|Enter")
        .assert_screen_contains("labelled u, but this question asks for w");
}

#[test]
fn reports_no_error_when_later_step_value_is_entered() {
    for u in ["0.45 0 -0.89", "(1 0 -2)/√5"] {
        let mut driver = TuiDriver::from_lesson(&build_question_page(CAMERA, &["v"]));
        driver
            .press_keys("!|2 2 1|Enter|3|Enter|(2 2 1)/3|Enter")
            .assert_screen_contains("What did you get for b × w?");
        driver
            .press_keys(&format!("u = {u}|Enter"))
            .assert_screen_contains("That is labelled u, but this question asks for b × w.");
        driver
            .press_keys(&format!("C-u|{u}|Enter"))
            .assert_screen_contains("That is the value of u")
            .assert_screen_contains("Your u is fine")
            .assert_screen_omits("first slip");
    }
}

#[test]
fn distinguishes_translation_entry_from_requested_dot_product() {
    let input = "t = 2.24 0.75 5.34\n:steps\n.67 .67 .33\ntz = -5.34\n";
    let stdout = run_with_camera("solve", CAMERA_ARGUMENTS, &[], input).stdout;
    assert_contains(
        &stdout,
        "an entry of the translation, but this asks for w · eye.",
    );
}

#[test]
fn starts_steps_from_given_gaze() {
    for (convention, first_step) in [("shirley", "for |g|?"), ("opengl", "a = −gaze")] {
        let camera = format!(
            "camera = {{ convention = '{convention}', eye = [4, 3, 6], gaze = [-2, -1, -2] }}"
        );
        TuiDriver::from_lesson(&build_question_page(&camera, &["w"]))
            .press_keys("!")
            .assert_screen_contains(first_step)
            .assert_screen_omits("− center");
    }
}

#[test]
fn counts_corrected_line_as_answer_to_its_question() {
    // The corrected line is the answer itself, and then the answer to a skipped question.
    let mut driver = TuiDriver::from_lesson(&build_question_page(CAMERA, &["a"]));
    driver
        .press_keys("2 7 1|Enter|!|2|Enter")
        .assert_screen_contains("✓ Correct");
    let mut driver = TuiDriver::from_lesson(&build_question_page(CAMERA, &["w", "a"]));
    driver
        .press_keys("!|2 7 1|Enter|2|Enter|3|Enter|(2 2 1)/3|Enter|Enter")
        .assert_screen_contains("What is a?")
        .assert_screen_contains("✓ Correct")
        .press_keys("Enter")
        .assert_screen_contains("Score: 2 of 2 (0 at the first try");
}

#[test]
fn omits_corrected_line_from_next_dialog_and_logs_it_as_working() {
    let mut driver = TuiDriver::from_lesson(&build_question_page(CAMERA, &["w"]));
    driver
        .press_keys("!|2 7 1|Enter|2|Enter|Esc|!")
        .assert_screen_contains("What did you get for |a|?")
        .press_keys("3|Enter|(2 2 1)/3|Enter");
    assert_eq!(
        driver.read_attempts()[0]["working"],
        json!([
            { "line": "a", "answer": "2, 2, 1", "accepted": true },
            { "line": "|a|", "answer": "3", "accepted": false },
        ])
    );
}

#[test]
fn asks_for_working_of_imprecise_answer_and_locates_its_slip() {
    let camera = "camera = { eye = [4, 3, 6], center = [1, 1, 0] }";
    let mut driver = TuiDriver::from_lesson(&build_question_page(camera, &["t"]));
    driver
        .press_keys("-0.894 -0.698 -7.716|Enter")
        .assert_screen_contains("Your working will show which")
        .assert_screen_contains("What did you get for b × w?")
        .press_keys("0.857 0 0.429|Enter")
        .assert_screen_contains("Your b × w is not right.");
    assert_eq!(driver.read_attempts().len(), 0);
}

#[test]
fn accepts_imprecise_answer_with_consistent_working_also_after_reopening() {
    // This student multiplies by each rounded reciprocal length, which no replay does.
    let camera = "camera = { eye = [45, -30, -25], center = [-2, -1, 8], up = [0, 0, 1] }";
    let lesson_body = build_question_page(camera, &["t"]);
    let mut driver = TuiDriver::from_lesson(&lesson_body);
    driver
        .press_keys("1.875 -6.265 -59.205|Enter")
        .assert_screen_contains("Your working will show which");
    for (step, keys) in [
        ("b × w", "0.451 0.730 0.000|Enter"),
        ("a", "47 -29 -33|Enter"),
        ("|a|", "?"),
        ("w", "0.730 -0.451 -0.513|Enter"),
        ("|b × w|", "?"),
        ("u", "0.525 0.850 0.000|Enter"),
        ("v", "0.436 -0.269 0.857|Enter"),
    ] {
        driver
            .assert_screen_contains(&format!("What did you get for {step}?"))
            .press_keys(keys);
    }
    driver.assert_screen_contains("✓ Correct");
    assert_eq!(driver.read_attempts().len(), 1);
    driver
        .start_new_session(&TuiDriver::load_course(&lesson_body))
        .press_keys("Enter")
        .assert_screen_contains("✓ Correct");
}

/// Keys that give the correct u, v and w for `CAMERA`, in the order of the derivation.
const AXIS_KEYS: &str = ".667 .667 .333|Enter|.447 0 -.894|Enter|-.596 .745 -.298|Enter|Enter";

#[test]
fn takes_incorrect_row_from_the_matrix_and_keeps_the_matrix_in_view() {
    TuiDriver::from_lesson(&build_question_page(CAMERA, &["R"]))
        .press_keys(".447 0 -.894|Enter|-.596 .475 -.298|Enter|.667 .667 .333|Enter|!")
        .assert_screen_contains("› -0.596, 0.475, -0.298")
        .press_keys("Enter")
        .assert_screen_contains("The first slip is in v, in its y entry.")
        .assert_screen_contains(".475 ✗")
        .assert_screen_omits(" more ╯")
        .press_keys(".745|Enter")
        .assert_screen_contains("It is in your matrix.")
        .press_keys("Enter")
        .assert_screen_contains("✓ Correct");
}

#[test]
fn copies_corrected_entry_into_a_negated_row_as_a_plain_number() {
    let camera = "camera = { convention = 'glm', eye = [3, 3, 4], center = [1, 1, 3] }";
    TuiDriver::from_lesson(&build_question_page(camera, &["R"]))
        .press_keys(".447 0 -.894|Enter|-.596 .745 -.298|Enter|.667 .667 .633|Enter|!")
        .press_keys("-2 -2 -1|Enter|3|Enter|Enter")
        .assert_screen_contains("The first slip is in f, in its z entry.")
        .press_keys("-.333|Enter")
        .assert_screen_contains(".667 ✓ .667 ✓ .333")
        .assert_screen_omits("-(")
        .press_keys("Enter")
        .assert_screen_contains("✓ Correct");
}

#[test]
fn asks_only_for_the_incorrect_entries_of_a_matrix() {
    TuiDriver::from_lesson(&build_question_page(CAMERA, &["w", "u", "v", "R"]))
        .press_keys(AXIS_KEYS)
        .press_keys(".447 0 .894|Enter|.596 .745 -.298|Enter|.667 .667 .333|Enter|!")
        .assert_screen_contains("fill in the blank entries")
        .press_keys("-.894|Enter|-.596|Enter")
        .assert_screen_contains("✓ Correct");
}

#[test]
fn fills_each_matrix_with_the_lines_of_the_steps_also_after_reopening() {
    let lesson_body = build_question_page(CAMERA, &["w", "u", "v", "M"]);
    let mut driver = TuiDriver::from_lesson(&lesson_body);
    driver
        .press_keys(AXIS_KEYS)
        .press_keys("!")
        .assert_screen_contains("What did you get for R?")
        .press_keys("Enter|-2.235|Enter|-.745|Enter|5.334|Enter|2.235 .745 -5.334|Enter")
        .assert_screen_contains("Press Enter to check it.");
    driver
        .start_new_session(&TuiDriver::load_course(&lesson_body))
        .press_keys("Enter")
        .assert_screen_contains("-.596 .745 -.298 .745")
        .press_keys("Enter")
        .assert_screen_contains("✓ Correct");
}

#[test]
fn checks_filled_matrix_on_an_empty_line_in_line_mode() {
    let input = "w = .667 .667 .333\nu = .447 0 -.894\n-.596 .745 -.298\n\n:steps\n\n";
    let stdout = run_with_camera("solve", CAMERA_ARGUMENTS, &[], input).stdout;
    let (_, reply) = stdout.split_once("Press Enter to check it.").unwrap();
    assert_contains(reply, "Correct");
}
