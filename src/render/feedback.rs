//! Renders a grade as feedback text.

use std::sync::Arc;

use super::{Block, Join, TemplateRenderer, Text, Tone, findings};
use crate::derivation::{Environment, Mistake, SymbolTable};
use crate::expr::{Expr, LabelProvider, SymbolId};
use crate::grading::{Grade, Hypothesis, Observation, Verdict};
use crate::math::{Notation, Shape};

/// Alternative explanations beyond this number are counted instead of listed.
const MAX_LISTED_ALTERNATIVES: usize = 3;

/// Renders the icon and first sentence of the feedback for `verdict`.
pub fn render_headline(verdict: Verdict) -> Text {
    let (message, tone) = match verdict {
        Verdict::Correct => ("✓ Correct.", Tone::Success),
        Verdict::FollowThrough => (
            "✓ This follows correctly from your earlier answer, so it has credit.",
            Tone::Success,
        ),
        Verdict::Imprecise => (
            "≈ Close, but the tutor cannot tell rounding from a slip.",
            Tone::Notice,
        ),
        Verdict::Diagnosed | Verdict::Incorrect => ("✗ Not right.", Tone::Error),
    };
    Text::with_style(message, tone.to_bold())
}

/// Whether every mistake in the most likely explanation is a library's convention.
fn is_library_convention(grade: &Grade) -> bool {
    let are_all_conventions = |mistakes: &Vec<Arc<Mistake>>| {
        mistakes
            .iter()
            .all(|mistake| !mistake.convention_note.source().is_empty())
    };
    grade.explanations.first().is_some_and(are_all_conventions)
}

/// Renders the verdict in `grade` and its explanation. `answer` is the expression that was graded.
pub fn render_feedback(
    grade: &Grade,
    answer: &Expr,
    shape: Shape,
    renderer: TemplateRenderer,
) -> Vec<Block> {
    let render_notice = |message| Text::with_style(message, Tone::Notice.to_bold());
    if let Some(part) = &grade.failed_condition {
        let condition = part.to_notation(&AnswerLabels(renderer.environment));
        return vec![Block::Paragraph(
            render_headline(grade.verdict)
                .append(" Your answer does not meet this condition: ")
                .append(condition)
                .append("."),
        )];
    }
    // Library conventions apply only to the derivation's symbols, not to those that a lesson adds.
    let is_derivation_step = answer
        .as_symbol()
        .is_some_and(|symbol| renderer.environment.symbol_table()[symbol].step.is_some());
    let may_be_convention =
        is_derivation_step && is_library_convention(grade) && !grade.has_distinct_hypothesis();
    let mut intro = if may_be_convention && shape == Shape::Matrix4 {
        render_notice("≠ This is not our convention, but your library may use it.")
    } else {
        render_headline(grade.verdict)
    };
    for remark in &grade.observations {
        intro = intro.append(" ").append(format_observation(
            *remark,
            shape,
            renderer.environment.symbol_table(),
        ));
    }
    if !grade.alternatives.is_empty()
        && grade.observations.is_empty()
        && !grade.mismatches.is_empty()
        && shape != Shape::Number
    {
        intro = intro.append(format!(
            " {}",
            format_mismatches(&grade.mismatches, shape).trim_end()
        ));
    }
    if grade.hypothesis.findings.is_empty() {
        return vec![Block::Paragraph(
            intro.append(format_fallback_feedback(grade, shape)),
        )];
    }
    let render_cause = |hypothesis: &Hypothesis| {
        let mut sentences = findings::render_findings(&hypothesis.findings, renderer);
        let notes = hypothesis
            .iter_mistakes()
            .map(|mistake| &mistake.convention_note);
        let notes = notes.filter(|note| may_be_convention && !note.source().is_empty());
        for (sentence, note) in sentences.iter_mut().zip(notes) {
            *sentence = std::mem::take(sentence)
                .append(" ")
                .append(renderer.render_inline(note));
        }
        sentences
    };
    if !grade.alternatives.is_empty() {
        let causes = std::iter::once(&grade.hypothesis).chain(&grade.alternatives);
        return render_alternative_causes(
            intro,
            grade,
            causes.map(|cause| render_cause(cause).into_iter().join_with(" ")),
            renderer,
        );
    }
    let is_in_earlier_step = !is_derivation_step
        && grade
            .hypothesis
            .bindings
            .iter()
            .any(|(symbol, _)| renderer.environment.symbol_table()[*symbol].step.is_some());
    if is_in_earlier_step && shape == Shape::Number {
        intro = intro.append(
            " Many mistakes can give the same number. If you computed the camera's frame, this \
             is one of them.",
        );
    }
    // Three entries are weak evidence about a line that is several steps before the answer.
    if shape.is_vector()
        && changes_only_indirect_dependencies(&grade.hypothesis, answer, renderer.environment)
    {
        intro = intro.append(" One possible cause:");
    }
    match render_cause(&grade.hypothesis) {
        sentences if grade.hypothesis.iter_mistakes().count() > 1 || sentences.len() > 2 => {
            let items = sentences
                .into_iter()
                .map(|text| Block::Item("• ".into(), text));
            std::iter::once(Block::Paragraph(intro))
                .chain(items)
                .collect()
        }
        sentences => vec![Block::Paragraph(
            intro
                .append(" ")
                .append(sentences.into_iter().join_with(" ")),
        )],
    }
}

