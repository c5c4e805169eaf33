//! Splits working into clauses, on an outline in which each value is one placeholder.
//!
//! ```text
//! clause = [label] {"=" term}     it ends at punctuation, or at a word that follows a value
//! term   = {text | value}         a value is a run of numbers and arithmetic
//! ```

use super::number_list::NumberList;
use super::slice_text;

/// The placeholder of a matrix in the outline.
const MATRIX: char = '\u{fffc}';
/// The placeholder of any other value.
const VALUE: char = '\u{fffb}';
pub const PLACEHOLDERS: [char; 2] = [MATRIX, VALUE];
const PRODUCT_SIGNS: [char; 5] = ['*', '·', '⋅', '×', '/'];

/// Returns `text` without blank lines, with a placeholder for each of `lists`, and with one
/// spelling of each sign.
pub fn build_outline(text: &str, lists: &[NumberList]) -> String {
    let mut outline = String::new();
    for list in lists {
        let prefix = list.prefix.trim_end_matches(' ');
        // Directly before a value, an arrow or "is" means the same as an equals sign.
        match ["→", " is"]
            .iter()
            .find_map(|sign| prefix.strip_suffix(sign))
        {
            Some(label) => outline.extend([label, "="]),
            None => outline.push_str(&list.prefix),
        }
        let is_matrix = list.entries.len() >= 9;
        outline.push(if is_matrix { MATRIX } else { VALUE });
    }
    let end = lists.last().map_or(0, |last| last.span.end);
    outline.push_str(text.split_at(end).1);
    let lines = outline
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let outline = lines.collect::<Vec<_>>().join("\n").replace("::", ".");
    let outline = outline.replace(":=", "=").replace('≈', "=");
    // LaTeX's `\\` before an equals sign only breaks the line.
    outline.replace(";\n=", "\n=")
}

pub fn split_clauses(outline: &str) -> Vec<&str> {
    let is_factor = |c: char| c == MATRIX || PRODUCT_SIGNS.contains(&c);
    let (mut clauses, mut start, mut depth) = (Vec::new(), 0, 0);
    for (offset, character) in outline.char_indices() {
        let end = offset + character.len_utf8();
        let (before, after) = (outline.split_at(offset).0, outline.split_at(end).1);
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        let is_break = match character {
            // A chain of equalities or a product of matrices continues on the next line.
            '\n' if before.ends_with(is_factor) && after.starts_with(is_factor) => false,
            '\n' => !after.starts_with('='),
            ':' | '#' => true,
            ',' | ';' | '→' => depth <= 0,
            '.' => after.starts_with(' ') && !before.ends_with(' '),
            MATRIX | VALUE => depth <= 0 && !continues_term(after),
            _ => false,
        };
        if is_break {
            let is_value = PLACEHOLDERS.contains(&character);
            let clause_end = if is_value { end } else { offset };
            clauses.push(slice_text(outline, start..clause_end));
            start = end;
        }
        if is_break || character == '=' {
            depth = 0;
        }
    }
    clauses.push(outline.split_at(start).1);
    clauses
}

/// Whether `rest`, which follows a value, continues its formula, and is not prose or a new label.
fn continues_term(rest: &str) -> bool {
    let (is_norm, rest) = (rest.starts_with('|'), rest.trim_start_matches(' '));
    // A sign that touches a word, as in `1.95 -w·eye`, starts the next label.
    let is_difference = rest.starts_with("- ") || rest.starts_with("− ");
    is_norm
        || is_difference
        || starts_with_product_sign(rest)
        || rest.starts_with(['\n', '=', '+', ')', ']', '}', '{', '_', MATRIX, VALUE])
}

fn starts_with_product_sign(rest: &str) -> bool {
    let operand = ["x ", "X ", ". "]
        .iter()
        .find_map(|sign| rest.strip_prefix(sign));
    rest.starts_with(PRODUCT_SIGNS) || operand.is_some_and(|operand| !operand.starts_with('='))
}

/// Whether the last value of `clause` is only a part of its term, as in `= normalize(2, 2, 1)`.
pub fn ends_with_operand(clause: &str) -> bool {
    let (before, after) = clause.rsplit_once(PLACEHOLDERS).unwrap_or_default();
    let term = before.rsplit('=').next().unwrap_or(before);
    // Words before a matrix are its name, and without an equals sign they are the label.
    let is_matrix = clause.split_at(before.len()).1.starts_with(MATRIX);
    let is_argument = before.contains('=') && !term.trim().is_empty() && !is_matrix;
    is_argument || term.contains(PLACEHOLDERS) || starts_with_product_sign(after.trim_start())
}

/// Returns the text of `clause` before its first equals sign or value, if that has a letter.
pub fn find_label(clause: &str) -> Option<&str> {
    let label = clause.split(['=', MATRIX, VALUE]).next()?.trim();
    label.contains(char::is_alphabetic).then_some(label)
}
