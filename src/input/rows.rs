//! Stacks lists on consecutive lines into matrices and column vectors.

use std::collections::VecDeque;
use std::iter::{Peekable, from_fn};

use super::lists::{Source, scan_lists};
use super::number_list::NumberList;
use super::slice_text;
use super::token::Entry;

/// One more than the height of the tallest block. It is prime, so no height divides a longer run.
const LOOKAHEAD_ROW_COUNT: usize = 17;
/// Bounds the memory for a very long line, which is split into several rows.
const MAX_LISTS_PER_ROW: usize = 64;

/// The lists that stand side by side on one line.
struct Row {
    lists: Vec<NumberList>,
    width: usize,
    is_labeled: bool,
    /// What precedes the row.
    separator: Separator,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Separator {
    LineBreak,
    BlankLine,
    /// A line of words, or a row of another width.
    Boundary,
}

/// Returns the lists in `text`, with each block of rows as one list, and each `prefix` set.
pub fn scan_values(text: &str, source: Source) -> impl Iterator<Item = NumberList> {
    let mut lists = scan_lists(text, source).peekable();
    let (mut window, mut previous) = (VecDeque::new(), (0, 0));
    let blocks = from_fn(move || {
        while window.len() < LOOKAHEAD_ROW_COUNT
            && let Some(line) = take_line(text, &mut lists)
        {
            let row = window.push_back_mut(Row::new(text, line, source, previous));
            previous = (row.lists[row.lists.len() - 1].span.end, row.width);
        }
        window.front()?;
        let height = measure_block(window.make_contiguous(), source).unwrap_or(1);
        Some(stack_rows(text, window.drain(..height).collect()))
    });
    blocks.flatten()
}

/// Takes the lists of one row. The separator of an enumeration ends it, as a line break does.
fn take_line(
    text: &str,
    lists: &mut Peekable<impl Iterator<Item = NumberList>>,
) -> Option<Vec<NumberList>> {
    let mut line = vec![lists.next()?];
    while let Some(next) = lists.next_if(|next| {
        let gap = slice_text(text, line[line.len() - 1].span.end..next.span.start);
        line.len() < MAX_LISTS_PER_ROW
            && !gap.contains('\n')
            && !matches!(gap.trim(), "," | ";" | "and")
    }) {
        line.push(next);
    }
    Some(line)
}

impl Row {
    /// `previous` is the end offset and the width of the row above.
    fn new(
        text: &str,
        mut lists: Vec<NumberList>,
        source: Source,
        (mut end, previous_width): (usize, usize),
    ) -> Self {
        if let Source::Program { entry_count } = source {
            // The shorter lists of a line are timestamps, counts and the like.
            let longest = lists.iter().map(|list| list.entries.len()).max();
            lists.retain(|list| Some(list.entries.len()) == longest);
            // Drop the row index of a table.
            let entries = &mut lists[0].entries;
            let is_indexed = entry_count == 16 && matches!(entries.len(), 2 | 5);
            if is_indexed && entries[0].text.parse::<u8>().is_ok() {
                entries.remove(0);
            }
        }
        for list in &mut lists {
            list.prefix = slice_text(text, end..list.span.start).into();
            end = list.span.end;
        }
        let width = lists.iter().map(|list| list.entries.len()).sum();
        let (above, label) = lists[0]
            .prefix
            .rsplit_once('\n')
            .unwrap_or(("", &lists[0].prefix));
        let separator = match above.split_once('\n') {
            _ if width != previous_width => Separator::Boundary,
            Some((_, between)) if between.contains(char::is_alphabetic) => Separator::Boundary,
            Some((_, between)) if between.trim().is_empty() => Separator::BlankLine,
            _ => Separator::LineBreak,
        };
        let is_label = |text: &str| text.contains(|c: char| c.is_alphabetic() || "=≈→".contains(c));
        let mut suffixes = text
            .split_at(end)
            .1
            .split(|c: char| c == '\n' || c.is_numeric());
        let is_labeled = match source {
            // A logger prefixes every row, so only a vector's name is a label.
            Source::Program { entry_count } => {
                entry_count == 16 && width == 3 && label.contains([':', '='])
            }
            // Words after a vector may name it. After a row of a 4×4 matrix they are a remark.
            Source::Student => {
                is_label(label)
                    || lists[1..].iter().any(|list| is_label(&list.prefix))
                    || width < 4 && suffixes.next().is_some_and(is_label)
            }
        };
        Self {
            lists,
            width,
            is_labeled,
            separator,
        }
    }

