//! Finds, reads and decodes lesson files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::text::{decode_strictly, read_bytes};
use crate::derivation::ConventionRegistry;
use crate::lesson::{Course, Diagnostic, LoadResult, Severity, Source, load_lesson};

const MAX_FILE_BYTES: u64 = 2 << 20;

/// Loads the file at `path`, or the lesson files directly in that directory, sorted by name.
pub fn load_course(path: &Path, conventions: &Arc<ConventionRegistry>) -> io::Result<Course> {
    let paths = if fs::metadata(path)?.is_dir() {
        list_lesson_files(path)?
    } else {
        vec![path.into()]
    };
    let load_file = |path: &PathBuf| match read_source(path) {
        Ok(source) => load_lesson(&source.name, &source.text, conventions),
        Err(error) => {
            let source = Source::new(&path.to_string_lossy(), "");
            let diagnostic = Diagnostic::new(Severity::Fatal, &(0..0), error.to_string());
            LoadResult::from_diagnostics(source.into(), vec![diagnostic])
        }
    };
    let files = paths.par_iter().map(load_file).collect();
    Ok(Course::new(files, conventions))
}

/// Reads the file at `path`, with every line ending converted to LF.
pub fn read_source(path: &Path) -> io::Result<Source> {
    let text = decode_strictly(&read_bytes(File::open(path)?, MAX_FILE_BYTES)?)?;
    Ok(Source::new(&path.to_string_lossy(), &text))
}

/// Whether `path` is a `.toml` file other than a hidden, lock or backup file.
pub fn is_lesson_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    has_toml_extension(path) && !name.starts_with(['.', '~', '#'])
}

pub fn has_toml_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("toml")
}

fn list_lesson_files(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(directory)?.map(|entry| Ok(entry?.path()));
    let mut paths: Vec<_> = paths.collect::<io::Result<_>>()?;
    paths.retain(|path| is_lesson_file(path) && path.is_file());
    if paths.is_empty() {
        return Err(io::Error::other("this directory has no .toml lesson files"));
    }
    // Sort by numeric prefix, so that `2-frame` precedes `10-quiz`.
    paths.sort_by_cached_key(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let digits: String = name.chars().take_while(char::is_ascii_digit).collect();
        (digits.parse().unwrap_or(u64::MAX), name.to_lowercase())
    });
    Ok(paths)
}
