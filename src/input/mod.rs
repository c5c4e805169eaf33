//! Parses values from text, in one of three modes.
//!
//! A typed value is parsed strictly ([`parse_value`], [`parse_answer`]): any unrecognized character
//! is an error. Working is split into labels and values ([`parse_statements`]). Program output is
//! searched ([`find_value_in_output`]). The last two share one scanner for lists of numbers, and one
//! routine that joins rows. Each mode rewrites each entry as an expression in the lesson language.

mod commas;
mod drawn_brackets;
mod entries;
mod entry_order;
mod label;
mod latex;
mod lists;
mod markup;
mod number_list;
mod outline;
mod output_search;
mod parsed_value;
mod rows;
mod statement;
mod token;

use std::ops::Range;

pub use label::{Label, LabelIndex, normalize_label};
pub use output_search::{
    OutputMatch, find_candidates, find_value_in_output, is_other_matrix_heading,
};
pub use parsed_value::{InputPrecision, ParsedValue};
pub use statement::{Statement, parse_labeled_statement, parse_statements};

use crate::expr::TextError;
use crate::math::{Number, Shape, Value};
use entries::split_entries;
use token::{Entry, Token};

pub const MAX_CHARACTERS: usize = 4000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{detail}")]
pub struct ParseError {
    pub detail: TextError,
    pub kind: ParseErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParseErrorKind {
    /// More input could still complete the value.
    Incomplete,
    TooManyEntries,
    Malformed,
}

type Result<T> = std::result::Result<T, ParseError>;

impl ParseError {
    /// Creates an `Incomplete` error that has no span, because it applies to the whole input.
    pub fn from_message(message: String) -> Self {
        Self {
            detail: TextError::new(0..0, message),
            kind: ParseErrorKind::Incomplete,
        }
    }
}

impl ParseErrorKind {
    fn fail_at<T>(self, span: Range<usize>, message: impl Into<String>) -> Result<T> {
        let (detail, kind) = (TextError::new(span, message.into()), self);
        Err(ParseError { detail, kind })
    }
}

fn fail_malformed<T>(span: Range<usize>, message: impl Into<String>) -> Result<T> {
    ParseErrorKind::Malformed.fail_at(span, message)
}

/// Parses typed `text` as a finite value of `shape`.
pub fn parse_value(text: &str, shape: Shape) -> Result<ParsedValue> {
    parse_strict(text, &[shape])?.require_finite()
}

/// Parses a typed answer in the shape of `expected`. A rotation may be 3×3 or 4×4, and a vector may
/// have homogeneous coordinates.
pub fn parse_answer(text: &str, expected: &Value<Number>) -> Result<ParsedValue> {
    let parse_homogeneous = || {
        (expected.shape() == Shape::Vector3).then_some(())?;
        parse_strict(text, &[Shape::Vector4])
            .ok()?
            .drop_homogeneous_entry()
    };
    parse_strict(text, &parsed_value::list_accepted_shapes(expected))
        .or_else(|error| parse_homogeneous().ok_or(error))?
        .resize_to(expected.shape())?
        .require_finite()
}

fn slice_text(text: &str, span: Range<usize>) -> &str {
    text.get(span).unwrap_or("")
}

/// Returns the normalized text of each entry if `text` has several, as in `-4/9 -7/9 -4/9`.
pub fn split_multiple_entries(text: &str) -> Option<Vec<String>> {
    let (tokens, _) = entry_order::strip_labels(&mut token::tokenize(text, 0)).ok()?;
    let entries = split_any_count(text, &tokens);
    let is_valid = entries.len() > 1 && entries.iter().all(|entry| !entry.is_nan);
    is_valid.then(|| entries.into_iter().map(|entry| entry.text).collect())
}

/// Splits `tokens` into any number of entries. Returns none if they do not parse.
fn split_any_count(text: &str, tokens: &[Token]) -> Vec<Entry> {
    // Only a vector may be written with i, j and k.
    let has_axis = tokens.iter().any(|token| token.as_axis().is_some());
    let shape = if has_axis {
        Shape::Vector3
    } else {
        Shape::Number
    };
    let merged = commas::merge_decimal_commas(tokens);
    let entries = split_entries(text, merged.as_deref().unwrap_or(tokens), shape, !has_axis);
    entries.unwrap_or_default()
}

/// Parses `text` as whichever of `shapes` matches. Error messages refer to `shapes[0]`.
fn parse_strict(text: &str, shapes: &[Shape]) -> Result<ParsedValue> {
    if text.chars().nth(MAX_CHARACTERS).is_some() {
        let message = format!("this input exceeds the limit of {MAX_CHARACTERS} characters");
        return fail_malformed(0..0, message);
    }
    let mut tokens = token::tokenize(text, 0);
    // Ignore `|` around a matrix. Around any other shape it denotes a norm, which is rejected.
    tokens.retain(|token| !shapes[0].is_matrix() || token.kind != token::TokenKind::Unknown('|'));
    let (tokens, order) = entry_order::strip_labels(&mut tokens)?;
    let (shape, entries) =
        commas::resolve_commas(&tokens, |tokens| split_to_shape(text, tokens, shapes))?;
    ParsedValue::new(shape, &entries, &order)
}

/// Splits at commas only, then also at spaces if the entry count matches none of `shapes`.
fn split_to_shape(text: &str, tokens: &[Token], shapes: &[Shape]) -> Result<(Shape, Vec<Entry>)> {
    let try_split = |split_at_spaces| {
        let entries = split_entries(text, tokens, shapes[0], split_at_spaces)?;
        let has_entry_count = |shape: &&Shape| shape.entry_count() == entries.len();
        match shapes.iter().find(has_entry_count) {
            Some(&shape) => Ok((shape, entries)),
            None => fail_entry_count(&entries, shapes),
        }
    };
    try_split(false).or_else(|_| try_split(shapes[0] != Shape::Number))
}

fn fail_entry_count<T>(entries: &[Entry], shapes: &[Shape]) -> Result<T> {
    let format_count = |count: usize| {
        let word = ["no", "one", "two", "three", "four"].get(count);
        word.map_or_else(|| count.to_string(), ToString::to_string)
    };
    let expected_count = shapes[0].entry_count();
    let (actual, expected) = (format_count(entries.len()), format_count(expected_count));
    let message = match (entries.len(), expected_count) {
        (0, _) => format!("nothing typed yet; {} is needed", shapes[0]),
        (1, _) => format!("one entry where {expected} are needed"),
        (_, 1) => format!("{actual} entries where one number is needed"),
        _ => format!("{actual} entries where {expected} are needed"),
    };
    let end = entries.last().map_or(0, |last| last.span.end);
    let extra = entries.get(expected_count);
    let span = extra.map_or(end, |extra| extra.span.start)..end;
    if shapes
        .iter()
        .any(|shape| entries.len() < shape.entry_count())
    {
        return ParseErrorKind::Incomplete.fail_at(span, message);
    }
    ParseErrorKind::TooManyEntries.fail_at(span, message)
}
