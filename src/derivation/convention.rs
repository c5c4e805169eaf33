//! The derivation in each course's notation, and the registry that holds every convention.

use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use super::{Camera, DerivationRoles, Environment, Mistake, SymbolTable};
use crate::math::Float;

/// The index of a convention in its [`ConventionRegistry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConventionId(pub usize);

impl ConventionId {
    /// The convention of the lecture, from which every other one is derived.
    pub const DEFAULT: Self = Self(0);
}

/// The derivation in one convention.
#[derive(Debug)]
pub struct Convention {
    /// A built-in name, or the name of the file that defines it. Progress logs store it.
    pub id: String,
    /// The value of `--convention` that selects it: `id`, or the path of its file.
    pub argument: String,
    /// Names the libraries or textbooks that use this convention.
    pub title: String,
    pub symbol_table: Arc<SymbolTable>,
    pub roles: DerivationRoles,
    /// The known mistakes, most likely first.
    pub mistakes: Arc<[Arc<Mistake>]>,
    /// Formulas used in programs that are neither a known mistake nor a single edit.
    pub formula_variants: Vec<Arc<Mistake>>,
}

impl Convention {
    pub fn is_default(&self) -> bool {
        self.roles.convention == ConventionId::DEFAULT
    }

    /// Returns an environment with the default camera.
    pub fn create_environment(&self) -> Environment {
        Environment::new(self.symbol_table.clone(), 0)
    }
}

/// A camera that Explore offers.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    pub name: String,
    pub camera: [String; 3],
    pub note: String,
    /// Every known mistake changes the matrix on this camera.
    #[serde(default, rename = "hides_nothing")]
    pub exposes_all_mistakes: bool,
}

/// A convention that is parsed on first use, since most sessions use only the default.
type LazyConvention = LazyLock<Arc<Convention>, Box<dyn FnOnce() -> Arc<Convention> + Send>>;

/// Every convention, and the preset cameras that they share.
#[derive(Clone, Debug)]
pub struct ConventionRegistry {
    /// Each convention with its id, indexed by [`ConventionId`].
    pub conventions: Vec<(String, Arc<LazyConvention>)>,
    pub presets: Vec<Preset>,
    /// The camera recommended for testing a program: every known mistake changes its matrix.
    pub test_camera: Camera<Float>,
    /// `test_camera` as it is written in a sentence.
    pub test_camera_text: String,
}

impl ConventionRegistry {
    /// Appends the convention with `id`. `load` is called on its first use.
    pub fn push(&mut self, id: &str, load: impl FnOnce() -> Arc<Convention> + Send + 'static) {
        let convention = LazyConvention::new(Box::new(load));
        self.conventions.push((id.into(), convention.into()));
    }

    pub fn get_default(&self) -> &Arc<Convention> {
        &self[ConventionId::DEFAULT.0]
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Arc<Convention>> {
        (0..self.conventions.len()).map(|index| &self[index])
    }

    pub fn load_all(&self) {
        for (_, convention) in &self.conventions {
            LazyLock::force(convention);
        }
    }

    pub fn iter_ids(&self) -> impl Iterator<Item = &str> {
        self.conventions.iter().map(|(id, _)| id.as_str())
    }

    /// Finds the convention with `id`, ignoring case and surrounding spaces.
    pub fn find_convention(&self, id: &str) -> Option<&Arc<Convention>> {
        let is_match = |other: &str| other.eq_ignore_ascii_case(id.trim());
        Some(&self[self.iter_ids().position(is_match)?])
    }

    /// Returns the convention that `symbol_table` extends, or the default if it has no camera.
    pub fn get_active(&self, symbol_table: &SymbolTable) -> &Arc<Convention> {
        let id = symbol_table.roles.map(|roles| roles.convention);
        &self[id.unwrap_or(ConventionId::DEFAULT).0]
    }

    /// Returns the convention after `current`, wrapping from the last to the first.
    pub fn get_next(&self, current: &Convention) -> &Arc<Convention> {
        &self[(current.roles.convention.0 + 1) % self.conventions.len()]
    }
}

impl std::ops::Index<usize> for ConventionRegistry {
    type Output = Arc<Convention>;
    fn index(&self, index: usize) -> &Arc<Convention> {
        &self.conventions[index].1
    }
}
