//! Diagnoses a camera's matrix by parts: its layout, each row of its 3×3 block, and its translation.
//!
//! Each interpretation has a cost, and the lowest ranks first. An unrecognized part costs more the
//! more digits it has, so low-precision answers support only the most common explanations.

use nalgebra::Matrix4;

use super::frame::Block;
use super::rows::RotationMatch;
use super::translation::TranslationMatch;
use super::{Evidence, Finding, Hypothesis, Source, costs};
use crate::derivation::{DerivationRoles, MatrixKind};
use crate::expr::{Expr, Operation};
use crate::grading::{GradingContext, Rounding, TolerancePolicy};
use crate::math::{Float, Shape, Value};

/// The number of lowest-cost rotation matches for which the translation is also matched.
const MAX_ROTATION_MATCHES: usize = 4;
/// The most errors in a complete hypothesis for a hand answer that is exact or has few decimals.
const MAX_HAND_ERRORS: usize = 2;

pub fn generate_matrix_hypotheses(
    context: &GradingContext,
    evidence: &Evidence,
    rounding: Rounding,
) -> Vec<Hypothesis> {
    let actual = &evidence.written.value;
    // The identity indicates an unimplemented function, even if some hypothesis reproduces it.
    let is_identity = actual.to_padded_matrix().is_identity(1e-9);
    let Some((roles, kind)) = identify_matrix(context).filter(|_| !is_identity) else {
        return Vec::new();
    };
    let matrix = roles.to_column_convention(actual.resize_to(Shape::Matrix4).to_padded_matrix());
    let mut search = MatrixSearch {
        context,
        roles,
        kind,
        actual,
        rounding,
        is_inverted: false,
    };
    let direct = search.build_hypothesis(matrix);
    // A program may build the other kind of matrix incorrectly, and then invert it.
    search.is_inverted = true;
    if direct.as_ref().is_none_or(|direct| !direct.is_complete)
        && actual.shape() == Shape::Matrix4
        && !matches!(rounding, Rounding::ByHand(_))
        && let Some(inverse) = matrix.try_inverse()
        && let Some(inverted) = search.build_hypothesis(inverse)
        && inverted.is_complete
    {
        return vec![inverted];
    }
    Vec::from_iter(direct)
}

/// Returns the roles and the kind of the answer, if it is a camera's matrix or its rotation.
fn identify_matrix(context: &GradingContext) -> Option<(DerivationRoles, MatrixKind)> {
    let symbol = context.answer.as_symbol()?;
    let roles = context.environment.get_roles()?;
    let rotation_kind = (symbol == roles.rotation).then_some(MatrixKind::View);
    Some((roles, roles.find_matrix_kind(symbol).or(rotation_kind)?))
}

/// Returns the largest absolute entry of the translation column.
fn measure_translation(matrix: &Matrix4<f64>) -> f64 {
    matrix.fixed_view::<3, 1>(0, 3).amax()
}

struct MatrixSearch<'a> {
    context: &'a GradingContext<'a>,
    roles: DerivationRoles,
    kind: MatrixKind,
    actual: &'a Value<Float>,
    rounding: Rounding,
    /// Whether the parts are those of the inverse of `actual`. They are matched as a view matrix.
    is_inverted: bool,
}

