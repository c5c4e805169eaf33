//! Typed access to a TOML tree that records each diagnostic and continues parsing.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::Display;
use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::derivation::Template;
use crate::expr::{Message, TextError, suggest_alternatives};
use crate::lesson::{AllowedWarning, Diagnostic, Severity, Span};

/// Limits the time spent on diagnostics; an author would not read more.
const MAX_DIAGNOSTICS: usize = 100;

/// About five printed pages. Bounded because a page is laid out again on every key press.
pub const MAX_TEXT_CHARS: usize = 20_000;

/// Top-level keys that authors often append to a file, where TOML puts them in the last section.
pub const TOP_LEVEL_KEYS: [&str; 3] = ["require", "feedback", "summary"];
/// Nested sections that are often written without their parents, each with its full header.
const NESTED_SECTIONS: [(&str, &str); 3] = [
    ("question", "page.question"),
    ("choice", "page.question.choice"),
    ("wrong", "page.question.wrong"),
];
pub const MOVE_UP_HELP: &str = "move it above the first [section]";

pub struct DiagnosticCollector<'a> {
    text: &'a str,
    diagnostics: RefCell<Vec<Diagnostic>>,
}

impl<'a> DiagnosticCollector<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            diagnostics: RefCell::default(),
        }
    }

    /// Calls `parse` on the root, which diagnostics call `name`, unless `text` has a syntax error.
    pub fn parse_toml<T>(&self, name: &str, parse: impl FnOnce(Item) -> Option<T>) -> Option<T> {
        let (table, errors) = DeTable::parse_recoverable(self.text);
        let mut reported_lines = HashSet::new();
        for error in errors.iter().take(MAX_DIAGNOSTICS) {
            let span = error.span().unwrap_or(0..0);
            let offset = self.text.floor_char_boundary(span.start);
            let before = self.text.split_at(offset).0;
            let start = before.rfind('\n').map_or(0, |index| index + 1);
            let line = self.text.split_at(start).1.lines().next().unwrap_or("");
            if reported_lines.insert(start) {
                let help = suggest_syntax_fix(line, error.message());
                self.report_error(&span, Message::new(error.message(), help));
            }
        }
        if !errors.is_empty() {
            return None;
        }
        parse(Item {
            key: name,
            value: &Spanned::new(0..0, DeValue::Table(table.into_inner())),
            collector: self,
        })
    }

    pub fn report_error(&self, span: &Span, message: Message) {
        self.push_diagnostic(Diagnostic::new(Severity::Fatal, span, message));
    }

    fn push_diagnostic(&self, diagnostic: Diagnostic) {
        if !self.is_full() {
            self.diagnostics.borrow_mut().push(diagnostic);
        }
    }

    pub fn is_full(&self) -> bool {
        let diagnostics = self.diagnostics.borrow();
        diagnostics.len() >= MAX_DIAGNOSTICS && diagnostics.iter().rev().any(Diagnostic::is_fatal)
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        let mut diagnostics = self.diagnostics.into_inner();
        diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        diagnostics
    }
}

fn suggest_syntax_fix(line: &str, message: &str) -> &'static str {
    let is_decimal_comma = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b',', b'0'..=b'9']);
    if line.contains(['“', '”', '‘', '’', '„']) {
        "this line has curly quotes, and TOML needs straight ones: \" or '"
    } else if line.contains(['\u{a0}', '\u{202f}', '\u{200b}', '\u{feff}']) {
        "this line has a no-break or invisible space; retype it as an ordinary one"
    } else if line.contains(['−', '–']) && !line.contains(['"', '\'']) {
        "write the minus sign as -"
    } else if line.starts_with("```") {
        "remove this Markdown fence"
    } else if message.contains("invalid unquoted key") {
        "put the key in quotes, as in \"lámpara\" = …; without them it can have only A to Z, a to z, digits, _ and -"
    } else if line.contains('\\') {
        "a backslash starts an escape between double quotes, so use single quotes"
    } else if line.contains("= (")
        || line.contains("= [") && line.contains('/') && !line.contains(['"', '\''])
    {
        "write a vector as [1, 2, 3], or as an expression in quotes: \"(1/2, 2, 3)\""
    } else if line.contains("= '") && line.matches('\'').count() == 3 {
        "an apostrophe ends text in single quotes, so use three on each side: '''…'''"
    } else if message.contains("duplicate") {
        "give it once; a repeated section needs double brackets, as in [[page]]"
    } else if line.as_bytes().windows(3).any(is_decimal_comma) {
        "write decimals with a point, not a comma"
    } else {
        "text and expressions go in quotes, and every quote and bracket must be closed"
    }
}

fn suggest_key_fix(key: &str, valid_keys: &[&str]) -> String {
    let singular = key.trim_end_matches('s');
    match NESTED_SECTIONS.iter().find(|(name, _)| *name == singular) {
        _ if TOP_LEVEL_KEYS.contains(&key) => MOVE_UP_HELP.into(),
        Some((name, header)) if !valid_keys.contains(name) => {
            format!("it is a nested section: write [[{header}]]")
        }
        _ => suggest_alternatives(key, valid_keys),
    }
}

