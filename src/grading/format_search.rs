//! Searches the other conventions, poses and orders for the one in which a matrix has fewest faults.

use std::sync::Arc;

use super::{
    Finding, Hypothesis, MatrixFormat, OutputDiagnosis, ParseOptions, TolerancePolicy, Verdict,
};
use crate::derivation::{ConventionRegistry, Decomposition, Environment};
use crate::expr::SymbolId;
use crate::input::ParseError;
use crate::math::Shape;

/// The most formats in which a matrix is fully diagnosed. The rest are ruled out by their distance.
const MAX_CANDIDATE_COUNT: usize = 3;
/// Distances are rounded to multiples of this, so that a tie goes to the format with fewer flags.
const DISTANCE_RESOLUTION: f64 = 1e-3;
/// An unexplained matrix identifies its format only if at most one row or column is incorrect.
const MAX_UNEXPLAINED_ENTRIES: usize = 4;

/// How far a matrix is from correct. Every explained matrix is nearer than any unexplained one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultCount {
    /// The number of faults in a hypothesis that gives every entry; 0 for a correct matrix.
    Explained(usize),
    /// The number of incorrect entries.
    Unexplained(usize),
    Unrelated,
}

impl OutputDiagnosis {
    /// Like [`Self::new`], but also tries an incorrect matrix in other formats and for other cameras.
    pub fn from_any_format(
        text: &str,
        conventions: &Arc<ConventionRegistry>,
        environment: &Environment,
        quantity: SymbolId,
        policy: TolerancePolicy,
        options: ParseOptions,
    ) -> Result<Self, ParseError> {
        let diagnosis = Self::new(text, conventions, environment, quantity, policy, options)?;
        Ok(diagnosis.search_formats(text, environment, policy, options))
    }

    /// Sets `nearest` and `other_camera`. The arguments are those that `self` was created with.
    pub fn search_formats(
        mut self,
        text: &str,
        environment: &Environment,
        policy: TolerancePolicy,
        options: ParseOptions,
    ) -> Self {
        let diagnose = |format: &MatrixFormat| {
            let environment = environment.with_symbol_table(format.convention.symbol_table.clone());
            let options = ParseOptions {
                order: format.order,
                ..options
            };
            let (conventions, symbol) = (&self.conventions, format.get_symbol());
            Self::new(text, conventions, &environment, symbol, policy, options).ok()
        };
        self.nearest = self.find_nearest_format(diagnose).map(Box::new);
        self.other_camera = self.find_other_camera();
        // Between unrelated cameras, any part that matches does so by chance.
        if self.is_for_other_camera() {
            self.grade.hypothesis = Hypothesis::default();
        }
        self
    }

    /// Returns the camera for which a matrix is correct, if that is not the given one.
    fn find_other_camera(&self) -> Option<Decomposition> {
        let is_incorrect = matches!(self.grade.verdict, Verdict::Diagnosed | Verdict::Incorrect)
            && !self.has_correct_result
            && !self.passes_hand_tolerance
            && !self.grade.has_symptom();
        if !is_incorrect || self.nearest.is_some() {
            return None;
        }
        let parsed = self.graded_value.as_parsed_value();
        let decomposition = self.format.as_ref()?.decompose_matrix(parsed);
        decomposition.filter(Decomposition::is_valid_camera)
    }

    /// Whether the only explanation of the matrix is that it belongs to `other_camera`.
    pub fn is_for_other_camera(&self) -> bool {
        let has_correct_axis = |finding: &Finding| matches!(finding, Finding::RowsCorrect(_));
        self.other_camera.is_some()
            && !self.grade.hypothesis.findings.iter().any(has_correct_axis)
            && self.count_faults() == FaultCount::Unrelated
            && self.step_labels.is_empty()
    }

