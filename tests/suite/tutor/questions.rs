//! Tests the tutor's handling of attempts, hints, cameras, quizzes and practice.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use crate::support::{LookupByName, TuiDriver, build_question_page};

pub const CAMERA: &str = "camera = { eye = [3, 3, 2], center = [1, 1, 3], up = [2, 4, 0] }";

fn read_verdicts(driver: &TuiDriver) -> Vec<String> {
    let verdicts = driver
        .read_attempts()
        .into_iter()
        .map(|attempt| attempt["verdict"].as_str().unwrap().to_owned());
    verdicts.filter(|verdict| verdict != "held").collect()
}

#[test]
fn excludes_unparsable_imprecise_and_repeated_answers_from_attempts() {
    let mut driver = TuiDriver::from_lesson(&build_question_page(CAMERA, &["w"]));
    driver
        .press_keys("1 2|Enter")
        .assert_screen_contains("two entries where three are needed")
        .assert_screen_contains("› 1 2");
    driver
        .press_keys("C-u|0.7 0.7 -0.3|Enter")
        .assert_screen_contains("Close");
    driver
        .press_keys("C-u|1 2 3|Enter|Enter")
        .assert_screen_contains("same as your last");
    driver
        .press_keys(".67 .67 -.33|Enter")
        .assert_screen_contains("✓ Correct")
        .assert_screen_contains("w ≈ (0.667, 0.667, −0.333)");
    assert_eq!(read_verdicts(&driver), ["wrong", "correct"]);
}

#[test]
fn accepts_letters_in_field_and_releases_focus_on_escape() {
    let mut driver = TuiDriver::from_lesson(&build_question_page(CAMERA, &["w"]));
    driver
        .press_keys("sqrt(4)/3|Esc")
        .assert_screen_contains("› sqrt(4)/3")
        .assert_screen_contains("q quit");
    driver
        .press_keys("Enter|?")
        .assert_screen_contains("Hint 1")
        .assert_screen_omits("Solution")
        .press_keys("?")
        .assert_screen_contains("Solution")
        .press_keys("q");
    assert!(driver.app.tutor.has_quit());
}

#[test]
fn hides_answer_and_dependents_until_question_is_answered() {
    let pages = format!("{CAMERA}\n[[page]]\ntitle = 'All'\nshow = ['M']");
    let mut driver = TuiDriver::from_lesson(
        &build_question_page(&pages, &["u"])
            .replace("step =", "text = 'It is {{ u }}.'\nshow = ['v']\nstep ="),
    );
    driver
        .resize(120, 40)
        .press_keys("Enter|F2")
        .assert_screen_contains("It is ?.")
        .assert_screen_contains("v = ?")
        .assert_screen_contains("2/3 2/3 −1/3")
        .assert_screen_omits("−2/3")
        .assert_screen_omits("v is normal to")
        .assert_screen_omits("Through the camera");
    driver
        .press_keys("(-2 1 -2)/3|Enter")
        .assert_screen_contains("−2/3 1/3 −2/3 7/3")
        .assert_screen_contains("v is normal to w and u");
}

#[test]
fn keeps_last_valid_camera_and_draft_after_degenerate_input() {
    let mut driver =
        TuiDriver::from_lesson(&format!("{CAMERA}\npage = {{ title = 'P', show = ['w'] }}"));
    driver
        .press_keys("e")
        .paste_text("1 1 3")
        .press_keys("Enter|Enter|Enter")
        .assert_screen_contains("eye and center are the same point")
        .assert_screen_contains("eye (3, 3, 2)");
    driver
        .press_keys("Esc")
        .assert_screen_omits("same point")
        .press_keys("e")
        .assert_screen_contains("› 1 1 3");
}

#[test]
fn keeps_grades_per_camera_and_shares_entered_camera_across_lessons() {
    let mut driver = TuiDriver::from_lesson(&build_question_page(CAMERA, &["w"]));
    driver
        .press_keys("(2 2 -1)/3|Enter")
        .assert_screen_contains("✓ Correct")
        .press_keys("e|1 1 8|Esc")
        .assert_screen_omits("✓ Correct");
    driver
        .press_keys("Esc|e|3 3 2|Esc")
        .assert_screen_contains("✓ Correct");
    let mut driver = TuiDriver::new();
    driver
        .press_keys("Enter|7 8 9|Esc|Esc")
        .open_entry_by_title("Explore")
        .assert_screen_contains("› 7, 8, 9")
        .press_keys("n|x|Esc")
        .open_entry_by_title("Finding the camera")
        .assert_screen_contains("eye (7, 8, 9)");
}

