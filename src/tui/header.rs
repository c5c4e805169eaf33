//! Renders the header: the title, the progress and the position.

use crate::render::{Layout, Line, Text, Tone};
use crate::tutor::View;

/// Renders the title, the progress and the position on one row, or on more if they do not fit.
pub fn render_header(view: &View, layout: Layout) -> Vec<Line> {
    let (progress, position) = match &view.question_list {
        Some((list, position)) => (Some(list), position),
        None => (view.step_indicator.as_ref(), &view.position),
    };
    let position = layout.layout_line(&Text::with_style(position, Tone::Muted));
    let mut lines = layout.wrap_text(&view.title.clone().into_bold());
    let mut last = lines.pop().unwrap_or_default();
    let mut overflow = Vec::new();
    if let Some(progress) = progress {
        let line = layout.layout_line(progress);
        let used_width = last.width + line.width + position.width;
        match layout.width.saturating_sub(used_width) / 2 {
            0 => overflow = layout.wrap_text(progress),
            gap => last.append_at(last.width + gap.min(4), line),
        }
    }
    if last.width + position.width < layout.width {
        last.append_at(layout.width - position.width, position);
    } else {
        overflow.extend(position.hard_wrap(layout.width));
    }
    [lines, vec![last], overflow].concat()
}
