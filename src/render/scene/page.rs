//! Builds the picture for a lesson page.

use super::diagram_builder::DiagramBuilder;
use super::{Picture, PictureMode};
use crate::derivation::{Environment, Step};
use crate::expr::SymbolId;
use crate::lesson::Page;
use crate::render::Visibility;

impl Picture {
    /// Builds the picture of `page`, without the `pending` symbols, whose worked lines are not yet
    /// shown, and with the `answered` ones. Returns `None` if the page has no picture.
    pub fn from_page(
        page: &Page,
        visibility: &Visibility,
        pending: &[SymbolId],
        answered: &[SymbolId],
    ) -> Option<Self> {
        let symbol_table = visibility.environment().symbol_table();
        if !page.is_camera_given(symbol_table) {
            return None;
        }
        let is_drawable = |symbol: &SymbolId| {
            symbol_table[*symbol].vector_style.is_some() && !pending.contains(symbol)
        };
        // The unnormalized axes would clutter the frame, so each is drawn only while it is newest.
        let is_superseded = |symbol: &SymbolId| {
            answered.last() != Some(symbol)
                && (symbol_table.roles)
                    .is_some_and(|roles| [roles.sight, roles.side].contains(symbol))
        };
        let mut answered = answered.to_vec();
        answered.retain(|symbol| is_drawable(symbol) && !is_superseded(symbol));
        let mut new_symbols = [&page.shown_symbols[..], &answered].concat();
        new_symbols.retain(is_drawable);
        let mut symbols = match &page.drawn_symbols {
            Some(draw) if draw.is_empty() && !page.is_animated => return None,
            Some(draw) => [draw.clone(), answered].concat(),
            None => {
                // Draw `up` until the frame is visible, unless the page draws an alias of it.
                let up = symbol_table.roles.map(|roles| roles.up).filter(|&up| {
                    let is_up =
                        |symbol: &SymbolId| symbol_table[*symbol].formula.as_symbol() == Some(up);
                    !visibility.is_role_visible(|roles| roles.get_step_result(Step::Frame))
                        && !new_symbols.iter().any(is_up)
                });
                let axes = symbol_table.roles.into_iter().flat_map(|roles| roles.axes);
                up.into_iter()
                    .chain(axes.filter(|&axis| visibility.is_visible(axis)))
                    .chain(new_symbols.clone())
                    .collect()
            }
        };
        let newest = new_symbols.iter().rfind(|symbol| symbols.contains(symbol));
        let last_drawn = page.drawn_symbols.iter().flatten().last();
        let emphasized = newest.or(last_drawn).copied();
        symbols.retain(|symbol| !pending.contains(symbol));
        symbols.sort_unstable();
        symbols.dedup();
        let mut picture = Self::new(visibility, &symbols, emphasized.as_slice())?;
        if page.is_animated && picture.mode == PictureMode::WORLD_WITH_FRAME {
            picture.mode = PictureMode::TransformOrder;
        }
        if let Some(&symbol) = page.shown_symbols.last()
            && pending.is_empty()
            && !visibility.is_hidden(symbol)
        {
            picture.set_diagrams(visibility.environment(), symbol);
        }
        Some(picture)
    }

    /// Builds the diagrams that explain `symbol` in a solution; `None` if its formula has none.
    pub fn from_formula(environment: &Environment, symbol: SymbolId) -> Option<Self> {
        let mut picture = Self::from_environment(environment, PictureMode::WORLD_WITH_FRAME);
        picture.set_diagrams(environment, symbol);
        (!picture.diagrams.is_empty()).then_some(picture)
    }

    pub fn set_diagrams(&mut self, environment: &Environment, symbol: SymbolId) {
        let builder = DiagramBuilder {
            environment,
            camera: self.camera,
        };
        self.diagrams = builder.build_diagrams(symbol);
    }
}
