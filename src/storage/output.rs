//! Writes the output files of commands, and refuses to overwrite a file of another type.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::is_lesson_file;

/// A file type, detected from the start of the file's contents.
pub struct FileType {
    name: &'static str,
    /// Receives the start of the file, in lowercase.
    matches_prefix: fn(&str) -> bool,
}

pub const HTML_PAGE: FileType = FileType {
    name: "an HTML page",
    matches_prefix: |prefix| prefix.starts_with("<!doctype html") || prefix.starts_with("<html"),
};

/// Matches the header `student,ID,ID max`, so that an instructor's gradebook is not overwritten.
pub const SCORES_CSV: FileType = FileType {
    name: "a table of scores from this program",
    matches_prefix: |prefix| match prefix.split([',', '\r']).collect::<Vec<_>>()[..] {
        ["student", id, max_column, ..] => max_column.strip_suffix(" max") == Some(id),
        _ => false,
    },
};

pub const HAND_IN: FileType = FileType {
    name: "a hand-in",
    matches_prefix: |prefix| prefix.contains("\"event\":{\"student\""),
};

pub const GRADESCOPE_RESULTS: FileType = FileType {
    name: "a Gradescope results file",
    matches_prefix: |prefix| {
        let first_key = prefix.split('"').nth(1);
        prefix.starts_with('{') && matches!(first_key, Some("score" | "output" | "tests"))
    },
};

/// Matches no contents. The caller recognizes an earlier import file, which takes parsing it all.
pub const GRADEBOOK_IMPORT: FileType = FileType {
    name: "an import file from this program",
    matches_prefix: |_| false,
};

/// Fails if `path` is a lesson path, or a non-empty file that is not of `file_type`.
pub fn ensure_overwritable(path: &Path, file_type: &FileType) -> io::Result<()> {
    let mut bytes = Vec::new();
    if path.is_file() {
        File::open(path)
            .and_then(|file| file.take(200).read_to_end(&mut bytes))
            .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
    }
    let prefix = encoding_rs::UTF_8.decode(&bytes).0.to_lowercase();
    let has_expected_type = bytes.is_empty() || (file_type.matches_prefix)(prefix.trim_start());
    if has_expected_type && !is_lesson_file(path) {
        return Ok(());
    }
    let (path, file_type) = (path.display(), file_type.name);
    Err(io::Error::other(format!(
        "{path} is not {file_type}, so it was not overwritten; choose another path"
    )))
}

/// Fails if two of `paths` resolve to the same file.
pub fn ensure_distinct_paths(paths: &[&Path]) -> io::Result<()> {
    let mut seen = std::collections::HashSet::new();
    if let Some(path) = paths.iter().find(|path| !seen.insert(resolve_path(path))) {
        let help = "give each output its own file";
        let message = format!("{} is given twice; {help}", path.display());
        return Err(io::Error::other(message));
    }
    Ok(())
}

/// Canonicalizes `path`, or its parent directory if the file does not exist yet.
pub(super) fn resolve_path(path: &Path) -> PathBuf {
    let resolve_parent = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    let resolved = path.canonicalize().ok().or_else(resolve_parent);
    resolved.unwrap_or_else(|| path.into())
}

/// Writes `text` to a new hand-in file for `student_name` in `directory`, and returns its path.
pub fn create_hand_in(directory: &Path, student_name: &str, text: &str) -> io::Result<PathBuf> {
    let stem: String = student_name
        .chars()
        .take(40)
        .map(|c| if c.is_alphanumeric() { c } else { '-' })
        .collect();
    let numbered_names = (2..1000).map(|count| format!("hand-in-{stem}-{count}.jsonl"));
    let unused_path = std::iter::once(format!("hand-in-{stem}.jsonl"))
        .chain(numbered_names)
        .map(|file_name| directory.join(file_name))
        .find(|path| !path.exists());
    let path = std::path::absolute(unused_path.unwrap_or_default())?;
    File::create_new(&path)?.write_all(text.as_bytes())?;
    Ok(path)
}
