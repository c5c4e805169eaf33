//! Renders the panels of a picture into the frame buffer.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::symbols::braille::BRAILLE;

use super::Ui;
use super::layout::{PANEL_MARGIN, count_rows};
use crate::render::scene::{Dot, Panel, Raster, Weight};
use crate::render::{Glyphs, Style, Text, Tone};

impl Ui {
    /// Renders `panel` in `area`: its border and title, its drawing, and its caption below that.
    pub(super) fn render_picture(&self, buffer: &mut Buffer, panel: Panel, area: Rect) {
        let Some(picture) = &self.view.picture else {
            return;
        };
        let mut content = area.inner(PANEL_MARGIN);
        if self.is_animated() {
            content.height -= 1;
            let timeline = Rect::new(content.x, content.bottom(), content.width, 1);
            self.render_timeline(buffer, timeline);
        }
        let layout = self.create_layout(content.width);
        let caption_rows = count_rows(&layout.wrap_text(&picture.render_caption(panel))).max(1);
        // The drawing has its own margin, so it also takes the padding.
        let canvas = Rect {
            height: content.height - caption_rows.min(content.height - 2),
            ..area.inner(Margin::new(1, 1))
        };
        let size = (canvas.width, canvas.height);
        let drawing = picture.render_panel(panel, size, self.viewpoint, self.animation_progress);
        self.render_side_border(buffer, area, &drawing.title);
        self.render_raster(buffer, &Raster::from_drawing(&drawing), canvas);
        let caption = layout.wrap_text(&drawing.caption);
        let height = count_rows(&caption).min(content.height);
        let caption_area = Rect::new(content.x, content.bottom() - height, content.width, height);
        self.render_lines(buffer, caption_area, &caption);
    }

    fn render_raster(&self, buffer: &mut Buffer, raster: &Raster, area: Rect) {
        let mut patterns = vec![0u8; area.area() as usize];
        for dot in &raster.dots {
            let (column, row) = (dot.x / 2, dot.y / 4);
            let Some(cell) = buffer.cell_mut((area.x + column, area.y + row)) else {
                continue;
            };
            let pattern =
                &mut patterns[usize::from(row) * usize::from(area.width) + usize::from(column)];
            let character = match self.theme.glyphs {
                Glyphs::Unicode => {
                    *pattern |= 1 << (dot.y % 4 * 2 + dot.x % 2);
                    BRAILLE[usize::from(*pattern)]
                }
                Glyphs::Ascii => match compute_ascii_priority(dot) {
                    Some(priority) if priority >= *pattern => {
                        *pattern = priority;
                        dot.ascii_char
                    }
                    _ => continue,
                },
            };
            cell.set_char(character)
                .set_fg(self.theme.get_color(dot.pen.0));
        }
        for label in &raster.labels {
            let style = Style {
                is_bold: label.pen.1 >= Weight::Solid && label.pen.0 != Tone::Muted,
                ..label.pen.0.into()
            };
            let (x, y) = (area.x + label.column, area.y + label.row);
            let row = Rect::new(x, y, area.right() - x, 1);
            self.render_text(buffer, row, &Text::with_style(&label.text, style));
        }
    }

    fn render_timeline(&self, buffer: &mut Buffer, area: Rect) {
        let length = area.width.saturating_sub(1);
        let elapsed_cells = (f64::from(length) * self.animation_progress).round();
        let elapsed_cells = num_traits::cast(elapsed_cells).unwrap_or(0);
        let draw_bar = |cells: u16| "─".repeat(cells.into());
        let elapsed = Text::with_style(draw_bar(elapsed_cells) + "●", Tone::Notice);
        let remaining = Text::with_style(draw_bar(length - elapsed_cells), Tone::Muted);
        self.render_text(buffer, area, &elapsed.append(remaining));
    }

    /// Renders `text` in the first row of `area`, without wrapping.
    fn render_text(&self, buffer: &mut Buffer, area: Rect, text: &Text) {
        let line = self.create_layout(area.width).layout_line(text);
        self.render_lines(buffer, area, &[line]);
    }
}

/// Returns the priority of `dot` in ASCII mode, where a cell shows only its highest-priority dot.
/// Returns `None` for two thirds of the faint dots, so that the ground grid does not obscure the
/// scene.
fn compute_ascii_priority(dot: &Dot) -> Option<u8> {
    let is_visible = dot.pen.1 > Weight::Dotted || dot.x % 6 < 2;
    let priority = ".-|/\\o*".find(dot.ascii_char).filter(|_| is_visible)?;
    priority.try_into().ok()
}
