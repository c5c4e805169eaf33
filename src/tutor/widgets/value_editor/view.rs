//! Renders the value editor: its text field, below the grid of a matrix.

use super::ValueEditor;
use crate::input::ParsedValue;
use crate::math::{Cell, Shape};
use crate::render::{Block, ClickTarget, Span, Style, Text, Tone, worked_lines};
use crate::tutor::widgets::form::{TextField, render_preview};

/// Maximum characters displayed in a cell. The field below the grid displays the full text.
const MAX_CELL_CHARS: usize = 12;

/// The last graded value and its mismatched entries.
pub type GradedValue<'a> = (&'a ParsedValue, &'a [Cell]);

impl ValueEditor {
    pub fn render_blocks(
        &self,
        is_editable: bool,
        is_focused: bool,
        graded: Option<GradedValue>,
    ) -> Vec<Block> {
        let is_blank = self.form.fields.iter().all(TextField::is_blank);
        if is_blank && !is_editable {
            return Vec::new();
        }
        if !self.is_grid() {
            return vec![self.render_field("Your answer".into(), is_focused)];
        }
        if self.has_lines() {
            return vec![self.render_field("Your matrix".into(), is_focused)];
        }
        let mut blocks = vec![self.render_grid("", is_focused, graded)];
        if is_editable {
            let (index, size) = (self.form.focused_index(), self.get_row_count());
            let label = format!("Row {}, column {}", index / size + 1, index % size + 1);
            blocks.push(self.render_field(label, is_focused));
            let row = ["1", "0", "-0.5", "2/3"][..size].join(" ");
            let syntax =
                format!("Type a row, such as {row}, and press Enter. Or paste the matrix.");
            blocks.extend(is_blank.then(|| Block::with_tone(syntax, Tone::Muted)));
        }
        blocks
    }

    /// Renders the focused field, with a preview of how it is parsed.
    fn render_field(&self, label: String, is_focused: bool) -> Block {
        let field = self.get_focused_field();
        let preview = match self.split_focused_entries() {
            Some((_, entries)) if !field.text().ends_with('\n') => {
                let note = format!("{} entries, a cell each", entries.len());
                Ok(Text::with_style(note, Tone::Muted))
            }
            _ => render_preview(self.parse_row().map_or_else(|| self.parse_field(field), Ok)),
        };
        Block::Field(field.render_field(label.into(), is_focused, preview))
    }

    /// Renders the cells, each with its grade if it is unchanged since `graded`.
    pub fn render_grid(&self, title: &str, is_focused: bool, graded: Option<GradedValue>) -> Block {
        let render_cell = |index: usize, cell: Cell| {
            let field = &self.form.fields[index];
            let is_unchanged = |(parsed, _): &GradedValue| {
                let entry = field.parse_value(Shape::Number);
                entry.is_ok_and(|entry| *entry.value.as_scalar() == parsed.value[cell])
            };
            let (indicator, tone) = match graded.filter(is_unchanged) {
                Some((_, mismatches)) if mismatches.contains(&cell) => (" ✗", Tone::Error),
                Some(_) => (" ✓", Tone::Success),
                None if graded.is_some() => ("  ", Tone::Plain),
                None => ("", Tone::Plain),
            };
            let style = Style {
                click_target: index.try_into().ok().map(ClickTarget::Cell),
                ..tone.to_selectable(is_focused && index == self.form.focused_index())
            };
            Span::new(
                format!("{:>4}{indicator}", format_cell(field.text())),
                style,
            )
        };
        let grid = worked_lines::build_grid(title, self.expected.shape(), render_cell);
        Block::Grids(vec![grid])
    }
}

fn format_cell(text: &str) -> String {
    let text = text.replace('\n', " ");
    match text.chars().count() {
        0 => "____".into(),
        1..=MAX_CELL_CHARS => text,
        _ => format!("{text:.length$}…", length = MAX_CELL_CHARS - 1),
    }
}
