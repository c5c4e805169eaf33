//! Each built-in convention's matrices, computed by nalgebra as its library's documentation says.

use std::f64::consts::PI;

use lookat_tutor::{Camera, MatrixFormat, MatrixKind, MatrixOrder, SeededRng, Value};
use nalgebra::{Isometry3, Matrix4, Vector3};

use super::CONVENTIONS;

pub struct OracleCamera {
    /// Eye, center and up.
    pub vectors: [Vector3<f64>; 3],
    pub camera: Camera,
}

impl OracleCamera {
    pub fn new(vectors: [[i32; 3]; 3]) -> Option<Self> {
        let vectors = vectors.map(Vector3::from);
        Some(Self {
            camera: Camera::new(vectors.map(Value::from_integer_vector)).ok()?,
            vectors: vectors.map(nalgebra::Matrix::cast),
        })
    }

    /// Returns an endless sequence of cameras with integer entries from −9 to 9.
    pub fn iter_random(seed: u64) -> impl Iterator<Item = Self> {
        let mut rng = SeededRng::new(seed);
        std::iter::repeat_with(move || Self::new([(); 3].map(|()| rng.sample_vector(9).into())))
            .flatten()
    }

    /// Returns the matrix of `kind` in the convention `id`, for column vectors.
    pub fn compute_matrix(&self, id: &str, kind: MatrixKind) -> Matrix4<f64> {
        let [eye, center, up] = self.vectors;
        let (eye, center) = (eye.into(), center.into());
        let view = match id {
            "opengl" | "glm" | "shirley" | "uvn" => Matrix4::look_at_rh(&eye, &center, &up),
            "direct3d" | "left-handed" => Matrix4::look_at_lh(&eye, &center, &up),
            // OpenGL's camera, after a half turn about its x axis.
            "opencv" => {
                Matrix4::new_rotation(Vector3::x() * PI) * Matrix4::look_at_rh(&eye, &center, &up)
            }
            // The inverse of a transform whose +z faces center, and then z is negated.
            "unity" => {
                Matrix4::new_nonuniform_scaling(&Vector3::new(1.0, 1.0, -1.0))
                    * Isometry3::face_towards(&eye, &center, &up)
                        .inverse()
                        .to_homogeneous()
            }
            _ => panic!("the convention `{id}` has no oracle"),
        };
        match kind {
            MatrixKind::View => view,
            MatrixKind::Pose => view.try_inverse().unwrap(),
        }
    }

    /// Returns the matrix as a correct program in `format` lists it.
    pub fn compute_listing(&self, format: &MatrixFormat) -> Matrix4<f64> {
        arrange_listing(
            self.compute_matrix(&format.convention.id, format.kind),
            format,
        )
    }
}

/// Converts `matrix`, which is for column vectors, to the layout of `format`.
pub fn arrange_listing(matrix: Matrix4<f64>, format: &MatrixFormat) -> Matrix4<f64> {
    let is_transposed =
        (format.convention.id == "direct3d") != (format.order == MatrixOrder::ColumnMajor);
    if is_transposed {
        matrix.transpose()
    } else {
        matrix
    }
}

/// Returns every combination of `--convention`, `--pose` and `--columns`.
pub fn list_matrix_formats() -> Vec<MatrixFormat> {
    let mut formats = Vec::new();
    for convention in CONVENTIONS.iter() {
        for order in [MatrixOrder::RowMajor, MatrixOrder::ColumnMajor] {
            formats.extend(MatrixKind::ALL.map(|kind| MatrixFormat {
                convention: convention.clone(),
                kind,
                order,
            }));
        }
    }
    formats
}

pub fn format_rows(matrix: &Matrix4<f64>, decimal_places: usize) -> String {
    let rows = matrix.row_iter().map(|row| {
        let entries: Vec<_> = row
            .iter()
            .map(|entry| format!("{entry:.decimal_places$}"))
            .collect();
        entries.join(" ") + "\n"
    });
    rows.collect()
}

/// Returns `count` times the environment variable `SAMPLE_SCALE`, which defaults to 1.
pub fn scale_sample_count(count: usize) -> usize {
    count * std::env::var("SAMPLE_SCALE").map_or(1, |scale| scale.parse().unwrap())
}
