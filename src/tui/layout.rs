//! Divides the terminal into the header, the text panel, the other panels and the footer.

use ratatui::layout::{self, Constraint, Margin, Rect, Size};

use super::header::render_header;
use super::text_panel::TextPanel;
use crate::render::scene::{Panel, Picture, PictureMode};
use crate::render::{Block, Glyphs, Layout, Line, Text, ValueRow};
use crate::tutor::{ExpectedInput, PanelOverflow, SidePanel, View};

pub const MIN_TERMINAL_SIZE: Size = Size::new(40, 12);
/// In a smaller terminal, the panels that do not fit are shown only in the enlarged layout.
const MIN_SIDE_BY_SIDE_SIZE: Size = Size::new(80, 24);
/// The space between the edge of a panel and its content: the border, and one column of padding.
pub const PANEL_MARGIN: Margin = Margin::new(2, 1);
/// The widths of the text panel and the side column at 80 columns. They share any further width.
const MIN_COLUMN_WIDTHS: (u16, u16) = (49, 31);
/// The side column narrows to this width for text that does not fit otherwise.
const MIN_SIDE_COLUMNS: u16 = 26;
/// Limits the width of the text beside other panels, for readability.
const MAX_TEXT_PANEL_COLUMNS: u16 = 84;
/// From this terminal height on, the text panel is only as tall as its content. In a shorter
/// terminal the remaining rows are too few for a second picture once feedback is added.
const MIN_TALL_TERMINAL_ROWS: u16 = 31;
/// The text panel grows by this many rows at a time, so that not every new line moves a picture.
const TEXT_PANEL_ROW_STEP: u16 = 3;
/// The text panel's least height limit when the values are below it.
const MIN_TEXT_PANEL_ROWS: u16 = 8;
const MIN_PICTURE_SIZE: Size = Size::new(24, 8);
/// The height of a picture that is shown beside another one or in unused space.
const FULL_PICTURE_ROWS: u16 = 11;

pub enum PanelContent {
    Lines { title: Text, lines: Vec<Line> },
    Picture(Panel),
}

#[derive(Default)]
pub struct PageLayout {
    /// The terminal size that this layout is for; zero if the terminal is too small.
    pub size: Size,
    pub header: Vec<Line>,
    /// Its area is empty while the picture is enlarged.
    pub text: TextPanel,
    /// The panels that do not scroll, with their areas including the borders.
    pub panels: Vec<(PanelContent, Rect)>,
}

/// The content of the area between the header and the footer.
#[derive(Clone, Copy)]
pub enum Body<'a> {
    View,
    Picture,
    Blocks(&'a [Block]),
}

impl PageLayout {
    pub fn new(view: &View, body: Body, size: Size, glyphs: Glyphs) -> Self {
        if size.width < MIN_TERMINAL_SIZE.width || size.height < MIN_TERMINAL_SIZE.height {
            return Self::default();
        }
        let mut header = render_header(view, Layout::new(usize::from(size.width - 2), glyphs));
        header.truncate(usize::from(size.height / 4));
        // The last row is the footer.
        let mut area = Rect::new(0, 0, size.width, size.height - 1);
        take_top(&mut area, count_rows(&header));
        let page = Self {
            size,
            header,
            ..Self::default()
        };
        let mut builder = LayoutBuilder { view, glyphs, page };
        match body {
            Body::Blocks(blocks) => builder.layout_blocks(blocks, area),
            Body::Picture => builder.layout_enlarged(area),
            Body::View => builder.layout_view(area),
        }
        builder.page
    }

    pub fn has_picture(&self) -> bool {
        let mut panels = self.panels.iter();
        panels.any(|(content, _)| matches!(content, PanelContent::Picture(_)))
    }
}

type LayoutValueRows = fn(Layout, &[ValueRow]) -> Vec<Line>;

