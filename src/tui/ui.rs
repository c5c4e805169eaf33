//! Front-end state (scrolling, overlays, viewpoint, playback) and its event handling.

use std::f64::consts::{FRAC_PI_2, PI};
use std::ops::Range;
use std::time::Duration;

use crossterm::event::Event;
use ratatui::layout::Size;

use super::Theme;
use super::keys::{Intent, KEY_BINDINGS, Key, KeyBinding, KeyContext, TerminalRequest};
use super::layout::{Body, PageLayout};
use crate::app::App;
use crate::render::scene::{PictureMode, Viewpoint};
use crate::render::{Block, Text};
use crate::tutor::{Action, Command, Location, View};

const ANIMATION_DURATION: Duration = Duration::from_secs(5);
const SCRUB_STEP_COUNT: f64 = 20.0;

pub struct Ui {
    pub(super) view: View,
    pub(super) page: PageLayout,
    pub(super) theme: Theme,
    size: Size,
    pub(super) scroll: usize,
    /// Whether the picture fills the screen.
    is_picture_fullscreen: bool,
    /// While the key list is open, the scroll offset to restore when it closes.
    scroll_before_key_list: Option<usize>,
    pub(super) viewpoint: Viewpoint,
    /// The animation position, in `0.0..=1.0`.
    pub(super) animation_progress: f64,
    is_paused: bool,
    /// The last pointer position of a drag on the picture.
    pub(super) drag_position: Option<ratatui::layout::Position>,
}

fn is_value_start(event: &Event) -> bool {
    let is_start = |first: char| first.is_ascii_digit() || "-−.([".contains(first);
    let key = event.as_key_press_event();
    event.is_paste() || key.and_then(|key| key.code.as_char()).is_some_and(is_start)
}

impl Ui {
    pub fn new(view: View, size: Size, theme: Theme) -> Self {
        let mut ui = Self {
            view: View::default(),
            page: PageLayout::default(),
            theme,
            size,
            scroll: 0,
            is_picture_fullscreen: false,
            scroll_before_key_list: None,
            viewpoint: Viewpoint::default(),
            animation_progress: 0.0,
            is_paused: false,
            drag_position: None,
        };
        ui.set_view(view);
        ui
    }

    pub fn handle_event(&mut self, event: Event, app: &mut App) -> Option<TerminalRequest> {
        let is_on_page = self.get_context() == KeyContext::Page;
        if self.view.advances_on_typing && is_on_page && is_value_start(&event) {
            self.send_action(&Action::Command(Command::Enter), app);
        }
        match (event, self.get_context()) {
            (Event::Paste(text), KeyContext::Page | KeyContext::Field) => {
                self.send_action(&Action::Paste(text), app);
            }
            (Event::Resize(width, height), _) => self.resize(Size::new(width, height)),
            (Event::Mouse(event), _) => {
                for intent in self.translate_mouse_event(event) {
                    self.handle_intent(intent, app);
                }
            }
            (Event::Key(event), context) if !event.is_release() => {
                let key = Key::from_event(event);
                if let Some(intent) = self.find_intent(key) {
                    return self.handle_intent(intent, app);
                } else if context == KeyContext::Field {
                    self.send_action(&Action::Edit(key.to_input_request()?), app);
                }
            }
            _ => {}
        }
        None
    }

    fn send_action(&mut self, action: &Action, app: &mut App) {
        app.handle_action(action);
        self.set_view(app.tutor.build_view());
    }

    /// Replaces the view, and scrolls to the part that changed.
    pub fn set_view(&mut self, view: View) {
        let old = std::mem::replace(&mut self.view, view);
        let is_new_page = old.location != self.view.location && old.page != self.view.page;
        if is_new_page || old.notice != self.view.notice {
            self.scroll = 0;
        }
        if is_new_page {
            (self.animation_progress, self.is_paused, self.viewpoint.zoom) = (0.0, false, 0.0);
        }
        self.is_picture_fullscreen &= self.can_enlarge();
        self.update_layout();
        // Show a new page or notice from the top, even if the question is below the viewport.
        if is_new_page && !self.view.question.is_empty() && self.view.editor.is_empty()
            || !self.view.notice.is_empty() && old.notice != self.view.notice
        {
            return;
        }
        let text = &self.page.text;
        let (question, feedback) = (text.question_rows.clone(), text.feedback_rows.clone());
        if old.location != self.view.location {
            self.scroll_into_view(question);
        } else if old.page != self.view.page
            && self.view.editor.is_empty()
            && matches!(old.location, Location::Lesson { .. })
        {
            // A newly revealed worked line is the last line of the page text.
            let start = text.page_end.saturating_sub(text.count_visible_rows());
            self.scroll_into_view(start..text.page_end);
        }
        if old.feedback != self.view.feedback && !self.view.feedback.is_empty() {
            self.scroll_into_view(feedback.start.saturating_sub(2)..feedback.end);
        }
        if let Some(focus) = self.page.text.find_focused_rows() {
            self.scroll_into_view(focus);
        }
    }

    /// Whether there is a picture, or values that a small terminal may have no room for.
    fn can_enlarge(&self) -> bool {
        self.view.picture.is_some()
            || !self.view.values.rows.is_empty()
                && (self.is_picture_fullscreen || self.page.panels.is_empty())
    }

    /// Scrolls the minimum distance that shows `rows`, or their start if they do not all fit.
    fn scroll_into_view(&mut self, rows: Range<usize>) {
        if !rows.is_empty() && !self.is_picture_fullscreen {
            let min_scroll = rows.end.saturating_sub(self.page.text.count_visible_rows());
            self.scroll = self.scroll.max(min_scroll).min(rows.start);
        }
    }

