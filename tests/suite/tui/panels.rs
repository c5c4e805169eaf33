//! Tests the panels, the choice of decimals or exact values, the home menu and the key bindings.

use lookat_tutor::Course;
use ratatui::style::Modifier;

use crate::support::{CONVENTIONS, TuiDriver, assert_contains, build_question_page};

const WALKTHROUGH_PAGE_COUNT: usize = 14;

/// Opens My homework on the walkthrough's camera, and answers a, w and b × w.
fn start_homework_at_u() -> TuiDriver {
    let mut driver = TuiDriver::new();
    driver
        .open_entry_by_title("My homework")
        .press_keys("13 17 19|Enter|1 2 3|Enter|Enter")
        .press_keys("12 15 16|Enter|.48 .6 .64|Enter|.64 0 -.48|Enter|Enter");
    driver
}

#[test]
fn fits_every_walkthrough_page_and_question_at_80_by_24() {
    let cameras = [
        None,
        Some("120 -85 47 3 4 1 0 0 1"),
        Some("1200 340 -870 0 0 0 0 1 0"),
        Some("-613 480 -655 1 2 3 0 1 0"),
    ];
    for camera in cameras {
        let mut driver = TuiDriver::new();
        driver.press_keys("Enter").assert_screen_omits(" more ╯");
        if let Some(camera) = camera {
            driver.paste_text(camera);
        }
        driver.press_keys("Enter");
        let mut positions = vec!["page 1 of 14".into()];
        while !driver.render_screen().contains("Score") {
            let (screen, panel_count) = (driver.render_screen(), driver.render_panels().len());
            assert!(!screen.contains(" more ╯"), "{screen}");
            // The text with a picture and the values, or with the two halves of the animation.
            assert!(panel_count >= 3, "{screen}");
            positions.push(driver.app.tutor.build_view().position);
            driver.press_keys("F3");
        }
        positions.dedup();
        assert_eq!(positions.len(), WALKTHROUGH_PAGE_COUNT);
    }
}

#[test]
fn derives_u_in_lecture_order() {
    let mut driver = TuiDriver::new();
    driver
        .press_keys("Enter")
        .repeat_keys("PgDn", 3)
        .assert_screen_omits("up × a")
        .assert_screen_omits("|a|");
    assert_contains(
        &driver.render_panels()[0],
        "b × w = (0, 1, 0) × (0.48, 0.6, 0.64) \
         x: 1·0.64 − 0·0.6 = 0.64 y: 0·0.48 − 0·0.64 = 0 z: 0·0.6 − 1·0.48 = −0.48 \
         b × w = (0.64, 0, −0.48) \
         |b × w| = √(0.64² + 0² + (−0.48)²) = 0.8 \
         u = (b × w) / |b × w| = (0.64, 0, −0.48)/0.8 = (0.8, 0, −0.6)",
    );
}

#[test]
fn persists_exact_number_style_across_sessions() {
    let mut driver = TuiDriver::new();
    driver
        .press_keys("Enter|3 3 4|Enter|1 1 3|Enter|Enter")
        .repeat_keys("PgDn", 2)
        .assert_screen_omits("√5")
        .press_keys("F2")
        .assert_screen_contains("u (1/√5, 0, −2/√5)");
    driver
        .start_new_session(&Course::load_built_in(&CONVENTIONS))
        .press_keys("Enter")
        .resize(120, 40)
        .assert_screen_contains("up × a =")
        .assert_screen_omits("|a| = √")
        .press_keys("F2")
        .assert_screen_omits("√5");
}

#[test]
fn shows_angle_in_degrees() {
    TuiDriver::from_lesson(
        "input = { turn = 'radians(-90)' }\n\
         let = { q = '(cos(turn), sin(radians(35)), 0)' }\n\
         page = { title = 'P', text = 'Turn by {{ turn }}.', show = ['q'] }",
    )
    .assert_screen_contains("Turn by −90°.")
    .assert_screen_contains("(cos(−90°), sin(35°), 0)")
    .assert_screen_omits("1.571");
}

#[test]
fn lists_homework_values_and_highlights_those_of_the_next_line() {
    let mut driver = start_homework_at_u();
    driver
        .assert_screen_contains("✓ a ✓ w ✓ b × w ● u ○ v")
        .assert_screen_contains(
            "a (12, 15, 16) b × w (0.64, 0, −0.48) u (?, ?, ?) w (0.48, 0.6, 0.64)",
        );
    let buffer = driver.render_buffer();
    let cells = buffer.content.iter();
    let underlined: String = cells
        .filter(|cell| cell.modifier.contains(Modifier::UNDERLINED))
        .map(ratatui::buffer::Cell::symbol)
        .collect();
    assert_eq!(underlined, "0.640−0.48");
}

#[test]
fn shows_one_prompt_while_the_camera_editor_is_open() {
    TuiDriver::new()
        .open_entry_by_title("My homework")
        .assert_screen_contains("eye ›")
        .assert_screen_omits("Your answer")
        .press_keys("Enter")
        .assert_screen_contains("Your answer")
        .assert_screen_omits("eye ›");
}

