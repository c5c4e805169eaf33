//! The `diagnose` command: grades and diagnoses a value in a program's output.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::cli::args::DiagnoseArgs;
use crate::cli::json::{
    format_unwrapped, format_verdict, serialize_decimals, serialize_hypothesis,
    serialize_nearest_format,
};
use crate::cli::source::{format_parse_failure, read_input};
use crate::cli::{CliError, create_layout, write_stdout};
use crate::derivation::ConventionRegistry;
use crate::expr::{ParseContext, suggest_alternatives};
use crate::grading::{
    Grade, MatrixFormat, OutputDiagnosis, ParseOptions, TolerancePolicy, Verdict,
};
use crate::math::NumberStyle;
use crate::render::{Block, Layout, Tone, diagnosis, parse_notes};

pub fn run_diagnose(
    conventions: &Arc<ConventionRegistry>,
    args: &DiagnoseArgs,
) -> Result<(), CliError> {
    let (convention, reminder) = args.camera.notation.resolve_convention(conventions);
    let environment = args.camera.build_environment(convention)?;
    let symbol_table = environment.symbol_table();
    let format = args.listing.to_matrix_format(convention);
    let default_quantity = &symbol_table[format.get_symbol()].name;
    let quantity = args.quantity.as_ref().unwrap_or(default_quantity).trim();
    let symbol = symbol_table.find_symbol(quantity).ok_or_else(|| {
        let advice = suggest_alternatives(quantity, &symbol_table.list_names());
        format!("--quantity `{quantity}` is not in the derivation; {advice}")
    })?;
    let (source, text) = read_input(args.file.as_deref(), quantity)?;
    let policy = if args.by_hand {
        TolerancePolicy::Hand
    } else {
        TolerancePolicy::Program
    };
    let options = ParseOptions {
        order: format.order,
        matrix_index: args.matrix.map(|number| number.get() - 1),
    };
    let report =
        OutputDiagnosis::from_any_format(&text, conventions, &environment, symbol, policy, options)
            .map_err(|error| format_parse_failure(&source, &text, error))?;
    if let Some(message) = parse_notes::format_ambiguous_matrices(&report.notes) {
        return Err(format!("in {source}, {message}").into());
    }
    let layout = create_layout(args.format.ascii);
    write_stdout(&if args.format.json {
        format!("{}\n", serialize_diagnosis(&report, &format, layout))
    } else {
        let mut blocks = Vec::from_iter(reminder);
        blocks.extend(diagnosis::render_diagnosis(&report, NumberStyle::Decimal));
        blocks.extend(render_cause_ids(&report.get_displayed_diagnosis().grade));
        layout.format_plain_text(&blocks)
    })?;
    // A program's intermediate values may be provisional, but each line of a working must follow.
    let has_step_error = report.step_error.is_some() && args.by_hand;
    match report.notes.unchecked_lines.first() {
        _ if report.grade.verdict != Verdict::Correct || has_step_error => Err(CliError::Reported),
        Some(line) => {
            let cause = report.notes.parse_errors.first();
            let cause = cause.map_or_default(|cause| format!("; {cause}"));
            Err(format!("line {line} of {source} was not checked{cause}").into())
        }
        None => Ok(()),
    }
}

/// Lists the ids of the known mistakes, if they are the explanation that was given.
fn render_cause_ids(grade: &Grade) -> Option<Block> {
    let causes = Vec::from_iter(
        grade
            .collect_mistake_ids()
            .iter()
            .map(|ids| ids.join(" + ")),
    );
    (!causes.is_empty() && !grade.has_distinct_hypothesis())
        .then(|| Block::with_tone(format!("Cause: {}", causes.join(", or ")), Tone::Muted))
}

fn serialize_diagnosis(report: &OutputDiagnosis, format: &MatrixFormat, layout: Layout) -> Json {
    let mut paragraphs = diagnosis::render_message(report, NumberStyle::Decimal);
    paragraphs.extend(diagnosis::render_camera_warning(
        report.get_displayed_diagnosis(),
    ));
    let passing_format = report.find_passing_format();
    let equivalent_convention = match (&report.format, passing_format, &report.nearest) {
        (Some(own), Some(passing), Some(_)) => {
            own.find_equivalent_convention(passing, &report.conventions)
        }
        _ => None,
    };
    let parsed = report.graded_value.as_parsed_value();
    let found = report.graded_value.as_requested();
    let lines = found.and_then(|found| Some(found.lines.clone()?.into_inner()));
    let first_error = report.step_error.as_ref().map(|error| {
        let name = &error.student_environment.symbol_table()[error.symbol].name;
        let to_index = |&cell| error.actual.shape().get_flat_index(cell);
        json!({ "name": name, "entries": Vec::from_iter(error.mismatches.iter().map(to_index)) })
    });
    json!({
        "verdict": format_verdict(report.grade.verdict),
        "convention": format.convention.id,
        "passes_with": passing_format.map(MatrixFormat::to_flags),
        "nearest": report.nearest.as_deref().map(serialize_nearest_format),
        "account": serialize_hypothesis(report),
        "right_in": equivalent_convention.map(|convention| &convention.id),
        "explanations": report.grade.collect_mistake_ids(),
        "message": format_unwrapped(layout, &paragraphs),
        "read": (!parsed.has_nan).then(|| serialize_decimals(&parsed.value)),
        "lines": lines,
        "unchecked": report.notes.unchecked_lines,
        "first_wrong": first_error,
        "right": serialize_decimals(&report.expected),
        "off": report.grade.mismatches,
        "hidden": report.undetectable_mistakes.iter().map(|mistake| &mistake.id).collect::<Vec<_>>(),
    })
}
