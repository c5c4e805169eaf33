//! Renders the camera that was recovered from a matrix, with the working.

use nalgebra::Vector3;

use super::findings::{get_edge_names, get_row_column_names};
use super::{Block, Join, TemplateRenderer, Text, Tone, ValueRow};
use crate::derivation::{Decomposition, Defect, MatrixKind};
use crate::expr::LabelProvider;
use crate::math::{Number, NumberStyle, Scalar, Shape, Value};

/// Renders one row for each vector of the camera: eye, gaze, up and right.
pub fn render_camera_rows(decomposition: &Decomposition) -> Vec<ValueRow> {
    let render_row = |(name, vector): (&str, Option<Vector3<f64>>)| ValueRow {
        label: Text::with_style(name, Tone::Plain.to_bold()),
        entries: vector.map_or_else(|| vec!["undefined".into()], render_entries),
    };
    list_camera_vectors(decomposition).map(render_row).into()
}

/// Renders each vector of the camera on a line of its own.
pub fn render_camera_list(decomposition: &Decomposition) -> Vec<Block> {
    let rows = render_camera_rows(decomposition).into_iter();
    rows.map(|row| Block::Item("  ".into(), row.to_text()))
        .collect()
}

/// Renders the eye, the gaze and up on one line.
pub fn render_camera(decomposition: &Decomposition) -> Text {
    let rows = render_camera_rows(decomposition).into_iter().take(3);
    rows.map(|row| row.to_text()).join_with(", ")
}

/// Renders how the camera was found, and what the matrix does not determine.
pub fn render_working(decomposition: &Decomposition, style: NumberStyle) -> Vec<Block> {
    let center = "The matrix gives only the direction of center, not its distance. \
                  So center can be any point eye + k·gaze with k > 0.";
    [
        vec![Block::Paragraph(center.into())],
        render_axes(decomposition, style),
        render_eye(decomposition, style),
    ]
    .concat()
}

