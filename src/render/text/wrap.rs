//! Wraps words and matrices into lines, breaking at the smallest nesting depth that fits.

use std::borrow::Cow;
use std::ops::Range;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::render::{Focus, Style, Tone};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Span {
    pub text: String,
    pub style: Style,
}

impl Span {
    pub fn new(text: impl Into<String>, style: impl Into<Style>) -> Self {
        Self {
            text: text.into(),
            style: style.into(),
        }
    }

    pub fn measure_width(&self) -> usize {
        measure_text_width(&self.text)
    }

    pub fn has_focus(&self) -> bool {
        self.style.focus != Focus::None
    }
}

/// Returns the width of `text` in terminal columns. ASCII skips the Unicode table lookup.
pub fn measure_text_width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.width()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub spans: Vec<Span>,
    pub width: usize,
}

impl Line {
    pub fn push(&mut self, text: &str, style: impl Into<Style>) {
        self.width += measure_text_width(text);
        // Wrapping is complete at this point, so a no-break space becomes an ordinary space.
        if !text.is_ascii() && text.contains('\u{a0}') {
            self.push_span(text.replace('\u{a0}', " ").into(), style.into());
        } else {
            self.push_span(text.into(), style.into());
        }
    }

    fn push_span(&mut self, text: Cow<str>, style: Style) {
        match self.spans.last_mut() {
            Some(last) if last.style == style => last.text.push_str(&text),
            _ => self.spans.push(Span::new(text, style)),
        }
    }

    /// Pads the line to `column`, and appends `other`.
    pub fn append_at(&mut self, column: usize, other: Self) {
        self.pad_to(column);
        self.width += other.width;
        for span in other.spans {
            self.push_span(span.text.into(), span.style);
        }
    }

    pub(super) fn pad_to(&mut self, width: usize) {
        const SPACES: &str = "                                ";
        while self.width < width {
            let padding = SPACES.get(..width - self.width).unwrap_or(SPACES);
            self.push(padding, Tone::Plain);
        }
    }

    /// Iterates over the spans, each with the columns that it occupies.
    pub fn iter_span_columns(&self) -> impl Iterator<Item = (Range<usize>, &Span)> {
        self.spans.iter().scan(0, |end, span| {
            let start = std::mem::replace(end, *end + span.measure_width());
            Some((start..*end, span))
        })
    }

    pub fn to_plain_text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }

    /// Splits the line into lines of at most `width` columns, ignoring word boundaries.
    pub fn hard_wrap(self, width: usize) -> Vec<Self> {
        if self.width <= width {
            return vec![self];
        }
        let (mut lines, mut line) = (Vec::new(), Self::default());
        for span in &self.spans {
            for character in span.text.chars() {
                if line.width > 0 && line.width + character.width().unwrap_or(0) > width {
                    lines.push(std::mem::take(&mut line));
                }
                line.push(character.encode_utf8(&mut [0; 4]), span.style);
            }
        }
        lines.push(line);
        lines
    }
}

pub enum Atom {
    /// Unbreakable text, with its width.
    Word(Span, usize),
    /// A space that may become a line break, with its nesting depth.
    Space(u8, Style),
    /// Lines that are laid out as one unit, such as a matrix.
    Multiline(Vec<Line>),
}

impl Atom {
    /// Creates an unstyled space at depth 0.
    pub fn create_space() -> Self {
        Self::Space(0, Style::default())
    }

    pub fn from_word(text: impl Into<String>, style: impl Into<Style>) -> Self {
        let span = Span::new(text, style);
        let width = span.measure_width();
        Self::Word(span, width)
    }

    fn measure_height(&self) -> usize {
        match self {
            Self::Multiline(lines) => lines.len(),
            Self::Word(..) | Self::Space(..) => 1,
        }
    }
    pub fn measure_width(&self) -> usize {
        match self {
            Self::Word(_, width) => *width,
            Self::Space(..) => 1,
            Self::Multiline(lines) => lines.iter().map(|line| line.width).max().unwrap_or(0),
        }
    }

    fn as_space_depth(&self) -> Option<u8> {
        match self {
            Self::Space(depth, _) => Some(*depth),
            _ => None,
        }
    }
}

/// Returns the width of the widest matrix, or product of matrices, in `atoms`.
pub fn measure_widest_matrix(atoms: &[Atom]) -> Option<usize> {
    let is_matrix = |atom: &Atom| matches!(atom, Atom::Multiline(_));
    let runs = atoms.split(|atom| atom.as_space_depth().is_some_and(|depth| depth < u8::MAX));
    runs.filter(|run| run.iter().any(is_matrix))
        .map(|run| run.iter().map(Atom::measure_width).sum())
        .max()
}

