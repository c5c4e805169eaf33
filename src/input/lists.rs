//! Extracts the lists of numbers from working or from a program's output, in linear time.

use std::mem::take;

use super::entry_order::EntryOrder;
use super::number_list::NumberList;
use super::token::TokenKind::{
    self, Close, Comma, LabelEnd, Newline, Number, Open, Operator, Root, Semicolon, Unknown, Word,
};
use super::token::{Token, find_closing_bracket, peek_kinds, tokenize};
use super::{slice_text, split_any_count};

/// A longer line is tokenized in chunks, because tokens use about 40 times the memory of their
/// text.
const MAX_CHUNK_BYTES: usize = 1 << 16;
/// A list with more tokens than this cannot be a vector or a matrix.
const MAX_TOKENS: usize = 4000;
const MAX_VECTOR_BYTES: usize = 256;
/// A shorter list that does not parse is prose, such as a date or a version.
const MIN_MALFORMED_BYTES: usize = 11;
const EQUALS_SIGNS: [char; 4] = ['=', '≈', '→', ':'];

/// The author of a text. `2 (1, 0, 0)` is a product in working, but a count and a list in a log.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Source {
    /// Output that is searched for a value with `entry_count` entries.
    Program { entry_count: usize },
    #[default]
    Student,
}

pub fn scan_lists(text: &str, source: Source) -> impl Iterator<Item = NumberList> {
    let mut scanner = Scanner::default();
    (scanner.text, scanner.source) = (text, source);
    let (chunks, mut offset) = (text.split_inclusive('\n').flat_map(split_chunks), 0);
    let lists = chunks.flat_map(move |chunk| {
        scanner.consume_tokens(&mut tokenize(chunk, offset));
        offset += chunk.len();
        if offset == text.len() {
            scanner.finish_list();
        }
        take(&mut scanner.lists)
    });
    lists.filter(move |list| source != Source::Student || !is_prose(text, list))
}

/// Whether `list` is too short for a vector, and is neither a term nor the row of a column vector.
fn is_prose(text: &str, list: &NumberList) -> bool {
    let before = text.split_at(list.span.start).0.trim_end_matches(' ');
    let after = text.split_at(list.span.end).1.trim_start_matches(' ');
    let starts_line = before.is_empty() || before.ends_with('\n');
    match list.entries.len() {
        _ if before.ends_with(EQUALS_SIGNS) => false,
        0 => list.span.len() < MIN_MALFORMED_BYTES,
        1 | 2 => !starts_line || after.starts_with(char::is_alphabetic),
        _ => false,
    }
}

/// Splits `line` into chunks of at most `MAX_CHUNK_BYTES`, before a space or a comma.
fn split_chunks(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (head, tail) = line.split_at(line.floor_char_boundary(MAX_CHUNK_BYTES));
        let boundary = (!tail.is_empty()).then(|| head.rfind([' ', '\t', ',']));
        let end = boundary.flatten().filter(|offset| *offset > 0);
        let chunk;
        (chunk, line) = line.split_at(end.unwrap_or(head.len()));
        (!chunk.is_empty()).then_some(chunk)
    })
}

enum Action {
    Keep,
    /// Ignores this many tokens.
    Skip(usize),
    /// Ends the pending list, and ignores the token.
    Finish,
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a str,
    source: Source,
    /// The lists completed on the current line.
    lists: Vec<NumberList>,
    pending: Vec<Token>,
    /// The offset at which the pending list starts.
    start: Option<usize>,
    /// The indices in `pending` of the unclosed brackets.
    open_brackets: Vec<usize>,
    order: EntryOrder,
    /// If `pending` ends with an outermost closing bracket, the index of its opening bracket.
    group_start: Option<usize>,
    /// Words before this offset are mistyped entries of the pending list.
    vector_end: usize,
}

