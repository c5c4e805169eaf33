//! Animates step 3: the world transformed in the correct order and in the reverse order.

use nalgebra::{Matrix4, Rotation3, UnitQuaternion};

use super::drawing::Primitive;
use super::geometry::{self, Cube, Primitive3d, transform_point};
use super::projection::{Projection, ViewAngle};
use super::{Drawing, FloatCamera, Pen, Point, Viewpoint, Weight};
use crate::math::Axis;
use crate::render::{Text, Tone};

/// The view angle at which −z points right, as a camera's view direction is usually drawn.
const YAW_PITCH_RADIANS: (f64, f64) = (1.05, 0.35);
const TRAIL_POINT_COUNT: u8 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransformOrder {
    TranslateFirst,
    RotateFirst,
}

impl TransformOrder {
    pub const ALL: [Self; 2] = [Self::TranslateFirst, Self::RotateFirst];

    pub fn to_title(self) -> &'static str {
        match self {
            Self::TranslateFirst => "Translate, then rotate",
            Self::RotateFirst => "Rotate, then translate",
        }
    }

    pub fn describe_outcome(self, camera: &FloatCamera) -> &'static str {
        let final_pose = interpolate_pose(self, camera, 1.0);
        let distance_to_origin = transform_point(&final_pose, camera.eye).norm();
        match self {
            Self::TranslateFirst if camera.orientation.is_z_forward => {
                "on the origin, looking down +z"
            }
            Self::TranslateFirst => "on the origin, looking down −z",
            Self::RotateFirst if distance_to_origin <= 1e-9 * camera.eye.norm() => {
                "correct too: R keeps this eye fixed"
            }
            Self::RotateFirst => "the eye misses the origin",
        }
    }
}

/// Returns the world transform at `time`, from 0 to 1. The first transform completes at 0.5.
pub fn interpolate_pose(order: TransformOrder, camera: &FloatCamera, time: f64) -> Matrix4<f64> {
    let [first, second] = [0.0, 1.0].map(|start| (2.0 * time - start).clamp(0.0, 1.0));
    // If the determinant is −1, R is a rotation followed by a reflection of z.
    let reflect = |fraction: f64| {
        let z_factor = 1.0 + (camera.orientation.compute_determinant() - 1.0) * fraction;
        Matrix4::new_nonuniform_scaling(&Point::new(1.0, 1.0, z_factor))
    };
    let full_rotation = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(
        reflect(1.0).fixed_view::<3, 3>(0, 0) * camera.extract_rotation(),
    ));
    let rotate = |fraction: f64| {
        reflect(fraction) * Rotation3::new(full_rotation.scaled_axis() * fraction).to_homogeneous()
    };
    let translate = |fraction: f64| Matrix4::new_translation(&(-camera.eye * fraction));
    match order {
        TransformOrder::TranslateFirst => rotate(second) * translate(first),
        TransformOrder::RotateFirst => translate(second) * rotate(first),
    }
}

/// Builds the eye, the center, the line of sight and the three axes, scaled to the scene `size`.
fn build_camera_primitives(
    camera: &FloatCamera,
    labels: &[String; 5],
    size: f64,
) -> Vec<Primitive3d> {
    let mut primitives = vec![
        Primitive::Point(camera.center, Pen::MUTED, String::new()),
        Primitive::Line(camera.eye, camera.center, Pen::DASHED),
        Primitive::Point(camera.eye, Pen::PLAIN, labels[0].clone()),
    ];
    for (index, axis) in Axis::ALL.into_iter().enumerate() {
        let row = camera.extract_rotation().row(index).transpose();
        let direction = if camera.negated_axes[index] {
            -row
        } else {
            row
        };
        let tip = camera.eye + direction * size * 0.4;
        let (pen, label) = (Pen(Tone::Axis(axis), Weight::Solid), &labels[2 + index]);
        primitives.push(Primitive::Arrow(camera.eye, tip, pen, label.clone()));
    }
    primitives
}

pub fn draw_animation(
    drawing: &mut Drawing,
    order: TransformOrder,
    camera: &FloatCamera,
    labels: &[String; 5],
    viewpoint: Viewpoint,
    time: f64,
) {
    let size = camera.compute_distance().max(camera.eye.norm());
    let (yaw, pitch) = YAW_PITCH_RADIANS;
    let view_angle = ViewAngle::new(None, yaw, pitch).with_handedness(camera);
    let moving = build_camera_primitives(camera, labels, size);
    let mut primitives = geometry::build_world_axes(size * 0.6, Weight::Dashed);
    let (forward, label) = if camera.orientation.is_z_forward {
        (Point::z(), "z")
    } else {
        (-Point::z(), "−z")
    };
    let origin = Point::zeros();
    primitives[2] = Primitive::Arrow(origin, forward * size * 1.05, Pen::DASHED, label.into());
    let move_camera = |order, time| {
        let pose = interpolate_pose(order, camera, time);
        let transform = |part: &Primitive3d| part.map_vertices(|end| transform_point(&pose, end));
        Vec::from_iter(moving.iter().map(transform))
    };
    // Fit the projection to all of both animations, so that they share one fixed viewport.
    let list_keyframes = |order| [0.0, 0.25, 0.5, 0.75, 1.0].map(|time| move_camera(order, time));
    let keyframes = TransformOrder::ALL.map(list_keyframes).concat().concat();
    let points = geometry::collect_vertices(&[primitives.clone(), keyframes].concat());
    for step in 0..TRAIL_POINT_COUNT {
        let trail_time = time * f64::from(step) / f64::from(TRAIL_POINT_COUNT);
        let eye = transform_point(&interpolate_pose(order, camera, trail_time), camera.eye);
        primitives.push(Primitive::Line(eye, eye, Pen(Tone::Notice, Weight::Dashed)));
    }
    primitives.push(Primitive::Point(origin, Pen::DASHED, "origin".into()));
    let pose = interpolate_pose(order, camera, time);
    let to_viewer = view_angle.compute_viewer_direction(viewpoint);
    primitives.extend(Cube::from_camera(camera, camera).build_visible_faces(&pose, |_| to_viewer));
    primitives.extend(move_camera(order, time));
    let projection = Projection::fit_points(&points, view_angle, viewpoint, drawing);
    projection.draw_primitives(drawing, &primitives);
    drawing.title = order.to_title().into();
    drawing.caption = match (time, order) {
        (1.0.., _) => Text::with_style(order.describe_outcome(camera), Tone::Plain.to_bold()),
        (..0.5, TransformOrder::TranslateFirst) => "1. translating by −eye".into(),
        (..0.5, TransformOrder::RotateFirst) => "1. rotating by R".into(),
        (_, TransformOrder::TranslateFirst) => "2. rotating by R".into(),
        (_, TransformOrder::RotateFirst) => "2. translating by −eye".into(),
    };
}
