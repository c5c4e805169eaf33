//! Builds the step trace of a lesson's question from the student's lines of working.

use std::collections::HashMap;

use super::TolerancePolicy;
use super::answer::parse_working;
use super::steps::{SolutionSteps, StepTrace};
use crate::derivation::{Binding, Definition, Environment};
use crate::expr::Expr;
use crate::input;
use crate::lesson::QuestionInstance;
use crate::math::Shape;
use crate::math::Value;
use crate::progress::WorkingLine;

/// Creates the trace for the answer of `instance`. It starts from the values that the page gives
/// and the `accepted` answers, and already contains the `entered` lines.
pub fn create_trace(
    instance: &QuestionInstance,
    accepted: &[WorkingLine],
    entered: &[WorkingLine],
) -> Option<StepTrace> {
    let accepted = parse_working(instance, accepted).into_iter();
    let accepted: HashMap<_, _> = accepted
        .map(|(symbol, parsed)| (symbol, parsed.value))
        .collect();
    let is_given =
        |symbol| accepted.contains_key(&symbol) || instance.displayed_symbols.contains(&symbol);
    let gaze_environment = bind_sight_to_gaze(&instance.environment);
    let steps = SolutionSteps::from_given(
        gaze_environment.as_ref().unwrap_or(&instance.environment),
        &instance.question.as_calculation()?.answer,
        &is_given,
    );
    let mut trace = StepTrace::new(steps, TolerancePolicy::Hand).with_accepted_answers(&accepted);
    for symbol in trace.steps.symbols.clone() {
        let definition = &trace.steps.environment.symbol_table()[symbol];
        if symbol != trace.steps.get_answer_symbol()
            && let Some(line) = entered.iter().rfind(|line| line.name == definition.name)
            && let Ok(parsed) =
                input::parse_answer(&line.answer, &Value::identity(definition.shape))
        {
            trace.record_step_value(symbol, &parsed);
        }
    }
    Some(trace)
}

/// If the lesson gives a gaze, the page shows it instead of center. Returns an environment in which
/// the line of sight is computed from that gaze.
fn bind_sight_to_gaze(environment: &Environment) -> Option<Environment> {
    let roles = environment.symbol_table().roles?;
    let gaze_formula = environment.find_gaze_formula()?;
    let sight_operands = environment.get_formula(roles.sight)?.symbols();
    if !sight_operands.contains(&roles.center) {
        return None;
    }
    let gaze = gaze_formula.evaluate(environment).ok()?;
    if roles.is_sight_forward {
        return Some(environment.with_bindings([(roles.sight, gaze.into())]));
    }
    let mut symbol_table = environment.symbol_table().clone();
    symbol_table.push(Definition {
        is_input: true,
        ..Definition::from_label("gaze".into(), gaze_formula, Shape::Vector3)
    });
    let gaze_symbol = symbol_table.iter_symbols().last()?;
    let sight = Binding::Formula(Expr::from_symbol(gaze_symbol).negated());
    let environment = environment.with_symbol_table(symbol_table.into());
    Some(environment.with_bindings([(gaze_symbol, gaze.into()), (roles.sight, sight)]))
}
