//! Matches each row of a view matrix's 3×3 block to an equal, nearly equal or parallel vector.

use nalgebra::{Matrix3, Vector3};

use super::Finding;
use super::costs::{self, select_cost_if};
use super::frame::{Block, FrameCandidate};
use crate::derivation::{DerivationRoles, Environment};
use crate::expr::{Expr, Operation, SymbolId};
use crate::math::Float;

/// A vector symbol, and whether it is negated.
#[derive(Clone, Copy, PartialEq)]
pub struct SignedSymbol(pub SymbolId, pub bool);

impl SignedSymbol {
    /// Returns the axis expected in row `index` of the matrix.
    pub fn from_axis(roles: &DerivationRoles, index: usize) -> Self {
        Self(roles.axes[index], roles.is_axis_negated(index))
    }

    pub fn to_sign(self) -> f64 {
        if self.1 { -1.0 } else { 1.0 }
    }

    pub fn to_expr(self) -> Expr {
        Expr::from_symbol(self.0).negate_if(self.1)
    }
}

/// The entry of a vector at an index.
type Component = (SignedSymbol, usize);

#[derive(Clone, Copy)]
enum RowMatch {
    Equal(SignedSymbol),
    /// Equal except at one index, whose entry is the given vector component, or zero for `None`.
    OneMismatch(SignedSymbol, usize, Option<Component>),
    Parallel(SignedSymbol),
    Unknown,
}

/// One interpretation of the 3×3 block.
pub struct RotationMatch<'a> {
    pub frame: &'a FrameCandidate,
    pub roles: &'a DerivationRoles,
    /// The rows are the student's axes.
    pub axes: Matrix3<f64>,
    has_axes_in_columns: bool,
    rows: [RowMatch; 3],
    pub cost: f64,
}

impl RowMatch {
    /// Returns the row as a formula, or `None` if it is not fully recognized.
    fn to_expr(self) -> Option<Expr> {
        match self {
            Self::Equal(vector) => Some(vector.to_expr()),
            Self::OneMismatch(vector, mismatch_index, substitute) => {
                let mut sources = [0, 1, 2].map(|index| Some((vector, index)));
                sources[mismatch_index] = substitute;
                Some(Expr::from_components(|i| build_component(sources[i])))
            }
            Self::Parallel(_) | Self::Unknown => None,
        }
    }
}

/// Builds one component of a vector, or zero for `None`.
fn build_component(source: Option<Component>) -> Expr {
    let Some((SignedSymbol(symbol, is_negated), index)) = source else {
        return Expr::from_integer(0);
    };
    let component = Expr::from_symbol(symbol).select_entry(index);
    component.negate_if(is_negated)
}

impl<'a> RotationMatch<'a> {
    pub fn new(
        frame: &'a FrameCandidate,
        has_axes_in_columns: bool,
        roles: &'a DerivationRoles,
        block: &Block,
    ) -> Self {
        let others = [roles.side, roles.sight, roles.up, roles.eye, roles.center];
        let mut candidates = Vec::new();
        for symbol in roles.axes.into_iter().chain(others) {
            if let Some(vector) = frame.environment.evaluate_vector(symbol) {
                candidates.push((SignedSymbol(symbol, false), vector));
                candidates.push((SignedSymbol(symbol, true), -vector));
            }
        }
        let mut axes = block.entries;
        if has_axes_in_columns {
            axes.transpose_mut();
        }
        let mut cost =
            frame.compute_cost() + select_cost_if(has_axes_in_columns, costs::AXES_IN_COLUMNS);
        let rows = [0, 1, 2].map(|index| {
            let actual = axes.row(index).transpose();
            let (row_cost, row) = match_row(&actual, index, &candidates, roles, block);
            cost += row_cost;
            row
        });
        Self {
            frame,
            roles,
            axes,
            has_axes_in_columns,
            rows,
            cost,
        }
    }

    /// Returns whether the axes are the rows of the block in the convention's own layout.
    pub fn has_axes_in_rows(&self) -> bool {
        self.has_axes_in_columns == self.roles.has_row_vectors
    }

    /// Returns the 3×3 block as a formula, or `None` if any row is not fully recognized.
    pub fn to_expr(&self) -> Option<Expr> {
        let vectors: Option<Vec<_>> = self.rows.iter().map(|row| row.to_expr()).collect();
        let operation = if self.has_axes_in_rows() {
            Operation::Rows
        } else {
            Operation::Columns
        };
        Some(Expr::from_operation(operation, vectors?))
    }

    /// Returns how the student's axes differ from those in `expected`.
    pub fn collect_findings(&self, expected: &Environment<Float>) -> Vec<Finding> {
        let mut findings =
            Vec::from_iter(self.has_axes_in_columns.then_some(Finding::AxesInColumns));
        let is_correct = |symbol| {
            let vector = self.frame.environment.evaluate_vector(symbol);
            let pair = vector.zip(expected.evaluate_vector(symbol));
            pair.is_some_and(|(vector, expected)| (vector - expected).amax() < 1e-9)
        };
        // A change that restores the expected value of a later axis is not an error.
        let changes = self.frame.changes.iter();
        let errors = changes.filter(|change| !is_correct(change.symbol));
        findings.extend(errors.map(|change| change.finding.clone()));
        let mut correct_rows = Vec::new();
        for (index, row) in self.rows.into_iter().enumerate() {
            let axis = SignedSymbol::from_axis(self.roles, index);
            match row {
                RowMatch::Equal(vector) | RowMatch::OneMismatch(vector, ..) if vector != axis => {
                    findings.push(self.describe_other_vector(index, vector));
                }
                RowMatch::Equal(_) if is_correct(axis.0) => correct_rows.push(index),
                RowMatch::Equal(_) | RowMatch::OneMismatch(..) => {}
                RowMatch::Parallel(vector) => {
                    let length = self.axes.row(index).norm();
                    findings.push(Finding::RowParallel(index, vector.to_expr(), length, None));
                }
                RowMatch::Unknown => {
                    let column = self.find_single_mismatch(index, axis);
                    findings.push(Finding::RowMismatch(index, column));
                }
            }
            if let RowMatch::OneMismatch(vector, column, substitute) = row {
                let negated = (SignedSymbol(vector.0, !vector.1), column);
                findings.push(if substitute == Some(negated) {
                    Finding::EntrySign(index, column)
                } else {
                    Finding::EntryEquals(index, column, build_component(substitute))
                });
            }
        }
        findings.extend((!correct_rows.is_empty()).then_some(Finding::RowsCorrect(correct_rows)));
        findings
    }

