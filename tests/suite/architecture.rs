//! Checks the source files for the two layering rules: import direction, and where I/O happens.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::resolve_repository_path;

/// The top-level modules. Each may import only from those before it.
const LAYERS: [&str; 14] = [
    "math",
    "expr",
    "derivation",
    "input",
    "lesson",
    "progress",
    "grading",
    "render",
    "lint",
    "tutor",
    "storage",
    "app",
    "tui",
    "cli",
];
const FIRST_IO_LAYER: &str = "storage";
const IO_STD_MODULES: [&str; 5] = ["fs", "process", "env", "net", "os"];
/// Other names that access files, processes, the terminal, the clock or system randomness.
const IO_NAMES: [&str; 24] = [
    "Instant",
    "SystemTime",
    "UNIX_EPOCH",
    "stdin()",
    "stdout()",
    "stderr()",
    "print!",
    "println!",
    "dbg!",
    "sleep(",
    ".exists()",
    ".is_file()",
    ".is_dir()",
    ".metadata()",
    ".canonicalize()",
    ".read_dir()",
    "crossterm",
    "etcetera",
    "notify_debouncer_mini",
    "process_wrap",
    "signal_hook",
    "humantime",
    "new_v4",
    "getrandom",
];

fn list_source_files(directory: &Path) -> Vec<PathBuf> {
    let expand_entry = |entry: std::io::Result<fs::DirEntry>| match entry.unwrap().path() {
        path if path.is_dir() => list_source_files(&path),
        path if path.extension().is_some_and(|extension| extension == "rs") => vec![path],
        _ => Vec::new(),
    };
    let entries = fs::read_dir(directory).unwrap();
    entries.flat_map(expand_entry).collect()
}

/// Returns the first segment of each path after `prefix`, including each path in a `{ }` group.
fn collect_path_heads<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let read_name = |text: &'a str| {
        let mut words = text
            .trim_start()
            .split(|c: char| !c.is_alphanumeric() && c != '_');
        words.next().unwrap()
    };
    let mut heads = Vec::new();
    for rest in code.split(prefix).skip(1) {
        let mut depth = 0;
        for (offset, character) in rest.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            if depth == 0 {
                break;
            }
            if depth == 1 && matches!(character, '{' | ',') {
                heads.push(read_name(&rest[offset + 1..]));
            }
        }
        heads.push(read_name(rest));
    }
    heads.retain(|head| !head.is_empty());
    heads
}

/// Lists what breaks a rule in `source`, the contents of `path`, which is relative to `src`.
fn find_violations(path: &Path, source: &str) -> Vec<String> {
    let find_layer = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap();
    let Some(layer) = find_layer(module.to_str().unwrap()) else {
        return vec!["its module is not in LAYERS".into()];
    };
    let lines = source.lines();
    let code: Vec<_> = lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    let code = code.join("\n");

    // A name that is no module is a re-export from `lib.rs`, which would bypass the check.
    let is_forbidden = |name: &&str| {
        find_layer(name).is_none_or(|imported| imported > layer)
            || path.starts_with("tutor/widgets") && *name == "grading"
    };
    let mut imports = collect_path_heads(&code, "crate::");
    let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
    imports.extend(collect_path_heads(&code, &"super::".repeat(depth)));
    let imports = imports.into_iter().filter(is_forbidden);
    let mut violations: Vec<_> = imports.map(|name| format!("imports {name}")).collect();
    if Some(layer) < find_layer(FIRST_IO_LAYER) {
        let std_modules = collect_path_heads(&code, "std::").into_iter();
        let io_names = std_modules
            .filter(|name| IO_STD_MODULES.contains(name))
            .chain(IO_NAMES.into_iter().filter(|name| code.contains(name)));
        violations.extend(io_names.map(|name| format!("does I/O with {name}")));
    }
    violations
}

#[test]
fn follows_import_and_io_rules_in_every_source_file() {
    let root = resolve_repository_path("src");
    let mut violations = Vec::new();
    for file in list_source_files(&root) {
        let path = file.strip_prefix(&root).unwrap();
        if path != "lib.rs" && path != "main.rs" {
            let found = find_violations(path, &fs::read_to_string(&file).unwrap());
            violations.extend(
                found
                    .iter()
                    .map(|text| format!("{}: {text}", path.display())),
            );
        }
    }
    assert!(violations.is_empty(), "{}", violations.join("\n"));
}

#[test]
fn detects_each_kind_of_violation() {
    for (path, source, expected) in [
        (
            "grading/run.rs",
            "use crate::tutor::Tutor;",
            "imports tutor",
        ),
        (
            "math/a.rs",
            "use crate::{math::{A, B}, expr};",
            "imports expr",
        ),
        ("math/mod.rs", "use super::expr::Expr;", "imports expr"),
        ("lint/a.rs", "crate::Log::new()", "imports Log"),
        (
            "tutor/widgets/a.rs",
            "use crate::grading;",
            "imports grading",
        ),
        ("tutor/a.rs", "use std::{fmt, fs};", "does I/O with fs"),
        ("lesson/a.rs", "path.is_file()", "does I/O with .is_file()"),
        ("other.rs", "", "its module is not in LAYERS"),
    ] {
        assert_eq!(find_violations(Path::new(path), source), [expected]);
    }
}
