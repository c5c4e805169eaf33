//! Rewrites vectors and matrices whose brackets are drawn over several lines, so that each formula
//! is on one line.
//!
//! ```text
//!         [ 2 ]
//! w = 1/3 [ 2 ]    becomes    w = 1/3 [ 2; 2; 1 ]
//!         [ 1 ]
//! ```

const OPENING_BRACKETS: [char; 7] = ['[', '⎡', '⎢', '⎣', '⎛', '⎜', '⎝'];
const CLOSING_BRACKETS: [char; 7] = [']', '⎤', '⎥', '⎦', '⎞', '⎟', '⎠'];

/// Moves the rows of each drawn matrix in `lines` to the line that has its formula.
pub fn join_drawn_rows(lines: &mut [String]) {
    let count_segments = |line: &String| split_at_brackets(line).len();
    for run in lines.chunk_by_mut(|above, below| count_segments(above) == count_segments(below)) {
        if let Some((formula_index, joined)) = join_run(run) {
            run.fill(String::new());
            run[formula_index] = joined;
        }
    }
}

/// Returns the index and the new text of the only line in `run` with text outside its brackets.
fn join_run(run: &[String]) -> Option<(usize, String)> {
    let rows: Vec<_> = run.iter().map(|line| split_at_brackets(line)).collect();
    let has_formula = |index: &usize| {
        let mut outside = rows[*index].iter().step_by(2);
        outside.any(|text| !text.trim().is_empty())
    };
    let [formula_index] = Vec::from_iter((0..rows.len()).filter(has_formula))[..] else {
        return None;
    };
    let width = rows[formula_index].get(1)?.split_whitespace().count();
    match (rows.len(), formula_index, width) {
        // This is a vector, and then the three rows of a matrix.
        (4, 0, ..4) => return None,
        (3 | 4, ..) if rows[0].len() % 2 == 1 => {}
        _ => return None,
    }
    let join_segment = |(index, text): (usize, &&str)| match index % 2 {
        0 => (*text).into(),
        _ => format!(
            "[{}]",
            Vec::from_iter(rows.iter().map(|row| row[index])).join(";")
        ),
    };
    let segments = rows[formula_index].iter().enumerate();
    Some((formula_index, segments.map(join_segment).collect()))
}

/// Splits `line` into text that is alternately outside and inside brackets. A bar between spaces is
/// a bracket, but the bars of a length touch their operand.
fn split_at_brackets(line: &str) -> Vec<&str> {
    let (mut segments, mut start) = (Vec::new(), 0);
    for (offset, character) in line.char_indices() {
        let end = offset + character.len_utf8();
        let neighbors = [
            line.split_at(offset).0.chars().next_back(),
            line.split_at(end).1.chars().next(),
        ];
        let is_bar =
            "|│".contains(character) && neighbors.into_iter().flatten().all(char::is_whitespace);
        let brackets = [OPENING_BRACKETS, CLOSING_BRACKETS][segments.len() % 2];
        if is_bar || brackets.contains(&character) {
            segments.push(super::slice_text(line, start..offset));
            start = end;
        }
    }
    segments.push(line.split_at(start).1);
    segments
}
