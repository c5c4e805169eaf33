//! Markdown templates with `{{ }}` placeholders for expression values.

use std::ops::Range;
use std::sync::Arc;

use super::{Environment, SymbolTable};
use crate::expr::{Expr, Message, ParseContext, SymbolId, TextError};
use crate::math::{Scalar, Value};

const MAX_PLACEHOLDERS: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Template(Arc<TemplateData>);

#[derive(Clone, Debug, Default)]
struct TemplateData {
    source: String,
    /// Earlier versions of `source`, oldest first. A stored answer names an option by its source.
    previous_sources: Vec<String>,
    placeholders: Vec<Placeholder>,
    /// The byte range of the template in its source file.
    span: Range<usize>,
    /// The table that resolves the template's names. It may be rendered with a table that gives the
    /// same symbols different names.
    symbol_table: Option<Arc<SymbolTable>>,
}

#[derive(Clone, Debug)]
pub struct Placeholder {
    /// The byte range in `source`, including the braces.
    pub span: Range<usize>,
    pub expr: Expr,
}

impl Template {
    /// `parse_expression` receives the byte range of each expression, and reports its own errors.
    pub fn parse(
        source: &str,
        span: Range<usize>,
        table: &Arc<SymbolTable>,
        mut parse_expression: impl FnMut(Range<usize>) -> Option<Expr>,
    ) -> Result<Self, TextError> {
        let mut placeholders = Vec::new();
        let mut rest = source;
        while let Some((_, after_open)) = rest.split_once("{{") {
            let start = source.len() - after_open.len();
            let Some((text, after)) = after_open.split_once("}}") else {
                let message = Message::new("this {{ is not closed", "end the placeholder with }}");
                return Err(TextError::new(start - 2..start, message));
            };
            if placeholders.len() == MAX_PLACEHOLDERS {
                let text =
                    format!("this text is past the limit of {MAX_PLACEHOLDERS} placeholders");
                let message = Message::new(text, "split it");
                return Err(TextError::new(start - 2..start, message));
            }
            let span = start - 2..start + text.len() + 2;
            let expr = parse_expression(start..start + text.len());
            placeholders.extend(expr.map(|expr| Placeholder { span, expr }));
            rest = after;
        }
        Ok(Self(Arc::new(TemplateData {
            source: source.into(),
            previous_sources: Vec::new(),
            placeholders,
            span,
            symbol_table: Some(table.clone()),
        })))
    }

    pub fn with_previous_sources(mut self, previous_sources: Vec<String>) -> Self {
        Arc::make_mut(&mut self.0).previous_sources = previous_sources;
        self
    }

    /// Resolves `name`, and returns its symbol with the table that labels it: `display_table` if
    /// that defines the symbol, and the template's own table otherwise.
    pub fn resolve_name<'a>(
        &'a self,
        name: &str,
        display_table: &'a SymbolTable,
    ) -> Option<(SymbolId, &'a SymbolTable)> {
        let source_table = self.0.symbol_table.as_deref().unwrap_or(display_table);
        let symbol = source_table.find_symbol(name)?;
        let is_displayable = display_table.has_symbol(symbol)
            && source_table.roles.is_some() == display_table.roles.is_some();
        if is_displayable {
            Some((symbol, display_table))
        } else {
            Some((symbol, source_table))
        }
    }

    pub fn span(&self) -> &Range<usize> {
        &self.0.span
    }

    pub fn source(&self) -> &str {
        &self.0.source
    }

    pub fn previous_sources(&self) -> &[String] {
        &self.0.previous_sources
    }

    /// Returns `source` with each placeholder replaced by `render(index, placeholder)`.
    pub fn replace_placeholders(&self, render: impl Fn(usize, &Placeholder) -> String) -> String {
        let mut text = self.source().to_owned();
        // Replacing from the end keeps the earlier spans valid.
        for (index, placeholder) in self.placeholders().iter().enumerate().rev() {
            text.replace_range(placeholder.span.clone(), &render(index, placeholder));
        }
        text
    }

    /// Returns a key that is equal for two templates whose text and values agree in `environment`.
    pub fn to_comparison_key<S: Scalar>(&self, environment: &Environment<S>) -> String {
        self.replace_placeholders(|_, placeholder| {
            let value = placeholder.expr.evaluate(environment);
            // Twelve significant figures exceed the displayed precision but exclude rounding error.
            let entries = value.iter().flat_map(Value::iter_entries);
            Vec::from_iter(entries.map(|entry| format!("{:.11e}", entry.to_f64()))).join(", ")
        })
    }

    pub fn iter_expressions(&self) -> impl Iterator<Item = &Expr> {
        let placeholders = self.placeholders().iter();
        placeholders.map(|placeholder| &placeholder.expr)
    }

    pub fn placeholders(&self) -> &[Placeholder] {
        &self.0.placeholders
    }
}

impl From<&str> for Template {
    fn from(source: &str) -> Self {
        Self(Arc::new(TemplateData {
            source: source.into(),
            ..TemplateData::default()
        }))
    }
}
