//! Restricts text to the characters that are safe to write to the terminal.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyphs {
    Unicode,
    Ascii,
}

impl Glyphs {
    /// Escapes control characters in `text` and, for `Ascii`, transliterates non-ASCII characters.
    pub fn sanitize_text(self, text: &str) -> Cow<'_, str> {
        let is_allowed = |c: char| !needs_escaping(c) && (self == Self::Unicode || c.is_ascii());
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || text.chars().all(is_allowed) {
            return text.into();
        }
        let mut output = String::with_capacity(text.len());
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                _ if is_allowed(character) => output.push(character),
                '\t' => output.push(' '),
                _ if needs_escaping(character) => output.extend(character.escape_default()),
                '√' if characters.peek().is_some_and(char::is_ascii_digit) => {
                    let digits = std::iter::from_fn(|| characters.next_if(char::is_ascii_digit));
                    output.extend("sqrt(".chars().chain(digits).chain([')']));
                }
                // A `·` before a space is the dot product, and a final one is a placeholder.
                '·' if characters.peek().is_none_or(|next| *next == ' ') => output.push('.'),
                _ => output.push_str(transliterate_char(character)),
            }
        }
        output.into()
    }

    /// Like [`Self::sanitize_text`], for a part of running text, in which a final `·` is a product.
    pub fn sanitize_fragment(self, text: &str) -> Cow<'_, str> {
        match text.strip_suffix('·') {
            Some(factor) if self == Self::Ascii => self.sanitize_text(factor) + "*",
            _ => self.sanitize_text(text),
        }
    }
}

/// Whether `character` is a control character other than a newline, or a bidirectional override.
fn needs_escaping(character: char) -> bool {
    character.is_control() && character != '\n'
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn transliterate_char(character: char) -> &'static str {
    match character {
        '√' => "sqrt",
        '·' | '●' | '•' => "*",
        '≈' => "~",
        '≠' => "!=",
        '²' => "^2",
        'ᵀ' => "^T",
        '°' => " deg",
        'π' => "pi",
        'θ' => "theta",
        '○' => "o",
        '─' => "-",
        '✓' => "+",
        '✗' => "x",
        '›' => ">",
        '↑' => "^",
        '↓' => "v",
        '←' => "<-",
        '→' => "->",
        '⎡' | '⎢' | '⎣' => "[",
        '⎤' | '⎥' | '⎦' => "]",
        _ => deunicode::deunicode_char(character).unwrap_or("?"),
    }
}
