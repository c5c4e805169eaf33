//! Combines the assessment of an answer and its ranked hypotheses into a grade.

use super::assessment::{Agreement, Assessment, Comparison};
use super::diagnosis::Evidence;
use super::rounding::Rounding;
use super::written_value::WrittenValue;
use super::{Grade, GradingContext, SearchDepth, TolerancePolicy, Verdict};
use crate::input::ParsedValue;

impl GradingContext<'_> {
    /// Grades `parsed` against the single expected value.
    pub(super) fn grade_value(&self, parsed: &ParsedValue) -> Grade {
        let written = WrittenValue::from(parsed);
        let Assessment {
            agreement,
            mismatches,
        } = self.assess_answer(&written);
        if agreement == Agreement::Reproduced && !parsed.has_nan {
            return Verdict::Correct.into();
        }
        if self.search_depth == SearchDepth::CreditOnly && agreement > Agreement::Tolerated {
            return Verdict::Incorrect.into();
        }
        if let Some(grade) = self.grade_symptom(parsed) {
            return Grade {
                mismatches,
                ..grade
            };
        }
        let evidence = Evidence {
            written: &written,
            agreement,
            mismatches: &mismatches,
        };
        let mut grade = self.build_grade(self.rank_hypotheses(&evidence));
        let (rounding, _) = Rounding::infer_range(written.precision, self.policy);
        match agreement {
            _ if grade.is_explained() => {
                grade.observations.extend(
                    (!grade.alternatives.is_empty())
                        .then(|| self.detect_negation(&written.value, rounding))
                        .flatten(),
                );
            }
            Agreement::Reproduced | Agreement::Tolerated => return Verdict::Correct.into(),
            Agreement::Plausible => grade.verdict = Verdict::Imprecise,
            Agreement::Contradicted => {
                if grade.hypothesis.findings.is_empty() && self.search_depth == SearchDepth::Full {
                    grade.observations = self.collect_observations(&written.value, rounding);
                }
            }
        }
        Grade {
            mismatches,
            ..grade
        }
    }

    pub(super) fn assess_answer(&self, written: &WrittenValue) -> Assessment {
        let mut assessment = match self.working {
            Some(trace) => trace.assess_answer(self.answer.as_symbol(), written),
            None => Comparison {
                environment: &self.environment,
                expr: self.answer,
                expected: &self.expected,
                written,
                lines: &self.correct_lines,
            }
            .assess(self.policy),
        };
        if self.is_held
            && self.policy == TolerancePolicy::Hand
            && assessment.agreement == Agreement::Plausible
        {
            let rounding = Rounding::ByHand(written.get_decimal_places());
            let tolerance = self
                .get_expected_tolerance(rounding)
                .widen_to(&written.to_tolerance());
            if tolerance.accepts(&written.value, &self.expected) && !written.value.is_zero() {
                assessment.agreement = Agreement::Tolerated;
            }
        }
        assessment
    }

    /// Grades NaN, zero axes and storage defects. They skip the search for hypotheses, because
    /// zeros and repeated rows match many edits by chance.
    fn grade_symptom(&self, parsed: &ParsedValue) -> Option<Grade> {
        let actual = parsed.value.to_float();
        let (observation, hypotheses) = match self.detect_symptom(&actual, parsed.has_nan) {
            Some(observation) => (observation, Vec::new()),
            None => (
                self.detect_degenerate_frame(&actual, parsed.has_nan)?,
                self.rank_degenerate_frame_hypotheses(&actual, parsed.has_nan),
            ),
        };
        Some(Grade {
            observations: vec![observation],
            ..self.build_grade(hypotheses)
        })
    }
}
