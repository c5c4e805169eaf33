//! Parses the text of a progress log or a hand-in into events.

use serde::Deserialize;

use super::{Event, Origin, Progress};

pub const FORMAT_VERSION: u32 = 1;
/// The start of every line, in every format.
const LINE_PREFIX: &str = "{\"format\":";

#[derive(Deserialize)]
struct InputEntry<'a> {
    format: u32,
    id: Option<&'a str>,
    /// If `None`, the event applies to a lesson of either origin.
    origin: Option<Origin>,
    event: Event,
}

#[derive(Debug, thiserror::Error)]
#[error("the file is not a progress log, so no events are appended to it")]
pub struct NotALog;

#[derive(Default)]
pub struct LogSummary {
    /// Identifies the log that the events were first written to: the id of its first line.
    pub log_id: Option<String>,
    /// The numbers, from 1, of the lines that failed to parse.
    pub skipped_lines: Vec<usize>,
}

/// Calls `visit` with each event in `text` that applies to lessons from `origin`, and with its line.
pub fn parse_log<'a>(
    text: &'a str,
    origin: Origin,
    visit: &mut dyn FnMut(Event, &'a str),
) -> Result<LogSummary, NotALog> {
    let (mut log, mut is_log) = (LogSummary::default(), false);
    // Concatenated files have a byte order mark at the start of each part.
    let lines = text
        .lines()
        .map(|line| line.trim_start_matches('\u{feff}').trim());
    for (line_number, line) in (1..).zip(lines).filter(|(_, line)| !line.is_empty()) {
        let entry = serde_json::from_str::<InputEntry>(line).ok();
        // A truncated line, or one in a later format, still starts with all or part of the prefix.
        is_log |= entry.is_some() || line.starts_with(LINE_PREFIX) || LINE_PREFIX.starts_with(line);
        let Some(entry) = entry.filter(|entry| entry.format == FORMAT_VERSION) else {
            log.skipped_lines.push(line_number);
            continue;
        };
        if log.log_id.is_none() {
            log.log_id = match &entry.event {
                Event::Student { log_id, .. } => log_id.clone(),
                _ => entry.id.map(String::from),
            };
        }
        if entry.origin.is_none_or(|other| other == origin) || entry.event.get_lesson_id().is_none()
        {
            visit(entry.event, line);
        }
    }
    if !is_log && !log.skipped_lines.is_empty() {
        return Err(NotALog);
    }
    Ok(log)
}

/// Replays the events in `text` for `origin`. Also returns the line numbers that failed to parse.
pub fn replay_log(text: &str, origin: Origin) -> Result<(Progress, Vec<usize>), NotALog> {
    let mut progress = Progress::default();
    let log = parse_log(text, origin, &mut |event, _| progress.apply_event(event))?;
    Ok((progress, log.skipped_lines))
}
