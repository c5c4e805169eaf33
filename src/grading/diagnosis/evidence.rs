//! Tests a hypothesis against the student's other lines, and a program's other runs.

use super::{Hypothesis, Source, costs};
use crate::derivation::{Effect, Environment};
use crate::expr::{Expr, Scope, SymbolId};
use crate::grading::assessment::Line;
use crate::grading::tolerance::compute_tolerance;
use crate::grading::{GradingContext, OutputDiagnosis, Rounding, TolerancePolicy};
use crate::input::ParsedValue;
use crate::math::Float;

/// A long calculation is tested only against this many of its last lines.
const MAX_LONG_LINE_COUNT: usize = 2;

impl GradingContext<'_> {
    /// Returns `None` if a line contradicts `hypothesis`: it would change a correct line, or it
    /// fails to predict a line that the answer depends on. A later line may have an error of its
    /// own, so failing to predict it only adds to the cost.
    pub(super) fn test_against_lines(&self, mut hypothesis: Hypothesis) -> Option<Hypothesis> {
        if self.correct_lines.is_empty() && self.written_lines.is_empty() {
            return Some(hypothesis);
        }
        let mut environments = vec![self.apply_hypothesis(&hypothesis).0];
        // The rows and the translation of a matrix may also be miscopied from correct lines.
        if hypothesis.source == Source::MatrixParts
            && let Some(roles) = self.environment.symbol_table().roles
        {
            let mut frame_bindings = hypothesis.bindings.clone();
            let assembled = [roles.rotation, roles.translation, roles.matrix];
            frame_bindings.retain(|(symbol, _)| !assembled.contains(symbol));
            environments.push(self.environment.with_formulas(&frame_bindings));
        }
        let is_other_line = |(symbol, _): &&Line| self.answer.as_symbol() != Some(*symbol);
        for (symbol, _) in self.correct_lines.iter().filter(is_other_line) {
            let preserves_line = |environment| self.preserves_value(environment, *symbol);
            if !environments.iter().any(preserves_line) {
                return None;
            }
        }
        let mut lines = Vec::from_iter(self.written_lines.iter().filter(is_other_line));
        if self.is_long_calculation() {
            lines.drain(..lines.len().saturating_sub(MAX_LONG_LINE_COUNT));
        }
        for line in lines {
            let predicts_line = |environment| self.predicts_line(environment, line);
            if !environments.iter().any(predicts_line) {
                let is_changed = !self.preserves_value(&environments[0], line.0);
                if self.dependencies.contains(&line.0)
                    || is_changed && self.predicts_line(&self.environment, line)
                {
                    return None;
                }
                hypothesis.cost += costs::UNPREDICTED_LINE;
            }
        }
        Some(hypothesis)
    }

    /// Returns whether `symbol` has its expected value in `environment`, or an accepted multiple.
    fn preserves_value(&self, environment: &Environment<Float>, symbol: SymbolId) -> bool {
        let mut expr = Expr::from_symbol(symbol);
        if self.is_scalable(symbol) {
            expr = expr.normalized();
        }
        let expected = expr.evaluate(&self.environment);
        Effect::from_results(&expected, &expr.evaluate(environment)) == Effect::Unchanged
    }

    fn predicts_line(&self, environment: &Environment<Float>, (symbol, line): &Line) -> bool {
        let Ok(predicted) = environment.get_value(*symbol) else {
            return false;
        };
        let factor = if self.is_scalable(*symbol) {
            line.value.norm().0 / predicted.norm().0
        } else {
            1.0
        };
        let (_, rounding) = Rounding::infer_range(line.precision, TolerancePolicy::Hand);
        let scaled = predicted.scale_by(&Float(factor));
        // Twice the rounding error also covers truncation.
        let compute = || {
            compute_tolerance(environment, &Expr::from_symbol(*symbol), rounding)
                .scale_by(2.0 * factor)
                .widen_to(&line.to_tolerance())
        };
        factor.is_normal()
            && (line.has_digits_of(&scaled) || compute().accepts(&line.value, &scaled))
    }

    /// Returns whether only the direction of a line for `symbol` is evidence. A program may print
    /// an axis before it normalizes it.
    fn is_scalable(&self, symbol: SymbolId) -> bool {
        let definition = &self.environment.symbol_table()[symbol];
        definition.hand_formula.is_some()
            || self.policy == TolerancePolicy::Program && definition.axis.is_some()
    }

    pub(super) fn holds_on_other_runs(&self, hypothesis: &Hypothesis) -> bool {
        self.other_runs.iter().all(|run: &&OutputDiagnosis| {
            let context = run.create_grading_context(TolerancePolicy::Program);
            let parsed = run.graded_value.as_parsed_value();
            // Where the formulas divide by zero, a program may print NaN, zeros or anything else.
            parsed.has_nan
                || context.predict_answer(hypothesis).is_none()
                || context.verify_hypothesis(hypothesis, parsed)
        })
    }

    /// Returns whether `hypothesis` reproduces `parsed` in this environment.
    pub fn verify_hypothesis(&self, hypothesis: &Hypothesis, parsed: &ParsedValue) -> bool {
        let (_, rounding) = Rounding::infer_range(parsed.precision, self.policy);
        !parsed.has_nan && self.reproduces_answer(hypothesis, &parsed.value.to_float(), rounding)
    }
}
