//! The derivation in reverse: recovers the camera of a matrix, and lists what is not rigid in it.

use nalgebra::{Matrix4, Vector3};

use super::{Camera, Convention, DerivationRoles, Environment, MatrixKind};
use crate::expr::{Expr, Operation};
use crate::math::{Number, Scalar, Shape, Value};

/// The error that single-precision arithmetic can leave in an entry of a unit vector.
const MIN_ENTRY_ERROR: f64 = 1e-5;
/// Unit axes that span less volume than this are treated as coplanar.
const MIN_VOLUME: f64 = 1e-6;

pub struct Decomposition {
    pub roles: DerivationRoles,
    pub kind: MatrixKind,
    /// Binds the axes, the rotation and the translation to their entries in the matrix.
    pub environment: Environment,
    /// Computes the eye in `environment`. `None` if the matrix has no inverse.
    pub eye_formula: Option<Expr>,
    /// The translation was on the wrong edge of the matrix, so its transpose was decomposed.
    pub is_transposed: bool,
    pub defects: Vec<Defect>,
    /// The camera's right, up and gaze. Each is a unit vector, or `None` if its axis is zero.
    pub directions: [Option<Vector3<f64>>; 3],
}

/// A property that no correct matrix of the convention has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Defect {
    /// The edge opposite the translation is not 0 0 0 1.
    NotAffine,
    /// The axis at this index has this length.
    Scaled(usize, f64),
    /// The axes at these indices meet at this angle, in degrees.
    Sheared([usize; 2], f64),
    /// The axes lie in one plane.
    Singular,
    /// The axes do not have the convention's handedness.
    Mirrored,
}

impl Decomposition {
    /// Decomposes the 4×4 `matrix`. `entry_error` bounds the rounding error of an axis's entries.
    pub fn new(
        convention: &Convention,
        kind: MatrixKind,
        matrix: &Value<Number>,
        entry_error: f64,
    ) -> Self {
        let (roles, entry_error) = (convention.roles, entry_error.max(MIN_ENTRY_ERROR));
        let has_zero_bottom =
            |matrix: Matrix4<f64>| matrix.fixed_view::<1, 3>(3, 0).amax() <= MIN_ENTRY_ERROR;
        let as_written = roles.to_column_convention(matrix.to_padded_matrix());
        let is_transposed = !has_zero_bottom(as_written) && has_zero_bottom(as_written.transpose());
        // From here on, `matrix` is for column vectors, and the axes are the rows of `axes`.
        let matrix = transpose_if(roles.has_row_vectors != is_transposed, matrix);
        let axes = transpose_if(kind == MatrixKind::Pose, &matrix.resize_to(Shape::Matrix3));
        let extract_vector = |entry: &dyn Fn(usize) -> Number| {
            Value::from_fn(Shape::Vector3, |index, _| entry(index))
        };
        let offset = extract_vector(&|row| matrix.get_entry(row, 3).clone());
        let rows =
            [0, 1, 2].map(|row| extract_vector(&|column| axes.get_entry(row, column).clone()));

        let padded = matrix.to_padded_matrix();
        let is_affine = has_zero_bottom(padded) && (padded[(3, 3)] - 1.0).abs() <= MIN_ENTRY_ERROR;
        let vectors = rows.each_ref().map(Value::to_vector3);
        let mut defects = Vec::from_iter((!is_affine).then_some(Defect::NotAffine));
        defects.extend(find_axis_defects(&vectors, roles, entry_error));

        let axis_bindings = rows.into_iter().enumerate().map(|(index, mut row)| {
            if roles.is_axis_negated(index) {
                row = row.map(|entry| -entry.clone());
            }
            (roles.axes[index], row.into())
        });
        let offset_symbol = match kind {
            MatrixKind::View => roles.translation,
            MatrixKind::Pose => roles.eye,
        };
        let rotation = transpose_if(roles.has_row_vectors, &axes);
        let bindings = [
            (roles.rotation, rotation.into()),
            (offset_symbol, offset.into()),
        ];
        let environment = convention.create_environment();
        let environment = environment.with_bindings(axis_bindings.chain(bindings));
        let signs = roles.orientation.to_signs();
        let [right, up, gaze] = [1.0, signs.y, -signs.z];
        Self {
            roles,
            kind,
            environment,
            eye_formula: build_eye_formula(roles, kind, &defects),
            is_transposed,
            defects,
            directions: [vectors[0] * right, vectors[1] * up, vectors[2] * gaze]
                .map(|vector| vector.try_normalize(0.0)),
        }
    }

