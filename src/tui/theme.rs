//! Maps tones to terminal styles: named ANSI colours on the default foreground and background.

use ratatui::style::{Color, Modifier, Style};
use ratatui::symbols::border;

use crate::math::Axis;
use crate::render::{self, Focus, Glyphs, Tone};

#[derive(Clone, Copy, Debug)]
pub struct Theme {
    pub glyphs: Glyphs,
    pub has_color: bool,
}

const ASCII_BORDER: border::Set = border::Set {
    top_left: "+",
    top_right: "+",
    bottom_left: "+",
    bottom_right: "+",
    vertical_left: "|",
    vertical_right: "|",
    horizontal_top: "-",
    horizontal_bottom: "-",
};

impl Theme {
    pub(super) fn get_border_set(self) -> border::Set<'static> {
        match self.glyphs {
            Glyphs::Unicode => border::ROUNDED,
            Glyphs::Ascii => ASCII_BORDER,
        }
    }

    /// Returns the border style of the panel that receives the keys.
    pub(super) fn get_focused_border_style(self) -> Style {
        if self.has_color {
            Style::new().cyan()
        } else {
            Style::new()
        }
    }

    /// Uses bright red and blue, because the normal variants are unreadable on a black background.
    pub(super) fn get_color(self, tone: Tone) -> Color {
        match tone {
            _ if !self.has_color => Color::Reset,
            Tone::Plain => Color::Reset,
            Tone::Muted => Color::DarkGray,
            Tone::Axis(Axis::U) | Tone::Error => Color::LightRed,
            Tone::Axis(Axis::V) | Tone::Success => Color::Green,
            Tone::Axis(Axis::W) => Color::LightBlue,
            Tone::Notice => Color::Magenta,
        }
    }

    /// Muted text uses `DIM` instead of grey, which is the background colour in Solarized.
    pub(super) fn convert_style(self, style: render::Style) -> Style {
        let mut modifiers = Modifier::empty();
        modifiers.set(Modifier::BOLD, style.is_bold);
        modifiers.set(Modifier::UNDERLINED, style.is_highlighted);
        modifiers.set(Modifier::ITALIC, style.is_italic);
        modifiers.set(Modifier::REVERSED, style.focus == Focus::Selected);
        modifiers.set(Modifier::DIM, style.tone == Tone::Muted && !style.is_bold);
        let color = match style.tone {
            Tone::Muted => Color::Reset,
            tone => self.get_color(tone),
        };
        Style::new().fg(color).add_modifier(modifiers)
    }
}
