//! The symbol table: named definitions, their labels, and their dependencies.

mod environment;
mod given;
mod tape;

use std::collections::HashMap;
use std::sync::Arc;

pub use environment::{Binding, Environment};
pub use tape::{Tape, TapeNode};

use super::{DerivationRoles, Step};
use crate::expr::{Expr, LabelProvider, ParseContext, SymbolId, TextError};
use crate::math::{Axis, LabelText, Notation, Shape};

/// How a vector is drawn in the 3D scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorStyle {
    Point,
    Direction {
        from: Option<SymbolId>,
        to_scale: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub label: String,
    pub formula: Expr,
    /// An equivalent formula, which follow-through grading also accepts.
    pub alternative: Option<Expr>,
    /// The formula for hand calculation: a quotient whose numerator is accepted instead of the
    /// value, because a later step normalizes it.
    pub hand_formula: Option<Expr>,
    pub shape: Shape,
    /// Whether the student supplies this value instead of computing it.
    pub is_input: bool,
    pub step: Option<Step>,
    pub axis: Option<Axis>,
    pub vector_style: Option<VectorStyle>,
}

impl Definition {
    /// Creates a definition with no metadata, whose `name` is `label`.
    pub fn from_label(label: String, formula: Expr, shape: Shape) -> Self {
        Self {
            name: label.clone(),
            label,
            formula,
            alternative: None,
            hand_formula: None,
            shape,
            is_input: false,
            step: None,
            axis: None,
            vector_style: None,
        }
    }

    /// Returns the numerator of `hand_formula`, a multiple that is accepted instead of the value.
    pub fn get_unscaled_formula(&self) -> Option<Expr> {
        self.hand_formula.as_ref()?.get_numerator()
    }
}

#[derive(Clone, Debug, Default)]
pub struct SymbolTable {
    definitions: Vec<Arc<Definition>>,
    symbols_by_name: Arc<HashMap<String, SymbolId>>,
    dependents: Arc<HashMap<SymbolId, Vec<SymbolId>>>,
    steps: Vec<SymbolId>,
    /// `None` in a lesson without a camera.
    pub roles: Option<DerivationRoles>,
}

impl SymbolTable {
    /// Appends `definition` under the next [`SymbolId`].
    pub fn push(&mut self, definition: Definition) {
        let symbol = SymbolId(self.definitions.len());
        Arc::make_mut(&mut self.symbols_by_name).insert(definition.name.clone(), symbol);
        let dependents = Arc::make_mut(&mut self.dependents);
        for &dependency in definition.formula.symbols() {
            dependents.entry(dependency).or_default().push(symbol);
        }
        self.steps.extend(definition.step.map(|_| symbol));
        self.definitions.push(Arc::new(definition));
    }

    /// Whether the label of `symbol` is its rendered formula, such as "b × w".
    fn has_formula_label(&self, symbol: SymbolId) -> bool {
        let Definition { label, formula, .. } = &self[symbol];
        formula.to_notation(self).to_single_line() == *label
    }

    /// Returns a copy with `update` applied to each definition. A label that was its rendered
    /// formula is rendered again, unless `update` changes it.
    pub fn map_definitions(&self, update: impl Fn(SymbolId, &mut Definition)) -> Self {
        let mut table = Self {
            roles: self.roles,
            ..Self::default()
        };
        for symbol in self.iter_symbols() {
            let mut definition = self[symbol].clone();
            update(symbol, &mut definition);
            table.push(definition);
        }
        for symbol in self.iter_symbols() {
            if table[symbol].label == self[symbol].label && self.has_formula_label(symbol) {
                let label = table[symbol].formula.to_notation(&table).to_string();
                Arc::make_mut(&mut table.definitions[symbol.0]).label = label;
            }
        }
        table
    }

    /// Returns the symbols whose formulas reference `symbol` directly.
    pub fn get_dependents(&self, symbol: SymbolId) -> &[SymbolId] {
        self.dependents.get(&symbol).map_or(&[], Vec::as_slice)
    }

    /// The symbols that belong to a derivation step, in definition order.
    pub fn steps(&self) -> &[SymbolId] {
        &self.steps
    }

    pub fn iter_symbols(&self) -> impl ExactSizeIterator<Item = SymbolId> + use<> {
        (0..self.definitions.len()).map(SymbolId)
    }

    /// Whether this table defines `symbol`, which may come from a table that extends this one.
    pub fn has_symbol(&self, symbol: SymbolId) -> bool {
        symbol.0 < self.definitions.len()
    }

    /// Returns the symbols of eye, center and up, or `None` if the table has no `roles`.
    pub fn get_camera_symbols(&self) -> Option<[SymbolId; 3]> {
        self.roles.as_ref().map(DerivationRoles::get_camera_symbols)
    }

    pub fn is_camera_symbol(&self, symbol: SymbolId) -> bool {
        self.get_camera_symbols()
            .is_some_and(|symbols| symbols.contains(&symbol))
    }

    /// Parses `text` against this table, and infers its shape.
    pub fn parse_expression(&self, text: &str) -> Result<(Expr, Shape), TextError> {
        let expr = Expr::parse(text, self)?;
        let shape = expr.infer_shape(&|symbol| self[symbol].shape)?;
        Ok((expr, shape))
    }
}

impl std::ops::Index<SymbolId> for SymbolTable {
    type Output = Definition;
    fn index(&self, symbol: SymbolId) -> &Definition {
        &self.definitions[symbol.0]
    }
}

impl ParseContext for SymbolTable {
    fn find_symbol(&self, name: &str) -> Option<SymbolId> {
        self.symbols_by_name.get(name).copied()
    }
    fn list_names(&self) -> Vec<&str> {
        let definitions = self.definitions.iter();
        definitions.map(|definition| &*definition.name).collect()
    }
}

impl LabelProvider for SymbolTable {
    fn render_label(&self, symbol: SymbolId) -> Notation {
        Notation::Label(LabelText::new(&self[symbol].label), self[symbol].axis)
    }
}
