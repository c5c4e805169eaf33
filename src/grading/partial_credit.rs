//! Scores a tested program on each of the three steps, so that one fault costs one step.
//!
//! | step | it is correct on a camera if |
//! |---|---|
//! | frame | the three axes are correct, wherever in the 3×3 block the program puts them |
//! | rotation | the axes are the rows, in order, even if they are incorrect |
//! | translation | it is the expected one, or moves the eye to the origin with the program's rotation |

use nalgebra::{Matrix4, Vector3, Vector4};

use super::program::TestReport;
use super::test_cases::TestCase;
use crate::derivation::{MatrixKind, Step};

pub const POINTS_PER_STEP: f64 = 8.0;
/// The largest difference between equal entries of unit vectors. It admits two printed decimals.
const TOLERANCE: f64 = 0.01;

/// The cameras that count toward one step.
#[derive(Clone, Copy)]
pub struct StepScore {
    pub step: Step,
    pub passed_count: u32,
    pub camera_count: u32,
}

impl StepScore {
    pub fn compute_points(self) -> f64 {
        POINTS_PER_STEP * f64::from(self.passed_count) / f64::from(self.camera_count.max(1))
    }

    pub fn is_passing(self) -> bool {
        self.passed_count == self.camera_count
    }
}

/// A camera without a matrix fails every step. A pass does not count where the identity matrix
/// passes too, so a program that computes nothing earns nothing.
pub fn score_steps(report: &TestReport) -> [StepScore; 3] {
    let mut scores = Step::ALL.map(|(_, step)| StepScore {
        step,
        passed_count: 0,
        camera_count: 0,
    });
    let cases = report.graded.cases.iter();
    let samples: Vec<_> = cases.filter_map(Sample::from_case).collect();
    let layout = AxisLayout::infer(&samples);
    for index in 0..report.results.len() {
        let sample = samples.get(index);
        let program = sample.map_or_default(|sample| sample.check_program(layout));
        let identity =
            sample.map_or_default(|sample| sample.check_steps(&Matrix4::identity(), layout));
        for (step, score) in scores.iter_mut().enumerate() {
            if !(program[step] && identity[step]) {
                score.camera_count += 1;
                score.passed_count += u32::from(program[step]);
            }
        }
    }
    scores
}

/// Where a program puts the three axes in the 3×3 block.
#[derive(Clone, Copy, PartialEq, Eq)]
struct AxisLayout {
    is_transposed: bool,
    /// The row, or the column, of each of u, v and w.
    indices: [usize; 3],
}

impl AxisLayout {
    const CORRECT: Self = Self {
        is_transposed: false,
        indices: [0, 1, 2],
    };

    /// Returns the layout with the most correct axes over all of `samples`. One camera is not
    /// enough: on a simple one, an incorrect frame can equal the transpose of the correct one.
    fn infer(samples: &[Sample]) -> Self {
        let permutations = [
            [0, 1, 2],
            [0, 2, 1],
            [1, 0, 2],
            [1, 2, 0],
            [2, 0, 1],
            [2, 1, 0],
        ];
        let layouts = [false, true].into_iter().flat_map(|is_transposed| {
            permutations.map(|indices| Self {
                is_transposed,
                indices,
            })
        });
        let count_axes = |layout: Self| -> usize {
            let count = |sample: &Sample| sample.count_correct_axes(&sample.matrix, layout);
            samples.iter().map(count).sum()
        };
        let best = layouts.max_by_key(|&layout| (count_axes(layout), layout == Self::CORRECT));
        best.unwrap_or(Self::CORRECT)
    }

    fn get_axis(self, matrix: &Matrix4<f64>, axis_index: usize) -> Vector3<f64> {
        let index = self.indices[axis_index];
        if self.is_transposed {
            matrix.column(index).xyz()
        } else {
            matrix.row(index).transpose().xyz()
        }
    }
}

/// The program's result on one camera. The matrices are for column vectors.
struct Sample {
    matrix: Matrix4<f64>,
    expected: Matrix4<f64>,
    eye: Vector3<f64>,
    up: Vector3<f64>,
    is_passing: bool,
}

