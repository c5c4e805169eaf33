//! Rasterizes a drawing to dots, and positions labels to avoid the lines and each other.

use nalgebra::Rotation2;
use unicode_width::UnicodeWidthStr;

use super::drawing::{Drawing, Pen, Primitive2d, ScreenPoint, Weight, sample_line};
use crate::render::Tone;

/// The width and height of a terminal cell, in dots.
const CELL_SIZE: ScreenPoint = ScreenPoint::new(2.0, 4.0);
/// A wider face has room for a label inside it.
const MAX_SMALL_FACE_COLUMNS: i32 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Dot {
    pub x: u16,
    pub y: u16,
    pub pen: Pen,
    /// The ASCII fallback: the character closest to the line's slope, or a space to draw nothing.
    pub ascii_char: char,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub text: String,
    pub pen: Pen,
    pub column: u16,
    pub row: u16,
}

struct LabelRequest {
    text: String,
    pen: Pen,
    anchor: ScreenPoint,
    /// The preferred direction from `anchor` to the label.
    direction: ScreenPoint,
    /// The arrow's tail, if the label belongs to an arrow.
    tail: Option<ScreenPoint>,
}

pub struct Raster<'a> {
    drawing: &'a Drawing,
    /// In drawing order: the last dot in a cell determines the cell's color.
    pub dots: Vec<Dot>,
    pub labels: Vec<Label>,
    label_requests: Vec<LabelRequest>,
}

impl<'a> Raster<'a> {
    pub fn from_drawing(drawing: &'a Drawing) -> Self {
        let mut raster = Self {
            drawing,
            dots: Vec::new(),
            labels: Vec::new(),
            label_requests: Vec::new(),
        };
        for primitive in &drawing.primitives {
            match primitive {
                Primitive2d::Line(from, to, pen) => raster.draw_line(*from, *to, *pen),
                Primitive2d::Arrow(from, to, pen, label) => {
                    raster.draw_arrow(*from, *to, *pen, label);
                }
                Primitive2d::Point(position, pen, label) => {
                    raster.draw_point(*position, *pen, label);
                }
                Primitive2d::Face(corners, pen) => raster.draw_face(corners, *pen),
                Primitive2d::Text(position, text) => raster.draw_text(*position, text),
            }
        }
        raster.layout_labels();
        raster
    }

    fn draw_line(&mut self, from: ScreenPoint, to: ScreenPoint, pen: Pen) {
        let Some([from, to]) = self.drawing.clip_line(from, to) else {
            return;
        };
        let delta = to - from;
        let ascii_char = match delta.y.atan2(delta.x).to_degrees().rem_euclid(180.0) {
            _ if pen.1 <= Weight::Dashed => '.',
            30.0..70.0 => '\\',
            70.0..110.0 => '|',
            110.0..150.0 => '/',
            _ => '-',
        };
        let bold_offset = if delta.x.abs() > delta.y.abs() {
            ScreenPoint::y()
        } else {
            ScreenPoint::x()
        };
        for (step, point) in sample_line(from, to).enumerate() {
            match pen.1 {
                Weight::Dotted if step % 3 != 0 => {}
                Weight::Dashed if step % 4 > 1 => {}
                Weight::Bold => [point, point + bold_offset]
                    .into_iter()
                    .for_each(|point| self.draw_dot(point, pen, ascii_char)),
                _ => self.draw_dot(point, pen, ascii_char),
            }
        }
    }

    fn draw_face(&mut self, corners: &[ScreenPoint; 4], pen: Pen) {
        let edges = [0, 1, 2, 3].map(|corner| (corners[corner], corners[(corner + 1) % 4]));
        // Erase the dots inside the face, except adjacent faces' outlines, which share `pen`.
        self.dots.retain(|dot| {
            let sides = edges.map(|(from, to)| {
                (to - from).perp(&(ScreenPoint::new(dot.x.into(), dot.y.into()) - from))
            });
            dot.pen == pen
                || sides.iter().any(|side| *side > 0.0) && sides.iter().any(|side| *side < 0.0)
        });
        for (from, to) in edges {
            self.draw_line(from, to, pen);
        }
    }

    fn draw_arrow(&mut self, from: ScreenPoint, to: ScreenPoint, pen: Pen, label: &str) {
        self.draw_line(from, to, pen);
        let delta = to - from;
        let direction = delta.try_normalize(1e-9).unwrap_or_else(ScreenPoint::x);
        let head_length = (delta.norm() / 3.0).min(5.0);
        if pen.0 != Tone::Muted {
            let head_start_index = self.dots.len();
            for angle in [-0.5, 0.5] {
                let end = to - Rotation2::new(angle) * direction * head_length;
                self.draw_line(to, end, Pen(pen.0, Weight::Solid));
            }
            // ASCII has one character per cell, so the arrowhead is omitted and `*` marks the tip.
            for dot in &mut self.dots[head_start_index..] {
                dot.ascii_char = ' ';
            }
            self.draw_dot(to, pen, '*');
        }
        self.label_requests.push(LabelRequest {
            text: label.into(),
            pen,
            anchor: to,
            direction,
            tail: Some(from),
        });
    }

