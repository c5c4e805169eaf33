//! The ways in which two correct matrices for the same camera can differ.

use nalgebra::Vector3;

/// The directions of camera space's axes. Its x axis points right in every convention.
///
/// The default is that of gluLookAt: a right-handed world, with y up and z backward.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Orientation {
    /// The world is left-handed, so the camera's right is up × forward.
    pub is_left_handed: bool,
    pub is_y_down: bool,
    pub is_z_forward: bool,
}

impl Orientation {
    /// The inverse of [`Self::to_signs`].
    pub fn from_signs(signs: Vector3<f64>) -> Self {
        Self {
            is_left_handed: signs.x < 0.0,
            is_y_down: signs.y < 0.0,
            is_z_forward: signs.z < 0.0,
        }
    }

    /// Returns the factor, 1 or −1, that converts each row of gluLookAt's matrix to this orientation.
    pub fn to_signs(self) -> Vector3<f64> {
        Vector3::new(self.is_left_handed, self.is_y_down, self.is_z_forward)
            .map(|is_negated| if is_negated { -1.0 } else { 1.0 })
    }

    /// Returns the determinant of a correct matrix. It is −1 if the world and camera space have
    /// opposite handedness, as in Unity.
    pub fn compute_determinant(self) -> f64 {
        self.to_signs().product()
    }

    /// Names the direction of the axis at `index`, or its opposite if `is_negated` is set.
    pub fn get_direction_name(self, index: usize, is_negated: bool) -> &'static str {
        let is_reversed = [false, self.is_y_down, self.is_z_forward][index] != is_negated;
        [["right", "left"], ["up", "down"], ["back", "forward"]][index][usize::from(is_reversed)]
    }
}

/// The direction of the transform that a camera's matrix represents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MatrixKind {
    /// World to camera.
    #[default]
    View,
    /// Camera to world.
    Pose,
}

impl MatrixKind {
    pub const ALL: [Self; 2] = [Self::View, Self::Pose];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::View => "view matrix",
            Self::Pose => "camera-to-world matrix",
        }
    }
}
