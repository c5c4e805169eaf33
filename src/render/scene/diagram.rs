//! Detail views of a few vectors, including an incorrect axis beside the expected frame.

use super::geometry::{self, Primitive3d};
use super::projection::{Projection, ViewAngle};
use super::{Drawing, FloatCamera, Item, Picture, Point, Viewpoint, world};
use crate::derivation::{Environment, Step};
use crate::expr::SymbolId;
use crate::render::{Text, Tone};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagram {
    pub title: Text,
    pub caption: Text,
    pub primitives: Vec<Primitive3d>,
    /// Primitives that only orient the viewer, which a compact drawing omits.
    pub context: Vec<Primitive3d>,
    pub space: DiagramSpace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagramSpace {
    /// World space, with an axis gizmo in a corner.
    WorldWithGizmo,
    /// World space, with the world axes included in `Diagram::primitives`.
    WorldWithAxes,
    /// Screen space, with x to the right and y up.
    Screen,
}

impl Diagram {
    /// Draws `answer` beside the expected frame; `None` unless `symbol` belongs to `Step::Frame`.
    pub(super) fn from_answer(
        environment: &Environment,
        camera: &FloatCamera,
        symbol: SymbolId,
        answer: &Item,
    ) -> Option<Self> {
        let is_in_frame = environment.get_definition(symbol).step == Some(Step::Frame);
        let roles = environment.get_roles().filter(|_| is_in_frame)?;
        let build_item = |axis| Item::new(environment, axis, environment.evaluate_vector(axis)?);
        let axes = roles.axes.into_iter().filter_map(build_item);
        let to_primitive = |mut item: Item| {
            (item.position, item.is_to_scale) = (Point::zeros(), false);
            world::build_item_primitive(&item, 1.0)
        };
        let actual = answer.arrow.filter(|actual| *actual != Point::zeros());
        let vectors = environment.evaluate_vector(symbol).zip(actual);
        let caption = match vectors.map(|(expected, actual)| expected.angle(&actual).to_degrees()) {
            None => Text::default(),
            Some(..0.5) => "Its direction is correct.".into(),
            Some(angle) => format!("It is off by {angle:.0}°.").into(),
        };
        Some(Self {
            title: Text::with_style(&answer.label, Tone::Notice).append(" and the frame"),
            caption,
            space: DiagramSpace::WorldWithGizmo,
            primitives: axes.chain([answer.clone()]).map(to_primitive).collect(),
            context: vec![geometry::build_gaze_arrow(camera)],
        })
    }

    /// Draws this diagram from the view angle of `picture`.
    pub(super) fn draw(&self, drawing: &mut Drawing, picture: &Picture, mut viewpoint: Viewpoint) {
        let view_angle = if self.space == DiagramSpace::Screen {
            (viewpoint.yaw, viewpoint.pitch) = (0.0, 0.0);
            ViewAngle::new(None, 0.0, 0.0)
        } else {
            picture.choose_view_angle()
        };
        let context = self.context.iter().filter(|_| !drawing.is_compact());
        let primitives: Vec<_> = context.chain(&self.primitives).cloned().collect();
        let points = geometry::collect_vertices(&primitives);
        let projection = Projection::fit_points(&points, view_angle, viewpoint, drawing);
        projection.draw_primitives(drawing, &primitives);
        if self.space == DiagramSpace::WorldWithGizmo && !drawing.is_compact() {
            projection.draw_axis_gizmo(drawing);
        }
        drawing.title = self.title.clone();
    }
}
