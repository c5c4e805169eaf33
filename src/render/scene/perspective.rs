//! Renders the world in perspective through a view matrix.

use nalgebra::{Matrix4, Vector2};

use super::drawing::{Primitive, ScreenPoint};
use super::geometry::{self, Cube, Primitive3d, TAN_HALF_FOV, transform_point};
use super::{Drawing, FloatCamera, Pen, Picture, Point, Weight};
use crate::render::Tone;

/// The distance to the near plane, as a fraction of the distance from eye to center.
const NEAR_PLANE_FRACTION: f64 = 0.02;

/// Projects the camera-space `point`: y spans −1 to 1 from bottom to top, and x points right at the
/// same scale. Returns `None` if its depth is less than `near`.
pub fn project_point(point: Point, near: f64) -> Option<Vector2<f64>> {
    (-point.z >= near).then(|| point.xy() / (-point.z * TAN_HALF_FOV))
}

/// Clips the segment `from`–`to` to the near plane and projects it; `None` if nothing remains.
fn project_line(from: Point, to: Point, near: f64) -> Option<[Vector2<f64>; 2]> {
    let intersect_near_plane =
        || (from + (to - from) * ((-near - from.z) / (to.z - from.z))).xy() / (near * TAN_HALF_FOV);
    match [from, to].map(|end| project_point(end, near)) {
        [None, None] => None,
        ends => Some(ends.map(|end| end.unwrap_or_else(intersect_near_plane))),
    }
}

/// Projects the camera-space `primitive`; `None` if it is behind the near plane.
fn project_primitive(primitive: Primitive3d, near: f64) -> Option<Primitive<Vector2<f64>>> {
    let project = |point| project_point(point, near);
    Some(match primitive {
        Primitive::Line(from, to, pen) | Primitive::Arrow(from, to, pen, _) => {
            let [from, to] = project_line(from, to, near)?;
            Primitive::Line(from, to, pen)
        }
        Primitive::Face(corners, pen) => {
            let [a, b, c, d] = corners.map(project);
            Primitive::Face([a?, b?, c?, d?], pen)
        }
        Primitive::Point(position, pen, label) => Primitive::Point(project(position)?, pen, label),
        Primitive::Text(position, text) => Primitive::Text(project(position)?, text),
    })
}

pub fn draw_camera_view(
    drawing: &mut Drawing,
    title: &str,
    camera: &FloatCamera,
    matrix: &Matrix4<f64>,
    picture: &Picture,
) {
    let size = camera.compute_distance();
    let reference_camera = picture.reference_camera.as_ref().unwrap_or(camera);
    let view_matrix = camera.convert_to_right_handed(matrix);
    let cube = Cube::from_camera(camera, reference_camera);
    let world_up = reference_camera.choose_world_up();
    let height = cube.compute_base_height(world_up);
    let mut primitives = geometry::build_floor(&[camera.center], world_up, height, size * 0.39, 3);
    for item in picture.items.iter().filter(|item| item.arrow.is_none()) {
        let pen = Pen(Tone::Notice, Weight::Bold);
        primitives.push(Primitive::Point(item.position, pen, item.label.clone()));
    }
    let screen_center = drawing.extent / 2.0;
    let to_screen = |projected: Vector2<f64>| {
        screen_center + ScreenPoint::new(projected.x, -projected.y) * screen_center.min()
    };
    let visible = primitives
        .iter()
        .map(|primitive| primitive.map_vertices(|point| transform_point(&view_matrix, point)))
        .chain(cube.build_visible_faces(&view_matrix, |point| -point))
        .filter_map(|primitive| project_primitive(primitive, size * NEAR_PLANE_FRACTION))
        .map(|primitive| primitive.map_vertices(to_screen));
    drawing.primitives.extend(visible);
    if drawing.sample_primitives(None).next().is_none() {
        let notice = Primitive::Text(screen_center, "nothing is in view".into());
        drawing.primitives.push(notice);
    }
    drawing.title = title.into();
}

/// Describes where center appears in the view through `matrix`.
pub fn describe_center_position(camera: &FloatCamera, matrix: &Matrix4<f64>) -> &'static str {
    let center = transform_point(&camera.convert_to_right_handed(matrix), camera.center);
    match project_point(center, camera.compute_distance() * NEAR_PLANE_FRACTION) {
        None => "center is not in front of the camera",
        Some(projected) if projected.amax() < 0.05 => "center is in the middle",
        Some(projected) if projected.x.abs() > projected.y.abs() && projected.x < 0.0 => {
            "center is off to the left"
        }
        Some(projected) if projected.x.abs() > projected.y.abs() => "center is off to the right",
        Some(projected) if projected.y < 0.0 => "center is too low",
        Some(_) => "center is too high",
    }
}
