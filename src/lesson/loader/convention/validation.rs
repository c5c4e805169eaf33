//! Infers a convention's orientation from its values, and verifies that its formulas are consistent.
//!
//! A correct convention differs from the default only in signs and in the layout of its matrices,
//! so the default's values on one general camera determine every expected value.

use nalgebra::{Matrix4, Vector3};

use super::BaseConventions;
use crate::derivation::{DerivationRoles, Environment, Orientation, SymbolTable};
use crate::expr::{Expr, Operation, Scope, SymbolId};
use crate::lesson::loader::toml_tree::Item;
use crate::math::Float;

const MAX_ERROR: f64 = 1e-9;

/// Returns `table` with its roles inferred. `locate` returns where to report a symbol's error.
pub fn validate_formulas<'a>(
    table: &SymbolTable,
    base: &BaseConventions,
    locate: &dyn Fn(SymbolId) -> Item<'a>,
) -> Option<SymbolTable> {
    let reference = Environment::<Float>::new(base.default.symbol_table.clone(), 0)
        .with_camera(base.test_camera);
    let environment = reference.with_symbol_table(table.clone().into());
    for symbol in table.iter_symbols() {
        if let Err(error) = environment.get_value(symbol) {
            let description = format!("`{}` cannot be computed: {error}", table[symbol].name);
            let help = "write each formula from the camera and the values before it";
            return locate(symbol).report_error(description, help);
        }
    }
    let roles = infer_roles(&environment, &reference)?;
    check_vectors(&environment, &reference, roles, locate)?;
    check_matrices(&environment, &reference, roles, locate)?;
    let is_equivalent = |formula: &Expr, symbol| {
        let expected = evaluate_symbol(&environment, symbol);
        let actual = formula.evaluate(&environment);
        actual.is_ok_and(|actual| is_near(&actual.to_padded_matrix(), &expected))
    };
    let mut validated = table.map_definitions(|symbol, definition| {
        // The default's hand formula is stale if the file changed a formula that it expands.
        if definition.hand_formula == base.default.symbol_table[symbol].hand_formula
            && let Some(formula) = &definition.hand_formula
            && !is_equivalent(formula, symbol)
        {
            definition.hand_formula = Some(build_hand_formula(&definition.formula, roles))
                .filter(|formula| is_equivalent(formula, symbol));
        }
    });
    for symbol in validated.iter_symbols() {
        let (name, mut alternatives) = (&table[symbol].name, validated[symbol].iter_alternatives());
        if let Some((key, formula)) = alternatives.find(|(_, other)| !is_equivalent(other, symbol))
        {
            let source = formula.to_source(&|symbol| table[symbol].name.clone());
            let description = format!("`{name}` does not equal its `{key}` formula, {source}");
            let help = format!("give both, as in {name} = {{ is = \"…\", {key} = \"…\" }}");
            return locate(symbol).report_error(description, help);
        }
    }
    validated.roles = Some(roles);
    Some(validated)
}

fn evaluate_symbol(environment: &Environment<Float>, symbol: SymbolId) -> Matrix4<f64> {
    let value = environment.get_value(symbol);
    value.map_or_default(|value| value.to_padded_matrix())
}

fn evaluate_vector(environment: &Environment<Float>, symbol: SymbolId) -> Vector3<f64> {
    evaluate_symbol(environment, symbol).column(0).xyz()
}

fn is_near(actual: &Matrix4<f64>, expected: &Matrix4<f64>) -> bool {
    (actual - expected).amax() < MAX_ERROR
}

/// Compares the directions of the values in `environment` with those of the default, `reference`.
fn infer_roles(
    environment: &Environment<Float>,
    reference: &Environment<Float>,
) -> Option<DerivationRoles> {
    let mut roles = reference.symbol_table().roles?;
    let matrix = evaluate_symbol(environment, roles.matrix);
    roles.has_row_vectors = matrix.fixed_view::<1, 3>(3, 0).amax() > 0.0;
    let rotation = roles.to_column_convention(evaluate_symbol(environment, roles.rotation));
    let project = |index: usize, environment| {
        let axis = evaluate_vector(environment, roles.axes[index]);
        rotation.row(index).transpose().xyz().dot(&axis)
    };
    let signs = Vector3::from_fn(|index, _| project(index, reference));
    let [sight, backward] =
        [environment, reference].map(|environment| evaluate_vector(environment, roles.sight));
    Some(DerivationRoles {
        is_sight_forward: sight.dot(&backward) < 0.0,
        orientation: Orientation::from_signs(signs),
        negated_axes: [0, 1, 2].map(|index| project(index, environment) < 0.0),
        ..roles
    })
}

