//! The progress log file: append-only JSON Lines.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use etcetera::BaseStrategy;
use serde::Serialize;

use super::decode_lossy;
use crate::progress::{Event, FORMAT_VERSION, NotALog, Origin, Progress, parse_log, replay_log};

#[derive(Serialize)]
struct OutputEntry<'a> {
    format: u32,
    id: uuid::Uuid,
    time: String,
    origin: Origin,
    event: &'a Event,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    NotALog(#[from] NotALog),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Returns one log line for each of `events`, with a new id and the current time.
pub fn serialize_events(events: &[Event], origin: Origin) -> String {
    let serialize_event = |event| {
        let entry = OutputEntry {
            format: FORMAT_VERSION,
            id: uuid::Uuid::new_v4(),
            time: humantime::format_rfc3339_micros(SystemTime::now().max(UNIX_EPOCH)).to_string(),
            origin,
            event,
        };
        serde_json::to_string(&entry).expect("every map in an event has string keys") + "\n"
    };
    events.iter().map(serialize_event).collect()
}

/// Returns a `Student` event for `name`, followed by the lines of `log_text` for `lesson_ids`.
/// Returns `None` if those lines contain no attempt.
pub fn build_hand_in(
    log_text: &str,
    lesson_ids: &[&str],
    origin: Origin,
    name: Option<&str>,
) -> Result<Option<String>, NotALog> {
    let (mut lines, mut has_attempt) = (String::new(), false);
    let log = parse_log(log_text, origin, &mut |event, line| {
        if event
            .get_lesson_id()
            .is_some_and(|id| lesson_ids.contains(&id))
        {
            has_attempt |= matches!(event, Event::Attempt(_));
            lines.extend([line, "\n"]);
        }
    })?;
    let name = name.map(str::trim).filter(|name| !name.is_empty());
    let student = Event::Student {
        name: name.map(Into::into),
        log_id: log.log_id,
    };
    Ok(has_attempt.then(|| serialize_events(&[student], origin) + &lines))
}

pub struct Log {
    path: PathBuf,
}

impl Log {
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    /// Returns the log in the platform's data directory.
    pub fn from_default_path() -> io::Result<Self> {
        let directories =
            etcetera::base_strategy::choose_native_strategy().map_err(io::Error::other)?;
        Ok(Self::new(
            directories
                .data_dir()
                .join("lookat-tutor")
                .join("progress.jsonl"),
        ))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A missing file is empty.
    pub fn read_text(&self) -> io::Result<String> {
        let mut bytes = Vec::new();
        if self.path.is_file() {
            let mut file = File::open(&self.path)?;
            // Some file systems do not support locks. Each append is one write, so lines do not
            // interleave.
            file.lock_shared().ok();
            file.read_to_end(&mut bytes)?;
        }
        Ok(decode_lossy(&bytes))
    }

    /// Replays the events for `origin`. Also returns the line numbers that failed to parse.
    pub fn read_progress(&self, origin: Origin) -> Result<(Progress, Vec<usize>), ReadError> {
        Ok(replay_log(&self.read_text()?, origin)?)
    }

    pub fn append_events(&self, events: &[Event], origin: Origin) -> io::Result<()> {
        self.append_lines(&serialize_events(events, origin), true)
    }

    /// Appends `lines`, and then syncs the file to disk if `needs_sync`.
    pub fn append_lines(&self, lines: &str, needs_sync: bool) -> io::Result<()> {
        if let Some(directory) = self.path.parent() {
            fs::create_dir_all(directory)?;
        }
        let mut file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&self.path)?;
        file.lock().ok();
        let metadata = file.metadata()?;
        let (mut first_bytes, mut last_byte) = (Vec::new(), *b"\n");
        if metadata.len() > 0 {
            (&file).take(2).read_to_end(&mut first_bytes)?;
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last_byte)?;
        }
        if encoding_rs::Encoding::for_bom(&first_bytes).is_some() {
            return Err(io::Error::other(
                "the file is UTF-16; save it with the encoding UTF-8",
            ));
        }
        // Terminate a line truncated by a crash, so that it does not corrupt the next event.
        let separator = if last_byte == *b"\n" { "" } else { "\n" };
        file.write_all([separator, lines].concat().as_bytes())?;
        file.unlock().ok();
        if needs_sync && metadata.is_file() {
            file.sync_data()?;
        }
        Ok(())
    }
}
