//! Error messages for source text, with optional help and a span.

use std::fmt;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub description: String,
    pub help: Option<String>,
}

impl Message {
    pub fn new(description: impl fmt::Display, help: impl fmt::Display) -> Self {
        let (description, help) = (description.to_string(), Some(help.to_string()));
        Self { description, help }
    }
}

impl From<String> for Message {
    fn from(description: String) -> Self {
        Self {
            description,
            help: None,
        }
    }
}

impl From<&str> for Message {
    fn from(description: &str) -> Self {
        description.to_owned().into()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.description)?;
        self.help
            .iter()
            .try_for_each(|help| write!(formatter, "; {help}"))
    }
}

/// An error `message`, and the byte `span` of the source text that it refers to.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct TextError {
    pub message: Message,
    pub span: Range<usize>,
}

impl TextError {
    pub fn new(span: Range<usize>, message: impl Into<Message>) -> Self {
        let message = message.into();
        Self { message, span }
    }
}
