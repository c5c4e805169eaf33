//! Renders which convention, kind and order a matrix is in, and how that differs from the selected one.

use super::findings::{format_list, render_findings};
use super::{Block, Join, TemplateRenderer, Text, Tone};
use crate::derivation::Convention;
use crate::expr::Operation;
use crate::grading::{FaultCount, MatrixFormat, MatrixOrder, OutputDiagnosis, Verdict};

/// Explains a matrix that was graded as `selected`, and that has fewer faults as `nearest`.
///
/// Each diagnosis comes with the blocks that explain its faults; only one set is presented.
pub fn render_diagnosis_with_nearest_format(
    (selected, mut selected_faults): (&OutputDiagnosis, Vec<Block>),
    nearest: Option<(&OutputDiagnosis, Vec<Block>)>,
) -> Vec<Block> {
    let nearest = nearest.and_then(|(other, faults)| Some((other, other.format.as_ref()?, faults)));
    let (Some(selected_format), Some((nearest, format, nearest_faults))) =
        (&selected.format, nearest)
    else {
        selected_faults.extend(render_storage_advice(selected));
        return selected_faults;
    };
    let is_correct = nearest.grade.verdict == Verdict::Correct;
    if selected.is_convention_independent_mistake() {
        selected_faults.extend(is_correct.then(|| render_coincidence(format)));
        return selected_faults;
    }
    let mut blocks = vec![render_nearest_format(format, selected_format, is_correct)];
    if !is_correct {
        blocks.extend(nearest_faults);
    }
    blocks.push(render_conversion(selected, selected_format, format));
    blocks
}

/// Explains a matrix whose only fault is that it is transposed, where `--columns` cannot apply.
fn render_storage_advice(diagnosis: &OutputDiagnosis) -> Option<Block> {
    let mistake_ids = diagnosis.grade.collect_mistake_ids();
    let is_only_transposed = matches!(&mistake_ids[..], [ids, ..] if ids == &["transposed"]);
    let advice = "The numbers are right, but stored row by row, and its type or its labels say that \
                  it is read by columns. Transpose it.";
    (is_only_transposed && diagnosis.graded_value.as_parsed_value().is_column_major)
        .then(|| Block::with_tone(advice, Tone::Notice))
}

/// Describes `format`, as in "a view matrix in the glm convention (GLM and Mesa)".
fn describe_format(format: &MatrixFormat) -> String {
    let order = match format.order {
        MatrixOrder::RowMajor => "",
        MatrixOrder::ColumnMajor => ", listed column by column or for row vectors",
    };
    let (kind, Convention { id, title, .. }) = (format.kind.as_str(), &*format.convention);
    format!("a {kind} in the {id} convention ({title}){order}")
}

fn render_flags(format: &MatrixFormat) -> Text {
    Text::with_style(format.to_flags().join(" "), Tone::Plain.to_bold())
}

/// Names the nearest `format`. Unless the matrix `is_correct` in it, its faults are listed next.
fn render_nearest_format(
    format: &MatrixFormat,
    selected: &MatrixFormat,
    is_correct: bool,
) -> Block {
    let orientation = format.convention.roles.orientation;
    let axes = if orientation == selected.convention.roles.orientation {
        String::new()
    } else {
        format!(
            " Its x, y and z axes point {}, in a {}-handed world.",
            format_list((0..3).map(|index| orientation.get_direction_name(index, false).into())),
            if orientation.is_left_handed {
                "left"
            } else {
                "right"
            }
        )
    };
    let omitted_flags = selected
        .list_switches()
        .filter(|flag| format.list_switches().all(|kept| kept != *flag));
    let omissions: Vec<_> = omitted_flags
        .map(|flag| format!(", without {flag}"))
        .collect();
    let [headline, verb, advice] = if is_correct {
        ["≠ Right in another convention.", "is", "It passes with"]
    } else {
        [
            "≠ Nearer to another convention.",
            "is nearest to",
            "It is checked below with",
        ]
    };
    let description = describe_format(format);
    let text = Text::with_style(headline, Tone::Notice.to_bold())
        .append(format!(" This {verb} {description}.{axes} {advice} "))
        .append(render_flags(format));
    Block::Paragraph(text.append(omissions.concat() + "."))
}

/// States that a matrix explained by a convention-independent mistake also passes in `format`.
fn render_coincidence(format: &MatrixFormat) -> Block {
    let description = describe_format(format);
    let text = format!("These numbers are also correct for {description}. If you meant that, use ");
    Block::Paragraph(Text::from(text).append(render_flags(format)).append("."))
}

/// Renders the changes that convert a matrix in `nearest` to `format`, the format of `selected`.
fn render_conversion(
    selected: &OutputDiagnosis,
    format: &MatrixFormat,
    nearest: &MatrixFormat,
) -> Block {
    let condition = Text::from(format!("If you meant {}", describe_format(format)));
    if selected.count_faults() == FaultCount::Explained(1) {
        let renderer = TemplateRenderer::new_unmasked(&selected.environment);
        let sentences = render_findings(&selected.grade.hypothesis.findings, renderer);
        let fault = sentences.into_iter().join_with(" ");
        return Block::Paragraph(condition.append(", it has one fault. ").append(fault));
    }
    let [from, to] = [nearest, format].map(|format| format.convention.roles.orientation.to_signs());
    let negated: Vec<_> = (0..3)
        .filter(|&index| from[index] * to[index] < 0.0)
        .map(|index| Operation::COMPONENT_NAMES[index].to_owned())
        .collect();
    let noun = if negated.len() == 1 { "axis" } else { "axes" };
    let changes = [
        (!negated.is_empty())
            .then(|| format!("negate its {} {noun}", format_list(negated.into_iter()))),
        (nearest.kind != format.kind).then(|| "invert it".into()),
        (nearest.is_transposed() != format.is_transposed()).then(|| "transpose it".into()),
    ];
    let changes: Vec<_> = changes.into_iter().flatten().collect();
    Block::Paragraph(condition.append(format!(", you must {}.", changes.join(", then "))))
}
