//! The `new` command: creates a lesson or a starter program.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use crate::cli::process::PYTHON_COMMAND;
use crate::cli::{CliError, sanitize_path, write_stdout};
use crate::derivation::ConventionRegistry;
use crate::expr::suggest_alternatives;
use crate::lesson::Course;
use crate::storage::is_lesson_file;

/// A starter program for each file extension. Its first line has the test command, with the
/// placeholder FILE.
static STARTERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons/model/starters");
const LESSON_TEMPLATE: &str = include_str!("../../../lessons/model/new.toml");
const SCHEMA: &str = include_str!("../../../lessons/model/lesson.schema.json");
const SCHEMA_FILE_NAME: &str = "lesson.schema.json";

pub fn run_new(
    conventions: &Arc<ConventionRegistry>,
    path: &Path,
    from: Option<&str>,
) -> Result<(), CliError> {
    if from.is_some_and(|id| id.eq_ignore_ascii_case("course")) {
        return write_course(conventions, path);
    }
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let starter = STARTERS.get_file(Path::new("lookat").with_extension(extension));
    if let (Some(starter), None) = (starter.and_then(include_dir::File::contents_utf8), from) {
        let name = quote_path(path);
        let text = starter.replacen("python3", PYTHON_COMMAND, 1);
        let text = text.replacen("FILE", &name, 1);
        create_file(path, &text)?;
        let comment = text.lines().next().unwrap_or("").trim_end_matches(" */");
        let advice = comment.trim_start_matches(['#', '/', '*', ' ']);
        let advice = advice.replace(":  ", ":\n  ");
        return write_stdout(&format!("Wrote {name}. {advice}\n"));
    }
    // Without `.toml`, directory loading would skip the file, and it could shadow a built-in lesson
    // id.
    let path = &if is_lesson_file(path) {
        path.to_owned()
    } else {
        path.with_added_extension("toml")
    };
    let text = match from {
        Some(id) => get_built_in_source(conventions, id)?,
        None => LESSON_TEMPLATE.replacen("my-lesson", &generate_lesson_id(path), 1),
    };
    create_lesson_file(path, &text)?;
    print_next_steps(path)
}

fn get_built_in_source(conventions: &Arc<ConventionRegistry>, id: &str) -> Result<String, String> {
    let course = Course::load_built_in(conventions);
    if let Some(index) = course.find_lesson_index(&id.trim().to_ascii_lowercase()) {
        return Ok(course.files[index].source.text.clone());
    }
    let advice = suggest_alternatives(id, &[course.list_lesson_ids(), vec!["course"]].concat());
    Err(format!("`{id}` is not a built-in lesson; {advice}"))
}

/// Copies the built-in lessons to `directory`. Writes nothing if any of the files already exists.
fn write_course(conventions: &Arc<ConventionRegistry>, directory: &Path) -> Result<(), CliError> {
    let files = Course::load_built_in(conventions).files;
    let mut paths = files.iter().map(|file| directory.join(&file.source.name));
    if let Some(existing_path) = paths.find(|path| path.exists()) {
        return create_file(&existing_path, "");
    }
    std::fs::create_dir_all(directory).map_err(CliError::with_path(directory))?;
    for file in files {
        create_lesson_file(&directory.join(&file.source.name), &file.source.text)?;
    }
    print_next_steps(directory)
}

/// Writes `text` below a directive that names the JSON Schema, from which editors offer completion.
/// The lessons of one directory share a schema file.
fn create_lesson_file(path: &Path, text: &str) -> Result<(), CliError> {
    create_file(path, &format!("#:schema ./{SCHEMA_FILE_NAME}\n\n{text}"))?;
    let schema_path = path.with_file_name(SCHEMA_FILE_NAME);
    if schema_path.exists() {
        return Ok(());
    }
    create_file(&schema_path, SCHEMA)
}

fn print_next_steps(path: &Path) -> Result<(), CliError> {
    let name = quote_path(path);
    write_stdout(&format!(
        "Wrote {name}. Open it, and it reloads as you edit:\n  lookat-tutor {name}\nCheck it before class:\n  lookat-tutor check {name}\n"
    ))
}

/// Appends a random suffix to the stem of `path`: grades are keyed by lesson id, so it must be
/// unique.
fn generate_lesson_id(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    let stem = stem.to_string_lossy().to_lowercase();
    let suffix = format!("{:06x}", uuid::Uuid::new_v4().as_fields().0 >> 8);
    let words = stem
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.chain([&*suffix]).collect::<Vec<_>>().join("-")
}

/// Formats `path` for a shell command, quoted if it contains a space.
fn quote_path(path: &Path) -> String {
    let name = sanitize_path(path);
    if name.contains(' ') {
        format!("\"{name}\"")
    } else {
        name
    }
}

fn create_file(path: &Path, text: &str) -> Result<(), CliError> {
    File::create_new(path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => CliError::InvalidInput(format!(
                "{} already exists and was not overwritten; choose another path",
                quote_path(path)
            )),
            _ => CliError::with_path(path)(error),
        })
}
