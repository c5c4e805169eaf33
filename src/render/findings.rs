//! Renders the findings of a hypothesis as sentences.

use super::{Join, TemplateRenderer, Text};
use crate::derivation::DerivationRoles;
use crate::expr::{Edit, Expr, FunctionFault, LabelProvider, Operation};
use crate::grading::Finding;

/// Renders the errors in `findings` as one sentence each, then the correct parts as one `Text`.
#[expect(clippy::too_many_lines, reason = "one match arm per `Finding` variant")]
pub fn render_findings(findings: &[Finding], renderer: TemplateRenderer) -> Vec<Text> {
    let has_finding = |predicate: fn(&Finding) -> bool| findings.iter().any(predicate);
    let roles = renderer.environment.symbol_table().roles;
    let has_row_vectors = roles.is_some_and(|roles| roles.has_row_vectors);
    let is_transposed = has_finding(|finding| matches!(finding, Finding::Transposed));
    let has_axes_in_columns = has_finding(|finding| matches!(finding, Finding::AxesInColumns));
    // A camera-to-world matrix has its axes in its columns, so `AxesInColumns` is no error here.
    let is_camera_to_world =
        has_axes_in_columns && has_finding(|finding| matches!(finding, Finding::Inverted));
    let is_pose = has_finding(|finding| matches!(finding, Finding::MatchedAsPose));
    let is_in_columns = is_transposed ^ has_axes_in_columns ^ has_row_vectors ^ is_pose;
    let [expected_line, actual_line] = get_row_column_names(has_row_vectors == is_pose);
    let [expected_edge, actual_edge] = get_edge_names(has_row_vectors);
    let [_, vector_kind] = get_row_column_names(has_row_vectors);
    let [line, _] = get_row_column_names(!is_in_columns);
    let capitalized_line = if is_in_columns { "Column" } else { "Row" };
    let render_formula = |expr: &Expr| Text::from(expr.to_notation(renderer.environment));
    let render_axis = |row: usize| {
        roles.map_or_default(|roles| {
            let sign = if roles.is_axis_negated(row) {
                "−"
            } else {
                ""
            };
            Text::from(sign).append(renderer.environment.render_label(roles.axes[row]))
        })
    };
    // Defines the `sight` symbol if `expr` uses it, because a program's author may not know it.
    let render_translation = |expr: &Expr| {
        let text = Text::from("You computed the translation as ").append(render_formula(expr));
        match roles.map(|roles| roles.sight) {
            Some(sight) if expr.symbols().contains(&sight) => text
                .append(" with ")
                .append(renderer.environment.render_label(sight))
                .append(" = ")
                .append(render_formula(
                    &renderer.environment.get_definition(sight).formula,
                )),
            _ => text,
        }
    };
    let render_row_name =
        |row_index: &usize| Text::from(format!("{capitalized_line} {}", row_index + 1));
    // After an error in the frame, a row is compared with the value that follows from that error.
    let has_frame_error =
        has_finding(|finding| matches!(finding, Finding::KnownMistake(_) | Finding::Edit(..)));
    let render_error_prefix = |row_index: &usize| {
        if has_frame_error {
            format!("In addition, {line} {}", row_index + 1).into()
        } else {
            render_row_name(row_index)
        }
    };
    let format_entry_names = |indices: &[usize]| {
        let names = indices.iter().map(|&i| Operation::COMPONENT_NAMES[i]);
        format_list(names.map(String::from))
    };
    let render_sentence = |finding: &Finding| {
        match finding {
        Finding::Transposed => format!(
            "Your matrix is transposed. That is correct only if you listed it column by column, \
             or if you use {vector_kind} vectors."
        )
        .into(),
        Finding::Inverted if is_camera_to_world => {
            "You inverted a camera-to-world matrix. The rest of this feedback describes that \
             matrix."
                .into()
        }
        Finding::MatchedAsPose => Text::default(),
        Finding::TranslationEquals(vector) if is_pose && vector.symbols().is_empty() => format!(
            "There is no translation, as in three.js's Matrix4.lookAt. Put the eye in the {expected_edge}. \
             Without it, the matrix rotates the camera but does not move it."
        )
        .into(),
        Finding::TranslationSign(indices) if is_pose => format!(
            "The translation has the wrong sign in {}. Use the eye itself. This matrix moves the origin to the eye.",
            format_entry_names(indices)
        )
        .into(),
        Finding::TranslationEquals(vector) if is_camera_to_world || is_pose => {
            render_translation(vector)
                .append(". Use the eye. A camera-to-world matrix moves the origin to the eye.")
        }
        Finding::TranslationConsistent if is_camera_to_world => {
            "You used the dot product of each axis with −eye as the translation. Use the eye. A \
             camera-to-world matrix moves the origin to the eye."
                .into()
        }
        Finding::Inverted => {
            "You inverted a matrix. The rest of this feedback describes that matrix.".into()
        }
        Finding::AxesInColumns if is_transposed => format!(
            "You put the translation in the {actual_edge}. Put it in the {expected_edge}. It \
             belongs there when the axes are in the {expected_line}s."
        )
        .into(),
        Finding::AxesInColumns => format!(
            "You put the axes in the {actual_line}s. Put them in the {expected_line}s. Otherwise \
             the matrix rotates in the opposite direction."
        )
        .into(),
        Finding::BottomRightEntry(value) => format!(
            "You put {value} in the bottom right corner. Use 1. That entry keeps a point's fourth \
         entry at 1."
        )
        .into(),
        Finding::StoppedAtStep(step) => Text::from("You stopped at ")
            .append(render_formula(step))
            .append(". Continue from there. That is only an intermediate result."),
        Finding::KnownMistake(mistake) => renderer.render_inline(&mistake.feedback),
        Finding::Edit(symbol, original, edited) => {
            let location = symbol.map_or("You".into(), |symbol| {
                Text::from("In ")
                    .append(renderer.environment.render_label(symbol))
                    .append(", you")
            });
            let [original_part, edited_part] = edited.get_subexpressions(original);
            // A matrix of vectors takes several lines, so it cannot stand in a sentence.
            let [has_rows, has_columns] = [Operation::Rows, Operation::Columns]
                .map(|operation| original_part.match_operands(operation).is_some());
            if edited.edit == Edit::RowsForColumns && (has_rows || has_columns) {
                let [expected, actual] = get_row_column_names(has_rows);
                return location.append(format!(
                    " put the vectors in the {actual}s. Put them in the {expected}s. Otherwise the matrix is transposed."
                ));
            }
            let description = if edited.edit == Edit::Swap && !has_subtraction(&edited_part) {
                "the product is in the other order"
            } else {
                edited.edit.get_id_and_description().1
            };
            location
                .append(" computed ")
                .append(render_formula(&edited_part))
                .append(". Use ")
                .append(render_formula(&original_part))
                .append(format!(". In yours, {description}."))
        }
        Finding::FunctionFault(fault) => describe_function_fault(*fault).into(),
        Finding::RowEquals(row_index, vector) => render_row_name(row_index)
            .append(" is ")
            .append(render_formula(vector))
            .append(roles.and_then(|roles| describe_direction(vector, roles)).unwrap_or_default())
            .append(", and should be ")
            .append(render_axis(*row_index))
            .append("."),
        Finding::EntryEquals(row_index, entry, actual) => render_error_prefix(row_index)
            .append(" has ")
            .append(render_formula(actual))
            .append(format!(" in its {} entry.", format_entry_names(&[*entry]))),
        Finding::EntrySign(row_index, entry) => render_error_prefix(row_index).append(format!(
            " has the wrong sign in its {} entry.",
            format_entry_names(&[*entry])
        )),
        Finding::RowParallel(row_index, direction, length, length_symbol) => {
            let length_note = length_symbol.map(|symbol| {
                Text::from(", which is |")
                    .append(renderer.environment.render_label(symbol))
                    .append("|")
            });
            render_row_name(row_index)
                .append(" points along ")
                .append(render_formula(direction))
                .append(format!(" but has length {length:.3}"))
                .append(length_note.unwrap_or_default())
                .append(".")
        }
        Finding::RowMismatch(row_index, Some(entry)) => render_row_name(row_index).append(format!(
            " is wrong only in its {} entry.",
            format_entry_names(&[*entry])
        )),
        Finding::RowMismatch(row_index, None) => render_row_name(row_index)
            .append(" is not ")
            .append(render_axis(*row_index))
            .append("."),
        Finding::RowsCorrect(rows) if rows.len() == 3 => "The three axes are right.".into(),
        Finding::RowsCorrect(rows) if rows.len() == 1 => {
            render_row_name(&rows[0]).append(" has the correct axis.")
        }
        Finding::RowsCorrect(rows) => format!(
            "{capitalized_line}s {} have the correct axes.",
            format_list(rows.iter().map(|row| (row + 1).to_string()))
        )
        .into(),
        Finding::TranslationEquals(vector) => render_translation(vector).append(format!(
            ". For each entry, use the dot product of its {line} with −eye."
        )),
        Finding::TranslationEntryEquals(index, entry) => Text::from(format!(
            "You computed the translation's {} entry as ",
            format_entry_names(&[*index])
        ))
        .append(render_formula(entry))
        .append(format!(". Use the dot product of its {line} with −eye.")),
        Finding::TranslationSign(indices) => format!(
            "The translation has the wrong sign in {}. For each entry, use the dot product of \
             its {line} with −eye.",
            format_entry_names(indices)
        )
        .into(),
        Finding::TranslationSwapped(indices) => format!(
            "The translation's {} entries are exchanged.",
            format_entry_names(indices)
        )
        .into(),
        Finding::TranslationMismatch(indices) => format!(
            "The translation is wrong in {}.",
            format_entry_names(indices)
        )
        .into(),
        Finding::TranslationConsistent => {
            "The translation has no separate error.".into()
        }
    }
    };
    // Errors come first; the correct parts are joined into one final item.
    let reported = findings.iter().filter(|finding| match finding {
        Finding::MatchedAsPose => false,
        Finding::Transposed => !has_axes_in_columns || is_camera_to_world,
        Finding::AxesInColumns => !is_camera_to_world,
        Finding::TranslationEquals(vector) => {
            !is_camera_to_world || vector.as_symbol() != roles.map(|roles| roles.eye)
        }
        _ => true,
    });
    let (correct, errors): (Vec<_>, Vec<_>) = reported.partition(|finding| {
        matches!(
            finding,
            Finding::RowsCorrect(_) | Finding::TranslationConsistent
        )
    });
    let mut sentences: Vec<_> = errors.into_iter().map(render_sentence).collect();
    if !correct.is_empty() {
        sentences.push(correct.into_iter().map(render_sentence).join_with(" "));
    }
    sentences
}

