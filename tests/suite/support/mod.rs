//! Shared test helpers: fixture loading, running the binary, text assertions and proptest settings.

mod driver;
pub mod oracle;
#[cfg(target_os = "linux")]
pub mod pty;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use lookat_tutor::{
    Camera, Convention, ConventionRegistry, DegenerateCamera, Environment, Lesson, Number,
    ParseContext, Scope, Shape, SymbolId, Value, input, load_conventions, load_lesson,
};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value as Json;

pub use driver::TuiDriver;

pub static CONVENTIONS: LazyLock<Arc<ConventionRegistry>> = LazyLock::new(load_conventions);

/// `eye`, `center` and `up` for which every known mistake gives a different matrix.
pub const TEST_CAMERA: [&str; 3] = ["3,3,2", "1,1,3", "2,4,0"];

pub fn resolve_repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read_repository_file(path: &str) -> String {
    std::fs::read_to_string(resolve_repository_path(path)).unwrap()
}

pub fn load_cases(name: &str) -> Vec<Json> {
    let file: Json =
        serde_json::from_str(&read_repository_file(&format!("tests/cases/{name}.json"))).unwrap();
    file["cases"].as_array().unwrap().clone()
}

pub fn extract_camera(case: &Json) -> [&str; 3] {
    Camera::PARAMETER_NAMES.map(|part| case[part].as_str().unwrap())
}

/// Returns the non-array elements of the nested arrays in `json`, in order.
pub fn collect_leaves(json: &Json) -> Vec<&Json> {
    json.as_array().map_or_else(
        || vec![json],
        |items| items.iter().flat_map(collect_leaves).collect(),
    )
}

pub fn collect_numbers(json: &Json) -> Vec<f64> {
    collect_leaves(json)
        .iter()
        .map(|leaf| leaf.as_f64().unwrap())
        .collect()
}

pub fn parse_camera(parts: [&str; 3]) -> Result<Camera, DegenerateCamera> {
    Camera::new(parts.map(|text| input::parse_value(text, Shape::Vector3).unwrap().value))
}

pub fn build_environment(parts: [&str; 3]) -> Environment {
    CONVENTIONS
        .get_default()
        .create_environment()
        .with_camera(&parse_camera(parts).unwrap())
}

/// Returns a lesson's TOML source: the required keys followed by `body`.
pub fn build_lesson_source(body: &str) -> String {
    format!("format = 1\nid = 'test'\ntitle = 'Test'\n{body}")
}

pub fn load_test_lesson(body: &str) -> Arc<Lesson> {
    let loaded = load_lesson("test.toml", &build_lesson_source(body), &CONVENTIONS);
    loaded
        .lesson
        .clone()
        .unwrap_or_else(|| panic!("{}", loaded.render_diagnostics()))
}

pub fn build_proptest_config(case_count: u32) -> Config {
    Config {
        cases: case_count,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub struct CliOutput {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl CliOutput {
    pub fn parse_json(&self) -> Json {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }
}

/// Runs the binary with `directory` as its working and home directory, which isolates it from the
/// user's data directory.
pub fn run_in_directory(directory: &Path, arguments: &[&str], input: &str) -> CliOutput {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_lookat-tutor"));
    command.envs(["HOME", "XDG_DATA_HOME", "APPDATA"].map(|name| (name, directory)));
    let output = command
        .current_dir(directory)
        .args(arguments)
        .write_stdin(input)
        .output()
        .unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    CliOutput {
        status: output.status.code().unwrap(),
        stdout,
        stderr,
    }
}

pub fn run_cli(arguments: &[&str], input: &str) -> CliOutput {
    run_in_directory(tempfile::tempdir().unwrap().path(), arguments, input)
}

/// Runs the subcommand `command` with `--eye`, `--center` and `--up`, followed by `flags`.
pub fn run_with_camera(
    command: &str,
    [eye, center, up]: [&str; 3],
    flags: &[&str],
    input: &str,
) -> CliOutput {
    run_cli(
        &[
            &[command, "--eye", eye, "--center", center, "--up", up],
            flags,
        ]
        .concat(),
        input,
    )
}

/// Asserts that `text` contains `substring` after each run of whitespace is collapsed to one space.
#[track_caller]
pub fn assert_contains(text: &str, substring: &str) {
    assert!(
        contains_phrase(text, substring),
        "expected {substring:?} in:\n{text:.2500}"
    );
}

#[track_caller]
pub fn assert_omits(text: &str, substring: &str) {
    assert!(
        !contains_phrase(text, substring),
        "unexpected {substring:?} in:\n{text}"
    );
}

fn contains_phrase(text: &str, substring: &str) -> bool {
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .contains(substring)
}

/// Looks up a symbol, or its value, by name. Panics if `name` is undefined.
pub trait LookupByName {
    fn lookup_symbol(&self, name: &str) -> SymbolId;
    fn lookup_value(&self, name: &str) -> Value<Number>;
}

impl LookupByName for Environment {
    fn lookup_symbol(&self, name: &str) -> SymbolId {
        self.symbol_table().find_symbol(name).unwrap()
    }

    fn lookup_value(&self, name: &str) -> Value<Number> {
        self.get_value(self.lookup_symbol(name)).unwrap()
    }
}

/// Returns a lesson body: `header`, then one page with a question for each of `answers`.
pub fn build_question_page(header: &str, answers: &[&str]) -> String {
    let format_question = |answer: &&str| {
        format!(
            "[[page.question]]\nid = '{answer}'\nask = 'What is {answer}?'\nanswer = '{answer}'\n"
        )
    };
    format!(
        "{header}\n[[page]]\ntitle = 'P'\nstep = 'frame'\n{}",
        answers
            .iter()
            .map(format_question)
            .collect::<Vec<_>>()
            .concat()
    )
}

pub const CAMERA_ARGUMENTS: [&str; 3] = ["3,3,4", "1,1,3", "0,1,0"];

#[track_caller]
pub fn assert_rate(label: &str, outcomes: impl IntoIterator<Item = bool>, max_percent: f64) {
    let (count, total) = outcomes
        .into_iter()
        .fold((0u32, 0u32), |(count, total), outcome| {
            (count + u32::from(outcome), total + 1)
        });
    let percent = 100.0 * f64::from(count) / f64::from(total);
    println!("{label}: {count} of {total} ({percent:.3}%)");
    assert!(
        total > 1000 && percent <= max_percent,
        "{label}: {percent}%"
    );
}

pub fn cycle_conventions() -> impl Iterator<Item = &'static Convention> {
    let selected_id = std::env::var("CONVENTION").ok();
    let selected: Vec<_> = CONVENTIONS
        .iter()
        .map(|convention| &**convention)
        .filter(|convention| selected_id.as_ref().is_none_or(|id| *id == convention.id))
        .collect();
    selected.into_iter().cycle()
}
