//! Renders the location of the first step error, and its calculation with the student's values.

use super::{Block, Join, Text, Tone};
use crate::derivation::Environment;
use crate::expr::{Equation, LabelProvider, Operation, Scope, SymbolId};
use crate::grading::steps::{StepError, StepTrace};
use crate::math::{Cell, Notation, Number, Operator, Shape, Value};

/// With more incorrect entries than this, the whole formula is shown instead of one line per entry.
const MAX_EXPANDED_ENTRIES: usize = 4;

/// Renders the label of the incorrect step, and the entry if only one is incorrect.
pub fn render_location(step_error: &StepError) -> Block {
    let render_label =
        |symbol: &SymbolId| Text::from(step_error.student_environment.render_label(*symbol));
    let mut text = Text::from("The first slip is in ").append(render_label(&step_error.symbol));
    let shape = step_error.actual.shape();
    if let [cell] = step_error.mismatches[..]
        && shape != Shape::Number
    {
        text = text.append(format!(", in its {}", shape.describe_entry(cell)));
    }
    text = text.append(".").into_bold();
    if !step_error.unknown_dependencies.is_empty() {
        let missing_labels = step_error.unknown_dependencies.iter().map(render_label);
        text = text
            .append(" It may also be in an earlier line that you did not give: ")
            .append(missing_labels.join_with(", "))
            .append(".");
    }
    if step_error.is_coarse_rounding() {
        text = text.append(" You rounded it too much. Keep at least two decimals.");
    } else if step_error.may_be_rounding {
        text = text.append(" It may only be rounding. Calculate it again from your own lines.");
    }
    Block::Paragraph(text)
}

/// Renders the feedback for an incorrect answer whose `trace` has no step error.
pub fn render_accumulated_error(trace: &StepTrace) -> Block {
    let prefix = Text::from("Each of your lines follows from the ones above it. ");
    Block::Paragraph(match trace.find_imprecise_input() {
        Some((symbol, difference)) => prefix
            .append("Go back to ")
            .append(trace.steps.environment.render_label(symbol))
            .append(format!(
                ". Your value was accepted, but it is off by {difference:.3}, and later steps \
                 made that error larger."
            )),
        None => {
            prefix.append("The rounding errors have added up. Keep one more decimal in every step.")
        }
    })
}

/// Renders the calculation of each incorrect entry. Results are `?` unless `reveals_result` is set.
pub fn render_calculation(step_error: &StepError, reveals_result: bool) -> Vec<Block> {
    let (environment, symbol) = (&step_error.student_environment, step_error.symbol);
    let Some(formula) = environment.get_formula(symbol) else {
        return Vec::new();
    };
    let format_result = |value: Option<Value<Number>>| match value.filter(|_| reveals_result) {
        Some(value) if step_error.is_decimal => {
            let entries = value.iter_entries().map(Number::to_full_decimal_notation);
            vec![value.arrange_entries(entries.collect())]
        }
        Some(value) => value.format_with_decimals(),
        None => vec![Notation::from_label("?")],
    };
    let get_shape = |symbol| environment.symbol_table()[symbol].shape;
    let format_label = |symbol, cell| Some(format_entry_label(environment, symbol, cell));
    let format_entry = |symbol, cell: Cell| {
        let value = environment.get_value(symbol).ok()?;
        if step_error.is_decimal {
            return Some(value.get_entry(cell.0, cell.1).to_full_decimal_notation());
        }
        let index = get_shape(symbol).get_flat_index(cell);
        Some(value.format_entries().swap_remove(index))
    };
    let explain_entry = |(symbol, cell): (SymbolId, Cell)| {
        let formula = environment.get_formula(symbol)?;
        let steps = vec![
            formula.format_entry(cell, &get_shape, &format_label)?,
            formula.format_entry(cell, &get_shape, &format_entry)?,
        ];
        let value = environment.get_value(symbol).ok();
        let entry = value.map(|value| Value::from_scalar(value.get_entry(cell.0, cell.1).clone()));
        let subject = format_label(symbol, cell)?;
        Some(Equation::new(subject, steps, format_result(entry)))
    };
    // Also show each intermediate length or product that the student did not supply.
    let mut entries = Vec::new();
    for &other in &step_error.unknown_dependencies {
        if reveals_result && get_shape(other) == Shape::Number && formula.symbols().contains(&other)
        {
            entries.push((other, (0, 0)));
        }
    }
    entries.extend(step_error.mismatches.iter().map(|&cell| (symbol, cell)));
    let lines = match entries.into_iter().map(explain_entry).collect() {
        Some(lines) if step_error.mismatches.len() <= MAX_EXPANDED_ENTRIES => lines,
        _ => vec![Equation::new(
            environment.render_label(symbol),
            vec![formula.to_notation(environment)],
            format_result(environment.get_value(symbol).ok()),
        )],
    };
    let mut blocks = vec![Block::WorkedLines(lines)];
    if let [(row, column)] = step_error.mismatches[..] {
        let text = Text::with_style("You have ", Tone::Muted)
            .append(step_error.actual.get_entry(row, column).to_notation())
            .append(Text::with_style(" there.", Tone::Muted));
        blocks.push(Block::Paragraph(text));
    }
    blocks
}

/// Returns a label such as `u.y` for a vector entry or `R[2,3]` for a matrix entry.
fn format_entry_label(environment: &Environment, symbol: SymbolId, cell: Cell) -> Notation {
    let label = environment.render_label(symbol);
    let suffix = match environment.symbol_table()[symbol].shape {
        Shape::Number => return label,
        shape if shape.is_matrix() => format!("[{},{}]", cell.0 + 1, cell.1 + 1),
        _ => format!(".{}", Operation::COMPONENT_NAMES[cell.0]),
    };
    label.join(Operator::Juxtapose, Notation::from_label(suffix))
}
