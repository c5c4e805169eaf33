//! Drives the full-screen front end without a terminal: sends events and renders to a buffer.

use std::path::PathBuf;
use std::rc::Rc;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use lookat_tutor::{App, Block, Course, Glyphs, Log, Settings, Theme, Ui, load_lesson};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Size};
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::support::CONVENTIONS;

pub struct TuiDriver {
    pub app: App,
    pub ui: Ui,
    size: Size,
    directory: Rc<TempDir>,
}

impl TuiDriver {
    /// Starts on the home screen of the built-in course, at 80×24.
    pub fn new() -> Self {
        Self::with_seed(
            Course::load_built_in(&CONVENTIONS),
            Rc::new(tempfile::tempdir().unwrap()),
            1,
        )
    }

    /// Starts on the first page of a lesson whose source is the required keys followed by `body`.
    pub fn from_lesson(body: &str) -> Self {
        let mut driver = Self::with_seed(
            Self::load_course(body),
            Rc::new(tempfile::tempdir().unwrap()),
            1,
        );
        driver.press_keys("Enter");
        driver
    }

    pub fn load_course(body: &str) -> Course {
        Course::new(
            vec![load_lesson(
                "test.toml",
                &super::build_lesson_source(body),
                &CONVENTIONS,
            )],
            &CONVENTIONS,
        )
    }

    /// Starts a new session of `course` on the same progress log, with a different seed.
    pub fn start_new_session(&self, course: &Course) -> Self {
        Self::with_seed(course.clone(), self.directory.clone(), 99)
    }

    /// Like [`Self::new`], but with `is_paced` set, so that working is revealed one line at a time.
    pub fn with_pacing() -> Self {
        let settings = Settings {
            is_paced: true,
            ..Settings::default()
        };
        Self::with_settings(
            Course::load_built_in(&CONVENTIONS),
            Rc::new(tempfile::tempdir().unwrap()),
            settings,
        )
    }

    pub fn with_seed(course: Course, directory: Rc<TempDir>, seed: u64) -> Self {
        Self::with_settings(
            course,
            directory,
            Settings {
                seed,
                ..Settings::default()
            },
        )
    }

    fn with_settings(course: Course, directory: Rc<TempDir>, settings: Settings) -> Self {
        let log = Log::new(directory.path().join("log.jsonl"));
        let replayed = lookat_tutor::ReplayedLog::new(Ok(log), lookat_tutor::Origin::BuiltIn);
        let mut app = App::new(course, None, replayed.unwrap(), settings);
        app.output_directory = directory.path().into();
        let size = Size::new(80, 24);
        let ui = Ui::new(
            app.tutor.build_view(),
            size,
            Theme {
                glyphs: Glyphs::Unicode,
                has_color: true,
            },
        );
        Self {
            app,
            ui,
            size,
            directory,
        }
    }

    pub fn with_ascii_glyphs(mut self) -> Self {
        self.ui = Ui::new(
            self.app.tutor.build_view(),
            self.size,
            Theme {
                glyphs: Glyphs::Ascii,
                has_color: true,
            },
        );
        self
    }

    pub fn get_log_path(&self) -> PathBuf {
        self.directory.path().join("log.jsonl")
    }

    pub fn read_attempts(&self) -> Vec<Json> {
        let text = std::fs::read_to_string(self.get_log_path()).unwrap_or_default();
        let lines = text
            .lines()
            .filter_map(|line| serde_json::from_str::<Json>(line).ok());
        lines
            .filter_map(|line| line["event"].get("attempt").cloned())
            .collect()
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.size = Size::new(width, height);
        self.ui.resize(self.size);
        self
    }

    pub fn send_event(&mut self, event: Event) -> &mut Self {
        self.ui.handle_event(event, &mut self.app);
        self
    }

    pub fn paste_text(&mut self, text: &str) -> &mut Self {
        self.send_event(Event::Paste(text.into()))
    }

