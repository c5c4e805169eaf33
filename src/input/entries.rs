//! Splits tokens into entries, and rewrites each entry as an expression in the lesson language.

use super::token::TokenKind::{
    Close, Comma, Function, Group, LabelEnd, Newline, NotANumber, Number, Open, Operator, Root,
    Semicolon, Unit, Unknown, Word,
};
use super::token::{Entry, Token, find_closing_bracket, peek_kinds};
use super::{MAX_CHARACTERS, ParseErrorKind, Result, fail_malformed};
use crate::expr::{Expr, MAX_NESTING_DEPTH, Operation};
use crate::math::{Float, Shape};

/// Splits `tokens`, whose spans index into `text`, into the entries of a value. With
/// `split_at_spaces`, a space between two values is a separator instead of a multiplication.
pub fn split_entries(
    text: &str,
    tokens: &[Token],
    shape: Shape,
    split_at_spaces: bool,
) -> Result<Vec<Entry>> {
    let splitter = Splitter {
        text,
        shape,
        split_at_spaces,
    };
    splitter.split_group(tokens, 0)
}

#[derive(Clone, Copy)]
struct Splitter<'a> {
    text: &'a str,
    shape: Shape,
    split_at_spaces: bool,
}

impl Splitter<'_> {
    /// Splits `tokens` into entries. `depth` is the number of enclosing brackets.
    fn split_group(self, tokens: &[Token], depth: usize) -> Result<Vec<Entry>> {
        let parts = self.collapse_groups(tokens, depth)?;
        let has_commas = parts.iter().any(|part| part.kind == Comma);
        let (mut entries, mut row_ends, mut start) = (Vec::new(), vec![0], 0);
        for index in 0..=parts.len() {
            let (pending, rest) = (&parts[start..index], &parts[index..]);
            let next = rest.first().map_or(&Newline, |part| &part.kind);
            let is_separator = matches!(next, Comma | Semicolon | Newline);
            if *next == Comma && pending.is_empty() {
                return fail_malformed(rest[0].span.clone(), "an entry is missing here");
            }
            if is_separator || self.is_entry_boundary(pending, rest, has_commas) {
                let expanded = self.expand_entries(pending)?;
                let ends_row = expanded.len() > 1 || is_separator && *next != Comma;
                entries.extend(expanded);
                row_ends.extend(ends_row.then_some(entries.len()));
                start = index + usize::from(is_separator);
            }
        }
        row_ends.dedup();
        // Accept a line-wrapped flat list, in which all lines but the last have the same length.
        let size = self.shape.row_count();
        let lengths: Vec<_> = row_ends.windows(2).map(|ends| ends[1] - ends[0]).collect();
        let is_wrapped = || lengths[..size - 1].iter().all(|row| *row == lengths[0]);
        if lengths.len() == size && entries.len() == size * size && !is_wrapped() {
            let span = entries[0].span.start..entries[size * size - 1].span.end;
            let message = format!("the rows have {lengths:?} entries, not {size} each");
            return fail_malformed(span, message);
        }
        Ok(entries)
    }

    /// Collapses each bracketed group in `rest`, and each of i, j and k, into one `Group` token.
    fn collapse_groups(self, mut rest: &[Token], depth: usize) -> Result<Vec<Token>> {
        let mut parts: Vec<Token> = Vec::new();
        while let Some(mut part) = rest.first().cloned() {
            let previous = parts.last().map(|part| &part.kind);
            let close_index = find_closing_bracket(rest);
            let depth_error = || format!("this is nested past the limit of {MAX_NESTING_DEPTH}");
            match (&part.kind, close_index) {
                (Close, _) => {
                    return fail_malformed(part.span, "this parenthesis was never opened");
                }
                (Open(_), _) if depth == MAX_NESTING_DEPTH => {
                    return fail_malformed(part.span, depth_error());
                }
                (Open(_), None) => {
                    return ParseErrorKind::Incomplete
                        .fail_at(part.span, "this parenthesis is not closed");
                }
                (Open(bracket), Some(close_index)) => {
                    // An argument, a divisor or an exponent is one number.
                    let is_scalar =
                        matches!(previous, Some(Root | Function(_) | Operator('/' | '^')));
                    let mut inner = self;
                    inner.split_at_spaces &= !is_scalar;
                    let entries = inner.split_group(&rest[1..close_index], depth + 1)?;
                    part.kind = Group(*bracket, entries);
                    part.span.end = rest[close_index].span.end;
                }
                _ if self.shape == Shape::Vector3
                    && let Some(axis) = part.as_axis() =>
                {
                    let entries = [0, 1, 2].map(|row| if row == axis { "1" } else { "0" }.into());
                    part.kind = Group('i', entries.into());
                }
                _ => {}
            }
            // A line that ends in a comma or an operator continues on the next line.
            let is_continuation = matches!(previous, Some(Comma | Operator(_)));
            parts.extend((part.kind != Newline || !is_continuation).then_some(part));
            rest = &rest[close_index.unwrap_or(0) + 1..];
        }
        Ok(parts)
    }

    /// Whether `rest` starts a new entry after `pending`, without an explicit separator.
    fn is_entry_boundary(self, pending: &[Token], rest: &[Token], has_commas: bool) -> bool {
        let ([.., last], [next, after @ ..]) = (pending, rest) else {
            return false;
        };
        let has_list = || pending.iter().any(is_list);
        let is_unspaced = after.first().is_some_and(|value| !value.after_space);
        match (&last.kind, &next.kind) {
            _ if !last.is_value_end() => false,
            // A list after a number is scaled by it, as in `1/3 (2, 2, -1)`.
            (_, Group(bracket, _)) if is_list(next) => *bracket != 'i' && has_list(),
            // Without separator commas, `1 -2` is two entries and not a subtraction.
            (_, Operator('-' | '+')) if next.after_space && is_unspaced => {
                self.split_at_spaces || !has_commas && !has_list()
            }
            (Group('[', _), Group('[', _)) => self.split_at_spaces,
            _ => self.split_at_spaces && next.after_space && is_implicit_product(last, next),
        }
    }

    /// Expands `parts` into entries: a factor applies to each entry of a list, and lists add
    /// entrywise.
    fn expand_entries(self, parts: &[Token]) -> Result<Vec<Entry>> {
        let span = match parts {
            [] => return Ok(Vec::new()),
            [list] if is_list(list) => return Ok(get_group_entries(list).to_vec()),
            [first, ..] => first.span.start..parts[parts.len() - 1].span.end,
        };
        for (index, part) in parts.iter().enumerate() {
            if let Some(message) = self.find_syntax_error(parts, index) {
                return fail_malformed(part.span.clone(), message);
            }
        }
        let lists = parts.iter().filter(|part| is_list(part));
        let sizes: Vec<_> = lists.map(|list| get_group_entries(list).len()).collect();
        if let Some(&count) = sizes.first() {
            let probe = format_expression(parts, |_| "0,0,0");
            let shape =
                Expr::parse(&probe, &()).and_then(|sum| sum.infer_shape(&|_| Shape::Number));
            let is_valid = shape == Ok(Shape::Vector3) && sizes.iter().all(|size| *size == count);
            if !is_valid || probe.len() * count > 4 * MAX_CHARACTERS {
                return fail_malformed(span, "a list may only be scaled, or added to another");
            }
        }
        let has_nan = |part: &Token| {
            part.kind == NotANumber || get_group_entries(part).iter().any(|entry| entry.is_nan)
        };
        let entry = |index: usize| Entry {
            text: format_expression(parts, |list| &list[index].text),
            span: span.clone(),
            is_nan: parts.iter().any(has_nan),
        };
        Ok((0..*sizes.first().unwrap_or(&1)).map(entry).collect())
    }

    /// Returns an error message if `parts[index]` is invalid in its position.
    fn find_syntax_error(self, parts: &[Token], index: usize) -> Option<String> {
        let (before, part) = (&parts[..index], &parts[index]);
        let source = self.text.get(part.span.clone())?.escape_debug();
        let reason = match peek_kinds(&parts[index..]) {
            [Function(name), Group(_, angle), _] if angle.len() == 1 => {
                let check_product = || self.check_implicit_product(before, &parts[index..]);
                return check_angle_unit(name, &angle[0].text).or_else(check_product);
            }
            [Root, Number(numerator), Operator('/')]
                if parts[index + 1].after_space && !parts[index + 2].after_space =>
            {
                return Some(format!(
                    "this could be the root of {numerator} alone, or of the whole fraction: add brackets"
                ));
            }
            [Function(_), ..] => "needs an angle, as in cos(30°)",
            [Word(word), ..] if word.starts_with('\\') => "needs braces, as in \\frac{1}{3}",
            [Word(word), Group(..), _] if word != "pi" => "is not worked out here",
            [Word(word), ..] if word != "pi" => "is a name, and names are not values",
            [LabelEnd, ..] => "cannot stand inside a value, and a fraction takes /",
            [Unknown(_), ..] => "cannot be read here",
            [Group(_, entries), ..] if entries.is_empty() => "is empty",
            _ if is_list(part) => return None,
            _ => return self.check_implicit_product(before, &parts[index..]),
        };
        Some(format!("`{source}` {reason}: give only the numbers"))
    }

    /// Returns an error message with both interpretations if `before` and `after` form an ambiguous
    /// implicit product.
    fn check_implicit_product(self, before: &[Token], after: &[Token]) -> Option<String> {
        let get_source = |parts: &[Token]| {
            let span = parts.first()?.span.start..parts.last()?.span.end;
            self.text.get(span)
        };
        let (last, prefix) = before.split_last()?;
        is_implicit_product(last, &after[0]).then_some(())?;
        if after[0].as_numeral().is_some() {
            let parts = [Some(last), after.first(), after.get(2)];
            let integers =
                parts.map(|part| Some(u64::from(part?.as_numeral()?.parse::<u32>().ok()?)));
            let [Some(integer), Some(numerator), Some(denominator)] = integers else {
                return Some("two numbers stand side by side, but one number is needed".into());
            };
            let sign = get_source(prefix).unwrap_or("");
            let sum = integer * denominator + numerator;
            return Some(format!(
                "this could be a mixed number or a product: write {sign}{sum}/{denominator} or \
                 {sign}{integer}*{numerator}/{denominator}"
            ));
        }
        let is_decimal = matches!(&last.kind, Number(numeral) if numeral.contains('.'));
        if is_decimal && !get_group_entries(&after[0]).is_empty() {
            return Some("write a repeating decimal as a fraction, and a product with *".into());
        }
        let is_binary = |pair: &[Token]| {
            let is_operator = matches!(pair[1].kind, Operator('+' | '-' | '*' | '/'));
            pair[0].is_value_end() && is_operator || is_implicit_product(&pair[0], &pair[1])
        };
        let slash_index = 1 + before.windows(2).rposition(is_binary)?;
        let numerator = get_source(&before[..slash_index])?;
        let (denominator, factor) = (get_source(&before[slash_index + 1..])?, get_source(after)?);
        let alternatives =
            format!("({numerator}/{denominator})·{factor} or {numerator}/({denominator}·{factor})");
        (before[slash_index].kind == Operator('/'))
            .then(|| format!("this could be {alternatives}: add brackets"))
    }
}

