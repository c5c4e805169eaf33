//! Resolves `--convention` to a built-in convention, or loads it from a course's file.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use clap::builder::{PossibleValue, PossibleValuesParser, StringValueParser, TypedValueParser};

use super::CliError;
use super::args::NotationArgs;
use crate::derivation::{Convention, ConventionRegistry};
use crate::lesson::{LoadResult, add_convention, list_convention_files, load_conventions};
use crate::progress::{CONVENTION_KEY, Origin};
use crate::render::{Block, Tone};
use crate::storage::{Log, has_toml_extension, read_source};

/// Accepts the path of a `.toml` file, or a built-in id. Help and completions list only the ids.
#[derive(Clone)]
pub struct ConventionParser;

impl TypedValueParser for ConventionParser {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        if has_toml_extension(Path::new(value)) {
            return StringValueParser::new().parse_ref(command, argument, value);
        }
        PossibleValuesParser::new(self.possible_values().into_iter().flatten())
            .parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let files = list_convention_files().into_iter();
        Some(Box::new(files.map(|(id, _)| PossibleValue::new(id))))
    }
}

/// Loads the built-in conventions, and the file that `notation` names if it names one.
pub fn load_registry(notation: Option<&NotationArgs>) -> Result<Arc<ConventionRegistry>, CliError> {
    let built_in = load_conventions();
    let argument = notation.and_then(|notation| notation.convention.as_deref());
    let Some(path) = argument
        .map(Path::new)
        .filter(|path| has_toml_extension(path))
    else {
        return Ok(built_in);
    };
    let source = read_source(path).map_err(CliError::with_path(path))?;
    let registry = add_convention(&source, &built_in).map_err(|diagnostics| {
        let errors = LoadResult::from_diagnostics(source.into(), diagnostics).render_diagnostics();
        format!("{} is not a valid convention\n\n{errors}", path.display())
    })?;
    Ok(registry.into())
}

impl NotationArgs {
    pub(super) fn get_explicit_convention<'a>(
        &self,
        conventions: &'a ConventionRegistry,
    ) -> Option<&'a Arc<Convention>> {
        let argument = self.convention.as_ref()?;
        conventions
            .iter()
            .find(|convention| convention.argument.eq_ignore_ascii_case(argument))
    }

    /// Returns the convention, and a reminder if it is a non-default one loaded from the progress
    /// log.
    pub(super) fn resolve_convention<'a>(
        &self,
        conventions: &'a ConventionRegistry,
    ) -> (&'a Arc<Convention>, Option<Block>) {
        if let Some(convention) = self.get_explicit_convention(conventions) {
            return (convention, None);
        }
        let load_saved_convention = || {
            let log = Log::from_default_path().ok()?;
            let (progress, _) = log.read_progress(Origin::BuiltIn).ok()?;
            conventions.find_convention(progress.camera.get(CONVENTION_KEY)?)
        };
        let convention = load_saved_convention().unwrap_or_else(|| conventions.get_default());
        let id = &convention.id;
        let text =
            format!("In the {id} notation, as chosen in the tutor. --convention gives another.");
        let reminder = (!convention.is_default()).then(|| Block::with_tone(text, Tone::Muted));
        (convention, reminder)
    }
}
