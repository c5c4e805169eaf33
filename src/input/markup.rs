//! Removes Markdown, LaTeX and comment markup from working.

use super::drawn_brackets::join_drawn_rows;
use super::latex::parse_command;

/// Substitutions that apply after the LaTeX commands are rewritten, in order.
#[rustfmt::skip]
const REPLACEMENTS: [(&str, &str); 19] = [
    ("^{T}", "^T"), ("~", "≈"), ("&=", "="), ("& =", "="), ("&≈", "≈"), ("& ≈", "≈"), ("=&", "="),
    ("‖", "|"), ("||", "|"), ("⇒", "→"), ("=>", "→"), ("->", "→"), ("$", " "), ("`", " "),
    ("/*", " "), ("*/", " "), ("//", " # "), ("<br>", "; "), ("\u{feff}", ""),
];

/// Returns `text` without markup, on the same line numbers. Every line ends with a line feed.
pub fn strip_markup(text: &str) -> String {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let mut lines: Vec<_> = lines.map(strip_line).collect();
    join_drawn_rows(&mut lines);
    lines
        .iter()
        .map(|line| strip_borders(line) + "\n")
        .collect()
}

fn strip_line(line: &str) -> String {
    let mut line = strip_emphasis(&rewrite_latex(line));
    for (markup, replacement) in REPLACEMENTS {
        line = line.replace(markup, replacement);
    }
    let mut words: Vec<_> = line.split_whitespace().collect();
    if let ["Step" | "step", number, ..] = words.as_slice()
        && number.starts_with(char::is_numeric)
    {
        words.drain(..2);
    }
    while let [first, rest @ ..] = words.as_slice()
        && is_list_marker(first, rest.first().unwrap_or(&""))
    {
        words.remove(0);
    }
    words.join(" ")
}

/// Removes the free-standing bars of a table or a matrix.
fn strip_borders(line: &str) -> String {
    let is_border = |c| matches!(c, '|' | '─'..='╿' | '⎛'..='⎭');
    let (mut words, mut kept) = (line.split(' ').peekable(), Vec::new());
    while let Some(word) = words.next() {
        match words.peek() {
            _ if !word.chars().all(is_border) => kept.push(word),
            // A vector in a table cell is not scaled by a number in the cell before it.
            Some(next) if next.starts_with(['(', '[', '<', '⟨']) => kept.push(":"),
            _ => {}
        }
    }
    kept.join(" ")
}

/// Whether `word` is a bullet, a comment sign, or an item number such as `2.`, `(b)` or `iv)`.
fn is_list_marker(word: &str, next_word: &str) -> bool {
    let is_item = |item: &str| item.len() <= 4 && item.chars().all(char::is_alphanumeric);
    let precedes_number = next_word
        .trim_start_matches(['-', '−', '.'])
        .starts_with(char::is_numeric);
    match word
        .trim_start_matches(['(', '['])
        .strip_suffix([')', ']', '.'])
    {
        Some(item) => is_item(item) && !precedes_number && !next_word.is_empty(),
        None => word.chars().all(|c| "-–—*+•◦▪·>#%;!".contains(c)),
    }
}

/// Removes `**`, except between digits, where it is a power.
fn strip_emphasis(line: &str) -> String {
    line.split("**").fold(String::new(), |kept, part| {
        let is_power = kept.ends_with(char::is_numeric) && part.starts_with(char::is_numeric);
        kept + if is_power { "^" } else { "" } + part
    })
}

fn rewrite_latex(mut line: &str) -> String {
    let mut rewritten = String::new();
    while let Some(offset) = line.find('\\') {
        let (text, rest) = line.split_at(offset);
        let command = parse_command(rest);
        rewritten.extend([text, command.translation]);
        line = rest.split_at(command.length).1;
    }
    rewritten + line
}
