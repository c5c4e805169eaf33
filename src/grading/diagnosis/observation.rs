//! Observations about an incorrect answer whose cause is unknown.

use nalgebra::{Matrix3, Matrix4, Vector3};

use crate::expr::SymbolId;
use crate::grading::rounding::Rounding;
use crate::grading::tolerance::Tolerance;
use crate::grading::{GradingContext, TolerancePolicy};
use crate::math::{Cell, Float, Shape, Value};

/// The largest error of a program's entry that counts as correct beside a symptom.
const MAX_ERROR: f64 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Observation {
    NotANumber,
    /// The translation contains NaN, and the axes are correct.
    NotANumberInTranslation,
    /// This entry is NaN, and every other entry is correct.
    NotANumberAt(Cell),
    ZeroAxes,
    TruncatedToIntegers,
    OnlyDiagonal,
    OneRowRepeated,
    Negated,
    /// The rows of a matrix that have the opposite sign, where the rest is correct.
    RowsNegated([bool; 4]),
    ColumnsNegated([bool; 4]),
    /// The direction is correct.
    WrongLength {
        length: f64,
    },
    NotUnit {
        length: f64,
    },
    NotPerpendicular(SymbolId),
    RowNotUnit(usize),
    RowsNotPerpendicular(usize, usize),
    Mirrored,
    RotationCorrect,
    /// A valid rotation whose third row is correct, so only its roll differs.
    Rolled,
    Identity,
}

impl Observation {
    pub(in crate::grading) fn is_symptom(self) -> bool {
        matches!(
            self,
            Self::NotANumber
                | Self::NotANumberInTranslation
                | Self::NotANumberAt(_)
                | Self::ZeroAxes
                | Self::TruncatedToIntegers
                | Self::OnlyDiagonal
                | Self::OneRowRepeated
        )
    }
}

