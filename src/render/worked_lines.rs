//! Renders symbols and expressions as worked lines and solutions.

use super::values::find_gaze;
use super::{Block, Grid, Span, TemplateRenderer, Visibility};
use crate::derivation::{Environment, Step};
use crate::expr::{EntrySource, Equation, Expr, LabelProvider, Scope, SymbolId};
use crate::lesson::Page;
use crate::math::{Cell, Notation, Number, NumberStyle, Shape, Value};

impl TemplateRenderer<'_> {
    /// Returns the worked lines that evaluate `expr`, or one line that states the evaluation error.
    fn explain_expression(self, expr: &Expr) -> Vec<Equation> {
        let (environment, symbol) = (self.environment, expr.as_symbol());
        if let Some(line) = symbol.and_then(|symbol| self.explain_gaze(symbol)) {
            return vec![line];
        }
        let explained = environment.explain(expr, self.number_style);
        let mut lines = explained.unwrap_or_else(|error| {
            let reason = Notation::from_label(format!("undefined: evaluation failed with {error}"));
            let subject = expr.to_notation(environment);
            vec![Equation::new(subject, Vec::new(), vec![reason])]
        });
        if let (Some(symbol), Some(last)) = (symbol, lines.last_mut()) {
            color_axis_entries(environment, symbol, last);
            let earlier = self.list_earlier_subjects(symbol);
            lines.retain(|line| !earlier.contains(&line.subject));
        }
        lines
    }

    /// Lists the subjects that the exact route to `symbol` may reuse from the lines of its
    /// operands: (up × a)/|a| reuses |a| from w.
    fn list_earlier_subjects(self, symbol: SymbolId) -> Vec<Notation> {
        let definition = &self.environment.symbol_table()[symbol];
        if self.number_style != NumberStyle::Exact || definition.hand_formula.is_none() {
            return Vec::new();
        }
        let operands = definition.formula.symbols().iter();
        let operands = operands
            .filter(|&&operand| operand != symbol)
            .map(|&operand| Expr::from_symbol(operand));
        let lines =
            operands.flat_map(|operand| self.environment.explain(&operand, self.number_style));
        lines.flatten().map(|line| line.subject).collect()
    }

    /// Explains the `sight` symbol of a camera that has a gaze direction instead of a center.
    fn explain_gaze(self, symbol: SymbolId) -> Option<Equation> {
        let (environment, symbol_table) = (self.environment, self.environment.symbol_table());
        let roles = symbol_table.roles.filter(|roles| roles.sight == symbol)?;
        let (label, _) = find_gaze(environment, roles.center)?;
        if environment.get_formula(symbol) != Some(&symbol_table[symbol].formula) {
            return None;
        }
        let reversed = (!roles.is_sight_forward).then(|| Notation::from_label(label).negate());
        let value = environment.get_value(symbol).ok()?;
        Some(Equation::new(
            environment.render_label(symbol),
            Vec::from_iter(reversed),
            self.number_style.format_result(&value),
        ))
    }

    /// Renders the worked lines of each of `expressions`, in order.
    pub fn render_expressions(self, expressions: impl IntoIterator<Item = Expr>) -> Vec<Block> {
        let expressions = expressions.into_iter();
        group_into_blocks(expressions.flat_map(|expr| self.explain_expression(&expr)))
    }

    /// Renders `value` with the label `subject`.
    pub fn render_value(self, subject: Notation, value: &Value<Number>) -> Block {
        let line = Equation::from_value(subject, value, self.number_style);
        Block::WorkedLines(vec![line])
    }

    /// Renders the values of `symbols` without their calculations.
    pub fn render_values(self, symbols: impl IntoIterator<Item = SymbolId>) -> Vec<Block> {
        let build_line = |symbol| {
            let value = self.environment.get_value(symbol).ok()?;
            let subject = self.environment.render_label(symbol);
            let mut line = Equation::from_value(subject, &value, self.number_style);
            color_axis_entries(self.environment, symbol, &mut line);
            Some(line)
        };
        group_into_blocks(symbols.into_iter().filter_map(build_line))
    }

    /// Renders the worked lines of `answer`, after those of each dependency that fails `is_known`.
    pub fn render_solution(self, answer: &Expr, is_known: impl Fn(SymbolId) -> bool) -> Vec<Block> {
        let is_new = |&symbol: &SymbolId| {
            !self.environment.symbol_table()[symbol].is_input
                && !is_known(symbol)
                && answer.as_symbol() != Some(symbol)
        };
        let dependencies = self.environment.collect_dependencies(answer.symbols());
        let steps = dependencies.into_iter().filter(is_new);
        self.render_expressions(steps.map(Expr::from_symbol).chain([answer.clone()]))
    }

    /// Renders the three steps of the derivation, each with a heading and its worked lines.
    pub fn render_derivation(self) -> Vec<Block> {
        let symbol_table = self.environment.symbol_table();
        let mut blocks = Vec::new();
        for (_, step) in Step::ALL {
            let mut symbols: Vec<_> = iter_step_symbols(self.environment, Some(step)).collect();
            // An alias such as b = up comes first, so that it does not separate a from |a|.
            symbols.sort_by_key(|&symbol| symbol_table[symbol].formula.as_symbol().is_none());
            blocks.push(Block::Heading(step.get_title().into()));
            blocks.extend(self.render_expressions(symbols.into_iter().map(Expr::from_symbol)));
        }
        blocks
    }

    /// Renders the matrices in `page.given_symbols` that no placeholder in the page's text displays.
    pub fn render_given_matrices(self, page: &Page) -> Vec<Block> {
        let is_new = |&symbol: &SymbolId| {
            let mut placeholders = page.iter_placeholders();
            self.environment.symbol_table()[symbol].shape.is_matrix()
                && placeholders.all(|placeholder| placeholder.as_symbol() != Some(symbol))
        };
        let render_matrix = |symbol| {
            let value = self.environment.get_value(symbol).ok()?;
            Some(self.render_value(self.environment.render_label(symbol), &value))
        };
        let matrices = page.given_symbols.iter().flatten().copied().filter(is_new);
        matrices.filter_map(render_matrix).collect()
    }
}

