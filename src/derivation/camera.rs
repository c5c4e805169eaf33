//! A validated camera, and the errors for the three degenerate cases.

use nalgebra::Vector3;

use crate::math::{Number, Scalar, Value};

/// Holds eye, center and up. [`Camera::new`] is the only constructor, so the frame always exists.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera<S = Number>([Value<S>; 3]);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DegenerateCamera {
    #[error(
        "eye and center are the same point, so the camera has no viewing direction. \
         Normalizing their difference would divide by zero. Move one of them; center {center} would work."
    )]
    EyeAtCenter { center: String },
    #[error(
        "up is the zero vector, so its cross product with the line of sight is zero. \
         Normalizing that would divide by zero. Choose another vector; up {up} would work."
    )]
    ZeroUp { up: String },
    #[error(
        "up is parallel to the line of sight, so their cross product is zero. \
         Normalizing that would divide by zero. Choose another direction; up {up} would work."
    )]
    ParallelUp { up: String },
}

impl Camera {
    pub const PARAMETER_NAMES: [&str; 3] = ["eye", "center", "up"];
}

impl<S: Scalar> Camera<S> {
    pub fn new(vectors: [Value<S>; 3]) -> Result<Self, DegenerateCamera> {
        let [eye, center, up] = &vectors;
        let a = eye.minus(center);
        if a.is_zero() {
            // Suggest looking along −z, or along −x if `up` is parallel to z.
            let offset = choose_nonparallel_vector(up, Vector3::z(), Vector3::x());
            let center = eye.minus(&Value::from_integer_vector(offset)).to_vector3();
            let center = format_vector(&center);
            return Err(DegenerateCamera::EyeAtCenter { center });
        }
        if up.cross(&a).is_zero() {
            let is_zero = up.is_zero();
            let up = format_vector(&choose_nonparallel_vector(&a, Vector3::y(), -Vector3::z()));
            return Err(if is_zero {
                DegenerateCamera::ZeroUp { up }
            } else {
                DegenerateCamera::ParallelUp { up }
            });
        }
        Ok(Self(vectors))
    }

    pub fn vectors(&self) -> &[Value<S>; 3] {
        &self.0
    }
}

/// Returns `preferred`, or `fallback` if `preferred` is parallel to a nonzero `direction`.
fn choose_nonparallel_vector<S: Scalar>(
    direction: &Value<S>,
    preferred: Vector3<i32>,
    fallback: Vector3<i32>,
) -> Vector3<i32> {
    let normal = direction.cross(&Value::from_integer_vector(preferred));
    let is_parallel = normal.is_zero() && !direction.is_zero();
    if is_parallel { fallback } else { preferred }
}

fn format_vector<T: std::fmt::Display>(vector: &Vector3<T>) -> String {
    format!("({}, {}, {})", vector[0], vector[1], vector[2])
}
