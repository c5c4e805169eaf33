//! Tokenizes numeric input written in ASCII, Unicode or LaTeX.

use std::ops::Range;

use TokenKind::{
    Close, Comma, Function, Group, LabelEnd, Newline, NotANumber, Number, Open, Operator, Root,
    Semicolon, Space, Unit, Unknown, Word,
};

use super::latex::parse_command;
use super::slice_text;
use crate::expr::scan_number_length;

#[derive(Clone, Debug, PartialEq)]
pub enum TokenKind {
    Number(String),
    NotANumber,
    /// A lowercase identifier.
    Word(String),
    Operator(char),
    Root,
    /// `sin`, `cos` or `tan`.
    Function(String),
    /// An angle unit, in the syntax of the lesson language.
    Unit(&'static str),
    Open(char),
    Close,
    /// A bracketed group: its opening character and its parsed entries.
    Group(char, Vec<Entry>),
    Comma,
    Semicolon,
    Newline,
    /// The `:` or `=` that ends a label.
    LabelEnd,
    Unknown(char),
    /// Whitespace or markup, which only sets `after_space` of the next token.
    Space,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    /// The byte range in the original text.
    pub span: Range<usize>,
    pub after_space: bool,
}

/// One scalar entry of a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The entry as an expression in the lesson language.
    pub text: String,
    pub span: Range<usize>,
    pub is_nan: bool,
}

impl From<&str> for Entry {
    fn from(text: &str) -> Self {
        let (text, span, is_nan) = (text.into(), 0..0, false);
        Self { text, span, is_nan }
    }
}

impl Entry {
    /// Whether this is a decimal that equals `expected`, apart from floating-point error.
    pub fn is_near(&self, expected: f64) -> bool {
        let actual = self.text.parse::<f64>();
        actual.is_ok_and(|actual| (actual - expected).abs() < 1e-4)
    }
}

impl Token {
    pub fn as_word(&self) -> Option<&str> {
        let Word(word) = &self.kind else {
            return None;
        };
        Some(word)
    }

    pub fn as_numeral(&self) -> Option<&str> {
        let Number(numeral) = &self.kind else {
            return None;
        };
        Some(numeral)
    }

    /// Returns the index of the axis, if this is i, j or k.
    pub fn as_axis(&self) -> Option<usize> {
        let word = self.as_word()?;
        ["i", "j", "k"].into_iter().position(|axis| axis == word)
    }

    pub fn is_open(&self) -> bool {
        matches!(self.kind, Open(_))
    }

    pub fn is_value_end(&self) -> bool {
        matches!(
            self.kind,
            Close | Group(..) | Number(_) | NotANumber | Word(_) | Unit(_)
        )
    }
}

/// Returns the kinds of the first `N` of `tokens` for pattern matching, padded with `Newline`.
pub fn peek_kinds<const N: usize>(tokens: &[Token]) -> [&TokenKind; N] {
    std::array::from_fn(|index| tokens.get(index).map_or(&Newline, |token| &token.kind))
}

/// Tokenizes `source`. `offset` is added to each span, for a `source` that is part of a larger
/// text.
pub fn tokenize(source: &str, offset: usize) -> Vec<Token> {
    let (text, origins) = normalize_text(source, offset);
    let mut tokens = Vec::new();
    let (mut rest, mut after_space) = (text.as_str(), false);
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (length, kind) = scan_token(first, rest);
        let span = origins[start].start..origins[start + length - 1].end;
        let is_space = kind == Space;
        if !is_space {
            tokens.push(Token {
                kind,
                span,
                after_space,
            });
        }
        (rest, after_space) = (rest.split_at(length).1, is_space);
    }
    for start in (0..tokens.len()).rev() {
        rewrite_latex_fraction(&mut tokens, start);
        parenthesize_angle(&mut tokens, start);
    }
    tokens
}