/// Returns each vector of the camera with its name, or `None` if the matrix does not determine it.
pub fn list_camera_vectors(
    decomposition: &Decomposition,
) -> [(&'static str, Option<Vector3<f64>>); 4] {
    let [right, up, gaze] = decomposition.directions;
    [
        ("eye", decomposition.compute_eye()),
        ("gaze", gaze),
        ("up", up),
        ("right", right),
    ]
}

fn render_entries(vector: Vector3<f64>) -> Vec<Text> {
    // The matrix's printed digits leave noise where the camera has a zero.
    let noise = 1e-5 * vector.amax();
    let cleaned = vector.map(|entry| if entry.abs() < noise { 0.0 } else { entry });
    let value = Value::from_fn(Shape::Vector3, |row, _| Number::from_f64(cleaned[row]));
    let entries = NumberStyle::Decimal.format_entries(&value);
    entries.into_iter().map(Text::from).collect()
}

/// States whether the matrix is rigid, and each way in which it is not a correct one.
pub fn render_properties(decomposition: &Decomposition) -> Vec<Block> {
    let headline = match (decomposition.is_rigid(), decomposition.is_mirrored()) {
        (true, false) => Text::with_style("✓ The matrix is rigid.", Tone::Success.to_bold())
            .append(" Its axes have length 1 and are perpendicular."),
        (true, true) => Text::with_style(
            "≠ The matrix is rigid, but mirrored.",
            Tone::Notice.to_bold(),
        ),
        (false, _) => Text::with_style("✗ The matrix is not rigid.", Tone::Error.to_bold())
            .append(" It does more than rotate and translate."),
    };
    let [line, _] = get_row_column_names(decomposition.roles.has_axes_in_rows(decomposition.kind));
    let [edge, other_edge] = get_edge_names(decomposition.roles.has_row_vectors);
    let describe_defect = |defect: &Defect| match defect {
        Defect::NotAffine => {
            format!("Its {other_edge} is not 0 0 0 1. It may include a projection.")
        }
        Defect::Scaled(index, length) => format!(
            "It is scaled: the axis in {line} {} has length {}.",
            index + 1,
            format_length(*length)
        ),
        Defect::Sheared([first, second], angle) => format!(
            "It is sheared: the axes in {line}s {} and {} meet at {angle:.3}°, not 90°.",
            first + 1,
            second + 1
        ),
        Defect::Singular => "It has no inverse, because its axes lie in one plane.".into(),
        Defect::Mirrored => "It is mirrored: its axes do not have this convention's handedness. \
                             One axis is negated, or the matrix is in another convention."
            .into(),
    };
    let transposition = decomposition.is_transposed.then(|| {
        format!(
            "It looks transposed: its translation is in the {other_edge}, not the {edge}. \
             So its transpose is used here."
        )
    });
    let notes = transposition
        .into_iter()
        .chain(decomposition.defects.iter().map(describe_defect));
    std::iter::once(Block::Paragraph(headline))
        .chain(notes.map(|note| Block::Item("• ".into(), note.into())))
        .collect()
}

/// Formats `length` with enough decimal places to show that it is not 1.
fn format_length(length: f64) -> String {
    let decimal_places = if (length - 1.0).abs() < 0.005 { 5 } else { 3 };
    format!("{length:.decimal_places$}")
}

fn render_axes(decomposition: &Decomposition, style: NumberStyle) -> Vec<Block> {
    let (roles, environment) = (&decomposition.roles, &decomposition.environment);
    let [line, _] = get_row_column_names(roles.has_axes_in_rows(decomposition.kind));
    let render_axis = |index: usize, is_negated| {
        let label = environment.render_label(roles.axes[index]);
        Text::from(label.negate_if(is_negated))
    };
    let lines = (0..3).map(|index| render_axis(index, roles.is_axis_negated(index)));
    let is_unit = |defect: &Defect| !matches!(defect, Defect::Scaled(..));
    let is_up_negated = roles.is_axis_negated(1) != roles.orientation.is_y_down;
    let explanation = Text::from(format!("The {line}s of the 3×3 block are "))
        .append(lines.join_with(", "))
        .append(". The camera's right is ")
        .append(render_axis(0, roles.is_axis_negated(0)))
        .append(", its up is ")
        .append(render_axis(1, is_up_negated))
        .append(", and its gaze is ")
        .append(render_axis(2, !roles.is_z_symbol_forward()))
        .append(if decomposition.defects.iter().all(is_unit) {
            "."
        } else {
            ", each normalized."
        });
    let mut blocks = vec![
        Block::Heading("Read the axes".into()),
        Block::Paragraph(explanation),
    ];
    let renderer = TemplateRenderer::new_unmasked(environment).with_number_style(style);
    blocks.extend(renderer.render_values(roles.axes));
    blocks
}

fn render_eye(decomposition: &Decomposition, style: NumberStyle) -> Vec<Block> {
    let (roles, environment) = (&decomposition.roles, &decomposition.environment);
    let Some(formula) = &decomposition.eye_formula else {
        return Vec::new();
    };
    let [edge, _] = get_edge_names(roles.has_row_vectors);
    let [eye, rotation, translation] = [roles.eye, roles.rotation, roles.translation]
        .map(|symbol| environment.render_label(symbol));
    let explanation = match decomposition.kind {
        MatrixKind::Pose => Text::from(format!(
            "This matrix moves the origin to the eye, so its {edge} is the eye."
        )),
        MatrixKind::View => Text::from(format!("The {edge} is "))
            .append(translation)
            .append(", which is ")
            .append(eye.clone().negate())
            .append(" multiplied by the 3×3 block ")
            .append(rotation)
            .append(". To undo that, multiply by the inverse and negate.")
            .append(if decomposition.is_rigid() {
                " The axes are orthonormal, so the inverse is the transpose."
            } else {
                ""
            }),
    };
    let mut blocks = vec![
        Block::Heading("Find the eye".into()),
        Block::Paragraph(explanation),
    ];
    let equations = formula.explain(eye, environment, style);
    blocks.extend(equations.map(Block::WorkedLines));
    blocks
}
