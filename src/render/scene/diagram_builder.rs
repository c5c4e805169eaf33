//! Builds the diagram that explains a definition, selected by its formula's outermost operation: a
//! normalization, a cross product, a rotation of the axes, or a dot product as a projection.

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};

use super::diagram::{Diagram, DiagramSpace};
use super::geometry::{self, Primitive3d, build_plane, build_polyline, build_right_angle};
use super::{FloatCamera, Pen, Point, Weight};
use crate::derivation::{Environment, VectorStyle};
use crate::expr::{Expr, LabelProvider, Operation, Scope, SymbolId};
use crate::math::{Scalar, Shape};
use crate::render::{Join, Text, Tone};

const MAX_DRAWN_LENGTH: f64 = 3.0;

/// A nonzero 3D vector with its label and color.
#[derive(Clone)]
pub(super) struct Arrow {
    expr: Expr,
    pub label: String,
    pub tone: Tone,
    pub tip: Point,
}

impl Arrow {
    pub fn to_unit_vector(&self) -> Point {
        self.tip.normalize()
    }

    pub fn to_primitive(&self, tip: Point, weight: Weight) -> Primitive3d {
        let pen = Pen::with_emphasis(self.tone, weight);
        Primitive3d::Arrow(Point::zeros(), tip, pen, self.label.clone())
    }

    fn to_unit_primitive(&self, weight: Weight) -> Primitive3d {
        self.to_primitive(self.to_unit_vector(), weight)
    }

    pub fn render_label(&self) -> Text {
        Text::with_style(&self.label, self.tone.to_bold())
    }
}

pub struct DiagramBuilder<'a> {
    pub environment: &'a Environment,
    pub camera: Option<FloatCamera>,
}