struct LayoutBuilder<'a> {
    view: &'a View,
    glyphs: Glyphs,
    page: PageLayout,
}

impl<'a> LayoutBuilder<'a> {
    fn layout_blocks(&mut self, blocks: &[Block], mut area: Rect) {
        self.page.text = TextPanel::from_blocks(blocks, self.create_layout(area));
        if self.is_tall() {
            area.height = area.height.min(self.page.text.measure_height());
        }
        self.page.text.area = area;
    }

    fn layout_view(&mut self, area: Rect) {
        let size = self.page.size;
        let has_room = size.width >= MIN_SIDE_BY_SIDE_SIZE.width
            && size.height >= MIN_SIDE_BY_SIDE_SIZE.height;
        match self.get_picture().filter(|_| has_room) {
            Some(picture) if picture.mode == PictureMode::TransformOrder => {
                self.layout_stacked(area, FULL_PICTURE_ROWS);
            }
            Some(picture) if let Some([text_area, side_area]) = self.split_columns(area) => {
                self.layout_columns(picture, text_area, side_area);
            }
            _ => self.layout_stacked(area, 0),
        }
    }

    /// Returns the picture, unless it is optional and the terminal has no spare room.
    fn get_picture(&self) -> Option<&'a Picture> {
        let picture = self.view.picture.as_ref();
        picture.filter(|picture| self.is_tall() || !picture.is_optional)
    }

    fn is_tall(&self) -> bool {
        self.page.size.height >= MIN_TALL_TERMINAL_ROWS
    }

    /// Returns the height of the text panel where it is sized by its content.
    fn measure_text_rows(&self) -> u16 {
        let content_rows = self.page.text.measure_height();
        content_rows.next_multiple_of(TEXT_PANEL_ROW_STEP)
    }

    /// Splits `area` into the text and the side column. The side column widens to fit the table of
    /// values, and the text to fit a matrix or code. Returns `None` if the widened text would
    /// leave the side column too narrow.
    fn split_columns(&self, area: Rect) -> Option<[Rect; 2]> {
        let (view, layout) = (self.view, self.create_layout(area));
        let add_margins = |width| to_cells(width) + 2 * PANEL_MARGIN.horizontal;
        let table_width = add_margins(layout.measure_value_table(&view.values.rows));
        let page = view.page.iter().chain(&view.unrevealed);
        let others = [&view.question, &view.appendix, &view.notice];
        let blocks = page.chain(others.into_iter().flatten());
        let block_widths = blocks.map(|block| layout.measure_min_width(block));
        let min_text_width = add_margins(block_widths.max().unwrap_or(0));
        let (text_width, side_width) = MIN_COLUMN_WIDTHS;
        let side_width = (side_width + area.width.saturating_sub(text_width + side_width) / 2)
            .max(table_width.min(area.width / 20 * 9))
            .max(area.width.saturating_sub(MAX_TEXT_PANEL_COLUMNS));
        let max_side_width = area.width.saturating_sub(min_text_width);
        if max_side_width < side_width.min(table_width.max(MIN_SIDE_COLUMNS)) {
            return None;
        }
        let side = Constraint::Length(side_width.min(max_side_width));
        Some(layout::Layout::horizontal([Constraint::Fill(1), side]).areas(area))
    }

    /// Puts the text on the left, and the picture above the values on the right. In a tall terminal,
    /// the rows that the text does not need go to a second picture.
    fn layout_columns(&mut self, picture: &Picture, mut text_area: Rect, mut side_area: Rect) {
        let mut appended = Vec::new();
        for panel in self.iter_side_panels(PanelOverflow::AppendToText) {
            let content = self.render_side_panel(panel, side_area);
            if measure_height(&content) <= side_area.height {
                let area = take_top(&mut side_area, measure_height(&content));
                self.page.panels.push((content, area));
            } else {
                appended.push(panel);
            }
        }
        self.page.text = TextPanel::from_view(self.view, &appended, self.create_layout(text_area));
        let (main_panels, other_panels) = picture.select_panels();
        let spare_rows = text_area.height.saturating_sub(self.measure_text_rows());
        if self.is_tall() && spare_rows >= FULL_PICTURE_ROWS {
            // The camera's image could show the answer that is being typed.
            let is_answering = matches!(self.view.expected_input, ExpectedInput::Value(_));
            let is_allowed =
                |panel: &&Panel| !is_answering || !matches!(panel, Panel::CameraView(..));
            let panel = match other_panels.iter().find(is_allowed) {
                Some(panel) => *panel,
                None if main_panels.contains(&Panel::World) => Panel::Overhead,
                None => Panel::World,
            };
            self.add_pictures(&[panel], &[take_bottom(&mut text_area, spare_rows)]);
        }
        self.page.text.area = text_area;
        if let Some(values) = self.render_values(side_area, Layout::layout_value_table) {
            let area = take_bottom(&mut side_area, measure_height(&values));
            self.page.panels.push((values, area));
        }
        for panel in self.iter_side_panels(PanelOverflow::Omit) {
            let content = self.render_side_panel(panel, side_area);
            let rows = measure_height(&content);
            let unwrapped = self.render_side_panel(panel, self.page.size.into());
            if rows <= measure_height(&unwrapped) && side_area.height >= rows + FULL_PICTURE_ROWS {
                let area = take_bottom(&mut side_area, rows);
                self.page.panels.push((content, area));
            }
        }
        self.add_picture_column(picture, &main_panels, side_area);
    }

    /// Puts the text at full width, with the values and then the pictures below it. The pictures
    /// get the rows that the text does not need, and at least `picture_rows`.
    fn layout_stacked(&mut self, mut area: Rect, picture_rows: u16) {
        let appended: Vec<_> = self.iter_side_panels(PanelOverflow::AppendToText).collect();
        self.page.text = TextPanel::from_view(self.view, &appended, self.create_layout(area));
        let available_rows = area.height.saturating_sub(picture_rows);
        let values = self
            .render_values(area, Layout::layout_value_list)
            .filter(|_| self.is_tall() || !self.view.are_values_optional)
            .filter(|values| measure_height(values) + MIN_TEXT_PANEL_ROWS <= available_rows);
        let values_rows = values.as_ref().map_or(0, measure_height);
        let max_rows = available_rows - values_rows;
        let rows_above_picture =
            (area.height - values_rows).saturating_sub(picture_rows.max(MIN_PICTURE_SIZE.height));
        let pictures = self.get_picture().map(list_enlarged_panels);
        let pictures = pictures
            .filter(|_| picture_rows > 0 || self.page.text.measure_height() <= rows_above_picture);
        let text_rows = match pictures {
            Some(_) => self.measure_text_rows().min(rows_above_picture),
            None if self.is_tall() => self.measure_text_rows().min(max_rows),
            None => max_rows,
        };
        self.page.text.area = take_top(&mut area, text_rows);
        let values = values.map(|values| (values, take_top(&mut area, values_rows)));
        self.page.panels.extend(values);
        self.add_picture_row(&pictures.unwrap_or_default(), area);
    }

    /// Fills `area` with the pictures, above the values.
    fn layout_enlarged(&mut self, mut area: Rect) {
        let values = self.render_values(area, Layout::layout_value_list);
        let Some(picture) = &self.view.picture else {
            return self.page.panels.extend(values.map(|values| (values, area)));
        };
        if let Some(values) = values
            && measure_height(&values) + MIN_PICTURE_SIZE.height <= area.height
        {
            let values_area = take_bottom(&mut area, measure_height(&values));
            self.page.panels.push((values, values_area));
        }
        self.add_picture_row(&list_enlarged_panels(picture), area);
    }

    /// Stacks `panels` in `area` if all fit, and otherwise shows only the current one.
    fn add_picture_column(&mut self, picture: &Picture, panels: &[Panel], area: Rect) {
        let min_rows = match picture.mode {
            PictureMode::Comparison(_) => MIN_PICTURE_SIZE.height,
            _ => FULL_PICTURE_ROWS,
        };
        let shown = match picture.mode {
            _ if usize::from(area.height / min_rows) >= panels.len() => panels,
            PictureMode::Comparison(_) => &panels[..1],
            _ => &panels[panels.len() - 1..],
        };
        let rows = layout::Layout::vertical(shown.iter().map(|_| Constraint::Fill(1)));
        self.add_pictures(shown, &rows.split(area));
    }

    /// Puts as many of `panels` side by side in `area` as fit.
    fn add_picture_row(&mut self, panels: &[Panel], area: Rect) {
        let count = usize::from(area.width / MIN_PICTURE_SIZE.width).min(panels.len());
        let columns = layout::Layout::horizontal(vec![Constraint::Fill(1); count]);
        self.add_pictures(panels, &columns.split(area));
    }

    fn add_pictures(&mut self, panels: &[Panel], areas: &[Rect]) {
        let placed = std::iter::zip(panels, areas)
            .filter(|(_, area)| area.height >= MIN_PICTURE_SIZE.height)
            .map(|(panel, area)| (PanelContent::Picture(*panel), *area));
        self.page.panels.extend(placed);
    }

    fn render_values(&self, area: Rect, layout_rows: LayoutValueRows) -> Option<PanelContent> {
        let title = self.view.values.title.into();
        let lines = layout_rows(self.create_layout(area), &self.view.values.rows);
        (!lines.is_empty()).then_some(PanelContent::Lines { title, lines })
    }

    fn render_side_panel(&self, panel: &SidePanel, area: Rect) -> PanelContent {
        PanelContent::Lines {
            title: panel.title.clone(),
            lines: self.create_layout(area).layout_blocks(&panel.blocks),
        }
    }

    /// Returns the text layout for the content of the panel in `area`.
    fn create_layout(&self, area: Rect) -> Layout {
        let width = area.width.saturating_sub(2 * PANEL_MARGIN.horizontal);
        Layout {
            indent: 0,
            ..Layout::new(width.max(1).into(), self.glyphs)
        }
    }

    fn iter_side_panels(
        &self,
        overflow: PanelOverflow,
    ) -> impl Iterator<Item = &'a SidePanel> + use<'a> {
        let panels = self.view.side_panels.iter();
        panels.filter(move |panel| panel.overflow == overflow)
    }
}