/// Whether `hypothesis` changes neither the symbol `answer` nor one of its operands.
fn changes_only_indirect_dependencies(
    hypothesis: &Hypothesis,
    answer: &Expr,
    environment: &Environment,
) -> bool {
    let Some(symbol) = answer.as_symbol() else {
        return false;
    };
    let operands = environment
        .get_formula(symbol)
        .map_or(&[][..], Expr::symbols);
    let is_distant =
        |(blamed, _): &(SymbolId, Expr)| *blamed != symbol && !operands.contains(blamed);
    !hypothesis.bindings.is_empty() && hypothesis.bindings.iter().all(is_distant)
}

/// Lists the `causes` that all give the same numbers, and names the step that distinguishes them.
fn render_alternative_causes(
    intro: Text,
    grade: &Grade,
    causes: impl Iterator<Item = Text>,
    renderer: TemplateRenderer,
) -> Vec<Block> {
    let mut blocks = vec![Block::Paragraph(
        intro.append(" Each of these would give your numbers:"),
    )];
    blocks.extend(
        causes
            .take(1 + MAX_LISTED_ALTERNATIVES)
            .map(|cause| Block::Item("• ".into(), cause)),
    );
    let unlisted_count = grade
        .alternatives
        .len()
        .saturating_sub(MAX_LISTED_ALTERNATIVES);
    blocks.extend((unlisted_count > 0).then(|| {
        Block::Item(
            "• ".into(),
            format!("{unlisted_count} more, not listed.").into(),
        )
    }));
    blocks.extend(grade.deciding_step.map(|symbol| {
        Block::Paragraph(
            Text::from("To tell them apart, check your ")
                .append(renderer.environment.render_label(symbol))
                .append("."),
        )
    }));
    blocks
}

struct AnswerLabels<'a>(&'a Environment);

impl LabelProvider for AnswerLabels<'_> {
    fn render_label(&self, symbol: SymbolId) -> Notation {
        if symbol == SymbolId::ANSWER {
            Notation::from_label("answer")
        } else {
            self.0.render_label(symbol)
        }
    }
}

/// Returns the feedback for a `grade` that has no explanation; it may be empty.
fn format_fallback_feedback(grade: &Grade, shape: Shape) -> String {
    let locates_error = |remark: &Observation| {
        !matches!(
            remark,
            Observation::RotationCorrect
                | Observation::RowNotUnit(_)
                | Observation::RowsNotPerpendicular(..)
                | Observation::NotUnit { .. }
                | Observation::NotPerpendicular(_)
        )
    };
    match grade.verdict {
        Verdict::Imprecise => " Check each step, and keep more decimals.".into(),
        // Beside a more specific observation, "Every entry is wrong" is redundant.
        Verdict::Incorrect
            if grade.mismatches.len() == shape.entry_count() && !grade.observations.is_empty() =>
        {
            String::new()
        }
        Verdict::Incorrect if !grade.observations.iter().any(locates_error) => {
            format!(
                " {}",
                format_mismatches(&grade.mismatches, shape).trim_end()
            )
        }
        _ => String::new(),
    }
}

