//! Parses the arguments, dispatches to a subcommand, and maps its result to an exit status.

mod args;
mod camera;
mod commands;
mod convention;
mod json;
mod plain;
mod process;
mod source;

use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser};

use crate::derivation::ConventionRegistry;
use crate::expr::suggest_alternatives;
use crate::lesson::{Course, LoadResult};
use crate::progress::Origin;
use crate::render::{Glyphs, Layout};
use crate::storage::{Log, load_course};
use args::{CameraArgs, Cli, Command};
use commands::session::{StartScreen, run_session};
use commands::{authoring, class, decompose, derive, diagnose, new, test};

const LINE_WIDTH: usize = 80;

/// The reason for a nonzero exit status.
#[derive(Debug, thiserror::Error)]
enum CliError {
    /// An incorrect answer or a lesson error that has already been printed.
    #[error("")]
    Reported,
    /// The rendered diagnostics of a lesson.
    #[error("{0}")]
    Lesson(String),
    #[error("error: {0}")]
    InvalidInput(String),
    /// One error for each of several input files.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    Multiple(Vec<Self>),
    #[error("error: {0}")]
    Io(#[from] io::Error),
}

impl CliError {
    fn from_course(course: &Course) -> Self {
        let files = course.iter_failed_files();
        Self::Lesson(Vec::from_iter(files.map(LoadResult::render_diagnostics)).join("\n\n"))
    }

