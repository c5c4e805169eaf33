//! Maps mouse events to intents: a drag orbits, the wheel scrolls or zooms, and a click selects.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::Ui;
use super::keys::Intent;
use super::layout::PanelContent;
use crate::render::ClickTarget;
use crate::render::scene::Panel;
use crate::tutor::Command;

/// Orbit steps per dragged column and per dragged row; one key press is one step.
const DRAG_SENSITIVITY: (f64, f64) = (0.2, 0.5);
const WHEEL_ROWS: isize = 3;

impl Ui {
    pub(super) fn translate_mouse_event(&mut self, event: MouseEvent) -> Vec<Intent> {
        let position = Position::new(event.column, event.row);
        let can_orbit = |content: &PanelContent| match content {
            PanelContent::Lines { .. } => false,
            PanelContent::Picture(panel) => !matches!(panel, Panel::CameraView(..)),
        };
        let mut panels = self.page.panels.iter();
        let is_over_orbit_panel =
            panels.any(|(content, area)| area.contains(position) && can_orbit(content));
        match event.kind {
            MouseEventKind::ScrollUp if is_over_orbit_panel => vec![Intent::Zoom(0.5)],
            MouseEventKind::ScrollDown if is_over_orbit_panel => vec![Intent::Zoom(-0.5)],
            MouseEventKind::ScrollUp => vec![Intent::Scroll(-WHEEL_ROWS)],
            MouseEventKind::ScrollDown => vec![Intent::Scroll(WHEEL_ROWS)],
            MouseEventKind::Down(MouseButton::Left) => {
                self.drag_position = is_over_orbit_panel.then_some(position);
                self.find_click_target(position)
                    .map_or_default(translate_click)
            }
            MouseEventKind::Drag(MouseButton::Left) if let Some(from) = self.drag_position => {
                self.drag_position = Some(position);
                let compute_delta = |from: u16, to: u16| f64::from(to) - f64::from(from);
                vec![
                    Intent::Turn(-DRAG_SENSITIVITY.0 * compute_delta(from.x, position.x)),
                    Intent::Tilt(DRAG_SENSITIVITY.1 * compute_delta(from.y, position.y)),
                ]
            }
            _ => Vec::new(),
        }
    }

    fn find_click_target(&self, position: Position) -> Option<ClickTarget> {
        let area = self.page.text.get_content_area();
        if !area.contains(position) {
            return None;
        }
        let line_index = usize::from(position.y - area.y) + self.scroll;
        let mut spans = self.page.text.lines.get(line_index)?.iter_span_columns();
        let (_, span) = spans.find(|(columns, _)| columns.end > (position.x - area.x).into())?;
        span.style.click_target
    }
}

fn translate_click(target: ClickTarget) -> Vec<Intent> {
    let commands = match target {
        ClickTarget::Entry(index) => vec![Command::Select(index.into()), Command::Enter],
        ClickTarget::Option(index) => vec![Command::Select(index.into())],
        ClickTarget::Cell(index) => vec![Command::FocusCell(index.into())],
    };
    commands.into_iter().map(Intent::Tutor).collect()
}
