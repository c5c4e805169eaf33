//! Snapshot and layout tests of the screens. `INSTA_UPDATE=always cargo test` accepts a change.

use insta::assert_snapshot;
use ratatui::style::Color;

use crate::support::{CAMERA_ARGUMENTS, TuiDriver, assert_omits, run_cli, run_with_camera};

#[test]
fn renders_home_and_camera_editor() {
    let mut driver = TuiDriver::new();
    assert_snapshot!("home", driver.render_screen());
    assert_snapshot!("no_frame", driver.press_keys("Enter|1 5 3").render_screen());
    assert_snapshot!(
        "unreadable",
        driver.press_keys("C-u|1 2 x|Enter").render_screen()
    );
}

#[test]
fn renders_worked_page_in_narrow_wide_and_ascii_modes() {
    let mut driver = TuiDriver::new();
    assert_snapshot!("page", driver.repeat_keys("Enter", 4).render_screen());
    assert_snapshot!("keys", driver.press_keys("F1").render_screen());
    assert_snapshot!("picture", driver.press_keys("Esc|p").render_screen());
    assert_snapshot!(
        "page_wide",
        driver.press_keys("Esc").resize(120, 40).render_screen()
    );
    let ascii = driver.with_ascii_glyphs().render_screen();
    assert!(ascii.is_ascii());
    assert_snapshot!("page_ascii", ascii);
}

#[test]
fn renders_questions_and_feedback() {
    let mut driver = TuiDriver::new();
    driver.press_keys("Enter").repeat_keys("PgDn", 5);
    assert_snapshot!(
        "diagnosed",
        driver.press_keys("2 2 -1|Enter|?").render_screen()
    );
    assert_snapshot!(
        "grid",
        driver
            .press_keys("PgDn|PgDn|-2 -1 2|Enter|1/3 2/3 2/3|Enter|2/3 2/3 -1/3|Enter")
            .render_screen()
    );
    assert_snapshot!(
        "ordering",
        driver
            .repeat_keys("PgDn", 6)
            .press_keys("2")
            .render_screen()
    );
    assert_snapshot!("score", driver.press_keys("1|Enter|PgDn").render_screen());
}

#[test]
fn renders_explore_and_check_matrix() {
    assert_snapshot!(
        "explore",
        TuiDriver::new()
            .open_entry_by_title("Explore")
            .press_keys("n|n|Enter|dot(u, v)")
            .render_screen()
    );
    let mut driver = TuiDriver::new();
    driver
        .open_entry_by_title("Check my matrix")
        .paste_text("gluLookAt(3, 3, 2, 1, 1, 3, 2, 4, 0);")
        .press_keys("Enter");
    assert_snapshot!(
        "check_my_matrix",
        driver
            .paste_text("[-2 1 -2 -9\n-1 2 2 -9\n2 2 -1 -6\n0 0 0 3]/3")
            .press_keys("Enter")
            .render_screen()
    );
    assert_snapshot!(
        "what_your_matrix_sees",
        driver.press_keys("p").render_screen()
    );
}

#[test]
fn uses_one_color_for_u_in_working_matrix_and_scene() {
    let mut driver = TuiDriver::new();
    let buffer = driver.advance_with_enter(4).resize(120, 40).render_buffer();
    let red_text: String = buffer
        .content
        .iter()
        .filter(|cell| cell.fg == Color::LightRed)
        .map(ratatui::buffer::Cell::symbol)
        .collect();
    assert!(
        red_text.contains('u')
            && red_text.contains("−0.6")
            && red_text.contains(|c| ('\u{2801}'..='\u{28ff}').contains(&c)),
        "{red_text}"
    );
    assert!(
        buffer.content.iter().all(|cell| cell.bg == Color::Reset
            && !matches!(cell.fg, Color::Rgb(..) | Color::Indexed(_)))
    );
}

#[test]
fn warns_or_scrolls_in_small_terminal() {
    let mut driver = TuiDriver::new();
    driver
        .advance_with_enter(4)
        .resize(30, 8)
        .assert_screen_contains("Too small");
    driver
        .resize(40, 12)
        .assert_screen_contains("more")
        .assert_screen_omits("u is normal to")
        .repeat_keys("Down", 40)
        .assert_screen_contains("= (0.8, 0, −0.6)")
        .press_keys("p")
        .assert_screen_contains("u is normal to");
}

