//! The student's choice between decimals and exact values, which is stored with their progress.

use super::{Screen, Tutor};
use crate::math::NumberStyle;
use crate::progress::Progress;

/// The key in `Progress::camera`. The parentheses keep it distinct from every symbol name.
const NUMBER_STYLE_KEY: &str = "(numbers)";

pub fn read_number_style(progress: &Progress) -> NumberStyle {
    match progress.camera.get(NUMBER_STYLE_KEY) {
        Some(stored) if stored == NumberStyle::Exact.as_str() => NumberStyle::Exact,
        _ => NumberStyle::Decimal,
    }
}

impl Tutor {
    pub(super) fn get_number_style(&self) -> NumberStyle {
        read_number_style(&self.journal.progress)
    }

    pub(super) fn toggle_number_style(&mut self) {
        let style = self.get_number_style().to_opposite();
        self.store_camera([(NUMBER_STYLE_KEY.into(), style.as_str().into())].into());
        if let Screen::Lesson(screen) = &mut self.screen {
            screen.set_number_style(style);
        }
    }
}