/// Returns the offset in `raw` of an escape that left a control character in the decoded `text`.
fn find_control_escape(text: &str, raw: &str) -> Option<usize> {
    // Fast path. Without an escape, TOML admits only the C1 controls, whose first byte is 0xC2.
    if !raw.contains('\\') && !raw.as_bytes().contains(&0xC2) {
        return None;
    }
    let has_tab_escape = raw.starts_with('"') && raw.contains("\\t");
    let is_from_escape = |c: &char| c.is_control() && *c != '\n' && (*c != '\t' || has_tab_escape);
    let escape = text.chars().find(is_from_escape)?.escape_default();
    let offset = raw.find(&escape.to_string()).or_else(|| raw.find('\\'));
    Some(offset.unwrap_or(0))
}

/// A TOML value, with the `key` by which diagnostics refer to it.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
    pub collector: &'a DiagnosticCollector<'a>,
}

impl<'a> Item<'a> {
    pub fn span(self) -> Span {
        self.value.span()
    }

    pub fn value(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub fn report_error<T>(self, description: impl Display, help: impl Display) -> Option<T> {
        let message = Message::new(description, help);
        self.collector.report_error(&self.span(), message);
        None
    }

    /// Reports `error`, converting its span in this item's string `text` to a file span.
    pub fn report_text_error<T>(self, text: &str, error: TextError) -> Option<T> {
        let source_span = self.find_source_span(text, error.span);
        let span = source_span.unwrap_or(self.span());
        self.collector.report_error(&span, error.message);
        None
    }

    /// Returns the item as it is written in the file, with its quotes and escapes.
    fn get_raw_text(self) -> &'a str {
        self.collector.text.get(self.span()).unwrap_or("")
    }

    /// Maps `range` in `text` to a file span by substring search, since escapes shift offsets.
    fn find_source_span(self, text: &str, range: Range<usize>) -> Option<Span> {
        let raw = self.get_raw_text();
        let offset = if let Some(text_start) = raw.rfind(text) {
            text_start + range.start
        } else {
            let needle = text.get(range.clone()).filter(|_| !range.is_empty())?;
            let occurrence = text.get(..range.start)?.matches(needle).count();
            raw.match_indices(needle).nth(occurrence)?.0
        };
        let start = self.span().start + offset;
        Some(start..start + range.len())
    }

    pub fn report_type_mismatch<T>(self, expected: &str) -> Option<T> {
        let actual = self.value().type_str();
        let description = format!("`{}` has the wrong type ({actual})", self.key);
        self.report_error(description, format!("it must be {expected}"))
    }

    pub fn parse_string(self) -> Option<&'a str> {
        let Some(text) = self.value().as_str() else {
            return self.report_type_mismatch("a string in quotes");
        };
        if text.len() > MAX_TEXT_CHARS && text.chars().count() > MAX_TEXT_CHARS {
            let key = self.key;
            let description = format!("`{key}` exceeds the limit of {MAX_TEXT_CHARS} characters");
            return self.report_error(description, "split it over several pages");
        }
        if let Some(offset) = find_control_escape(text, self.get_raw_text()) {
            let start = self.span().start + offset;
            let message = Message::new(
                "a backslash left a control character in this text, as in \"\\times\"",
                "use single quotes, or type the symbol itself, such as ×",
            );
            let diagnostic = Diagnostic::new(Severity::Error, &(start..start + 2), message);
            self.collector.push_diagnostic(diagnostic);
        }
        Some(text)
    }

    pub fn parse_bool(self) -> Option<bool> {
        let value = self.value().as_bool();
        value.or_else(|| self.report_type_mismatch("true or false, without quotes"))
    }

    /// Returns the text of a decimal number literal, so that the caller can parse it exactly.
    pub fn as_number_literal(self) -> Option<&'a str> {
        match self.value() {
            DeValue::Integer(integer) if integer.radix() == 10 => Some(integer.as_str()),
            DeValue::Float(float) => Some(float.as_str()),
            _ => None,
        }
    }

    pub fn parse_enum<T: Copy>(self, options: &[(&str, T)]) -> Option<T> {
        let text = self.parse_string()?;
        let is_match = |(name, _): &&(&str, T)| name.eq_ignore_ascii_case(text.trim());
        if let Some((_, option)) = options.iter().find(is_match) {
            return Some(*option);
        }
        let names: Vec<_> = options.iter().map(|(name, _)| *name).collect();
        let help = suggest_alternatives(text, &names);
        self.report_error(format!("`{}` cannot be `{text}`", self.key), help)
    }

    /// Parses an id and inserts it into `used_ids`. Reports an error if it is empty or a duplicate.
    pub fn parse_unique_id(self, used_ids: &mut HashSet<String>) -> Option<String> {
        match self.parse_string()?.trim() {
            "" => self.report_error("this id is empty", "give a short name, such as \"find-u\""),
            id if used_ids.insert(id.into()) => Some(id.into()),
            id => self.report_error(format!("the id `{id}` is used twice"), "use a unique id"),
        }
    }

    /// Returns the items of an array; any other value is treated as an array of one item.
    pub fn to_list(self) -> Vec<Self> {
        match self.value() {
            DeValue::Array(items) => items.iter().map(|value| Self { value, ..self }).collect(),
            _ => vec![self],
        }
    }

    /// Returns the entries of a table in source order, each with the span of its key.
    pub fn parse_entries(self) -> Option<Vec<(Span, Self)>> {
        let Some(table) = self.value().as_table() else {
            return self.report_type_mismatch("a table");
        };
        let mut entries = Vec::with_capacity(table.len());
        for (key, value) in table {
            let (span, key) = (key.span(), key.get_ref());
            entries.push((span, Self { key, value, ..self }));
        }
        entries.sort_by_key(|(span, _)| span.start);
        Some(entries)
    }

    /// Looks up `key` without validating the other keys. Returns `None` unless this is a table.
    pub fn find_entry(self, key: &'a str) -> Option<Self> {
        let value = self.value().get(key)?;
        Some(Self { key, value, ..self })
    }

    /// Reports each key that is not among `keys`.
    pub fn parse_table(self, keys: &[&str]) -> Option<Table<'a>> {
        let mut entries = Vec::new();
        for (span, item) in self.parse_entries()? {
            if !keys.contains(&item.key) {
                let description = format!("`{}` is not a key of {}", item.key, self.key);
                let message = Message::new(description, suggest_key_fix(item.key, keys));
                self.collector.report_error(&span, message);
            }
            entries.push(item);
        }
        Some(Table {
            item: self,
            entries,
        })
    }

    /// For an item that is either a bare value or a table. Returns `None` for the bare value.
    pub fn parse_long_form(self, keys: &[&str]) -> Option<Table<'a>> {
        self.value().is_table().then(|| self.parse_table(keys))?
    }
}

