//! Extracts the value to grade, and the written steps, from a program's output or a student's working.

use std::collections::BTreeMap;
use std::mem::take;
use std::ops::RangeInclusive;

use super::TolerancePolicy;
use super::steps::{Fit, Quantity, Relation, SolutionSteps, WrittenStep, identify_statements};
use crate::derivation::SymbolTable;
use crate::expr::{Scope, SymbolId};
use crate::input::{self, OutputMatch, ParseError, ParseErrorKind, ParsedValue};
use crate::math::{Shape, Value};

/// Steps are read from only this many bytes of a log, which end with its matrix.
const MAX_WORKING_BYTES: usize = 1 << 15;

/// The order of a matrix's entries when its labels do not specify one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatrixOrder {
    RowMajor,
    ColumnMajor,
}

#[derive(Clone, Copy)]
pub struct ParseOptions {
    pub order: MatrixOrder,
    /// The index of the matrix to grade, among all those in the text.
    pub matrix_index: Option<usize>,
}

impl From<MatrixOrder> for ParseOptions {
    fn from(order: MatrixOrder) -> Self {
        Self {
            order,
            matrix_index: None,
        }
    }
}

/// The value that is graded.
pub enum GradedValue {
    /// The requested quantity.
    Requested(OutputMatch),
    /// If the requested quantity is absent, the first incorrect step, or else the last step.
    Step(ParsedValue),
}

impl GradedValue {
    pub fn as_requested(&self) -> Option<&OutputMatch> {
        match self {
            Self::Requested(found) => Some(found),
            Self::Step(_) => None,
        }
    }

    pub fn as_parsed_value(&self) -> &ParsedValue {
        match self {
            Self::Requested(OutputMatch { parsed, .. }) | Self::Step(parsed) => parsed,
        }
    }
}

/// What the reply must say about how the text was parsed.
#[derive(Default)]
pub struct ParseNotes {
    /// Why a labeled line could not be used, for each such line.
    pub parse_errors: Vec<String>,
    /// The one-based numbers of the lines with a vector or a matrix that was not checked.
    pub unchecked_lines: Vec<usize>,
    /// The statements that were identified by their values.
    pub identifications: Vec<Identification>,
    /// The index and lines of two possible view matrices, of which only one is correct.
    pub rival_matrices: Option<[(usize, RangeInclusive<usize>); 2]>,
}

pub struct Identification {
    /// The student's label, which may be empty.
    pub label: String,
    pub line: usize,
    pub symbol_label: String,
    pub relation: Relation,
}

pub struct ParsedText {
    /// The symbol that `graded_value` is compared with.
    pub symbol: SymbolId,
    pub graded_value: GradedValue,
    /// In dependency order.
    pub written_steps: Vec<(SymbolId, ParsedValue)>,
    pub notes: ParseNotes,
}

impl ParsedText {
    /// Fails if `text` contains neither `quantity` nor one of `steps`.
    pub fn new(
        text: &str,
        steps: &SolutionSteps,
        quantity: SymbolId,
        policy: TolerancePolicy,
        options: impl Into<ParseOptions>,
    ) -> Result<Self, ParseError> {
        let (options, mut notes) = (options.into(), ParseNotes::default());
        let found = search_output(text, steps, quantity, options, &mut notes);
        let is_matrix = steps.environment.symbol_table()[quantity].shape == Shape::Matrix4;
        let is_truncated = text.len() > MAX_WORKING_BYTES;
        let is_result = |found: &OutputMatch| {
            !is_matrix || policy == TolerancePolicy::Program && !found.is_other_value
        };
        // Beside a program's result, only lines with known labels are steps. The rest is its log.
        let is_log =
            is_truncated || options.matrix_index.is_some() || found.as_ref().is_ok_and(is_result);
        notes.rival_matrices.take_if(|_| !is_log);
        let statements = input::parse_statements(select_working(text, found.as_ref().ok()));
        let mut values = StepValues::new();
        for step in identify_statements(&statements, steps) {
            record_step(step, steps, is_log, &mut values, &mut notes);
        }
        let unchecked = &mut notes.unchecked_lines;
        unchecked.extend((is_truncated && policy == TolerancePolicy::Hand).then_some(1));
        unchecked.sort_unstable();
        unchecked.dedup();
        let stated = values.remove(&quantity).map(|(_, stated)| stated);
        let found = match (found, stated) {
            (Err(error), _) if options.matrix_index.is_some() => return Err(error),
            (Ok(found), _) if is_matrix && is_log => Ok(found),
            (Ok(found), Some(stated))
                if found.lines.is_none() || found.parsed.value == stated.parsed.value =>
            {
                Ok(found)
            }
            (_, Some(mut stated)) => {
                if options.order == MatrixOrder::ColumnMajor {
                    stated.parsed.assume_column_major();
                }
                Ok(stated)
            }
            // The search reads formats that are not statements, such as a debugger's.
            (Ok(found), None) => {
                let lines = found.lines.clone().unwrap_or(0..=usize::MAX);
                let is_inside = |line: &usize| lines.contains(line);
                let mut step_lines = values.values().filter_map(|(_, step)| step.lines.as_ref());
                let is_unread = !found.is_other_value
                    && unchecked.iter().any(is_inside)
                    && !step_lines.any(|lines| is_inside(lines.start()));
                let is_used = is_log || values.is_empty() || is_unread;
                unchecked.retain(|line| !is_used || !is_inside(line));
                is_used.then_some(found).ok_or(None)
            }
            (Err(error), None) => Err(Some(error)),
        };
        let take_value = |symbol: &SymbolId| Some((*symbol, values.remove(symbol)?.1.parsed));
        let written_steps: Vec<_> = steps.symbols.iter().filter_map(take_value).collect();
        // What remains is an incorrect matrix that `quantity` does not depend on, such as T.
        let (symbol, graded_value) = match (values.pop_first(), found, written_steps.last()) {
            (Some((symbol, (_, stated))), ..) => (symbol, GradedValue::Requested(stated)),
            (_, Ok(found), _) => (quantity, GradedValue::Requested(found)),
            (_, _, Some((symbol, parsed))) => (*symbol, GradedValue::Step(parsed.clone())),
            (_, Err(error), None) => return Err(explain_failure(error, &notes)),
        };
        Ok(Self {
            symbol,
            graded_value,
            written_steps,
            notes,
        })
    }
}