/// Says what the student did, what to do instead, and why.
fn describe_function_fault(fault: FunctionFault) -> String {
    match fault {
        FunctionFault::CrossEntrySign(index) => {
            let [name, next, last] =
                [0, 1, 2].map(|offset| Operation::COMPONENT_NAMES[(index + offset) % 3]);
            format!(
                "You gave the {name} entry of every cross product the wrong sign. For p × q, use \
                 p.{next}·q.{last} − p.{last}·q.{next}. Only then is the product perpendicular to p and q."
            )
        }
        FunctionFault::CrossSwapped => "You reversed every cross product. Keep the operands in \
            the order of the formula. Exchanging them negates the product."
            .into(),
        FunctionFault::NotNormalized => "You did not normalize any vector. Divide each by its \
            length. The formulas need unit vectors."
            .into(),
        FunctionFault::NotConverted => "You used degrees as radians. Convert the angle everywhere \
            that it appears. 180° is π radians."
            .into(),
        FunctionFault::DegreeMode => "You used radians as degrees. Set your calculator to \
            radians. The angle in this formula is in radians."
            .into(),
        FunctionFault::SinForCos => {
            "You exchanged sine and cosine. Exchange them back everywhere. \
            At an angle of 0, the cosine is 1 and the sine is 0."
                .into()
        }
    }
}

