//! Editable text fields, and a form of fields with one focused.

use std::cell::RefCell;

use tui_input::{Input, InputRequest};

use crate::expr::TextError;
use crate::input::{self, ParseError, ParseErrorKind, ParsedValue};
use crate::math::Shape;
use crate::render::{Field, Join, Text, Tone, select_equals_sign};

#[derive(Clone, Debug, Default)]
pub struct TextField {
    input: Input,
    /// The next character typed replaces the text.
    is_selected: bool,
    /// After submission, a parse error is displayed as an error rather than as incomplete input.
    is_submitted: bool,
    /// Caches the last parse: a keystroke parses the text several times, and rarely changes it.
    parse_cache: RefCell<Option<Box<CachedParse>>>,
}

type CachedParse = (Shape, Result<ParsedValue, ParseError>);

impl TextField {
    pub fn new(text: &str) -> Self {
        // Keep one character beyond the limit, so that the parser reports the excess.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let input = Input::new(text.chars().take(input::MAX_CHARACTERS + 1).collect());
        Self {
            input,
            ..Self::default()
        }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn parse_value(&self, shape: Shape) -> Result<ParsedValue, ParseError> {
        let mut cache = self.parse_cache.borrow_mut();
        cache.take_if(|cache| cache.0 != shape);
        let parse = || Box::new((shape, input::parse_value(self.text(), shape)));
        cache.get_or_insert_with(parse).1.clone()
    }

    pub fn is_blank(&self) -> bool {
        self.text().trim().is_empty()
    }

    pub fn select_all(&mut self) {
        self.input.handle(InputRequest::GoToEnd);
        self.is_selected = true;
    }

    pub fn mark_submitted(&mut self) {
        self.is_submitted = true;
    }

    /// Whether `request` would move the cursor past the start or end of the text.
    pub fn is_at_edge(&self, request: InputRequest) -> bool {
        match request {
            InputRequest::GoToPrevChar => self.is_selected || self.get_cursor_byte_offset() == 0,
            InputRequest::GoToNextChar => self.get_cursor_byte_offset() == self.text().len(),
            _ => false,
        }
    }

    pub fn apply_edit(&mut self, request: InputRequest) {
        if let InputRequest::InsertChar(character) = request {
            self.insert_text(character.encode_utf8(&mut [0; 4]));
        } else {
            self.input.handle(request);
            self.parse_cache.take();
            (self.is_selected, self.is_submitted) = (false, false);
        }
    }

    pub fn insert_text(&mut self, text: &str) {
        let (before, after) = if self.is_selected {
            ("", "")
        } else {
            self.text().split_at(self.get_cursor_byte_offset())
        };
        let cursor = Self::new(&format!("{before}{text}")).input.cursor();
        *self = Self::new(&format!("{before}{text}{after}"));
        self.input.handle(InputRequest::SetCursor(cursor));
    }

    /// Appends `line` if the text is incomplete and `line` does not parse alone; otherwise replaces
    /// the text.
    pub fn add_line(
        &mut self,
        line: &str,
        parse: impl Fn(&str) -> Result<ParsedValue, ParseError>,
    ) {
        let is_continuation = !self.is_selected
            && is_incomplete_input(&parse(self.text()))
            && !self.is_blank()
            && parse(line).is_err();
        let prefix = if is_continuation { self.text() } else { "" };
        *self = Self::new(&format!("{prefix}{line}\n"));
    }

    /// Renders the field with `preview` beside it, or with the error that `preview` holds.
    pub fn render_field(
        &self,
        label: Text,
        is_focused: bool,
        preview: Result<Text, TextError>,
    ) -> Field {
        let (preview, error_span) = match preview {
            Ok(preview) => (preview, None),
            Err(_) if self.is_blank() && !self.is_submitted => (Text::default(), None),
            Err(error) if self.is_submitted || !is_focused => (
                Text::with_style(error.to_string(), Tone::Error),
                Some(error.span),
            ),
            Err(error) => (Text::with_style(error.to_string(), Tone::Muted), None),
        };
        let prompt_style = if is_focused {
            Tone::Plain.to_bold()
        } else {
            Tone::Muted.into()
        };
        Field {
            label: label.append(Text::with_style(" › ", prompt_style)),
            text: self.text().into(),
            cursor: is_focused.then(|| self.get_cursor_byte_offset()),
            is_selected: self.is_selected,
            error_span,
            preview,
        }
    }

    fn get_cursor_byte_offset(&self) -> usize {
        let characters = self.text().chars().take(self.input.cursor());
        characters.map(char::len_utf8).sum()
    }
}

pub fn is_incomplete_input(parsed: &Result<ParsedValue, ParseError>) -> bool {
    matches!(parsed, Err(error) if error.kind == ParseErrorKind::Incomplete)
}

/// Renders the value in `parsed`, so that the student can see how the input was interpreted.
pub fn render_preview(parsed: Result<ParsedValue, ParseError>) -> Result<Text, TextError> {
    let value = parsed.map_err(|error| error.detail)?.value;
    let render_side = |form| Text::from(format!("{} ", select_equals_sign(&form))).append(form);
    let sides = value.format_with_decimals().into_iter().map(render_side);
    let text = sides.join_with(" ");
    Ok(text.map_styles(|style| style.tone = Tone::Muted))
}

/// A non-empty list of text fields, one of which is focused.
#[derive(Clone, Debug)]
pub struct Form {
    pub fields: Vec<TextField>,
    focused_index: usize,
}

impl Form {
    pub fn new(fields: Vec<TextField>) -> Self {
        Self {
            fields,
            focused_index: 0,
        }
    }

    pub fn focused_index(&self) -> usize {
        self.focused_index
    }

    pub fn get_focused_field_mut(&mut self) -> &mut TextField {
        &mut self.fields[self.focused_index]
    }

    pub fn focus_field(&mut self, index: usize) {
        self.focused_index = index % self.fields.len();
        self.get_focused_field_mut().select_all();
    }

    /// Focuses the next or previous field, wrapping around within `first_index..`.
    pub fn cycle_focus(&mut self, is_forward: bool, first_index: usize) {
        let field_count = self.fields.len() - first_index;
        let step = if is_forward { 1 } else { field_count - 1 };
        self.focus_field(first_index + (self.focused_index - first_index + step) % field_count);
    }
}
