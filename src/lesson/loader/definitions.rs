//! Parses `[input]` and `[let]`: definitions in any order, checked for cycles and shapes.

use std::cell::Cell;
use std::collections::HashMap;

use super::convention::{apply_labels, parse_label};
use super::symbols::{FileSymbols, ParsedExpr, resolve_symbol};
use super::toml_tree::{Item, MOVE_UP_HELP, TOP_LEVEL_KEYS, Table};
use crate::derivation::{Definition, Step, SymbolTable, VectorStyle};
use crate::expr::{Expr, Message, ParseContext, SymbolId};
use crate::math::{Axis, Shape};

/// Maximum length of a chain of definitions in which each depends on the next.
const MAX_DEPENDENCY_DEPTH: usize = 100;
const MAX_INPUTS: usize = 100;

const KEYS: [&str; 9] = [
    "is", "label", "kind", "from", "to_scale", "axis", "step", "also", "by_hand",
];

/// Returns `base` extended with the definitions in `file`.
pub fn parse_definitions(file: &Table, base: &SymbolTable) -> FileSymbols {
    let mut scope = DefinitionScope {
        base,
        local_symbols: HashMap::new(),
        defining: None,
    };
    let mut definitions = scope.declare_symbols(file);
    for definition in &mut definitions {
        scope.defining = (!definition.is_input).then_some(definition.item.key);
        let item = match &definition.table {
            Some(table) => table.get_required("is", "is = \"…\""),
            None => Some(definition.item),
        };
        definition.formula = item.and_then(|item| ParsedExpr::parse(item, &scope));
    }
    scope.defining = None;
    let resolver = Resolver {
        base,
        definitions: &definitions,
    };
    for definition in &definitions {
        resolver.resolve_definition(definition, &mut Vec::new());
    }
    let (mut symbol_table, mut symbols) = (base.clone(), FileSymbols::default());
    for definition in &definitions {
        if definition.get_shape().is_none() {
            symbols.invalid.insert(definition.symbol);
        }
        let span = definition.item.span();
        symbols.spans.insert(definition.symbol, span);
        symbol_table.push(definition.to_definition(&scope));
    }
    if file.get("labels").is_some() {
        symbol_table = apply_labels(file, &symbol_table);
    }
    symbols.symbol_table = symbol_table.into();
    for definition in &definitions {
        definition.check_optional_keys(&symbols);
    }
    symbols
}

struct DefinitionScope<'a> {
    base: &'a SymbolTable,
    local_symbols: HashMap<&'a str, SymbolId>,
    defining: Option<&'a str>,
}

