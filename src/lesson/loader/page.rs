//! Parses `[[page]]` tables.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::symbols::FileSymbols;
use super::toml_tree::{Item, Table};
use super::{question, setup};
use crate::derivation::Step;
use crate::expr::{Expr, SymbolId};
use crate::lesson::{CameraSetup, Page};

const KEYS: [&str; 12] = [
    "given", "id", "title", "step", "text", "show", "draw", "camera", "edit", "animate",
    "question", "optional",
];

const MAX_LISTED_SYMBOLS: usize = 100;

/// Parses every page of `file`, and appends the pages' cameras to `setups`.
pub fn parse_pages(
    file: &Table,
    symbols: &FileSymbols,
    setups: &mut Vec<CameraSetup>,
) -> Vec<Page> {
    let mut parser = PageParser {
        symbols,
        setups,
        page_ids: HashSet::new(),
        question_ids: HashSet::new(),
        title_counts: HashMap::new(),
        has_optional_page: false,
        is_deferred: file.get("feedback").and_then(|item| item.value().as_str()) == Some("end"),
    };
    let example = "[[page]] with a title and some text";
    let pages = file.get_required("page", example);
    if pages.is_some_and(|item| item.to_list().is_empty()) {
        let help = format!("add {example}");
        file.item
            .report_error::<()>("the lesson has no pages", help);
    }
    file.parse_list("page", |item| parser.parse_page(item))
}

struct PageParser<'a> {
    symbols: &'a FileSymbols,
    setups: &'a mut Vec<CameraSetup>,
    page_ids: HashSet<String>,
    question_ids: HashSet<String>,
    /// The number of pages parsed so far with each title.
    title_counts: HashMap<String, usize>,
    has_optional_page: bool,
    is_deferred: bool,
}

impl PageParser<'_> {
    fn parse_page(&mut self, item: Item) -> Option<Page> {
        let table = item.parse_table(&KEYS)?;
        let symbols = self.symbols;
        let title = symbols.parse_required_template(&table, "title");
        let is_optional = self.parse_optional_key(&table);
        let questions = table.parse_list("question", |item| {
            let mut question = question::parse_question(item, symbols, &mut self.question_ids)?;
            if is_optional {
                question.points = 0.0;
            }
            Some(Arc::new(question))
        });
        let title_count = self.title_counts.entry(title.source().into()).or_default();
        *title_count += 1;
        let id = table
            .get("id")
            .and_then(|item| item.parse_unique_id(&mut self.page_ids));
        let key = id.unwrap_or_else(|| match questions.first() {
            Some(first) => format!("question {}", first.id),
            None => format!("{} {title_count}", title.source()),
        });
        let get_camera_key = |key| match table.get(key)? {
            item if symbols.symbol_table.roles.is_some() => Some(item),
            item => {
                let description = format!("`{key}` needs the derivation");
                item.report_error(description, "add a [camera] to the lesson")
            }
        };
        let parse_symbols = |key, parse: fn(&FileSymbols, Item) -> _| {
            let parse_item = |item| parse(symbols, item);
            table.get(key)?;
            Some(table.parse_bounded_list(key, MAX_LISTED_SYMBOLS, parse_item))
        };
        let setup_index = get_camera_key("camera").and_then(|item| self.intern_setup(item));
        let mut page = Page {
            referenced_symbols: Vec::new(),
            first_question_number: 1 + self.question_ids.len() - questions.len(),
            key,
            title,
            step: get_camera_key("step").and_then(|item| item.parse_enum(&Step::ALL)),
            text: symbols.parse_optional_template(&table, "text"),
            shown_symbols: parse_symbols("show", FileSymbols::parse_symbol).unwrap_or_default(),
            given_symbols: parse_symbols("given", FileSymbols::parse_symbol),
            drawn_symbols: parse_symbols("draw", parse_drawable_symbol),
            setup_index: setup_index.unwrap_or(0),
            opens_editor: table.parse_flag("edit"),
            is_animated: get_camera_key("animate").and_then(Item::parse_bool) == Some(true),
            is_optional,
            questions,
            span: item.span(),
        };
        let mut referenced = BTreeSet::from_iter(page.iter_displayed_symbols());
        referenced.extend(page.iter_placeholders().flat_map(Expr::symbols));
        referenced.extend(page.drawn_symbols.iter().flatten());
        for question in &page.questions {
            referenced.extend(question.collect_symbols());
        }
        page.referenced_symbols = referenced.into_iter().collect();
        Some(page)
    }

    fn parse_optional_key(&mut self, table: &Table) -> bool {
        let is_optional = table.parse_flag("optional");
        let is_first = self.title_counts.is_empty();
        if is_optional && self.is_deferred {
            table.item.report_error::<()>(
                "a lesson with feedback = \"end\" cannot have an optional page",
                "remove `optional`, and give its questions points = 0",
            );
        } else if is_optional && is_first || !is_optional && self.has_optional_page {
            let help = "put the required pages first, and the optional pages after them";
            table
                .item
                .report_error::<()>("this page is out of order", help);
        }
        self.has_optional_page = is_optional;
        is_optional
    }

    /// Returns an index into `setups`. Pages with equal fixed cameras share a setup and its values.
    fn intern_setup(&mut self, item: Item) -> Option<usize> {
        let setup = CameraSetup {
            is_locked: true,
            ..setup::parse_camera_setup(item, self.symbols, &setup::KEYS[..setup::KEYS.len() - 1])?
        };
        let is_same = |other: &CameraSetup| {
            setup.random.or(other.random).is_none() && other.components == setup.components
        };
        if let Some(index) = self.setups[1..].iter().position(is_same) {
            return Some(index + 1);
        }
        self.setups.push(setup);
        Some(self.setups.len() - 1)
    }
}

fn parse_drawable_symbol(symbols: &FileSymbols, item: Item) -> Option<SymbolId> {
    let symbol = symbols.parse_symbol(item)?;
    let shape = symbols.symbol_table[symbol].shape;
    if !shape.is_vector() {
        let help = "name a vector or a point";
        return item.report_error(format!("{shape} cannot be drawn"), help);
    }
    Some(symbol)
}