/// Wraps `atoms` to `width` columns, indenting by `nested_indent` after a break at depth > 0.
pub fn wrap_atoms(atoms: &[Atom], width: usize, nested_indent: usize) -> Vec<Line> {
    let mut wrapper = LineWrapper {
        width,
        nested_indent,
        ..LineWrapper::default()
    };
    wrapper.push_atoms(atoms, None);
    wrapper.flush_row();
    wrapper.lines
}

#[derive(Default)]
struct LineWrapper<'a> {
    width: usize,
    nested_indent: usize,
    lines: Vec<Line>,
    row: Vec<&'a Atom>,
    /// The column at which `row` starts; `end_column` is the column after its last atom.
    start_column: usize,
    end_column: usize,
    /// Whether the previous row was taller than one line.
    was_tall: bool,
}

impl<'a> LineWrapper<'a> {
    fn push_atoms(&mut self, atoms: &'a [Atom], space: Option<&'a Atom>) {
        let required_width: usize = atoms.iter().map(Atom::measure_width).sum();
        if let Some(space) = space.filter(|_| !self.row.is_empty()) {
            // After an indented line, the next side of an equation starts a new line at column 0.
            let must_unindent = self.start_column > 0 && space.as_space_depth() == Some(0);
            if self.end_column + 1 + required_width <= self.width && !must_unindent {
                self.row.push(space);
                self.end_column += 1;
            } else {
                self.flush_row();
                let is_nested = space.as_space_depth() > Some(0);
                self.start_column = if is_nested { self.nested_indent } else { 0 };
                self.end_column = self.start_column;
            }
        }
        match atoms.iter().filter_map(Atom::as_space_depth).min() {
            Some(depth) if self.end_column + required_width > self.width => {
                let is_break = |atom: &Atom| atom.as_space_depth() == Some(depth);
                let mut spaces = atoms.iter().filter(|atom| is_break(atom));
                for (index, chunk) in atoms.split(is_break).enumerate() {
                    self.push_atoms(chunk, if index == 0 { None } else { spaces.next() });
                }
            }
            _ => {
                self.row.extend(atoms);
                self.end_column += required_width;
            }
        }
    }

    fn flush_row(&mut self) {
        let heights = self.row.iter().map(|atom| atom.measure_height());
        let row_height = heights.max().unwrap_or(0);
        // Insert a blank line, because vertically adjacent brackets would look like one matrix.
        if std::mem::replace(&mut self.was_tall, row_height > 1) && row_height > 1 {
            self.lines.push(Line::default());
        }
        let mut lines = vec![Line::default(); row_height];
        let mut column = self.start_column;
        for atom in self.row.drain(..) {
            let top = (row_height - atom.measure_height()) / 2;
            for (index, line) in lines[top..][..atom.measure_height()].iter_mut().enumerate() {
                line.pad_to(column);
                match atom {
                    Atom::Word(span, _) => line.push(&span.text, span.style),
                    Atom::Space(_, style) => line.push(" ", *style),
                    Atom::Multiline(parts) => line.append_at(column, parts[index].clone()),
                }
            }
            column += atom.measure_width();
        }
        for line in lines {
            self.lines.extend(line.hard_wrap(self.width));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Wraps `pattern`, in which a digit is a space of that depth and a letter is a word.
    fn wrap_pattern(pattern: &str, width: usize) -> Vec<String> {
        let parse_atom = |byte: u8| match byte {
            b'0'..=b'9' => Atom::Space(byte - b'0', Style::default()),
            letter => Atom::from_word(char::from(letter), Tone::Plain),
        };
        let atoms: Vec<_> = pattern.bytes().map(parse_atom).collect();
        let lines = wrap_atoms(&atoms, width, 2);
        lines.iter().map(Line::to_plain_text).collect()
    }

    #[test]
    fn breaks_at_smallest_depth_and_indents_nested_breaks() {
        assert_eq!(wrap_pattern("aa0bb1cc", 6), ["aa", "bb cc"]);
        assert_eq!(wrap_pattern("aa0bb1cc0d", 4), ["aa", "bb", "  cc", "d"]);
    }

    #[test]
    fn respects_width_and_preserves_all_characters() {
        for width in 1..12 {
            let lines = wrap_pattern("abcdefg0hi1jk2lm0n", width);
            assert!(lines.iter().all(|line| line.len() <= width));
            assert_eq!(lines.concat().replace(' ', ""), "abcdefghijklmn");
        }
    }
}
