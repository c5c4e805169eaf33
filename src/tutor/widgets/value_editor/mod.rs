//! The editor for a value answer: one text field, or a grid of fields for a matrix.

mod view;

use tui_input::InputRequest;

use super::form::{Form, TextField, is_incomplete_input};
use crate::input::{self, ParseError, ParsedValue};
use crate::math::{Cell, Number, Scalar, Shape, Value};
use crate::tutor::{Action, Command, Commands};

pub struct ValueEditor {
    pub expected: Value<Number>,
    parent_value: Option<Value<Number>>,
    form: Form,
}

impl ValueEditor {
    pub fn new(expected: Value<Number>) -> Self {
        let field_count = if expected.shape().is_matrix() {
            expected.shape().entry_count()
        } else {
            1
        };
        Self {
            expected,
            parent_value: None,
            form: Form::new(vec![TextField::default(); field_count]),
        }
    }

    /// Creates an editor for one entry of `parent_value` that also accepts the complete value.
    pub fn from_parent_value(parent_value: Value<Number>) -> Self {
        Self {
            parent_value: Some(parent_value),
            ..Self::new(Value::identity(Shape::Number))
        }
    }

    fn parse_answer(&self, text: &str) -> Result<ParsedValue, ParseError> {
        let parse_as_parent = || input::parse_answer(text, self.parent_value.as_ref()?).ok();
        input::parse_answer(&self.drop_fourth_entry(text), &self.expected)
            .or_else(|error| parse_as_parent().ok_or(error))
    }

    /// Removes the final 0 or 1 of homogeneous coordinates, if a vector of three is expected.
    fn drop_fourth_entry(&self, text: &str) -> String {
        if self.expected.shape() == Shape::Vector3
            && input::parse_value(text, Shape::Vector3).is_err()
            && let Ok(parsed) = input::parse_value(text, Shape::Vector4)
            && [0, 1]
                .map(Number::from_i32)
                .contains(parsed.value.get_entry(3, 0))
        {
            return parsed.entries[..3].join(", ");
        }
        text.into()
    }

    /// Returns the text that `action` submits, if it may start with a label such as `u =`.
    pub fn get_labelled_text<'a>(&'a self, action: &'a Action) -> Option<&'a str> {
        let text = match action {
            Action::SubmitLine(line) => line,
            Action::Command(Command::Enter) => self.get_focused_field().text(),
            _ => return None,
        };
        text.contains(['=', '≈', ':']).then_some(text)
    }

    pub fn clear_draft(&mut self) {
        *self.form.get_focused_field_mut() = TextField::default();
    }

    fn get_focused_field(&self) -> &TextField {
        &self.form.fields[self.form.focused_index()]
    }

    pub fn is_grid(&self) -> bool {
        self.form.fields.len() > 1
    }

    fn get_row_count(&self) -> usize {
        self.expected.shape().row_count()
    }

    /// Formats the whole answer as text that [`Self::restore_answer`] can parse.
    pub fn format_answer(&self) -> String {
        if !self.is_grid() {
            return self.drop_fourth_entry(self.form.fields[0].text());
        }
        let normalize_entry = |field: &TextField| {
            field
                .parse_value(Shape::Number)
                .map_or_default(|parsed| parsed.entries.concat())
        };
        let rows = self.form.fields.chunks(self.get_row_count()).map(|row| {
            row.iter()
                .map(normalize_entry)
                .collect::<Vec<_>>()
                .join(", ")
        });
        rows.collect::<Vec<_>>().join("; ")
    }

    pub fn restore_answer(&mut self, text: &str) -> Result<ParsedValue, ParseError> {
        let parsed = input::parse_answer(text, &self.expected)?;
        let texts = if self.is_grid() {
            &parsed.entries[..]
        } else {
            &[text.to_owned()]
        };
        self.form = Form::new(texts.iter().map(|text| TextField::new(text)).collect());
        self.form.focus_field(0);
        Ok(parsed)
    }

