//! The `test` command: runs the student's program on many cameras, and diagnoses its failures.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::cli::args::TestArgs;
use crate::cli::json::{
    format_unwrapped, format_verdict, serialize_decimals, serialize_hypothesis,
    serialize_nearest_format,
};
use crate::cli::process::{PYTHON_COMMAND, reraise_signal, run_program};
use crate::cli::{CliError, create_layout, write_stdout};
use crate::derivation::{Camera, ConventionRegistry};
use crate::grading::partial_credit::score_steps;
use crate::grading::program::{self, CameraResult, TestReport};
use crate::grading::schedule::{PROGRAM_TIMEOUT, ProcessOutcome, ProcessRun};
use crate::grading::test_cases::GradedCases;
use crate::grading::{MatrixFormat, OutputDiagnosis, Verdict};
use crate::render::{
    Block, Layout, TemplateRenderer, Text, Tone, diagnosis, export, feedback, matrix_format,
    parse_notes, values,
};
use crate::storage::output;

/// The elapsed time after which progress is displayed.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);
const MAX_STDERR_LINES: usize = 10;

pub fn run_test(conventions: &Arc<ConventionRegistry>, args: &TestArgs) -> Result<(), CliError> {
    let (convention, reminder) = args.notation.resolve_convention(conventions);
    if let Some(path) = &args.gradescope {
        output::ensure_overwritable(path, &output::GRADESCOPE_RESULTS)?;
    }
    let format = args.listing.to_matrix_format(convention);
    let report = run_with_progress(conventions, &format, args);
    let layout = create_layout(args.format.ascii);
    let error = describe_first_error(&report, args, layout);
    let blocks = [Vec::from_iter(reminder), render_summary(&report)].concat();
    let text = layout.format_plain_text(&blocks);
    if let Some(path) = &args.gradescope {
        let message = error.as_ref().unwrap_or(&text);
        let results = export::render_program_results(score_steps(&report), message);
        // No "Wrote" line is printed, so that stdout stays valid with --json.
        std::fs::write(path, results).map_err(CliError::with_path(path))?;
    }
    if args.format.json {
        let summary = format_unwrapped(layout, &blocks);
        let object = serialize_report(&report, error.as_ref().unwrap_or(&summary));
        write_stdout(&format!("{object}\n"))?;
    } else if error.is_none() {
        write_stdout(&text)?;
    }
    match error {
        Some(error) => Err(CliError::InvalidInput(error)),
        None if report.graded.explanation.is_some() => Err(CliError::Reported),
        None => Ok(()),
    }
}

fn run_with_progress(
    conventions: &Arc<ConventionRegistry>,
    format: &MatrixFormat,
    args: &TestArgs,
) -> TestReport {
    let start_time = Instant::now();
    let show_progress = |line: &str| {
        if start_time.elapsed() > PROGRESS_DELAY && io::stderr().is_terminal() {
            write!(io::stderr(), "\r{line:24}\r").ok();
        }
    };
    let run_count = AtomicUsize::new(0);
    let run_on_camera = |input: &str, timeout| {
        let number = run_count.fetch_add(1, Ordering::Relaxed) + 1;
        show_progress(&format!("Run {number}"));
        run_program(&args.command, input, timeout)
    };
    let report = program::test_program(run_on_camera, conventions, format);
    show_progress("");
    reraise_signal();
    report
}

fn serialize_camera(camera: &Camera) -> Json {
    let [eye, center, up] = camera.vectors().each_ref().map(serialize_decimals);
    json!({ "eye": eye, "center": center, "up": up })
}

fn serialize_result((camera, result): &(Camera, CameraResult)) -> Json {
    let mut object = serialize_camera(camera);
    object["result"] = match result {
        CameraResult::Passed => "passed",
        CameraResult::Failed => "failed",
        CameraResult::NoMatrix { .. } => "error",
        CameraResult::NotRun => "not_run",
    }
    .into();
    if let CameraResult::NoMatrix { run, .. } = result {
        object["error"] = format!("it {}", describe_run_failure(run)).into();
    }
    object
}