/// Rewrites `\frac{a}{b}` at `start` as `({a}/{b})`. If a brace pair is missing, or a number
/// precedes it as in a mixed number, `\frac` remains a word and is rejected later.
fn rewrite_latex_fraction(tokens: &mut Vec<Token>, start: usize) {
    let find_end = |open: usize| Some(open + find_closing_bracket(&tokens[open..])?);
    if tokens[start].as_word() == Some("\\frac")
        && tokens[start.saturating_sub(1)].as_numeral().is_none()
        && let Some(middle) = find_end(start + 1).map(|close| close + 1)
        && let Some(end) = find_end(middle)
    {
        tokens.insert(end, tokens[end].clone());
        tokens.insert_mut(middle, tokens[middle].clone()).kind = Operator('/');
        tokens[start].kind = Open('(');
    }
}

/// Rewrites `cos 30°` at `start` as `cos(30°)`.
fn parenthesize_angle(tokens: &mut Vec<Token>, start: usize) {
    if let [Function(_), Number(_), next] = peek_kinds(&tokens[start..]) {
        let last = start + 1 + usize::from(matches!(next, Unit(_)));
        tokens.insert_mut(last + 1, tokens[last].clone()).kind = Close;
        tokens.insert_mut(start + 1, tokens[start + 1].clone()).kind = Open('(');
    }
}

/// Normalizes Unicode and LaTeX in `source`. Returns the text, and the source span of each byte.
fn normalize_text(source: &str, offset: usize) -> (String, Vec<Range<usize>>) {
    let mut text = String::with_capacity(source.len());
    let (mut origins, mut rest) = (Vec::with_capacity(source.len()), source);
    while !rest.is_empty() {
        let command = rest.starts_with('\\').then(|| parse_command(rest));
        let (length, translation) = match command.filter(|command| command.is_known) {
            Some(command) => (command.length, command.translation),
            None => (
                rest.ceil_char_boundary(1),
                rest.split_at(rest.ceil_char_boundary(1)).0,
            ),
        };
        translation
            .chars()
            .for_each(|character| push_normalized(&mut text, character));
        let start = offset + source.len() - rest.len();
        origins.resize(text.len(), start..start + length);
        rest = rest.split_at(length).1;
    }
    (text, origins)
}

fn push_normalized(text: &mut String, character: char) {
    let ascii = || deunicode::deunicode_char(character).unwrap_or("?").trim();
    match character {
        '−' | '‐'..='―' => text.push('-'),
        '×' | '·' | '⋅' | '∙' | '∗' => text.push('*'),
        '÷' | '⁄' | '∕' => text.push('/'),
        '⟨' | '〈' => text.push('<'),
        '⟩' | '〉' => text.push('>'),
        '≈' | '→' => text.push('='),
        '\r' => text.push('\n'),
        '²' => text.push_str("^2"),
        'ᵀ' | '⊤' => text.push_str("^T"),
        '\'' if text.ends_with([']', ')']) => text.push_str("^T"),
        'π' => text.push_str("pi"),
        'º' | '˚' => text.push('°'),
        '∞' => text.push_str("inf"),
        '¼'..='¾' | '⅐'..='⅞' if text.ends_with(char::is_numeric) => {
            text.extend([" ", ascii()]);
        }
        '¼'..='¾' | '⅐'..='⅞' | '！'..='～' | '、' | 'î' | 'ĵ' => {
            text.push_str(ascii());
        }
        // Drop zero-width characters, and combining hats and arrows.
        '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{302}' | '\u{20d7}' => {}
        // Replace quotes, `~`, ellipses, and box-drawing and bracket glyphs with a space.
        '~' | '…' | '"' | '\'' | '`' | '$' | '‘'..='”' | '─'..='╿' | '⎛'..='⎭' => {
            text.push(' ');
        }
        _ => text.push(character),
    }
}

