//! Builds the diagram of a dot product, as the component of one vector along the other.

use std::f64::consts::FRAC_PI_2;

use super::diagram::{Diagram, DiagramSpace};
use super::diagram_builder::{Arrow, DiagramBuilder, describe_scale, format_rounded_number};
use super::geometry::{Primitive3d, build_right_angle};
use super::{Pen, Point, Weight};
use crate::expr::{Expr, Operation};
use crate::math::NumberStyle;
use crate::render::{Text, select_equals_sign};

/// In radians.
const MIN_DRAWN_ANGLE: f64 = 0.4;

impl DiagramBuilder<'_> {
    pub(super) fn build_dot_diagram(&self, product: &Expr) -> Option<Diagram> {
        let operands = product.match_operands(Operation::Dot)?;
        let [mut axis, mut vector] = self.build_arrows(&operands)?;
        let is_unit = |arrow: &Arrow| (arrow.tip.norm() - 1.0).abs() < 1e-9;
        if is_unit(&vector) && !is_unit(&axis) {
            (axis, vector) = (vector, axis);
        }
        let (length, vector_length) = (vector.tip.dot(&axis.to_unit_vector()), vector.tip.norm());
        // Draw both vectors in the screen plane, with `axis` pointing right.
        let angle = vector.tip.angle(&axis.tip);
        let drawn_angle = exaggerate_angle(angle);
        let tip = Point::new(drawn_angle.cos(), drawn_angle.sin(), 0.0) * vector_length;
        let foot = Point::x() * tip.x;
        let axis_length = if is_unit(&axis) {
            0.2 * vector_length
        } else {
            axis.tip.norm()
        };
        let start = Point::x() * (foot.x.min(0.0) - 0.1 * vector_length);
        let end = Point::x() * (foot.x.max(axis_length) + 0.2 * vector_length);
        let (origin, axis_pen) = (Point::zeros(), Pen(axis.tone, Weight::Dashed));
        let component_pen = Pen::with_emphasis(axis.tone, Weight::Bold);
        let mut primitives = vec![
            Primitive3d::Line(start, end, Pen::MUTED),
            Primitive3d::Point(origin, Pen::MUTED, "0".into()),
            Primitive3d::Line(tip, foot, Pen::DASHED),
            Primitive3d::Arrow(origin, end, axis_pen, axis.label.clone()),
            vector.to_primitive(tip, Weight::Solid),
            Primitive3d::Line(origin, foot, component_pen),
            Primitive3d::Point(foot, component_pen, format_rounded_number(length)),
        ];
        if let Some(perpendicular) = (tip - foot).try_normalize(0.15 * vector_length) {
            let corner = build_right_angle(
                perpendicular * vector_length / 2.5,
                Point::x() * length.signum() * vector_length / 2.5,
            );
            let translate = |line: &Primitive3d| line.map_vertices(|point| point + foot);
            primitives.extend(corner.iter().map(translate));
        }
        let formula = (!is_unit(&axis)).then(|| {
            let divisor = Text::from("|").append(axis.render_label()).append("|");
            Text::from(": (")
                .append(product.to_notation(self.environment))
                .append(")/")
                .append(divisor)
        });
        let value = NumberStyle::Decimal.format_value(&product.evaluate(self.environment).ok()?);
        Some(Diagram {
            title: Text::from(product.to_notation(self.environment))
                .append(format!(" {} ", select_equals_sign(&value)))
                .append(value),
            caption: Text::from("Component of ")
                .append(vector.render_label())
                .append(" along ")
                .append(axis.render_label())
                .append(formula.unwrap_or_default())
                .append(describe_scale(angle, drawn_angle)),
            context: Vec::new(),
            space: DiagramSpace::Screen,
            primitives,
        })
    }
}

/// Moves `angle` away from the multiples of 90° unless it is one, so that both legs of the right
/// triangle that it spans are visible.
fn exaggerate_angle(angle: f64) -> f64 {
    let offset = angle - (angle / FRAC_PI_2).round() * FRAC_PI_2;
    if (1e-6..MIN_DRAWN_ANGLE).contains(&offset.abs()) {
        angle - offset + MIN_DRAWN_ANGLE.copysign(offset)
    } else {
        angle
    }
}
