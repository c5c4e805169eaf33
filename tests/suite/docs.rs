//! Tests the documentation's examples, reference tables and README screenshot against the code.

use lookat_tutor::{Course, Operation, ParseContext, Shape, input, lint, load_lesson};

use crate::support::{
    CONVENTIONS, TuiDriver, assert_contains, build_lesson_source, read_repository_file,
    resolve_repository_path,
};

/// Returns the code spans of each table row in the section of `file` titled `heading`.
fn parse_table_code_spans(file: &str, heading: &str) -> Vec<Vec<String>> {
    let text = read_repository_file(file);
    let section = text
        .split(&format!("\n## {heading}\n"))
        .nth(1)
        .unwrap()
        .split("\n## ")
        .next()
        .unwrap();
    let collect_code_spans = |row: &str| {
        row.split('`')
            .skip(1)
            .step_by(2)
            .map(String::from)
            .collect::<Vec<_>>()
    };
    section
        .lines()
        .filter(|line| line.starts_with('|'))
        .map(collect_code_spans)
        .filter(|row| !row.is_empty())
        .collect()
}

const REFERENCE_PATH: &str = "docs/lesson-format.md";

#[test]
fn validates_tutorial_lesson_after_each_step() {
    let mut lesson = String::new();
    for block in read_repository_file("docs/authoring.md")
        .split("```toml\n")
        .skip(1)
    {
        lesson += block.split("```").next().unwrap();
        assert_eq!(
            lint::collect_diagnostics(&load_lesson("lamp.toml", &lesson, &CONVENTIONS)),
            []
        );
    }
    assert_eq!(
        load_lesson("lamp.toml", &lesson, &CONVENTIONS)
            .lesson
            .unwrap()
            .iter_questions()
            .count(),
        3
    );
}

#[test]
fn evaluates_each_function_example_to_documented_value() {
    let (rows, environment) = (
        parse_table_code_spans(REFERENCE_PATH, "Expressions"),
        CONVENTIONS.get_default().create_environment(),
    );
    for (_, name, _) in Operation::FUNCTIONS
        .iter()
        .filter(|(_, name, _)| *name != "pick")
    {
        let row = rows.iter().find(|row| row[0] == *name).unwrap();
        assert_eq!(
            environment
                .symbol_table()
                .parse_expression(&row[1])
                .unwrap()
                .0
                .evaluate(&environment)
                .unwrap()
                .to_input_text(),
            row[2]
        );
    }
}

#[test]
fn documents_actual_symbols_mistakes_and_lessons() {
    let symbol_table = &CONVENTIONS.get_default().symbol_table;
    for row in parse_table_code_spans(REFERENCE_PATH, "The derivation's names") {
        assert_eq!(
            symbol_table[symbol_table.find_symbol(&row[0]).unwrap()].formula,
            symbol_table.parse_expression(&row[1]).unwrap().0
        );
    }
    let mut documented_ids = parse_table_code_spans(REFERENCE_PATH, "Built-in mistakes").concat();
    let mut actual_ids: Vec<_> = CONVENTIONS
        .get_default()
        .mistakes
        .iter()
        .map(|mistake| mistake.id.clone())
        .collect();
    documented_ids.sort();
    actual_ids.sort();
    assert_eq!(documented_ids, actual_ids);
    for lesson in Course::load_built_in(&CONVENTIONS).iter_lessons() {
        assert_contains(
            &read_repository_file("docs/using.md"),
            &format!("`{}`", lesson.id),
        );
    }
}

#[test]
fn documents_every_lesson_key() {
    let unknown_entry = "zzzzzz = 1";
    let source = build_lesson_source(&format!(
        "{unknown_entry}\ncamera.{unknown_entry}\nlet.n.{unknown_entry}\nmistake.{unknown_entry}\n[[page]]\n{unknown_entry}\nquestion.{unknown_entry}"
    ));
    let diagnostics = load_lesson("a.toml", &source, &CONVENTIONS).diagnostics;
    let key_lists: Vec<_> = diagnostics
        .iter()
        .filter_map(|diagnostic| {
            diagnostic
                .message
                .help
                .as_ref()?
                .strip_prefix("use one of ")
        })
        .collect();
    assert_eq!(key_lists.len(), 6);
    let reference = read_repository_file(REFERENCE_PATH);
    for key in key_lists
        .iter()
        .flat_map(|list| list.split(", "))
        .map(|key| key.trim_matches('`'))
    {
        assert!(
            [
                format!("`{key}`"),
                format!("`{key} ="),
                format!(".{key}]]`")
            ]
            .iter()
            .any(|form| reference.contains(form)),
            "{key}"
        );
    }
}

#[test]
fn parses_every_documented_input_example() {
    for example in parse_table_code_spans("docs/using.md", "Typing values").concat() {
        assert!(
            input::parse_value(&example, Shape::Vector3).is_ok(),
            "{example}"
        );
    }
}

/// `UPDATE_README=1 cargo test readme` regenerates the screenshot.
#[test]
fn matches_readme_screenshot() {
    let mut driver = TuiDriver::new();
    driver
        .open_entry_by_title("The three steps")
        .resize(80, 24)
        .repeat_keys("PgDn", 3);
    let screen = driver
        .assert_screen_contains("page 4 of 14")
        .render_screen();
    let readme = read_repository_file("README.md");
    let (before, rest) = readme.split_once("```text\n").unwrap();
    let expected = format!(
        "{before}```text\n{screen}```{}",
        rest.split_once("```").unwrap().1
    );
    if std::env::var_os("UPDATE_README").is_some() {
        std::fs::write(resolve_repository_path("README.md"), &expected).unwrap();
    }
    assert_eq!(
        read_repository_file("README.md"),
        expected,
        "run UPDATE_README=1 cargo test readme"
    );
}
