//! Reads a class's submissions from a directory tree, a zip archive or a single file.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use super::output::resolve_path;
use super::text::{decode_lossy, read_bytes};
use crate::grading::class::Submission;

const MAX_FILE_COUNT: usize = 20_000;
/// Applies after decompression. Each thread holds one file in memory at a time.
const MAX_FILE_BYTES: u64 = 32 << 20;
/// The first bytes of every zip archive.
const ZIP_SIGNATURE: &[u8] = b"PK";

/// Each file is listed with its path below the root, with `/` separators.
pub enum SubmissionSource {
    Files(Vec<(String, PathBuf)>),
    /// Entries are read by index and never extracted, so their names cannot affect the disk.
    Archive(Vec<(String, usize)>, Mutex<ZipArchive<BufReader<File>>>),
}

impl SubmissionSource {
    /// Lists the files at `path`, apart from hidden files and `excluded_paths`.
    pub fn open(path: &Path, excluded_paths: &[&Path]) -> io::Result<Self> {
        if fs::metadata(path)?.is_dir() {
            return list_directory(path, excluded_paths).map(Self::Files);
        }
        let mut file = BufReader::new(File::open(path)?);
        if !file.fill_buf()?.starts_with(ZIP_SIGNATURE) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            return Ok(Self::Files(vec![(name.into(), path.into())]));
        }
        let archive = ZipArchive::new(file)
            .map_err(|error| io::Error::other(format!("{error}; download the zip again")))?;
        // Some Windows programs write backslashes as separators.
        let names = archive.file_names().map(Result::unwrap_or_default);
        let entries = names
            .map(|name| name.replace('\\', "/"))
            .zip(0..)
            .filter(|(name, _)| !name.ends_with('/') && !name.split('/').any(is_hidden));
        Ok(Self::Archive(collect_files(entries)?, Mutex::new(archive)))
    }

    /// Reads the files in order of their paths. An unreadable file does not affect the others.
    pub fn read_submissions(&self) -> impl IndexedParallelIterator<Item = Submission> {
        let file_count = match self {
            Self::Files(files) => files.len(),
            Self::Archive(entries, _) => entries.len(),
        };
        (0..file_count).into_par_iter().map(|index| {
            let (path, text) = match self {
                Self::Files(files) => (&files[index].0, read_file(&files[index].1)),
                Self::Archive(entries, archive) => {
                    let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                    let entry = archive.by_index(entries[index].1).map_err(io::Error::other);
                    (&entries[index].0, entry.and_then(read_text))
                }
            };
            Submission {
                path: path.clone(),
                text: text.map_err(|error| error.to_string()),
            }
        })
    }
}

/// Whether the path component `name` is a dot file, or the metadata that macOS adds to a zip.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') && !matches!(name, "." | "..") || name == "__MACOSX"
}

/// Does not follow links to directories. A directory that cannot be listed is returned as a file,
/// so that the report names it.
fn list_directory(root: &Path, excluded_paths: &[&Path]) -> io::Result<Vec<(String, PathBuf)>> {
    // An unreadable `root` is an error, and not a skipped file.
    fs::read_dir(root)?;
    let excluded_paths: Vec<_> = excluded_paths.iter().copied().map(resolve_path).collect();
    let is_visible = |entry: &DirEntry| !is_hidden(&entry.file_name().to_string_lossy());
    let entries = WalkDir::new(root).min_depth(1).into_iter();
    let to_file = |entry: Result<DirEntry, walkdir::Error>| {
        let path = match entry {
            Ok(entry) => (!entry.file_type().is_dir()).then(|| entry.into_path())?,
            Err(error) => error.path()?.to_owned(),
        };
        let components = path.strip_prefix(root).unwrap_or(&path).iter();
        let name = Vec::from_iter(components.map(|name| name.to_string_lossy())).join("/");
        (!excluded_paths.contains(&resolve_path(&path))).then_some((name, path))
    };
    collect_files(entries.filter_entry(is_visible).filter_map(to_file))
}

fn collect_files<T: Ord>(files: impl Iterator<Item = T>) -> io::Result<Vec<T>> {
    let mut files: Vec<_> = files.take(MAX_FILE_COUNT + 1).collect();
    if files.len() > MAX_FILE_COUNT {
        return Err(io::Error::other(format!(
            "it exceeds the limit of {MAX_FILE_COUNT} files; pass the submissions of one assignment"
        )));
    }
    files.sort();
    Ok(files)
}

fn read_file(path: &Path) -> io::Result<String> {
    // Opening a named pipe would block.
    if !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    read_text(File::open(path)?)
}

fn read_text(reader: impl Read) -> io::Result<String> {
    let bytes = read_bytes(reader, MAX_FILE_BYTES)?;
    if bytes.starts_with(ZIP_SIGNATURE) {
        return Err(io::Error::other(
            "it is not a progress log or a hand-in, but a nested zip or an office document",
        ));
    }
    Ok(decode_lossy(&bytes))
}