    /// Sends `keys`, a `|`-separated list of key names and literal text. The prefix `C-` adds Ctrl.
    pub fn press_keys(&mut self, keys: &str) -> &mut Self {
        for key in keys.split('|') {
            let code = match key {
                "Enter" => KeyCode::Enter,
                "Esc" => KeyCode::Esc,
                "Tab" => KeyCode::Tab,
                "Up" => KeyCode::Up,
                "Down" => KeyCode::Down,
                "Left" => KeyCode::Left,
                "Right" => KeyCode::Right,
                "PgUp" => KeyCode::PageUp,
                "PgDn" => KeyCode::PageDown,
                "F1" => KeyCode::F(1),
                "F2" => KeyCode::F(2),
                "F3" => KeyCode::F(3),
                "F4" => KeyCode::F(4),
                "F5" => KeyCode::F(5),
                "F6" => KeyCode::F(6),
                "Backspace" => KeyCode::Backspace,
                text => {
                    let (text, modifiers) = text
                        .strip_prefix("C-")
                        .map_or((text, KeyModifiers::NONE), |letter| {
                            (letter, KeyModifiers::CONTROL)
                        });
                    for letter in text.chars() {
                        self.send_event(Event::Key(KeyEvent::new(
                            KeyCode::Char(letter),
                            modifiers,
                        )));
                    }
                    continue;
                }
            };
            self.send_event(Event::Key(code.into()));
        }
        self
    }

    pub fn repeat_keys(&mut self, keys: &str, count: usize) -> &mut Self {
        (0..count).fold(self, |driver, _| driver.press_keys(keys))
    }

    pub fn advance_with_enter(&mut self, count: usize) -> &mut Self {
        self.repeat_keys("Enter", count)
    }

    /// Opens the home screen entry with the 1-based `number`.
    pub fn open_entry(&mut self, number: usize) -> &mut Self {
        self.press_keys(&format!("{number}|Enter"))
    }

    /// Opens the first home screen entry whose text starts with `title`.
    pub fn open_entry_by_title(&mut self, title: &str) -> &mut Self {
        let entries = self.app.tutor.build_view().page;
        let number = entries.iter().find_map(|entry| match entry {
            Block::Item(marker, text) if text.to_string().starts_with(title) => marker
                .to_string()
                .trim_matches(|c: char| !c.is_ascii_digit())
                .parse()
                .ok(),
            _ => None,
        });
        self.open_entry(number.unwrap())
    }

    pub fn render_buffer(&self) -> Buffer {
        let backend = TestBackend::new(self.size.width, self.size.height);
        let mut terminal = Terminal::new(backend).unwrap();
        let frame = terminal.draw(|frame| self.ui.render_frame(frame)).unwrap();
        frame.buffer.clone()
    }

    pub fn render_screen(&self) -> String {
        let buffer = self.render_buffer();
        let format_row = |y| {
            (0..self.size.width)
                .map(|x| buffer[(x, y)].symbol())
                .collect::<String>()
        };
        (0..self.size.height)
            .map(|y| format_row(y).trim_end().to_owned() + "\n")
            .collect()
    }

    /// Returns the content of each bordered panel, in reading order.
    pub fn render_panels(&self) -> Vec<String> {
        let buffer = self.render_buffer();
        let read_panel = |corner: Position| {
            let right =
                (corner.x..self.size.width).find(|&x| buffer[(x, corner.y)].symbol() == "╮")?;
            let bottom =
                (corner.y..self.size.height).find(|&y| buffer[(corner.x, y)].symbol() == "╰")?;
            let read_row = |y| {
                (corner.x + 1..right)
                    .map(|x| buffer[(x, y)].symbol())
                    .collect::<String>()
            };
            Some(
                (corner.y + 1..bottom)
                    .map(read_row)
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
        };
        let positions = buffer.area.positions();
        let corners = positions.filter(|&position| buffer[position].symbol() == "╭");
        corners.filter_map(read_panel).collect()
    }

    /// Returns the screen, then each panel alone, so that a wrapped sentence can be searched for. A
    /// table row that ends in three numbers is repeated as `label (x, y, z)`.
    pub fn render_searchable_text(&self) -> String {
        let panels = self.render_panels().join("\n\n");
        let format_vector = |row: &str| {
            let words: Vec<_> = row.split_whitespace().collect();
            let (label, entries) = words.split_last_chunk::<3>()?;
            let is_entry = |word: &&str| word.contains(|c: char| c.is_ascii_digit() || c == '?');
            (entries.iter().all(is_entry))
                .then(|| format!("{} ({})\n", label.join(" "), entries.join(", ")))
        };
        let vectors: String = panels.lines().filter_map(format_vector).collect();
        [self.render_screen(), panels, vectors].join("\n")
    }

    #[track_caller]
    pub fn assert_screen_contains(&mut self, text: &str) -> &mut Self {
        super::assert_contains(&self.render_searchable_text(), text);
        self
    }

    #[track_caller]
    pub fn assert_screen_omits(&mut self, text: &str) -> &mut Self {
        super::assert_omits(&self.render_searchable_text(), text);
        self
    }
}
