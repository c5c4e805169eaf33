//! The parts of the `--json` output that several commands share.

use serde_json::{Value as Json, json};

use crate::expr::SymbolId;
use crate::grading::{MatrixFormat, OutputDiagnosis, Verdict};
use crate::math::{Number, Scalar, Value};
use crate::render::{Block, Layout};

/// Formats `blocks` without line wrapping.
pub fn format_unwrapped(mut layout: Layout, blocks: &[Block]) -> String {
    layout.width = usize::MAX / 2;
    layout.format_plain_text(blocks).trim_end().into()
}

pub fn format_verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Correct | Verdict::FollowThrough => "correct",
        Verdict::Imprecise => "imprecise",
        Verdict::Diagnosed => "diagnosed",
        Verdict::Incorrect => "wrong",
    }
}

/// Serializes a vector as an array, and a matrix as an array of rows.
pub fn serialize_value(value: &Value<Number>, serialize_entry: impl Fn(&Number) -> Json) -> Json {
    let entries: Vec<_> = value.iter_entries().map(serialize_entry).collect();
    if value.shape().is_matrix() {
        entries.chunks(value.shape().row_count()).collect()
    } else {
        entries.into()
    }
}

pub fn serialize_decimals(value: &Value<Number>) -> Json {
    serialize_value(value, |entry| entry.to_f64().into())
}

/// Returns the hypothesis of `diagnosis`, or null if it is correct.
pub fn serialize_hypothesis(diagnosis: &OutputDiagnosis) -> Json {
    if diagnosis.grade.verdict == Verdict::Correct {
        return Json::Null;
    }
    let (hypothesis, table) = (
        &diagnosis.grade.hypothesis,
        diagnosis.environment.symbol_table(),
    );
    let get_name = |symbol: SymbolId| table[symbol].name.clone();
    // An intermediate length or product is not in `table`, so a lesson cannot rebind it.
    let is_named = |symbol: &SymbolId| table.has_symbol(*symbol);
    let mut replace = serde_json::Map::new();
    for (symbol, formula) in &hypothesis.bindings {
        if is_named(symbol) && formula.symbols().iter().all(is_named) {
            replace.insert(get_name(*symbol), formula.to_source(&get_name).into());
        }
    }
    let is_complete = hypothesis.is_complete && replace.len() == hypothesis.bindings.len();
    json!({ "complete": is_complete, "replace": replace })
}

/// Returns the flags of the nearest format, and the hypothesis under those flags.
pub fn serialize_nearest_format(nearest: &OutputDiagnosis) -> Json {
    let flags = nearest.format.as_ref().map(MatrixFormat::to_flags);
    json!({ "flags": flags, "account": serialize_hypothesis(nearest) })
}