#[test]
fn skips_one_question_from_a_grid_and_reports_a_skipped_page() {
    start_homework_at_u()
        .assert_screen_contains("F3 skip")
        .press_keys("Tab|Tab")
        .assert_screen_contains("F3 skip")
        .press_keys("F3")
        .assert_screen_contains("● t")
        .press_keys("PgDn")
        .assert_screen_contains("You just skipped 5 questions.")
        .press_keys("PgUp")
        .assert_screen_contains("● u");
}

#[test]
fn gives_hint_for_question_mark_at_a_choice() {
    for key in ["?", "h"] {
        TuiDriver::new()
            .press_keys("Enter")
            .repeat_keys("PgDn", WALKTHROUGH_PAGE_COUNT - 1)
            .assert_screen_contains("? hint")
            .assert_screen_omits("Enter add")
            .press_keys(key)
            .assert_screen_contains("Hint 1")
            .press_keys("F1")
            .assert_screen_contains("Keys that work here");
    }
}

#[test]
fn selects_every_home_entry_by_its_number() {
    for number in 1..=16 {
        TuiDriver::new()
            .press_keys(&number.to_string())
            .assert_screen_contains(&format!("› {number}. "))
            .assert_screen_omits(" more ╯");
    }
    TuiDriver::new()
        .press_keys("19")
        .assert_screen_contains("› 9. ")
        .press_keys("1|Down")
        .assert_screen_contains("› 2. ");
}

#[test]
fn renders_every_panel_unclipped_at_any_size() {
    let mut driver = TuiDriver::new();
    for keys in [
        "1",
        "Enter",
        "PgDn|PgDn|PgDn",
        "F2",
        "p",
        "Esc|PgDn|PgDn|1 2 3|Enter",
    ] {
        driver.press_keys(keys);
        for width in [40, 59, 79, 80, 100, 120, 250] {
            for height in [12, 17, 23, 24, 31, 40, 70] {
                let screen = driver.resize(width, height).render_screen();
                let counts = ['╭', '╮', '╰', '╯'].map(|corner| screen.matches(corner).count());
                assert!(counts[0] > 0 && counts == [counts[0]; 4], "{screen}");
            }
        }
    }
}

#[test]
fn scrolls_to_the_camera_editor_in_a_small_terminal() {
    TuiDriver::new()
        .resize(60, 16)
        .press_keys("Enter")
        .assert_screen_contains("eye › 13, 17, 19");
}

#[test]
fn starts_solution_from_the_values_that_the_page_states() {
    TuiDriver::new()
        .resize(120, 60)
        .press_keys("Enter")
        .repeat_keys("PgDn", WALKTHROUGH_PAGE_COUNT - 1)
        .press_keys("Tab|???")
        .assert_screen_contains("Solution u · eye")
        .assert_screen_omits("|a|");
}

#[test]
fn sizes_the_text_panel_by_its_content_on_every_built_in_page_at_120_by_40() {
    let lesson_count = Course::load_built_in(&CONVENTIONS).iter_lessons().count();
    for number in 1..=lesson_count {
        let mut driver = TuiDriver::new();
        driver
            .resize(120, 40)
            .press_keys(&format!("{number}|Enter"));
        let mut previous_screen = String::new();
        while previous_screen != driver.render_screen() && !previous_screen.contains("Score") {
            previous_screen = driver.render_screen();
            let text = driver.render_panels().swap_remove(0);
            let blank_rows = text.lines().rev().take_while(|row| row.trim().is_empty());
            assert!(
                blank_rows.count() * 2 <= text.lines().count(),
                "{previous_screen}"
            );
            assert!(!previous_screen.contains(" more ╯"), "{previous_screen}");
            let last_panel_row = previous_screen.lines().nth(38).unwrap();
            assert!(last_panel_row.starts_with('╰'), "{previous_screen}");
            driver.press_keys("PgDn");
        }
    }
}

#[test]
fn keeps_the_picture_beside_or_below_wide_code_at_80_by_24() {
    for (width, is_beside) in [(50, true), (70, false)] {
        let code = "x".repeat(width);
        let mut driver = TuiDriver::from_lesson(&format!(
            "camera = {{ eye = [3, 3, 4] }}\n\
             page = {{ title = 'P', draw = ['w'], text = \"```\\n{code}\\n```\" }}"
        ));
        driver
            .assert_screen_contains(&code)
            .assert_screen_contains("The world");
        let screen = driver.render_screen();
        let title_row = screen.lines().find(|row| row.contains("╭ P ")).unwrap();
        assert_eq!(title_row.contains("The world"), is_beside, "{screen}");
    }
}

#[test]
fn switches_a_revealed_step_to_exact_values() {
    TuiDriver::from_lesson(&build_question_page("camera = { eye = [1, 0, 2] }", &["u"]))
        .press_keys("!|?|?")
        .assert_screen_contains("2.236")
        .assert_screen_omits("= √5")
        .press_keys("F2")
        .assert_screen_contains("= √5");
}

