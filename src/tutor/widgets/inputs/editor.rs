//! Key handling, line-mode input and rendering for the input editor.

use super::{EditState, InputEditor, State};
use crate::derivation::Convention;
use crate::input::ParsedValue;
use crate::math::Shape;
use crate::render::{Block, Text, Tone};
use crate::tutor::widgets::form::{TextField, render_preview};
use crate::tutor::{Action, Command, Commands};

impl InputEditor {
    fn find_first_field(&self, with_camera: bool) -> Option<usize> {
        self.editable_symbols.iter().position(|symbol| {
            !self.hidden_symbols.contains(symbol)
                && (with_camera || !self.get_symbol_table().is_camera_symbol(*symbol))
        })
    }

    /// Returns the indices in `editable_symbols` of the visible fields.
    fn list_visible_fields(&self) -> Vec<usize> {
        (self.get_first_visible_index()..self.editable_symbols.len())
            .filter(|&index| !self.hidden_symbols.contains(&self.editable_symbols[index]))
            .collect()
    }

    fn find_next_field(&self) -> Option<usize> {
        let mut fields = self.list_visible_fields().into_iter();
        fields.find(|&index| index > self.form.focused_index())
    }

    /// Focuses the field after the focused one in `order`, wrapping around.
    fn focus_successor(&mut self, mut order: impl Iterator<Item = usize> + Clone) {
        let focused_index = self.form.focused_index();
        let mut rest = order.clone().skip_while(|&index| index != focused_index);
        if let Some(index) = rest.nth(1).or_else(|| order.next()) {
            self.form.focus_field(index);
        }
    }

    /// Adds the command that opens the editor, if any symbol is editable.
    pub fn add_commands(&self, with_camera: bool, commands: &mut Commands) {
        if let Some(first_index) = self.find_first_field(with_camera) {
            let symbol = self.editable_symbols[first_index];
            let is_camera = self.get_symbol_table().is_camera_symbol(symbol);
            let hint = if is_camera {
                "edit camera"
            } else {
                "edit values"
            };
            commands.add(Command::EditCamera, hint);
        }
    }

    pub fn open_editor(&mut self, with_camera: bool) {
        if let Some(first_index) = self.find_first_field(with_camera) {
            self.state = State::Open(first_index, EditState::Unmodified);
            self.form.focus_field(first_index);
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.state, State::Open(..))
    }

