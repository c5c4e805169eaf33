//! Locates a value in a program's output.
//!
//! A heading that repeats is a series of frames, of which the last counts. The last frames with the
//! highest [`Rank`] are the candidates.

mod matlab;
mod rank;

use std::mem::replace;
use std::ops::RangeInclusive;

pub use rank::is_other_matrix_heading;

use super::lists::Source;
use super::number_list::NumberList;
use super::parsed_value::list_accepted_shapes;
use super::rows::scan_values;
use super::{ParseError, ParseErrorKind, ParsedValue, Result, parse_strict, slice_text};
use crate::math::{Number, Value};
use rank::{Rank, rank_list};

/// Limits the series that are kept, because a log may have any number of different headings.
const MAX_SERIES_COUNT: usize = 32;

#[derive(Clone, Debug)]
pub struct OutputMatch {
    pub parsed: ParsedValue,
    /// The one-based line range of the value, or `None` if it is the entire text.
    pub lines: Option<RangeInclusive<usize>>,
    /// The index of the value among all those of its shape in the output.
    pub index: usize,
    /// Whether the output had only twelve entries, and 0 0 0 1 was added.
    pub was_completed: bool,
    /// Whether it is a `Float32Array`, which shows the storage order and has no rows or columns.
    pub is_typed_array: bool,
    /// Whether its heading or its entries are those of another value, such as a rotation.
    pub is_other_value: bool,
    /// The line range of a different candidate.
    pub alternative_lines: Option<RangeInclusive<usize>>,
}

impl OutputMatch {
    pub fn new(parsed: ParsedValue, lines: Option<RangeInclusive<usize>>) -> Self {
        Self {
            parsed,
            lines,
            index: 0,
            was_completed: false,
            is_typed_array: false,
            is_other_value: false,
            alternative_lines: None,
        }
    }
}

/// Finds the last candidate for the value `name` in `text`, in the shape of `expected`. NaN sets
/// `has_nan` and is no error.
pub fn find_value_in_output(
    text: &str,
    name: &str,
    expected: &Value<Number>,
) -> Result<OutputMatch> {
    let mut candidates = find_candidates(text, name, expected, None)?;
    Ok(candidates.swap_remove(candidates.len() - 1))
}

/// Finds at least one value in `text` that could be `name`, or only the one at `selected_index`.
pub fn find_candidates(
    text: &str,
    name: &str,
    expected: &Value<Number>,
    selected_index: Option<usize>,
) -> Result<Vec<OutputMatch>> {
    let shapes = list_accepted_shapes(expected);
    let text = &*matlab::normalize_output(text);
    // Remove YAML list markers, which would parse as minus signs.
    let is_yaml = text.lines().count() > 1 && text.lines().all(|line| line.starts_with("- "));
    let stripped = is_yaml.then(|| text.replace("- ", "  "));
    let error = match parse_strict(stripped.as_deref().unwrap_or(text), &shapes) {
        Ok(parsed) if selected_index.unwrap_or(0) == 0 => {
            let mut found = OutputMatch::new(parsed.resize_to(expected.shape())?, None);
            found.is_typed_array = text.contains("Float32Array");
            return Ok(vec![found]);
        }
        result => result.err(),
    };
    let find_line = |offset: usize| 1 + text.split_at(offset).0.matches('\n').count();
    for &shape in &shapes {
        let (frames, count) = select_frames(text, name, shape.entry_count(), selected_index);
        let was_ranked = count > 1 && selected_index.is_none();
        let build_match = |frame: &Frame| {
            let NumberList { entries, order, .. } = &frame.list;
            let end = entries.iter().map(|entry| entry.span.end).max();
            Ok(OutputMatch {
                parsed: ParsedValue::new(shape, entries, order)?.resize_to(expected.shape())?,
                lines: Some(find_line(entries[0].span.start)..=find_line(end.unwrap_or(0))),
                index: frame.index,
                was_completed: entries.iter().any(|entry| entry.span.is_empty()),
                is_typed_array: frame.series.contains("FloatArray"),
                is_other_value: frame.rank < Rank::Diagonal && was_ranked,
                alternative_lines: None,
            })
        };
        if !frames.is_empty() {
            return frames.iter().map(build_match).collect();
        }
    }
    let message = match (error, selected_index) {
        (Some(error), None)
            if !text.trim().contains('\n') || error.kind == ParseErrorKind::Incomplete =>
        {
            return Err(error);
        }
        (_, Some(index)) => format!("the output has no matrix number {}", index + 1),
        _ => format!(
            "the output does not contain {}; print its numbers together, with no words between them",
            shapes[0]
        ),
    };
    Err(ParseError::from_message(message))
}

struct Frame {
    /// The letters of the heading, which the frames of one series share.
    series: String,
    rank: Rank,
    index: usize,
    list: NumberList,
}

/// Returns the best frames with `entry_count` entries, and the total number of such frames.
fn select_frames(
    text: &str,
    name: &str,
    entry_count: usize,
    selected_index: Option<usize>,
) -> (Vec<Frame>, usize) {
    let (mut frames, mut count, mut end) = (Vec::<Frame>::new(), 0, 0);
    for mut list in scan_values(text, Source::Program { entry_count }) {
        // One or two numbers may be a part of a heading, as in "frame 3, view".
        if list.entries.len() < entry_count.min(3) {
            continue;
        }
        let heading = find_heading(text, replace(&mut end, list.span.end), &list);
        list.complete_matrix(heading);
        if list.entries.len() != entry_count {
            continue;
        }
        let frame = Frame {
            series: heading.replace(|c: char| !c.is_alphabetic(), ""),
            rank: rank_list(&list.entries, heading, name),
            index: count,
            list,
        };
        count += 1;
        let outranks = |other: &Frame| other.series == frame.series && other.rank > frame.rank;
        let is_candidate = frame.rank > Rank::Formula && !frames.iter().any(outranks);
        if selected_index.map_or(is_candidate, |selected| selected == frame.index) {
            frames.retain(|other| other.series != frame.series);
            frames.push(frame);
            frames.sort_by_key(|frame| frame.rank);
            frames.drain(..frames.len().saturating_sub(MAX_SERIES_COUNT));
        }
    }
    // A diagonal matrix may be an unfinished view matrix, so it remains a candidate.
    let min_rank = match frames.last().map(|best| best.rank) {
        Some(Rank::Possible) | None => Rank::Diagonal,
        Some(best) => best,
    };
    frames.retain(|frame| frame.rank >= min_rank);
    (frames, count)
}

/// Returns the last line of words in `text` that ends before `list`, and the text from there to the
/// first entry. The line is omitted if it starts before `start`.
fn find_heading<'a>(text: &'a str, start: usize, list: &NumberList) -> &'a str {
    let above = slice_text(text, start..list.span.start).rsplit_once('\n');
    let above = above.map_or("", |(above, _)| above);
    let above = above.trim_end_matches(|c: char| !c.is_alphabetic());
    let line_start = above.rfind('\n').map_or(0, |offset| offset + 1);
    slice_text(text, start + line_start..list.entries[0].span.start)
}
