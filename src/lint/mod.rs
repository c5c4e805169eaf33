//! The `check` command's diagnostics for a lesson, including those found only by trial runs.

mod allow_list;
mod exposure;
mod questions;
mod style;
mod trial;

use crate::lesson::{Diagnostic, LoadResult};
use allow_list::AllowList;

/// Returns the diagnostics from loading `file` and, if it loaded, from linting it, in source order.
pub fn collect_diagnostics(file: &LoadResult) -> Vec<Diagnostic> {
    let mut diagnostics = file.diagnostics.clone();
    if let Some(lesson) = &file.lesson {
        diagnostics.extend(trial::run_trials(lesson));
        let allow_list = AllowList::new(lesson);
        diagnostics.extend(questions::lint_questions(lesson, &allow_list));
        diagnostics.extend(style::lint_style(lesson, &allow_list));
        // An error stops some checks, so their `allow` entries would appear unused.
        if diagnostics.iter().all(Diagnostic::is_warning) {
            diagnostics.extend(allow_list.into_unused_warnings());
        }
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    diagnostics
}