/// Searches `text` for `quantity`. Selects an incorrect candidate if there is one.
fn search_output(
    text: &str,
    steps: &SolutionSteps,
    quantity: SymbolId,
    options: ParseOptions,
    notes: &mut ParseNotes,
) -> Result<OutputMatch, ParseError> {
    let table = steps.environment.symbol_table();
    let (name, shape) = (&table[quantity].name, table[quantity].shape);
    let expected = steps.environment.get_value(quantity);
    let expected = expected.unwrap_or_else(|_| Value::identity(shape));
    let mut candidates = input::find_candidates(text, name, &expected, options.matrix_index)?;
    // A library for row vectors stores its matrices by rows.
    let has_row_vectors = table.roles.is_some_and(|roles| roles.has_row_vectors);
    for found in &mut candidates {
        if found.is_typed_array && has_row_vectors && take(&mut found.parsed.is_column_major) {
            found.parsed.transpose_matrix();
        }
        if options.order == MatrixOrder::ColumnMajor {
            found.parsed.assume_column_major();
        }
    }
    let last = &candidates[candidates.len() - 1];
    if shape != Shape::Matrix4 || last.is_other_value {
        return Ok(last.clone());
    }
    let expected = expected.to_padded_matrix();
    let compute_error =
        |found: &OutputMatch| (found.parsed.value.to_padded_matrix() - expected).amax();
    let is_correct = |found: &&OutputMatch| compute_error(found) < 0.01 + 1e-4 * expected.amax();
    let Some(mut selected) = candidates.iter().rfind(|found| !is_correct(found)).cloned() else {
        candidates.sort_by(|left, right| compute_error(left).total_cmp(&compute_error(right)));
        return Ok(candidates.swap_remove(candidates.len() - 1));
    };
    let correct = candidates.iter().rfind(is_correct);
    let is_different = |other: &&OutputMatch| other.parsed.value != selected.parsed.value;
    let alternative = correct.or(candidates.iter().rfind(is_different));
    selected.alternative_lines = alternative.and_then(|other| other.lines.clone());
    let locate = |found: &OutputMatch| Some((found.index, found.lines.clone()?));
    notes.rival_matrices = correct.and_then(|correct| Some([locate(&selected)?, locate(correct)?]));
    Ok(selected)
}

/// Returns `text`, or of a long log, the whole lines before the end of `found`.
fn select_working<'a>(text: &'a str, found: Option<&OutputMatch>) -> &'a str {
    let lines = found.and_then(|found| found.lines.as_ref());
    let line_count = match lines {
        Some(lines) if text.len() > MAX_WORKING_BYTES => *lines.end(),
        _ => usize::MAX,
    };
    let lengths = text.split_inclusive('\n').take(line_count).map(str::len);
    let head = text.split_at(lengths.sum()).0;
    let start = head.ceil_char_boundary(head.len().saturating_sub(MAX_WORKING_BYTES));
    let tail = head.split_at(start).1;
    let partial_line = tail.split_once('\n').filter(|_| start > 0);
    partial_line.map_or(tail, |(_, lines)| lines)
}

