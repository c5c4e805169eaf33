//! Resolves the labels that students write before a value, such as `u =`, `up x a =` and `|a| =`.

use std::collections::HashMap;

use crate::derivation::SymbolTable;
use crate::expr::{LabelProvider, Operation, SymbolId};
use crate::math::{Notation, Shape};

/// The word count of the longest spelling, such as `| up × a |`.
const MAX_LABEL_WORDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Symbol(SymbolId),
    /// One entry of a vector, such as `t.x` or `-u·eye`.
    Component(SymbolId, usize),
    Unknown,
}

impl Label {
    pub fn as_symbol(self) -> Option<SymbolId> {
        match self {
            Self::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }
}

/// Maps each normalized spelling to its meaning. Spellings are case-sensitive.
pub struct LabelIndex(HashMap<String, Label>);

impl LabelIndex {
    pub fn from_symbol_table(table: &SymbolTable) -> Self {
        let mut index = HashMap::new();
        let mut insert = |spelling: &str, label| {
            index.entry(normalize_label(spelling)).or_insert(label);
        };
        let steps = || table.steps().iter().copied();
        // A step has priority, as Shirley's t has over up, whose label is also t.
        for symbol in steps().chain(table.iter_symbols()) {
            for spelling in list_spellings(table, symbol) {
                insert(&spelling, Label::Symbol(symbol));
            }
        }
        let vectors = steps().filter(|&step| table[step].shape == Shape::Vector3);
        let names = vectors.map(|vector| (vector, table[vector].name.as_str()));
        // Students call the translation t even if their convention does not.
        for (vector, name) in names.chain(table.roles.map(|roles| (roles.translation, "t"))) {
            for (row, key) in Operation::COMPONENT_NAMES.iter().take(3).enumerate() {
                for suffix in [(*key).to_string(), format!(".{key}"), (row + 1).to_string()] {
                    insert(&format!("{name}{suffix}"), Label::Component(vector, row));
                }
            }
        }
        Self(index)
    }

    pub fn resolve_label(&self, text: &str) -> Label {
        let label = self.0.get(&normalize_label(text));
        label.copied().unwrap_or(Label::Unknown)
    }

    /// Resolves the last words of `text`, as in "which gives u". An operand, as in `-w` or `w × u`,
    /// is not a label.
    pub fn resolve_trailing_label(&self, text: &str) -> Label {
        let words: Vec<_> = text.split(' ').collect();
        let is_word = |word: &str| {
            let is_operator = normalize_operator(word) != word;
            word.len() > 1 && word.ends_with(char::is_alphanumeric) && !is_operator
        };
        (words.len().saturating_sub(MAX_LABEL_WORDS)..words.len())
            .filter(|&start| start == 0 || is_word(words[start - 1]))
            .map(|start| self.resolve_label(&words[start..].join(" ")))
            .find(|label| *label != Label::Unknown)
            .unwrap_or(Label::Unknown)
    }
}

/// Lists the labels that a student may write for `symbol`.
fn list_spellings(table: &SymbolTable, symbol: SymbolId) -> Vec<String> {
    let (definition, formula) = (&table[symbol], &table[symbol].formula);
    let mut spellings = vec![definition.name.clone(), definition.label.clone()];
    // Direct3D's `xaxis` is also written `x`.
    spellings.extend(definition.name.strip_suffix("axis").map(String::from));
    if let Some(operand) = formula.get_norm_operand() {
        for vector in list_spellings(table, operand) {
            spellings.push(format!("|{vector}|"));
            spellings.extend(["norm", "length"].map(|function| format!("{function}({vector})")));
        }
    }
    if let Some([left, right]) = formula.match_operands(Operation::Dot).as_deref() {
        let (left, right) = (left.to_notation(table), right.to_notation(table));
        spellings.push(format!("{right}·{left}"));
    }
    // A cross product is often labeled with its formula instead of its name.
    let product = formula.match_operands(Operation::Cross).map(|_| formula);
    for formula in definition.get_unscaled_formula().iter().chain(product) {
        spellings.push(formula.to_notation(table).to_string());
        spellings.push(formula.to_notation(&AliasLabels(table)).to_string());
    }
    spellings
}

/// A label provider that swaps each alias with its target, such as `b` and `up`.
struct AliasLabels<'a>(&'a SymbolTable);

impl LabelProvider for AliasLabels<'_> {
    fn render_label(&self, symbol: SymbolId) -> Notation {
        let get_target = |alias: SymbolId| self.0[alias].formula.as_symbol();
        let mut dependents = self.0.get_dependents(symbol).iter().copied();
        let alias = dependents.find(|&dependent| get_target(dependent) == Some(symbol));
        let swapped = get_target(symbol).or(alias);
        self.0.render_label(swapped.unwrap_or(symbol))
    }
}

fn normalize_operator(word: &str) -> &str {
    match word {
        "x" | "X" | "cross" => "×",
        "dot" => "·",
        other => other,
    }
}

/// Removes spaces, accents and subscript markup from `label`, and makes its operators canonical.
pub fn normalize_label(label: &str) -> String {
    let words: Vec<_> = label.split_whitespace().collect();
    let joined: String = match words.as_slice() {
        [word] => (*word).into(),
        _ => words.into_iter().map(normalize_operator).collect(),
    };
    let normalize_character = |character| match character {
        '.' | '*' | '⋅' | '·' | '∙' | '•' => "·",
        '×' => "×",
        '−' | '–' => "-",
        '_' | '{' | '}' | '"' | '\u{300}'..='\u{36f}' | '\u{20d7}' => "",
        _ => deunicode::deunicode_char(character).unwrap_or("?"),
    };
    joined.chars().map(normalize_character).collect()
}
