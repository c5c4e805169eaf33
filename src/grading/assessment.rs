//! Decides whether a written value is correct work, possibly rounding, or contradicted.

use std::collections::BTreeMap;

use super::replay::{ReplayScope, can_reproduce};
use super::rounding::{
    Digits, MIN_DECIMAL_PLACES, MIN_SIGNIFICANT_FIGURES, Rounding, TolerancePolicy,
};
use super::tolerance::{
    MAX_RELATIVE_ROUNDING_ERROR, RoundingBound, Tolerance, compute_tolerance,
    estimate_max_replay_error,
};
use super::written_value::{WrittenValue, find_decimal_places};
use crate::derivation::{Environment, Tape};
use crate::expr::{EntrySource, Expr, SymbolId};
use crate::input::InputPrecision;
use crate::math::{Cell, Float, Shape, Value};

/// A unit vector whose length is further than this from 1 is never attributed to rounding.
const MAX_LENGTH_ERROR: f64 = 0.05;
/// Unusual replays are skipped for a value whose relative error exceeds this.
const MAX_REPLAYED_RELATIVE_ERROR: f64 = 0.3;
/// The largest relative error of whole numbers that are taken for a rounded answer.
const MAX_INTEGER_RELATIVE_ERROR: f64 = 0.2;

/// The student's value of one symbol.
pub type Line = (SymbolId, WrittenValue);

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    /// Correct work gives these digits.
    Reproduced,
    /// Accepted, unless a known mistake gives these digits.
    Tolerated,
    /// It could be rounding that was not replayed, or an arithmetic error.
    Plausible,
    Contradicted,
}

#[derive(Clone)]
pub struct Assessment {
    pub agreement: Agreement,
    pub mismatches: Vec<Cell>,
}

impl Assessment {
    pub const REPRODUCED: Self = Self::new(Agreement::Reproduced, Vec::new());

    pub const fn new(agreement: Agreement, mismatches: Vec<Cell>) -> Self {
        Self {
            agreement,
            mismatches,
        }
    }
}

/// A written value, and what it is compared with.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub environment: &'a Environment<Float>,
    pub expr: &'a Expr,
    /// The value of `expr`.
    pub expected: &'a Value<Float>,
    pub written: &'a WrittenValue,
    /// Earlier lines that the student may have continued from.
    pub lines: &'a [Line],
}