fn serialize_report(report: &TestReport, message: &str) -> Json {
    let mut results = report.results.iter();
    let simplest = results.find(|(_, result)| !matches!(result, CameraResult::Passed));
    let representative = report.graded.get_representative();
    let verdict = match representative.map(|diagnosis| diagnosis.grade.verdict) {
        Some(Verdict::Correct) if simplest.is_some() => Verdict::Incorrect,
        verdict => verdict.unwrap_or(Verdict::Incorrect),
    };
    let nearest = report.nearest.as_ref();
    json!({
        "verdict": format_verdict(verdict),
        "convention": report.graded.format.convention.id,
        "passes_with": report.find_passing_format().map(MatrixFormat::to_flags),
        "nearest": nearest.and_then(GradedCases::get_representative).map(serialize_nearest_format),
        "account": representative.map(serialize_hypothesis),
        "message": message,
        "passed": report.graded.count_passed(),
        "total": report.results.len(),
        "simplest": simplest.map(|(camera, _)| serialize_camera(camera)),
        "cameras": report.results.iter().map(serialize_result).collect::<Vec<_>>(),
    })
}

fn render_camera_text(prefix: &str, report: &OutputDiagnosis) -> Text {
    Text::from(prefix).append(values::render_camera(&report.environment))
}

fn render_case_feedback(report: &OutputDiagnosis) -> Vec<Block> {
    let renderer = TemplateRenderer::new_unmasked(&report.environment);
    let shape = report.expected.shape();
    let mut blocks = feedback::render_feedback(&report.grade, &report.answer, shape, renderer);
    if !report.grade.is_explained() {
        blocks.extend(diagnosis::render_first_step_error(report));
    }
    blocks
}

fn render_parse_notes(report: &OutputDiagnosis) -> Option<Block> {
    let notes = parse_notes::format_match_notes(report.graded_value.as_requested()?);
    (!notes.is_empty()).then(|| Block::with_tone(notes.join(" "), Tone::Muted))
}

/// Explains the failures in `graded`, and shows the simplest one.
fn render_failures(graded: &GradedCases) -> Vec<Block> {
    let simplest = graded.cases.iter().find(|case| !case.is_passing());
    let (Some(report), Some(simplest)) = (graded.get_representative(), simplest) else {
        return Vec::new();
    };
    let is_always_identity = graded.cases.iter().all(|case| {
        let parsed = case.diagnosis.graded_value.as_parsed_value();
        parsed.value.to_padded_matrix().is_identity(0.0)
    });
    let scope = match () {
        () if is_always_identity => "It prints the same matrix for every camera.".into(),
        () if graded.is_explained() => "One explanation fits every camera.".into(),
        () if report.grade.has_symptom() => render_camera_text("On ", report).append(":"),
        () => render_camera_text("No one explanation fits every camera. On ", report).append(":"),
    };
    let mut blocks = vec![Block::Paragraph(scope)];
    blocks.extend(render_case_feedback(report));
    let camera = render_camera_text("The simplest that fails: ", &simplest.diagnosis);
    blocks.push(Block::Paragraph(camera));
    blocks.extend(diagnosis::render_comparison(&simplest.diagnosis));
    blocks.extend(render_parse_notes(&simplest.diagnosis));
    blocks
}

