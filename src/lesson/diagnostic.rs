//! Diagnostics for a lesson file, rendered with their location and a source excerpt.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::Span;
use crate::expr::Message;

#[derive(Debug, Default)]
pub struct Source {
    /// The file's path, as the user specified it.
    pub name: String,
    pub text: String,
}

impl Source {
    /// Converts every line ending in `text` to LF, because TOML keeps CRLF in multi-line strings.
    pub fn new(name: &str, text: &str) -> Self {
        let (name, mut text) = (name.to_owned(), text.to_owned());
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self { name, text }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    /// An error that does not prevent the lesson from opening.
    Error,
    Fatal,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    pub message: Message,
}

/// An entry of `allow`: the name of a warning that `check` omits.
#[derive(Clone, Debug)]
pub struct AllowedWarning {
    pub name: String,
    pub span: Span,
}

impl Diagnostic {
    pub fn new(severity: Severity, span: &Span, message: impl Into<Message>) -> Self {
        Self {
            severity,
            span: span.clone(),
            message: message.into(),
        }
    }

    pub fn is_fatal(&self) -> bool {
        self.severity == Severity::Fatal
    }

    pub fn is_warning(&self) -> bool {
        self.severity == Severity::Warning
    }

    pub fn render(&self, source: &Source) -> String {
        let text = &source.text;
        let (before, after) = text.split_at(text.floor_char_boundary(self.span.start));
        let line_prefix = before.rsplit('\n').next().unwrap_or("");
        let line_suffix = after.split('\n').next().unwrap_or("");
        let highlight =
            line_prefix.len()..line_prefix.len() + line_suffix.floor_char_boundary(self.span.len());

        let excerpt = Snippet::source(format!("{line_prefix}{line_suffix}\n"))
            .path(&source.name)
            .line_start(1 + before.matches('\n').count())
            .annotation(AnnotationKind::Primary.span(highlight));
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error | Severity::Fatal => Level::ERROR,
        };
        let title = level.primary_title(&self.message.description);
        let mut group = title.element(excerpt);
        if let Some(help) = &self.message.help {
            group = group.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[group])
    }
}
