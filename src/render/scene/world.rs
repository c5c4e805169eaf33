//! Renders the external view of the world: the floor, the axes, the camera and its target.

use std::collections::BTreeMap;

use nalgebra::Matrix4;

use super::geometry::{self, Cube, Primitive3d};
use super::projection::{Projection, Viewpoint};
use super::{Drawing, FloatCamera, Item, Pen, Picture, PictureMode, Point, Weight};
use crate::math::Axis;
use crate::render::{Join, Text, Tone};

/// The length of a unit arrow, as a fraction of the distance from eye to center.
const AXIS_LENGTH_FRACTION: f64 = 0.5;
/// An origin more than this many eye distances from center is omitted, to keep the scene large.
const MAX_ORIGIN_DISTANCE_RATIO: f64 = 1.6;

pub fn draw_world(drawing: &mut Drawing, picture: &Picture, viewpoint: Viewpoint) {
    let view_angle = picture.choose_view_angle();
    let compute_extent = |item: &Item| {
        (item.position + item.arrow.filter(|_| item.is_to_scale).unwrap_or_default()).norm()
    };
    let size = picture.camera.map_or_else(
        || picture.items.iter().map(compute_extent).fold(0.0, f64::max),
        |camera| camera.compute_distance(),
    );
    let size = if size > 0.0 { size } else { 1.0 };
    let (mut background, mut foreground, mut points) = (Vec::new(), Vec::new(), Vec::new());
    let has_context = !drawing.is_compact();
    let has_origin = picture.reference_camera.is_none_or(|reference_camera| {
        has_context
            && reference_camera.center.norm()
                <= MAX_ORIGIN_DISTANCE_RATIO * reference_camera.compute_distance()
    });
    if let (Some(camera), Some(reference_camera)) = (&picture.camera, &picture.reference_camera) {
        let cube = Cube::from_camera(camera, reference_camera);
        if has_context {
            let world_up = reference_camera.choose_world_up();
            background.extend(build_ground(camera, &cube, world_up, has_origin));
        }
        let to_viewer = view_angle.compute_viewer_direction(viewpoint);
        foreground.extend(cube.build_visible_faces(&Matrix4::identity(), |_| to_viewer));
        foreground.extend(build_camera_primitives(camera, picture, has_context));
        // Always fit all three axes, so that the view does not shift when later pages add them.
        let axes = Axis::ALL.map(|axis| camera.extract_axis(axis));
        points.extend(axes.map(|axis| camera.eye + axis * size * AXIS_LENGTH_FRACTION));
    } else {
        background = geometry::build_floor(&[Point::zeros()], Point::y(), 0.0, size * 0.6, 1);
    }
    if has_origin {
        let length = size * if picture.camera.is_some() { 0.45 } else { 0.9 };
        background.extend(geometry::build_world_axes(length, Weight::Solid));
    }
    let items = picture.items.iter();
    foreground.extend(items.map(|item| build_item_primitive(item, size * AXIS_LENGTH_FRACTION)));
    let primitives = background.iter().chain(&foreground);
    points.extend(primitives.flat_map(Primitive3d::collect_vertices));
    let projection = Projection::fit_points(&points, view_angle, viewpoint, drawing);
    // Omit the origin's label near eye or center, where it would appear to label that point.
    let origin = Point::zeros();
    let is_clear =
        |other| (projection.project_point(other) - projection.project_point(origin)).norm() > 14.0;
    let is_label_clear = |camera: FloatCamera| is_clear(camera.eye) && is_clear(camera.center);
    if has_origin && picture.camera.is_some_and(is_label_clear) {
        background.push(Primitive3d::Point(origin, Pen::MUTED, "origin".into()));
    }
    projection.draw_primitives(drawing, &background);
    projection.draw_primitives(drawing, &foreground);
    if !has_origin && has_context {
        projection.draw_axis_gizmo(drawing);
    }
    drawing.title = picture.title.into();
}