#[test]
fn shows_an_ordering_as_option_numbers_below_the_options() {
    TuiDriver::new()
        .press_keys("Enter")
        .repeat_keys("PgDn", WALKTHROUGH_PAGE_COUNT - 1)
        .assert_screen_contains("Type the numbers, from first to last.")
        .press_keys("2")
        .assert_screen_contains("Order: 2, then …")
        .press_keys("1")
        .assert_screen_contains("Order: 2, then 1")
        .assert_screen_contains("Enter check");
}

#[test]
fn treats_space_after_an_option_number_as_a_separator() {
    for typed in ["2 1", "2, 1", "2 1 "] {
        TuiDriver::new()
            .press_keys("Enter")
            .repeat_keys("PgDn", WALKTHROUGH_PAGE_COUNT - 1)
            .press_keys(typed)
            .assert_screen_contains("Order: 2, then 1");
    }
}

#[test]
fn names_up_b_only_once_the_working_uses_it() {
    TuiDriver::new()
        .press_keys("Enter")
        .assert_screen_omits("b = up")
        .repeat_keys("PgDn", 2)
        .assert_screen_omits("b = up")
        .press_keys("PgDn")
        .assert_screen_contains("b = up");
}

#[test]
fn labels_enter_by_its_effect_in_the_camera_editor() {
    TuiDriver::new()
        .press_keys("Enter")
        .assert_screen_contains("Enter keep these")
        .press_keys("3 3")
        .assert_screen_omits("Enter accept")
        .press_keys(" 4")
        .assert_screen_contains("Enter next field")
        .assert_screen_contains("Press Enter after each line")
        .press_keys("Enter|Enter")
        .assert_screen_contains("Enter accept");
}

#[test]
fn keeps_panels_in_position_while_a_wide_product_is_revealed() {
    let mut driver = TuiDriver::with_pacing();
    driver
        .open_entry_by_title("Using and checking M")
        .assert_screen_omits("entry 1");
    let measure_text_panel = |driver: &TuiDriver| {
        let screen = driver.render_screen();
        screen
            .lines()
            .nth(1)
            .unwrap()
            .chars()
            .position(|c| c == '╮')
    };
    let width = measure_text_panel(&driver);
    driver.press_keys("PgDn").assert_screen_contains("entry 1");
    assert_eq!(measure_text_panel(&driver), width);
}

#[test]
fn breaks_a_product_between_its_matrices_when_they_do_not_fit() {
    let mut driver = TuiDriver::from_lesson(
        "camera = { eye = [3, 3, 4] }\nlet = { P = 'M * M' }\npage = { title = 'P', show = ['P'] }",
    );
    let screen = driver.resize(56, 40).render_screen();
    let matrix_rows: Vec<_> = screen.lines().filter(|row| row.contains('⎡')).collect();
    assert_eq!(matrix_rows.len(), 3, "{screen}");
    assert!(
        matrix_rows
            .iter()
            .all(|row| row.matches('⎡').count() == row.matches('⎤').count()),
        "{screen}"
    );
}

#[test]
fn keeps_a_vector_and_a_difference_in_prose_on_one_line() {
    for padding in 60..76 {
        let text = format!("{} (1/3, 0.25, -2) {0} center − eye", "x".repeat(padding));
        let screen = TuiDriver::from_lesson(&format!("page = {{ title = 'P', text = '{text}' }}"))
            .render_screen();
        assert!(
            screen.contains("(1/3, 0.25, -2)") && screen.contains("center − eye"),
            "{screen}"
        );
    }
}

#[test]
fn fits_every_page_of_when_it_breaks_at_80_by_24() {
    let mut driver = TuiDriver::new();
    driver.open_entry_by_title("When lookAt fails");
    while !driver.render_screen().contains("Score") {
        driver
            .assert_screen_omits(" more ╯")
            .assert_screen_omits("An example camera")
            .press_keys("F3");
    }
}

#[test]
fn leaves_the_camera_page_with_one_enter() {
    TuiDriver::new()
        .press_keys("Enter|Enter")
        .assert_screen_contains("page 2 of 14");
}

#[test]
fn reveals_each_dot_product_with_its_diagram() {
    let mut driver = TuiDriver::with_pacing();
    driver
        .resize(120, 60)
        .press_keys("Enter")
        .repeat_keys("PgDn", 10);
    for product in ["u · eye =", "v · eye =", "w · eye ="] {
        driver
            .press_keys("Enter")
            .assert_screen_contains("page 12 of 14")
            .assert_screen_omits(product);
    }
}

#[test]
fn says_when_a_worked_line_computes_with_more_digits_than_it_shows() {
    for (eye, has_note) in [("[1200, 340, -870]", true), ("[12, 15, 16]", false)] {
        let body = format!("camera = {{ eye = {eye} }}\npage = {{ title = 'P', show = ['t'] }}");
        let screen = TuiDriver::from_lesson(&body).render_screen();
        assert_eq!(screen.contains("unrounded values"), has_note, "{screen}");
    }
}
