//! Explains the runs of one program together, with every camera as evidence.

use super::{OutputDiagnosis, TolerancePolicy, Verdict};

/// Regrades one failing run with all of `runs` as evidence, and returns its index and whether its
/// hypothesis holds on every camera. `runs` are ordered simplest camera first.
pub fn explain_runs(runs: &mut [&mut OutputDiagnosis]) -> Option<(usize, bool)> {
    let evidence: Vec<&OutputDiagnosis> = runs.iter().map(|run| &**run).collect();
    let regrade = |index: usize| {
        let run = evidence[index];
        let context = run.create_grading_context(TolerancePolicy::Program);
        let context = context.with_other_runs(&evidence);
        let parsed = run.graded_value.as_parsed_value();
        (index, context.grade_answer(parsed))
    };
    // General cameras come first, because a hypothesis matches a simple camera by chance more often.
    let failing = (0..evidence.len())
        .rev()
        .filter(|&index| evidence[index].grade.verdict != Verdict::Correct);
    let most_general_index = failing.clone().next()?;
    let (index, grade) = failing
        .filter(|&index| evidence[index].grade.is_explained())
        .map(regrade)
        .find(|(_, grade)| grade.is_explained())
        .unwrap_or_else(|| regrade(most_general_index));
    let is_complete = grade.is_explained();
    runs[index].grade = grade;
    Some((index, is_complete))
}
