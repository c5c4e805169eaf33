//! Rebinds an environment so that a page's `given` symbols are its inputs.

use std::sync::Arc;

use crate::derivation::{Binding, Environment};
use crate::expr::{EntrySource, Expr, Operation, SymbolId};
use crate::math::{Cell, Scalar, Shape};

impl<S: Scalar> Environment<S> {
    /// Returns an environment with the same values, in which `given` are the inputs. Row and column
    /// vectors are extracted from a given matrix, and eye is recovered from R and t.
    pub fn with_given_inputs(&self, given: &[SymbolId]) -> Self {
        let table = self.symbol_table();
        let mut formulas = Vec::from_iter(
            given
                .iter()
                .flat_map(|&matrix| self.extract_vectors(matrix)),
        );
        let is_known =
            |symbol| given.contains(&symbol) || formulas.iter().any(|(bound, _)| *bound == symbol);
        if let Some(roles) = table.roles
            && !is_known(roles.eye)
            && is_known(roles.translation)
            && roles.axes.into_iter().all(is_known)
        {
            let inverse = Expr::from_symbol(roles.rotation).transposed();
            let unrotated = roles.apply_matrix(inverse, Expr::from_symbol(roles.translation));
            formulas.push((roles.eye, unrotated.negated()));
        }
        formulas.retain(|(symbol, _)| !given.contains(symbol));
        let bindings: Vec<_> = formulas
            .into_iter()
            .map(|(symbol, formula)| (symbol, Binding::Formula(formula)))
            .chain(
                given
                    .iter()
                    .filter_map(|&symbol| self.bind_current_value(symbol)),
            )
            .collect();
        let mut updated_table = table.clone();
        for (symbol, _) in &bindings {
            let definition = Arc::make_mut(&mut updated_table.definitions[symbol.0]);
            definition.is_input = given.contains(symbol);
            definition.alternative = None;
            definition.hand_formula = None;
        }
        self.with_symbol_table(updated_table.into())
            .with_bindings(bindings)
    }

    /// Returns each vector that is a row or column of `matrix`, with the formula that extracts it.
    fn extract_vectors(&self, matrix: SymbolId) -> Vec<(SymbolId, Expr)> {
        let shape = self.get_definition(matrix).shape;
        let extract_vector = |(operation, index): (Operation, usize)| {
            let find_source = |offset| match operation {
                Operation::Row => self.find_entry_source(matrix, (index, offset)),
                _ => self.find_entry_source(matrix, (offset, index)),
            };
            let EntrySource::Entry(vector, _, is_negated) = find_source(0)? else {
                return None;
            };
            let is_copied =
                |row| find_source(row) == Some(EntrySource::Entry(vector, (row, 0), is_negated));
            let mut formula = Expr::from_symbol(matrix).select_vector(operation, index);
            if shape == Shape::Matrix4 {
                formula = Expr::from_operation(Operation::Xyz, [formula]);
            }
            ((0..3).all(is_copied) && self.get_definition(vector).shape == Shape::Vector3)
                .then(|| (vector, formula.negate_if(is_negated)))
        };
        (0..shape.row_count())
            .filter(|_| shape.is_matrix())
            .flat_map(|index| [(Operation::Row, index), (Operation::Column, index)])
            .filter_map(extract_vector)
            .collect()
    }

    /// Traces `cell` of `symbol` to the constant or vector entry that it copies.
    pub fn find_entry_source(&self, symbol: SymbolId, cell: Cell) -> Option<EntrySource<SymbolId>> {
        let mut source = EntrySource::Entry(symbol, cell, false);
        while let EntrySource::Entry(matrix, cell, is_negated) = source
            && self.get_definition(matrix).shape.is_matrix()
        {
            source = self.get_formula(matrix)?.find_entry_source(cell)?;
            if let EntrySource::Entry(.., is_inner_negated) = &mut source {
                *is_inner_negated ^= is_negated;
            }
        }
        Some(source)
    }
}