impl DiagramBuilder<'_> {
    pub fn build_diagrams(&self, symbol: SymbolId) -> Vec<Diagram> {
        let formula = strip_negation(self.expand_symbol(&Expr::from_symbol(symbol)));
        let Some(entries) = formula.match_operands(Operation::Tuple) else {
            return Vec::from_iter(self.build_diagram(symbol, &formula));
        };
        let entries = entries.into_iter().map(strip_negation);
        Vec::from_iter(entries.filter_map(|entry| self.build_dot_diagram(&entry)))
    }

    fn build_diagram(&self, symbol: SymbolId, formula: &Expr) -> Option<Diagram> {
        let (operation, operands) = formula.as_operation()?;
        let result = || self.build_arrow(&Expr::from_symbol(symbol));
        match operation {
            Operation::Normalize => self.build_normalize_diagram(&operands[0], &result()?),
            Operation::Divide if operands[1].match_operands(Operation::Norm).is_some() => {
                self.build_normalize_diagram(&strip_negation(operands[0].clone()), &result()?)
            }
            Operation::Cross => self.build_cross_diagram(formula, &result()?),
            Operation::Rows | Operation::Columns => self.build_rotation_diagram(symbol, &operands),
            _ => self.build_dot_diagram(formula),
        }
    }

    /// Returns the formula of `expr` if it is a symbol that has one, and otherwise `expr`.
    fn expand_symbol(&self, expr: &Expr) -> Expr {
        expr.as_symbol()
            .and_then(|symbol| self.environment.get_formula(symbol))
            .unwrap_or(expr)
            .clone()
    }

    /// Returns `None` unless `expr` evaluates to a nonzero 3D vector.
    fn build_arrow(&self, expr: &Expr) -> Option<Arrow> {
        let value = expr.evaluate(self.environment).ok()?;
        let symbol = strip_negation(expr.clone()).as_symbol();
        let axis = symbol.and_then(|symbol| self.environment.get_definition(symbol).axis);
        // Label an alias with its target (`up` for `b`), the symbol that the student entered.
        let alias = Some(self.expand_symbol(expr)).filter(|formula| formula.as_symbol().is_some());
        let label = alias.as_ref().unwrap_or(expr).to_notation(self.environment);
        (value.shape() == Shape::Vector3 && value.to_vector3().norm() > 0.0).then(|| Arrow {
            expr: expr.clone(),
            label: label.to_string(),
            tone: axis.into(),
            tip: value.to_vector3(),
        })
    }

    /// Returns the two vectors whose cross product is a positive multiple of `expr`.
    fn find_cross_operands(&self, expr: &Expr) -> Option<[Arrow; 2]> {
        let mut formula = self.expand_symbol(expr);
        if let Some(operands) = formula.match_operands(Operation::Normalize) {
            formula = self.expand_symbol(&operands[0]);
        }
        let operands = formula.match_operands(Operation::Cross)?;
        self.build_arrows(&operands)
    }

    /// Returns `None` unless `exprs` are `N` nonzero 3D vectors.
    pub(super) fn build_arrows<const N: usize>(&self, exprs: &[Expr]) -> Option<[Arrow; N]> {
        let arrows: Option<Vec<_>> = exprs.iter().map(|expr| self.build_arrow(expr)).collect();
        arrows?.try_into().ok()
    }

    /// Builds the gaze arrow if `subject` is a symbol of the derivation.
    fn build_gaze_arrow(&self, subject: &Arrow) -> Option<Primitive3d> {
        self.environment.symbol_table()[subject.expr.as_symbol()?].step?;
        self.camera.as_ref().map(geometry::build_gaze_arrow)
    }

    fn build_normalize_diagram(&self, operand: &Expr, unit: &Arrow) -> Option<Diagram> {
        if self.find_cross_operands(operand).is_some() {
            return self.build_cross_diagram(operand, unit);
        }
        let operand = self.build_arrow(operand)?;
        let length = operand.tip.norm();
        // A long operand is shortened, so that the unit vector stays visible beside it.
        let drawn_length = length.clamp(0.25, MAX_DRAWN_LENGTH);
        let mut primitives = vec![
            operand.to_primitive(operand.to_unit_vector() * drawn_length, Weight::Solid),
            unit.to_primitive(unit.tip, Weight::Bold),
        ];
        let symbol_table = self.environment.symbol_table();
        if let Some(symbol) = operand.expr.as_symbol()
            && let Some(VectorStyle::Direction { from, .. }) = symbol_table[symbol].vector_style
            && let Some(tail) = from
        {
            let label = symbol_table[tail].label.clone();
            primitives.push(Primitive3d::Point(Point::zeros(), Pen::PLAIN, label));
        }
        let exact_length = operand.expr.evaluate(self.environment).ok()?.norm();
        let length_text = format_rounded_number(exact_length.to_f64());
        let scale_note = describe_scale(length, drawn_length);
        Some(Diagram {
            title: Text::from("Normalizing ").append(operand.render_label()),
            caption: operand
                .render_label()
                .append(format!(" has length {length_text} and "))
                .append(unit.render_label())
                .append(format!(" has length 1{scale_note}.")),
            primitives,
            context: Vec::new(),
            space: DiagramSpace::WorldWithGizmo,
        })
    }

    fn build_cross_diagram(&self, formula: &Expr, product: &Arrow) -> Option<Diagram> {
        let [first, second] = self.find_cross_operands(formula)?;
        // Detects a double cross product such as w × (up × w), which lies in the plane of w and up.
        let find_double_cross = |shared: &Arrow, normal: &Arrow| {
            let oblique = match self.find_cross_operands(&normal.expr)? {
                [one, other] | [other, one] if one.expr == shared.expr => other,
                _ => return None,
            };
            Some([shared.clone(), normal.clone(), oblique])
        };
        let double_cross =
            find_double_cross(&first, &second).or_else(|| find_double_cross(&second, &first));
        let direction = product.to_unit_vector();
        let mut primitives = Vec::new();
        let (title, caption) = if let Some([shared, normal, oblique]) = double_cross {
            let [along, across] = [&oblique, &shared].map(Arrow::to_unit_vector);
            let tip = along * 1.15;
            primitives.extend(build_plane(along, &[across, direction, tip]));
            primitives.extend(build_right_angle(direction, across));
            primitives.extend([
                Primitive3d::Line(tip, direction * tip.dot(&direction), Pen::DASHED),
                oblique.to_primitive(tip, Weight::Solid),
                shared.to_unit_primitive(Weight::Solid),
                normal.to_unit_primitive(Weight::Solid),
            ]);
            let angle = oblique.tip.angle(&product.tip).to_degrees();
            let caption = oblique
                .render_label()
                .append(format!(" is {angle:.0}° from "))
                .append(product.render_label())
                .append(".");
            (render_normal_title(product, &shared, &normal), caption)
        } else {
            let [along, across] = [&first, &second].map(Arrow::to_unit_vector);
            primitives.extend(build_plane(along, &[across, along]));
            for factor in [&first, &second] {
                primitives.extend(build_right_angle(direction, factor.to_unit_vector()));
                primitives.push(factor.to_unit_primitive(Weight::Solid));
            }
            let title = render_normal_title(product, &first, &second);
            (title, "Both angles are 90°.".into())
        };
        primitives.push(product.to_unit_primitive(Weight::Bold));
        Some(Diagram {
            title,
            caption,
            primitives,
            context: Vec::from_iter(self.build_gaze_arrow(product)),
            space: DiagramSpace::WorldWithGizmo,
        })
    }

    /// Draws how the matrix with rows `axes` maps them onto x, y and z; `None` unless it rotates.
    fn build_rotation_diagram(&self, symbol: SymbolId, axes: &[Expr]) -> Option<Diagram> {
        let axes: [Arrow; 3] = self.build_arrows(axes)?;
        let rows = Matrix3::from_columns(&axes.each_ref().map(|axis| axis.tip)).transpose();
        let roles = self.environment.get_roles();
        let is_symbol_value = roles.is_some_and(|roles| roles.rotation == symbol)
            || self.environment.get_value(symbol).ok()?.to_matrix3() == rows;
        let is_rotation = (rows * rows.transpose()).is_identity(1e-9) && rows.determinant() > 0.0;
        if !is_symbol_value || !is_rotation {
            return None;
        }
        let rotation =
            UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(rows));
        let mut primitives = geometry::build_world_axes(1.35, Weight::Solid);
        for axis in &axes {
            let interpolate_tip = |step: u8| {
                Rotation3::new(rotation.scaled_axis() * f64::from(step) / 8.0) * axis.tip
            };
            let pen = Pen(axis.tone, Weight::Dashed);
            let arc: Vec<_> = (0..7).map(interpolate_tip).collect();
            primitives.extend(build_polyline(&arc, pen));
            primitives.extend([
                Primitive3d::Arrow(interpolate_tip(6), interpolate_tip(8), pen, String::new()),
                axis.to_primitive(axis.tip, Weight::Solid),
            ]);
        }
        let [u, v, w] = axes.each_ref().map(Arrow::render_label);
        let mappings = [u.append(" to x"), v.append(" to y"), w.append(" to z")];
        Some(Diagram {
            title: Text::from(self.environment.render_label(symbol)).append(" rotates the axes"),
            caption: mappings.into_iter().join_with(", "),
            context: Vec::new(),
            space: DiagramSpace::WorldWithAxes,
            primitives,
        })
    }
}

pub(super) fn describe_scale(actual: f64, drawn: f64) -> &'static str {
    if (actual - drawn).abs() > 1e-9 {
        " (not to scale)"
    } else {
        ""
    }
}

fn render_normal_title(product: &Arrow, first: &Arrow, second: &Arrow) -> Text {
    product
        .render_label()
        .append(" is normal to ")
        .append(first.render_label())
        .append(" and ")
        .append(second.render_label())
}

fn strip_negation(expr: Expr) -> Expr {
    expr.match_operands(Operation::Negate)
        .and_then(|mut operands| operands.pop())
        .unwrap_or(expr)
}

pub(super) fn format_rounded_number(number: f64) -> String {
    let text = format!("{:.2}", (number * 100.0).round() / 100.0 + 0.0);
    text.trim_end_matches('0')
        .trim_end_matches('.')
        .replace('-', "−")
}