impl Comparison<'_> {
    pub fn assess(&self, policy: TolerancePolicy) -> Assessment {
        let mut assessment = match policy {
            TolerancePolicy::Hand if self.is_rounding_of(self.expected) => Assessment::REPRODUCED,
            TolerancePolicy::Hand => self
                .assess_copied_vectors()
                .unwrap_or_else(|| self.assess_by_replay()),
            TolerancePolicy::Absolute(_) | TolerancePolicy::Program => {
                self.assess_by_tolerance(policy)
            }
        };
        if assessment.agreement == Agreement::Contradicted && self.has_too_few_digits() {
            assessment.agreement = Agreement::Plausible;
        }
        assessment
    }

    /// Returns whether the written value is `value` rounded once, and both are near `expected`.
    fn is_rounding_of(&self, value: &Value<Float>) -> bool {
        let max_error = MAX_RELATIVE_ROUNDING_ERROR * self.expected.measure_magnitude();
        let is_near = |value| Tolerance::from_distance(max_error).accepts(value, self.expected);
        self.written.has_digits_of(value) && is_near(&self.written.value) && is_near(value)
    }

    /// Returns the environment in which `lines` replace their definitions, if `expr` uses any.
    fn bind_lines(&self) -> Option<Environment<Float>> {
        if self.lines.is_empty() {
            return None;
        }
        let mut dependencies = self.environment.collect_dependencies(self.expr.symbols());
        dependencies.sort_unstable();
        let is_used = |(symbol, _): &&Line| dependencies.binary_search(symbol).is_ok();
        let bind_line = |(symbol, line): &Line| (*symbol, line.value.clone().into());
        let bindings = Vec::from_iter(self.lines.iter().filter(is_used).map(bind_line));
        (!bindings.is_empty()).then(|| self.environment.with_bindings(bindings))
    }

    fn assess_by_tolerance(&self, policy: TolerancePolicy) -> Assessment {
        let (fine, coarse) = Rounding::infer_range(self.written.precision, policy);
        let compare =
            |tolerance: Tolerance| tolerance.find_mismatches(&self.written.value, self.expected);
        let compute = |rounding| policy.compute_tolerance(self.environment, self.expr, rounding);
        let follows_from_lines = || {
            self.bind_lines().is_some_and(|environment| {
                let tolerance = policy.compute_tolerance(&environment, self.expr, coarse);
                let value = self.expr.evaluate(&environment);
                value.is_ok_and(|value| tolerance.accepts(&self.written.value, &value))
            })
        };
        let strict_mismatches = compare(compute(fine));
        if strict_mismatches.is_empty()
            || policy == TolerancePolicy::Program && follows_from_lines()
        {
            return Assessment::REPRODUCED;
        }
        let mismatches = compare(compute(coarse));
        if mismatches.is_empty() {
            return Assessment::new(Agreement::Tolerated, strict_mismatches);
        }
        // The truncation error is up to twice the rounding error.
        if let InputPrecision::Decimal { decimal_places, .. } = self.written.precision
            && decimal_places >= MIN_DECIMAL_PLACES
            && let tolerance = compute_tolerance(self.environment, self.expr, coarse)
            && compare(tolerance.scale_by(2.0)).is_empty()
        {
            return Assessment::new(Agreement::Plausible, mismatches);
        }
        Assessment::new(Agreement::Contradicted, mismatches)
    }

    /// Assesses a matrix that only copies vectors, one vector at a time. Each is then one of the
    /// student's lines for the later ones. Returns `None` for any other value.
    fn assess_copied_vectors(&self) -> Option<Assessment> {
        let actual = &self.written.value;
        let is_matrix = actual.shape().is_matrix();
        let matrix = self.expr.as_symbol().filter(|_| is_matrix)?;
        let mut assessment = Assessment::REPRODUCED;
        let mut vectors: BTreeMap<SymbolId, BTreeMap<Cell, (Cell, bool)>> = BTreeMap::new();
        for cell in actual.iter_cells() {
            match self.environment.find_entry_source(matrix, cell)? {
                EntrySource::Entry(vector, source_cell, is_negated) => {
                    let cells = vectors.entry(vector).or_default();
                    if cells.insert(source_cell, (cell, is_negated)).is_some() {
                        return None;
                    }
                }
                EntrySource::Constant(digit) if actual[cell] == Float(digit.into()) => {}
                EntrySource::Constant(_) => {
                    assessment.agreement = Agreement::Contradicted;
                    assessment.mismatches.push(cell);
                }
            }
        }
        let mut lines = self.lines.to_vec();
        for vector in self.environment.collect_dependencies(&[matrix]) {
            let Some(cells) = vectors.get(&vector) else {
                continue;
            };
            let expr = &Expr::from_symbol(vector);
            let expected = &expr.evaluate(self.environment).ok()?;
            let shape = expected.shape();
            if cells.len() != shape.entry_count() {
                return None;
            }
            let written = self.written.extract_part(shape, |cell| cells[&cell]);
            let part = Comparison {
                expr,
                expected,
                written: &written,
                lines: &lines,
                ..*self
            }
            .assess(TolerancePolicy::Hand);
            assessment.agreement = assessment.agreement.max(part.agreement);
            let mismatches = part.mismatches.iter().map(|cell| cells[cell].0);
            assessment.mismatches.extend(mismatches);
            if part.agreement < Agreement::Contradicted
                && lines.iter().all(|(symbol, _)| *symbol != vector)
            {
                lines.push((vector, written));
            }
        }
        assessment.mismatches.sort_unstable();
        Some(assessment)
    }

    fn assess_by_replay(&self) -> Assessment {
        let Self {
            expr,
            expected,
            written,
            ..
        } = *self;
        let actual = &written.value;
        let student_environment = self.bind_lines();
        // Most lines follow directly from the previous ones, which is checked without a `Tape`.
        if let Some(environment) = &student_environment
            && expr
                .evaluate(environment)
                .is_ok_and(|value| self.is_rounding_of(&value))
        {
            return Assessment::REPRODUCED;
        }
        let Some(tape) = Tape::new(self.environment, expr) else {
            let mismatches = written.to_tolerance().find_mismatches(actual, expected);
            return Assessment::new(Agreement::Contradicted, mismatches);
        };
        let measure_origin = |cell| tape.measure_magnitude(tape.find_entry_origin(cell).0);
        let scale = if expected.is_unit_vector() {
            1.0
        } else {
            actual.iter_cells().map(measure_origin).fold(0.0, f64::max)
        };
        let is_within = |distance| Tolerance::from_distance(distance).accepts(actual, expected);
        // Reject routes whose result is not `expected`, which a scaled line can cause.
        let max_error = Tolerance::from_distance(MAX_RELATIVE_ROUNDING_ERROR * scale);
        let is_valid = |value: &Value<Float>| max_error.accepts(value, expected);
        let mut environments = Vec::from_iter(&student_environment);
        let student_tape = environments
            .first()
            .and_then(|environment| Tape::new(environment, expr))
            .filter(|tape| is_valid(tape.get_result()));
        let tapes: Vec<_> = student_tape.iter().chain([&tape]).collect();
        environments.push(self.environment);
        let is_near = is_within(MAX_REPLAYED_RELATIVE_ERROR * scale)
            && !self.has_length_error(MAX_LENGTH_ERROR);
        // A single number matches some unusual replay by chance, and its lines show how it was made.
        let is_number_from_lines = actual.shape() == Shape::Number && student_environment.is_some();
        let scope = if is_near && !is_number_from_lines {
            ReplayScope::Unusual
        } else {
            ReplayScope::Common
        };
        let gives_digits = |tape: &&Tape| written.has_digits_of(tape.get_result());
        let is_reproduced = tapes.iter().any(gives_digits)
            || !written.is_exact()
                && is_within(estimate_max_replay_error(&tape))
                && can_reproduce(&environments, expr, written, scope, &is_valid);
        if !is_reproduced {
            return self.assess_by_bound(tapes);
        }
        match max_error.find_mismatches(actual, expected) {
            mismatches if mismatches.is_empty() => Assessment::REPRODUCED,
            // The work is correct, but its rounding error is a large part of the result.
            mismatches => Assessment::new(Agreement::Plausible, mismatches),
        }
    }

    /// Assesses a value that no replay gives. `tapes` compute it with and without the `lines`.
    fn assess_by_bound(&self, mut tapes: Vec<&Tape>) -> Assessment {
        let (actual, digits) = (&self.written.value, self.written.to_tolerance());
        let find_digit_mismatches = |tape: &Tape| digits.find_mismatches(actual, tape.get_result());
        let mut working_decimal_places = self.written.get_decimal_places();
        // If one tape gives every other entry, it shows how precisely the student worked.
        let isolates_entry = |tape: &&Tape| find_digit_mismatches(tape).len() == 1;
        if actual.shape().entry_count() > 1 && tapes.iter().any(isolates_entry) {
            tapes.retain(isolates_entry);
        } else {
            let count_decimals = |(_, line): &Line| find_decimal_places(&line.value);
            let counts = self.lines.iter().filter_map(count_decimals);
            let coarsest = counts.filter(|count| *count >= MIN_DECIMAL_PLACES).min();
            working_decimal_places =
                working_decimal_places.min(coarsest.unwrap_or(MIN_DECIMAL_PLACES));
        }
        let mut assessment = Assessment::new(Agreement::Contradicted, Vec::new());
        for tape in &tapes {
            let bound = RoundingBound::new(tape, self.written, working_decimal_places);
            let mismatches = bound.entries.find_mismatches(actual, tape.get_result());
            if mismatches.is_empty()
                && !self.written.is_exact()
                && !self.has_length_error(bound.length)
            {
                assessment.agreement = Agreement::Plausible;
            } else if assessment.mismatches.is_empty() {
                assessment.mismatches = mismatches;
            }
        }
        if assessment.mismatches.is_empty() {
            assessment.mismatches = find_digit_mismatches(tapes[0]);
        }
        assessment
    }

    fn has_length_error(&self, max_error: f64) -> bool {
        self.expected.is_unit_vector()
            && (self.written.value.norm().0 - 1.0).abs() > max_error.min(MAX_LENGTH_ERROR)
    }

    /// Returns whether the value would be correct if more digits were written, or had been kept.
    fn has_too_few_digits(&self) -> bool {
        let InputPrecision::Decimal { decimal_places, .. } = self.written.precision else {
            return false;
        };
        let actual = &self.written.value;
        let ulp = Digits::Decimals(decimal_places.into()).compute_ulp(0.0);
        let is_shortened = actual.iter_cells().all(|cell| {
            let (actual, expected) = (actual[cell].0 / ulp, self.expected[cell].0 / ulp);
            (expected.round() - actual).abs() < 1e-6 || (expected.trunc() - actual).abs() < 1e-6
        });
        match decimal_places {
            0 => {
                let max_error = MAX_INTEGER_RELATIVE_ERROR * self.expected.norm().0;
                is_shortened && actual.minus(self.expected).norm().0 <= max_error
            }
            1 if !is_shortened && self.written.significant_figures < MIN_SIGNIFICANT_FIGURES => {
                !self.has_length_error(MAX_LENGTH_ERROR)
                    && compute_tolerance(self.environment, self.expr, Rounding::ByHand(1))
                        .accepts(actual, self.expected)
            }
            _ => is_shortened,
        }
    }
}