    /// Copies the fields of `other`, if both editors have the same field count.
    pub fn copy_from(&mut self, other: &Self) {
        if other.form.fields.len() == self.form.fields.len() {
            self.form = other.form.clone();
        }
    }

    /// Replaces the text of `cells` in a grid, and focuses the first blank cell.
    pub fn replace_cells(&mut self, cells: &[(Cell, String)]) {
        for (cell, text) in cells {
            self.form.fields[self.expected.shape().get_flat_index(*cell)] = TextField::new(text);
        }
        self.select_first_mismatch(&[]);
    }

    /// Focuses the first cell in `mismatches`, or else the first blank cell or cell 0, and selects
    /// its text for overwriting.
    pub fn select_first_mismatch(&mut self, mismatches: &[Cell]) {
        let index = match mismatches.first() {
            Some(&cell) => Some(self.expected.shape().get_flat_index(cell)),
            None => self.form.fields.iter().position(TextField::is_blank),
        };
        self.form.focus_field(index.unwrap_or(0));
    }

    pub fn add_commands(&self, submit_label: &'static str, commands: &mut Commands) {
        let focused_index = self.form.focused_index();
        commands.add(
            Command::Enter,
            if self.expects_more_lines() {
                "next row"
            } else if self.find_next_blank().is_some() && !self.has_lines() {
                "next cell"
            } else {
                submit_label
            },
        );
        if self.is_grid() {
            commands.add_if(focused_index >= self.get_row_count(), Command::Up, "move");
            commands.add_if(
                focused_index + self.get_row_count() < self.form.fields.len(),
                Command::Down,
                "move",
            );
            commands.add(Command::FocusCell(0), "");
            commands.add(Command::NextField, "");
            commands.add(Command::PreviousField, "");
        }
    }

    /// Returns the parsed value if `action` submits a valid answer.
    pub fn handle_action(&mut self, action: &Action) -> Option<ParsedValue> {
        let focused_index = self.form.focused_index();
        match action {
            Action::Edit(request)
                if self.is_grid() && self.form.get_focused_field_mut().is_at_edge(*request) =>
            {
                self.form
                    .cycle_focus(*request == InputRequest::GoToNextChar, 0);
            }
            Action::Edit(request) => self.form.get_focused_field_mut().apply_edit(*request),
            Action::Paste(text) => {
                self.form.get_focused_field_mut().insert_text(text.trim());
                self.distribute_entries();
            }
            Action::SubmitLine(line) if self.is_grid() => return self.append_matrix_line(line),
            Action::SubmitLine(line) => {
                *self.form.get_focused_field_mut() = TextField::new(line);
                return self.handle_enter();
            }
            Action::Command(Command::Enter) if self.expects_more_lines() => {
                self.form.get_focused_field_mut().insert_text("\n");
            }
            Action::Command(Command::Enter) => return self.handle_enter(),
            Action::Command(command) => {
                self.distribute_entries();
                match command {
                    Command::NextField => self.form.cycle_focus(true, 0),
                    Command::PreviousField => self.form.cycle_focus(false, 0),
                    Command::FocusCell(index) => self.form.focus_field(*index),
                    Command::Up => self
                        .form
                        .focus_field(focused_index.saturating_sub(self.get_row_count())),
                    Command::Down => self.form.focus_field(focused_index + self.get_row_count()),
                    _ => {}
                }
            }
        }
        None
    }

    /// Whether the first cell holds the lines of a matrix, which are not yet divided into cells.
    fn has_lines(&self) -> bool {
        self.is_grid()
            && self.form.focused_index() == 0
            && self.form.fields[0].text().contains('\n')
            && self.form.fields[1..].iter().all(TextField::is_blank)
    }

    fn expects_more_lines(&self) -> bool {
        self.has_lines() && is_incomplete_input(&self.parse_answer(self.form.fields[0].text()))
    }