pub struct Table<'a> {
    pub item: Item<'a>,
    entries: Vec<Item<'a>>,
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<Item<'a>> {
        self.entries.iter().find(|item| item.key == key).copied()
    }

    /// Returns the valid items under `key`, which may be absent.
    pub fn parse_list<T>(&self, key: &str, parse: impl FnMut(Item<'a>) -> Option<T>) -> Vec<T> {
        self.parse_bounded_list(key, usize::MAX, parse)
    }

    /// Like [`Self::parse_list`], but reports an error and is empty above `max_items` items.
    pub fn parse_bounded_list<T>(
        &self,
        key: &str,
        max_items: usize,
        parse: impl FnMut(Item<'a>) -> Option<T>,
    ) -> Vec<T> {
        let items = self.get(key).map_or_default(Item::to_list);
        if let Some(extra) = items.get(max_items) {
            let description = format!("`{key}` exceeds the limit of {max_items} items");
            extra.report_error::<()>(description, "split them up");
            return Vec::new();
        }
        items.into_iter().filter_map(parse).collect()
    }

    /// Returns the entries of the table under `key`, which may be absent.
    pub fn parse_section(&self, key: &str) -> Vec<(Span, Item<'a>)> {
        let entries = self.get(key).and_then(Item::parse_entries);
        entries.unwrap_or_default()
    }

    /// Returns the names under `allow`, which `check` looks up before it reports a warning.
    pub fn parse_allowed_warnings(&self) -> Vec<AllowedWarning> {
        self.parse_list("allow", |item| {
            let (name, span) = (item.parse_string()?.trim().into(), item.span());
            Some(AllowedWarning { name, span })
        })
    }

    /// Returns `text`, the text of an option, with the earlier versions listed under `was`, if any.
    pub fn attach_previous_texts(&self, text: Template) -> Template {
        match self.parse_list("was", |item| item.parse_string().map(String::from)) {
            sources if sources.is_empty() => text,
            sources => text.with_previous_sources(sources),
        }
    }

    /// Returns `false` if `key` is absent.
    pub fn parse_flag(&self, key: &str) -> bool {
        self.get(key).and_then(Item::parse_bool) == Some(true)
    }

    /// Whether some key is within one edit of `key`. A misspelling is already reported as unknown.
    pub fn has_similar_key(&self, key: &str) -> bool {
        let is_similar =
            |item: &Item| strsim::damerau_levenshtein(&item.key.to_lowercase(), key) <= 1;
        self.entries.iter().any(is_similar)
    }

    pub fn get_required(&self, key: &str, example: impl Display) -> Option<Item<'a>> {
        let found = self.get(key);
        if found.is_none() && !self.has_similar_key(key) {
            let description = format!("{} has no `{key}`", self.item.key);
            let help = format!("add {example}");
            return self.item.report_error(description, help);
        }
        found
    }
}
