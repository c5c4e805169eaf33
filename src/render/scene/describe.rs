//! Describes a picture as text.

use super::{Picture, PictureMode, Point, TransformOrder, perspective};

impl Picture {
    /// Returns a one-sentence text alternative to the picture.
    pub fn describe_scene(&self) -> String {
        let mut clauses = Vec::new();
        if let Some(camera) = &self.camera {
            let gaze = describe_direction(camera.center - camera.eye);
            clauses.push(format!("the camera looks {gaze}"));
            match &self.mode {
                PictureMode::World { .. } => {}
                PictureMode::TransformOrder => clauses.extend(TransformOrder::ALL.map(|order| {
                    let title = order.to_title().to_lowercase();
                    format!("{title}: {}", order.describe_outcome(camera))
                })),
                PictureMode::Comparison(matrix) => {
                    let position = perspective::describe_center_position(camera, matrix);
                    clauses.push(format!("through your matrix, {position}"));
                }
            }
        }
        let (reference, name) = match &self.camera {
            Some(camera) => (camera.eye, "eye"),
            None => (Point::zeros(), "origin"),
        };
        if let PictureMode::World { .. } = self.mode {
            clauses.extend(self.items.iter().map(|item| {
                let direction = describe_direction(item.arrow.unwrap_or(item.position - reference));
                match item.arrow {
                    Some(_) => format!("{} points {direction}", item.label),
                    None => format!("{} lies {direction} from the {name}", item.label),
                }
            }));
        }
        format!("Picture: {}.", clauses.join("; "))
    }
}

fn describe_direction(vector: Point) -> String {
    let Some(unit) = vector.try_normalize(0.0) else {
        return "nowhere".into();
    };
    let mut axes: Vec<_> = (0..3).filter(|&axis| unit[axis].abs() >= 0.25).collect();
    axes.sort_by(|&p, &q| unit[q].abs().total_cmp(&unit[p].abs()));
    let format_axis = |&axis: &usize| {
        let sign = if unit[axis] < 0.0 { "−" } else { "+" };
        format!("{sign}{}", ["x", "y", "z"][axis])
    };
    let names: Vec<_> = axes.iter().map(format_axis).collect();
    match names.as_slice() {
        [only] if unit.amax() > 0.9999 => format!("along {only}"),
        [only] => format!("nearly along {only}"),
        _ => format!("towards {}", names.join(" and ")),
    }
}
