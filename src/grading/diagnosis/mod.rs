//! Builds a hypothesis for an incorrect answer: what the student computed, part by part.
//!
//! The candidates are the single edits of each definition. Most answers have only enough digits to
//! identify one edit (`edits`). A view matrix contains its axes and its translation separately, so
//! edits are tried per definition (`frame`), and the remaining search is over how the parts were
//! assembled (`matrix`, `rows`, `translation`). These searches only generate candidates: `ranking`
//! tests them against the `evidence`, and chooses.

mod costs;
mod edits;
mod evidence;
mod frame;
mod known_mistakes;
mod matrix;
mod observation;
mod ranking;
mod rows;
mod translation;

use std::sync::Arc;

pub use observation::Observation;
pub(super) use ranking::Evidence;

use super::{GradingContext, Rounding};
use crate::derivation::{Change, Environment, Mistake, compute_column_scale, format_edit_id};
use crate::expr::{EditedFormula, Expr, FunctionFault, Operation, SymbolId};
use crate::math::{Float, Shape, Value};

/// Every tolerance takes time in proportion to the definitions that an answer depends on. With more
/// than this many, fewer hypotheses are verified.
const MAX_SHORT_DEPENDENCY_COUNT: usize = 32;

/// The kind of search that produced a hypothesis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    KnownMistakes,
    MatrixParts,
    #[default]
    Formula,
}

#[derive(Clone, Debug, Default)]
pub struct Hypothesis {
    /// The replaced definitions, as in a `[[mistake]]`.
    pub bindings: Vec<(SymbolId, Expr)>,
    /// The formula that replaces the answer's own, if the answer is not a definition.
    pub answer: Option<Expr>,
    pub source: Source,
    /// About 1 for each fault. The lowest cost ranks first.
    pub cost: f64,
    /// Whether `bindings` reproduce every entry of the answer.
    pub is_complete: bool,
    /// The findings in display order.
    pub findings: Vec<Finding>,
}

/// One fact about the answer. Row indices start at 0 and refer to the expected matrix.
#[derive(Clone, Debug)]
pub enum Finding {
    /// The other findings compare the parts with those of a camera-to-world matrix.
    MatchedAsPose,
    Transposed,
    Inverted,
    AxesInColumns,
    BottomRightEntry(i32),
    KnownMistake(Arc<Mistake>),
    /// The answer equals this intermediate step, or its negation.
    StoppedAtStep(Expr),
    /// The edited symbol (`None` for the answer's own formula), the original formula and the edit.
    Edit(Option<SymbolId>, Expr, EditedFormula),
    FunctionFault(FunctionFault),
    /// The row equals this vector instead of the expected axis with the expected sign.
    RowEquals(usize, Expr),
    /// One entry of the row equals this expression, and the others are correct.
    EntryEquals(usize, usize, Expr),
    EntrySign(usize, usize),
    /// The row is parallel to this axis and has this length, which may be the length of a symbol.
    RowParallel(usize, Expr, f64, Option<SymbolId>),
    RowMismatch(usize, Option<usize>),
    RowsCorrect(Vec<usize>),
    /// The whole translation equals this vector.
    TranslationEquals(Expr),
    TranslationEntryEquals(usize, Expr),
    TranslationSign(Vec<usize>),
    TranslationSwapped([usize; 2]),
    TranslationMismatch(Vec<usize>),
    /// The translation is consistent with the student's own rows.
    TranslationConsistent,
}

impl Finding {
    /// Returns whether the finding reports an error. A transposed layout is not an error.
    fn is_error(&self) -> bool {
        !matches!(
            self,
            Self::MatchedAsPose
                | Self::Transposed
                | Self::RowsCorrect(_)
                | Self::TranslationConsistent
        )
    }

    /// Returns the id for the log, or `None` for a part that is correct or unrecognized.
    pub fn format_id(&self, symbol_name: &dyn Fn(SymbolId) -> String) -> Option<String> {
        let format_components = |rows: &[usize]| {
            String::from_iter(rows.iter().map(|&row| Operation::COMPONENT_NAMES[row]))
        };
        let source = |expr: &Expr| expr.to_source(symbol_name);
        Some(match self {
            Self::Transposed => "transposed".into(),
            Self::Inverted => "inverted".into(),
            Self::AxesInColumns => "axes-in-columns".into(),
            Self::BottomRightEntry(_) => "corner".into(),
            Self::KnownMistake(mistake) => mistake.id.clone(),
            Self::FunctionFault(fault) => fault.format_id(),
            Self::StoppedAtStep(step) => format!("stopped-at:{}", source(step)),
            Self::Edit(symbol, _, edited) => {
                format_edit_id(symbol.map(symbol_name).as_deref(), edited.edit)
            }
            Self::RowEquals(row, vector) => {
                format!("row-{}:{}", row + 1, source(vector))
            }
            Self::EntryEquals(row, column, entry) => {
                format!("row-{}-entry-{}:{}", row + 1, column + 1, source(entry))
            }
            Self::EntrySign(row, column) => format!("row-{}-entry-{}:sign", row + 1, column + 1),
            Self::RowParallel(row, _, _, Some(vector)) => {
                format!("row-{}:{}", row + 1, symbol_name(*vector))
            }
            Self::TranslationEquals(vector) => {
                format!("translation:{}", source(vector))
            }
            Self::TranslationEntryEquals(row, entry) => {
                format!("translation-{}:{}", row + 1, source(entry))
            }
            Self::TranslationSign(rows) => format!("translation-sign:{}", format_components(rows)),
            Self::TranslationSwapped(rows) => {
                format!("translation-exchanged:{}", format_components(rows))
            }
            Self::MatchedAsPose
            | Self::RowParallel(..)
            | Self::RowMismatch(..)
            | Self::RowsCorrect(_)
            | Self::TranslationMismatch(_)
            | Self::TranslationConsistent => return None,
        })
    }
}

