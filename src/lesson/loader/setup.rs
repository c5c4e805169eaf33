//! Parses the `camera` table of a lesson or a page.

use super::symbols::FileSymbols;
use super::toml_tree::{Item, Table};
use crate::derivation::Camera;
use crate::expr::{EvalError, Expr, Scope};
use crate::lesson::{CameraSetup, Difficulty};
use crate::math::{Float, Number, Shape};

/// The last key is valid only in the lesson's `camera`, not in a page's.
pub const KEYS: [&str; 7] = [
    "eye",
    "center",
    "gaze",
    "up",
    "random",
    "locked",
    "convention",
];

/// Parses `gaze`, and returns the expression `eye + gaze` for center.
fn parse_gaze(gaze: Item, table: &Table, symbols: &FileSymbols) -> Option<Expr> {
    if let Some(other) = table.get("center").or(table.get("random")) {
        let description = format!("`gaze` cannot be combined with `{}`", other.key);
        return gaze.report_error(description, "remove one of them");
    }
    let eye = Expr::from_symbol(symbols.symbol_table.roles?.eye);
    Some(eye.plus(&symbols.parse_expr_with_shape(gaze, Shape::Vector3)?))
}

pub fn parse_camera_setup(item: Item, symbols: &FileSymbols, keys: &[&str]) -> Option<CameraSetup> {
    let table = item.parse_table(keys)?;
    // In `random` and `parts`, `Some(None)` is a key with an invalid value.
    let parse_difficulty = |item: Item| item.parse_enum(&Difficulty::ALL);
    let random = table.get("random").map(parse_difficulty);
    let parse_vector = |item| symbols.parse_expr_with_shape(item, Shape::Vector3);
    let mut parts = Camera::PARAMETER_NAMES.map(|key| table.get(key).map(parse_vector));
    if let Some(gaze) = table.get("gaze") {
        parts[1] = Some(parse_gaze(gaze, &table, symbols));
    }
    let is_locked = table.parse_flag("locked") || random.is_some();
    if random == Some(None) || parts.contains(&Some(None)) {
        return None;
    }
    let setup = CameraSetup {
        components: parts.map(Option::flatten),
        random: random.flatten(),
        is_locked,
        span: item.span(),
    };
    let camera = symbols.symbol_table.get_camera_symbols()?;
    let approximate = setup.create_environment::<Float>(&symbols.symbol_table, 0);
    let is_circular = |&part: &_| approximate.get_value(part) == Err(EvalError::Circular);
    if camera.iter().any(is_circular) {
        let help = "eye, center and up cannot depend on values computed from them";
        return item.report_error("this camera is defined in a cycle", help);
    }
    let exact = setup.create_environment::<Number>(&symbols.symbol_table, 0);
    let is_fixed = setup.random.is_none() && !exact.has_pick(&camera);
    if is_fixed && let Some(Err(frame_error)) = exact.evaluate_camera() {
        return item.report_error("this camera has no frame", frame_error);
    }
    Some(setup)
}
