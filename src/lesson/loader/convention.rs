//! Parses a convention file, which renames the default convention's symbols and changes formulas.
//!
//! Every convention keeps the definitions at the same indices, so a [`SymbolId`] has the same role
//! in all of them, and a formula parsed with one symbol table is valid in another.

mod inheritance;
mod validation;

use std::collections::HashMap;
use std::sync::Arc;

use super::symbols::{FileSymbols, resolve_symbol};
use super::toml_tree::{Item, Table};
use crate::derivation::{
    Camera, Convention, ConventionId, DerivationRoles, SymbolTable, VectorStyle,
};
use crate::expr::{ParseContext, SymbolId};
use crate::math::{Float, Shape};

pub const KEYS: [&str; 5] = ["title", "names", "labels", "let", "mistake"];
const MAX_LABEL_CHARS: usize = 100;

/// The conventions that a file is applied to.
pub struct BaseConventions<'a> {
    /// Supplies the names and the formulas that the file does not change.
    pub default: &'a Convention,
    /// Supply the known mistakes. If empty, those of `default` are all inherited.
    pub mistake_sources: &'a [Arc<Convention>],
    /// The camera on which the file's formulas are validated.
    pub test_camera: &'a Camera<Float>,
}

/// Applies `file` to `base`. Returns `None` after reporting an error.
pub fn parse_convention(
    id: &str,
    index: ConventionId,
    file: &Table,
    base: &BaseConventions,
) -> Option<Convention> {
    let title = file.get_required("title", "title = \"…\", which names your course or book");
    let title = title.and_then(parse_label);
    let renamed = apply_names(file, &base.default.symbol_table)?;
    let formula_items = collect_entries_by_symbol(file, "let", &renamed);
    let redefined = apply_formulas(&formula_items, renamed)?;
    let locate = |symbol| {
        let item = formula_items.get(&symbol).copied();
        item.or(file.get("let")).unwrap_or(file.item)
    };
    let mut symbol_table = validation::validate_formulas(&redefined, base, &locate)?;
    let roles = DerivationRoles {
        convention: index,
        ..symbol_table.roles?
    };
    symbol_table.roles = Some(roles);
    let symbols = FileSymbols::new(apply_labels(file, &symbol_table));
    let variants = base.default.formula_variants.iter();
    let variants = variants.map(|variant| inheritance::orient_mistake(variant, roles).into());
    Some(Convention {
        id: id.into(),
        argument: id.into(),
        mistakes: inheritance::inherit_mistakes(file, &symbols, base)?.into(),
        formula_variants: variants.collect(),
        title: title?.into(),
        roles,
        symbol_table: symbols.symbol_table,
    })
}

/// Returns `base` with the `[names]` of `file` applied.
fn apply_names(file: &Table, base: &SymbolTable) -> Option<SymbolTable> {
    let items = collect_entries_by_symbol(file, "names", base);
    let renamed = base.map_definitions(|symbol, definition| {
        if let Some(name) = items.get(&symbol).and_then(|&item| parse_label(item)) {
            (definition.name, definition.label) = (name.trim().into(), name.trim().into());
        }
    });
    let names = renamed.list_names();
    let mut is_valid = true;
    for (&symbol, item) in &items {
        let name = names[symbol.0];
        let is_identifier = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if base.is_camera_symbol(symbol) {
            let help = "under [labels], it can be printed as you like";
            item.report_error::<()>(format!("`{}` cannot be renamed", item.key), help);
        } else if !is_identifier || name == "pi" {
            let help = "use letters, digits and _; a label under [labels] can be any text";
            item.report_error::<()>(format!("`{name}` cannot be a name"), help);
        } else if names.iter().filter(|other| **other == name).count() > 1 {
            let help = "rename the other one too";
            item.report_error::<()>(format!("two values are named `{name}`"), help);
        } else {
            continue;
        }
        is_valid = false;
    }
    is_valid.then_some(renamed)
}

/// Returns `base` with each definition in `items` changed. A formula must keep its symbol's shape.
fn apply_formulas(items: &HashMap<SymbolId, Item>, base: SymbolTable) -> Option<SymbolTable> {
    let symbols = FileSymbols::new(base);
    let change_definition = |(&symbol, &item): (&SymbolId, &Item)| {
        let mut definition = symbols.symbol_table[symbol].clone();
        if definition.is_input {
            let description = format!("`{}` is part of the camera, so it has no formula", item.key);
            return item.report_error(description, "remove this line");
        }
        let table = item.parse_long_form(&["is", "also", "by_hand", "from"]);
        let get = |key| table.as_ref()?.get(key);
        let shape = definition.shape;
        let parse_formula = |item| symbols.parse_expr_with_shape(item, shape);
        if let Some(item) = table.as_ref().map_or(Some(item), |table| table.get("is")) {
            definition.formula = parse_formula(item)?;
        }
        if let Some(item) = get("also") {
            definition.alternative = Some(parse_formula(item)?);
        }
        if let Some(item) = get("by_hand") {
            definition.hand_formula = Some(parse_formula(item)?);
        }
        if let (Some(VectorStyle::Direction { from, .. }), Some(item)) =
            (&mut definition.vector_style, get("from"))
        {
            symbols.parse_expr_with_shape(item, Shape::Vector3)?;
            *from = Some(symbols.parse_symbol(item)?);
        }
        Some((symbol, definition))
    };
    // Collect every result first, so that one error does not hide the others.
    let results: Vec<_> = items.iter().map(change_definition).collect();
    let changed: HashMap<_, _> = results.into_iter().collect::<Option<_>>()?;
    Some(symbols.symbol_table.map_definitions(|symbol, definition| {
        if let Some(changed) = changed.get(&symbol) {
            definition.clone_from(changed);
        }
    }))
}

/// Returns `symbol_table` with the `[labels]` of `file` applied.
pub fn apply_labels(file: &Table, symbol_table: &SymbolTable) -> SymbolTable {
    let labels = collect_entries_by_symbol(file, "labels", symbol_table);
    symbol_table.map_definitions(|symbol, definition| {
        if let Some(label) = labels.get(&symbol).and_then(|&item| parse_label(item)) {
            definition.label = label.into();
        }
    })
}

pub fn parse_label(item: Item<'_>) -> Option<&str> {
    let label = item.parse_string()?;
    if label.trim().is_empty() {
        return item.report_error("this label is empty", "write something in it");
    }
    if label.chars().count() > MAX_LABEL_CHARS {
        let description = format!("this label exceeds the limit of {MAX_LABEL_CHARS} characters");
        return item.report_error(description, "shorten it");
    }
    Some(label)
}

/// Returns the entries of `section`, with each key resolved to a symbol of `context`.
fn collect_entries_by_symbol<'a>(
    file: &Table<'a>,
    section: &str,
    context: &dyn ParseContext,
) -> HashMap<SymbolId, Item<'a>> {
    let resolve = |(_, item): (_, Item<'a>)| Some((resolve_symbol(context, item.key, item)?, item));
    let entries = file.parse_section(section);
    entries.into_iter().filter_map(resolve).collect()
}