    pub fn compute_eye(&self) -> Option<Vector3<f64>> {
        let eye = self.eye_formula.as_ref()?.evaluate(&self.environment);
        Some(eye.ok()?.to_vector3())
    }

    /// Returns a camera with this eye, gaze and up. Its distance to center is arbitrary.
    pub fn to_camera(&self) -> Option<Camera> {
        let ([_, up, gaze], eye) = (self.directions, self.compute_eye()?);
        let center = eye + gaze? * (eye.norm() / 2.0).max(1.0);
        let to_value = |vector: Vector3<f64>| {
            Value::from_fn(Shape::Vector3, |row, _| Number::from_f64(vector[row]))
        };
        Camera::new([eye, center, up?].map(to_value)).ok()
    }

    /// Whether the matrix preserves lengths and angles. It may still be mirrored.
    pub fn is_rigid(&self) -> bool {
        has_rigid_axes(&self.defects) && !self.defects.contains(&Defect::NotAffine)
    }

    pub fn is_mirrored(&self) -> bool {
        self.defects.contains(&Defect::Mirrored)
    }

    /// Whether the matrix is correct, as it is written, for some camera.
    pub fn is_valid_camera(&self) -> bool {
        self.defects.is_empty() && !self.is_transposed
    }
}

fn transpose_if(condition: bool, matrix: &Value<Number>) -> Value<Number> {
    if condition {
        matrix.transpose()
    } else {
        matrix.clone()
    }
}

fn has_rigid_axes(defects: &[Defect]) -> bool {
    let keeps_lengths = |defect| matches!(defect, Defect::Mirrored | Defect::NotAffine);
    defects.iter().copied().all(keeps_lengths)
}

/// Compares the lengths, angles and handedness of `axes` with those of a correct frame.
fn find_axis_defects(
    axes: &[Vector3<f64>; 3],
    roles: DerivationRoles,
    entry_error: f64,
) -> Vec<Defect> {
    let mut defects = Vec::new();
    let units = axes.map(|axis| axis.try_normalize(0.0).unwrap_or_default());
    // To first order, errors in a vector's entries change its dot product with `unit` by this much.
    let bound_error = |unit: &Vector3<f64>| entry_error * unit.abs().sum();
    for (index, axis) in axes.iter().enumerate() {
        if (axis.norm() - 1.0).abs() > bound_error(&units[index]) {
            defects.push(Defect::Scaled(index, axis.norm()));
        }
    }
    for pair @ [first, second] in [[0, 1], [0, 2], [1, 2]] {
        let cosine = units[first].dot(&units[second]);
        // The angular error from rounding is larger for an axis shorter than 1.
        let tolerance = bound_error(&units[first]) / axes[second].norm().min(1.0)
            + bound_error(&units[second]) / axes[first].norm().min(1.0);
        if cosine.abs() > tolerance {
            let angle = cosine.clamp(-1.0, 1.0).acos().to_degrees();
            defects.push(Defect::Sheared(pair, angle));
        }
    }
    let volume = units[0].cross(&units[1]).dot(&units[2]) * roles.orientation.compute_determinant();
    if volume.abs() < MIN_VOLUME {
        defects.push(Defect::Singular);
    } else if volume < 0.0 {
        defects.push(Defect::Mirrored);
    }
    defects
}

/// A pose contains the eye. A view matrix contains t = −R·eye, which the inverse of R undoes.
fn build_eye_formula(roles: DerivationRoles, kind: MatrixKind, defects: &[Defect]) -> Option<Expr> {
    let inversion = match kind {
        MatrixKind::Pose => return Some(Expr::from_symbol(roles.eye)),
        MatrixKind::View if defects.contains(&Defect::Singular) => return None,
        MatrixKind::View if has_rigid_axes(defects) => Operation::Transpose,
        MatrixKind::View => Operation::Inverse,
    };
    let inverse = Expr::from_operation(inversion, [Expr::from_symbol(roles.rotation)]);
    let translation = Expr::from_symbol(roles.translation);
    Some(roles.apply_matrix(inverse, translation).negated())
}
