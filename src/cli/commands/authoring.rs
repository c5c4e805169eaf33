//! The lesson authoring commands: `check` and `worksheet`.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use crate::cli::args::WorksheetArgs;
use crate::cli::{CliError, ResolvedCourse, write_file, write_stdout};
use crate::derivation::ConventionRegistry;
use crate::lesson::{Lesson, add_convention, is_convention_file};
use crate::lint;
use crate::render::Glyphs;
use crate::render::export::{self, Edition};
use crate::storage::output;

pub fn run_check(conventions: &Arc<ConventionRegistry>, paths: &[PathBuf]) -> Result<(), CliError> {
    let (mut files, mut failures) = (Vec::new(), Vec::new());
    // Without a PATH, `None` selects the built-in course.
    for index in 0..paths.len().max(1) {
        match ResolvedCourse::new(conventions, paths.get(index).map(PathBuf::as_path)) {
            Ok(resolved) => files.extend(resolved.into_selection().files),
            Err(failure) => failures.push(failure),
        }
    }
    files.par_iter_mut().for_each(|file| {
        if is_convention_file(&file.source.text) {
            let errors = add_convention(&file.source, conventions).err();
            file.diagnostics = errors.unwrap_or_default();
        } else {
            file.diagnostics = lint::collect_diagnostics(file);
        }
    });
    let (mut question_count, mut error_count, mut warning_count) = (0, 0, 0);
    for file in &files {
        question_count += file.lesson.as_deref().map_or(0, Lesson::count_questions);
        for diagnostic in &file.diagnostics {
            warning_count += usize::from(diagnostic.is_warning());
            error_count += usize::from(!diagnostic.is_warning());
        }
        if !file.diagnostics.is_empty() {
            let text = file.render_diagnostics() + "\n\n";
            write_stdout(&Glyphs::Unicode.sanitize_text(&text))?;
        }
    }
    if !files.is_empty() {
        write_stdout(&format!(
            "Checked {} and tried {}: {}, {}.\n",
            format_count(files.len(), "file"),
            format_count(question_count, "question"),
            format_count(error_count, "error"),
            format_count(warning_count, "warning"),
        ))?;
    }
    match error_count {
        _ if !failures.is_empty() => Err(CliError::Multiple(failures)),
        0 => Ok(()),
        _ => Err(CliError::Reported),
    }
}

fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn run_worksheet(
    conventions: &Arc<ConventionRegistry>,
    args: &WorksheetArgs,
) -> Result<(), CliError> {
    let course = ResolvedCourse::new(conventions, args.path.as_deref())?.into_valid_selection()?;
    let mut lessons = course.list_lessons_with_questions();
    // Omit the homework lesson, which uses the student's own camera, from the built-in course.
    lessons.retain(|lesson| args.path.is_some() || !lesson.supports_any_convention);
    if lessons.is_empty() {
        let message = "there are no questions to print; add a [[page.question]]";
        return Err(CliError::InvalidInput(message.into()));
    }
    let (mut editions, mut paths) = (vec![Edition::Student], vec![args.out.as_path()]);
    for (edition, path) in [(Edition::Key, &args.key), (Edition::Answers, &args.answers)] {
        editions.extend(path.as_ref().map(|_| edition));
        paths.extend(path.as_deref());
    }
    for path in &paths {
        output::ensure_overwritable(path, &output::HTML_PAGE)?;
    }
    output::ensure_distinct_paths(&paths)?;
    let WorksheetArgs { seed, variants, .. } = *args;
    let end_seed = seed.checked_add(variants).ok_or_else(|| {
        format!("--seed {seed} plus --variants {variants} exceeds the maximum seed")
    })?;
    // Render every page before writing any, so that an error leaves no worksheet without its key.
    let render_page = |edition| export::render_worksheets(&lessons, seed..end_seed, edition);
    let pages: Result<Vec<_>, _> = editions.into_iter().map(render_page).collect();
    for (path, page) in paths.iter().zip(pages.map_err(CliError::Lesson)?) {
        write_file(path, page)?;
    }
    if variants > 1 && !lessons.into_iter().any(Lesson::is_randomized) {
        let help = "use a random camera or pick(…) to vary them";
        write_stdout(&format!("Every variant has the same numbers; {help}.\n"))?;
    }
    Ok(())
}