/// Returns a clause such as ", which points forward", if `vector` is an axis or its negation.
fn describe_direction(vector: &Expr, roles: DerivationRoles) -> Option<String> {
    let index = roles
        .axes
        .iter()
        .position(|axis| vector.symbols() == [*axis])?;
    let is_negated = vector.as_symbol().is_none() != roles.is_axis_negated(index);
    Some(format!(
        ", which points {}",
        roles.orientation.get_direction_name(index, is_negated)
    ))
}

/// Joins `words` in the form "x, y and z".
pub(super) fn format_list(words: impl Iterator<Item = String>) -> String {
    let mut words: Vec<_> = words.collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() {
        last
    } else {
        format!("{} and {last}", words.join(", "))
    }
}

/// Returns "row" and "column", in that order if `is_row_first` is set.
pub(super) fn get_row_column_names(is_row_first: bool) -> [&'static str; 2] {
    if is_row_first {
        ["row", "column"]
    } else {
        ["column", "row"]
    }
}

/// Returns the edge of a matrix that holds its translation, and then the other edge.
pub(super) fn get_edge_names(has_row_vectors: bool) -> [&'static str; 2] {
    if has_row_vectors {
        ["bottom row", "last column"]
    } else {
        ["last column", "bottom row"]
    }
}

/// Whether `expr` contains a subtraction at any depth.
fn has_subtraction(expr: &Expr) -> bool {
    expr.as_operation().is_some_and(|(operation, operands)| {
        operation == Operation::Subtract || operands.iter().any(has_subtraction)
    })
}
