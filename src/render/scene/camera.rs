//! A convention-independent camera for rendering.

use nalgebra::{Matrix3, Matrix4};

use super::Point;
use crate::derivation::{Environment, Orientation};
use crate::expr::Scope;
use crate::math::Axis;

/// The camera's parameters and view matrix in `f64`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatCamera {
    pub eye: Point,
    pub center: Point,
    pub up: Point,
    /// The view matrix M, in the column-vector convention.
    pub view: Matrix4<f64>,
    pub orientation: Orientation,
    /// Whether the symbol of each axis is the opposite of its row in `view`.
    pub negated_axes: [bool; 3],
}

impl FloatCamera {
    pub fn from_environment(environment: &Environment) -> Option<Self> {
        let roles = environment.get_roles()?;
        let matrix = environment.get_value(roles.matrix).ok()?;
        Some(Self {
            eye: environment.evaluate_vector(roles.eye)?,
            center: environment.evaluate_vector(roles.center)?,
            up: environment.evaluate_vector(roles.up)?,
            view: roles.to_column_convention(matrix.to_padded_matrix()),
            orientation: roles.orientation,
            negated_axes: roles.negated_axes,
        })
    }

    pub(super) fn extract_rotation(&self) -> Matrix3<f64> {
        self.view.fixed_view::<3, 3>(0, 0).into_owned()
    }

    /// Returns the camera's right, up or backward unit vector.
    pub(super) fn extract_axis(&self, axis: Axis) -> Point {
        self.convert_to_right_handed(&self.view)
            .fixed_view::<1, 3>(axis as usize, 0)
            .transpose()
    }

    /// Returns the world's up axis: z if `up` is mostly +z, and otherwise y.
    pub(super) fn choose_world_up(&self) -> Point {
        if self.up.z > self.up.y.abs().max(self.up.x.abs()) {
            Point::z()
        } else {
            Point::y()
        }
    }

    /// Returns −1 in a left-handed world, and otherwise 1.
    pub(super) fn get_handedness_sign(&self) -> f64 {
        if self.orientation.is_left_handed {
            -1.0
        } else {
            1.0
        }
    }

    /// Negates rows of `matrix` as needed, so that y is up and the view direction is −z.
    pub(super) fn convert_to_right_handed(&self, matrix: &Matrix4<f64>) -> Matrix4<f64> {
        let signs = self.orientation.to_signs();
        Matrix4::new_nonuniform_scaling(&Point::new(1.0, signs.y, signs.z)) * matrix
    }

    /// Returns the distance from `eye` to `center`, the scale for objects without their own size.
    pub(super) fn compute_distance(&self) -> f64 {
        (self.eye - self.center).norm()
    }
}