    /// Appends `line` to the first cell, until the accumulated lines parse as a matrix.
    fn append_matrix_line(&mut self, line: &str) -> Option<ParsedValue> {
        let mut accumulated = if self.has_lines() {
            self.form.fields[0].clone()
        } else {
            TextField::default()
        };
        accumulated.add_line(line, |text| input::parse_answer(text, &self.expected));
        *self = Self::new(self.expected.clone());
        let parsed = input::parse_answer(accumulated.text(), &self.expected);
        if !is_incomplete_input(&parsed) {
            accumulated.mark_submitted();
        }
        *self.form.get_focused_field_mut() = accumulated;
        parsed.ok().inspect(|_| self.distribute_entries())
    }

    fn handle_enter(&mut self) -> Option<ParsedValue> {
        self.distribute_entries();
        let is_invalid = |index: &usize| {
            let field = &self.form.fields[*index];
            !(self.is_grid() && field.is_blank()) && self.parse_field(field).is_err()
        };
        let focused_index = self.form.focused_index();
        let blank_index = self.find_next_blank();
        if let Some(index) = std::iter::once(focused_index)
            .chain((0..self.form.fields.len()).filter(|_| blank_index.is_none()))
            .find(is_invalid)
        {
            // Focusing selects the text, so that the next row replaces a refused one.
            if index != focused_index || self.is_grid() && !self.has_lines() {
                self.form.focus_field(index);
            }
        } else if let Some(index) = blank_index {
            self.form.focus_field(index);
            return None;
        } else if !self.form.get_focused_field_mut().is_blank() {
            return self.parse_answer(&self.format_answer()).ok();
        }
        self.form.get_focused_field_mut().mark_submitted();
        None
    }

    fn find_next_blank(&self) -> Option<usize> {
        let field_count = self.form.fields.len();
        (1..field_count)
            .map(|offset| (self.form.focused_index() + offset) % field_count)
            .find(|&index| self.form.fields[index].is_blank())
    }

    /// If the focused cell holds several entries, returns their start index and texts. They must be
    /// a whole matrix, a whole row, or fit in the rest of the row.
    fn split_focused_entries(&self) -> Option<(usize, Vec<String>)> {
        let (index, field) = (self.form.focused_index(), self.get_focused_field());
        if !self.is_grid() || field.parse_value(Shape::Number).is_ok() {
            return None;
        }
        let column = index % self.get_row_count();
        if let Ok(matrix) = input::parse_answer(field.text(), &self.expected) {
            Some((0, matrix.entries))
        } else if let Some(row) = self.parse_row() {
            Some((index - column, row.entries))
        } else {
            let entries = input::split_multiple_entries(field.text())?;
            (column + entries.len() <= self.get_row_count()).then_some((index, entries))
        }
    }

    /// Parses the focused cell as a whole row.
    fn parse_row(&self) -> Option<ParsedValue> {
        let shape = Shape::from_vector_size(self.get_row_count()).filter(|_| self.is_grid())?;
        input::parse_value(self.get_focused_field().text(), shape).ok()
    }

    fn distribute_entries(&mut self) {
        if let Some((start, entries)) = self.split_focused_entries() {
            *self.form.get_focused_field_mut() = TextField::default();
            for (field, entry) in self.form.fields[start..].iter_mut().zip(&entries) {
                *field = TextField::new(entry);
            }
            self.form.focus_field(start + entries.len() - 1);
        }
    }

    /// Parses `field` as one entry in a grid, but as the whole value if it has more than two
    /// tokens.
    fn parse_field(&self, field: &TextField) -> Result<ParsedValue, ParseError> {
        let entry = field.parse_value(Shape::Number);
        let tokens = field.text().split([' ', ',', ';', '\n']);
        let is_list = entry.is_err() && tokens.filter(|token| !token.is_empty()).count() > 2;
        if self.is_grid() && !is_list {
            entry
        } else {
            self.parse_answer(field.text())
        }
    }
}
