//! Tests choosing a skill or a whole exam problem in Practice.

use super::step_dialog::CAMERA;
use crate::support::{
    LookupByName, TuiDriver, assert_contains, build_environment, extract_camera, run_cli,
};

/// Shows the solution of `count` questions, and returns their attempts.
fn reveal_solutions(driver: &mut TuiDriver, count: usize) -> Vec<serde_json::Value> {
    for _ in 0..count {
        let reveal = lookat_tutor::Action::Command(lookat_tutor::Command::Reveal);
        driver.app.handle_action(&reveal);
        driver.press_keys("PgDn");
    }
    let attempts = driver.read_attempts();
    assert_eq!(attempts.len(), count);
    attempts
}

fn is_axis_aligned(attempt: &serde_json::Value) -> bool {
    let environment = build_environment(extract_camera(&attempt["basis"]["camera"]));
    environment.lookup_value("w").to_vector3().amax() > 0.999
}

#[test]
fn asks_only_chosen_skill_and_at_most_two_axis_cameras_in_a_row() {
    let mut driver = TuiDriver::new();
    driver
        .open_entry_by_title("Practice")
        .press_keys("F4")
        .open_entry_by_title("frame");
    let attempts = reveal_solutions(&mut driver, 12);
    assert!(attempts.iter().all(|attempt| attempt["skill"] == "frame"));
    assert!(attempts.iter().any(is_axis_aligned));
    for window in attempts.windows(3) {
        assert!(!window.iter().all(is_axis_aligned));
    }
}

#[test]
fn asks_exam_problems_before_their_prerequisites_are_mastered() {
    let mut driver = TuiDriver::new();
    driver
        .open_entry_by_title("Practice")
        .press_keys("F4")
        .open_entry_by_title("A whole exam problem");
    for attempt in reveal_solutions(&mut driver, 4) {
        assert_eq!(attempt["question"], "from-scratch");
        assert!(!is_axis_aligned(&attempt));
    }
}

#[test]
fn keeps_question_and_draft_when_menu_is_closed() {
    let mut driver = TuiDriver::new();
    driver.open_entry_by_title("Practice").press_keys("1 2");
    let screen = driver.render_screen();
    driver
        .press_keys("F4")
        .assert_screen_contains("What do you want to practise?")
        .press_keys("Down|Esc");
    assert_eq!(driver.render_screen(), screen);
}

#[test]
fn omits_exam_problem_if_course_has_none() {
    let page =
        "[[page]]\ntitle = 'P'\nquestion = { id = 'w', skill = 'axes', ask = '?', answer = 'w' }";
    TuiDriver::from_lesson(&format!("{CAMERA}\n{page}"))
        .press_keys("Esc|Esc")
        .open_entry_by_title("Practice")
        .press_keys("F4")
        .assert_screen_contains("2. axes")
        .assert_screen_omits("exam");
}

#[test]
fn chooses_skill_in_line_mode() {
    let stdout = run_cli(&["practice"], ":skill\n99\n11\n").stdout;
    assert_contains(&stdout, "Choose by number, from 1 to 11.");
    assert_contains(&stdout, "Practice: inverse");
}

#[test]
fn accepts_control_keys_under_caps_lock() {
    let mut driver = TuiDriver::new();
    driver
        .open_entry_by_title("Practice")
        .press_keys("98765|C-U")
        .assert_screen_omits("98765")
        .press_keys("C-C");
    assert!(driver.app.tutor.has_quit());
}
