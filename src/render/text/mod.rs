//! Lays out blocks as lines of a given width.

mod equation;
mod glyphs;
mod table;
mod value_table;
mod wrap;

use std::mem::take;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

pub use glyphs::Glyphs;
pub use wrap::{Line, Span};

use super::{Block, Field, Focus, Grid, Inline, Style, Text, Tone};
use crate::math::{Fragment, Notation, VectorLayout};
use table::measure_columns;
use wrap::{Atom, measure_text_width, measure_widest_matrix, wrap_atoms};

/// The width reserved for a matrix's brackets and the sign before it.
const MATRIX_MARGIN_COLUMNS: usize = 6;

const WORD_SEPARATORS: [char; 3] = [' ', '\t', '\n'];

/// Whether the space between the words `before` and `after` is next to an operator, or between two
/// entries of a vector. A line breaks there only if the formula does not fit on one.
fn is_inside_formula(before: &str, after: &str) -> bool {
    let is_operator = |word| ["=", "≈", "×", "−", "+", "·"].contains(&word);
    let is_number = |text: &str| {
        let magnitude = text.trim_start_matches(['(', '-', '−']);
        magnitude.starts_with(char::is_numeric)
    };
    let is_entry = before.ends_with(',') && !before.contains(')') && is_number(before);
    is_operator(before) || is_operator(after) || is_entry && is_number(after)
}

/// Splits matrix columns into ranges that each fit in `max_width`, so that no entry is wrapped.
fn split_columns(widths: &[usize], max_width: usize) -> Vec<Range<usize>> {
    let (mut ranges, mut used_width) = (Vec::<Range<usize>>::new(), 0);
    for (column, width) in widths.iter().enumerate() {
        used_width += 2 + width;
        if let Some(range) = ranges.last_mut().filter(|_| used_width <= max_width + 2) {
            range.end += 1;
        } else {
            ranges.push(column..column + 1);
            used_width = 2 + width;
        }
    }
    ranges
}

/// Returns the left and right brackets of the row at `index`.
fn select_brackets(rows: &[Vec<Span>], index: usize) -> [&'static str; 2] {
    let is_axis = |cell: &Span| matches!(cell.style.tone, Tone::Axis(_));
    match rows {
        [only] if only.iter().any(is_axis) => ["[", " ]"],
        [_] => ["(", " )"],
        _ if index == 0 => ["⎡", " ⎤"],
        _ if index + 1 == rows.len() => ["⎣", " ⎦"],
        _ => ["⎢", " ⎥"],
    }
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub width: usize,
    pub glyphs: Glyphs,
    pub vectors: VectorLayout,
    /// The indent, in columns, of worked lines, tables, grids and code.
    pub indent: usize,
}

impl Layout {
    pub fn new(width: usize, glyphs: Glyphs) -> Self {
        Self {
            width,
            glyphs,
            vectors: VectorLayout::Column,
            indent: 2,
        }
    }

