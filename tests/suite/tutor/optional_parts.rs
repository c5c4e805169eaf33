//! Tests the optional parts of My homework, and the key for the next problem.

use lookat_tutor::load_lesson;

use crate::support::{
    CAMERA_ARGUMENTS, CONVENTIONS, TuiDriver, assert_contains, assert_omits, build_lesson_source,
    run_in_directory, run_with_camera,
};

const MATRIX: &str = "M = .45 0 -.89 2.24; -.6 .75 -.3 .75; .67 .67 .33 -5.33; 0 0 0 1";
const POSE: &str = "C = .45 -.6 .67 3; 0 .75 .67 3; -.89 -.3 .33 4; 0 0 0 1";

fn run_solve(convention: &str, input: &str) -> String {
    let flags = ["--convention", convention];
    run_with_camera("solve", CAMERA_ARGUMENTS, &flags, input).stdout
}

/// Opens My homework on its default camera, and answers M.
fn solve_matrix() -> TuiDriver {
    let mut driver = TuiDriver::new();
    driver
        .open_entry_by_title("My homework")
        .press_keys(&format!("Enter|{MATRIX}|Enter"));
    driver
}

#[test]
fn completes_every_part_by_keyboard_without_changing_score() {
    let mut driver = solve_matrix();
    driver.press_keys("Enter");
    for (number, opening_keys, answers) in [
        (1, "1 1 1|Enter", &["1.79 0.6 -3.67", "1"][..]),
        (2, "", &[POSE]),
        (3, "0 0 -3|Enter", &["1 1 3"]),
        (4, "90°|Enter", &["2 3 1"]),
        (5, "Enter", &["-0.79 3.24 2.11", "-0.89 0 -0.45"]),
    ] {
        driver
            .assert_screen_contains("Your M is correct")
            .press_keys(&format!("{number}|{opening_keys}"))
            .assert_screen_contains(&format!("optional part {number} of 5"));
        for answer in answers {
            driver
                .press_keys(&format!("{answer}|Enter"))
                .assert_screen_contains("✓ Correct")
                .press_keys("Enter");
        }
        if number == 4 {
            driver
                .submit_option("It is unchanged")
                .assert_screen_contains("✓ Correct")
                .press_keys("Enter");
        }
    }
    driver
        .assert_screen_contains("✓ 5. Orbit the camera up")
        .press_keys("Enter")
        .assert_screen_contains("✓ 1/1");
}

impl TuiDriver {
    /// Submits the option of the current question that starts with `text`.
    fn submit_option(&mut self, text: &str) -> &mut Self {
        let options = self.app.tutor.build_view().input;
        let index = options.iter().position(|option| {
            matches!(option, lookat_tutor::Block::Item(_, label) if label.to_string().starts_with(text))
        });
        self.open_entry(index.unwrap() + 1)
    }
}

#[test]
fn jumps_by_label_and_grades_on_students_point() {
    let stdout = run_solve("opengl", "p_cam = 1.79 0.6 -3.67\n1 1 1\n");
    assert_contains(&stdout, "✓ Correct");
    let stdout = run_solve("opengl", "p = 1 1 1\n1.79 0.6 -3.67\nw = .67 .67 .33\n");
    assert_eq!(stdout.matches("✓ Correct").count(), 2, "{stdout}");
    let stdout = run_solve("opengl", &format!("{MATRIX}\n{POSE}\n\n4\n"));
    assert_eq!(stdout.matches("✓ Correct").count(), 2, "{stdout}");
    assert_contains(&stdout, "optional part 4 of 5");
}

#[test]
fn shows_only_inputs_of_current_page_and_no_unanswered_axis() {
    let mut driver = TuiDriver::new();
    driver
        .open_entry_by_title("My homework")
        .assert_screen_contains("eye ›")
        .assert_screen_omits("degrees")
        .press_keys("Enter|q_world = 1 2 3|Enter")
        .assert_screen_contains("q ›")
        .assert_screen_omits("eye ›")
        .assert_screen_omits("degrees")
        .assert_screen_omits("true up")
        .press_keys("Esc");
    assert_eq!(driver.read_attempts().len(), 0);
}