impl Hypothesis {
    pub fn count_errors(&self) -> usize {
        let findings = self.findings.iter();
        findings.filter(|finding| finding.is_error()).count()
    }

    /// Returns whether no finding puts an axis outside its expected row.
    pub fn has_axes_in_expected_rows(&self) -> bool {
        use Finding::{AxesInColumns, RowEquals, Transposed};
        let moves_axis =
            |finding: &_| matches!(finding, Transposed | AxesInColumns | RowEquals(..));
        !self.findings.iter().any(moves_axis)
    }

    fn from_mistakes(mistakes: &[&Arc<Mistake>]) -> Self {
        let mut hypothesis = Self {
            source: Source::KnownMistakes,
            is_complete: true,
            ..Self::default()
        };
        let (stacked, unstacked): (Vec<&Arc<Mistake>>, Vec<_>) =
            mistakes.iter().partition(|mistake| mistake.is_stackable);
        for mistake in unstacked.into_iter().chain(stacked) {
            for (symbol, formula) in mistake.get_replacements() {
                hypothesis.stack_binding(*symbol, formula);
            }
            hypothesis.cost += match &mistake.change {
                Change::Answer(formula) => {
                    hypothesis.answer = Some(formula.clone());
                    costs::NO_ERROR
                }
                Change::Definitions(_) if mistake.is_stackable && mistakes.len() > 1 => {
                    costs::STACKED_MISTAKE
                }
                Change::Definitions(_) => costs::FAULT,
            };
        }
        let mistakes = mistakes.iter().copied().cloned();
        hypothesis.findings = mistakes.map(Finding::KnownMistake).collect();
        hypothesis
    }

    /// Creates a hypothesis of one fault. A replacement for `None` is for the answer's own formula.
    fn from_formulas(
        replacements: impl IntoIterator<Item = (Option<SymbolId>, Expr)>,
        finding: Finding,
        extra_cost: f64,
    ) -> Self {
        let mut hypothesis = Self {
            is_complete: true,
            findings: vec![finding],
            cost: costs::FAULT + extra_cost,
            ..Self::default()
        };
        for (symbol, formula) in replacements {
            match symbol {
                Some(symbol) => hypothesis.bindings.push((symbol, formula)),
                None => hypothesis.answer = Some(formula),
            }
        }
        hypothesis
    }

    /// Binds `symbol` to `formula`, in which `symbol` refers to its binding so far.
    fn stack_binding(&mut self, symbol: SymbolId, formula: &Expr) {
        match self.bindings.iter_mut().find(|(other, _)| *other == symbol) {
            Some((_, earlier)) => *earlier = formula.substitute_symbol(symbol, earlier),
            None => self.bindings.push((symbol, formula.clone())),
        }
    }

    pub fn iter_mistakes(&self) -> impl Iterator<Item = &Arc<Mistake>> {
        self.findings.iter().filter_map(|finding| match finding {
            Finding::KnownMistake(mistake) => Some(mistake),
            _ => None,
        })
    }
}

impl GradingContext<'_> {
    fn is_long_calculation(&self) -> bool {
        self.dependencies.len() > MAX_SHORT_DEPENDENCY_COUNT
    }

    /// Returns the environment and the answer's formula under `hypothesis`.
    fn apply_hypothesis<'b>(
        &'b self,
        hypothesis: &'b Hypothesis,
    ) -> (Environment<Float>, &'b Expr) {
        let answer = hypothesis.answer.as_ref().unwrap_or(self.answer);
        (self.environment.with_formulas(&hypothesis.bindings), answer)
    }

    /// Returns the answer under `hypothesis`, or `None` if it fails to evaluate.
    fn predict_answer(&self, hypothesis: &Hypothesis) -> Option<Value<Float>> {
        let (environment, answer) = self.apply_hypothesis(hypothesis);
        answer.evaluate(&environment).ok()
    }

    /// Returns whether the answer under `hypothesis` matches `actual` within tolerance.
    fn reproduces_answer(
        &self,
        hypothesis: &Hypothesis,
        actual: &Value<Float>,
        rounding: Rounding,
    ) -> bool {
        let (environment, answer) = self.apply_hypothesis(hypothesis);
        let tolerance = || {
            self.policy
                .compute_tolerance(&environment, answer, rounding)
        };
        answer.evaluate(&environment).is_ok_and(|value| {
            is_near(actual, &value, rounding) && tolerance().accepts(actual, &value)
        })
    }
}

/// A fast prefilter that rejects a `value` far from `actual`, because computing a tolerance takes
/// about a dozen evaluations.
fn is_near(actual: &Value<Float>, value: &Value<Float>, rounding: Rounding) -> bool {
    let is_number = actual.shape() == Shape::Number;
    let (actual, value) = (actual.to_padded_matrix(), value.to_padded_matrix());
    let is_column_near = |column| {
        (actual - value).column(column).amax()
            <= rounding.estimate_max_relative_error() * compute_column_scale(&value, column)
    };
    is_number || (0..4).all(is_column_near)
}