#[test]
fn advances_through_camera_fields_on_enter_after_typing() {
    TuiDriver::new()
        .press_keys("Enter|4 2 5|Enter|0 0 0|Enter|0 0 1|Enter")
        .assert_screen_contains("page 2 of 14")
        .assert_screen_contains("center (0, 0, 0) up (0, 0, 1)")
        .assert_screen_contains("Enter next");
}

#[test]
fn excludes_correctly_answered_step_from_diagnosis() {
    let mut driver = TuiDriver::from_lesson(&build_question_page(CAMERA, &["u", "v"]));
    driver
        .press_keys("(-2 1 -2)/3|Enter|Enter|(1 -2 -2)/3|Enter")
        .assert_screen_contains("You computed u × w")
        .assert_screen_omits("w × b");
}

#[test]
fn merges_options_with_identical_text() {
    let choices =
        "[{ text = '{{ 2 + 2 }}' }, { text = '{{ 2 * 2 }}', correct = true }, { text = '5' }]";
    TuiDriver::from_lesson(&format!("page = {{ title = 'P', question = {{ id = 'q', ask = '?', shuffle = false, choice = {choices} }} }}")).assert_screen_contains("1. 4 2. 5").press_keys("1|Enter").assert_screen_contains("✓ Correct");
}

#[test]
fn distinguishes_options_that_differ_in_fourth_decimal() {
    let choices = "[{ text = '{{ 0.1231 }}' }, { text = '{{ 0.1234 }}', correct = true }]";
    let question = format!("{{ id = 'q', ask = '?', shuffle = false, choice = {choices} }}");
    TuiDriver::from_lesson(&format!("page = {{ title = 'P', question = {question} }}"))
        .assert_screen_contains("1. 0.1231 2. 0.1234");
}

#[test]
fn hides_feedback_in_deferred_quiz_but_shows_submitted_answers() {
    let next_page =
        "[[page]]\ntitle = 'Later'\nshow = ['R']\nquestion = { id = 't', ask = '?', answer = 't' }";
    let mut driver = TuiDriver::from_lesson(
        &(build_question_page(&format!("feedback = 'end'\n{CAMERA}"), &["w"]) + next_page),
    );
    driver
        .press_keys("0.7 0.7 -0.3|Enter")
        .assert_screen_omits("Close")
        .assert_screen_contains("at least two decimals")
        .press_keys("Enter")
        .assert_screen_contains("R = ?")
        .assert_screen_contains("Your values")
        .assert_screen_contains("w (0.7, 0.7, −0.3)");
}

#[test]
fn fills_grid_on_paste_without_submitting() {
    let mut driver = TuiDriver::from_lesson(&build_question_page(CAMERA, &["R"]));
    driver
        .paste_text("-0.67 0.33 -0.67\r\n-0.33 0.67 0.67\r\n0.67 0.67 0.33\r\n")
        .assert_screen_omits("✓");
    driver
        .press_keys("Enter")
        .assert_screen_contains("0.67 ✓ 0.33 ✗")
        .press_keys("-1/3|Enter")
        .assert_screen_contains("✓ Correct");
}

#[test]
fn ignores_key_releases_and_accepts_altgr_characters() {
    let mut driver = TuiDriver::from_lesson(&build_question_page(CAMERA, &["w"]));
    driver.send_event(Event::Key(KeyEvent::new(
        KeyCode::Char('['),
        KeyModifiers::CONTROL | KeyModifiers::ALT,
    )));
    driver
        .press_keys("1")
        .send_event(Event::Key(KeyEvent::new_with_kind(
            KeyCode::Char('1'),
            KeyModifiers::NONE,
            KeyEventKind::Release,
        )));
    driver.press_keys("2").assert_screen_contains("› [12 ");
}

#[test]
fn generates_new_camera_on_retry_after_solution() {
    let mut driver =
        TuiDriver::from_lesson(&build_question_page("camera.random = 'roots'", &["w"]));
    driver
        .press_keys("?|?|r")
        .assert_screen_omits("Solution")
        .press_keys("?|?");
    let attempts = driver.read_attempts();
    assert_ne!(
        attempts[0]["basis"]["camera"],
        attempts[1]["basis"]["camera"]
    );
}

