//! Decides whether a comma between digits is an entry separator or a decimal separator.

use super::token::TokenKind::{Comma, Number, Operator};
use super::token::{Token, peek_kinds};
use super::{ParseErrorKind, Result, fail_malformed};

/// Calls `parse` with each interpretation of the commas, and fails if the input is ambiguous.
pub fn resolve_commas<T>(tokens: &[Token], parse: impl Fn(&[Token]) -> Result<T>) -> Result<T> {
    let pairs: Vec<_> = tokens.windows(3).filter_map(match_digit_pair).collect();
    let Some((integer, fraction, span)) = pairs.first().cloned() else {
        return parse(tokens);
    };
    let fail_ambiguous = |error: &dyn std::fmt::Display| {
        let message = format!(
            "{error}. If {integer},{fraction} has a decimal comma, write {integer}.{fraction} or put ; \
             between entries; if it is two entries, write {integer}, {fraction}"
        );
        fail_malformed(span.clone(), message)
    };
    // Digits with a leading zero, such as 000 or 05, are unlikely to be a separate entry.
    let has_leading_zero = pairs
        .iter()
        .any(|(_, after, _)| matches!(after.as_bytes(), [b'0', b'0'..=b'9', ..]));
    let may_be_thousands = pairs.iter().all(|(before, after, _)| {
        after.len() == 3 && before.len() <= 3 && !before.starts_with('0')
    });
    let comma_count = tokens.iter().filter(|token| token.kind == Comma).count();
    let as_decimals = merge_decimal_commas(tokens).map(|merged| parse(&merged));
    match (parse(tokens), as_decimals) {
        (Ok(_), Some(Ok(_))) => fail_ambiguous(&"this can be read in two ways"),
        (Ok(_), _) if has_leading_zero => fail_ambiguous(&"this comma is unclear"),
        (Err(_), Some(Ok(_))) if may_be_thousands => fail_malformed(
            span,
            format!(
                "{integer},{fraction} could have a thousands separator or a decimal comma: write \
             {integer}{fraction} or {integer}.{fraction}"
            ),
        ),
        // A single decimal comma among separator commas is as likely to be an extra entry.
        (Err(error), Some(Ok(_))) if pairs.len() == 1 && comma_count > 1 => fail_ambiguous(&error),
        (Err(_), Some(decimals))
            if decimals.is_ok() || comma_count == pairs.len() && tokens.len() > 3 =>
        {
            decimals
        }
        (Err(error), _)
            if error.kind == ParseErrorKind::TooManyEntries && !has_decimal_point(tokens) =>
        {
            fail_ambiguous(&error)
        }
        (as_separators, _) => as_separators,
    }
}

/// Matches `digits,digits` with no spaces at the start of `tokens`; returns both parts and the
/// span.
fn match_digit_pair(tokens: &[Token]) -> Option<(&str, &str, std::ops::Range<usize>)> {
    let [before, comma, after] = tokens.first_chunk()?;
    let is_unspaced = comma.kind == Comma && !comma.after_space && !after.after_space;
    let span = before.span.start..after.span.end;
    is_unspaced.then_some((before.as_numeral()?, after.as_numeral()?, span))
}

fn has_decimal_point(tokens: &[Token]) -> bool {
    let mut numerals = tokens.iter().filter_map(Token::as_numeral);
    numerals.any(|numeral| numeral.contains('.'))
}

/// Converts decimal commas to points. Returns `None` if they cannot be decimal, as in `1,2,3`.
pub fn merge_decimal_commas(mut tokens: &[Token]) -> Option<Vec<Token>> {
    let mut merged = (!has_decimal_point(tokens)).then(Vec::new)?;
    while let Some(mut token) = tokens.first().cloned() {
        if let Some((integer, fraction, span)) = match_digit_pair(tokens) {
            (token.kind, token.span) = (Number(format!("{integer}.{fraction}")), span);
            tokens = Some(&tokens[2..]).filter(|rest| match_digit_pair(rest).is_none())?;
        }
        // A comma that touches a sign, as in `0,0,-1`, is a separator, and so are the others.
        if matches!(peek_kinds(tokens), [Comma, Operator(_)]) && !tokens[1].after_space {
            return None;
        }
        merged.push(token);
        tokens = &tokens[1..];
    }
    Some(merged)
}
