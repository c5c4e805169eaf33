//! Builds the scene's 3D geometry from lines and faces.

use nalgebra::{Matrix3, Matrix4};

use super::drawing::Primitive;
use super::{FloatCamera, Pen, Point, Weight};
use crate::math::Axis;
use crate::render::Tone;

/// The tangent of half the camera's vertical field of view.
pub const TAN_HALF_FOV: f64 = 0.3;
/// The side length of a right-angle marker, relative to a unit axis.
const RIGHT_ANGLE_SIZE: f64 = 0.26;

pub type Primitive3d = Primitive<Point>;

pub fn transform_point(matrix: &Matrix4<f64>, point: Point) -> Point {
    (matrix * point.push(1.0)).xyz()
}

pub fn collect_vertices(primitives: &[Primitive3d]) -> Vec<Point> {
    Vec::from_iter(primitives.iter().flat_map(Primitive::collect_vertices))
}

pub fn build_polyline(points: &[Point], pen: Pen) -> Vec<Primitive3d> {
    let build_line = |pair: &[Point]| Primitive::Line(pair[0], pair[1], pen);
    points.windows(2).map(build_line).collect()
}

/// Returns the least and the greatest coordinate of `points` along `axis`, widened by `margin`.
fn compute_range(points: &[Point], axis: Point, margin: f64) -> (f64, f64) {
    let coordinates = points.iter().map(|point| point.dot(&axis));
    let low = coordinates.clone().fold(f64::MAX, f64::min);
    (low - margin, coordinates.fold(f64::MIN, f64::max) + margin)
}

/// The camera's target: an axis-aligned cube with an F on the face toward the camera. An F has no
/// symmetry, so any reflection or rotation is visible.
pub struct Cube {
    center: Point,
    /// The columns are the half-extents along the F's right, its up, and the normal of its face.
    basis: Matrix3<f64>,
}

impl Cube {
    pub fn from_camera(camera: &FloatCamera, reference_camera: &FloatCamera) -> Self {
        let snap_to_axis =
            |vector: Point| Point::ith(vector.iamax(), vector[vector.iamax()].signum());
        let world_up = reference_camera.choose_world_up();
        let [up, back] = [Axis::V, Axis::W].map(|axis| reference_camera.extract_axis(axis));
        let snap_to_floor = |axis: Point| snap_to_axis(axis - world_up * axis.dot(&world_up));
        let (front, top) = match back.dot(&world_up) {
            elevation if elevation.abs() < 0.8 => (snap_to_floor(back), world_up),
            elevation => (world_up * elevation.signum(), snap_to_floor(up)),
        };
        let right = top.cross(&front) * reference_camera.get_handedness_sign();
        Self {
            center: camera.center,
            basis: Matrix3::from_columns(&[right, top, front]) * camera.compute_distance() * 0.12,
        }
    }

    /// Returns the height of the bottom face along `world_up`.
    pub fn compute_base_height(&self, world_up: Point) -> f64 {
        self.center.dot(&world_up) - self.basis.amax()
    }

    /// Returns the front-facing faces, transformed by `matrix`. `to_viewer` maps a point to the
    /// direction from it to the viewer.
    pub fn build_visible_faces(
        &self,
        matrix: &Matrix4<f64>,
        to_viewer: impl Fn(Point) -> Point,
    ) -> Vec<Primitive3d> {
        let transform = |local: Point| transform_point(matrix, self.center + self.basis * local);
        let mut primitives = Vec::new();
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let [outward, s, t] = [0, 1, 2].map(|step| Point::ith((axis + step) % 3, 1.0));
            let corners =
                [-s - t, s - t, s + t, t - s].map(|corner| transform(corner + outward * sign));
            let face_center = transform(outward * sign);
            let normal = (corners[1] - corners[0]).cross(&(corners[3] - corners[0]));
            let orientation = normal.dot(&(face_center - transform(Point::zeros())));
            if orientation.signum() * normal.dot(&to_viewer(face_center)) <= 0.0 {
                continue;
            }
            primitives.push(Primitive::Face(corners, Pen::PLAIN));
            if axis == 2 && sign > 0.0 {
                let to_face = |(x, y)| transform(Point::new(x, y, 1.0));
                let outline = [(-0.35, -0.6), (-0.35, 0.6), (0.45, 0.6)].map(to_face);
                let bar = [(-0.35, 0.05), (0.25, 0.05)].map(to_face);
                primitives.extend(build_polyline(&outline, Pen::PLAIN));
                primitives.extend(build_polyline(&bar, Pen::PLAIN));
            }
        }
        primitives
    }
}