impl MatrixSearch<'_> {
    fn build_hypothesis(&self, mut matrix: Matrix4<f64>) -> Option<Hypothesis> {
        let (context, actual, rounding) = (self.context, self.actual, self.rounding);
        let is_transposed = measure_translation(&matrix.transpose()) > measure_translation(&matrix);
        if is_transposed {
            matrix.transpose_mut();
        }
        let is_pose = self.get_matched_kind() == MatrixKind::Pose;
        if is_pose {
            matrix.fixed_view_mut::<3, 3>(0, 0).transpose_mut();
        }
        let (cost, mut hypothesis) = self.match_parts(&matrix)?;
        let mut formula = self.build_matrix_formula();
        let is_corner = |entry: &i32| (f64::from(*entry) - matrix[(3, 3)]).abs() < 1e-9;
        if let Some(corner) = [0, -1].into_iter().find(is_corner) {
            formula = self.replace_corner(&formula, corner);
            hypothesis.findings.push(Finding::BottomRightEntry(corner));
        }
        if is_transposed {
            formula = formula.transposed();
            hypothesis.findings.insert(0, Finding::Transposed);
        }
        if self.is_inverted {
            formula = Expr::from_operation(Operation::Inverse, [formula]);
            hypothesis.findings.insert(0, Finding::Inverted);
        }
        if formula.as_symbol().is_none() {
            let symbol = self.roles.get_matrix_symbol(self.kind);
            hypothesis.bindings.push((symbol, formula));
        }
        let error_count = hypothesis.count_errors();
        hypothesis.cost =
            costs::FROM_PARTS + std::iter::repeat_n(costs::FAULT, error_count.max(1)).sum::<f64>();
        let is_supported = context.policy == TolerancePolicy::Program
            || rounding != Rounding::Exact && rounding.is_conclusive()
            || cost <= costs::MAX_HAND_COST
                && error_count <= MAX_HAND_ERRORS
                && context.is_significant_match(actual, rounding);
        hypothesis.is_complete =
            is_supported && context.reproduces_answer(&hypothesis, actual, rounding);
        if !hypothesis.is_complete && !is_partly_recognized(&hypothesis.findings) {
            return None;
        }
        if is_pose {
            hypothesis.findings.push(Finding::MatchedAsPose);
        }
        Some(hypothesis)
    }

    fn get_matched_kind(&self) -> MatrixKind {
        if self.is_inverted {
            MatrixKind::View
        } else {
            self.kind
        }
    }

    /// Builds the matrix from the rotation and the translation that were matched.
    fn build_matrix_formula(&self) -> Expr {
        let assemble = match self.get_matched_kind() {
            MatrixKind::View => return Expr::from_symbol(self.roles.matrix),
            MatrixKind::Pose if self.roles.has_row_vectors => Operation::RowAffine,
            MatrixKind::Pose => Operation::Affine,
        };
        let [rotation, translation] =
            [self.roles.rotation, self.roles.translation].map(Expr::from_symbol);
        Expr::from_operation(assemble, [rotation.transposed(), translation])
    }

    /// Builds `matrix` with `corner` as its bottom right entry.
    fn replace_corner(&self, matrix: &Expr, corner: i32) -> Expr {
        let (select, assemble) = if self.roles.has_row_vectors {
            (Operation::Column, Operation::Columns)
        } else {
            (Operation::Row, Operation::Rows)
        };
        let kept = (0..3).map(|index| matrix.clone().select_vector(select, index));
        let last =
            Expr::from_operation(Operation::Tuple, [0, 0, 0, corner].map(Expr::from_integer));
        Expr::from_operation(assemble, kept.chain([last]))
    }

    /// Returns the lowest-cost interpretation of `matrix`, whose translation is in its last column.
    fn match_parts(&self, matrix: &Matrix4<f64>) -> Option<(f64, Hypothesis)> {
        let (context, roles, rounding) = (self.context, &self.roles, self.rounding);
        // Inverting magnifies the rounding of the printed digits.
        let error_factor = if self.is_inverted { 30.0 } else { 1.0 };
        let tolerance_for = |min_tolerance: f64, magnitude: f64| {
            let rounding_error = min_tolerance.max(1.01 * rounding.compute_max_error(magnitude));
            error_factor * (rounding_error + 2e-6 * magnitude.max(1e-3))
        };
        let hand_tolerance = roles.to_column_convention(match rounding {
            Rounding::ByHand(_) => *context.get_expected_tolerance(rounding).as_matrix(),
            _ => Matrix4::zeros(),
        });
        let block_tolerance = hand_tolerance.fixed_view::<3, 3>(0, 0).amax();
        let block = Block {
            entries: matrix.fixed_view::<3, 3>(0, 0).into(),
            tolerance: &|magnitude| tolerance_for(block_tolerance * magnitude.max(1.0), magnitude),
        };
        let frames = context.search_frames(roles, &block);
        let match_layouts = |frame| {
            [false, true].map(|in_columns| RotationMatch::new(frame, in_columns, roles, &block))
        };
        let mut rotations: Vec<_> = frames.iter().flat_map(match_layouts).collect();
        rotations.sort_by(|first, second| first.cost.total_cmp(&second.cost));
        rotations.truncate(MAX_ROTATION_MATCHES);
        if self.actual.shape() != Shape::Matrix4 {
            let rotation = rotations.first()?;
            return Some((rotation.cost, self.describe_match(rotation, None)));
        }
        let expected = roles.to_column_convention(context.expected.to_padded_matrix());
        let magnitude = measure_translation(matrix);
        let scale = (magnitude / measure_translation(&expected).max(1e-12)).max(1.0);
        let tolerance = tolerance_for(measure_translation(&hand_tolerance) * scale, magnitude);
        // A program computes with more digits of its axes than it prints.
        let axis_error = match rounding {
            Rounding::Printed { .. } => rounding.compute_max_error(0.5),
            _ => 0.0,
        };
        let (kind, actual) = (self.get_matched_kind(), matrix.column(3).xyz());
        let (cost, translation) = rotations
            .iter()
            .map(|rotation| {
                TranslationMatch::find_lowest_cost_match(
                    rotation, kind, actual, tolerance, axis_error,
                )
            })
            .map(|translation| (translation.rotation.cost + translation.cost, translation))
            .min_by(|first, second| first.0.total_cmp(&second.0))?;
        // The inverse's translation has small integer entries, which often match by chance.
        let rotation = translation.rotation;
        (!self.is_inverted || cost - rotation.cost <= costs::MAX_INVERTED_TRANSLATION_COST)
            .then(|| (cost, self.describe_match(rotation, Some(&translation))))
    }

    /// Returns the replaced definitions and the findings of one interpretation.
    fn describe_match(
        &self,
        rotation: &RotationMatch,
        translation: Option<&TranslationMatch>,
    ) -> Hypothesis {
        let (environment, roles) = (&self.context.environment, &self.roles);
        let changes = rotation.frame.changes.iter();
        let mut bindings =
            Vec::from_iter(changes.map(|change| (change.symbol, change.formula.clone())));
        let mut findings = rotation.collect_findings(environment);
        let block = rotation.to_expr();
        let is_block_changed =
            block.as_ref() != Some(&environment.get_definition(roles.rotation).formula);
        if is_block_changed {
            bindings.extend(block.clone().map(|formula| (roles.rotation, formula)));
        }
        if let Some(translation) = translation {
            let errors = translation.collect_findings();
            let is_changed = !errors.is_empty() || translation.kind == MatrixKind::Pose;
            if block.is_some()
                && (is_block_changed || is_changed)
                && let Some(formula) = translation.to_expr()
            {
                bindings.push((roles.translation, formula));
            }
            findings.extend(errors.is_empty().then_some(Finding::TranslationConsistent));
            findings.extend(errors);
        }
        Hypothesis {
            bindings,
            findings,
            source: Source::MatrixParts,
            ..Hypothesis::default()
        }
    }
}

/// A partial hypothesis is reported only if it has both a recognized and an unrecognized part.
fn is_partly_recognized(findings: &[Finding]) -> bool {
    let (mut has_recognized, mut has_unknown) = (false, false);
    for finding in findings {
        match finding {
            Finding::RowMismatch(..) | Finding::TranslationMismatch(_) => has_unknown = true,
            Finding::RowParallel(.., None) => return true,
            // A single translation entry often matches a candidate formula by chance.
            Finding::TranslationConsistent | Finding::TranslationEntryEquals(..) => {}
            _ => has_recognized = true,
        }
    }
    has_recognized && has_unknown
}
