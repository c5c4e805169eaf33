//! The rounding replay: searches for a way of working by hand that gives a student's digits.
//!
//! A replay evaluates the formulas by one [`route`], and rounds them by one [`strategy`]. All entries
//! of the answer must come from the same replay. Common replays run first, within a fixed budget.

mod route;
mod strategy;

pub use route::list_multiples;

use super::written_value::WrittenValue;
use crate::derivation::{Environment, Tape};
use crate::expr::Expr;
use crate::math::{Cell, Float, Scalar, Shape, Value};
use route::{Route, list_routes};
use strategy::{RoundingStrategy, Site, list_rounding_strategies};

/// The most operations that one search evaluates, however long the lesson is.
const MAX_OPERATION_COUNT: usize = 30_000;
/// The maximum number of operations per strategy, since its choices multiply along a chain.
const MAX_STRATEGY_OPERATION_COUNT: usize = 3_000;
/// The cost of recording a node on a tape, in evaluated operations.
const RECORDING_COST: usize = 5;
/// A match to one unit in the last place could be a coincidence for a single number, or for one of
/// the many unusual replays. Those must match to this fraction of it, which allows double rounding.
const NARROW_WINDOW_FACTOR: f64 = 0.56;

/// The highest rarity of a replay: that of its strategy, plus the formulas that its route replaces.
#[derive(Clone, Copy)]
pub enum ReplayScope {
    Common = 1,
    Unusual = 3,
}

/// Returns whether a replay of `expr` in one of `environments` gives `written`. A route is used
/// only if `is_valid_result` holds for its unrounded result.
pub fn can_reproduce(
    environments: &[&Environment<Float>],
    expr: &Expr,
    written: &WrittenValue,
    scope: ReplayScope,
    is_valid_result: &dyn Fn(&Value<Float>) -> bool,
) -> bool {
    let mut budget = MAX_OPERATION_COUNT;
    let (mut replays, mut strategies) = (Vec::new(), Vec::new());
    let mut routes = vec![vec![Route::new()]; environments.len()];
    for rarity in 0..=scope as usize {
        for (environment, routes) in environments.iter().zip(&mut routes) {
            // Most answers are reproduced at rarity 0, so the other routes are listed after it.
            if rarity == 1 {
                *routes = list_routes(environment, expr);
            }
            for route in routes.iter().filter(|route| route.len() == rarity) {
                if budget > 0
                    && let Some(tape) = Tape::new(&environment.with_formulas(route), expr)
                    && is_valid_result(tape.get_result())
                {
                    budget = budget.saturating_sub(RECORDING_COST * tape.nodes.len());
                    replays.push((rarity, Replay::new(tape, written)));
                }
            }
        }
        strategies.push(list_rounding_strategies(written, rarity));
        let is_narrow =
            rarity > ReplayScope::Common as usize || written.value.shape() == Shape::Number;
        let window_factor = if is_narrow { NARROW_WINDOW_FACTOR } else { 1.0 };
        for (route_rarity, replay) in &mut replays {
            for strategy in &strategies[rarity - *route_rarity] {
                if replay.try_strategy(strategy, window_factor, &mut budget) {
                    return true;
                }
            }
        }
    }
    false
}

/// One entry of a node that the answer copies.
struct EntryCheck {
    cell: Cell,
    written: f64,
    max_error: f64,
}

/// A node to evaluate, and the entries of the answer that it must give.
struct Instruction {
    node_index: usize,
    site: Option<Site>,
    checks: Vec<EntryCheck>,
}

/// One route, prepared for replaying under many strategies.
struct Replay {
    tape: Tape,
    /// In order of depth, so that a mismatch in an early entry ends a replay early.
    instructions: Vec<Instruction>,
    values: Vec<Value<Float>>,
    /// The untried values of a depth-first search, each with the index of its instruction.
    pending: Vec<(usize, Value<Float>)>,
}

impl Replay {
    fn new(tape: Tape, written: &WrittenValue) -> Self {
        let (mut instructions, mut depths) = (Vec::new(), Vec::<usize>::new());
        for (node_index, node) in tape.nodes.iter().enumerate() {
            let operand_depths = node.operands.iter().map(|&operand| depths[operand] + 1);
            depths.push(operand_depths.max().unwrap_or(0));
            instructions.push(Instruction {
                node_index,
                site: Site::from_node(node),
                checks: Vec::new(),
            });
        }
        let tolerance = written.to_tolerance();
        for answer_cell in written.value.iter_cells() {
            let entry = written.value[answer_cell];
            let (node_index, cell, is_negated) = tape.find_entry_origin(answer_cell);
            instructions[node_index].checks.push(EntryCheck {
                cell,
                written: entry.negate_if(is_negated).0,
                max_error: tolerance.as_matrix()[answer_cell] + 1e-12 * entry.0.abs(),
            });
        }
        instructions.retain(|instruction| {
            tape.nodes[instruction.node_index].operation.is_some()
                || instruction.site.is_some()
                || !instruction.checks.is_empty()
        });
        instructions.sort_by_key(|instruction| depths[instruction.node_index]);
        Self {
            values: tape.collect_values(),
            tape,
            instructions,
            pending: Vec::new(),
        }
    }

    /// Returns whether some choice that `strategy` allows passes every check. Decrements `budget`.
    fn try_strategy(
        &mut self,
        strategy: &RoundingStrategy,
        window_factor: f64,
        budget: &mut usize,
    ) -> bool {
        self.pending.clear();
        let mut position = 0;
        let max_count = MAX_STRATEGY_OPERATION_COUNT.max(self.instructions.len() + 1);
        for _ in 0..max_count.min(*budget) {
            let Some(instruction) = self.instructions.get(position) else {
                return true;
            };
            *budget -= 1;
            let index = instruction.node_index;
            if let Some(result) = strategy.evaluate_node(&self.tape, index, &self.values) {
                let first_index = self.pending.len();
                for &choice in strategy.get_choices(instruction.site) {
                    let value = strategy.round_value(&result, choice);
                    let passes = |check: &EntryCheck| {
                        (value[check.cell].0 - check.written).abs()
                            <= window_factor * check.max_error
                    };
                    let differs = |(_, other): &(usize, Value<Float>)| {
                        value
                            .iter_cells()
                            .any(|cell| value[cell] - other[cell] != Float(0.0))
                    };
                    if instruction.checks.iter().all(passes)
                        && self.pending[first_index..].iter().all(differs)
                    {
                        self.pending.push((position, value));
                    }
                }
            }
            let Some((resumed, value)) = self.pending.pop() else {
                return false;
            };
            self.values[self.instructions[resumed].node_index] = value;
            position = resumed + 1;
        }
        false
    }
}