impl Scanner<'_> {
    fn consume_tokens(&mut self, mut rest: &mut [Token]) {
        while !rest.is_empty() {
            let action = match self.source {
                Source::Program { .. } => self.match_program_syntax(rest),
                Source::Student => self.match_student_syntax(rest),
            };
            let mut token_count = 1;
            match action.unwrap_or_else(|| self.match_common_syntax(rest)) {
                Action::Keep => self.push_token(rest[0].clone()),
                Action::Skip(count) => token_count = count.min(rest.len()),
                Action::Finish => self.finish_list(),
            }
            rest = &mut rest[token_count..];
        }
    }

    fn match_common_syntax(&self, rest: &[Token]) -> Action {
        let is_first = self.pending.is_empty();
        match peek_kinds(rest) {
            [Word(_) | LabelEnd | Unknown(_), _] => Action::Finish,
            [Newline | Close, _] if self.open_brackets.is_empty() => Action::Finish,
            [Comma, _] if is_first => Action::Skip(1),
            // This dash separates a prefix from the numbers.
            [Operator('-' | '+'), _] if is_first && is_spaced_at(rest, 1) => Action::Skip(1),
            _ => Action::Keep,
        }
    }

    /// Matches the prefixes of loggers, and the formats of libraries and debuggers.
    fn match_program_syntax(&mut self, rest: &mut [Token]) -> Option<Action> {
        if let Some(action) = self.skip_label(rest) {
            return Some(action);
        }
        let last = self.pending.last().map(|last| &last.kind);
        let (is_first, is_outermost) = (last.is_none(), self.open_brackets.is_empty());
        let follows_component = last == Some(&Comma) && !self.order.component_keys.is_empty();
        let is_decimal = |kind: &TokenKind| matches!(kind, Number(digits) if digits.contains('.'));
        let is_comma = |token: &&Token| token.kind == Comma;
        let commas = self.pending.iter().take(40).filter(is_comma);
        match peek_kinds::<6>(rest) {
            // Debuggers show each GLM component under three names, such as x, r and s.
            [Word(key), LabelEnd, sign, ..] if follows_component && "rgbastpq".contains(key) => {
                self.pending.pop();
                self.order.is_column_major = true;
                return Some(Action::Skip(3 + usize::from(*sign == Operator('-'))));
            }
            // The R language's row and column headers are `[1,]` and `[,1]`.
            [Open('['), Number(_), Comma, Close, ..] | [Open('['), Comma, Number(_), Close, ..] => {
                return Some(Action::Skip(4));
            }
            // An index, a timestamp or a count precedes the numbers.
            [Open(_), Number(_), Close, LabelEnd, ..] => return Some(Action::Skip(4)),
            [Open(_), Number(_), Close, _, _, end]
                if is_first && is_spaced_at(rest, 3) && *end != Close =>
            {
                return Some(Action::Skip(3));
            }
            // Keep a call such as `sqr(5)`, so that the enclosing list fails to parse.
            [Word(_), Open('('), Number(_), Close, Comma | Operator(_), _] => {
                return (!rest[1].after_space).then_some(Action::Keep);
            }
            [Unknown('|' | '\u{fffd}'), ..] => return Some(Action::Skip(1)),
            // These dashes form a horizontal rule.
            [Operator(_), Operator(_), ..] if is_first => return Some(Action::Skip(1)),
            // Godot 3 prints a dash between the nine basis entries of a transform and its origin.
            [Operator('-'), ..] if is_spaced_at(rest, 1) && is_outermost && commas.count() == 8 => {
                (rest[0].kind, self.order.is_origin_last) = (Comma, true);
            }
            // Fixed-width columns may touch, as in `0.640-1000.000`.
            [Operator('-'), next, ..] if last.is_some_and(is_decimal) && is_decimal(next) => {
                rest[0].after_space |= !rest[1].after_space;
            }
            // In `frame 12 [1, 0, …]`, 12 is not a scale factor.
            [Open(_), ..]
                if is_outermost && matches!(last, Some(Number(_))) && rest[0].after_space =>
            {
                let order = take(&mut self.order);
                self.finish_list();
                self.order = order;
            }
            _ => {}
        }
        None
    }

    /// Matches the mathematical notation of working.
    fn match_student_syntax(&mut self, rest: &mut [Token]) -> Option<Action> {
        if let Some(last) = self.pending.last_mut()
            && matches!(peek_kinds(rest), [Operator('^') | Unknown('.'), Word(word)] if word == "t")
        {
            last.span.end = rest[1].span.end;
            self.order.is_column_major ^= true;
            return Some(Action::Skip(2));
        }
        let group = self.group_start.map(|start| &self.pending[start..]);
        if split_any_count(self.text, group.unwrap_or(&[])).len() > 2 {
            self.match_vector_end(rest);
        }
        // Outside brackets, `x =` is a label and not the key of an entry.
        let is_label = self.open_brackets.is_empty()
            && matches!(
                peek_kinds::<5>(rest),
                [_, LabelEnd, ..] | [Word(_), Open('['), _, Close, LabelEnd]
            )
            && (self.pending.is_empty() || rest[0].after_space);
        if !is_label && let Some(action) = self.skip_label(rest) {
            return Some(action);
        }
        let before = slice_text(self.text, 0..rest[0].span.start);
        let is_first = self.pending.is_empty();
        let starts_term = || is_first && before.trim_end().ends_with(EQUALS_SIGNS);
        let is_kept = match peek_kinds(rest) {
            _ if rest[0].span.end < self.vector_end => true,
            [Word(word), next] if matches!(word.as_str(), "i" | "j" | "k") && !is_label => {
                // The `i` in "0.89 i think" is a word.
                let is_prose = rest[0].after_space && matches!(next, Word(_));
                matches!(next, Operator('+' | '-')) || !is_first && !is_prose
            }
            [Word(word), _] => word == "pi",
            [Operator('-'), _] => starts_term(),
            [Semicolon | Operator('*' | '/' | '^'), _] if is_first => return Some(Action::Finish),
            [Open(_), _] if starts_term() => {
                self.vector_end = find_vector_end(self.text, rest[0].span.start).unwrap_or(0);
                true
            }
            _ => false,
        };
        is_kept.then_some(Action::Keep)
    }

    /// Ends the pending list, which ends with a bracketed vector, unless `rest` scales it or adds to it.
    fn match_vector_end(&mut self, rest: &[Token]) {
        let is_product = rest[0].kind == Operator('*');
        let operand = &rest[usize::from(is_product || rest[0].kind == Unknown('.'))..];
        let group = find_closing_bracket(operand).map(|close| &operand[..=close]);
        let entry_count = split_any_count(self.text, group.unwrap_or(&[])).len();
        let is_scalar = entry_count == 1 || matches!(peek_kinds(operand), [Number(_) | Root]);
        if is_product && is_scalar || matches!(rest[0].kind, Operator('/' | '+' | '-')) {
            return;
        }
        // The sign in `-(1, 0, 0)·(3, 3, 4)` belongs to the product, and not to its first factor.
        if (is_product || entry_count > 1) && self.pending[0].kind == Operator('-') {
            self.pending.remove(0);
        }
        self.finish_list();
    }

    fn skip_label(&mut self, rest: &mut [Token]) -> Option<Action> {
        let token_count = self.order.skip_label(self.pending.last(), rest)?;
        self.start.get_or_insert(rest[0].span.start);
        Some(Action::Skip(token_count))
    }

    fn push_token(&mut self, mut token: Token) {
        if self.pending.len() == MAX_TOKENS {
            // Insert an invalid token, so that the remainder of the list fails to parse.
            (self.pending, self.open_brackets, token.kind) = (Vec::new(), Vec::new(), Unknown('…'));
        }
        self.start.get_or_insert(token.span.start);
        if token.is_open() {
            self.open_brackets.push(self.pending.len());
        }
        let open_index = self.open_brackets.pop_if(|_| token.kind == Close);
        self.pending.push(token);
        self.group_start = open_index.filter(|_| self.open_brackets.is_empty());
    }

    fn finish_list(&mut self) {
        let (mut tokens, order) = (take(&mut self.pending), take(&mut self.order));
        let (start, unclosed) = (self.start.take(), take(&mut self.open_brackets));
        self.group_start = None;
        for &index in &unclosed {
            tokens[index].kind = Newline;
        }
        // An unclosed bracket belongs to a formula, as in `cross((0, 1, 0), w)`. Scan its contents.
        if self.source == Source::Student && !unclosed.is_empty() {
            self.consume_tokens(&mut tokens);
            return self.finish_list();
        }
        while tokens.pop_if(|last| !last.is_value_end()).is_some() {}
        let entries = split_any_count(self.text, &tokens);
        let has_number =
            !entries.is_empty() || tokens.iter().any(|token| token.as_numeral().is_some());
        if has_number && let Some((start, last)) = start.zip(tokens.last()) {
            let span = start..last.span.end;
            self.lists.push(NumberList {
                entries,
                order,
                span,
                prefix: String::new(),
            });
        }
    }
}

fn is_spaced_at(tokens: &[Token], index: usize) -> bool {
    tokens.get(index).is_some_and(|token| token.after_space)
}

/// Returns the end offset of the brackets at `start`, if they hold a vector. One of its entries may
/// be mistyped, as in `(1, O, 2)`.
fn find_vector_end(text: &str, start: usize) -> Option<usize> {
    let end = text.floor_char_boundary(start + MAX_VECTOR_BYTES);
    let tokens = tokenize(slice_text(text, start..end), start);
    let (close, contents) = tokens[..=find_closing_bracket(&tokens)?].split_last()?;
    let comma_count = contents.iter().filter(|token| token.kind == Comma).count();
    let numeral_count = contents.iter().filter_map(Token::as_numeral).count();
    (numeral_count == 3 || comma_count == 2 && numeral_count >= 2).then_some(close.span.end)
}