/// Returns the byte length and the kind of the first token in `text`.
fn scan_token(first: char, text: &str) -> (usize, TokenKind) {
    let starts_with = |prefix: &str| slice_text(text, 0..prefix.len()).eq_ignore_ascii_case(prefix);
    let kind = match first {
        'n' | 'N' if starts_with("nan(ind)") => return (8, NotANumber),
        '1' if starts_with("1.#") => {
            return (3 + scan_word_length(text.split_at(3).1), NotANumber);
        }
        's' | 'S' if starts_with("sqrtf") => return (5, Root),
        's' | 'S' if starts_with("sqrt") => return (4, Root),
        '^' if starts_with("^°") => return ("^°".len(), Unit("°")),
        '*' if starts_with("**") => return (2, Operator('^')),
        '=' | '-' if starts_with("=>") || starts_with("->") => return (2, LabelEnd),
        '\\' => {
            let rest = text
                .split_at(1)
                .1
                .trim_start_matches(|c: char| c.is_ascii_alphabetic());
            let command = text.split_at(text.len() - rest.len()).0;
            return (command.len(), Word(command.into()));
        }
        // Skip ANSI color sequences.
        '\u{1b}' if starts_with("\u{1b}[") => {
            return (text.find(['m', 'K']).unwrap_or(1) + 1, Space);
        }
        _ if scan_number_length(text) > 0 => return scan_number(text),
        // Skip an ellipsis, or a period that ends a sentence.
        '.' if starts_with("..") || starts_with(".\n") || text.trim_end() == "." => {
            return (text.find(|c| c != '.').unwrap_or(text.len()), Space);
        }
        _ if first.is_whitespace() && first != '\n' => return (first.len_utf8(), Space),
        _ if first.is_alphabetic() || first == '_' => return scan_word(text),
        '+' | '-' | '*' | '/' | '^' => Operator(first),
        '√' => Root,
        '°' => Unit("°"),
        '(' | '[' | '{' | '<' => Open(first),
        ')' | ']' | '}' | '>' => Close,
        ',' | '&' => Comma,
        ';' => Semicolon,
        '\n' => Newline,
        ':' | '=' => LabelEnd,
        _ => Unknown(first),
    };
    (first.len_utf8(), kind)
}

fn scan_number(text: &str) -> (usize, TokenKind) {
    let (numeral, rest) = text.split_at(scan_number_length(text));
    let suffix = rest.split_at(scan_word_length(rest)).0.to_lowercase();
    // A time of day is a word, and so is the date that ISO 8601 joins to it with a T.
    if let [_, _, b':' | b'T', _, _, b':', ..] = text.as_bytes() {
        let end = text.find(|c: char| !c.is_ascii_digit() && !"T:.,".contains(c));
        return (end.unwrap_or(text.len()), Word("time".into()));
    }
    let length = match suffix.trim_start_matches('_') {
        "x3" | "x4" if numeral.len() == 1 => return scan_word(text),
        "f" | "d" | "l" | "f32" | "f64" => numeral.len() + suffix.len(),
        _ => numeral.len(),
    };
    (length, Number(numeral.into()))
}

/// Returns the byte length of the leading identifier, which may be qualified, as in `glm::vec3`.
fn scan_word_length(text: &str) -> usize {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = text.trim_start_matches(is_letter);
    while let Some(segment) = rest.strip_prefix("::").or_else(|| rest.strip_prefix('.'))
        && rest.len() < text.len()
        && segment.starts_with(char::is_alphabetic)
    {
        rest = segment.trim_start_matches(is_letter);
    }
    text.len() - rest.len()
}

fn scan_word(text: &str) -> (usize, TokenKind) {
    let length = scan_word_length(text);
    let word = text.split_at(length).0.to_lowercase();
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    if ["sin", "cos", "tan"].contains(&letters) {
        return (letters.len(), Function(letters.into()));
    }
    let kind = match word.rsplit(['.', ':']).next() {
        Some("deg" | "degrees") => Unit("°"),
        Some("rad") => Unit(" rad"),
        Some("sqrt" | "root") => Root,
        Some("nan" | "inf" | "infinity" | "undefined") => NotANumber,
        _ => Word(word),
    };
    (length, kind)
}

/// Returns the index of the bracket that closes `tokens[0]`.
pub fn find_closing_bracket(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.first().filter(|first| first.is_open())?;
    tokens.iter().position(|token| {
        depth += i32::from(token.is_open()) - i32::from(matches!(token.kind, Close));
        depth == 0
    })
}
