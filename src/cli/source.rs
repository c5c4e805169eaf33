//! Reads the text that a command examines, and formats its parse errors.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use super::{CliError, create_layout};
use crate::input::{self, ParseError};
use crate::render::{Block, Field};
use crate::storage::decode_lossy;

const MAX_INPUT_BYTES: u64 = 64 << 20;

/// Returns the name and the text of `file`, or of stdin. A terminal is prompted for `subject`.
pub fn read_input(file: Option<&Path>, subject: &str) -> Result<(String, String), CliError> {
    let (source, text) = if let Some(path) = file.filter(|path| *path != Path::new("-")) {
        let text = File::open(path).and_then(read_program_output);
        let text = text.map_err(CliError::with_path(path))?;
        (path.display().to_string(), text)
    } else {
        if io::stdin().is_terminal() {
            let keys = "Enter and Ctrl-D (Ctrl-Z on Windows)";
            let prompt = format!("Paste {subject}, then end the input with {keys}.");
            writeln!(io::stderr(), "{prompt}")?;
        }
        ("standard input".into(), read_program_output(io::stdin())?)
    };
    if text.trim().is_empty() {
        let help = "If it comes from your program, that printed nothing: run it alone to see why";
        return Err(format!("{source} is empty. {help}").into());
    }
    Ok((source, text))
}

/// Reads and decodes a program's output, replacing invalid UTF-8. Fails above `MAX_INPUT_BYTES`.
fn read_program_output(reader: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if reader.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_INPUT_BYTES {
        let limit = MAX_INPUT_BYTES >> 20;
        return Err(io::Error::other(format!(
            "the output exceeds the limit of {limit} MiB; pipe it through `head` or `tail`"
        )));
    }
    Ok(decode_lossy(&bytes))
}

/// Formats a parse error with an excerpt of `text`, and carets under the error span.
pub fn format_parse_failure(source: &str, text: &str, error: ParseError) -> CliError {
    let is_short = text.len() <= input::MAX_CHARACTERS && text.lines().count() <= 20;
    let displayed_text = if is_short { text.trim_end() } else { "" };
    let field = Field {
        label: "  ".into(),
        text: displayed_text.replace('\r', " "),
        error_span: Some(error.detail.span).filter(|span| span.end > 0),
        ..Field::default()
    };
    let excerpt = create_layout(false).format_plain_text(&[Block::Field(field)]);
    format!("{source}: {}\n{}", error.detail.message, excerpt.trim_end()).into()
}
