//! Parses `[[mistake]]` tables.

use std::collections::HashSet;
use std::sync::Arc;

use super::symbols::{FileSymbols, resolve_symbol};
use super::toml_tree::{Item, Table};
use crate::derivation::{Change, Environment, Mistake};
use crate::math::Float;

/// Bounded because diagnosis may test every pair of mistakes against an answer.
const MAX_MISTAKES: usize = 100;
pub const KEYS: [&str; 8] = [
    "id",
    "title",
    "was",
    "replace",
    "say",
    "convention",
    "common",
    "stacks",
];

/// Returns the mistakes listed under `key`, followed by `built_in`.
pub fn parse_mistakes(
    file: &Table,
    key: &str,
    symbols: &FileSymbols,
    built_in: &[Arc<Mistake>],
) -> Vec<Arc<Mistake>> {
    let mut used_ids = built_in.iter().map(|mistake| mistake.id.clone()).collect();
    let parse_item = |item| parse_mistake(item, symbols, &mut used_ids).map(Arc::new);
    let mut mistakes = file.parse_bounded_list(key, MAX_MISTAKES, parse_item);
    mistakes.extend_from_slice(built_in);
    mistakes
}

fn parse_mistake(
    item: Item,
    symbols: &FileSymbols,
    used_ids: &mut HashSet<String>,
) -> Option<Mistake> {
    let table = item.parse_table(&KEYS)?;
    let id = table.get_required("id", "id = \"…\"");
    let id = id.and_then(|item| item.parse_unique_id(used_ids));
    let feedback = symbols.parse_required_template(&table, "say");
    let title = symbols.find_template(&table, "title");
    let replace = table.get_required("replace", "replace = { name = \"formula\" }")?;
    let (change, id) = (parse_change(replace, symbols)?, id?);
    let title = title.unwrap_or_else(|| id.replace('-', " ").as_str().into());
    Some(Mistake {
        title: table.attach_previous_texts(title),
        id,
        feedback,
        convention_note: symbols.parse_optional_template(&table, "convention"),
        change,
        is_common: table.parse_flag("common"),
        is_stackable: table.parse_flag("stacks"),
    })
}

/// Returns `shared` with the fields that `table`, a convention's `[[mistake]]`, overrides.
pub fn apply_overrides(shared: Mistake, table: &Table, symbols: &FileSymbols) -> Mistake {
    let parse_template_or = |key, shared| symbols.find_template(table, key).unwrap_or(shared);
    let replace = table.get("replace");
    let change = replace.and_then(|item| parse_change(item, symbols));
    Mistake {
        title: table.attach_previous_texts(parse_template_or("title", shared.title)),
        feedback: parse_template_or("say", shared.feedback),
        convention_note: parse_template_or("convention", shared.convention_note),
        change: change.unwrap_or(shared.change),
        ..shared
    }
}

fn parse_change(replace: Item, symbols: &FileSymbols) -> Option<Change> {
    let table = &*symbols.symbol_table;
    let mut bindings = Vec::new();
    for (_, item) in replace.parse_entries()? {
        if let Some(symbol) = resolve_symbol(table, item.key, item)
            && !symbols.invalid.contains(&symbol)
            && let Some(formula) = symbols.parse_expr_with_shape(item, table[symbol].shape)
        {
            bindings.push((symbol, formula));
        }
    }
    // A formula may use its own symbol, but not through other symbols.
    let environment =
        Environment::<Float>::new(symbols.symbol_table.clone(), 0).with_formulas(&bindings);
    for (symbol, formula) in bindings.iter().filter(|_| symbols.invalid.is_empty()) {
        let mut others = formula.symbols().to_vec();
        others.retain(|other| other != symbol);
        if environment.collect_dependencies(&others).contains(symbol) {
            let name = &table[*symbol].name;
            let description = format!(
                "this replaces `{name}` with a formula that depends on `{name}`, which is a cycle"
            );
            return replace.report_error(description, "write it from earlier names");
        }
    }
    Some(Change::Definitions(bindings))
}