impl<'a> DefinitionScope<'a> {
    /// Gives a symbol to each valid name under `[input]` and `[let]`.
    fn declare_symbols(&mut self, file: &Table<'a>) -> Vec<PendingDefinition<'a>> {
        let mut definitions = Vec::new();
        for (section, is_input) in [("input", true), ("let", false)] {
            for (span, item) in file.parse_section(section) {
                if let Some(message) = self.find_name_error(item.key) {
                    item.collector.report_error(&span, message);
                } else if is_input && definitions.len() == MAX_INPUTS {
                    let text = format!("this input exceeds the limit of {MAX_INPUTS} inputs");
                    let message = Message::new(text, "move some to [let]");
                    item.collector.report_error(&span, message);
                } else {
                    let symbol = SymbolId(self.base.iter_symbols().len() + definitions.len());
                    self.local_symbols.insert(item.key, symbol);
                    definitions.push(PendingDefinition {
                        symbol,
                        item,
                        table: item.parse_long_form(&KEYS),
                        is_input,
                        formula: None,
                        state: ResolutionState::Unresolved.into(),
                    });
                }
            }
        }
        definitions
    }

    fn find_name_error(&self, name: &str) -> Option<Message> {
        let is_identifier = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let (reason, help) = match self.find_symbol(name) {
            Some(symbol) if self.base.is_camera_symbol(symbol) => {
                ("is part of the camera", "set it under [camera]")
            }
            Some(symbol) if self.base.has_symbol(symbol) => (
                "is one of the derivation's names",
                "choose another; under [labels], either can be printed as you like",
            ),
            Some(_) => ("is defined twice", "choose another name"),
            None if TOP_LEVEL_KEYS.contains(&name) => {
                ("is a key of the lesson itself", MOVE_UP_HELP)
            }
            None if name == "pi" => ("is built in", "choose another name"),
            None if !is_identifier => (
                "cannot be a name",
                "use letters, digits and _, with a letter first",
            ),
            None => return None,
        };
        Some(Message::new(format!("`{name}` {reason}"), help))
    }
}

impl ParseContext for DefinitionScope<'_> {
    fn find_symbol(&self, name: &str) -> Option<SymbolId> {
        let local = self.local_symbols.get(name).copied();
        local.or_else(|| self.base.find_symbol(name))
    }
    fn list_names(&self) -> Vec<&str> {
        let mut local_names: Vec<_> = self.local_symbols.keys().copied().collect();
        local_names.sort_unstable_by_key(|name| self.local_symbols[name]);
        [local_names, self.base.list_names()].concat()
    }
    fn get_definition_name(&self) -> Option<&str> {
        self.defining
    }
}

struct PendingDefinition<'a> {
    symbol: SymbolId,
    item: Item<'a>,
    table: Option<Table<'a>>,
    is_input: bool,
    formula: Option<ParsedExpr<'a>>,
    state: Cell<ResolutionState>,
}

#[derive(Clone, Copy)]
enum ResolutionState {
    Unresolved,
    Resolving,
    Valid { shape: Shape, depth: usize },
    Invalid,
}

impl<'a> PendingDefinition<'a> {
    fn get(&self, key: &str) -> Option<Item<'a>> {
        self.table.as_ref()?.get(key)
    }

    /// Returns `None` unless the definition is valid.
    fn get_shape(&self) -> Option<Shape> {
        match self.state.get() {
            ResolutionState::Valid { shape, .. } => Some(shape),
            _ => None,
        }
    }

    fn parse_enum<T: Copy>(&self, key: &str, options: &[(&str, T)]) -> Option<T> {
        self.get(key)?.parse_enum(options)
    }

    fn to_definition(&self, scope: &DefinitionScope) -> Definition {
        let parse_symbol = |item: Item| resolve_symbol(scope, item.parse_string()?, item);
        let from = self.get("from").and_then(parse_symbol);
        let to_scale = self.get("to_scale").and_then(Item::parse_bool) != Some(false);
        let direction = VectorStyle::Direction { from, to_scale };
        let kinds = [("point", VectorStyle::Point), ("direction", direction)];
        let parse_formula = |key| Some(ParsedExpr::parse(self.get(key)?, scope)?.expr);
        let label = self.get("label").and_then(parse_label);
        let formula = self.formula.as_ref().map(|parsed| parsed.expr.clone());
        Definition {
            name: self.item.key.into(),
            label: label.unwrap_or(self.item.key).into(),
            formula: formula.unwrap_or_else(|| Expr::from_symbol(self.symbol)),
            alternative: parse_formula("also"),
            hand_formula: parse_formula("by_hand"),
            shape: self.get_shape().unwrap_or(Shape::Number),
            is_input: self.is_input,
            step: self.parse_enum("step", &Step::ALL),
            axis: self.parse_enum("axis", &Axis::ALL.map(|axis| (axis.as_str(), axis))),
            vector_style: self.parse_enum("kind", &kinds).or(from.map(|_| direction)),
        }
    }

    /// Checks the optional keys, whose validity depends on the shapes of other symbols.
    fn check_optional_keys(&self, symbols: &FileSymbols) -> Option<()> {
        let (item, shape) = (self.item, self.get_shape()?);
        if shape == Shape::Boolean && self.is_input {
            let help = "give a number, a vector or a matrix";
            return item.report_error("an input cannot be a condition", help);
        }
        let definition = &symbols.symbol_table[self.symbol];
        for (key, _) in definition.iter_alternatives() {
            symbols.parse_expr_with_shape(self.get(key)?, shape);
        }
        if let Some(VectorStyle::Direction { from: Some(_), .. }) = definition.vector_style {
            symbols.parse_expr_with_shape(self.get("from")?, Shape::Vector3);
        }
        if definition.vector_style.is_some() && !shape.is_vector() {
            let help = "remove `kind` and `from`";
            return item.report_error(format!("{shape} cannot be drawn"), help);
        }
        Some(())
    }
}