/// Reports the first of the line of sight and the axes whose value does not fit its role.
fn check_vectors<'a>(
    environment: &Environment<Float>,
    reference: &Environment<Float>,
    roles: DerivationRoles,
    locate: &dyn Fn(SymbolId) -> Item<'a>,
) -> Option<()> {
    let check_vector = |symbol: SymbolId, role: &str, help: &str| {
        let actual = evaluate_symbol(environment, symbol);
        let expected = evaluate_symbol(reference, symbol);
        if is_near(&actual, &expected) || is_near(&actual, &-expected) {
            return Some(());
        }
        let name = &environment.symbol_table()[symbol].name;
        locate(symbol).report_error(format!("`{name}` is not {role}"), help)
    };
    let [x, y, z] = roles.axes;
    let help = "make it eye - center or center - eye";
    check_vector(roles.sight, "the line of sight", help)?;
    let role = "a unit vector along the line of sight";
    check_vector(z, role, "normalize the line of sight")?;
    let role = "a unit vector perpendicular to up and to the line of sight";
    check_vector(x, role, "normalize their cross product")?;
    let role = "a unit vector perpendicular to the other two axes";
    check_vector(y, role, "take their cross product")
}

/// Reports the first of the rotation, the translation and the matrices that does not fit its role.
fn check_matrices<'a>(
    environment: &Environment<Float>,
    reference: &Environment<Float>,
    roles: DerivationRoles,
    locate: &dyn Fn(SymbolId) -> Item<'a>,
) -> Option<()> {
    let table = environment.symbol_table();
    let check_entries = |symbol: SymbolId, expected: Matrix4<f64>, role: &str, formula: String| {
        let errors = (evaluate_symbol(environment, symbol) - expected).abs();
        let (name, mut cells) = (&table[symbol].name, table[symbol].shape.iter_cells());
        if !cells.any(|cell| errors[cell] > MAX_ERROR) {
            return Some(());
        }
        let help = format!("under [let], write {name} = \"{formula}\"");
        locate(symbol).report_error(format!("`{name}` is not {role}"), help)
    };
    let [x, y, z] = roles.axes.map(|symbol| &table[symbol].name);
    let [rotation, translation, matrix] =
        [roles.rotation, roles.translation, roles.matrix].map(|symbol| &table[symbol].name);
    let (lines, product, assemble) = if roles.has_row_vectors {
        ("columns", format!("eye * {rotation}"), "row_affine")
    } else {
        ("rows", format!("{rotation} * eye"), "affine")
    };
    let column_view = Matrix4::new_nonuniform_scaling(&roles.orientation.to_signs())
        * evaluate_symbol(reference, roles.matrix);
    let view = roles.to_column_convention(column_view);
    let formula = format!("{lines}({x}, {y}, {z})");
    check_entries(roles.rotation, view, "made of the three axes", formula)?;
    let offset = Matrix4::from_fn(|row, _| column_view[(row, 3)]);
    let role = "the translation that moves the eye to the origin";
    check_entries(roles.translation, offset, role, format!("-({product})"))?;
    let role = "made of the rotation and the translation";
    let formula = format!("{assemble}({rotation}, {translation})");
    check_entries(roles.matrix, view, role, formula)?;
    let (pose, role) = (view.try_inverse()?, "the inverse of the view matrix");
    check_entries(roles.pose, pose, role, format!("inverse({matrix})"))
}

/// Rewrites `formula`, a cross product with the third axis, so that it divides by a length last.
fn build_hand_formula(formula: &Expr, roles: DerivationRoles) -> Expr {
    let sight = Expr::from_symbol(roles.sight);
    let length = Expr::from_operation(Operation::Norm, [sight.clone()]);
    let unscaled_axis = sight.negate_if(roles.is_sight_forward != roles.is_z_symbol_forward());
    let numerator = formula.substitute_symbol(roles.axes[2], &unscaled_axis);
    Expr::from_operation(Operation::Divide, [numerator, length])
}