    /// Describes the row at `index`, which is `vector` instead of its axis.
    fn describe_other_vector(&self, index: usize, vector: SignedSymbol) -> Finding {
        let (roles, SignedSymbol(symbol, is_negated)) = (self.roles, vector);
        let axis = if symbol == roles.side {
            SignedSymbol(roles.axes[0], is_negated)
        } else if symbol == roles.sight {
            let is_reversed = roles.is_sight_forward != roles.is_z_symbol_forward();
            SignedSymbol(roles.axes[2], is_negated != is_reversed)
        } else {
            return Finding::RowEquals(index, vector.to_expr());
        };
        let length = self.axes.row(index).norm();
        Finding::RowParallel(index, axis.to_expr(), length, Some(symbol))
    }

    fn find_single_mismatch(&self, index: usize, axis: SignedSymbol) -> Option<usize> {
        let expected = self.frame.environment.evaluate_vector(axis.0)? * axis.to_sign();
        let differences = (self.axes.row(index).transpose() - expected).abs();
        let max_index = differences.imax();
        (differences.sum() - differences[max_index] < 0.02_f64.min(differences[max_index] / 3.0))
            .then_some(max_index)
    }
}

/// Returns the lowest-cost match for `actual`, the row at `index`.
fn match_row(
    actual: &Vector3<f64>,
    index: usize,
    candidates: &[(SignedSymbol, Vector3<f64>)],
    roles: &DerivationRoles,
    block: &Block,
) -> (f64, RowMatch) {
    let expected_axis = SignedSymbol::from_axis(roles, index);
    let tolerance = (block.tolerance)(actual.amax());
    // An unrecognized entry costs more the more digits it has.
    let log_precision = (actual.amax().max(1.0) / tolerance).ln();
    let unknown_entry_cost =
        log_precision.min(costs::MAX_LOG_PRECISION) - costs::UNKNOWN_ROW_ENTRY_OFFSET;
    let mut best = (3.0 * unknown_entry_cost, RowMatch::Unknown);
    let mut keep_if_cheaper = |cost: f64, row| {
        if cost < best.0 {
            best = (cost, row);
        }
    };
    let is_axis = |vector: SignedSymbol| roles.axes.contains(&vector.0);
    for &(vector, value) in candidates {
        let symbol_cost = if is_axis(vector) {
            select_cost_if(vector.0 != expected_axis.0, costs::ROW_OTHER_AXIS)
        } else {
            costs::ROW_OTHER_VECTOR
        };
        let cost = select_cost_if(vector.1 != expected_axis.1, costs::ROW_NEGATED) + symbol_cost;
        let is_mismatch = |&column: &usize| (actual[column] - value[column]).abs() > tolerance;
        match Vec::from_iter((0..3).filter(is_mismatch))[..] {
            [] => keep_if_cheaper(cost, RowMatch::Equal(vector)),
            [column] if is_axis(vector) => {
                let mut substitutes = Vec::new();
                for &(other, value) in candidates.iter().filter(|(other, _)| is_axis(*other)) {
                    for k in (0..3).filter(|&k| (actual[column] - value[k]).abs() <= tolerance) {
                        let entry_cost = compute_substitution_cost((vector, column), (other, k));
                        substitutes.push((entry_cost, Some((other, k))));
                    }
                }
                substitutes.extend((actual[column] == 0.0).then_some((costs::ENTRY_ZERO, None)));
                substitutes.retain(|(entry_cost, _)| *entry_cost < unknown_entry_cost);
                for (entry_cost, substitute) in substitutes {
                    let row = RowMatch::OneMismatch(vector, column, substitute);
                    keep_if_cheaper(cost + entry_cost, row);
                }
            }
            _ => {}
        }
        if is_axis(vector)
            && actual.amax() > 0.0
            && (actual.norm() - 1.0).abs() > (10.0 * tolerance).clamp(0.001, 0.01)
            && block.is_match(actual, &(value.normalize() * actual.norm()))
        {
            keep_if_cheaper(cost + unknown_entry_cost, RowMatch::Parallel(vector));
        }
    }
    best
}

fn compute_substitution_cost((axis, index): Component, (other, other_index): Component) -> f64 {
    let negation_cost = match index {
        1 => costs::ENTRY_Y_NEGATED,
        _ => costs::ENTRY_XZ_NEGATED,
    };
    costs::ENTRY_SUBSTITUTED
        + select_cost_if(other.0 != axis.0, costs::ENTRY_OTHER_AXIS)
        + select_cost_if(other_index != index, costs::ENTRY_OTHER_INDEX)
        + select_cost_if(other.1 != axis.1, negation_cost)
}
