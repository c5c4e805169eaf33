//! Rewrites the matrix layouts of MATLAB and Octave as plain rows, on the same line numbers.

use std::borrow::Cow;

/// Appends each later block of columns to the rows under "Columns 1 through 3", and replaces the
/// `*` that `format rat` prints for a tiny entry with 0.
pub fn normalize_output(text: &str) -> Cow<'_, str> {
    if !text.contains("Columns 1 ") && !text.contains("   *") {
        return text.into();
    }
    let (mut lines, mut first_block) = (Vec::<String>::new(), Vec::new());
    // The block that is being read: 0 outside a split matrix, and 1 for its first columns.
    let (mut block_number, mut row_index) = (0, 0);
    for line in text.lines() {
        let fields: Vec<_> = line.split_whitespace().collect();
        let is_row = fields.iter().all(|field| {
            *field == "*"
                || field.ends_with(char::is_numeric) && !field.starts_with(char::is_alphabetic)
        });
        let mut line = if is_row {
            line.replace("   *", "   0")
        } else {
            line.into()
        };
        match fields.as_slice() {
            [] => {}
            ["Columns", "1", ..] => {
                (block_number, first_block, line) = (1, Vec::new(), String::new());
            }
            ["Column" | "Columns", ..] if block_number > 0 => {
                (block_number, row_index, line) = (2, 0, String::new());
            }
            _ if is_row && block_number == 1 => first_block.push(lines.len()),
            _ if is_row && block_number == 2 && row_index < first_block.len() => {
                lines[first_block[row_index]].extend([" ", &std::mem::take(&mut line)]);
                row_index += 1;
            }
            _ => block_number = 0,
        }
        lines.push(line);
    }
    lines.join("\n").into()
}