#[test]
fn grades_in_front_question_in_every_convention() {
    for convention in CONVENTIONS.iter() {
        for (point, choice) in [("0 0 0", 1), ("5 5 5", 2), ("4 2 4", 3)] {
            let stdout = run_solve(&convention.id, &format!("p = {point}\n:skip\n{choice}\n"));
            assert_contains(&stdout, "✓ Correct");
        }
    }
}

#[test]
fn diagnoses_mistakes_with_column_and_row_vectors() {
    for (convention, input, expected) in [
        (
            "opengl",
            "p_cam = 0 -1.49 1.67\n\n",
            "You left out the translation",
        ),
        (
            "direct3d",
            "p_cam = 0 -1.49 -1.67\n\n",
            "You left out the translation",
        ),
        (
            "direct3d",
            "C = -.45 -.6 -.67 0; 0 .75 -.67 0; .89 -.3 -.33 0; 3 3 4 1\n",
            "You kept R",
        ),
        ("glm", "eye_left = 2.23 3 4.87\n\n", "opposite direction"),
        ("direct3d", "eye_left = 4.6 3 1.96\n\n", "about the origin"),
        ("uvn", "up_new = 0 1 0\n\n", "You kept up"),
    ] {
        assert_contains(&run_solve(convention, input), expected);
    }
}

#[test]
fn offers_steps_for_orbit() {
    let stdout = run_solve("opengl", "angle = 30\n:steps\n");
    assert_contains(&stdout, ":back to leave the steps");
}

#[test]
fn restores_part_and_required_answers_in_next_session() {
    let directory = tempfile::tempdir().unwrap();
    let run_tutor = |arguments: &[&str], input: &str| {
        run_in_directory(directory.path(), arguments, input).stdout
    };
    let input = "-2 -2 -1\np = 1 1 1\n-1.79 0.6 3.67\n:skip\n1\n";
    run_tutor(&["solve", "--convention=direct3d"], &format!("\n{input}"));
    let stdout = run_tutor(&["solve"], "\n:skip\n".repeat(7).as_str());
    assert_contains(&stdout, "Score: 1 of 8");
    assert_contains(&stdout, "✓ 1. A world point");
    assert_omits(&stdout, "has changed");
}

#[test]
fn starts_next_problem_on_new_camera_with_same_up() {
    let mut driver = solve_matrix();
    driver
        .assert_screen_contains("n next problem")
        .press_keys("n")
        .assert_screen_contains("up › 0, 1, 0")
        .assert_screen_omits("eye › 3, 3, 4")
        .assert_screen_omits("✓")
        .press_keys("0 0 5|Enter|0 0 0|Enter|Enter|0 0 5|Enter")
        .assert_screen_contains("Question 1 of 8")
        .assert_screen_contains("✓ Correct")
        .assert_screen_omits("next problem");
}

#[test]
fn keeps_next_problem_instead_of_command_line_camera() {
    let stdout = run_solve("opengl", &format!("{MATRIX}\n:new\n\n:home\n"));
    assert_contains(&stdout, "● 0 of 8 answered");
}

#[test]
fn rejects_misplaced_optional_page() {
    let [required, optional] = [false, true]
        .map(|is_optional| format!("[[page]]\ntitle = 'P'\noptional = {is_optional}\n"));
    for (body, expected) in [
        (optional.clone(), "out of order"),
        (format!("{required}{optional}{required}"), "out of order"),
        (
            format!("feedback = 'end'\n{required}{optional}"),
            "cannot have an optional page",
        ),
    ] {
        let result = load_lesson("test.toml", &build_lesson_source(&body), &CONVENTIONS);
        assert!(result.lesson.is_none());
        assert_contains(&result.render_diagnostics(), expected);
    }
}
