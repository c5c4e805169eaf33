//! Decides which quantity each statement of a working gives: by its label, or else by its value.

mod components;

use std::collections::HashMap;

use super::SolutionSteps;
use super::quantities::{Fit, Quantity, Relation, list_quantities};
use crate::derivation::{DerivationRoles, SymbolTable};
use crate::expr::SymbolId;
use crate::input::{Label, LabelIndex, ParsedValue, Statement, is_other_matrix_heading};
use crate::math::Shape;

/// A statement, and the quantity that it gives.
pub struct WrittenStep {
    pub statement: Statement,
    /// The symbol that the whole label names, if the value has its shape or does not parse.
    pub labeled_symbol: Option<SymbolId>,
    /// `None` if the statement was not identified.
    pub quantity: Option<Quantity>,
}

struct Identifier<'a> {
    steps: &'a SolutionSteps,
    table: &'a SymbolTable,
    labels: LabelIndex,
    quantities: Vec<Quantity>,
    statements: &'a [Statement],
    /// For each statement, the first quantity that it matches exactly.
    exact_matches: Vec<Option<Quantity>>,
}

/// Identifies `statements`. Scalars that are the entries of a vector become one step, and other
/// scalars with unknown labels are omitted.
pub fn identify_statements(statements: &[Statement], steps: &SolutionSteps) -> Vec<WrittenStep> {
    let (table, quantities) = (steps.environment.symbol_table(), list_quantities(steps));
    let find_exact = |statement: &Statement| {
        let parsed = statement.value.as_ref()?;
        let mut arrays = quantities
            .iter()
            .filter(|quantity| quantity.shape != Shape::Number);
        arrays
            .find(|quantity| quantity.compute_fit(parsed) == Fit::Exact)
            .copied()
    };
    let identifier = Identifier {
        steps,
        table,
        labels: LabelIndex::from_symbol_table(table),
        exact_matches: statements.iter().map(find_exact).collect(),
        quantities,
        statements,
    };
    let (mut written, mut components, mut index) = (Vec::new(), HashMap::new(), 0);
    while let Some(statement) = statements.get(index) {
        if let Some(step) = identifier.identify_scalar_triple(index) {
            written.push(step);
            index += 2;
        } else if let Some((vector, row)) = identifier.resolve_component(statement) {
            components.entry(vector).or_insert([None; 3])[row] = Some(statement);
        } else {
            written.extend(identifier.identify_statement(index));
        }
        index += 1;
    }
    let assemble = |vector: &SymbolId| identifier.assemble_vector(*vector, components.get(vector)?);
    written.extend(steps.symbols.iter().filter_map(assemble));
    written
}

