//! Follow-through credit for an answer computed correctly from an earlier incorrect answer.

use std::collections::HashMap;

use super::assessment::Agreement;
use super::written_value::WrittenValue;
use super::{GradingContext, Rounding, ToleranceCache};
use crate::derivation::{Binding, Effect, Environment};
use crate::expr::{Scope, SymbolId};
use crate::input::ParsedValue;
use crate::math::{Float, Value};

/// An entry, a determinant or a sine counts as zero below this fraction of its scale.
const RELATIVE_ZERO_THRESHOLD: f64 = 0.02;

/// The student's answer to an earlier question.
#[derive(Clone)]
pub struct PreviousAnswer {
    pub value: Value<Float>,
    pub has_credit: bool,
}

/// A previous answer that this answer depends on, and its expected value.
type UsedAnswer<'a> = (&'a PreviousAnswer, Value<Float>);

impl GradingContext<'_> {
    /// Returns whether `parsed` follows from the `previous` answers by any nontrivial method.
    pub fn is_follow_through(
        &self,
        parsed: &ParsedValue,
        previous: &HashMap<SymbolId, PreviousAnswer>,
    ) -> bool {
        let written = WrittenValue::from(parsed);
        let symbol_table = self.environment.symbol_table();
        let bind_alternative = |symbol: SymbolId| {
            let formula = symbol_table[symbol].alternative.clone()?;
            Some((symbol, Binding::Formula(formula)))
        };
        let symbols = self.dependencies.iter().copied();
        let alternatives = symbols.filter_map(bind_alternative).map(Some);
        alternatives.chain([None]).any(|alternative| {
            let (environment, used) =
                self.bind_previous_answers(&self.environment.with_bindings(alternative), previous);
            let Ok(expected) = self.answer.evaluate(&environment) else {
                return false;
            };
            if Effect::from_values(&self.expected, &expected) == Effect::Unchanged
                || self.is_trivial(&expected, &used)
            {
                return false;
            }
            // The student may have used more digits of a previous answer than they typed, so the
            // rounding error of the expected answer also applies.
            let rounding = Rounding::ByHand(written.get_decimal_places());
            let tolerance = || self.get_expected_tolerance(rounding);
            let is_within_rounding =
                !written.is_exact() && tolerance().accepts(&written.value, &expected);
            let context = Self {
                environment,
                expected,
                correct_lines: Vec::new(),
                working: None,
                tolerance_cache: ToleranceCache::default(),
                ..self.clone()
            };
            is_within_rounding || context.assess_answer(&written).agreement <= Agreement::Tolerated
        })
    }

    /// Returns `base` with the `previous` answers bound, and those that the answer then depends on.
    fn bind_previous_answers<'a>(
        &self,
        base: &Environment<Float>,
        previous: &'a HashMap<SymbolId, PreviousAnswer>,
    ) -> (Environment<Float>, Vec<UsedAnswer<'a>>) {
        let list_answered = |environment: &Environment<Float>| {
            let mut symbols = environment.collect_dependencies(self.answer.symbols());
            symbols.retain(|&symbol| self.answer.as_symbol() != Some(symbol));
            symbols
                .into_iter()
                .filter(|symbol| previous.contains_key(symbol))
        };
        let bind_answer = |symbol| (symbol, previous[&symbol].value.clone().into());
        let student_environment = base.with_bindings(list_answered(base).map(bind_answer));
        let used = list_answered(&student_environment)
            .filter_map(|symbol| {
                Some((&previous[&symbol], self.environment.get_value(symbol).ok()?))
            })
            .collect();
        (student_environment, used)
    }

    /// Returns whether the `used` answers make this step trivial: they are zero, singular, parallel
    /// or axis-aligned, and their expected values are not.
    fn is_trivial(&self, follow_through_value: &Value<Float>, used: &[UsedAnswer]) -> bool {
        let holds_only_for_actual =
            |predicate: fn(&Value<Float>) -> bool, actual: &_, expected: &_| {
                predicate(actual) && !predicate(expected)
            };
        let trivializes_step = |(previous, expected): &UsedAnswer| {
            holds_only_for_actual(is_degenerate, &previous.value, expected)
                || holds_only_for_actual(is_axis_aligned, &previous.value, expected)
                    && !previous.has_credit
                    && !has_one_zeroed_entry(&previous.value, expected)
        };
        let has_parallel_pair = used.iter().enumerate().any(|(index, (first, expected))| {
            used[..index].iter().any(|(second, second_expected)| {
                are_parallel(&first.value, &second.value)
                    && !are_parallel(expected, second_expected)
            })
        });
        let only_copies_entries =
            holds_only_for_actual(is_axis_aligned, follow_through_value, &self.expected)
                && used.iter().all(|(previous, _)| {
                    is_axis_aligned(&previous.value) || follow_through_value.shape().is_matrix()
                });
        holds_only_for_actual(is_degenerate, follow_through_value, &self.expected)
            || used.iter().any(trivializes_step)
            || has_parallel_pair
            || only_copies_entries
    }
}

fn is_degenerate(value: &Value<Float>) -> bool {
    if !value.shape().is_matrix() {
        return value.is_zero();
    }
    let block = value.to_matrix3();
    block.determinant().abs()
        <= RELATIVE_ZERO_THRESHOLD * block.row_iter().map(|row| row.norm()).product::<f64>()
}

/// Counts the nonzero entries of a vector, or of a matrix's 3×3 block.
fn count_nonzero_entries(value: &Value<Float>) -> usize {
    let block = value.to_matrix3();
    let threshold = RELATIVE_ZERO_THRESHOLD * block.amax();
    block.iter().filter(|entry| entry.abs() > threshold).count()
}

/// Returns whether multiplying by `value` only copies entries, as for (0, 0, 1) or the identity.
fn is_axis_aligned(value: &Value<Float>) -> bool {
    value.shape().row_count() > 1
        && count_nonzero_entries(value) <= value.shape().column_count().min(3)
}

/// Returns whether one zeroed entry could make `expected` axis-aligned: (0, 3, 4) to (0, 0, 4).
fn has_one_zeroed_entry(actual: &Value<Float>, expected: &Value<Float>) -> bool {
    actual.shape().is_vector()
        && count_nonzero_entries(expected) == 2
        && actual.dot(expected).0 > 0.0
}

fn are_parallel(first: &Value<Float>, second: &Value<Float>) -> bool {
    let (p, q) = (first.to_vector3(), second.to_vector3());
    first.shape().is_vector()
        && second.shape().is_vector()
        && p.cross(&q).norm() <= RELATIVE_ZERO_THRESHOLD * p.norm() * q.norm()
}
