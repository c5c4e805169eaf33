//! Renders the diagnosis of the output of a student's program.

use super::{
    Block, Span, TemplateRenderer, Text, Tone, decomposition, feedback, findings, matrix_format,
    parse_notes, step_error, worked_lines,
};
use crate::derivation::Environment;
use crate::expr::LabelProvider;
use crate::grading::{GradedValue, OutputDiagnosis, Verdict};
use crate::input::OutputMatch;
use crate::math::{Number, NumberStyle, Scalar, Value};

/// Renders the message, the actual and expected values side by side, and any camera warning.
pub fn render_diagnosis(diagnosis: &OutputDiagnosis, style: NumberStyle) -> Vec<Block> {
    let presented = diagnosis.get_displayed_diagnosis();
    let mut blocks = render_message(diagnosis, style);
    if diagnosis.nearest.is_none() || presented.grade.verdict != Verdict::Correct {
        blocks.extend(render_comparison(presented));
    }
    blocks.extend(render_camera_warning(presented));
    blocks
}

/// Renders the verdict and its explanation in the nearest format, and how the output was parsed.
pub fn render_message(diagnosis: &OutputDiagnosis, style: NumberStyle) -> Vec<Block> {
    let nearest = diagnosis
        .nearest
        .as_deref()
        .map(|nearest| (nearest, render_verdict(nearest, style)));
    let mut blocks = matrix_format::render_diagnosis_with_nearest_format(
        (diagnosis, render_verdict(diagnosis, style)),
        nearest,
    );
    blocks.extend(render_parse_notes(diagnosis.get_displayed_diagnosis()));
    blocks
}

/// Renders the camera for which the matrix would be correct.
fn render_other_camera(diagnosis: &OutputDiagnosis) -> Option<Text> {
    let camera = diagnosis.other_camera.as_ref()?;
    let subject = if diagnosis.is_for_other_camera() {
        "It is"
    } else {
        "The same numbers are also"
    };
    Some(
        Text::from(format!(
            "{subject} a correct {} of another camera: ",
            camera.kind.as_str()
        ))
        .append(decomposition::render_camera(camera))
        .append("."),
    )
}

fn render_verdict(diagnosis: &OutputDiagnosis, style: NumberStyle) -> Vec<Block> {
    let other_camera = render_other_camera(diagnosis);
    if let Some(camera) = other_camera
        .clone()
        .filter(|_| diagnosis.is_for_other_camera())
    {
        let headline = Text::with_style("✗ Not right for this camera. ", Tone::Error.to_bold());
        let advice = " Check that you gave the same eye, center and up as your program used.";
        return vec![Block::Paragraph(headline.append(camera).append(advice))];
    }
    let renderer = TemplateRenderer::new_unmasked(&diagnosis.environment).with_number_style(style);
    let mut blocks = feedback::render_feedback(
        &diagnosis.grade,
        &diagnosis.answer,
        diagnosis.expected.shape(),
        renderer,
    );
    if diagnosis.grade.verdict == Verdict::Correct
        && let Some(verdict) = parse_notes::render_incomplete_verdict(&diagnosis.notes)
    {
        blocks = vec![verdict];
    } else if diagnosis.has_correct_result && diagnosis.step_error.is_some() {
        let message = "Your result is right, but one line of your working does not follow.";
        blocks = vec![Block::with_tone(message, Tone::Notice)];
    }
    blocks.extend(render_unnormalized_steps(diagnosis));
    blocks.extend(render_first_step_error(diagnosis));
    let may_be_false_positive = diagnosis.grade.is_explained()
        && diagnosis.grade.hypothesis.count_errors() > 1
        && diagnosis.step_labels.is_empty();
    let caveat = "Several faults together can fit one camera by chance. To confirm them, try another camera \
     or run `lookat-tutor test`.";
    blocks.extend(may_be_false_positive.then(|| Block::with_tone(caveat, Tone::Muted)));
    blocks.extend(other_camera.map(Block::Paragraph));
    blocks.extend(diagnosis.passes_hand_tolerance.then(|| {
        Block::with_tone(
            "If you worked by hand and rounded each step, it is right. Use --by-hand to allow \
             for rounding.",
            Tone::Notice,
        )
    }));
    blocks
}

fn render_parse_notes(diagnosis: &OutputDiagnosis) -> Option<Block> {
    let mut notes = match &diagnosis.graded_value {
        GradedValue::Requested(found) => parse_notes::format_match_notes(found),
        GradedValue::Step(_) => Vec::new(),
    };
    notes.extend((!diagnosis.step_labels.is_empty()).then(|| {
        format!(
            "Lines of working read: {}.",
            diagnosis.step_labels.join(", ")
        )
    }));
    notes.extend(parse_notes::format_working_notes(&diagnosis.notes));
    (!notes.is_empty()).then(|| Block::with_tone(notes.join(" "), Tone::Muted))
}