/// Builds the floor, with lines down to it from eye and center.
fn build_ground(
    camera: &FloatCamera,
    cube: &Cube,
    world_up: Point,
    has_origin: bool,
) -> Vec<Primitive3d> {
    let mut key_points = vec![camera.eye, camera.center];
    let mut height = cube.compute_base_height(world_up);
    if has_origin {
        key_points.push(Point::zeros());
        height = height.min(0.0);
    }
    let margin = camera.compute_distance() * 0.15;
    let mut primitives = geometry::build_floor(&key_points, world_up, height, margin, 1);
    for point in [camera.eye, camera.center] {
        let floor_point = point + world_up * (height - point.dot(&world_up));
        primitives.extend([
            Primitive3d::Line(point, floor_point, Pen::DASHED),
            Primitive3d::Point(floor_point, Pen::MUTED, String::new()),
        ]);
    }
    primitives
}

/// Converts `item` to a primitive. An arrow that is not to scale is multiplied by `unit_length`.
pub fn build_item_primitive(item: &Item, unit_length: f64) -> Primitive3d {
    let weight = if item.is_emphasized {
        Weight::Bold
    } else {
        Weight::Solid
    };
    let (pen, label) = (Pen::with_emphasis(item.tone, weight), item.label.clone());
    let Some(mut arrow) = item.arrow.filter(|arrow| arrow.norm() > 0.0) else {
        return Primitive3d::Point(item.position, pen, label);
    };
    if !item.is_to_scale {
        arrow = arrow.normalize() * arrow.norm().clamp(0.55, 1.3) * unit_length;
    }
    Primitive3d::Arrow(item.position, item.position + arrow, pen, label)
}

fn build_camera_primitives(
    camera: &FloatCamera,
    picture: &Picture,
    has_context: bool,
) -> Vec<Primitive3d> {
    // The line of sight ends before the cube, so that it does not overlap the F.
    let sight_end = camera.center.lerp(&camera.eye, 0.2);
    let mut primitives = vec![
        Primitive3d::Line(camera.eye, sight_end, Pen(Tone::Plain, Weight::Dashed)),
        Primitive3d::Point(camera.eye, Pen::PLAIN, picture.labels[0].clone()),
        Primitive3d::Point(camera.center, Pen::PLAIN, picture.labels[1].clone()),
    ];
    // In a compact drawing, the frustum would obscure the axes.
    let is_axis = |item: &Item| matches!(item.tone, Tone::Axis(_));
    let has_room = has_context || !picture.items.iter().any(is_axis);
    if has_room && picture.mode == PictureMode::WORLD_WITH_FRAME {
        let depth = camera.compute_distance() * 0.25;
        primitives.extend(geometry::build_frustum(camera, depth));
    }
    primitives
}

pub fn render_legend(picture: &Picture) -> Text {
    let Some(camera) = picture.camera else {
        return Text::default();
    };
    let render_entry = |item: &Item| {
        let Tone::Axis(axis) = item.tone else {
            return None;
        };
        let index = axis as usize;
        let is_negated = camera.negated_axes[index];
        let meaning = match camera.orientation.get_direction_name(index, is_negated) {
            "up" => "true\u{a0}up",
            direction => direction,
        };
        let meaning = Text::with_style(format!("\u{a0}{meaning}"), Tone::Muted);
        let label = Text::with_style(&item.label, item.tone.to_bold());
        Some((index, label.append(meaning)))
    };
    let entries: BTreeMap<_, _> = picture.items.iter().filter_map(render_entry).collect();
    if entries.is_empty() {
        // A compact drawing does not mark the origin.
        let caption = match picture.items.iter().find(|item| item.ends_at_origin()) {
            Some(item) => format!("{} ends at the origin.", item.label),
            None => format!("The cube is at {}.", picture.labels[1]),
        };
        return Text::with_style(caption, Tone::Muted);
    }
    entries.into_values().join_with("  ")
}
