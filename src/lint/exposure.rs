//! An index of what pages display, in which each question looks up its answer.

use std::collections::HashMap;

use crate::derivation::Environment;
use crate::expr::{Expr, SymbolId};
use crate::lesson::Page;
use crate::math::{Number, Value};
use crate::render::HiddenAnswer;

/// Each map value describes the first page element that exposes its key.
#[derive(Default)]
pub struct ExposureIndex {
    symbols: HashMap<SymbolId, String>,
    /// Placeholders, keyed by formula text.
    placeholders: HashMap<String, String>,
    /// Parenthesized substrings of the page text.
    vectors: HashMap<String, String>,
}

impl ExposureIndex {
    pub fn add_page(&mut self, page: &Page, environment: &Environment) {
        let table = environment.symbol_table();
        let location = format!("on the page \"{}\"", page.title.source());
        for &symbol in &page.shown_symbols {
            let description = format!("showing `{}` {location}", table[symbol].name);
            self.add_expression(&Expr::from_symbol(symbol), description, environment);
        }
        for expr in page.iter_placeholders() {
            let notation = expr.to_notation(environment);
            let description = format!("the value of `{notation}` {location}");
            self.add_expression(expr, description, environment);
        }
        for rest in page.text.source().replace('−', "-").split('(').skip(1) {
            if let Some((inside, _)) = rest.split_once(')') {
                let entry = self.vectors.entry(format!("({inside})"));
                entry.or_insert_with(|| format!("the text ({inside}) {location}"));
            }
        }
    }

    fn add_expression(&mut self, expr: &Expr, description: String, environment: &Environment) {
        for symbol in environment.collect_dependencies(expr.symbols()) {
            if !environment.symbol_table()[symbol].is_input || expr.symbols().contains(&symbol) {
                let entry = self.symbols.entry(symbol);
                entry.or_insert_with(|| description.clone());
            }
        }
        let formula = expr.to_notation(environment).to_string();
        self.placeholders.entry(formula).or_insert(description);
    }

    /// Describes the page element that reveals `hidden_answer`, whose value is `expected`.
    pub fn find_exposure(
        &self,
        hidden_answer: &HiddenAnswer,
        expected: &Value<Number>,
        environment: &Environment,
    ) -> Option<&String> {
        let (answer, mut symbols) = (
            &hidden_answer.answer,
            hidden_answer.revealing_symbols.iter(),
        );
        let is_computed = expected.shape().is_vector() && !answer.symbols().is_empty();
        let formula = answer.to_notation(environment).to_string();
        symbols
            .find_map(|symbol| self.symbols.get(symbol))
            .or_else(|| self.placeholders.get(&formula))
            .or_else(|| is_computed.then(|| self.vectors.get(&expected.to_input_text()))?)
    }
}