#[test]
fn scrolls_explore_through_each_working_line_once() {
    let mut driver = TuiDriver::new();
    driver
        .open_entry_by_title("Explore")
        .assert_screen_contains("↓");
    let mut top_rows = String::new();
    for _ in 0..100 {
        let panels = driver.press_keys("Down").render_panels();
        top_rows += panels[0].lines().next().unwrap();
        top_rows.push('\n');
        driver
            .assert_screen_contains("The world")
            .assert_screen_contains("eye (3, 3, 4)");
    }
    let find_offset = |text| top_rows.find(text).unwrap();
    assert!(
        ["M ≈", "1 Frame", "2 Rotation"]
            .map(find_offset)
            .is_sorted()
    );
    let length_rows = top_rows
        .lines()
        .filter(|row| row.trim_start().starts_with("|a| "));
    assert_eq!(length_rows.count(), 1);
    driver
        .assert_screen_contains("↑ more")
        .assert_screen_omits("↓");
}

#[test]
fn reveals_working_line_by_line_on_first_visit_only() {
    let mut driver = TuiDriver::with_pacing();
    driver
        .press_keys("Enter")
        .assert_screen_omits("⎡")
        .advance_with_enter(2)
        .assert_screen_contains("page 3 of")
        .assert_screen_omits("eye − center =");
    driver
        .press_keys("Enter")
        .assert_screen_contains("a = eye − center")
        .assert_screen_omits("|a|")
        .press_keys("Enter")
        .assert_screen_contains("|a| = √(12² + 15² + 16²) = 25");
    let buffer = driver.render_buffer();
    let underlined_cells = buffer
        .content
        .iter()
        .filter(|cell| cell.modifier.contains(ratatui::style::Modifier::UNDERLINED));
    assert_eq!(
        underlined_cells
            .map(ratatui::buffer::Cell::symbol)
            .collect::<String>(),
        "(12, 15, 16)"
    );
    driver
        .press_keys("PgDn")
        .assert_screen_contains("page 3 of")
        .assert_screen_contains("= (0.48, 0.6, 0.64)")
        .press_keys("PgUp")
        .advance_with_enter(1)
        .assert_screen_contains("|a| =");
    driver
        .press_keys("PgDn")
        .assert_screen_contains("page 4 of")
        .assert_screen_contains("|b × w| =")
        .assert_screen_omits("next line");
}

#[test]
fn hides_constructor_functions_from_displayed_formulas() {
    for id in [
        "three-steps",
        "translation",
        "using-m",
        "second-route",
        "paper-to-code",
        "quiz",
    ] {
        let stdout = run_cli(&[id, "--seed", "1"], &":show\n:skip\n".repeat(25)).stdout
            + &run_with_camera("derive", CAMERA_ARGUMENTS, &["--point", "1,0,0"], "").stdout;
        for function in [
            "affine(",
            "rows(",
            "columns(",
            "point(",
            "xyz(",
            "translation(",
            "direction(",
            "√5/15",
        ] {
            assert_omits(&stdout, function);
        }
    }
}

#[test]
fn wraps_wide_matrix_between_columns() {
    let mut driver = TuiDriver::from_lesson(
        "camera = { eye = [3, 3, 4] }\npage = { title = 'M', show = ['M'] }",
    )
    .with_ascii_glyphs();
    driver
        .press_keys("F2")
        .resize(44, 60)
        .assert_screen_contains("-12/(5sqrt(34))")
        .assert_screen_contains("-sqrt(34) ]");
}

#[test]
fn keeps_a_rounded_value_with_its_name_in_ascii_mode() {
    let mut driver = TuiDriver::new().with_ascii_glyphs();
    let screen = driver
        .press_keys("Enter")
        .repeat_keys("PgDn", 7)
        .render_screen();
    assert!(screen.contains("u ~ (-0.667, 0.333, -0.667)"), "{screen}");
}
