//! Renders named values: a page's inputs on one line, and the rows of the values panel.

use super::{Join, Style, Text, Tone, Visibility};
use crate::derivation::Environment;
use crate::expr::{LabelProvider, Scope, SymbolId};
use crate::lesson::Page;
use crate::math::{Notation, Number, Shape, Value};

/// One row of the values panel.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueRow {
    pub label: Text,
    pub entries: Vec<Text>,
}

/// What the values panel shows for a symbol.
#[derive(Clone, Copy)]
pub enum RowContent<'a> {
    /// The symbol's value in the environment.
    Expected,
    /// The student's own value, which has credit or is not yet graded.
    Submitted(&'a Value<Number>),
    Incorrect(&'a Value<Number>),
    /// The symbol is the answer to an open question.
    Asked,
    /// The symbol is computed on a later line or page.
    Pending,
}

impl ValueRow {
    /// Renders `symbol`. Its entries are highlighted if `highlighted` has its label or its alias's.
    pub fn new(
        visibility: &Visibility,
        symbol: SymbolId,
        content: RowContent,
        highlighted: &[Notation],
    ) -> Self {
        let environment = visibility.environment();
        let definition = &environment.symbol_table()[symbol];
        let (label, expected) = resolve_displayed_value(environment, symbol);
        let alias = find_alias(environment, symbol).filter(|&alias| is_in_use(visibility, alias));
        let label = match alias.map(|alias| &environment.symbol_table()[alias].label) {
            Some(alias) if alias != label => format!("{alias} = {label}"),
            _ => label.into(),
        };
        let tone = Tone::from(definition.axis);
        let is_highlighted = std::iter::once(symbol)
            .chain(alias)
            .any(|symbol| highlighted.contains(&environment.render_label(symbol)));
        let render_entries = |entries: Vec<Notation>, tone: Tone| {
            let style = Style::from(tone).with_highlight(is_highlighted);
            let render_entry = |entry| Text::from(entry).map_styles(|current| *current = style);
            entries.into_iter().map(render_entry).collect()
        };
        let fill_entries = |placeholder, style: Style| {
            vec![Text::with_style(placeholder, style); definition.shape.row_count()]
        };
        let mut label = Text::with_style(label, tone.to_bold());
        let entries = match (content, expected) {
            (RowContent::Expected, Some(value)) if value.shape().is_vector() => {
                render_entries(visibility.select_style(symbol).format_entries(&value), tone)
            }
            (RowContent::Expected, Some(value)) => {
                render_entries(vec![format_inline(visibility, symbol, &value)], tone)
            }
            (RowContent::Submitted(value), _) => render_entries(value.format_entries(), tone),
            (RowContent::Incorrect(value), _) => {
                label = label.append(Text::with_style(" ✗", Tone::Error));
                render_entries(value.format_entries(), Tone::Error)
            }
            (RowContent::Asked, _) => fill_entries("?", Tone::Notice.to_bold()),
            _ => fill_entries("·", Tone::Muted.into()),
        };
        Self { label, entries }
    }

    /// Renders the row as `label (x, y, z)`, for where a table does not fit.
    pub fn to_text(&self) -> Text {
        let entries = self.entries.iter().cloned();
        let value = match self.entries.len() {
            1 => entries.join_with(""),
            _ => Text::from("(").append(entries.join_with(", ")).append(")"),
        };
        self.label.clone().append(" ").append(value)
    }
}

/// Returns the step of the derivation that only renames the input `symbol`, as b renames up.
fn find_alias(environment: &Environment, symbol: SymbolId) -> Option<SymbolId> {
    let symbol_table = environment.symbol_table();
    let mut steps = symbol_table.steps().iter().copied();
    steps.find(|&step| {
        symbol_table[symbol].is_input && symbol_table[step].formula.as_symbol() == Some(symbol)
    })
}

/// Whether the working so far, or the answer to an open question, depends on `symbol`.
fn is_in_use(visibility: &Visibility, symbol: SymbolId) -> bool {
    let environment = visibility.environment();
    let mut asked: Vec<_> = environment.symbol_table().iter_symbols().collect();
    asked.retain(|&other| visibility.is_open_answer(other));
    visibility.is_visible(symbol) || environment.collect_dependencies(&asked).contains(&symbol)
}

/// Formats `value`, the value of `symbol`, on one line.
fn format_inline(visibility: &Visibility, symbol: SymbolId, value: &Value<Number>) -> Notation {
    let notation = if visibility.environment().symbol_table()[symbol].is_input {
        format_input(value)
    } else {
        visibility.number_style().format_value(value)
    };
    if value.shape().is_matrix() {
        Notation::from_label(notation.to_string())
    } else {
        notation
    }
}

/// Formats the value of an input without rounding it, and in degrees if it is an angle.
pub(super) fn format_input(value: &Value<Number>) -> Notation {
    let angle = (value.shape() == Shape::Number).then(|| value.as_scalar().to_degrees_notation());
    angle.flatten().unwrap_or_else(|| value.to_notation())
}

/// Returns the label and value of the gaze if `symbol` is center, defined as eye + a constant.
pub(super) fn find_gaze(
    environment: &Environment,
    symbol: SymbolId,
) -> Option<(&str, Option<Value<Number>>)> {
    let symbol_table = environment.symbol_table();
    let roles = symbol_table.roles.filter(|roles| roles.center == symbol)?;
    let gaze = environment.find_gaze_formula()?.evaluate(environment).ok();
    if roles.is_sight_forward {
        Some((&symbol_table[roles.sight].label, gaze))
    } else {
        Some(("gaze", gaze))
    }
}

/// Returns the label and value of `symbol`, or of the gaze that the student entered in its place.
fn resolve_displayed_value(
    environment: &Environment,
    symbol: SymbolId,
) -> (&str, Option<Value<Number>>) {
    find_gaze(environment, symbol).unwrap_or_else(|| {
        let label = &environment.symbol_table()[symbol].label;
        (label, environment.get_value(symbol).ok())
    })
}

/// Lists the camera and the other inputs that `roots` depend on, in table order.
pub fn list_inputs(
    visibility: &Visibility,
    roots: &[SymbolId],
) -> Vec<(SymbolId, RowContent<'static>)> {
    let environment = visibility.environment();
    let symbol_table = environment.symbol_table();
    let camera = symbol_table.get_camera_symbols();
    let mut inputs =
        environment.collect_dependencies(&[camera.as_slice().as_flattened(), roots].concat());
    inputs.retain(|&symbol| symbol_table[symbol].is_input);
    inputs.sort_unstable();
    let add_content = |symbol| {
        if visibility.is_hidden(symbol) {
            (symbol, RowContent::Asked)
        } else {
            (symbol, RowContent::Expected)
        }
    };
    inputs.into_iter().map(add_content).collect()
}

/// Lists the non-matrix `given` symbols of `page` or, without `given`, its inputs.
pub fn list_page_inputs(
    visibility: &Visibility,
    page: &Page,
) -> Vec<(SymbolId, RowContent<'static>)> {
    let Some(given) = &page.given_symbols else {
        return list_inputs(visibility, &page.referenced_symbols);
    };
    let symbol_table = visibility.environment().symbol_table();
    let inputs = given.iter().map(|&symbol| (symbol, RowContent::Expected));
    let fits_in_row = |(symbol, _): &(SymbolId, _)| !symbol_table[*symbol].shape.is_matrix();
    inputs.filter(fits_in_row).collect()
}

/// Renders the inputs of `page` on one line.
pub fn render_page_inputs(visibility: &Visibility, page: &Page) -> Text {
    render_value_list(visibility, &list_page_inputs(visibility, page))
}

/// Renders eye, center and up on one line.
pub fn render_camera(environment: &Environment) -> Text {
    let visibility = Visibility::new(environment, false);
    render_value_list(&visibility, &list_inputs(&visibility, &[]))
}

fn render_value_list(visibility: &Visibility, rows: &[(SymbolId, RowContent)]) -> Text {
    let render_entry = |&(symbol, content): &(SymbolId, RowContent)| {
        let (label, value) = resolve_displayed_value(visibility.environment(), symbol);
        let notation = match (content, value) {
            (RowContent::Expected, Some(value)) => format_inline(visibility, symbol, &value),
            _ => Notation::from_label("?"),
        };
        Text::with_style(format!("{label} ").replace(' ', "\u{a0}"), Tone::Muted).append(notation)
    };
    rows.iter().map(render_entry).join_with("   ")
}