/// Builds a horizontal grid of `tile_count` × `tile_count` cells at `height`, extending `margin`
/// beyond `points`.
pub fn build_floor(
    points: &[Point],
    world_up: Point,
    height: f64,
    margin: f64,
    tile_count: u8,
) -> Vec<Primitive3d> {
    let (x_axis, depth_axis) = (Point::x(), Point::x().cross(&world_up));
    let [x_range, y_range] = [x_axis, depth_axis].map(|axis| compute_range(points, axis, margin));
    let grid_point = |x: u8, y: u8| {
        let interpolate = |(low, high): (f64, f64), step: u8| {
            low + (high - low) * f64::from(step) / f64::from(tile_count)
        };
        x_axis * interpolate(x_range, x) + depth_axis * interpolate(y_range, y) + world_up * height
    };
    let build_line = |from, to| Primitive::Line(from, to, Pen::MUTED);
    let build_lines = |step: u8| {
        [
            build_line(grid_point(step, 0), grid_point(step, tile_count)),
            build_line(grid_point(0, step), grid_point(tile_count, step)),
        ]
    };
    (0..=tile_count).flat_map(build_lines).collect()
}

pub fn build_world_axes(length: f64, weight: Weight) -> Vec<Primitive3d> {
    let build_arrow = |axis: usize| {
        let (tip, label) = (Point::ith(axis, length), ["x", "y", "z"][axis]);
        Primitive::Arrow(Point::zeros(), tip, Pen(Tone::Muted, weight), label.into())
    };
    (0..3).map(build_arrow).collect()
}

/// Builds the view frustum of `camera`, from the eye to `depth`.
pub fn build_frustum(camera: &FloatCamera, depth: f64) -> Vec<Primitive3d> {
    let [u, v, w] = Axis::ALL.map(|axis| camera.extract_axis(axis) * depth);
    let corner = |(x, y): (f64, f64)| camera.eye - w + (u * x * 1.4 + v * y) * TAN_HALF_FOV;
    let corners @ [a, b, c, d] = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(corner);
    let edges = corners.map(|corner| Primitive::Line(camera.eye, corner, Pen::MUTED));
    [edges.into(), build_polyline(&[a, b, c, d, a], Pen::MUTED)].concat()
}

/// Builds the view direction arrow for a diagram whose origin is the eye.
pub fn build_gaze_arrow(camera: &FloatCamera) -> Primitive3d {
    let tip = -camera.extract_axis(Axis::W) * 0.8;
    Primitive::Arrow(Point::zeros(), tip, Pen::PLAIN, "gaze".into())
}

pub fn build_right_angle(first: Point, second: Point) -> Vec<Primitive3d> {
    let corners = [first, first + second, second].map(|corner| corner * RIGHT_ANGLE_SIZE);
    build_polyline(&corners, Pen::PLAIN)
}

/// Builds a dotted rectangle around `vectors`, with an edge parallel to the unit vector `along`.
pub fn build_plane(along: Point, vectors: &[Point]) -> Vec<Primitive3d> {
    let Some(across) = (vectors[0] - along * vectors[0].dot(&along)).try_normalize(1e-9) else {
        return Vec::new();
    };
    let points = [vectors, &[Point::zeros()]].concat();
    let [(low, high), (left, right)] =
        [along, across].map(|axis| compute_range(&points, axis, 0.15));
    let corners = [(left, low), (left, high), (right, high), (right, low)];
    let [a, b, c, d] = corners.map(|(x, y)| across * x + along * y);
    build_polyline(&[a, b, c, d, a], Pen(Tone::Muted, Weight::Dotted))
}
