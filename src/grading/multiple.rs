//! Accepts any positive multiple of an intermediate such as b × w. By hand, students cross integer
//! vectors, remove a common factor and normalize last.

use super::assessment::Agreement;
use super::replay::list_multiples;
use super::{Grade, GradingContext, Verdict};
use crate::derivation::Binding;
use crate::expr::{Expr, SymbolId};
use crate::input::ParsedValue;
use crate::math::{Number, Scalar};

impl GradingContext<'_> {
    /// Returns the formula and the context for each common multiple of `symbol`.
    pub(super) fn build_multiple_contexts(
        &self,
        symbol: SymbolId,
        may_reduce: bool,
    ) -> impl Iterator<Item = (Expr, Self)> {
        let build_context = move |formula: Expr| {
            let context = self.with_bindings([(symbol, Binding::Formula(formula.clone()))])?;
            Some((formula, context))
        };
        list_multiples(&self.environment, symbol, may_reduce)
            .into_iter()
            .filter_map(build_context)
    }

    /// Grades `parsed` as a multiple of the expected value, or returns `None` if it is not one.
    pub(super) fn grade_as_multiple(&self, parsed: &ParsedValue) -> Option<Grade> {
        let symbol = self.answer.as_symbol()?;
        let definition = self.environment.get_definition(symbol);
        definition.hand_formula.as_ref()?;
        let actual = parsed.value.to_vector3();
        let is_integer = parsed.value.to_integers().is_some();
        if is_integer
            && !parsed.has_nan
            && (actual.normalize() - self.expected.to_vector3().normalize()).amax() < 1e-9
        {
            return Some(Verdict::Correct.into());
        }
        let distance = |context: &Self| {
            let expected = context.expected.to_vector3();
            let is_mismatch = |&row: &usize| (actual[row] - expected[row]).abs() > 0.02;
            let mismatch_count = (0..3).filter(is_mismatch).count();
            (mismatch_count, (actual.norm() / expected.norm()).ln().abs())
        };
        let mut closest = None;
        for (_, context) in self.build_multiple_contexts(symbol, is_integer) {
            if distance(&context) < distance(closest.as_ref().unwrap_or(self)) {
                closest = Some(context);
            }
        }
        let closest = closest?;
        let grade = closest.grade_value(parsed);
        // A multiple can be closer by chance when its factor is nearly 1.
        if grade.verdict != Verdict::Correct
            && self.assess_answer(&parsed.into()).agreement == Agreement::Reproduced
            && !parsed.has_nan
        {
            return None;
        }
        // This step's mistakes are defined for the unscaled value, so rescale the answer.
        let scale = Number::from_f64(self.expected.norm().0 / closest.expected.norm().0);
        let scaled = || ParsedValue {
            value: parsed.value.scale_by(&scale),
            ..parsed.clone()
        };
        matches!(grade.verdict, Verdict::Diagnosed | Verdict::Incorrect)
            .then(|| self.grade_value(&scaled()))
            .filter(|grade| !grade.explanations.is_empty())
            .or(Some(grade))
    }
}
