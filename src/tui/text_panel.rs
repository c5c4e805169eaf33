//! The content of the text panel, which is the only panel that scrolls.

use std::ops::Range;

use ratatui::layout::Rect;

use super::layout::{PANEL_MARGIN, count_rows};
use crate::render::{Block, Layout, Line, Span, Text, Tone};
use crate::tutor::{SidePanel, View};

/// The rows below a text cursor that are kept in view, for the echo of the input.
const ECHO_ROWS: usize = 4;

#[derive(Default)]
pub struct TextPanel {
    pub title: Text,
    pub lines: Vec<Line>,
    /// Whether a worked line shows rounded operands, from which its result does not quite follow.
    pub has_rounded_operands: bool,
    /// Includes the borders.
    pub area: Rect,
    /// The index in `lines` after the page's text and worked lines.
    pub page_end: usize,
    /// The range of `lines` from the question to the end of the input.
    pub question_rows: Range<usize>,
    pub feedback_rows: Range<usize>,
}

impl TextPanel {
    pub fn from_blocks(blocks: &[Block], layout: Layout) -> Self {
        let mut panel = Self::default();
        let blocks = panel.take_title(blocks, layout);
        panel.append_blocks(blocks, layout);
        panel
    }

    /// Lays out the text of `view`, followed by the `appended` panels that have no room beside it.
    pub fn from_view(view: &View, appended: &[&SidePanel], layout: Layout) -> Self {
        // A page without a heading that fits takes the title of its screen.
        let mut panel = Self {
            title: view.title.clone(),
            ..Self::default()
        };
        let page = panel.take_title(&view.page, layout);
        panel.append_blocks(&view.notice, layout);
        panel.page_end = panel.append_blocks(page, layout).end;
        let question_start = panel.append_blocks(&view.question, layout).start;
        panel.append_blocks(&view.editor, layout);
        panel.question_rows = question_start..panel.append_blocks(&view.input, layout).end;
        let feedback_start = panel.append_blocks(&view.feedback, layout).start;
        let steps_prompt = view.steps_prompt.map(|purpose| {
            let prompt = format!("Press ! {purpose}.");
            Block::Paragraph(Text::with_style(prompt, Tone::Notice.to_bold()))
        });
        let feedback_end = panel.append_blocks(steps_prompt.as_slice(), layout).end;
        panel.feedback_rows = feedback_start..feedback_end;
        for side_panel in appended {
            panel.append_blocks(&[Block::Heading(side_panel.title.clone())], layout);
            panel.lines.extend(layout.layout_blocks(&side_panel.blocks));
        }
        panel.append_blocks(&view.appendix, layout);
        panel
    }

    /// Makes a leading heading of `blocks` the title if it fits, and returns the other blocks.
    fn take_title<'a>(&mut self, blocks: &'a [Block], layout: Layout) -> &'a [Block] {
        match blocks {
            [Block::Heading(title), rest @ ..] if layout.measure_text(title) <= layout.width => {
                self.title = title.clone();
                rest
            }
            _ => blocks,
        }
    }

    /// Appends `blocks` after a blank line, and returns their range in `lines`.
    fn append_blocks(&mut self, blocks: &[Block], layout: Layout) -> Range<usize> {
        if !blocks.is_empty() && !self.lines.is_empty() {
            self.lines.push(Line::default());
        }
        self.has_rounded_operands |= blocks.iter().any(Block::has_rounded_operands);
        let start = self.lines.len();
        self.lines.extend(layout.layout_blocks(blocks));
        start..self.lines.len()
    }

    /// Returns the height, including the borders, at which the panel does not scroll.
    pub fn measure_height(&self) -> u16 {
        count_rows(&self.lines) + 2 * PANEL_MARGIN.vertical
    }

    pub fn get_content_area(&self) -> Rect {
        self.area.inner(PANEL_MARGIN)
    }

    pub fn count_visible_rows(&self) -> usize {
        self.get_content_area().height.into()
    }

    pub fn compute_max_scroll(&self) -> usize {
        self.lines.len().saturating_sub(self.count_visible_rows())
    }

    /// Returns the rows of the selection and the cursor, plus the echo rows below an input.
    pub fn find_focused_rows(&self) -> Option<Range<usize>> {
        let has_focus = |line: &Line| line.spans.iter().any(Span::has_focus);
        let first = self.lines.iter().position(has_focus)?;
        let end = self.lines.iter().rposition(has_focus)? + 1;
        Some(first..self.question_rows.end.clamp(end, end + ECHO_ROWS))
    }
}
