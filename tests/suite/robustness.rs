//! Property tests: random keys, pastes, terminal sizes and text never cause a panic.

use lookat_tutor::{Shape, input, lint, load_lesson};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::{CONVENTIONS, TuiDriver, build_proptest_config, read_repository_file};

#[rustfmt::skip]
const KEYS: [&str; 35] = [
    "Enter", "Enter", "Enter", "PgDn", "PgDn", "PgUp", "Esc", "Tab", "Up", "Down", "Left", "Right", "Backspace",
    "?", "!", "h", "e", "p", "C-p", "C-u", "C-w", "n", "x", "Z", "r", "R", " ", ".", "a", "+", "1", "2", "1 2 3", "0", "界",
];
#[rustfmt::skip]
const FRAGMENTS: [&str; 44] = [
    "0", "1", "2.5", "1e60", "1e-60", ",", ", ", ";", " ", "\n", "(", ")", "[", "]", "-", "+", "*", "/", "^", "√", ":", "=",
    "<", ".x", "u", "M", "i", "x: ", "nan", "mat4(", "\\frac{1}{", "}", "½", "界", "\u{1b}", "normalize(", "cross(u, ",
    "inverse(", "row(M, ", "(1, 2, 3)", "1 0 0 0 ", "{{", "}}", "'",
];

fn generate_text() -> impl Strategy<Value = String> {
    prop_oneof![9 => prop::collection::vec(select(&FRAGMENTS[..]), 0..12).prop_map(|parts| parts.concat()), 1 => ".{0,30}"]
}

#[derive(Clone, Debug)]
enum Input {
    Key(&'static str),
    Paste(String),
    Resize(u16, u16),
}

fn generate_input() -> impl Strategy<Value = Input> {
    prop_oneof![
        12 => select(&KEYS[..]).prop_map(Input::Key),
        2 => generate_text().prop_map(Input::Paste),
        1 => (0..=300u16, 0..=100u16).prop_map(|(width, height)| Input::Resize(width, height)),
    ]
}

proptest! {
    #![proptest_config(build_proptest_config(150))]

    #[test]
    fn renders_no_control_characters_for_any_input(entry_number in 1..=15usize, page_count in 0..12usize, inputs in prop::collection::vec(generate_input(), 60)) {
        let mut driver = TuiDriver::new();
        driver.open_entry(entry_number).repeat_keys("PgDn", page_count);
        for input in inputs {
            match input {
                Input::Key(key) => driver.press_keys(key),
                Input::Paste(text) => driver.paste_text(&text),
                Input::Resize(width, height) => driver.resize(width, height),
            };
            prop_assert!(driver.render_buffer().content.iter().all(|cell| !cell.symbol().contains(char::is_control)));
        }
    }

    #[test]
    fn loads_corrupted_lesson_or_reports_diagnostic(edits in prop::collection::vec((any::<Index>(), 0..9usize, generate_text()), 1..3)) {
        let mut source = read_repository_file("tests/cases/lamp.toml");
        for (position, length, text) in edits {
            let start = source.floor_char_boundary(position.index(source.len()));
            source.replace_range(start..source.floor_char_boundary(start + length), &text);
        }
        let loaded = load_lesson("a.toml", &source, &CONVENTIONS);
        let diagnostics = lint::collect_diagnostics(&loaded);
        prop_assert!(loaded.lesson.is_some() || !diagnostics.is_empty());
        prop_assert!(diagnostics.iter().all(|diagnostic| diagnostic.render(&loaded.source).contains("a.toml:")));
    }
}

proptest! {
    #![proptest_config(build_proptest_config(10_000))]

    #[test]
    fn parses_any_text_or_returns_valid_error_span(text in generate_text(), shape in select(&[Shape::Number, Shape::Vector3, Shape::Matrix4][..])) {
        match input::parse_value(&text, shape) {
            Ok(parsed) => prop_assert!(parsed.value.is_finite() && parsed.value.shape() == shape),
            Err(error) => prop_assert!(text.get(error.detail.span).is_some()),
        }
    }

    #[test]
    fn parses_any_text_into_statements_within_its_lines(text in generate_text()) {
        let line_count = text.split(['\n', '\r']).count();
        prop_assert!(input::parse_statements(&text).iter().all(|statement| *statement.lines.end() <= line_count));
    }

    #[test]
    fn evaluates_any_expression_to_inferred_shape(text in generate_text()) {
        let environment = CONVENTIONS.get_default().create_environment();
        match environment.symbol_table().parse_expression(&text) {
            Ok((expr, shape)) => {
                prop_assert_eq!(environment.explain(&expr, lookat_tutor::NumberStyle::Exact).is_ok(), expr.evaluate(&environment).is_ok_and(|value| value.shape() == shape));
            }
            Err(error) => prop_assert!(text.get(error.span).is_some()),
        }
    }
}