impl Definition {
    /// Iterates over the formulas that must equal `formula`, each with its key in a lesson file.
    pub fn iter_alternatives(&self) -> impl Iterator<Item = (&'static str, &Expr)> {
        [("also", &self.alternative), ("by_hand", &self.hand_formula)]
            .into_iter()
            .filter_map(|(key, formula)| Some((key, formula.as_ref()?)))
    }
}

/// Infers the shapes of `definitions` depth first, and detects cycles.
struct Resolver<'a> {
    base: &'a SymbolTable,
    definitions: &'a [PendingDefinition<'a>],
}

impl<'a> Resolver<'a> {
    /// Returns `None` for a symbol of `base`.
    fn find_definition(&self, symbol: SymbolId) -> Option<&PendingDefinition<'a>> {
        let index = symbol.0.checked_sub(self.base.iter_symbols().len())?;
        self.definitions.get(index)
    }

    /// `stack` has the names of the definitions being resolved, outermost first.
    fn resolve_definition(&self, definition: &PendingDefinition<'a>, stack: &mut Vec<&'a str>) {
        if matches!(definition.state.get(), ResolutionState::Unresolved) {
            definition.state.set(ResolutionState::Resolving);
            stack.push(definition.item.key);
            let state = self.infer_shape_and_depth(definition, stack);
            definition
                .state
                .set(state.unwrap_or(ResolutionState::Invalid));
            stack.pop();
        }
    }

    fn infer_shape_and_depth(
        &self,
        definition: &PendingDefinition<'a>,
        stack: &mut Vec<&'a str>,
    ) -> Option<ResolutionState> {
        let (item, formula) = (definition.item, definition.formula.as_ref()?);
        let report_too_deep = || {
            let text = format!("this dependency chain exceeds the limit of {MAX_DEPENDENCY_DEPTH}");
            item.report_error(text, "shorten it")
        };
        if stack.len() > MAX_DEPENDENCY_DEPTH {
            return report_too_deep();
        }
        let mut max_depth = 0;
        let symbols = formula.expr.symbols().iter();
        for dependency in symbols.filter_map(|&symbol| self.find_definition(symbol)) {
            self.resolve_definition(dependency, stack);
            match dependency.state.get() {
                ResolutionState::Valid { depth, .. } => max_depth = max_depth.max(depth),
                ResolutionState::Resolving => {
                    let name = dependency.item.key;
                    let start = stack.iter().position(|entry| *entry == name)?;
                    let path = stack[start..].join(" → ");
                    let description = format!("these definitions form a cycle: {path} → {name}");
                    return item.report_error(description, "define one without the others");
                }
                ResolutionState::Unresolved | ResolutionState::Invalid => return None,
            }
        }
        let depth = max_depth + 1;
        if depth > MAX_DEPENDENCY_DEPTH {
            return report_too_deep();
        }
        let shape = formula.infer_shape(&|symbol| {
            let local = self
                .find_definition(symbol)
                .and_then(PendingDefinition::get_shape);
            local.unwrap_or_else(|| self.base[symbol].shape)
        })?;
        Some(ResolutionState::Valid { shape, depth })
    }
}