fn format_observation(remark: Observation, shape: Shape, symbol_table: &SymbolTable) -> String {
    match remark {
        Observation::NotANumber => {
            "NaN and infinity come from dividing by zero, as when you normalize a zero vector. \
             This camera has a frame, so the bug is in your code. Check that it reads eye, \
             center and up in that order."
                .into()
        }
        Observation::NotANumberInTranslation => {
            "The axes are right, but the translation has a NaN. Check that each of its entries \
             is a dot product of two vectors with three entries."
                .into()
        }
        Observation::NotANumberAt(cell) => format!(
            "The {} is not a number, and the rest is right. Check the indices that you use for \
             it. Reading past the end of an array can cause this.",
            shape.describe_entry(cell)
        ),
        Observation::TruncatedToIntegers => {
            "Your entries are truncated to whole numbers. Use a floating-point array. An array \
             of integers drops the fractions."
                .into()
        }
        Observation::OnlyDiagonal => {
            "You multiplied two matrices entry by entry, which leaves only the diagonal. Use the \
             matrix product. In NumPy, that is @, not *."
                .into()
        }
        Observation::OneRowRepeated => {
            "All four rows are the same. Create each row separately. In Python, [[0] * 4] * 4 \
             holds one list four times."
                .into()
        }
        Observation::ZeroAxes => {
            "An axis is zero. This camera has a frame, so the bug is in your code. Look for a \
             cross product of parallel vectors, or for entries that are never set."
                .into()
        }
        Observation::Negated if shape == Shape::Number => {
            "The magnitude is right, but the sign is wrong.".into()
        }
        Observation::Negated => "Every entry has the wrong sign.".into(),
        Observation::RowsNegated(is_negated) => format_negation_message("Row", is_negated),
        Observation::ColumnsNegated(is_negated) => format_negation_message("Column", is_negated),
        Observation::WrongLength { length } => format!(
            "The direction is right, but the length is {length:.3}. Check the number that you divided or multiplied by."
        ),
        Observation::NotUnit { length } => {
            format!("Its length is {length:.3}, and it should be 1.")
        }
        Observation::NotPerpendicular(axis) => format!(
            "It is not perpendicular to {}: their dot product should be 0.",
            symbol_table[axis].label
        ),
        Observation::RowNotUnit(row) => {
            format!("The rotation's row {} does not have length 1.", row + 1)
        }
        Observation::RowsNotPerpendicular(first, second) => format!(
            "Its rows {} and {} are not perpendicular.",
            first + 1,
            second + 1
        ),
        Observation::Rolled => {
            "Your camera looks in the right direction, but it is rolled about the line of sight. \
             Check which up you used."
                .into()
        }
        Observation::Identity => {
            "This is the identity matrix, which does not move the world.".into()
        }
        Observation::Mirrored => "It mirrors the scene.".into(),
        Observation::RotationCorrect => "The top left 3×3 is right.".into(),
    }
}

/// `noun` is "Row" or "Column".
fn format_negation_message(noun: &str, is_negated: [bool; 4]) -> String {
    let numbers: Vec<_> = (1..)
        .zip(is_negated)
        .filter(|(_, is_negated)| *is_negated)
        .map(|(number, _)| format!("{number}"))
        .collect();
    match &numbers[..] {
        [only] => format!("{noun} {only} is negated."),
        _ => format!(
            "{noun}s {} are negated.",
            findings::format_list(numbers.into_iter())
        ),
    }
}

fn format_mismatches(mismatches: &[(usize, usize)], shape: Shape) -> String {
    let format_cell = |&(row, column): &(usize, usize)| {
        if shape.is_vector() {
            ["x", "y", "z", "last"][row].into()
        } else {
            format!("row {}, column {}", row + 1, column + 1)
        }
    };
    let names: Vec<String> = mismatches.iter().map(format_cell).collect();
    match names.as_slice() {
        _ if shape == Shape::Number => String::new(),
        [] => String::new(),
        all if all.len() == shape.entry_count() => "Every entry is wrong. ".into(),
        [only] if shape.is_vector() => format!("Only the {only} entry is wrong. "),
        [only] => format!("Only {only} is wrong. "),
        some if shape.is_vector() => format!("The {} entries are wrong. ", some.join(" and ")),
        some if some.len() <= 4 => format!("These entries are wrong: {}. ", some.join("; ")),
        many => format!(
            "{} of the {} entries are wrong. ",
            many.len(),
            shape.entry_count()
        ),
    }
}
