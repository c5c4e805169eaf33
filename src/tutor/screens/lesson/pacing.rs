//! Reveals a page's worked lines one at a time.

use super::LessonScreen;
use crate::math::NumberStyle;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pacing {
    /// Lines are never hidden, as in line mode.
    Disabled,
    Complete,
    /// `remaining_count` is stored because counting the lines evaluates all of them.
    Partial {
        shown_count: usize,
        remaining_count: usize,
    },
}

impl LessonScreen {
    pub(super) fn has_more_lines(&self) -> bool {
        matches!(
            self.pacing,
            Pacing::Partial {
                remaining_count: 1..,
                ..
            }
        )
    }

    /// Returns the number of revealed lines, or `None` if the page is not being paced.
    pub(super) fn get_revealed_count(&self) -> Option<usize> {
        match self.pacing {
            // Show all lines, because an answer may have expanded a masked line into several.
            Pacing::Partial {
                remaining_count: 0, ..
            } => Some(usize::MAX),
            Pacing::Partial { shown_count, .. } => Some(shown_count),
            Pacing::Disabled | Pacing::Complete => None,
        }
    }

    pub(super) fn hide_worked_lines(&mut self) {
        if self.pacing != Pacing::Disabled {
            self.set_revealed_count(0);
        }
    }

    /// Reveals `extra_count` more lines if the page is being paced.
    pub(super) fn reveal_lines(&mut self, extra_count: usize) {
        if let Pacing::Partial { shown_count, .. } = self.pacing {
            self.set_revealed_count(shown_count + extra_count);
        }
    }

    pub(super) fn reveal_all_lines(&mut self) {
        if self.pacing != Pacing::Disabled {
            self.pacing = Pacing::Complete;
        }
    }

    /// Also recounts the worked lines, because the exact route has different ones.
    pub fn set_number_style(&mut self, number_style: NumberStyle) {
        self.number_style = number_style;
        if self.has_more_lines() {
            self.reveal_lines(0);
        }
    }

    fn set_revealed_count(&mut self, shown_count: usize) {
        let remaining_count = self.count_worked_lines().saturating_sub(shown_count);
        self.pacing = Pacing::Partial {
            shown_count,
            remaining_count,
        };
    }
}
