//! Chooses the view angle and scale of an orthographic view of the world.

use std::f64::consts::{FRAC_PI_2, PI};

use nalgebra::{Matrix3, Rotation3, Vector2};

use super::drawing::ScreenPoint;
use super::geometry::{self, Primitive3d};
use super::{Drawing, FloatCamera, Point, Weight};
use crate::math::Axis;

/// The student's rotation and zoom, relative to the initial view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewpoint {
    pub yaw: f64,
    pub pitch: f64,
    /// The base-2 logarithm of the magnification.
    pub zoom: f64,
}

/// The direction from which a scene is viewed.
#[derive(Clone, Copy)]
pub struct ViewAngle {
    /// Maps the world's up to y, and mirrors a left-handed world so that its right is on the right.
    basis: Matrix3<f64>,
    yaw: f64,
    pitch: f64,
}

impl ViewAngle {
    pub fn new(camera: Option<&FloatCamera>, yaw: f64, pitch: f64) -> Self {
        let world_up = camera.map_or(Point::y(), FloatCamera::choose_world_up);
        let handedness = camera.map_or(1.0, FloatCamera::get_handedness_sign);
        let depth_axis = Point::x().cross(&world_up) * handedness;
        Self {
            basis: Matrix3::from_columns(&[Point::x(), world_up, depth_axis]).transpose(),
            yaw,
            pitch,
        }
    }

    /// Returns the same view angle, mirrored in z if `camera` is left-handed.
    pub fn with_handedness(self, camera: &FloatCamera) -> Self {
        let mirrored = camera.convert_to_right_handed(&self.basis.to_homogeneous());
        let basis = mirrored.fixed_resize(0.0);
        Self { basis, ..self }
    }

