//! Tests that the JSON Schema describes the tables that the loader accepts.

use std::collections::BTreeSet;
use std::fs;

use lookat_tutor::load_lesson;
use serde_json::{Value as Json, json};

use crate::support::{CONVENTIONS, assert_contains, read_repository_file, run_in_directory};

const SCHEMA_PATH: &str = "lessons/model/lesson.schema.json";

/// A valid lesson with one table of every kind.
const LESSON_SOURCE: &str = "
format = 1
id = 'a'
title = 'A'
camera = {}
let.n = { is = 1 }
mistake = { id = 'm', say = 'S', replace = { n = 2 } }
[page]
title = 'P'
camera = {}
question = [
    { id = 'q', ask = '?', answer = 'n', wrong = { answer = 3, say = 'S' } },
    { id = 'c', ask = '?', choice = [{ text = 'A' }, { text = 'B', correct = true }] },
    { id = 'o', ask = '?', order = [{ text = 'A' }, 'B'] },
]";

/// The JSON pointer of each table in the schema, and that of its instance in `LESSON_SOURCE`.
const TABLE_POINTERS: [(&str, &str); 10] = [
    ("", ""),
    ("/definitions/camera", "/camera"),
    ("/definitions/definition", "/let/n"),
    ("/definitions/mistake", "/mistake"),
    ("/definitions/page", "/page"),
    ("/definitions/pageCamera", "/page/camera"),
    ("/definitions/question", "/page/question/0"),
    ("/definitions/wrong", "/page/question/0/wrong"),
    ("/definitions/choice", "/page/question/1/choice/0"),
    ("/definitions/orderItem", "/page/question/2/order/0"),
];

fn load_schema() -> Json {
    serde_json::from_str(&read_repository_file(SCHEMA_PATH)).unwrap()
}

/// Returns the loader's messages after `key` of the table at `pointer` is set, or removed.
fn load_with_entry(pointer: &str, key: &str, value: Option<Json>) -> Vec<String> {
    let mut lesson: Json = toml::from_str(LESSON_SOURCE).unwrap();
    let table = lesson.pointer_mut(pointer).unwrap();
    let table = table.as_object_mut().unwrap();
    match value {
        Some(value) => table.insert(key.into(), value),
        None => table.remove(key),
    };
    let source = toml::to_string(&lesson).unwrap();
    let diagnostics = load_lesson("a.toml", &source, &CONVENTIONS).diagnostics;
    let messages = diagnostics.iter().map(|diagnostic| &diagnostic.message);
    messages.map(ToString::to_string).collect()
}

/// Returns the alternatives that the loader lists for an unknown key or value, if it lists any.
fn parse_alternatives(messages: &[String]) -> Option<BTreeSet<&str>> {
    let (_, list) = messages
        .iter()
        .find_map(|message| message.split_once("use one of "))?;
    Some(list.split('`').skip(1).step_by(2).collect())
}

fn collect_strings(array: &Json) -> BTreeSet<&str> {
    let items = array.as_array().into_iter().flatten();
    items.filter_map(Json::as_str).collect()
}

#[test]
fn lists_keys_and_required_keys_of_each_table() {
    let schema = load_schema();
    let table_count = schema.to_string().matches("\"properties\"").count();
    assert_eq!(table_count, TABLE_POINTERS.len());
    for (schema_pointer, pointer) in TABLE_POINTERS {
        let table = schema.pointer(schema_pointer).unwrap();
        let properties = table["properties"].as_object().unwrap();
        let messages = load_with_entry(pointer, "zzzzzz", Some(json!(1)));
        let keys = properties.keys().map(String::as_str).collect();
        assert_eq!(parse_alternatives(&messages), Some(keys), "{pointer}");
        for (key, property) in properties {
            assert!(property["description"].is_string(), "{pointer}/{key}");
            let is_required = load_with_entry(pointer, key, None)
                .iter()
                .any(|message| message.contains(&format!("has no `{key}`")));
            let required_keys = collect_strings(&table["required"]);
            assert_eq!(
                required_keys.contains(&**key),
                is_required,
                "{pointer}/{key}"
            );
        }
    }
}

#[test]
fn lists_values_of_each_enumeration() {
    let schema = load_schema();
    for (schema_pointer, pointer) in TABLE_POINTERS {
        let properties = &schema.pointer(schema_pointer).unwrap()["properties"];
        for (key, property) in properties.as_object().unwrap() {
            let mut messages = load_with_entry(pointer, key, Some(json!("zzzzzz")));
            messages.retain(|message| message.contains("cannot be `zzzzzz`"));
            assert_eq!(
                parse_alternatives(&messages).unwrap_or_default(),
                collect_strings(&property["enum"]),
                "{pointer}/{key}"
            );
        }
    }
}

#[test]
fn declares_type_that_loader_accepts() {
    let schema = load_schema();
    let samples = [
        ("string", json!("n")),
        ("boolean", json!(true)),
        ("number", json!(1)),
    ];
    for (schema_pointer, pointer) in TABLE_POINTERS {
        let properties = &schema.pointer(schema_pointer).unwrap()["properties"];
        for (key, property) in properties.as_object().unwrap() {
            let Some((_, sample)) = samples.iter().find(|(name, _)| property["type"] == *name)
            else {
                continue;
            };
            let messages = load_with_entry(pointer, key, Some(sample.clone()));
            let is_type_error = |message: &String| {
                message.contains("wrong type") || message.contains("give a number")
            };
            assert!(!messages.iter().any(is_type_error), "{messages:?}");
        }
    }
}

#[test]
fn writes_schema_beside_each_new_lesson() {
    let directory = tempfile::tempdir().unwrap();
    let read_file = |name: &str| fs::read_to_string(directory.path().join(name)).unwrap();
    for (arguments, lesson_path) in [
        (&["a.toml"][..], "a.toml"),
        (&["b.toml", "--from", "quiz"], "b.toml"),
        (&["all", "--from", "course"], "all/11-quiz.toml"),
    ] {
        let output = run_in_directory(directory.path(), &[&["new"], arguments].concat(), "");
        assert_eq!(output.status, 0, "{}", output.stderr);
        assert!(read_file(lesson_path).starts_with("#:schema ./lesson.schema.json\n\n"));
    }
    for path in ["lesson.schema.json", "all/lesson.schema.json"] {
        assert_eq!(read_file(path), read_repository_file(SCHEMA_PATH));
    }
    assert_contains(
        &run_in_directory(directory.path(), &["check", "."], "").stdout,
        "Checked 2 files",
    );
}