    pub fn resize(&mut self, size: Size) {
        if std::mem::replace(&mut self.size, size) != size {
            self.update_layout();
        }
    }

    fn update_layout(&mut self) {
        let keys = self.scroll_before_key_list.map(|_| self.render_key_list());
        let body = match &keys {
            Some(keys) => Body::Blocks(keys),
            None if self.is_picture_fullscreen => Body::Picture,
            None => Body::View,
        };
        self.page = PageLayout::new(&self.view, body, self.size, self.theme.glyphs);
        if !self.is_picture_fullscreen {
            self.scroll_to_row(self.scroll);
        }
    }

    fn scroll_to_row(&mut self, row: usize) {
        self.scroll = row.min(self.page.text.compute_max_scroll());
    }

    fn render_key_list(&self) -> Vec<Block> {
        let context = self.get_base_context();
        let mut bindings: Vec<_> = KEY_BINDINGS.iter().collect();
        bindings
            .retain(|binding| !binding.key_label.is_empty() && self.is_enabled(binding, context));
        bindings.dedup_by_key(|binding| binding.description);
        let mut blocks = vec![Block::Heading("Keys that work here".into())];
        for binding in bindings {
            let key = Text::from(&*self.theme.glyphs.sanitize_text(binding.key_label));
            let padding = " ".repeat(12usize.saturating_sub(key.measure_width()));
            let marker = key.into_bold().append(padding);
            blocks.push(Block::Item(marker, binding.description.into()));
        }
        blocks
    }

    pub(super) fn get_context(&self) -> KeyContext {
        if self.scroll_before_key_list.is_some() {
            KeyContext::KeyList
        } else {
            self.get_base_context()
        }
    }

    fn get_base_context(&self) -> KeyContext {
        match (self.is_picture_fullscreen, self.view.is_typing) {
            (true, _) => KeyContext::Picture,
            (_, true) => KeyContext::Field,
            _ => KeyContext::Page,
        }
    }

    /// Returns the intent of the first enabled binding of `key`.
    pub(super) fn find_intent(&self, key: Key) -> Option<Intent> {
        let mut bindings = KEY_BINDINGS.iter().filter(|binding| binding.key == key);
        let binding = bindings.find(|binding| self.is_enabled(binding, self.get_context()))?;
        Some(binding.intent)
    }

    fn is_enabled(&self, binding: &KeyBinding, context: KeyContext) -> bool {
        let is_possible = match binding.intent {
            Intent::Tutor(command) => self.view.commands.find_purpose(command).is_some(),
            Intent::EnlargePicture => self.can_enlarge(),
            Intent::Turn(_) | Intent::Tilt(_) | Intent::Zoom(_) | Intent::ResetViewpoint => {
                !matches!(
                    self.get_picture_mode(),
                    None | Some(PictureMode::Comparison(_))
                )
            }
            Intent::TogglePlayback | Intent::Scrub(_) => self.is_animated(),
            _ => true,
        };
        is_possible && binding.contexts.contains(&context)
    }

    fn get_picture_mode(&self) -> Option<&PictureMode> {
        let picture = self.view.picture.as_ref()?;
        // The key list hides the picture, but lists the picture's keys.
        (self.page.has_picture() || self.scroll_before_key_list.is_some()).then_some(&picture.mode)
    }

    pub(super) fn is_animated(&self) -> bool {
        self.get_picture_mode() == Some(&PictureMode::TransformOrder)
    }

    pub fn is_playing(&self) -> bool {
        self.is_animated()
            && self.page.has_picture()
            && !self.is_paused
            && self.animation_progress < 1.0
    }

    pub fn advance_animation(&mut self, elapsed: Duration) {
        if self.is_playing() {
            self.animation_progress =
                (self.animation_progress + elapsed.div_duration_f64(ANIMATION_DURATION)).min(1.0);
        }
    }

    fn handle_intent(&mut self, intent: Intent, app: &mut App) -> Option<TerminalRequest> {
        let Viewpoint { yaw, pitch, zoom } = &mut self.viewpoint;
        match intent {
            Intent::Terminal(request) => return Some(request),
            Intent::Tutor(command) => self.send_action(&Action::Command(command), app),
            Intent::Scroll(_) if self.page.text.area.is_empty() => {}
            Intent::Scroll(rows) => self.scroll_to_row(self.scroll.saturating_add_signed(rows)),
            Intent::Turn(steps) => *yaw += steps * PI / 12.0,
            Intent::Tilt(steps) => {
                *pitch = (*pitch + steps * PI / 18.0).clamp(-FRAC_PI_2 - 0.5, FRAC_PI_2 - 0.3);
            }
            Intent::Zoom(steps) => *zoom = (*zoom + steps / 3.0).clamp(-3.0, 4.0),
            Intent::ResetViewpoint => self.viewpoint = Viewpoint::default(),
            Intent::TogglePlayback if self.animation_progress >= 1.0 => {
                (self.animation_progress, self.is_paused) = (0.0, false);
            }
            Intent::TogglePlayback => self.is_paused ^= true,
            Intent::Scrub(steps) => {
                let step_index = (self.animation_progress * SCRUB_STEP_COUNT).round() + steps;
                self.animation_progress = (step_index / SCRUB_STEP_COUNT).clamp(0.0, 1.0);
                self.is_paused = true;
            }
            Intent::ShowKeyList => {
                self.scroll_before_key_list = Some(std::mem::take(&mut self.scroll));
                self.update_layout();
            }
            Intent::EnlargePicture => {
                self.is_picture_fullscreen = true;
                self.update_layout();
            }
            Intent::Close => {
                match self.scroll_before_key_list.take() {
                    Some(scroll) => self.scroll = scroll,
                    None => self.is_picture_fullscreen = false,
                }
                self.update_layout();
            }
        }
        None
    }
}