    fn iter_entries(&self) -> impl Iterator<Item = &Entry> {
        self.lists.iter().flat_map(|list| &list.entries)
    }
}

/// Returns the height of the block that starts at `rows[0]`, if there is one.
fn measure_block(rows: &[Row], source: Source) -> Option<usize> {
    let heights = match (source, rows[0].width) {
        (_, 0 | 13..) => return None,
        (Source::Student, 3) => [3, 3],
        (Source::Student, _) => [4, 3],
        // Two matrices side by side, or one that is wrapped after eight entries.
        (Source::Program { entry_count: 16 }, 8) => [4, 2],
        (Source::Program { entry_count }, width) => {
            let counts = [entry_count, if entry_count == 16 { 12 } else { 0 }];
            counts.map(|count| if count % width == 0 { count / width } else { 0 })
        }
    };
    // Blank lines separate two blocks, unless there is no block without them.
    let mut separators = [Separator::LineBreak, Separator::BlankLine].into_iter();
    separators.find_map(|separator| {
        let later_rows = rows[1..]
            .iter()
            .take_while(|row| row.separator <= separator);
        let run = &rows[..=later_rows.count()];
        let is_run_start = rows[0].separator > separator;
        heights
            .into_iter()
            .find(|&height| starts_with_block(run, height, is_run_start))
    })
}

/// Whether the first `height` of `run`, which are adjacent rows of one width, belong together.
fn starts_with_block(run: &[Row], height: usize, is_run_start: bool) -> bool {
    let Some(block @ [first, .., last]) = run.get(..height) else {
        return false;
    };
    let label_count = block.iter().filter(|row| row.is_labeled).count();
    // Rows with several labels are separate vectors, unless the last is 0 0 0 1.
    if label_count > 1 && !last.lists[0].is_bottom_row() {
        return false;
    }
    let is_run_end = run.get(height).is_none_or(|next| next.is_labeled);
    let is_in_series = first.width >= height && run.len().is_multiple_of(height);
    let is_marked = height == 3 && label_count == 1 && (!first.is_labeled || is_run_end);
    // Among other rows of numbers, an affine matrix is recognized by its last row or column.
    is_affine(block)
        || (is_run_start && is_run_end || is_in_series || is_marked)
            && !run.windows(height.max(4)).any(is_affine)
}

/// Whether `rows` are a 4×4 matrix whose last row or last column is 0 0 0 1.
fn is_affine(rows: &[Row]) -> bool {
    let entries: Vec<_> = rows.iter().flat_map(Row::iter_entries).collect();
    let are_zero = |indices: [usize; 3]| indices.iter().all(|&index| entries[index].is_near(0.0));
    entries.len() == 16
        && entries[15].is_near(1.0)
        && (are_zero([12, 13, 14]) || are_zero([3, 7, 11]))
}

/// Extends each list of the labeled row, or else of the first, with the entries above and below it.
fn stack_rows(text: &str, mut rows: Vec<Row>) -> Vec<NumberList> {
    let [first, .., last] = &rows[..] else {
        return rows.swap_remove(0).lists;
    };
    let span = first.lists[0].span.start..last.lists[last.lists.len() - 1].span.end;
    let anchor_index = rows.iter().position(|row| row.is_labeled).unwrap_or(0);
    let (mut blocks, mut column, height) = (Vec::new(), 0, rows.len());
    for list in &rows[anchor_index].lists {
        // Square matrices may stand side by side with nothing between them.
        let count = list.entries.len();
        let width = if count > 4 && height > 2 {
            height
        } else {
            count
        };
        for offset in (0..count).step_by(width.max(1)) {
            let mut block = list.clone();
            let cells = rows
                .iter()
                .map(|row| row.iter_entries().skip(column + offset).take(width));
            block.entries = cells.flatten().cloned().collect();
            block.order.has_rows_of_three = width == 3;
            // Visual Studio prints the type of each column of a matrix.
            block.order.is_column_major |= slice_text(text, span.clone()).contains("glm::vec");
            block.prefix.retain(|_| offset == 0);
            block.span = span.clone();
            blocks.push(block);
        }
        column += count;
    }
    if anchor_index > 0 {
        blocks[0].prefix.insert_str(0, &first.lists[0].prefix);
    }
    blocks
}