fn submit_quiz(answers: &[(&str, &str)]) -> TuiDriver {
    let names: Vec<_> = answers.iter().map(|(name, _)| *name).collect();
    let mut driver = TuiDriver::from_lesson(&build_question_page(
        &format!("feedback = 'end'\n{CAMERA}"),
        &names,
    ));
    for (_, input) in answers {
        driver
            .press_keys(input)
            .press_keys("Enter")
            .assert_screen_omits("✓")
            .assert_screen_omits("✗");
    }
    driver.press_keys("Enter");
    driver
}

#[test]
fn gives_follow_through_credit_after_earlier_error() {
    let mut driver = submit_quiz(&[
        ("w", "0 0.60 0.80"),
        ("u", "0.86 -0.43 0.32"),
        ("v", "0.54 0.69 -0.52"),
        ("t", "1 2 3"),
    ]);
    driver
        .assert_screen_contains("first step that went wrong is question 1")
        .assert_screen_contains("Score: 2 of 4");
    assert_eq!(
        read_verdicts(&driver),
        ["wrong", "followed", "followed", "wrong"]
    );
    let rotation_error_driver = submit_quiz(&[
        ("R", "[2 -1 2; -1 2 2; 2 2 -1]/3"),
        ("t", "(-7 -7 -10)/3"),
        ("M", "[2 -1 2 -7; -1 2 2 -7; 2 2 -1 -10; 0 0 0 3]/3"),
    ]);
    assert_eq!(
        read_verdicts(&rotation_error_driver),
        ["diagnosed", "followed", "followed"]
    );
}

#[test]
fn denies_follow_through_credit_for_degenerate_answer() {
    for answers in [
        &[("u", "0 0 0"), ("v", "0 0 0")][..],
        &[
            ("w", "1 0 0"),
            ("u", "1 0 0"),
            ("v", "1 0 0"),
            ("t", "-3 -3 -3"),
        ],
    ] {
        assert!(!read_verdicts(&submit_quiz(answers)).contains(&"followed".into()));
    }
}

#[test]
fn allows_changing_answer_before_submission() {
    let mut driver = TuiDriver::from_lesson(&build_question_page(
        &format!("feedback = 'end'\n{CAMERA}"),
        &["w"],
    ));
    driver
        .press_keys("1 2 3|Enter|Left|(2 2 -1)/3|Enter|Enter")
        .assert_screen_contains("Score: 1 of 1");
}

#[test]
fn increases_practice_difficulty_and_repeats_missed_questions() {
    let format_question = |id: &str, skill| {
        format!(
            "[[page]]\ntitle = 'P'\n[[page.question]]\nid = '{id}'\nskill = '{skill}'\nask = '?'\nanswer = 'norm(w)'\n"
        )
    };
    let pages = ["a", "b", "c", "d", "e"]
        .map(|id| format_question(id, if id == "a" { "first" } else { "second" }));
    let mut driver = TuiDriver::from_lesson(&format!("{CAMERA}\n{}", pages.concat()));
    driver
        .press_keys("Esc|Esc")
        .open_entry(2)
        .assert_screen_contains("Practice: first")
        .press_keys("7|Enter|PgDn");
    driver
        .repeat_keys("1|Enter|Enter", 3)
        .assert_screen_contains("Practice: first")
        .press_keys("1|Enter");
    let is_axis_aligned = |attempt: &serde_json::Value| {
        let camera = crate::support::extract_camera(&attempt["basis"]["camera"]);
        crate::support::build_environment(camera)
            .lookup_value("w")
            .to_vector3()
            .amax()
            > 0.999
    };
    assert_eq!(
        driver
            .read_attempts()
            .iter()
            .map(is_axis_aligned)
            .collect::<Vec<_>>(),
        [true, true, false, false, true]
    );
    driver
        .press_keys("Esc")
        .assert_screen_contains("first ●○○")
        .assert_screen_contains("second ●●●");
}

#[test]
fn keeps_page_on_reload_and_last_valid_lesson_on_error() {
    let mut driver =
        TuiDriver::from_lesson("page = [{ title = 'One' }, { title = 'Two', text = 'Old' }]");
    driver.press_keys("Enter");
    for (lesson_body, expected) in [
        (
            "page = [{ title = 'New' }, { title = 'One' }, { title = 'Two', text = 'Fresh' }]",
            "page 3 of 3",
        ),
        ("page = [{ titel = 'Two' }]", "did you mean `title`"),
    ] {
        driver
            .app
            .tutor
            .reload_course(&TuiDriver::load_course(lesson_body));
        driver.ui.set_view(driver.app.tutor.build_view());
        driver
            .assert_screen_contains(expected)
            .assert_screen_contains("Fresh");
    }
}