    fn draw_point(&mut self, position: ScreenPoint, pen: Pen, label: &str) {
        for (x, y) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
            self.draw_dot(position + ScreenPoint::new(x, y), pen, 'o');
        }
        self.label_requests.push(LabelRequest {
            text: label.into(),
            pen,
            anchor: position,
            direction: ScreenPoint::y(),
            tail: None,
        });
    }

    /// Requests a label for `text`, centered on `position`.
    fn draw_text(&mut self, position: ScreenPoint, text: &str) {
        let half_width = ScreenPoint::x() * f64::from(u16::try_from(text.width()).unwrap_or(0));
        self.label_requests.push(LabelRequest {
            text: text.into(),
            pen: Pen::MUTED,
            anchor: position - half_width,
            direction: ScreenPoint::x(),
            tail: None,
        });
    }

    fn draw_dot(&mut self, point: ScreenPoint, pen: Pen, ascii_char: char) {
        if self.drawing.contains(point)
            && let Some(dot) = point.add_scalar(0.5).try_cast::<u16>()
        {
            self.dots.push(Dot {
                x: dot.x,
                y: dot.y,
                pen,
                ascii_char,
            });
        }
    }

    /// Assigns each label, in descending weight, the nearby cells with the lowest overlap cost.
    fn layout_labels(&mut self) {
        let layer = |Pen(tone, weight)| (weight > Weight::Dashed, tone != Tone::Muted, weight);
        self.dots.sort_by_key(|dot| layer(dot.pen));
        let to_cell = |point: ScreenPoint| {
            let cell = point.component_div(&CELL_SIZE);
            cell.try_cast::<i32>().unwrap_or_default()
        };
        let [columns, rows] = to_cell(self.drawing.extent.add_scalar(1.0)).into();
        let cell_index =
            |column: i32, row: i32| usize::try_from(row * columns + column).unwrap_or(0);
        let mut costs = vec![0.0f64; cell_index(0, rows)];
        for dot in &self.dots {
            let cost = match dot.pen {
                Pen(_, Weight::Dotted) => 0.3,
                Pen(Tone::Muted, _) => 3.0,
                _ => 9.0,
            };
            costs[cell_index((dot.x / 2).into(), (dot.y / 4).into())] = cost;
        }
        // A label inside a small face, or against its edge, is hard to read.
        for primitive in &self.drawing.primitives {
            let Primitive2d::Face(corners, _) = primitive else {
                continue;
            };
            let cells = corners.map(to_cell);
            let low = cells.iter().fold(cells[0], |low, cell| low.inf(cell));
            let high = cells.iter().fold(cells[0], |high, cell| high.sup(cell));
            if high.x - low.x > MAX_SMALL_FACE_COLUMNS {
                continue;
            }
            for row in low.y.max(0)..=high.y.min(rows - 1) {
                for column in low.x.max(1) - 1..=high.x.min(columns - 2) + 1 {
                    costs[cell_index(column, row)] = 9.0;
                }
            }
        }
        let mut requests = std::mem::take(&mut self.label_requests);
        requests
            .retain(|request| self.drawing.contains(request.anchor) && !request.text.is_empty());
        let points: Vec<_> = requests
            .iter()
            .filter(|request| request.tail.is_none())
            .map(|request| request.anchor)
            .collect();
        for request in &mut requests {
            // If an arrow ends on a labeled point, label the arrow's midpoint instead.
            let is_at_tip = |point: &ScreenPoint| (point - request.anchor).norm() < 1.0;
            if let Some(tail) = request.tail.filter(|_| points.iter().any(is_at_tip)) {
                request.anchor = (tail + request.anchor) / 2.0;
                request.direction = ScreenPoint::new(request.direction.y, -request.direction.x);
            }
        }
        requests.sort_by_key(|request| std::cmp::Reverse(request.pen.1));
        for request in requests {
            let width =
                i32::try_from(request.text.width()).map_or(columns, |width| width.min(columns));
            let anchor_cell = to_cell(request.anchor);
            let compute_cost = |&(column, row): &(i32, i32)| {
                let nearest = anchor_cell.x.clamp(column, column + width - 1);
                let offset =
                    ScreenPoint::new(f64::from(nearest) * 2.0 + 0.5, f64::from(row) * 4.0 + 1.5)
                        - request.anchor;
                let overlap_cost: f64 = (column..column + width)
                    .map(|column| costs[cell_index(column, row)])
                    .sum();
                overlap_cost + (offset - request.direction * 4.0).norm() + offset.norm() / 2.0
            };
            let candidates = (anchor_cell.y - 3..=anchor_cell.y + 3).flat_map(|row| {
                (anchor_cell.x - width - 5..=anchor_cell.x + 6).map(move |column| (column, row))
            });
            let inside = candidates.filter(|&(column, row)| {
                (0..rows).contains(&row) && column >= 0 && column + width <= columns
            });
            let best = inside
                .map(|cell| (compute_cost(&cell), cell))
                .min_by(|p, q| p.0.total_cmp(&q.0));
            if let Some((_, (column, row))) = best.filter(|(cost, _)| cost.is_finite())
                && let (Ok(label_column), Ok(label_row)) = (column.try_into(), row.try_into())
            {
                // With one space between them, two labels would read as one formula.
                for occupied_column in (column - 2).max(0)..(column + width + 2).min(columns) {
                    costs[cell_index(occupied_column, row)] = f64::INFINITY;
                }
                self.labels.push(Label {
                    text: request.text,
                    pen: request.pen,
                    column: label_column,
                    row: label_row,
                });
            }
        }
    }
}