    pub fn count_faults(&self) -> FaultCount {
        let grade = &self.grade;
        let has_finding =
            |predicate: fn(&Finding) -> bool| grade.hypothesis.findings.iter().any(predicate);
        // Together, these two findings are one fault: the translation is on the wrong edge.
        let is_transposed = has_finding(|finding| matches!(finding, Finding::Transposed))
            && !has_finding(|finding| matches!(finding, Finding::AxesInColumns));
        match grade.mismatches.len() {
            _ if grade.verdict == Verdict::Correct => FaultCount::Explained(0),
            _ if grade.is_explained() => FaultCount::Explained(
                (grade.hypothesis.count_errors() + usize::from(is_transposed)).max(1),
            ),
            _ if self.passes_hand_tolerance => FaultCount::Unexplained(0),
            count if count <= MAX_UNEXPLAINED_ENTRIES => FaultCount::Unexplained(count),
            _ => FaultCount::Unrelated,
        }
    }

    /// Returns the formats that an incorrect matrix is as near to as to its own, nearest first.
    fn list_nearer_formats(&self) -> Vec<MatrixFormat> {
        let parsed = self.graded_value.as_parsed_value();
        let is_searchable =
            !self.has_correct_result && !parsed.has_nan && parsed.value.shape() == Shape::Matrix4;
        let Some(own_format) = self.format.as_ref().filter(|_| is_searchable) else {
            return Vec::new();
        };
        let environment = self.environment.to_float();
        let measure_distance = |format: &MatrixFormat| {
            let mut parsed = parsed.clone();
            if format.order != own_format.order {
                parsed.assume_column_major();
            }
            (format.measure_distance(&environment, &parsed) / DISTANCE_RESOLUTION).round()
        };
        let own_distance = measure_distance(own_format);
        let alternatives = own_format.list_alternatives(&self.conventions, parsed);
        let mut nearer: Vec<_> = alternatives
            .into_iter()
            .map(|format| (measure_distance(&format), format))
            .filter(|(distance, _)| *distance <= own_distance)
            .collect();
        nearer.sort_by(|(left, _), (right, _)| left.total_cmp(right));
        nearer.truncate(MAX_CANDIDATE_COUNT);
        nearer.into_iter().map(|(_, format)| format).collect()
    }

    /// Returns the diagnosis in the format with the fewest faults, unless that is `self`'s own.
    ///
    /// `diagnose` grades the original text again, so the result is what its flags would give.
    pub(super) fn find_nearest_format(
        &self,
        diagnose: impl Fn(&MatrixFormat) -> Option<Self>,
    ) -> Option<Self> {
        let get_lines = |other: &Self| Some(other.graded_value.as_requested()?.lines.clone());
        let mut nearest: Option<Self> = None;
        for format in self.list_nearer_formats() {
            let fault_count = nearest.as_ref().unwrap_or(self).count_faults();
            if fault_count == FaultCount::Explained(0) {
                break;
            }
            // In another format, the search may select a different matrix of the text.
            let is_nearer = |other: &Self| {
                other.format.is_some()
                    && get_lines(other) == get_lines(self)
                    && other.count_faults() < fault_count
            };
            nearest = diagnose(&format).filter(is_nearer).or(nearest);
        }
        nearest
    }

    /// Returns the format in which the matrix is correct unchanged, which may be its own.
    pub fn find_passing_format(&self) -> Option<&MatrixFormat> {
        let nearest = self.nearest.as_deref().unwrap_or(self);
        let is_correct = nearest.grade.verdict == Verdict::Correct;
        nearest.format.as_ref().filter(|_| is_correct)
    }

    /// Whether one known mistake, which is correct in no convention, explains the matrix. On a simple
    /// camera, its result can equal another format's matrix by coincidence.
    pub fn is_convention_independent_mistake(&self) -> bool {
        let explanation = self.grade.explanations.first().map(Vec::as_slice);
        matches!(explanation, Some([only]) if only.convention_note.source().is_empty())
    }

    /// Returns the diagnosis that the reply presents: that of the nearest format, or else `self`.
    pub fn get_displayed_diagnosis(&self) -> &Self {
        let nearest = self.nearest.as_deref();
        nearest
            .filter(|_| !self.is_convention_independent_mistake())
            .unwrap_or(self)
    }
}