/// Says that the directions are right, if several steps only lack their normalization.
fn render_unnormalized_steps(diagnosis: &OutputDiagnosis) -> Option<Block> {
    let symbol_table = diagnosis.environment.symbol_table();
    let steps = diagnosis
        .unnormalized_steps
        .iter()
        .filter(|symbol| symbol_table.has_symbol(**symbol));
    let labels = findings::format_list(steps.map(|&symbol| symbol_table[symbol].label.clone()));
    (diagnosis.unnormalized_steps.len() > 1 && diagnosis.grade.verdict != Verdict::Correct).then(|| {
        Block::Paragraph(format!("Your {labels} have the right directions. Normalize each: divide it by its length.").into())
    })
}

/// Renders the first step error or, for an unexplained answer, a request for the steps.
pub fn render_first_step_error(diagnosis: &OutputDiagnosis) -> Vec<Block> {
    let is_unexplained = matches!(
        diagnosis.grade.verdict,
        Verdict::Incorrect | Verdict::Imprecise
    ) && !diagnosis.passes_hand_tolerance
        && !diagnosis.grade.has_symptom();
    let prefix = match &diagnosis.step_error {
        Some(step_error) if !diagnosis.step_labels.is_empty() => {
            return [
                vec![step_error::render_location(step_error)],
                step_error::render_calculation(step_error, true),
            ]
            .concat();
        }
        _ if !is_unexplained => return Vec::new(),
        // If the axes are misplaced, the step values inferred from the matrix are unreliable.
        Some(step_error)
            if !step_error.unknown_dependencies.is_empty()
                && !step_error.may_be_rounding
                && diagnosis.grade.hypothesis.has_axes_in_expected_rows() =>
        {
            Text::from("The first error is at or before ")
                .append(
                    step_error
                        .student_environment
                        .render_label(step_error.symbol),
                )
                .append(". ")
        }
        _ => Text::default(),
    };
    vec![Block::Paragraph(prefix.append(format!(
        "To find the wrong line, include your working. Write one line for each step, such as {}.",
        format_example_line(&diagnosis.environment)
    )))]
}

pub fn format_example_line(environment: &Environment) -> String {
    let symbol_table = environment.symbol_table();
    let label = symbol_table
        .roles
        .map_or("w", |roles| &symbol_table[roles.axes[2]].label);
    format!("{label} = 0.67 0.67 0.33")
}

/// Returns a warning if the camera gives the expected result under some known mistakes.
pub fn render_camera_warning(diagnosis: &OutputDiagnosis) -> Option<Block> {
    let hidden_count = Some(diagnosis.undetectable_mistakes.len()).filter(|hidden_count| {
        *hidden_count > 0
            && !diagnosis.is_for_other_camera()
            && matches!(diagnosis.graded_value, GradedValue::Requested(_))
    })?;
    let message = format!(
        "This camera hides {hidden_count} of the known mistakes: they do not change its result. \
         Test {} too, which hides none.",
        diagnosis.conventions.test_camera_text
    );
    Some(Block::with_tone(message, Tone::Notice))
}

pub fn render_comparison(diagnosis: &OutputDiagnosis) -> Vec<Block> {
    let (grade, expected, GradedValue::Requested(OutputMatch { parsed: actual, .. })) = (
        &diagnosis.grade,
        &diagnosis.expected,
        &diagnosis.graded_value,
    ) else {
        return Vec::new();
    };
    // Use enough decimal places to distinguish each mismatched entry from `expected`.
    let compute_difference = |&(row, column): &(usize, usize)| {
        (actual.value.get_entry(row, column).to_f64() - expected.get_entry(row, column).to_f64())
            .abs()
    };
    let min_difference = grade
        .mismatches
        .iter()
        .map(compute_difference)
        .fold(1.0, f64::min);
    let decimal_places = (3..9)
        .find(|&decimal_places| min_difference * 10f64.powi(decimal_places) >= 1.0)
        .unwrap_or(9)
        .unsigned_abs() as usize;
    let format_entry = |number: &Number| match number.to_f64() {
        value if decimal_places > 3 => format!("{value:.decimal_places$}").replace('-', "−"),
        value if value.abs() < 1e-6 * expected.to_padded_matrix().amax() => "0".into(),
        _ => number.to_decimal_notation().to_string(),
    };
    let build_grid = |title, value: &Value<Number>, flags_mismatches: bool| {
        worked_lines::build_grid(title, expected.shape(), |_, (row, column)| {
            let entry = format_entry(value.get_entry(row, column));
            match (flags_mismatches, grade.mismatches.contains(&(row, column))) {
                (true, true) => Span::new(format!("{entry}✗"), Tone::Error.to_bold()),
                (true, false) => Span::new(format!("{entry} "), Tone::Plain),
                (false, is_mismatch) => Span::new(
                    entry,
                    if is_mismatch {
                        Tone::Plain.to_bold()
                    } else {
                        Tone::Plain.into()
                    },
                ),
            }
        })
    };
    let actual_grid = (!actual.has_nan)
        .then(|| build_grid("Yours", &actual.value, grade.verdict != Verdict::Correct));
    vec![Block::Grids(
        actual_grid
            .into_iter()
            .chain([build_grid("Right", expected, false)])
            .collect(),
    )]
}