    /// Finds the view angle that minimizes the worst foreshortening or overlap of `arrows`. It
    /// also considers the axes and `up` of `camera`, or else the world's axes.
    pub fn find_least_occluded_angle(
        camera: Option<&FloatCamera>,
        arrows: impl Iterator<Item = Point>,
    ) -> Self {
        let axes = camera.map(|camera| Axis::ALL.map(|axis| camera.extract_axis(axis)));
        let mut directions = match camera.zip(axes) {
            Some((camera, [u, v, w])) => vec![u, v, w, -w, camera.up],
            None => Vec::from_iter((0..3).map(|i| Point::ith(i, 1.0))),
        };
        let frame_count = directions.len();
        directions.extend(arrows.take(5));
        // Separating an extra arrow from the axes has priority over the usual three-quarter view.
        let has_extra_arrow = camera.is_some() && directions.len() > frame_count;
        let composition_weight = if has_extra_arrow { 0.2 } else { 1.0 };
        let normalize = |direction: &Point| direction.try_normalize(0.0);
        let units: Vec<_> = directions.iter().filter_map(normalize).collect();
        let pairs = (0..units.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
        // The target screen angle of a pair is at most its angle in 3D.
        let pairs: Vec<_> = pairs
            .map(|(i, j)| (i, j, units[i].angle(&units[j]).min(1.3)))
            .filter(|(.., target_angle)| *target_angle > 0.05)
            .collect();
        // Returns the worst score, from 0 to 1. Angles are slow to compute, so it returns `None` at
        // the first score below `min_score`.
        let score_clarity = |rotation: &Matrix3<f64>, min_score: f64| {
            let project_unit = |index: usize| (rotation * units[index]).xy();
            let lengths = (0..units.len()).map(|index| project_unit(index).norm());
            let spread = pairs.iter().map(|&(i, j, target_angle)| {
                project_unit(i).angle(&project_unit(j)) / target_angle
            });
            lengths.chain(spread).try_fold(1.0, |worst: f64, score| {
                Some(worst.min(score)).filter(|worst| *worst >= min_score)
            })
        };
        let score_composition = |view_angle: &Self, rotation: &Matrix3<f64>| {
            // Prefer a three-quarter rear view: the gaze crosses the panel, and u points right.
            let pose = axes.map_or(0.0, |[u, _, w]| {
                0.4 * (rotation * w).x.abs() - 2.0 * ((rotation * u).x - 0.62).abs()
                    + 0.3 * (rotation * u).z
            });
            // Penalize views along a world axis, in which the cube and the floor appear flat.
            let depth = 0.25 * (2.0 * view_angle.yaw).sin().abs().min(0.6);
            // Penalize views in which the world axes overlap the camera or the cube.
            let score_clearance = |camera: &FloatCamera| {
                let midpoint = (camera.eye + camera.center) / 2.0;
                let distance = |point: Point| (rotation * point).xy().norm();
                let score = |point| (distance(point) / camera.compute_distance()).min(0.6);
                score(camera.eye) + score(camera.center) + score(midpoint)
            };
            pose + depth
                + 0.15 * camera.map_or(0.0, score_clearance)
                + 0.04 * (view_angle.yaw - 0.5).cos()
                - (view_angle.pitch - 0.35).abs()
        };
        let candidates = (0..24).flat_map(|step| {
            [0.22, 0.35, 0.55]
                .map(|pitch| Self::new(camera, (f64::from(step) + 0.5) * PI / 12.0, pitch))
        });
        let mut best = (f64::MIN, Self::new(camera, 0.5, 0.4));
        for view_angle in candidates {
            let rotation = view_angle.to_matrix(Viewpoint::default());
            let score = composition_weight * score_composition(&view_angle, &rotation);
            if let Some(worst) = score_clarity(&rotation, best.0 - score) {
                best = (score + worst, view_angle);
            }
        }
        best.1
    }

    /// Returns the world-to-view matrix: x to the right, y up, and z toward the viewer.
    pub fn to_matrix(self, viewpoint: Viewpoint) -> Matrix3<f64> {
        let pitch = (self.pitch + viewpoint.pitch).clamp(-FRAC_PI_2, FRAC_PI_2);
        (Rotation3::from_axis_angle(&Point::x_axis(), pitch)
            * Rotation3::from_axis_angle(&Point::y_axis(), -self.yaw - viewpoint.yaw))
        .matrix()
            * self.basis
    }

    /// Returns the world-space unit vector from the scene to the viewer.
    pub fn compute_viewer_direction(self, viewpoint: Viewpoint) -> Point {
        self.to_matrix(viewpoint).row(2).transpose()
    }
}

/// An orthographic projection with equal x and y scales, so that angles are not distorted.
pub struct Projection {
    rotation: Matrix3<f64>,
    view_center: Vector2<f64>,
    scale: f64,
    screen_center: ScreenPoint,
}

impl Projection {
    /// Creates a projection in which all `points` fit in `drawing` when `viewpoint.zoom` is 0.
    pub fn fit_points(
        points: &[Point],
        view_angle: ViewAngle,
        viewpoint: Viewpoint,
        drawing: &Drawing,
    ) -> Self {
        let rotation = view_angle.to_matrix(viewpoint);
        let projected = || points.iter().map(|point| (rotation * point).xy());
        let low = projected().reduce(|p, q| p.inf(&q)).unwrap_or_default();
        let high = projected().reduce(|p, q| p.sup(&q)).unwrap_or_default();
        // Reserve a margin for labels.
        let margin = if drawing.is_compact() {
            ScreenPoint::new(7.0, 3.0)
        } else {
            ScreenPoint::new(14.0, 6.0)
        };
        let available_size = (drawing.extent - margin).sup(&ScreenPoint::repeat(1.0));
        let scale = available_size.component_div(&(high - low)).min() * viewpoint.zoom.exp2();
        Self {
            rotation,
            view_center: (low + high) / 2.0,
            scale: if scale.is_finite() { scale } else { 1.0 },
            screen_center: drawing.extent / 2.0,
        }
    }

    pub fn project_point(&self, point: Point) -> ScreenPoint {
        let offset = ((self.rotation * point).xy() - self.view_center) * self.scale;
        self.screen_center + ScreenPoint::new(offset.x, -offset.y)
    }

    pub fn draw_primitives(&self, drawing: &mut Drawing, primitives: &[Primitive3d]) {
        for primitive in primitives {
            let projected = primitive.map_vertices(|point| self.project_point(point));
            drawing.primitives.push(projected);
        }
    }

    /// Draws small world axes in the first empty corner of `drawing`, if there is one.
    pub fn draw_axis_gizmo(&self, drawing: &mut Drawing) {
        let extent = drawing.extent;
        let is_empty = |corner: &ScreenPoint| {
            let mut points = drawing.sample_primitives(Some(Weight::Dotted));
            points.all(|point| (point - corner).amax() > 15.0)
        };
        let (right, bottom) = (extent.x - 13.0, extent.y - 10.0);
        let corners = [[13.0, bottom], [right, bottom], [13.0, 13.0], [right, 13.0]];
        if let Some(screen_center) = corners.map(ScreenPoint::from).into_iter().find(is_empty) {
            let projection = Self {
                view_center: Vector2::zeros(),
                scale: 9.0,
                screen_center,
                ..*self
            };
            projection.draw_primitives(drawing, &geometry::build_world_axes(1.0, Weight::Solid));
        }
    }
}
