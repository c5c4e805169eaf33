//! Grades a question that has many correct answers, by its `accept` condition.

use super::assessment::Agreement;
use super::written_value::WrittenValue;
use super::{Grade, GradingContext, SearchDepth, TolerancePolicy, Verdict};
use crate::derivation::Environment;
use crate::expr::{EvalError, Expr, Scope, SymbolId};
use crate::input::{InputPrecision, ParsedValue};
use crate::math::{Float, Value};

/// The maximum error from intermediate rounding, as a fraction of the answer's largest entry.
const MAX_RELATIVE_ROUNDING_ERROR: f64 = 0.012;
/// The maximum absolute error of an entry from intermediate rounding.
const MAX_ROUNDING_ERROR: f64 = 0.1;
/// The maximum uncertainty of an answer's digits, as a fraction of its largest entry.
const MAX_RELATIVE_UNCERTAINTY: f64 = 0.2;
/// The largest angle, in radians, that passes as parallel or as perpendicular. The digits of a
/// very short vector allow far more.
const MAX_ANGLE: f64 = 0.05;

struct AnswerScope<'a>(&'a Environment<Float>, Value<Float>);

impl Scope<Float> for AnswerScope<'_> {
    fn get_value(&self, symbol: SymbolId) -> Result<Value<Float>, EvalError> {
        if symbol == SymbolId::ANSWER {
            Ok(self.1.clone())
        } else {
            self.0.get_value(symbol)
        }
    }
}

impl GradingContext<'_> {
    pub(super) fn grade_by_condition(&self, condition: &Expr, parsed: &ParsedValue) -> Grade {
        let written = WrittenValue::from(parsed);
        let magnitude = written.value.measure_magnitude();
        // `tolerance` is the accepted error; `uncertainty` is the error that could be rounding.
        let (tolerance, uncertainty, max_angle) = match (self.policy, parsed.precision) {
            (TolerancePolicy::Absolute(distance), _) => (distance, distance, f64::INFINITY),
            (_, InputPrecision::Decimal { decimal_places, .. }) if decimal_places > 0 => {
                let unseen_error =
                    (MAX_RELATIVE_ROUNDING_ERROR * magnitude).min(MAX_ROUNDING_ERROR);
                let half_ulp = 0.5 / 10f64.powi(decimal_places.into());
                let digit_error = half_ulp.min(MAX_RELATIVE_UNCERTAINTY * magnitude);
                let tolerance = written.to_tolerance().as_matrix().amax().min(unseen_error);
                (tolerance, digit_error.max(unseen_error), MAX_ANGLE)
            }
            _ => (0.0, 0.0, MAX_ANGLE),
        };
        let find_failed_conjunct = |delta: f64, max_angle: f64| {
            let build_scope = |value| AnswerScope(&self.environment, value);
            let perturb_entry = |cell| build_scope(written.value.add_to_entry(cell, Float(delta)));
            let perturbed: Vec<_> = written.value.iter_cells().map(perturb_entry).collect();
            let scope = build_scope(written.value.clone());
            let mut conjuncts = condition.split_conjuncts().into_iter();
            conjuncts.find(|conjunct| !conjunct.is_satisfied_within(&scope, &perturbed, max_angle))
        };
        let Some(conjunct) = find_failed_conjunct(tolerance, max_angle) else {
            return Verdict::Correct.into();
        };
        // Only the lesson's sample answer has formulas to replay.
        if find_failed_conjunct(uncertainty, max_angle).is_none()
            && self.assess_answer(&written).agreement <= Agreement::Tolerated
        {
            return Verdict::Correct.into();
        }
        let mut question_context = self.clone().with_search_depth(SearchDepth::Shallow);
        question_context
            .mistakes
            .retain(|mistake| mistake.is_answer_override());
        match question_context.grade_value(parsed) {
            grade if grade.verdict == Verdict::Diagnosed => Grade {
                mismatches: Vec::new(),
                ..grade
            },
            _ if find_failed_conjunct(uncertainty, f64::INFINITY).is_none() => {
                Verdict::Imprecise.into()
            }
            _ => Grade {
                failed_condition: Some(conjunct),
                ..Verdict::Incorrect.into()
            },
        }
    }
}