/// Lists the main panels of `picture`, and a second one if it has only one.
fn list_enlarged_panels(picture: &Picture) -> Vec<Panel> {
    let (mut panels, others) = picture.select_panels();
    panels.extend(others.into_iter().take(2usize.saturating_sub(panels.len())));
    panels
}

fn to_cells(count: usize) -> u16 {
    // Half of the range leaves room to add margins without overflow.
    count.try_into().unwrap_or(u16::MAX).min(u16::MAX / 2)
}

pub fn count_rows(lines: &[Line]) -> u16 {
    to_cells(lines.len())
}

/// Returns the height of a panel of lines, including its borders.
fn measure_height(content: &PanelContent) -> u16 {
    match content {
        PanelContent::Lines { lines, .. } => count_rows(lines) + 2 * PANEL_MARGIN.vertical,
        PanelContent::Picture(_) => FULL_PICTURE_ROWS,
    }
}

/// Removes the top `rows` from `area` and returns them.
fn take_top(area: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(area.height);
    (area.y, area.height) = (area.y + height, area.height - height);
    Rect::new(area.x, area.y - height, area.width, height)
}

/// Removes the bottom `rows` from `area` and returns them.
fn take_bottom(area: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(area.height);
    area.height -= height;
    Rect::new(area.x, area.bottom(), area.width, height)
}