/// Returns an error message with both interpretations if `angle` has neither a unit nor π.
fn check_angle_unit(function: &str, angle: &str) -> Option<String> {
    let operation = Operation::from_function_name(function)?;
    let format_result = |argument| {
        let result = Expr::from_operation(operation, [argument]).evaluate::<Float>(&());
        result.map_or("undefined".into(), |value| {
            format!("{:.3}", value.as_scalar().0)
        })
    };
    let has_unit = ["°", "rad", "pi"].iter().any(|unit| angle.contains(unit));
    let argument = Expr::parse(angle, &()).ok()?;
    let degrees = format_result(Expr::from_operation(Operation::Radians, [argument.clone()]));
    let radians = format_result(argument);
    (!has_unit && degrees != radians).then(|| {
        format!(
            "{function}({angle}) could be in degrees ({degrees}) or in radians ({radians}): write \
             {function}({angle}°) or {function}({angle} deg), or else {function}({angle} rad)"
        )
    })
}

/// Formats `parts` in the lesson language. `select_entry` selects one entry from each list.
fn format_expression<'a>(
    parts: &'a [Token],
    select_entry: impl Fn(&'a [Entry]) -> &'a str,
) -> String {
    let mut text = String::new();
    for (index, part) in parts.iter().enumerate() {
        text.extend((index > 0 && is_implicit_product(&parts[index - 1], part)).then_some('*'));
        let inner = match (&part.kind, get_group_entries(part)) {
            (Number(source) | Word(source) | Function(source), _) => source.as_str(),
            (Unit(unit), _) => unit,
            (_, [entry]) => &entry.text,
            (_, list @ [_, ..]) => select_entry(list),
            (Operator(operator), _) => &operator.to_string(),
            (Root, _) => "√",
            _ => "0",
        };
        let is_angle = index > 0 && matches!(parts[index - 1].kind, Function(_));
        let omit_parens = get_group_entries(part).is_empty()
            || !is_angle && inner.chars().all(|c| c.is_ascii_digit() || c == '.');
        if omit_parens {
            text.push_str(inner);
        } else {
            text.extend(["(", inner, ")"]);
        }
    }
    text
}

fn get_group_entries(part: &Token) -> &[Entry] {
    match &part.kind {
        Group(_, entries) => entries,
        _ => &[],
    }
}

fn is_list(part: &Token) -> bool {
    get_group_entries(part).len() > 1
}

/// Whether `left` and `right` are adjacent factors of an implicit multiplication.
fn is_implicit_product(left: &Token, right: &Token) -> bool {
    let starts_factor = matches!(right.kind, Root | Function(_)) || right.is_value_end();
    left.is_value_end() && starts_factor && !matches!(right.kind, Unit(_))
}
