//! Starts an interactive session in full-screen mode or line mode.

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use crate::app::{App, ReplayedLog};
use crate::cli::args::{CameraArgs, SessionArgs};
use crate::cli::{CliError, ResolvedCourse, infer_origin, plain, select_glyphs, select_log};
use crate::derivation::ConventionRegistry;
use crate::progress::Origin;
use crate::tui::{self, Theme};
use crate::tutor::{NavigationError, Settings};

impl From<NavigationError> for CliError {
    fn from(error: NavigationError) -> Self {
        match error {
            NavigationError::Message(message) => Self::InvalidInput(message),
            NavigationError::Diagnostic(diagnostic) => Self::Lesson(diagnostic),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum StartScreen {
    Course,
    Homework,
    Practice,
}

pub fn run_session(
    conventions: &Arc<ConventionRegistry>,
    path: Option<PathBuf>,
    args: SessionArgs,
    camera: &CameraArgs,
    start_screen: StartScreen,
) -> Result<(), CliError> {
    let is_fullscreen = io::stdin().is_terminal()
        && io::stdout().is_terminal()
        && env::var_os("TERM").is_none_or(|term| term != "dumb")
        && !args.plain;
    #[cfg(unix)]
    if is_fullscreen {
        tui::block_stop_signal()?;
    }
    let generate_seed = || uuid::Uuid::new_v4().as_fields().0.into();
    let convention = camera.notation.get_explicit_convention(conventions);
    let settings = Settings {
        is_paced: is_fullscreen,
        seed: args.seed.unwrap_or_else(generate_seed),
        is_seed_fixed: args.seed.is_some(),
        camera: camera.to_user_inputs(conventions)?,
        convention: convention.map(|convention| convention.id.clone()),
        ..Settings::default()
    };
    let theme = Theme {
        glyphs: select_glyphs(args.ascii),
        has_color: env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
    };
    let origin = infer_origin(path.as_deref());
    let (replayed, resolved) = rayon::join(
        || ReplayedLog::new(select_log(args.progress), origin),
        || ResolvedCourse::new(conventions, path.as_deref()),
    );
    let (resolved, path) = (resolved?, path.filter(|_| origin == Origin::File));
    let (lesson_index, course) = match start_screen {
        StartScreen::Course => (resolved.selected_index, resolved.course),
        StartScreen::Homework => (resolved.course.find_lesson_index("solve"), resolved.course),
        StartScreen::Practice => (None, resolved.into_selection()),
    };
    if course.iter_lessons().next().is_none() {
        return Err(CliError::from_course(&course));
    }
    let mut app = App::new(course, path, replayed?, settings);
    match (start_screen, lesson_index) {
        (StartScreen::Practice, _) => app.tutor.open_practice()?,
        (_, Some(index)) => app.tutor.open_lesson(index, Some(0))?,
        (_, None) => {}
    }
    if camera.gaze.is_some() {
        let notice = "Your gaze is shown as the point that it leads to: center = eye + gaze.";
        app.tutor.push_notice(notice.into());
    }
    app.save_events();
    if is_fullscreen {
        tui::run(&mut app, theme)?;
    } else {
        let output = io::BufWriter::new(io::stdout());
        plain::run_line_mode(&mut app, io::stdin().lock(), output, theme.glyphs)?;
    }
    Ok(())
}