fn render_summary(report: &TestReport) -> Vec<Block> {
    let mut blocks = vec![Block::Heading(format_pass_count(report).into())];
    let representative = report.graded.get_representative();
    if let (Some(selected), Some(_)) = (representative, report.graded.explanation) {
        let nearest = report.nearest.as_ref();
        let nearest =
            nearest.and_then(|cases| Some((cases.get_representative()?, render_failures(cases))));
        let selected = (selected, render_failures(&report.graded));
        blocks.extend(matrix_format::render_diagnosis_with_nearest_format(
            selected, nearest,
        ));
    } else if let Some(general) = representative
        && let Some(found) = general.graded_value.as_requested()
        && found.alternative_lines.is_some()
    {
        blocks.extend(render_parse_notes(general));
    }
    let note = "Three cameras have no frame, and no right answer. These do not count:";
    blocks.push(Block::with_tone(note, Tone::Muted));
    for (degeneracy, behavior) in &report.degenerate_results {
        let text = format!("With {degeneracy}, {behavior}.");
        blocks.push(Block::Item("• ".into(), text.into()));
    }
    blocks
}

fn format_pass_count(report: &TestReport) -> String {
    let passed_count = report.graded.count_passed();
    format!("{passed_count} of {} cameras pass.", report.results.len())
}

/// Describes the simplest camera for which the program printed no matrix, if there is one.
fn describe_first_error(report: &TestReport, args: &TestArgs, layout: Layout) -> Option<String> {
    let (input, run) = report.results.iter().find_map(|(_, result)| match result {
        CameraResult::NoMatrix { input, run } => Some((input, run)),
        _ => None,
    })?;
    let program = args.command[0].to_string_lossy();
    let reason = describe_run_failure(run);
    let mut message = match &run.outcome {
        ProcessOutcome::SpawnFailed(error)
            if error.kind() == io::ErrorKind::NotFound
                && Path::new(&*program).is_file()
                && !program.contains('/') =>
        {
            let help = format!("For the file in the current directory, write ./{program}");
            format!("`{program}` is not a command. {help}")
        }
        ProcessOutcome::SpawnFailed(_) => format!(
            "`{program}` {reason}. Give the command that runs it, such as ./lookat or {PYTHON_COMMAND} lookat.py"
        ),
        _ => format!("given `{input}`, `{program}` {reason}.") + &format_stderr_tail(run),
    };
    if !report.graded.cases.is_empty() {
        let mut blocks = vec![Block::Paragraph(format_pass_count(report).into())];
        // An incorrect formula may divide by zero on a simple camera but not on a general one.
        if let Some((index, _)) = report.graded.explanation {
            let diagnosis = &report.graded.cases[index].diagnosis;
            let heading = render_camera_text("It does print a matrix on ", diagnosis);
            blocks.push(Block::Paragraph(heading.append(":")));
            blocks.extend(render_case_feedback(diagnosis));
        }
        message.extend(["\n\n", layout.format_plain_text(&blocks).trim_end()]);
    }
    Some(message)
}

fn describe_run_failure(run: &ProcessRun) -> String {
    match &run.outcome {
        ProcessOutcome::SpawnFailed(error) => format!("could not be started: {error}"),
        ProcessOutcome::Exited(0) => {
            "printed no 4×4 matrix; it should print its 16 numbers on standard output".into()
        }
        ProcessOutcome::Exited(status) => {
            format!("stopped with status {status}, and printed no matrix")
        }
        ProcessOutcome::Crashed(signal) => format!("crashed ({signal})"),
        ProcessOutcome::TimedOut => format!(
            "did not finish within the limit of {} s; it should print one matrix and end",
            PROGRAM_TIMEOUT.as_secs()
        ),
        ProcessOutcome::OutputLimitExceeded(limit) => format!(
            "printed more than the limit of {limit} MiB; it should print one matrix and end"
        ),
    }
}

fn format_stderr_tail(run: &ProcessRun) -> String {
    let lines: Vec<_> = run.stderr.trim_end().lines().collect();
    let tail = &lines[lines.len().saturating_sub(MAX_STDERR_LINES)..];
    let heading = (!tail.is_empty()).then(|| "\nThe end of its standard error:".to_owned());
    let tail = tail.iter().map(|line| format!("\n  {line:.200}"));
    heading.into_iter().chain(tail).collect()
}
