//! Loads the conventions, known mistakes and preset cameras in `lessons/model`, and a course's own
//! convention.

use std::sync::Arc;

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use super::convention::{self, BaseConventions};
use super::symbols::FileSymbols;
use super::toml_tree::{DiagnosticCollector, Table};
use super::{definitions, mistakes};
use crate::derivation::{
    Camera, Convention, ConventionId, ConventionRegistry, DerivationRoles, Preset, SymbolTable,
};
use crate::input;
use crate::lesson::{Diagnostic, Source};
use crate::math::{Float, Shape};

const DEFAULT_CONVENTION_ID: &str = "opengl";

/// Returns the id and the text of each built-in convention file, the default first.
pub fn list_convention_files() -> Vec<(&'static str, &'static str)> {
    static DIRECTORY: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons/model/conventions");
    let mut files: Vec<_> = DIRECTORY
        .files()
        .filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
        .collect();
    files.sort_by_key(|(id, _)| (*id != DEFAULT_CONVENTION_ID, *id));
    files
}

/// Parses the embedded model files.
pub fn load_conventions() -> Arc<ConventionRegistry> {
    let presets = load_presets();
    let (test_camera, test_camera_text) = parse_test_camera(&presets)
        .expect("presets.toml has a valid camera with `hides_nothing = true`");
    let files = list_convention_files();
    let (default_id, default_text) = files[ConventionId::DEFAULT.0];
    let default = parse_built_in(default_text, &convention::KEYS, |file| {
        load_default_convention(default_id, file)
    });
    let default = Arc::new(default);
    let mut registry = ConventionRegistry {
        conventions: Vec::new(),
        presets,
        test_camera,
        test_camera_text,
    };
    for (index, (id, text)) in (0..).map(ConventionId).zip(files) {
        let (default, test_camera) = (default.clone(), registry.test_camera.clone());
        registry.push(id, move || {
            if index == ConventionId::DEFAULT {
                return default;
            }
            let base = BaseConventions {
                default: &default,
                mistake_sources: &[],
                test_camera: &test_camera,
            };
            parse_built_in(text, &convention::KEYS, |file| {
                convention::parse_convention(id, index, file, &base).map(Arc::new)
            })
        });
    }
    Arc::new(registry)
}

/// Returns `registry` extended with the convention that `source` defines, or its errors.
///
/// `source.name` is the file's path, and its last component becomes the convention's id.
pub fn add_convention(
    source: &Source,
    registry: &ConventionRegistry,
) -> Result<ConventionRegistry, Vec<Diagnostic>> {
    let base = BaseConventions {
        default: registry.get_default(),
        mistake_sources: &Vec::from_iter(registry.iter().cloned()),
        test_camera: &registry.test_camera,
    };
    let id = source.name.rsplit(['/', '\\']).next().unwrap_or_default();
    let index = ConventionId(registry.conventions.len());
    let mut convention = parse_file(&source.text, &convention::KEYS, |file| {
        convention::parse_convention(id, index, file, &base)
    })?;
    convention.argument.clone_from(&source.name);
    let mut extended = registry.clone();
    extended.push(id, || convention.into());
    Ok(extended)
}

/// Whether `text` is a convention rather than a lesson: it has no key that only a lesson has, and
/// at least one that a convention has.
pub fn is_convention_file(text: &str) -> bool {
    let is_convention_key = |key: &String| convention::KEYS.contains(&key.as_str());
    let is_lesson_key =
        |key: &String| super::KEYS.contains(&key.as_str()) && !is_convention_key(key);
    text.parse::<toml::Table>()
        .is_ok_and(|table| table.keys().any(is_convention_key) && !table.keys().any(is_lesson_key))
}

fn load_default_convention(id: &str, file: &Table) -> Option<Convention> {
    let text = include_str!("../../../lessons/model/derivation.toml");
    let symbols = parse_built_in(text, &["roles", "input", "let"], parse_derivation);
    let load_mistakes = |text, key| {
        let parse = |file: &Table| Some(mistakes::parse_mistakes(file, key, &symbols, &[]));
        parse_built_in(text, &[key], parse)
    };
    let mistakes_text = include_str!("../../../lessons/model/mistakes.toml");
    let hypotheses_text = include_str!("../../../lessons/model/hypotheses.toml");
    Some(Convention {
        id: id.into(),
        argument: id.into(),
        title: file.get("title")?.parse_string()?.into(),
        roles: symbols.symbol_table.roles?,
        mistakes: load_mistakes(mistakes_text, "mistake").into(),
        formula_variants: load_mistakes(hypotheses_text, "habit"),
        symbol_table: symbols.symbol_table,
    })
}

fn load_presets() -> Vec<Preset> {
    #[derive(Deserialize)]
    struct File {
        preset: Vec<Preset>,
    }
    toml::from_str::<File>(include_str!("../../../lessons/model/presets.toml"))
        .expect("presets.toml matches `Preset`")
        .preset
}

/// Returns the first of `presets` that exposes every mistake, as a value and as display text.
fn parse_test_camera(presets: &[Preset]) -> Option<(Camera<Float>, String)> {
    let preset = presets.iter().find(|preset| preset.exposes_all_mistakes)?;
    let [eye, center, up] = &preset.camera;
    let parse = |part| {
        Some(
            input::parse_value(part, Shape::Vector3)
                .ok()?
                .value
                .to_float(),
        )
    };
    let camera = Camera::new([parse(eye)?, parse(center)?, parse(up)?]).ok()?;
    Some((camera, format!("eye ({eye}), center ({center}), up ({up})")))
}

fn parse_derivation(file: &Table) -> Option<FileSymbols> {
    let mut symbols = definitions::parse_definitions(file, &SymbolTable::default());
    let items = file.get("roles")?;
    let roles = DerivationRoles::from_lookup(|role| symbols.parse_symbol(items.find_entry(role)?))?;
    Arc::make_mut(&mut symbols.symbol_table).roles = Some(roles);
    Some(symbols)
}

/// Calls `parse` on the root table of `text`. Fails if that or the TOML parser reports anything.
fn parse_file<T>(
    text: &str,
    keys: &[&str],
    parse: impl FnOnce(&Table) -> Option<T>,
) -> Result<T, Vec<Diagnostic>> {
    let collector = DiagnosticCollector::new(text);
    let result = collector.parse_toml("the convention", |root| parse(&root.parse_table(keys)?));
    let diagnostics = collector.into_diagnostics();
    result.filter(|_| diagnostics.is_empty()).ok_or(diagnostics)
}

/// Parses an embedded file. Panics on any diagnostic, since that is a bug that every test detects.
fn parse_built_in<T>(text: &str, keys: &[&str], parse: impl FnOnce(&Table) -> Option<T>) -> T {
    parse_file(text, keys, parse).expect("each file in lessons/model should be valid")
}
