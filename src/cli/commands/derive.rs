//! The `derive` command: prints every step of the derivation for one camera.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::cli::args::DeriveArgs;
use crate::cli::camera::parse_vector_flag;
use crate::cli::json::{serialize_decimals, serialize_value};
use crate::cli::{CliError, create_layout, write_stdout};
use crate::derivation::ConventionRegistry;
use crate::expr::{Expr, Scope};
use crate::math::{Notation, Number, NumberStyle, Shape, Value};
use crate::render::{Block, Glyphs, TemplateRenderer, values, worked_lines};

pub fn run_derive(
    conventions: &Arc<ConventionRegistry>,
    args: &DeriveArgs,
) -> Result<(), CliError> {
    let (convention, reminder) = args.camera.notation.resolve_convention(conventions);
    let environment = args.camera.build_environment(convention)?;
    let layout = create_layout(args.format.ascii);
    let point = parse_vector_flag("--point", args.point.as_deref())?.and_then(|point| {
        let expr = convention.roles.transform_point(&point);
        let value = expr.evaluate(&environment).ok()?.resize_to(Shape::Vector3);
        Some((expr, value))
    });
    if args.format.json {
        let (symbol_table, mut values) = (environment.symbol_table(), json!({}));
        for symbol in symbol_table.iter_symbols() {
            if let Ok(value) = environment.get_value(symbol) {
                values[&symbol_table[symbol].name] = serialize_both_forms(&value, layout.glyphs);
            }
        }
        if let Some((_, value)) = &point {
            values["point"] = serialize_both_forms(value, layout.glyphs);
        }
        let object = json!({ "convention": convention.id, "values": values });
        return write_stdout(&format!("{object}\n"));
    }
    let style = if args.exact {
        NumberStyle::Exact
    } else {
        NumberStyle::Decimal
    };
    let renderer = TemplateRenderer::new_unmasked(&environment).with_number_style(style);
    let mut blocks = Vec::from_iter(reminder);
    blocks.push(Block::Paragraph(values::render_camera(&environment)));
    blocks.extend(renderer.render_derivation());
    blocks.push(Block::Heading("M is the inverse of camera-to-world".into()));
    let other_symbols = worked_lines::iter_step_symbols(&environment, None);
    blocks.extend(renderer.render_expressions(other_symbols.map(Expr::from_symbol)));
    if let Some((expr, transformed_point)) = point {
        let has_row_vectors = convention.roles.has_row_vectors;
        let subject = Notation::from_label(if has_row_vectors { "p·M" } else { "M·p" });
        blocks.push(Block::Heading("The point p in camera space".into()));
        let lines = expr.explain(subject, &environment, style);
        blocks.extend(lines.map(Block::WorkedLines));
        let subject = Notation::from_label("In camera space, p");
        blocks.push(renderer.render_value(subject, &transformed_point));
    }
    let matrix = environment.get_value(convention.roles.matrix);
    if !args.exact && matrix.is_ok_and(|matrix| style.format_value(&matrix).is_rounded()) {
        let note = "These values are rounded. Each result is computed with more digits than are shown. Add --exact for fractions and roots.";
        blocks.push(Block::Paragraph(note.into()));
    }
    write_stdout(&layout.format_plain_text(&blocks))
}

/// Serializes `value` as decimals, and as exact text where it has that form.
fn serialize_both_forms(value: &Value<Number>, glyphs: Glyphs) -> Json {
    let serialize_exact = |entry: &Number| match entry.to_exact_notation() {
        Some(_) => glyphs.sanitize_text(&entry.to_input_text()).into(),
        None => Json::Null,
    };
    let exact = serialize_value(value, serialize_exact);
    json!({ "decimal": serialize_decimals(value), "exact": exact })
}