    /// Returns the instruction that is shown above the open fields.
    pub fn get_prompt(&self) -> &'static str {
        match self.state {
            State::Open(_, EditState::InProgress) => {
                "Press Enter after each line, even an unchanged one."
            }
            _ => "Type your own numbers, or press Enter to keep these.",
        }
    }

    /// Returns the index in `editable_symbols` of the first visible field.
    fn get_first_visible_index(&self) -> usize {
        match self.state {
            State::Open(first_index, _) => first_index,
            _ => 0,
        }
    }

    fn set_edit_state(&mut self, edit_state: EditState) {
        self.state = State::Open(self.get_first_visible_index(), edit_state);
    }

    fn close_editor(&mut self) {
        self.state = match self.state {
            State::Open(_, EditState::InProgress | EditState::Complete) => State::Changed,
            _ => State::Closed,
        };
    }

    fn should_enter_advance(&self) -> bool {
        matches!(self.state, State::Open(_, EditState::InProgress))
            && self.find_next_field().is_some()
            && self.parse_field(self.form.focused_index()).is_ok()
    }

    pub fn list_commands(&self) -> Commands {
        let (mut commands, should_advance) = (Commands::default(), self.should_enter_advance());
        let enter_hint = match self.state {
            _ if should_advance => "next field",
            State::Open(_, EditState::Unmodified) => "keep these",
            _ if self.parse_field(self.form.focused_index()).is_err() => "check",
            _ => "accept",
        };
        commands.add(Command::Enter, enter_hint);
        if self.list_visible_fields().len() > 1 {
            let hint = if should_advance { "" } else { "next field" };
            commands.add(Command::NextField, hint);
            commands.add(Command::PreviousField, "");
        }
        let is_selectable = self.conventions.is_some();
        commands.add_if(is_selectable, Command::NextConvention, "notation");
        commands.add(Command::Back, "close");
        commands
    }

    pub fn handle_action(&mut self, action: &Action) {
        let fields = self.list_visible_fields().into_iter();
        match action {
            Action::Command(Command::NextField) => self.focus_successor(fields),
            Action::Command(Command::PreviousField) => self.focus_successor(fields.rev()),
            Action::Command(Command::Enter) if self.should_enter_advance() => {
                self.focus_successor(fields);
            }
            Action::Command(Command::Enter) => self.submit_form(),
            Action::Command(Command::NextConvention) => {
                if let Some((registry, current)) =
                    self.conventions.as_ref().zip(self.get_convention())
                {
                    self.select_convention(&registry.get_next(current).clone());
                }
            }
            Action::Command(_) => self.close_editor(),
            Action::Edit(request) => {
                self.set_edit_state(EditState::InProgress);
                self.form.get_focused_field_mut().apply_edit(*request);
                self.apply_inputs();
            }
            Action::Paste(text) => {
                self.form.get_focused_field_mut().insert_text(text.trim());
                self.set_edit_state(EditState::InProgress);
                if self.distribute_camera_entries() {
                    self.set_edit_state(EditState::Complete);
                }
                self.apply_inputs();
            }
            Action::SubmitLine(line) => self.handle_line(line.trim()),
        }
    }

    fn select_convention(&mut self, convention: &Convention) {
        self.set_convention(convention);
        if matches!(self.state, State::Open(_, EditState::Unmodified)) {
            self.set_edit_state(EditState::Complete);
        }
    }

    /// Selects the convention that `line` names. Otherwise sets the field that `line` labels, or
    /// the focused field, and advances.
    fn handle_line(&mut self, line: &str) {
        if let Some(registry) = self.conventions.clone()
            && let Some(convention) = registry.find_convention(line)
        {
            return self.select_convention(convention);
        }
        if line.is_empty() {
            return self.submit_form();
        }
        let (label, value) = super::split_field_label(line).unwrap_or_default();
        let is_labeled_field = |index: &usize| {
            let field = self.get_definition(*index);
            field.name.eq_ignore_ascii_case(&label) || field.label.eq_ignore_ascii_case(&label)
        };
        let has_center = self.is_center_field(1) && self.get_first_visible_index() == 0;
        let mut fields = self.list_visible_fields().into_iter();
        let (index, text) = match fields.find(is_labeled_field) {
            Some(index) => (index, value.as_str()),
            None if has_center && super::is_gaze_label(&label) => (1, line),
            None => (self.form.focused_index(), line),
        };
        self.set_edit_state(EditState::Complete);
        self.form.focus_field(index);
        *self.form.get_focused_field_mut() = TextField::new(text);
        self.form.get_focused_field_mut().mark_submitted();
        let is_whole_camera = self.distribute_camera_entries();
        match self.find_next_field().filter(|_| !is_whole_camera) {
            None => self.submit_form(),
            Some(next_index) if self.parse_field(index).is_ok() => {
                self.form.focus_field(next_index);
                self.apply_inputs();
            }
            Some(_) => {}
        }
    }

    fn submit_form(&mut self) {
        self.distribute_camera_entries();
        if self.apply_inputs() {
            self.close_editor();
        } else if let Some(index) =
            (0..self.editable_symbols.len()).find(|&index| self.parse_field(index).is_err())
        {
            self.form.fields[index].mark_submitted();
            if index != self.form.focused_index() && self.list_visible_fields().contains(&index) {
                self.form.focus_field(index);
            }
        }
    }

    /// Parses gluLookAt's nine numbers from the field at `index`, if that is a camera field.
    fn parse_whole_camera(&self, index: usize) -> Option<ParsedValue> {
        let parsed = self.form.fields[index].parse_value(Shape::Matrix3).ok();
        parsed.filter(|_| self.has_editable_camera() && index < 3)
    }

    /// Distributes gluLookAt's nine numbers from the focused field to the three camera fields.
    /// Returns `false` if that does not apply.
    fn distribute_camera_entries(&mut self) -> bool {
        let Some(parsed) = self.parse_whole_camera(self.form.focused_index()) else {
            return false;
        };
        for (field, entries) in self.form.fields.iter_mut().zip(parsed.entries.chunks(3)) {
            *field = TextField::new(&entries.join(", "));
        }
        true
    }

    /// Renders the gaze syntax hint while center is focused, and otherwise the convention.
    fn render_note(&self) -> Option<Block> {
        let note = if self.is_center_field(self.form.focused_index()) && self.is_open() {
            "Given a direction instead? Type gaze and then its three numbers.".into()
        } else {
            let convention = self.get_convention()?;
            (self.is_open() || !convention.is_default()).then_some(())?;
            format!("Notation: {}, as in {}", convention.id, convention.title)
        };
        let note = Text::with_style(note, Tone::Muted);
        Some(Block::Item(Text::default(), note))
    }

    pub fn render_blocks(&self) -> Vec<Block> {
        let fields = self.list_visible_fields();
        let get_label = |index: usize| &self.get_definition(index).label;
        let widths = fields.iter().map(|&index| get_label(index).chars().count());
        let label_width = widths.max().unwrap_or(0);
        let render_field = |index: usize| {
            let is_focused = index == self.form.focused_index();
            let style = if is_focused {
                Tone::Plain.to_bold()
            } else {
                Tone::Plain.into()
            };
            let label = Text::with_style(format!("{:label_width$}", get_label(index)), style);
            let preview = match self.parse_whole_camera(index) {
                Some(_) => Ok(Text::with_style("eye, center and up", Tone::Muted)),
                None => render_preview(self.parse_field(index)),
            };
            let has_cursor = is_focused && self.is_open();
            Block::Field(self.form.fields[index].render_field(label, has_cursor, preview))
        };
        let mut blocks: Vec<_> = fields.into_iter().map(render_field).collect();
        blocks.extend(self.render_note());
        if let Some(error) = &self.validation_error {
            let error = Text::with_style(error, Tone::Notice);
            let note = " The last camera that worked is still in use.";
            let note = Text::with_style(note, Tone::Muted);
            blocks.push(Block::Paragraph(error.append(note)));
        }
        blocks
    }
}