impl Identifier<'_> {
    fn find_quantity(&self, symbol: SymbolId) -> Option<Quantity> {
        let mut quantities = self.quantities.iter().copied();
        quantities.find(|quantity| quantity.symbol == symbol)
    }

    /// Returns `None` for a scalar that is not a step, and for an intermediate term that resembles none.
    fn identify_statement(&self, index: usize) -> Option<WrittenStep> {
        let statement = self.statements[index].clone();
        let resembles_quantity = |parsed: &ParsedValue| {
            let mut fits = self
                .quantities
                .iter()
                .map(|quantity| quantity.compute_fit(parsed));
            fits.any(|fit| fit != Fit::Unrelated)
        };
        if statement.is_intermediate && !statement.value.as_ref().is_some_and(resembles_quantity) {
            return None;
        }
        let (label, shape) = (&statement.label, statement.get_shape());
        let has_shape =
            |symbol: &SymbolId| shape.is_none_or(|shape| shape == self.table[*symbol].shape);
        let named = self.labels.resolve_label(label).as_symbol();
        let mut labeled_symbol = named.filter(has_shape);
        // Weaker evidence: the end of a sentence, or a name with another shape, as T is for t.
        let hint = match named {
            Some(_) => self.labels.resolve_label(&label.to_lowercase()),
            None => self.labels.resolve_trailing_label(label),
        };
        let symbol = labeled_symbol.or(hint.as_symbol().filter(has_shape));
        let by_label = symbol.and_then(|symbol| self.find_quantity(symbol));
        let quantity = match (&statement.value, self.table.roles) {
            (None, _) => None,
            // A scalar under the name of a vector is a vector that does not parse.
            _ if shape == Some(Shape::Number) && by_label.is_none() => {
                labeled_symbol = Some(named.filter(|symbol| self.steps.symbols.contains(symbol))?);
                None
            }
            (Some(parsed), Some(roles)) if shape != Some(Shape::Number) => {
                let exact = by_label.filter(|named| named.compute_fit(parsed) == Fit::Exact);
                let is_labeled = labeled_symbol.is_some();
                exact.or_else(|| self.select_quantity(roles, index, by_label, is_labeled))
            }
            _ => by_label,
        };
        Some(WrittenStep {
            statement,
            labeled_symbol,
            quantity,
        })
    }

    /// Selects the quantity of a statement whose value is not exactly that of its label.
    fn select_quantity(
        &self,
        roles: DerivationRoles,
        index: usize,
        by_label: Option<Quantity>,
        is_labeled: bool,
    ) -> Option<Quantity> {
        let Statement { label, value, .. } = &self.statements[index];
        let (parsed, later) = (value.as_ref()?, &self.statements[index + 1..]);
        let is_matrix = |other: &&Statement| other.get_shape() == Some(Shape::Matrix4);
        let matrix_count = self.statements.iter().filter(is_matrix).count();
        let names_other_matrix = is_other_matrix_heading(label);
        let is_view_matrix = parsed.value.shape() == Shape::Matrix4 && !names_other_matrix;
        // A result that equals a given value is a mistake, such as t = eye, and not a restatement.
        let follows_axis = self.is_given_elsewhere(roles.axes[0], index)
            || self.is_given_elsewhere(roles.rotation, index);
        let has_matrix = self.is_given_elsewhere(roles.matrix, index);
        let is_result = follows_axis && later.is_empty() && matrix_count == 0 && !label.is_empty();
        let is_allowed = |quantity: &Quantity| {
            let (symbol, definition) = (quantity.symbol, &self.table[quantity.symbol]);
            let target = definition.formula.as_symbol().unwrap_or(symbol);
            match quantity.relation {
                Relation::Identity => has_matrix || follows_axis && symbol == roles.rotation,
                _ if is_view_matrix => {
                    symbol == roles.matrix
                        || has_matrix
                        || matrix_count > 1 && definition.step.is_some()
                }
                Relation::Transposed
                    if label.contains(['^', 'ᵀ']) || has_matrix && by_label.is_none() =>
                {
                    true
                }
                Relation::Transposed => {
                    names_other_matrix && by_label.is_none() && matrix_count > 0
                }
                Relation::Negated => {
                    symbol == roles.eye || by_label.is_none_or(|named| named.symbol != symbol)
                }
                _ => !is_result || ![roles.eye, roles.up].contains(&target),
            }
        };
        let by_value = self.match_value(parsed, index, is_allowed);
        let (Some(named), Some(matched)) = (by_label, by_value) else {
            let view_matrix = self.find_quantity(roles.matrix).filter(|_| is_view_matrix);
            return by_label.or(by_value).or(view_matrix);
        };
        // Ignore a label if the working uses that name for something else, as GLM's does with u.
        let has_same_name = |other: &Statement| {
            self.labels.resolve_trailing_label(&other.label) == Label::Symbol(named.symbol)
        };
        let is_name_reused =
            self.is_given_elsewhere(named.symbol, index) || later.iter().any(has_same_name);
        let is_minus_eye = matched.symbol == roles.eye && matched.relation == Relation::Negated;
        let is_intermediate = named.symbol == roles.side
            && [roles.side, roles.axes[0]].contains(&matched.symbol)
            || named.symbol == roles.translation && is_minus_eye && matrix_count > 0;
        let is_step_label = is_labeled && self.steps.symbols.contains(&named.symbol);
        // An input stated before the axes is not a result, even if labeled `t` (Shirley's up).
        let is_first_axis = |exact: &Quantity| exact.symbol == roles.axes[0];
        let is_given = self.table[matched.symbol].is_input
            && matched.relation == Relation::Same
            && self.exact_matches[index + 1..]
                .iter()
                .flatten()
                .any(is_first_axis)
            && named.symbol != roles.axes[0];
        let may_override = !is_step_label || is_name_reused || is_intermediate || is_given;
        let fits_better = matched.compute_fit(parsed) < named.compute_fit(parsed).min(Fit::Similar);
        (may_override && fits_better)
            .then_some(matched)
            .or(by_label)
    }

    /// Whether a statement other than the one at `index` has the exact value of `symbol`. An
    /// unlabeled operand does not outweigh a labeled statement.
    fn is_given_elsewhere(&self, symbol: SymbolId, index: usize) -> bool {
        let is_match = |exact: Quantity| {
            exact.symbol == symbol
                && !matches!(exact.relation, Relation::Scaled | Relation::Identity)
        };
        let is_labeled = |index: usize| !self.statements[index].label.is_empty();
        (0..self.statements.len())
            .filter(|&other| other != index && (is_labeled(other) || !is_labeled(index)))
            .any(|other| self.exact_matches[other].is_some_and(is_match))
    }

    /// Returns the allowed quantity that `parsed` fits best. Returns `None` if `parsed` is incorrect
    /// and two different quantities remain.
    fn match_value(
        &self,
        parsed: &ParsedValue,
        index: usize,
        is_allowed: impl Fn(&Quantity) -> bool,
    ) -> Option<Quantity> {
        let allowed = self.quantities.iter().copied().filter(is_allowed);
        let mut fits: Vec<_> = allowed
            .map(|quantity| (quantity.compute_fit(parsed), quantity))
            .collect();
        fits.retain(|&(fit, Quantity { symbol, .. })| {
            fit == Fit::Exact || fit != Fit::Unrelated && !self.is_given_elsewhere(symbol, index)
        });
        let &(best_fit, best) = fits.iter().min_by_key(|(fit, _)| *fit)?;
        let compute_error =
            |quantity: &Quantity| (quantity.expected - parsed.value.to_padded_matrix()).norm();
        let is_rival = |(fit, other): &(Fit, Quantity)| {
            let is_farther_form =
                other.symbol == best.symbol && compute_error(other) >= compute_error(&best);
            *fit == best_fit && !is_farther_form && (other.expected - best.expected).norm() >= 0.05
        };
        (best_fit == Fit::Exact || !fits.iter().any(is_rival)).then_some(best)
    }
}
