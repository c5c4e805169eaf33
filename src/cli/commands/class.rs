//! The `hand-in` and `report` subcommands, which export and summarize progress logs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::args::{HandInArgs, ReportArgs};
use crate::cli::{CliError, ResolvedCourse, create_layout, select_log, write_file, write_stdout};
use crate::derivation::ConventionRegistry;
use crate::grading::class::ClassReport;
use crate::grading::class::gradebook::{GradePolicy, Gradebook};
use crate::progress::replay_log;
use crate::render::export::{self, ScoreColumns, Section};
use crate::storage::{self, SubmissionSource, output};
use crate::tutor;

pub fn run_hand_in(
    conventions: &Arc<ConventionRegistry>,
    args: &HandInArgs,
) -> Result<(), CliError> {
    let resolved = ResolvedCourse::new(conventions, args.path.as_deref())?;
    let (origin, course) = (resolved.origin, resolved.into_valid_selection()?);
    let log = select_log(args.progress.clone())?;
    output::ensure_distinct_paths(&[log.path(), &args.out])?;
    output::ensure_overwritable(&args.out, &output::HAND_IN)?;
    let (ids, log_path) = (course.list_lesson_ids(), log.path().display());
    let log_text = log.read_text().map_err(CliError::with_path(log.path()))?;
    let help = "pass the lesson file or directory that you worked on";
    let text = storage::build_hand_in(&log_text, &ids, origin, args.name.as_deref())
        .map_err(|_| format!("{log_path} is not a progress log"))?
        .ok_or_else(|| format!("{log_path} has no answers to these lessons; {help}"))?;
    write_file(&args.out, &text)?;
    let (progress, _) = replay_log(&text, origin).unwrap_or_default();
    let statuses = tutor::render_lesson_statuses(&course, &progress);
    write_stdout(&create_layout(false).format_plain_text(&statuses))
}

pub fn run_report(
    conventions: &Arc<ConventionRegistry>,
    args: &ReportArgs,
) -> Result<(), CliError> {
    let resolved = ResolvedCourse::new(conventions, args.lessons.as_deref())?;
    let (origin, course) = (resolved.origin, resolved.into_valid_selection()?);
    let other_paths = check_report_paths(args)?;
    let gradebook = load_gradebook(args)?;
    let source = SubmissionSource::open(&args.submissions, &other_paths)
        .map_err(CliError::with_path(&args.submissions))?;
    let lessons = course.list_lessons_with_questions();
    let submissions = source.read_submissions();
    let mut class =
        ClassReport::from_submissions(submissions, &lessons, origin, export::describe_error);
    if args.scoring.first_try {
        class.restrict_to_first_tries();
    }
    if let Some(path) = &args.gradescope {
        // Results are written even for an invalid upload, or its student would see no message.
        let results = class.to_gradescope_results();
        let (Ok(text) | Err(text)) = &results;
        write_file(path, text)?;
        let path = args.submissions.display();
        results.map_err(|_| {
            format!(
                "--gradescope needs the answers of exactly one student in {path}, so the score is 0"
            )
        })?;
    }

    let layout = create_layout(args.ascii);
    let format_sections = |sections: &[Section]| {
        let blocks = sections.iter().flat_map(Section::to_blocks);
        layout.format_plain_text(&blocks.collect::<Vec<_>>())
    };
    if class.is_empty() {
        let warnings = format_sections(class.build_warnings_section().as_slice());
        let path = args.submissions.display();
        let message = format!("{path} contains no hand-in or progress log.\n{warnings}");
        return Err(CliError::InvalidInput(message.trim_end().into()));
    }
    let policy = if args.replace_grades {
        GradePolicy::Replace
    } else {
        GradePolicy::Keep
    };
    let import = gradebook.map(|gradebook| (gradebook.build_import(&class, policy), gradebook));
    let mut sections = class.build_sections();
    if let Some((import, _)) = &import {
        sections.push(import.build_section(class.sum_max_points()));
    }
    write_stdout(&format_sections(&sections))?;

    if let Some(path) = &args.csv {
        let columns = if args.scoring.by_question {
            ScoreColumns::LessonsAndQuestions
        } else {
            ScoreColumns::Lessons
        };
        write_file(path, class.to_csv(columns)?)?;
    }
    if let Some(path) = &args.html {
        write_file(path, export::render_report(&sections))?;
    }
    let (Some((import, gradebook)), Some(path)) = (import, &args.out) else {
        return Ok(());
    };
    if import.rows.is_empty() {
        let (path, help) = (path.display(), "the Gradebook table gives each reason");
        let message = format!("there is no grade to import, so {path} was not written; {help}");
        return Err(message.into());
    }
    write_file(path, gradebook.to_csv(&import)?)
}

/// Fails if an output would replace another file. Returns the paths that are not submissions.
fn check_report_paths(args: &ReportArgs) -> Result<Vec<&Path>, CliError> {
    let gradebook_paths = args.gradebook.iter().chain(&args.out);
    let mut paths: Vec<_> = gradebook_paths.map(PathBuf::as_path).collect();
    for (path, file_type) in [
        (&args.csv, &output::SCORES_CSV),
        (&args.html, &output::HTML_PAGE),
        (&args.gradescope, &output::GRADESCOPE_RESULTS),
    ] {
        if let Some(path) = path {
            output::ensure_overwritable(path, file_type)?;
            paths.push(path);
        }
    }
    output::ensure_distinct_paths(&paths)?;
    Ok(paths)
}

/// Also fails if `--out` exists and is anything but an earlier import file.
fn load_gradebook(args: &ReportArgs) -> Result<Option<Gradebook>, CliError> {
    let (Some(export_path), Some(import_path)) = (&args.gradebook, &args.out) else {
        return Ok(None);
    };
    let export = storage::read_gradebook(export_path).map_err(CliError::with_path(export_path))?;
    // Equal contents may be a hard link to the export.
    let is_import_file = |text: String| {
        text != export
            && Gradebook::parse(&text, None).is_ok_and(|earlier| earlier.is_import_file())
    };
    if !(import_path.is_file() && storage::read_gradebook(import_path).is_ok_and(is_import_file)) {
        output::ensure_overwritable(import_path, &output::GRADEBOOK_IMPORT)?;
    }
    let gradebook = Gradebook::parse(&export, args.assignment.as_deref())
        .map_err(|reason| format!("{}: {reason}", export_path.display()))?;
    Ok(Some(gradebook))
}
