//! Splits an expression into tokens.

use std::ops::Range;

use super::{Message, TextError};
use crate::math::Number;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Number(Number),
    Identifier(&'a str),
    Punctuation(&'a str),
    End,
}

/// The help for each notation of a transpose that the language lacks, such as `M^T` and `M'`.
pub const TRANSPOSE_HELP: &str = "for a transpose write transpose(…)";

const PUNCTUATION: [&str; 16] = [
    "==", "°", "<=", ">=", "<", ">", "+", "-", "*", "/", "^", "√", "(", ")", ",", ".",
];

pub fn tokenize(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, TextError> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (length, token) = if let length @ 1.. = scan_number_length(rest) {
            let number = Number::from_decimal(rest.split_at(length).0)
                .ok_or_else(|| TextError::new(start..start + length, format_limit_error()))?;
            (length, Token::Number(number))
        } else if is_identifier_char(first) && !first.is_numeric() {
            let length = rest.find(|c| !is_identifier_char(c));
            let identifier = rest.split_at(length.unwrap_or(rest.len())).0;
            (identifier.len(), Token::Identifier(identifier))
        } else if first == '−' {
            (first.len_utf8(), Token::Punctuation("-"))
        } else if let Some(mark) = PUNCTUATION.iter().find(|mark| rest.starts_with(**mark)) {
            (mark.len(), Token::Punctuation(mark))
        } else {
            let span = start..start + first.len_utf8();
            return Err(TextError::new(span, describe_unexpected_char(first)));
        };
        tokens.push((token, start..start + length));
        rest = rest.split_at(length).1.trim_start();
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}

/// Unicode classifies the transpose sign `ᵀ` as a letter.
fn is_identifier_char(character: char) -> bool {
    character.is_alphanumeric() && character != 'ᵀ' || character == '_'
}

/// Returns the byte length of the `12`, `2.`, `.5` or `3e-2` at the start of `text`, or 0.
pub fn scan_number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let digits_end = |start: usize| {
        let rest = bytes.iter().skip(start);
        start + rest.take_while(|byte| byte.is_ascii_digit()).count()
    };
    let integer_end = digits_end(0);
    let mantissa_end = if bytes.get(integer_end) == Some(&b'.') {
        digits_end(integer_end + 1)
    } else {
        integer_end
    };
    if integer_end == 0 && mantissa_end < 2 {
        return 0;
    }
    let exponent_start =
        mantissa_end + 1 + usize::from(matches!(bytes.get(mantissa_end + 1), Some(b'+' | b'-')));
    match digits_end(exponent_start) {
        end if end > exponent_start && matches!(bytes.get(mantissa_end), Some(b'e' | b'E')) => end,
        _ => mantissa_end,
    }
}

fn format_limit_error() -> String {
    let (digits, exponent) = (Number::MAX_DIGITS, Number::MAX_EXPONENT);
    format!("this number is past the limit of {digits} digits and an exponent of ±{exponent}")
}

fn describe_unexpected_char(character: char) -> Message {
    let help = match character {
        '×' => "write cross(a, b) or a * b",
        '·' => "write dot(a, b) or a * b",
        '|' => "write norm(a) or abs(x)",
        '[' | ']' => "write a vector as (1, 2, 3) and a matrix as rows(…)",
        '!' => "for \"not equal\" write not a == b",
        '=' => "compare with == < <= > >=",
        '&' => "join conditions with `and`",
        ';' => "separate entries with commas, and write decimals with a point",
        '–' | '—' => "write the minus sign as -",
        '\'' | '′' | 'ᵀ' | '⊤' => TRANSPOSE_HELP,
        '⊗' => "write outer(a, b)",
        _ => "remove it",
    };
    let escaped = character.escape_debug();
    Message::new(format!("`{escaped}` has no meaning in an expression"), help)
}