impl Sample {
    /// Returns `None` if the matrix has a NaN.
    fn from_case(case: &TestCase) -> Option<Self> {
        let diagnosis = &case.diagnosis;
        let parsed = diagnosis.graded_value.as_parsed_value();
        let format = diagnosis.format.as_ref()?;
        let to_view_matrix = |matrix| {
            let mut matrix = format.convention.roles.to_column_convention(matrix);
            // Transposing, unlike inverting, keeps an incorrect axis from changing the others.
            if format.kind == MatrixKind::Pose {
                matrix.fixed_view_mut::<3, 3>(0, 0).transpose_mut();
                let translation = -(matrix.fixed_view::<3, 3>(0, 0) * matrix.column(3).xyz());
                matrix.fixed_view_mut::<3, 1>(0, 3).copy_from(&translation);
            }
            matrix
        };
        let [eye, _, up] = case.camera.vectors();
        (!parsed.has_nan).then(|| Self {
            matrix: to_view_matrix(parsed.value.to_padded_matrix()),
            expected: to_view_matrix(diagnosis.expected.to_padded_matrix()),
            eye: eye.to_vector3(),
            up: up.to_vector3(),
            is_passing: case.is_passing(),
        })
    }

    fn check_program(&self, layout: AxisLayout) -> [bool; 3] {
        match self.check_steps(&self.matrix, layout) {
            _ if self.is_passing => [true; 3],
            // The block of a transposed matrix is correct on a camera whose rotation is symmetric.
            [true, true, true] if layout != AxisLayout::CORRECT => [true, false, true],
            // The error is below `TOLERANCE`, and a failing camera must not earn full credit.
            [true, true, true] => [true, true, false],
            steps => steps,
        }
    }

    /// Returns whether each step is correct in `matrix`.
    fn check_steps(&self, matrix: &Matrix4<f64>, layout: AxisLayout) -> [bool; 3] {
        let has_correct_block = self.count_correct_axes(matrix, AxisLayout::CORRECT) == 3;
        [
            has_correct_block || self.count_correct_axes(matrix, layout) == 3,
            has_correct_block || layout == AxisLayout::CORRECT && self.has_plausible_rows(matrix),
            // A matrix that is transposed as a whole has one fault, which the rotation counts.
            self.has_translation(matrix)
                || layout.is_transposed && self.has_translation(&matrix.transpose()),
        ]
    }

    fn count_correct_axes(&self, matrix: &Matrix4<f64>, layout: AxisLayout) -> usize {
        let is_correct = |&index: &usize| {
            let expected = AxisLayout::CORRECT.get_axis(&self.expected, index);
            (layout.get_axis(matrix, index) - expected).amax() <= TOLERANCE
        };
        (0..3).filter(is_correct).count()
    }

    /// Whether incorrect axes are in the correct rows. An incorrect u or v leaves row 3 parallel to
    /// the line of sight, and an incorrect w leaves row 1 perpendicular to up.
    fn has_plausible_rows(&self, matrix: &Matrix4<f64>) -> bool {
        // A zero row becomes NaN, which fails both comparisons.
        let [u, w] = [0, 2].map(|index| AxisLayout::CORRECT.get_axis(matrix, index).normalize());
        let expected_w = AxisLayout::CORRECT.get_axis(&self.expected, 2);
        w.cross(&expected_w).norm() <= TOLERANCE || u.dot(&self.up.normalize()).abs() <= TOLERANCE
    }

    fn has_translation(&self, matrix: &Matrix4<f64>) -> bool {
        let is_affine = (matrix.row(3).transpose() - Vector4::w()).amax() <= TOLERANCE;
        let has_zero_row = matrix.row_iter().any(|row| row.amax() == 0.0);
        // The rounding error of each printed entry is multiplied by a coordinate of the eye.
        let tolerance = TOLERANCE / 2.0 * (1.0 + self.eye.abs().sum());
        let moves_eye_to_origin =
            !has_zero_row && (matrix * self.eye.push(1.0)).xyz().amax() <= tolerance;
        let is_expected = (matrix - self.expected).column(3).amax() <= TOLERANCE;
        is_affine && (moves_eye_to_origin || is_expected)
    }
}
