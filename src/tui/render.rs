//! Renders a frame from the UI state, without modifying that state.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Block, Widget};

use super::Ui;
use super::layout::{MIN_TERMINAL_SIZE, PANEL_MARGIN, PanelContent};
use crate::render::{Focus, Layout, Line, Span, Text, Tone};

impl Ui {
    pub fn render_frame(&self, frame: &mut Frame) {
        let screen = frame.area();
        let buffer = frame.buffer_mut();
        if self.page.size != screen.as_size() {
            let notice = format!(
                "Too small: the tutor needs {}×{}. Ctrl-C quits.",
                MIN_TERMINAL_SIZE.width, MIN_TERMINAL_SIZE.height
            );
            let lines = self.create_layout(screen.width).wrap_text(&notice.into());
            return self.render_lines(buffer, screen, &lines);
        }
        let inner = screen.inner(Margin::new(1, 0));
        self.render_lines(buffer, inner, &self.page.header);
        if let Some(last_row) = inner.rows().next_back() {
            self.render_lines(buffer, last_row, &[self.render_footer(inner.width)]);
        }
        for (content, area) in &self.page.panels {
            match content {
                PanelContent::Lines { title, lines } => {
                    self.render_side_border(buffer, *area, title);
                    self.render_lines(buffer, area.inner(PANEL_MARGIN), lines);
                }
                PanelContent::Picture(panel) => self.render_picture(buffer, *panel, *area),
            }
        }
        if !self.page.text.area.is_empty() {
            self.render_text_panel(frame);
        }
    }

    fn render_text_panel(&self, frame: &mut Frame) {
        let text = &self.page.text;
        let rows_below = text.compute_max_scroll().saturating_sub(self.scroll);
        let scroll_labels = [
            (self.scroll > 0).then(|| "↑ more".into()),
            (rows_below > 0).then(|| format!("↓ {rows_below} more")),
        ];
        let mut block = self.create_block(&text.title, self.theme.get_focused_border_style());
        if text.has_rounded_operands {
            let note = Text::with_style("Results use unrounded values", Tone::Muted);
            block = block.title_bottom(self.render_border_label(note));
        }
        for label in scroll_labels.into_iter().flatten() {
            let label = self.render_border_label(Text::with_style(label, Tone::Notice));
            block = block.title_bottom(label.right_aligned());
        }
        frame.render_widget(block, text.area);
        let lines = text.lines.get(self.scroll..).unwrap_or_default();
        self.render_lines(frame.buffer_mut(), text.get_content_area(), lines);
        if let Some(position) = find_cursor_position(lines, text.get_content_area()) {
            frame.set_cursor_position(position);
        }
    }

    /// Renders the border of a panel that does not receive the keys.
    pub(super) fn render_side_border(&self, buffer: &mut Buffer, area: Rect, title: &Text) {
        let style = self.theme.convert_style(Tone::Muted.into());
        self.create_block(title, style).render(area, buffer);
    }

    /// Creates the border of a panel, with `title` unless that is empty.
    fn create_block(&self, title: &Text, style: Style) -> Block<'static> {
        let block = Block::bordered()
            .border_set(self.theme.get_border_set())
            .border_style(style);
        if title.0.is_empty() {
            block
        } else {
            block.title(self.render_border_label(title.clone()))
        }
    }

    fn render_border_label(&self, text: Text) -> ratatui::text::Line<'static> {
        let padded = Text::from(" ").append(text.into_bold()).append(" ");
        let spans = self.create_layout(0).layout_line(&padded).spans.into_iter();
        // The label is drawn over the border, whose dimming it must not inherit.
        let convert_span = |span: Span| {
            let style = Style::reset().patch(self.theme.convert_style(span.style));
            ratatui::text::Span::styled(span.text, style)
        };
        spans.map(convert_span).collect()
    }

    pub(super) fn create_layout(&self, width: u16) -> Layout {
        Layout::new(width.into(), self.theme.glyphs)
    }

    pub(super) fn render_lines(&self, buffer: &mut Buffer, area: Rect, lines: &[Line]) {
        for (row, line) in area.intersection(*buffer.area()).rows().zip(lines) {
            let mut x = row.x;
            for span in &line.spans {
                let style = self.theme.convert_style(span.style);
                let max_width = usize::from(row.right() - x);
                x = buffer.set_stringn(x, row.y, &span.text, max_width, style).0;
            }
        }
    }
}

fn find_cursor_position(lines: &[Line], area: Rect) -> Option<(u16, u16)> {
    area.rows().zip(lines).find_map(|(row, line)| {
        let mut spans = line.iter_span_columns();
        let (columns, _) = spans.find(|(_, span)| span.style.focus == Focus::Cursor)?;
        Some((row.x + u16::try_from(columns.start).ok()?, row.y))
    })
}
