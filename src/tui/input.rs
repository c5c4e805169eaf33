//! Reads terminal events, and detects pastes on terminals without bracketed paste.

use std::collections::HashSet;
use std::io;
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, MouseEventKind};

use super::keys::Key;

/// The maximum interval between the key events of a paste; faster than any typing.
const BURST_TIMEOUT: Duration = Duration::from_millis(2);
/// The timeout after a paste is detected, because a long paste arrives in chunks.
const PASTE_TIMEOUT: Duration = Duration::from_millis(40);

#[derive(Default)]
pub struct EventReader {
    /// Non-ASCII characters that have had a press event but no release event.
    pressed_keys: HashSet<KeyCode>,
}

impl EventReader {
    /// Returns the next event and any key events that immediately follow it. Windows has no
    /// bracketed paste, so a burst that satisfies `is_likely_paste` becomes one `Event::Paste`.
    pub fn read_events(&mut self) -> io::Result<Vec<Event>> {
        let (mut events, mut text) = (Vec::new(), String::new());
        let mut is_paste = false;
        loop {
            if let Some(event) = self.filter_event(event::read()?) {
                let Some(character) = extract_character(&event) else {
                    return Ok([coalesce_paste(events, text), vec![event]].concat());
                };
                // The result of `is_likely_paste` is checked only after a line break or a tab.
                let follows_break = text.ends_with(['\n', '\t']);
                text.push(character);
                events.push(event);
                is_paste = is_paste || follows_break && is_likely_paste(&text);
            }
            let timeout = match events.len() {
                _ if is_paste => PASTE_TIMEOUT,
                0 | 1 => Duration::ZERO,
                _ => BURST_TIMEOUT,
            };
            if !event::poll(timeout)? {
                return Ok(coalesce_paste(events, text));
            }
        }
    }

    /// Drops mouse moves and key releases. A non-ASCII release without a press becomes a press,
    /// because the Windows console reports a pasted − or √ only as a release.
    fn filter_event(&mut self, event: Event) -> Option<Event> {
        let key = match event {
            Event::Key(key) => key,
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => return None,
            other => return Some(other),
        };
        if key.code.as_char().is_some_and(|first| !first.is_ascii()) {
            if !key.is_release() {
                self.pressed_keys.insert(key.code);
            } else if !self.pressed_keys.remove(&key.code) {
                return Some(Event::Key(key.code.into()));
            }
        }
        (!key.is_release()).then_some(Event::Key(key))
    }
}

fn extract_character(event: &Event) -> Option<char> {
    match Key::from_event(event.as_key_event()?) {
        Key::Plain(KeyCode::Char(character)) => Some(character),
        Key::Plain(KeyCode::Enter) => Some('\n'),
        Key::Plain(KeyCode::Tab) => Some('\t'),
        _ => None,
    }
}

/// Whether `text` has several rows or columns and three or more numbers, unlike menu input.
fn is_likely_paste(text: &str) -> bool {
    let runs = text.split(|c: char| !c.is_ascii_digit());
    let has_three_numbers = runs.filter(|digits| !digits.is_empty()).nth(2).is_some();
    let is_row = |line: &str| line.trim().contains([' ', '\t', ',']);
    text.trim().contains(['\n', '\t']) && text.lines().any(is_row) && has_three_numbers
}

fn coalesce_paste(keys: Vec<Event>, text: String) -> Vec<Event> {
    if is_likely_paste(&text) {
        vec![Event::Paste(text)]
    } else {
        keys
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyEventKind::{Press, Release};
    use crossterm::event::{KeyEvent, KeyModifiers};

    use super::*;

    #[test]
    fn emits_character_once_with_or_without_press_event() {
        let mut reader = EventReader::default();
        let characters = [Press, Release, Release].map(|kind| {
            let key = KeyEvent::new_with_kind(KeyCode::Char('√'), KeyModifiers::NONE, kind);
            extract_character(&reader.filter_event(Event::Key(key))?)
        });
        assert_eq!(characters, [Some('√'), None, Some('√')]);
    }
}
