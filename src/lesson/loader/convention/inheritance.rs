//! Gives a convention its known mistakes: inherited ones, with the overrides in its file.

use std::sync::Arc;

use super::BaseConventions;
use crate::derivation::{Change, Convention, DerivationRoles, Environment, Mistake, SymbolTable};
use crate::expr::{Expr, suggest_alternatives};
use crate::lesson::loader::mistakes;
use crate::lesson::loader::symbols::FileSymbols;
use crate::lesson::loader::toml_tree::{Item, Table};

/// Returns the known mistakes of the convention that `file` defines, most likely first.
pub fn inherit_mistakes(
    file: &Table,
    symbols: &FileSymbols,
    base: &BaseConventions,
) -> Option<Vec<Arc<Mistake>>> {
    let (table, roles) = (&symbols.symbol_table, symbols.symbol_table.roles?);
    let overrides = file.parse_list("mistake", |item| parse_override(item, base.default));
    let environment = Environment::new(table.clone(), 0).with_camera(base.test_camera);
    let matrix = Expr::from_symbol(roles.matrix);
    let inherit = |shared: &Arc<Mistake>| {
        let own_entry = overrides.iter().find(|(id, _)| *id == shared.id);
        let uses_default = base.mistake_sources.is_empty() || own_entry.is_some();
        let mut mistake = find_applicable_version(&shared.id, table, base.mistake_sources)
            .or_else(|| uses_default.then(|| orient_mistake(shared, roles)))?;
        if let Some((_, fields)) = own_entry {
            mistake = mistakes::apply_overrides(mistake, fields, symbols);
        }
        // A mistake in one convention can be the correct formula in another.
        (!mistake.is_hidden(&environment, &matrix)).then(|| Arc::new(mistake))
    };
    Some(base.default.mistakes.iter().filter_map(inherit).collect())
}

/// Parses a `[[mistake]]` and its `id`, which must be that of one of `default`'s mistakes.
fn parse_override<'a>(item: Item<'a>, default: &Convention) -> Option<(&'a str, Table<'a>)> {
    let table = item.parse_table(&mistakes::KEYS)?;
    let Some(id_item) = table.get("id") else {
        let help = "give the id of the built-in mistake that it changes";
        return item.report_error("this mistake has no `id`", help);
    };
    let id = id_item.parse_string()?;
    let known_ids = Vec::from_iter(default.mistakes.iter().map(|mistake| &*mistake.id));
    if !known_ids.contains(&id) {
        let help = suggest_alternatives(id, &known_ids);
        return id_item.report_error(format!("`{id}` is not a built-in mistake"), help);
    }
    Some((id, table))
}

/// Returns the mistake `id` from the source that is most similar to `table`.
///
/// A mistake's text says which formula is correct, and why. So its source must have the same
/// formulas for the symbols that it replaces, and a third axis with the same direction.
fn find_applicable_version(
    id: &str,
    table: &SymbolTable,
    sources: &[Arc<Convention>],
) -> Option<Mistake> {
    let roles = table.roles?;
    let versions = sources.iter().filter_map(|source| {
        let mistake = source.mistakes.iter().find(|mistake| mistake.id == id)?;
        let differs = |&symbol: &_| source.symbol_table[symbol].formula != table[symbol].formula;
        let mut replacements = mistake.get_replacements().iter();
        let is_applicable = source.roles.is_z_symbol_forward() == roles.is_z_symbol_forward()
            && source.roles.has_row_vectors == roles.has_row_vectors
            && !replacements.any(|(symbol, _)| differs(symbol));
        is_applicable.then(|| (table.iter_symbols().filter(differs).count(), mistake))
    });
    let (_, nearest) = versions.min_by_key(|(difference_count, _)| *difference_count)?;
    Some(Mistake::clone(nearest))
}

/// Negates any formula that `mistake` binds to `roles.sight`, if that vector points forward.
pub fn orient_mistake(mistake: &Mistake, roles: DerivationRoles) -> Mistake {
    let mut mistake = mistake.clone();
    if let Change::Definitions(bindings) = &mut mistake.change {
        for (symbol, formula) in bindings {
            if roles.is_sight_forward && *symbol == roles.sight {
                *formula = formula.negated();
            }
        }
    }
    mistake
}