/// Colors each entry of a matrix result that is copied from a camera axis.
fn color_axis_entries(environment: &Environment, symbol: SymbolId, worked_line: &mut Equation) {
    for form in &mut worked_line.result {
        let Notation::Matrix(rows) = form else {
            continue;
        };
        for (row, column) in environment.symbol_table()[symbol].shape.iter_cells() {
            if let Some(EntrySource::Entry(vector, ..)) =
                environment.find_entry_source(symbol, (row, column))
                && let Some(axis) = environment.symbol_table()[vector].axis
            {
                rows[row][column] = Notation::AxisEntry(axis, rows[row][column].clone().into());
            }
        }
    }
}

/// Groups adjacent non-matrix lines into one block to align their `=` signs, and drops duplicates.
pub fn group_into_blocks(worked_lines: impl IntoIterator<Item = Equation>) -> Vec<Block> {
    let is_matrix = |line: &Equation| matches!(line.result[0], Notation::Matrix(_));
    let mut groups: Vec<Vec<Equation>> = Vec::new();
    for line in worked_lines {
        let is_same =
            |other: &Equation| other.subject == line.subject && other.result == line.result;
        match groups
            .last_mut()
            .filter(|group| !is_matrix(&line) && !is_matrix(&group[0]))
        {
            Some(group) if group.iter().any(is_same) => {}
            Some(group) => group.push(line),
            None => groups.push(vec![line]),
        }
    }
    groups.into_iter().map(Block::WorkedLines).collect()
}

/// Returns the worked lines of `page`, each with the symbol that it explains. The value of a hidden
/// symbol is replaced by `?`.
pub fn collect_page_lines(visibility: &Visibility, page: &Page) -> Vec<(SymbolId, Equation)> {
    let base = visibility.environment();
    let page_environment = page.apply_given_values(base);
    let environment = page_environment.as_ref().unwrap_or(base);
    let renderer =
        TemplateRenderer::new_unmasked(environment).with_number_style(visibility.number_style());
    let is_hidden = |&&symbol: &&SymbolId| visibility.is_hidden(symbol);
    let (hidden, visible): (Vec<_>, Vec<_>) = page.shown_symbols.iter().partition(is_hidden);
    let mut lines: Vec<(SymbolId, Equation)> = Vec::new();
    for symbol in visible {
        let mut new_lines = renderer.explain_expression(&Expr::from_symbol(symbol));
        new_lines.retain(|new_line| lines.iter().all(|(_, line)| line != new_line));
        lines.extend(new_lines.into_iter().map(|line| (symbol, line)));
    }
    let mask_symbol = |symbol| {
        let (subject, mask) = (environment.render_label(symbol), Notation::from_label("?"));
        (symbol, Equation::new(subject, Vec::new(), vec![mask]))
    };
    lines.extend(hidden.into_iter().map(mask_symbol));
    lines
}

/// Iterates in table order over the non-input symbols whose `step` field equals `step`.
pub fn iter_step_symbols(
    environment: &Environment,
    step: Option<Step>,
) -> impl Iterator<Item = SymbolId> {
    let symbol_table = environment.symbol_table();
    symbol_table
        .iter_symbols()
        .filter(move |&symbol| symbol_table[symbol].step == step && !symbol_table[symbol].is_input)
}

/// Builds a grid from `render_cell`: the rows of a matrix, or one row for any other `shape`.
pub fn build_grid(title: &str, shape: Shape, render_cell: impl Fn(usize, Cell) -> Span) -> Grid {
    let cells = shape.iter_cells().enumerate();
    let spans: Vec<_> = cells
        .map(|(index, cell)| render_cell(index, cell))
        .collect();
    Grid {
        title: title.into(),
        rows: spans.chunks(shape.row_count()).map(<[_]>::to_vec).collect(),
        labels: Vec::new(),
    }
}
