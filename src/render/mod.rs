//! The document model: styled text and blocks for the full-screen, plain and HTML front ends.

pub mod decomposition;
pub mod diagnosis;
pub mod export;
pub mod feedback;
pub mod findings;
mod markdown;
pub mod matrix_format;
pub mod parse_notes;
pub mod partial_matrix;
pub mod question;
pub mod scene;
pub mod step_error;
mod text;
pub mod values;
mod visibility;
pub mod worked_lines;

use std::fmt;
use std::ops::Range;

pub use markdown::TemplateRenderer;
pub use text::{Glyphs, Layout, Line, Span};
pub use values::ValueRow;
pub use visibility::{HiddenAnswer, Visibility};

use crate::expr::Equation;
use crate::math::{Axis, Notation};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Muted,
    Axis(Axis),
    Success,
    Error,
    Notice,
}

impl From<Option<Axis>> for Tone {
    fn from(axis: Option<Axis>) -> Self {
        axis.map_or(Self::Plain, Self::Axis)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Focus {
    #[default]
    None,
    Selected,
    /// The text cursor is at the start of the styled text.
    Cursor,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub tone: Tone,
    pub is_bold: bool,
    pub is_italic: bool,
    pub focus: Focus,
    /// Whether the text is a number that the most recent worked line uses.
    pub is_highlighted: bool,
    pub click_target: Option<ClickTarget>,
}

/// The index of the item that a click on the text selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClickTarget {
    Entry(u16),
    Option(u16),
    Cell(u16),
}

impl Style {
    /// Replaces the tone with that of `axis`, if there is one.
    fn with_axis(self, axis: Option<Axis>) -> Self {
        let tone = axis.map_or(self.tone, Tone::Axis);
        Self { tone, ..self }
    }

    fn with_focus(self, focus: Focus) -> Self {
        Self { focus, ..self }
    }
    pub fn with_highlight(self, is_highlighted: bool) -> Self {
        Self {
            is_highlighted,
            is_bold: self.is_bold || is_highlighted,
            ..self
        }
    }
}

impl Tone {
    pub fn to_bold(self) -> Style {
        Style {
            is_bold: true,
            ..self.into()
        }
    }

    pub fn to_selectable(self, is_selected: bool) -> Style {
        if is_selected {
            Style::from(self).with_focus(Focus::Selected)
        } else {
            self.into()
        }
    }
}

impl From<Tone> for Style {
    fn from(tone: Tone) -> Self {
        Self {
            tone,
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Inline {
    Text(String, Style),
    Math(Notation, Style),
}

/// A sequence of styled inline text and mathematics.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text(pub Vec<Inline>);

impl Text {
    pub fn with_style(text: impl Into<String>, style: impl Into<Style>) -> Self {
        Self(vec![Inline::Text(text.into(), style.into())])
    }

    pub fn append(mut self, suffix: impl Into<Self>) -> Self {
        self.0.extend(suffix.into().0);
        self
    }

    pub fn map_styles(mut self, update: impl Fn(&mut Style)) -> Self {
        for Inline::Text(_, style) | Inline::Math(_, style) in &mut self.0 {
            update(style);
        }
        self
    }

    /// Returns the width in terminal columns, without wrapping.
    pub fn measure_width(&self) -> usize {
        unicode_width::UnicodeWidthStr::width(self.to_string().as_str())
    }

    pub fn with_click_target(self, target: fn(u16) -> ClickTarget, index: usize) -> Self {
        self.map_styles(|style| style.click_target = index.try_into().ok().map(target))
    }

    pub fn into_bold(self) -> Self {
        self.map_styles(|style| style.is_bold = true)
    }
}

pub trait Join: Iterator<Item = Text> + Sized {
    /// Concatenates the texts with `separator` between them.
    fn join_with(self, separator: impl Into<Text>) -> Text {
        let separator = separator.into();
        self.reduce(|joined, next| joined.append(separator.clone()).append(next))
            .unwrap_or_default()
    }
}

impl<I: Iterator<Item = Text>> Join for I {}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|inline| match inline {
            Inline::Text(text, _) => formatter.write_str(text),
            Inline::Math(notation, _) => notation.fmt(formatter),
        })
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::with_style(text, Tone::Plain)
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::with_style(text, Tone::Plain)
    }
}

impl From<Notation> for Text {
    fn from(notation: Notation) -> Self {
        Self(vec![Inline::Math(notation, Style::default())])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Heading(Text),
    Paragraph(Text),
    /// A marker, and text with a hanging indent. No blank line separates adjacent items and fields.
    Item(Text, Text),
    Field(Field),
    Verbatim(String),
    WorkedLines(Vec<Equation>),
    /// Rows of cells; the first row is the header.
    Table(Vec<Vec<Text>>),
    /// Laid out side by side if the width allows.
    Grids(Vec<Grid>),
}

impl Block {
    pub fn with_tone(text: impl Into<String>, tone: Tone) -> Self {
        Self::Paragraph(Text::with_style(text, tone))
    }

    /// Whether this has a worked line that computes with numbers that it displays rounded.
    pub fn has_rounded_operands(&self) -> bool {
        let is_rounded = |line: &Equation| line.steps.iter().any(Notation::is_rounded);
        matches!(self, Self::WorkedLines(lines) if lines.iter().any(is_rounded))
    }
}

/// A text input field.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    pub label: Text,
    pub text: String,
    /// Byte offset of the cursor in `text`.
    pub cursor: Option<usize>,
    pub is_selected: bool,
    /// Byte range of `text` to underline with carets.
    pub error_span: Option<Range<usize>>,
    /// The parsed value of `text`, or the parse error.
    pub preview: Text,
}

/// A matrix whose entries are styled individually.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    pub title: String,
    pub rows: Vec<Vec<Span>>,
    /// Row labels, displayed to the right of `rows` at the same index.
    pub labels: Vec<Span>,
}

/// Returns `≈` if `right_side` contains a rounded number, and `=` otherwise.
pub fn select_equals_sign(right_side: &Notation) -> &'static str {
    if right_side.is_rounded() { "≈" } else { "=" }
}

/// Formats `amount` with at most three decimal places, which hides floating-point summation error.
pub fn format_points(amount: f64) -> String {
    ((amount * 1000.0).round() / 1000.0).to_string()
}