    pub fn layout_blocks(self, blocks: &[Block]) -> Vec<Line> {
        let is_list_item = |block: &Block| matches!(block, Block::Item(..) | Block::Field(_));
        let mut lines = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            if index > 0 && !(is_list_item(block) && is_list_item(&blocks[index - 1])) {
                lines.push(Line::default());
            }
            lines.extend(self.layout_block(block));
        }
        lines
    }

    /// Returns the least width at which no matrix, table or code line of `block` is split.
    pub fn measure_min_width(mut self, block: &Block) -> usize {
        self.width = u16::MAX.into();
        let min_width = match block {
            Block::Paragraph(text) | Block::Item(_, text) => {
                let width = measure_widest_matrix(&self.split_into_atoms(text));
                width.map(|width| width + MATRIX_MARGIN_COLUMNS / 2)
            }
            Block::WorkedLines(equations) => {
                let measure_equation = |equation| self.measure_equation_width(equation);
                equations.iter().map(measure_equation).max()
            }
            Block::Table(rows) => self.layout_table(rows).iter().map(|line| line.width).max(),
            Block::Verbatim(code) => code.lines().map(UnicodeWidthStr::width).max(),
            Block::Heading(_) | Block::Field(_) | Block::Grids(_) => None,
        };
        min_width.unwrap_or(0)
    }

    /// Returns the width of `text` on one line, after its conversion to `self.glyphs`.
    pub fn measure_text(self, text: &Text) -> usize {
        self.layout_line(text).width
    }

    /// Returns `blocks` as unstyled text, with a newline after each line.
    pub fn format_plain_text(self, blocks: &[Block]) -> String {
        let format_line = |line: &Line| line.to_plain_text().trim_end().to_owned() + "\n";
        self.layout_blocks(blocks).iter().map(format_line).collect()
    }

    pub fn wrap_text(self, text: &Text) -> Vec<Line> {
        wrap_atoms(&self.split_into_atoms(text), self.width, 0)
    }

    /// Lays out `text` on one line, ignoring `self.width`.
    pub fn layout_line(self, text: &Text) -> Line {
        let mut line = Line::default();
        for inline in &text.0 {
            let (content, style) = match inline {
                Inline::Text(content, style) => (&content.replace('\n', " "), *style),
                Inline::Math(Notation::Label(label, axis @ Some(_)), style) => {
                    (&label.to_string(), style.with_axis(*axis))
                }
                Inline::Math(notation, style) => (&notation.to_single_line(), *style),
            };
            line.push(&self.glyphs.sanitize_text(content), style);
        }
        line
    }

    fn layout_block(self, block: &Block) -> Vec<Line> {
        match block {
            Block::Heading(text) => self.wrap_text(&text.clone().into_bold()),
            Block::Paragraph(text) => self.wrap_text(text),
            Block::Item(marker, text) => {
                self.layout_hanging(self.layout_line(marker), |inner| inner.wrap_text(text))
            }
            Block::Field(field) => self.layout_hanging(self.layout_line(&field.label), |inner| {
                inner.layout_field(field)
            }),
            Block::Verbatim(code) => self.indent_lines(|inner| {
                let layout_one =
                    |line: &str| inner.layout_line(&line.into()).hard_wrap(inner.width);
                code.lines().flat_map(layout_one).collect()
            }),
            Block::Table(rows) => self.indent_lines(|inner| inner.layout_table(rows)),
            Block::WorkedLines(lines) => {
                self.indent_lines(|inner| inner.layout_worked_lines(lines))
            }
            Block::Grids(grids) => self.indent_lines(|inner| {
                let layout_one = |grid: &Grid| {
                    let gap = Atom::from_word("  ", Tone::Plain);
                    [gap, Atom::create_space(), inner.layout_grid(grid)]
                };
                let atoms: Vec<_> = grids.iter().flat_map(layout_one).skip(2).collect();
                wrap_atoms(&atoms, inner.width, 0)
            }),
        }
    }

    fn indent_lines(self, layout_body: impl FnOnce(Self) -> Vec<Line>) -> Vec<Line> {
        let mut indent = Line::default();
        indent.pad_to(self.indent);
        self.layout_hanging(indent, layout_body)
    }

    /// Indents the lines from `layout_body` by the width of `marker`, which is vertically centered
    /// on their first row.
    fn layout_hanging(
        self,
        mut marker: Line,
        layout_body: impl FnOnce(Self) -> Vec<Line>,
    ) -> Vec<Line> {
        let mut lines = Vec::new();
        if marker.width > self.width / 2 {
            lines = take(&mut marker).hard_wrap(self.width);
        }
        let (indent, width) = (marker.width, self.width - marker.width);
        let mut body = layout_body(Self { width, ..self });
        body.resize_with(body.len().max(1), Line::default);
        // In a row with a matrix or a column vector, only the middle line starts with text.
        let is_baseline = |line: &Line| {
            let mut characters = line.spans.iter().flat_map(|span| span.text.chars());
            characters.next() != Some(' ') || characters.all(char::is_whitespace)
        };
        let baseline_index = body.iter().take(3).position(is_baseline).unwrap_or(0);
        for (index, part) in body.into_iter().enumerate() {
            let mut line = Line::default();
            if index == baseline_index {
                line = take(&mut marker);
            }
            line.append_at(indent, part);
            lines.push(line);
        }
        lines
    }

    fn split_into_atoms(self, text: &Text) -> Vec<Atom> {
        let mut atoms = Vec::new();
        for inline in &text.0 {
            match inline {
                Inline::Text(content, style) => self.push_words(content, *style, &mut atoms),
                Inline::Math(notation, style) => atoms.extend(self.layout_math(notation, *style)),
            }
        }
        atoms
    }

    fn push_words(self, text: &str, style: Style, atoms: &mut Vec<Atom>) {
        let mut pieces = text.split_inclusive(WORD_SEPARATORS).peekable();
        while let Some(piece) = pieces.next() {
            // The glyph for `·` depends on whether a space follows it.
            let sanitized = self.glyphs.sanitize_fragment(piece);
            let word = sanitized.trim_end_matches(WORD_SEPARATORS);
            atoms.extend((!word.is_empty()).then(|| Atom::from_word(word, style)));
            if let Some(before) = piece.strip_suffix(WORD_SEPARATORS) {
                let after = pieces.peek().map_or("", |next| next.trim_end());
                atoms.push(Atom::Space(is_inside_formula(before, after).into(), style));
            }
        }
    }

    fn layout_math(self, notation: &Notation, style: Style) -> impl Iterator<Item = Atom> {
        let to_span = move |(text, axis): (String, _)| {
            Span::new(self.glyphs.sanitize_fragment(&text), style.with_axis(axis))
        };
        let to_spans = move |row: Vec<_>| row.into_iter().map(to_span).collect();
        let fragments = notation.to_fragments(self.vectors).into_iter();
        fragments.map(move |fragment| match fragment {
            Fragment::Text(text, axis) => {
                Atom::from_word(self.glyphs.sanitize_fragment(&text), style.with_axis(axis))
            }
            Fragment::Break(depth) => Atom::Space(depth.saturating_add(1), style),
            Fragment::Matrix(rows) => self.layout_grid(&Grid {
                rows: rows.into_iter().map(to_spans).collect(),
                ..Grid::default()
            }),
        })
    }

    fn layout_grid(self, grid: &Grid) -> Atom {
        let sanitize = |text| self.glyphs.sanitize_text(text);
        let widths = measure_columns(&grid.rows, |cell| {
            measure_text_width(&self.glyphs.sanitize_text(&cell.text))
        });
        let mut lines = Vec::new();
        if !grid.title.is_empty() {
            lines.push(self.layout_line(&Text::with_style(&grid.title, Tone::Muted)));
        }
        for columns in split_columns(&widths, self.width.saturating_sub(MATRIX_MARGIN_COLUMNS)) {
            let (is_first_range, is_last_range) = (columns.start == 0, columns.end == widths.len());
            lines.extend((!is_first_range).then(Line::default));
            for (index, row) in grid.rows.iter().enumerate() {
                let [left, right] = select_brackets(&grid.rows, index);
                let mut line = Line::default();
                let left = if is_first_range { left } else { " " };
                line.push(&sanitize(left), Tone::Plain);
                for column in columns.clone() {
                    let text = sanitize(&row[column].text);
                    let gap = 1 + usize::from(column > columns.start);
                    line.pad_to(line.width + gap + widths[column] - measure_text_width(&text));
                    line.push(&text, row[column].style);
                }
                if is_last_range {
                    line.push(&sanitize(right), Tone::Plain);
                    if let Some(label) = grid.labels.get(index) {
                        line.push(&format!(" {}", sanitize(&label.text)), label.style);
                    }
                }
                lines.push(line);
            }
        }
        Atom::Multiline(lines)
    }

    /// Lays out the input text, carets under `error_span`, and `preview` beside or below the text.
    fn layout_field(self, field: &Field) -> Vec<Line> {
        let mut lines = Vec::new();
        let (mut line, mut carets) = (Line::default(), Line::default());
        for (offset, character) in field.text.char_indices().chain([(field.text.len(), ' ')]) {
            let text = if character == '\n' { ' ' } else { character }.to_string();
            let text = self.glyphs.sanitize_text(&text);
            if line.width + text.width() > self.width {
                lines.extend([take(&mut line), take(&mut carets)]);
            }
            let is_error = |span: &Range<_>| span.contains(&offset) || span.start == offset;
            if field.error_span.as_ref().is_some_and(is_error) {
                carets.pad_to(line.width);
                carets.push(&"^".repeat(text.width()), Tone::Error.to_bold());
            }
            let focus = match field.cursor {
                Some(cursor) if cursor == offset => Focus::Cursor,
                Some(_) if field.is_selected => Focus::Selected,
                _ => Focus::None,
            };
            line.push(&text, Style::default().with_focus(focus));
            if character == '\n' {
                lines.extend([take(&mut line), take(&mut carets)]);
            }
        }
        let mut preview = self.wrap_text(&field.preview);
        let preview_column = line.width.max(18) + 1;
        if let [only] = preview.as_slice()
            && carets.width == 0
            && preview_column + only.width <= self.width
        {
            line.append_at(preview_column, preview.remove(0));
        }
        lines.extend([line, carets]);
        lines.retain(|line| line.width > 0);
        lines.extend(preview);
        lines
    }
}
