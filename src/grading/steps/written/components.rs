//! Identifies scalars that are the entries of a vector, such as the three dot products of t.

use nalgebra::Vector3;

use super::{Identifier, WrittenStep};
use crate::expr::{EntrySource, Scope, SymbolId};
use crate::grading::steps::quantities::{Fit, Quantity, Relation};
use crate::input::{Label, ParsedValue, Statement, normalize_label};
use crate::math::{Shape, Value};

impl Identifier<'_> {
    /// Resolves a scalar with a label such as `t.x`, or `-u·eye`, the formula of that entry.
    pub(super) fn resolve_component(&self, statement: &Statement) -> Option<(SymbolId, usize)> {
        (statement.get_shape() == Some(Shape::Number)).then_some(())?;
        if let Label::Component(vector, row) = self.labels.resolve_trailing_label(&statement.label)
        {
            return Some((vector, row));
        }
        let label = normalize_label(&statement.label);
        let operand = label.strip_prefix('-')?.trim_matches(['(', ')']);
        let product = self.labels.resolve_label(operand).as_symbol()?;
        let source = Some(EntrySource::Entry(product, (0, 0), true));
        let translation = self.table.roles?.translation;
        let formula = self.steps.environment.get_formula(translation)?;
        let row = (0..3).find(|&row| formula.find_entry_source((row, 0)) == source)?;
        Some((translation, row))
    }

    /// Builds the step `vector` from the statements of its entries. An omitted entry is correct.
    pub(super) fn assemble_vector(
        &self,
        vector: SymbolId,
        entries: &[Option<&Statement>; 3],
    ) -> Option<WrittenStep> {
        let expected = self.steps.environment.get_value(vector).ok()?;
        let mut statement = entries.iter().find_map(|entry| entry.cloned())?;
        let components = entries.map(|entry| entry?.value.clone());
        statement.value = Some(ParsedValue::from_components(&components, &expected));
        Some(WrittenStep {
            statement,
            labeled_symbol: Some(vector),
            quantity: self.find_quantity(vector),
        })
    }

    /// Identifies the three scalars from `index` as one vector, if their labels do not.
    pub(super) fn identify_scalar_triple(&self, index: usize) -> Option<WrittenStep> {
        let triple = self.statements[index..].first_chunk::<3>()?.each_ref();
        let labels = triple.map(|statement| statement.label.as_str());
        let is_known = |statement: &&Statement| {
            let symbol = self.labels.resolve_label(&statement.label).as_symbol();
            self.resolve_component(statement).is_some()
                || symbol.is_some_and(|symbol| self.table[symbol].shape == Shape::Number)
        };
        let is_entry = |statement: &&Statement| {
            statement.get_shape() == Some(Shape::Number) && !statement.label.contains('|')
        };
        // Under the heading T, `tx` is an entry of that matrix and not of t.
        if !triple.iter().all(is_entry) || triple.iter().all(is_known) && triple[0].heading != "T" {
            return None;
        }
        let entries = triple.map(|statement| self.convert_to_entry(statement));
        let parsed =
            ParsedValue::from_components(&entries, &Value::from_integer_vector(Vector3::zeros()));
        // Zeros and ones are a verification and not a step, such as the dot products of the axes.
        let is_computed = |entry: &f64| entry.abs().min((entry.abs() - 1.0).abs()) > 0.02;
        parsed
            .value
            .to_vector3()
            .iter()
            .any(is_computed)
            .then_some(())?;
        let are_products = labels.into_iter().all(is_dot_product);
        let is_allowed = |quantity: &Quantity| {
            let is_step = self.steps.symbols.contains(&quantity.symbol);
            (is_step || quantity.compute_fit(&parsed) == Fit::Exact)
                && (!are_products || quantity.relation == Relation::Same)
        };
        let quantity = self.match_value(&parsed, index, is_allowed);
        let mut statement = triple[0].clone();
        (statement.label, statement.value) = (labels.join(", "), Some(parsed));
        (quantity.is_some() || are_products).then_some(WrittenStep {
            statement,
            labeled_symbol: None,
            quantity,
        })
    }

    /// Returns the scalar of `statement`, with the sign that it has in a vector. An entry of t is
    /// minus the dot product with an axis, and a forward vector is minus the third axis.
    fn convert_to_entry(&self, statement: &Statement) -> Option<ParsedValue> {
        let (label, parsed) = (&statement.label, statement.value.as_ref()?);
        let words = label.split(|c: char| !c.is_alphanumeric() && c != '_');
        let operands: Vec<_> = words.map(normalize_label).collect();
        let is_forward_operand = |(other, exact): (&Statement, &Option<Quantity>)| {
            let name = other.label.rsplit(' ').next().unwrap_or("");
            let is_forward = exact
                .zip(self.table.roles)
                .is_some_and(|(quantity, roles)| {
                    let is_negated = quantity.relation == Relation::Negated;
                    quantity.symbol == roles.axes[2] && is_negated != roles.is_axis_negated(2)
                });
            is_forward && !name.is_empty() && operands.contains(&normalize_label(name))
        };
        let mut matches = self.statements.iter().zip(&self.exact_matches);
        if is_dot_product(label) && label.contains(['-', '−']) == matches.any(is_forward_operand)
        {
            return Some(parsed.negated());
        }
        Some(parsed.clone())
    }
}

fn is_dot_product(label: &str) -> bool {
    label.contains(['·', '⋅', '•', '*']) || label.contains("dot") || label.contains(" . ")
}