#[test]
fn renders_escape_sequences_and_html_as_literal_text() {
    let mut driver =
        TuiDriver::from_lesson("page = { title = \"A\\u001b[31mB\", text = '<b>a*b*c</b>' }");
    driver
        .assert_screen_contains("A\\u{1b}[31mB")
        .assert_screen_contains("<b>a*b*c</b>");
}

#[test]
fn splits_row_with_signed_entries_across_cells() {
    TuiDriver::from_lesson(&build_question_page(CAMERA, &["R"]))
        .press_keys("(-2 1 -2)/3|Enter|-1/3 +2/3 +2/3|Enter|2/3|Enter|2/3 -1/3|Enter")
        .assert_screen_contains("✓ Correct");
    TuiDriver::from_lesson(&build_question_page(CAMERA, &["M"]))
        .press_keys("-2/3 1/3 -2/3|Enter|7/3|Enter|-1/3 2/3 2/3 -7/3|Enter|2/3 2/3 -1/3 -10/3|Enter|0 0 0 1|Enter")
        .assert_screen_contains("✓ Correct");
}

#[test]
fn denies_follow_through_credit_when_answers_trivialize_later_steps() {
    for camera in [
        "eye = [3, 3, 4], center = [1, 1, 3]",
        "eye = [3, -1, 2], center = [1, 2, -4]",
    ] {
        let names = ["w", "u", "v", "R", "t", "M"];
        let mut driver = TuiDriver::from_lesson(&build_question_page(
            &format!("feedback = 'end'\ncamera = {{ {camera} }}"),
            &names,
        ));
        let [x, y, z] = if camera.contains("3, 3, 4") {
            [-3, -3, -4]
        } else {
            [-3, 1, -2]
        };
        let [t, m] = [
            format!("{x}, {y}, {z}"),
            format!("1 0 0 {x}; 0 1 0 {y}; 0 0 1 {z}; 0 0 0 1"),
        ];
        for input in ["0 0 1", "1 0 0", "0 1 0", "1 0 0; 0 1 0; 0 0 1", &t, &m] {
            driver.press_keys(input).press_keys("Enter");
        }
        driver
            .press_keys("Enter")
            .assert_screen_contains("Score: 0 of 6");
    }
}

#[test]
fn deducts_one_point_for_error_that_makes_u_axis_aligned() {
    let names = ["w", "u", "v", "t"];
    let mut driver = TuiDriver::from_lesson(&build_question_page(
        "feedback = 'end'\ncamera = { eye = [2, 3, 4] }",
        &names,
    ));
    driver
        .press_keys("0 3/5 4/5|Enter|1 0 0|Enter|0 4/5 -3/5|Enter|-2 0 -5|Enter|Enter")
        .assert_screen_contains("Score: 3 of 4");
}

#[test]
fn explains_incorrect_ordering() {
    let mut driver = TuiDriver::new();
    driver
        .press_keys("Enter")
        .repeat_keys("PgDn", 13)
        .press_keys("12|Enter")
        .assert_screen_contains("comes too early. R rotates about the origin");
}

#[test]
fn practices_every_prerequisite_axis_before_matrix() {
    let format_question = |id: &str, skill: &str, extra_keys: &str| {
        format!(
            "[[page.question]]\nid = '{id}'\nskill = '{skill}'\nask = 'Give {id}.'\nanswer = '{id}'\n{extra_keys}\n"
        )
    };
    let questions = [
        format_question("M", "all", "after = ['frame']"),
        format_question("w", "frame", ""),
        format_question("u", "frame", ""),
        format_question("v", "frame", ""),
    ];
    let mut driver = TuiDriver::from_lesson(&format!(
        "camera = {{ eye = [0, 0, 5], locked = true }}\n[[page]]\ntitle = 'P'\n{}",
        questions.concat()
    ));
    driver.press_keys("Esc|Esc").open_entry_by_title("Practice");
    let mut asked_names = Vec::new();
    while !driver.render_screen().contains("Give M.") {
        let (name, answer) = [("u", "1 0 0"), ("v", "0 1 0"), ("w", "0 0 1")]
            .into_iter()
            .find(|(name, _)| driver.render_screen().contains(&format!("Give {name}.")))
            .unwrap();
        driver.press_keys(answer).press_keys("Enter|Enter");
        asked_names.push(name);
        assert!(asked_names.len() < 9);
    }
    asked_names.sort_unstable();
    assert_eq!(asked_names, ["u", "v", "w"]);
}