    fn with_path(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| format!("{}: {error}", path.display()).into()
    }
}

impl From<String> for CliError {
    fn from(message: String) -> Self {
        Self::InvalidInput(message)
    }
}

pub fn main() -> ExitCode {
    let arguments = args::join_vector_arguments(std::env::args_os());
    let mut own_arguments = arguments.iter().take_while(|argument| *argument != "--");
    let glyphs = select_glyphs(own_arguments.any(|argument| argument == "--ascii"));
    let has_own_window =
        cfg!(windows) && is_desktop_launch(&arguments) && io::stdin().is_terminal();
    let cli = Cli::try_parse_from(args::move_subcommand_first(arguments)).unwrap_or_else(|error| {
        error.print().ok();
        pause_before_exit(has_own_window);
        std::process::exit(error.exit_code())
    });
    let conventions = convention::load_registry(cli.get_notation());
    match conventions.and_then(|conventions| run_command(cli, &conventions)) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader closed the pipe, as `head` does; this is not a failure.
        Err(CliError::Io(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(CliError::Reported) => ExitCode::from(1),
        Err(error) => {
            writeln!(io::stderr(), "{}", glyphs.sanitize_text(&error.to_string())).ok();
            pause_before_exit(has_own_window);
            let is_lesson_error = matches!(error, CliError::Lesson(_));
            ExitCode::from(if is_lesson_error { 1 } else { 2 })
        }
    }
}

/// Whether `arguments` match a double click (none) or a drag and drop (only absolute paths).
fn is_desktop_launch(arguments: &[OsString]) -> bool {
    let mut paths = arguments.iter().skip(1).map(Path::new);
    paths.all(Path::is_absolute)
}

/// Waits for Enter if `has_own_window`, because that console window closes when the process exits.
fn pause_before_exit(has_own_window: bool) {
    if has_own_window {
        writeln!(io::stderr(), "Press Enter to close.").ok();
        io::stdin().read_line(&mut String::new()).ok();
    }
}

fn run_command(cli: Cli, conventions: &Arc<ConventionRegistry>) -> Result<(), CliError> {
    match cli.command {
        None if let Some(second) = cli.other_paths.first() => {
            // Report an invalid first path first, because it may be a misspelled subcommand.
            ResolvedCourse::new(conventions, cli.path.as_deref())?;
            let advice = "put the lessons in one directory, and pass that directory";
            let second = second.display();
            Err(format!("the tutor opens one PATH, and `{second}` is a second; {advice}").into())
        }
        None => {
            let (path, session, camera) = (cli.path, cli.session, cli.camera);
            run_session(conventions, path, session, &camera, StartScreen::Course)
        }
        Some(Command::Solve { camera, session }) => {
            run_session(conventions, None, session, &camera, StartScreen::Homework)
        }
        Some(Command::Practice { path, session }) => {
            let camera = CameraArgs::default();
            run_session(conventions, path, session, &camera, StartScreen::Practice)
        }
        Some(Command::Derive(args)) => derive::run_derive(conventions, &args),
        Some(Command::Diagnose(args)) => diagnose::run_diagnose(conventions, &args),
        Some(Command::Decompose(args)) => decompose::run_decompose(conventions, &args),
        Some(Command::Test(args)) => test::run_test(conventions, &args),
        Some(Command::New { file, from }) => new::run_new(conventions, &file, from.as_deref()),
        Some(Command::HandIn(args)) => class::run_hand_in(conventions, &args),
        Some(Command::Report(args)) => class::run_report(conventions, &args),
        Some(Command::Check { paths }) => authoring::run_check(conventions, &paths),
        Some(Command::Worksheet(worksheet)) => authoring::run_worksheet(conventions, &worksheet),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "lookat-tutor", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

fn select_glyphs(is_ascii: bool) -> Glyphs {
    if is_ascii {
        Glyphs::Ascii
    } else {
        Glyphs::Unicode
    }
}

fn create_layout(is_ascii: bool) -> Layout {
    Layout::new(LINE_WIDTH, select_glyphs(is_ascii))
}

/// Returns the log at `path`, the value of `--progress`, or else the one in the data directory.
fn select_log(path: Option<PathBuf>) -> io::Result<Log> {
    path.map_or_else(Log::from_default_path, |path| Ok(Log::new(path)))
}

/// Writes `text` to stdout. Ignores a broken pipe, so that the command still sets its exit status.
fn write_stdout(text: &str) -> Result<(), CliError> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// The course that a PATH argument resolves to.
struct ResolvedCourse {
    course: Course,
    /// The index in `course.files` of the lesson that PATH names, if it names one.
    selected_index: Option<usize>,
    origin: Origin,
}

/// A PATH without an extension that names no file is the id of a built-in lesson.
fn infer_origin(path: Option<&Path>) -> Origin {
    let is_missing = |path: &Path| path.try_exists().is_ok_and(|exists| !exists);
    match path {
        Some(path) if path.extension().is_some() || !is_missing(path) => Origin::File,
        _ => Origin::BuiltIn,
    }
}

impl ResolvedCourse {
    fn new(conventions: &Arc<ConventionRegistry>, path: Option<&Path>) -> Result<Self, CliError> {
        if let (Some(path), Origin::File) = (path, infer_origin(path)) {
            return Ok(Self {
                course: load_course(path, conventions).map_err(CliError::with_path(path))?,
                selected_index: (!path.is_dir()).then_some(0),
                origin: Origin::File,
            });
        }
        let course = Course::load_built_in(conventions);
        let index = path.map(|id| find_built_in_lesson(&course, &id.to_string_lossy()));
        Ok(Self {
            selected_index: index.transpose()?,
            course,
            origin: Origin::BuiltIn,
        })
    }

    /// Returns the course, reduced to the lesson at `selected_index` if there is one.
    fn into_selection(mut self) -> Course {
        if let Some(index) = self.selected_index {
            self.course.files = vec![self.course.files.swap_remove(index)];
        }
        self.course
    }

    /// Like [`Self::into_selection`], but fails if a file has a fatal diagnostic.
    fn into_valid_selection(self) -> Result<Course, CliError> {
        let course = self.into_selection();
        if course.iter_failed_files().next().is_some() {
            return Err(CliError::from_course(&course));
        }
        Ok(course)
    }
}

/// Returns the index of the lesson whose id is `argument`, a PATH that names no file.
fn find_built_in_lesson(course: &Course, argument: &str) -> Result<usize, String> {
    if let Some(index) = course.find_lesson_index(&argument.to_ascii_lowercase()) {
        return Ok(index);
    }
    let path = format!("{argument}.toml");
    if Path::new(&path).is_file() {
        return Err(format!("there is no `{argument}`; did you mean `{path}`?"));
    }
    let (mut names, cli) = (course.list_lesson_ids(), Cli::command());
    let commands = cli.get_subcommands().map(clap::Command::get_name);
    // `solve` is both a lesson and a subcommand.
    names.extend(commands.filter(|name| course.find_lesson_index(name).is_none()));
    let advice = suggest_alternatives(argument, &names);
    Err(format!(
        "`{argument}` is not a file, directory, built-in lesson or command; {advice}"
    ))
}

/// Writes `contents` to `path`, and reports that on stdout.
fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), CliError> {
    fs::write(path, contents).map_err(CliError::with_path(path))?;
    write_stdout(&format!("Wrote {}\n", sanitize_path(path)))
}

fn sanitize_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    Glyphs::Unicode.sanitize_text(&text).into_owned()
}
