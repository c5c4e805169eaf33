//! A course: the built-in lessons, or the lessons loaded from an instructor's files.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Diagnostic, Lesson, Severity, Source, load_lesson};
use crate::derivation::ConventionRegistry;
use crate::expr::Message;

macro_rules! built_in {
    ($($file:literal),* $(,)?) => {
        [$(($file, include_str!(concat!("../../lessons/", $file)))),*]
    };
}

const BUILT_IN_LESSONS: [(&str, &str); 12] = built_in![
    "01-three-steps.toml",
    "01b-solve.toml",
    "02-what-for.toml",
    "03-tools.toml",
    "04-frame.toml",
    "05-rotation.toml",
    "06-translation.toml",
    "07-using-m.toml",
    "08-second-route.toml",
    "09-when-it-breaks.toml",
    "10-paper-to-code.toml",
    "11-quiz.toml",
];

/// The result of loading one file. `lesson` is `None` if a diagnostic is fatal.
#[derive(Clone, Debug)]
pub struct LoadResult {
    pub lesson: Option<Arc<Lesson>>,
    pub diagnostics: Vec<Diagnostic>,
    pub source: Arc<Source>,
}

impl LoadResult {
    /// The result for a file that has no lesson.
    pub fn from_diagnostics(source: Arc<Source>, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            lesson: None,
            diagnostics,
            source,
        }
    }

    pub fn render_diagnostics(&self) -> String {
        let render = |diagnostic: &Diagnostic| diagnostic.render(&self.source);
        Vec::from_iter(self.diagnostics.iter().map(render)).join("\n\n")
    }
}

#[derive(Clone, Debug)]
pub struct Course {
    pub files: Vec<LoadResult>,
    pub conventions: Arc<ConventionRegistry>,
}

impl Course {
    /// A file whose lesson id repeats that of an earlier file gets a fatal diagnostic.
    pub fn new(mut files: Vec<LoadResult>, conventions: &Arc<ConventionRegistry>) -> Self {
        let mut owners = HashMap::new();
        for file in &mut files {
            let Some(Lesson { id, source, .. }) = file.lesson.as_deref() else {
                continue;
            };
            let owner = owners.entry(id.clone()).or_insert(source.name.clone());
            if *owner != source.name {
                let start = source.text.find("\nid").map_or(0, |offset| offset + 1);
                let description = format!("the lesson id `{id}` is already used by {owner}");
                let message = Message::new(description, "give each lesson a unique id");
                let diagnostic = Diagnostic::new(Severity::Fatal, &(start..start + 2), message);
                file.diagnostics.push(diagnostic);
                file.lesson = None;
            }
        }
        let conventions = conventions.clone();
        Self { files, conventions }
    }

    pub fn load_built_in(conventions: &Arc<ConventionRegistry>) -> Self {
        let files = BUILT_IN_LESSONS.into_par_iter();
        let files = files.map(|(name, text)| load_lesson(name, text, conventions));
        Self::new(files.collect(), conventions)
    }

    pub fn iter_lessons(&self) -> impl Iterator<Item = &Arc<Lesson>> {
        self.files.iter().filter_map(|file| file.lesson.as_ref())
    }

    pub fn list_lessons_with_questions(&self) -> Vec<&Lesson> {
        let lessons = self.iter_lessons().map(Arc::as_ref);
        lessons
            .filter(|lesson| lesson.count_questions() > 0)
            .collect()
    }

    pub fn list_lesson_ids(&self) -> Vec<&str> {
        self.iter_lessons().map(|lesson| &*lesson.id).collect()
    }

    /// Returns the index in [`Self::iter_lessons`] of the lesson with `id`.
    pub fn find_lesson_index(&self, id: &str) -> Option<usize> {
        self.iter_lessons().position(|lesson| lesson.id == id)
    }

    /// Replaces the files with those of `reloaded`. A file that fails to load keeps its last valid
    /// lesson, so [`Self::iter_failed_files`] omits it.
    pub fn update_files(&mut self, reloaded: &Self) {
        let old_files = std::mem::replace(&mut self.files, reloaded.files.clone());
        for file in self.files.iter_mut().filter(|file| file.lesson.is_none()) {
            let is_same_file = |old: &&LoadResult| old.source.name == file.source.name;
            let old_file = old_files.iter().find(is_same_file);
            file.lesson = old_file.and_then(|old| old.lesson.clone());
        }
    }

    /// Returns the files that have no valid lesson.
    pub fn iter_failed_files(&self) -> impl Iterator<Item = &LoadResult> {
        self.files.iter().filter(|file| file.lesson.is_none())
    }
}
