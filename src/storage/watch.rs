//! Watches lesson files for changes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use notify_debouncer_mini::notify::{self, RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{
    DebounceEventResult, DebouncedEvent, DebouncedEventBatch, DebouncedEventKind, Debouncer,
    new_debouncer,
};

use super::is_lesson_file;

/// Debounce delay for reloads, because an editor may save a file in several writes.
const RELOAD_DEBOUNCE: Duration = Duration::from_millis(30);

pub struct LessonWatcher {
    debouncer: Debouncer<RecommendedWatcher>,
    /// The canonical path of the lesson file or directory.
    lesson_path: PathBuf,
    watched_directory: PathBuf,
}

impl LessonWatcher {
    pub fn new(path: &Path, on_change: impl Fn() + Send + 'static) -> notify::Result<Self> {
        let lesson_path = path.canonicalize()?;
        let target = lesson_path.clone();
        let is_relevant = move |DebouncedEvent { path, kind, .. }: &DebouncedEvent| {
            let is_lesson =
                target.starts_with(path) || path.parent() == Some(&target) && is_lesson_file(path);
            is_lesson && *kind == DebouncedEventKind::Any
        };
        let handle_batch = move |batch: DebounceEventResult| match batch {
            Ok(DebouncedEventBatch::Events(events)) if !events.iter().any(&is_relevant) => {}
            Ok(_) => on_change(),
            Err(_) => {}
        };
        let mut lesson_watcher = Self {
            debouncer: new_debouncer(RELOAD_DEBOUNCE, handle_batch)?,
            lesson_path,
            watched_directory: PathBuf::new(),
        };
        lesson_watcher.renew_watch().map(|()| lesson_watcher)
    }

    /// Watches the nearest existing directory in `lesson_path`, because many editors save by
    /// replacing the file, and the directory itself may be replaced.
    pub fn renew_watch(&mut self) -> notify::Result<()> {
        let watcher = self.debouncer.watcher();
        watcher.unwatch(&self.watched_directory).ok();
        let directory = self.lesson_path.ancestors().find(|path| path.is_dir());
        self.watched_directory = directory.unwrap_or(&self.lesson_path).into();
        watcher.watch(&self.watched_directory, RecursiveMode::NonRecursive)
    }
}
