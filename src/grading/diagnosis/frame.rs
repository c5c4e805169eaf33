//! Beam search, one definition at a time, for the camera frames that could have produced a matrix.
//!
//! Each edit of a, b, w, b × w, u and v is tried, and kept only if the matrix contains its result.
//! Signs are ignored here, and are matched in `rows`.

use nalgebra::{Matrix3, Vector3};

use super::{Finding, costs};
use crate::derivation::{Binding, DerivationRoles, Environment};
use crate::expr::{Edit, Expr, SymbolId};
use crate::grading::GradingContext;
use crate::math::{Float, Shape};

/// The number of partial frames kept from one definition to the next.
const BEAM_WIDTH: usize = 10;

#[derive(Clone)]
pub struct FrameCandidate {
    pub environment: Environment<Float>,
    pub changes: Vec<DefinitionChange>,
    /// The total cost of `changes`, minus a bonus for each axis that the matrix contains.
    score: f64,
}

#[derive(Clone)]
pub struct DefinitionChange {
    pub symbol: SymbolId,
    pub formula: Expr,
    pub finding: Finding,
    /// Roughly the negative logarithm of how often students make this change.
    pub cost: f64,
}

impl FrameCandidate {
    pub fn compute_cost(&self) -> f64 {
        self.changes.iter().map(|change| change.cost).sum()
    }

    fn with_change(&self, change: &DefinitionChange) -> Self {
        let binding = (change.symbol, Binding::Formula(change.formula.clone()));
        Self {
            environment: self.environment.with_bindings([binding]),
            changes: [&self.changes[..], std::slice::from_ref(change)].concat(),
            score: self.score + change.cost,
        }
    }
}

/// The student's 3×3 block, and its tolerance as a function of magnitude.
pub struct Block<'a> {
    pub entries: Matrix3<f64>,
    pub tolerance: &'a dyn Fn(f64) -> f64,
}

impl Block<'_> {
    pub fn is_match(&self, actual: &Vector3<f64>, vector: &Vector3<f64>) -> bool {
        (actual - vector).amax() <= (self.tolerance)(actual.amax())
    }

    /// Returns whether `predicate` holds for any row or column.
    fn has_vector(&self, predicate: impl Fn(&Vector3<f64>) -> bool) -> bool {
        (0..3).any(|i| {
            predicate(&self.entries.row(i).transpose()) || predicate(&self.entries.column(i).into())
        })
    }

    fn contains_up_to_sign(&self, vector: &Vector3<f64>) -> bool {
        self.has_vector(|actual| self.is_match(actual, vector) || self.is_match(actual, &-vector))
    }

    fn contains_parallel(&self, vector: &Vector3<f64>) -> bool {
        let project = |actual: &Vector3<f64>| vector * (actual.dot(vector) / vector.norm_squared());
        self.has_vector(|actual| actual.amax() > 0.0 && self.is_match(actual, &project(actual)))
    }
}

/// Returns the largest difference between the entries of `first` and those of ±`second`.
pub fn measure_unsigned_distance(first: &Vector3<f64>, second: &Vector3<f64>) -> f64 {
    (first - second).amax().min((first + second).amax())
}

impl GradingContext<'_> {
    /// Returns the most likely frames, always including the expected frame.
    pub(super) fn search_frames(
        &self,
        roles: &DerivationRoles,
        block: &Block,
    ) -> Vec<FrameCandidate> {
        let expected_frame = FrameCandidate {
            environment: self.environment.clone(),
            changes: Vec::new(),
            score: 0.0,
        };
        let mut frames = vec![expected_frame.clone()];
        let mut earlier_symbols = roles.get_camera_symbols().to_vec();
        let mut symbols = self.environment.collect_dependencies(&roles.axes);
        symbols.retain(|symbol| !self.environment.symbol_table()[*symbol].is_input);
        symbols.sort_unstable();
        for symbol in symbols {
            let is_axis = roles.axes.contains(&symbol);

            let is_in_block = |vector: Vector3<f64>| {
                if is_axis {
                    block.contains_up_to_sign(&vector)
                } else {
                    block.contains_parallel(&vector)
                }
            };
            let changes = if self.is_known_step(symbol) {
                Vec::new()
            } else {
                self.generate_changes(symbol, &earlier_symbols)
            };
            let mut next_frames: Vec<FrameCandidate> = Vec::new();
            for frame in frames {
                let mut seen_vectors = Vec::from_iter(frame.environment.evaluate_vector(symbol));
                for change in &changes {
                    let Ok(value) = change.formula.evaluate(&frame.environment) else {
                        continue;
                    };
                    let result = value.to_vector3();
                    let differs = |other: &_| measure_unsigned_distance(other, &result) > 1e-12;
                    let observe = || {
                        if is_axis || symbol == roles.sight {
                            return Some(result);
                        }
                        // `up` is observable only through the cross product that uses it.
                        let candidate = frame.with_change(change);
                        candidate.environment.evaluate_vector(roles.side)
                    };
                    if seen_vectors.iter().all(differs) && observe().is_some_and(is_in_block) {
                        seen_vectors.push(result);
                        next_frames.push(frame.with_change(change));
                    }
                }
                next_frames.push(frame);
            }
            for frame in next_frames.iter_mut().filter(|_| is_axis) {
                let axis = frame.environment.evaluate_vector(symbol);
                frame.score -=
                    costs::select_cost_if(axis.is_some_and(is_in_block), costs::MATCHED_AXIS_BONUS);
            }
            next_frames.sort_by(|first, second| first.score.total_cmp(&second.score));
            next_frames.truncate(if is_axis { BEAM_WIDTH } else { 2 * BEAM_WIDTH });
            frames = next_frames;
            earlier_symbols.push(symbol);
        }
        if frames.iter().all(|frame| !frame.changes.is_empty()) {
            frames.push(expected_frame);
        }
        frames
    }

    /// Returns the candidate changes to the definition of `symbol`, lowest cost first.
    fn generate_changes(
        &self,
        symbol: SymbolId,
        earlier_symbols: &[SymbolId],
    ) -> Vec<DefinitionChange> {
        let symbol_table = self.environment.symbol_table();
        let convention = self.conventions.get_active(symbol_table);
        let mut changes = Vec::new();
        let mut add_change = |formula, finding, cost| {
            changes.push(DefinitionChange {
                symbol,
                formula,
                finding,
                cost,
            });
        };
        let known = self
            .mistakes
            .iter()
            .map(|&mistake| (mistake, costs::KNOWN_MISTAKE));
        let idioms = convention.formula_variants.iter();
        for (mistake, cost) in known.chain(idioms.map(|idiom| (idiom, costs::PROGRAM_IDIOM))) {
            if let [(replaced, formula)] = mistake.get_replacements()
                && *replaced == symbol
            {
                let finding = Finding::KnownMistake(mistake.clone());
                add_change(formula.clone(), finding, cost);
            }
        }
        let shape_of = |symbol| symbol_table[symbol].shape;
        if let Some(original) = self.environment.get_formula(symbol)
            && shape_of(symbol) == Shape::Vector3
        {
            for edited in original.generate_edits(&shape_of, earlier_symbols) {
                let cost = match edited.edit {
                    edit if edit.is_sign_change() => continue,
                    Edit::OtherSymbol => costs::SYMBOL_EDIT,
                    _ => costs::FORMULA_EDIT,
                };
                let formula = edited.build_formula(original);
                let finding = Finding::Edit(Some(symbol), original.clone(), edited);
                add_change(formula, finding, cost);
            }
        }
        changes.sort_by(|first, second| first.cost.total_cmp(&second.cost));
        changes
    }
}