/// The value to grade for each symbol.
type StepValues = BTreeMap<SymbolId, (Fit, OutputMatch)>;

/// Adds `step` to `values`, or records in `notes` why it cannot be graded.
fn record_step(
    step: WrittenStep,
    steps: &SolutionSteps,
    is_log: bool,
    values: &mut StepValues,
    notes: &mut ParseNotes,
) {
    let (table, statement) = (steps.environment.symbol_table(), step.statement);
    let line = *statement.lines.start();
    let has_own_label = |quantity: Quantity| step.labeled_symbol == Some(quantity.symbol);
    if is_log && !step.quantity.is_none_or(has_own_label) {
        return;
    }
    let (Some(quantity), Some(parsed)) = (step.quantity, statement.value) else {
        if let Some(definition) = step.labeled_symbol.map(|symbol| &table[symbol])
            && let Err(error) = input::parse_value(&statement.remainder, definition.shape)
        {
            let message = format!("in the line for {}, {error}", definition.label);
            notes.parse_errors.push(message);
        }
        return notes.unchecked_lines.extend((!is_log).then_some(line));
    };
    let fit = quantity.compute_fit(&parsed);
    let (symbol, value) = convert_to_step(table, quantity, parsed, fit);
    let (definition, is_slip) = (&table[symbol], !is_log && fit != Fit::Exact);
    let is_graded = steps.symbols.contains(&symbol) || is_slip && quantity.shape == Shape::Matrix4;
    if let Some(value) = value.filter(|_| is_graded) {
        // The later value replaces the earlier one if `is_log` or the earlier one is exact.
        let earlier_fit = values.get(&symbol).map_or(Fit::Exact, |(fit, _)| *fit);
        if is_log || earlier_fit == Fit::Exact {
            let stated = OutputMatch::new(value, Some(statement.lines));
            values.insert(symbol, (fit, stated));
        }
    } else if is_slip {
        if definition.is_input
            && let Ok(given) = steps.environment.get_value(symbol)
        {
            let (label, given) = (&definition.label, given.to_notation());
            let message = format!("{label} is {given} here, which is not what line {line} says");
            notes.parse_errors.push(message);
        }
        return notes.unchecked_lines.push(line);
    }
    let is_restated = statement.label.is_empty() && fit == Fit::Exact
        || definition.is_input && quantity.relation == Relation::Same;
    if !has_own_label(quantity) && statement.label != definition.label && !is_restated {
        notes.identifications.push(Identification {
            label: statement.label,
            line,
            symbol_label: definition.label.clone(),
            relation: quantity.relation,
        });
    }
}

/// Returns the step that `quantity` belongs to, and its value if `parsed` determines one.
fn convert_to_step(
    table: &SymbolTable,
    quantity: Quantity,
    parsed: ParsedValue,
    fit: Fit,
) -> (SymbolId, Option<ParsedValue>) {
    // A 4×4 matrix without a translation is graded as the rotation in it.
    let rotation = table.roles.map(|roles| roles.rotation);
    let rotation = rotation.filter(|rotation| table[*rotation].step == table[quantity.symbol].step);
    let symbol = rotation.unwrap_or(quantity.symbol);
    let definition = &table[symbol];
    let value = match quantity.relation {
        Relation::Same if rotation.is_some() => parsed.resize_to(definition.shape).ok(),
        Relation::Same if quantity.shape == definition.shape => Some(parsed),
        Relation::Negated => Some(parsed.negated()),
        Relation::Scaled if definition.hand_formula.is_some() => {
            (fit != Fit::Exact || parsed.value.to_integers().is_some()).then_some(parsed)
        }
        _ => None,
    };
    (symbol, value)
}

/// Explains why nothing can be graded. `search_error` is why the requested quantity was not found.
fn explain_failure(search_error: Option<ParseError>, notes: &ParseNotes) -> ParseError {
    let unidentified = "no line has the label or the value of a step; check the camera, and label each line as `derive` does";
    let is_cause = |error: &ParseError| {
        notes.unchecked_lines.is_empty() || error.kind == ParseErrorKind::Incomplete
    };
    match (notes.parse_errors.last(), search_error.filter(is_cause)) {
        (Some(message), _) => ParseError::from_message(message.clone()),
        (None, Some(error)) => error,
        (None, None) => ParseError::from_message(unidentified.into()),
    }
}