impl GradingContext<'_> {
    /// Detects a defect in how a program stores its numbers, as opposed to an incorrect formula.
    pub(in crate::grading) fn detect_symptom(
        &self,
        actual: &Value<Float>,
        has_nan: bool,
    ) -> Option<Observation> {
        if self.policy != TolerancePolicy::Program || actual.shape() != Shape::Matrix4 {
            return None;
        }
        let (matrix, expected) = (actual.to_padded_matrix(), self.expected.to_padded_matrix());
        let (block, expected_block) = (actual.to_matrix3(), self.expected.to_matrix3());
        let layouts = [
            (expected, expected_block),
            (expected.transpose(), expected_block.transpose()),
        ];
        // For an axis-aligned camera, the 3×3 block has integer entries and may be diagonal.
        let is_oblique = (expected_block - expected_block.map(f64::round)).amax() >= MAX_ERROR;
        if has_nan {
            if layouts
                .iter()
                .any(|(_, other)| (block - other).amax() < MAX_ERROR)
            {
                return Some(Observation::NotANumberInTranslation);
            }
            return match Tolerance::from_distance(MAX_ERROR).find_mismatches(actual, &self.expected)
                [..]
            {
                [cell] if is_oblique && matrix[cell] == 0.0 => {
                    Some(Observation::NotANumberAt(cell))
                }
                _ => None,
            };
        }
        // An integer translation may be computed slightly too small, and then truncates by 1.
        let is_truncated = layouts.iter().any(|(expected, expected_block)| {
            (matrix - expected).amax() <= 1.0 && block == expected_block.map(f64::trunc)
        });
        if !is_oblique || actual.is_zero() {
            None
        } else if is_truncated && matrix == matrix.map(f64::trunc) {
            Some(Observation::TruncatedToIntegers)
        } else if (matrix - Matrix4::from_diagonal(&expected.diagonal())).amax() < MAX_ERROR {
            Some(Observation::OnlyDiagonal)
        } else {
            let is_repeated = matrix.row_iter().all(|row| row == matrix.row(0));
            is_repeated.then_some(Observation::OneRowRepeated)
        }
    }

    /// Detects a degenerate frame in `actual`: NaN entries, or zero axes in program output.
    pub(in crate::grading) fn detect_degenerate_frame(
        &self,
        actual: &Value<Float>,
        has_nan: bool,
    ) -> Option<Observation> {
        if has_nan {
            return Some(Observation::NotANumber);
        }
        let has_zero_axes = if actual.shape().is_matrix() {
            let count_zero_rows =
                |block: Matrix3<f64>| block.row_iter().filter(|row| row.amax() == 0.0).count();
            let block = actual.to_matrix3();
            count_zero_rows(block).max(count_zero_rows(block.transpose())) >= 2
        } else {
            let definition = self.environment.get_definition(self.answer.as_symbol()?);
            definition.axis.is_some() && actual.is_zero()
        };
        (self.policy == TolerancePolicy::Program && has_zero_axes).then_some(Observation::ZeroAxes)
    }

    /// Detects that `actual` is the expected value with every sign, or some rows or columns, negated.
    pub(in crate::grading) fn detect_negation(
        &self,
        actual: &Value<Float>,
        rounding: Rounding,
    ) -> Option<Observation> {
        let tolerance = self.get_expected_tolerance(rounding);
        let mismatches = tolerance.find_mismatches(actual, &self.expected);
        let negated_mismatches =
            tolerance.find_mismatches(&actual.scale_by(&Float(-1.0)), &self.expected);
        let find_negated = |select_index: fn(&Cell) -> usize| {
            let is_negated =
                [0, 1, 2, 3].map(|index| mismatches.iter().any(|cell| select_index(cell) == index));
            let is_other = |cell| !is_negated[select_index(cell)];
            (actual.shape().is_matrix() && negated_mismatches.iter().all(is_other))
                .then_some(is_negated)
        };
        if mismatches.is_empty() {
            None
        } else if negated_mismatches.is_empty() {
            Some(Observation::Negated)
        } else {
            let rows = find_negated(|cell| cell.0).map(Observation::RowsNegated);
            rows.or_else(|| find_negated(|cell| cell.1).map(Observation::ColumnsNegated))
        }
    }

    pub(in crate::grading) fn collect_observations(
        &self,
        actual: &Value<Float>,
        rounding: Rounding,
    ) -> Vec<Observation> {
        let tolerance = self.get_expected_tolerance(rounding);
        // The largest deviation of a length or a cosine that is not reported.
        let threshold =
            (2.0 * tolerance.as_matrix().fixed_view::<3, 3>(0, 0).amax()).clamp(0.01, 0.05);
        if let Some(negation) = self.detect_negation(actual, rounding) {
            return vec![negation];
        }
        match actual.shape() {
            Shape::Vector3 if !actual.is_zero() => {
                self.collect_vector_observations(actual.to_vector3(), threshold)
            }
            Shape::Matrix3 | Shape::Matrix4 => {
                self.collect_matrix_observations(actual, &tolerance, threshold)
            }
            _ => Vec::new(),
        }
    }

    fn collect_matrix_observations(
        &self,
        actual: &Value<Float>,
        tolerance: &Tolerance,
        threshold: f64,
    ) -> Vec<Observation> {
        let mismatches = tolerance.find_mismatches(actual, &self.expected);
        let roles = self.environment.get_roles();
        let has_row_vectors = roles.is_some_and(|roles| roles.has_row_vectors);
        let is_in_x_or_y_axis =
            |&(row, column): &Cell| if has_row_vectors { column < 2 } else { row < 2 };
        let is_rotation = |matrix| find_rotation_violations(matrix, threshold).is_empty();
        if *actual == Value::identity(actual.shape()) {
            vec![Observation::Identity]
        } else if mismatches.iter().all(|&(row, column)| row.max(column) == 3) {
            vec![Observation::RotationCorrect]
        } else if !is_rotation(&self.expected) {
            Vec::new()
        } else if is_rotation(actual)
            && mismatches.len() > 3
            && mismatches.iter().all(is_in_x_or_y_axis)
        {
            vec![Observation::Rolled]
        } else {
            find_rotation_violations(actual, threshold)
        }
    }

    fn collect_vector_observations(
        &self,
        actual: Vector3<f64>,
        threshold: f64,
    ) -> Vec<Observation> {
        let (expected, direction) = (self.expected.to_vector3(), actual.normalize());
        let length = actual.norm();
        if (direction - expected.normalize()).norm() < threshold / 2.0
            && (length / expected.norm() - 1.0).abs() > threshold
        {
            return vec![Observation::WrongLength { length }];
        }
        let is_not_unit = self.expected.is_unit_vector() && (length - 1.0).abs() > threshold;
        let mut observations =
            Vec::from_iter(is_not_unit.then_some(Observation::NotUnit { length }));
        let is_not_perpendicular = |symbol: &SymbolId| {
            let axis = self
                .environment
                .evaluate_vector(*symbol)
                .unwrap_or_default();
            self.dependencies.contains(symbol)
                && expected.dot(&axis).abs() < 1e-9 * expected.norm()
                && direction.dot(&axis).abs() > threshold
        };
        let roles = self.environment.get_roles();
        let axis = roles.and_then(|roles| roles.axes.into_iter().find(is_not_perpendicular));
        observations.extend(axis.map(Observation::NotPerpendicular));
        observations
    }
}

/// Returns the first violation of each property of a rotation in the top-left 3×3 block.
fn find_rotation_violations(matrix: &Value<Float>, threshold: f64) -> Vec<Observation> {
    let block = matrix.to_matrix3();
    let length = |row| block.row(row).norm();
    // Check the third row first, because the other rows are computed from it.
    let not_unit = [2, 0, 1]
        .into_iter()
        .find(|&row| (length(row) - 1.0).abs() > threshold);
    let not_perpendicular = [(0, 1), (0, 2), (1, 2)]
        .into_iter()
        .find(|&(i, j)| block.row(i).dot(&block.row(j)).abs() > threshold * length(i) * length(j));
    [
        not_unit.map(Observation::RowNotUnit),
        not_perpendicular.map(|(i, j)| Observation::RowsNotPerpendicular(i, j)),
        (block.determinant() < -threshold).then_some(Observation::Mirrored),
    ]
    .into_iter()
    .flatten()
    .collect()
}
