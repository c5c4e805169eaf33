//! Parses the expressions, symbols and templates of a file against its symbol table.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use toml::de::DeValue;

use super::toml_tree::{Item, Table};
use crate::derivation::{SymbolTable, Template};
use crate::expr::{Expr, ParseContext, SymbolId, TextError, suggest_alternatives};
use crate::math::Shape;

#[derive(Default)]
pub struct FileSymbols {
    /// The span of the definition of each symbol that the file defines.
    pub spans: HashMap<SymbolId, Range<usize>>,
    pub symbol_table: Arc<SymbolTable>,
    /// Symbols whose definitions already have a diagnostic. Their uses are not reported again.
    pub invalid: HashSet<SymbolId>,
}

/// An expression with the text that it was parsed from.
pub struct ParsedExpr<'a> {
    pub item: Item<'a>,
    pub text: String,
    pub expr: Expr,
}

impl<'a> ParsedExpr<'a> {
    pub fn parse(item: Item<'a>, context: &dyn ParseContext) -> Option<Self> {
        let text = to_expression_text(item).filter(|_| !item.collector.is_full())?;
        match Expr::parse(&text, context) {
            Ok(expr) => Some(Self { item, text, expr }),
            Err(error) => item.report_text_error(&text, error),
        }
    }

    pub fn infer_shape(&self, shape_of: &dyn Fn(SymbolId) -> Shape) -> Option<Shape> {
        let shape = self.expr.infer_shape(shape_of);
        shape.map_or_else(|error| self.item.report_text_error(&self.text, error), Some)
    }
}

/// Converts `item` to expression text. Accepts a string, a number, an array or an array of rows.
fn to_expression_text(item: Item) -> Option<String> {
    match item.value() {
        DeValue::String(_) => item.parse_string().map(Into::into),
        DeValue::Array(_) => {
            let items = item.to_list();
            let entries: Option<Vec<_>> = items.iter().copied().map(to_expression_text).collect();
            let has_rows = items.iter().any(|item| item.value().is_array());
            let function = if has_rows { "rows" } else { "" };
            Some(format!("{function}({})", entries?.join(", ")))
        }
        _ => item
            .as_number_literal()
            .map(Into::into)
            .or_else(|| item.report_type_mismatch("a number, a list or an expression in quotes")),
    }
}

impl FileSymbols {
    pub fn new(symbol_table: SymbolTable) -> Self {
        Self {
            symbol_table: symbol_table.into(),
            ..Self::default()
        }
    }

    pub fn parse_expr(&self, item: Item) -> Option<(Expr, Shape)> {
        let parsed = ParsedExpr::parse(item, &*self.symbol_table)
            .filter(|parsed| self.has_valid_symbols(&parsed.expr))?;
        let shape = parsed.infer_shape(&|symbol| self.symbol_table[symbol].shape)?;
        Some((parsed.expr, shape))
    }

    pub fn parse_expr_with_shape(&self, item: Item, expected: Shape) -> Option<Expr> {
        let (expr, shape) = self.parse_expr(item)?;
        let help = match (shape, expected) {
            _ if shape == expected => return Some(expr),
            (_, Shape::Boolean) => ", such as \"t.z < 0\"",
            (Shape::Vector4, Shape::Vector3) => ", with decimals written with a point",
            _ => "",
        };
        let help = format!("it must be {expected}{help}");
        item.report_error(format!("`{}` is {shape}", item.key), help)
    }

    pub fn parse_symbol(&self, item: Item) -> Option<SymbolId> {
        resolve_symbol(&*self.symbol_table, item.parse_string()?.trim(), item)
            .filter(|symbol| !self.invalid.contains(symbol))
    }

    pub fn parse_template(&self, item: Item) -> Option<Template> {
        let text = item.parse_string()?;
        let parse_placeholder = |range: Range<usize>| {
            let source = text
                .get(range.clone())
                .filter(|_| !item.collector.is_full())?;
            match Expr::parse(source, &*self.symbol_table).and_then(|expr| self.check_shape(expr)) {
                Ok(expr) => Some(expr),
                Err(TextError { message, span }) => {
                    let span = range.start + span.start..range.start + span.end;
                    item.report_text_error(text, TextError::new(span, message))
                }
            }
        };
        Template::parse(text, item.span(), &self.symbol_table, parse_placeholder)
            .map_or_else(|error| item.report_text_error(text, error), Some)
    }

    fn check_shape(&self, expr: Expr) -> Result<Expr, TextError> {
        if self.has_valid_symbols(&expr) {
            expr.infer_shape(&|symbol| self.symbol_table[symbol].shape)?;
        }
        Ok(expr)
    }

    /// Returns `None` if `key` is absent or invalid.
    pub fn find_template(&self, table: &Table, key: &str) -> Option<Template> {
        self.parse_template(table.get(key)?)
    }

    /// Returns an empty template if `key` is absent.
    pub fn parse_optional_template(&self, table: &Table, key: &str) -> Template {
        self.find_template(table, key).unwrap_or_default()
    }

    pub fn parse_required_template(&self, table: &Table, key: &str) -> Template {
        let item = table.get_required(key, format_args!("{key} = \"…\""));
        let parse_nonempty = |item: Item| match item.value().as_str().map(str::trim) {
            Some("") => item.report_error(format!("`{key}` is empty"), "write something in it"),
            _ => self.parse_template(item),
        };
        item.and_then(parse_nonempty).unwrap_or_default()
    }

    pub fn has_valid_symbols(&self, expr: &Expr) -> bool {
        let mut symbols = expr.symbols().iter();
        symbols.all(|symbol| !self.invalid.contains(symbol))
    }
}

/// Looks up `name` in `context`, and reports an error at `item` if it is undefined.
pub fn resolve_symbol(context: &dyn ParseContext, name: &str, item: Item) -> Option<SymbolId> {
    context.find_symbol(name).or_else(|| {
        let known_names = (!item.collector.is_full()).then_some(context)?.list_names();
        let help = suggest_alternatives(name, &known_names);
        item.report_error(format!("`{name}` is not defined"), help)
    })
}
