//! Says how a submitted text was read, and which of its lines were not checked.

use std::ops::RangeInclusive;

use super::{Block, Tone};
use crate::grading::steps::Relation;
use crate::grading::{Identification, ParseNotes};
use crate::input::OutputMatch;

/// A longer label is a sentence, so its statement is cited by line number.
const MAX_CITED_LABEL_CHARS: usize = 28;

/// Renders the verdict that replaces "Correct" if some lines were not checked.
pub fn render_incomplete_verdict(notes: &ParseNotes) -> Option<Block> {
    let message = "Not every line was checked. The lines that were checked are right.";
    (!notes.unchecked_lines.is_empty()).then(|| Block::with_tone(message, Tone::Notice))
}

/// Says which statements were identified by their values, and which lines were not checked.
pub fn format_working_notes(notes: &ParseNotes) -> Vec<String> {
    let mut sentences = Vec::new();
    if !notes.identifications.is_empty() {
        let readings = notes.identifications.iter().map(format_identification);
        let readings = readings.collect::<Vec<_>>().join("; ");
        sentences.push(format!("The tutor took {readings}."));
    }
    let lines: Vec<_> = notes.unchecked_lines.iter().map(usize::to_string).collect();
    if !lines.is_empty() {
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        sentences.push(format!("Not checked: {noun} {}.", lines.join(", ")));
        let advice = "Label each step with its name in this convention, or leave the line out.";
        sentences.extend(notes.parse_errors.is_empty().then(|| advice.into()));
    }
    let causes = notes.parse_errors.iter();
    sentences.extend(causes.map(|cause| format!("Note that {cause}.")));
    sentences
}

fn format_identification(identification: &Identification) -> String {
    let subject = match identification.label.chars().count() {
        1..=MAX_CITED_LABEL_CHARS => identification.label.clone(),
        _ => format!("line {}", identification.line),
    };
    let prefix = match identification.relation {
        Relation::Same => "",
        Relation::Negated => "−",
        Relation::Transposed => "the transpose of ",
        Relation::Transformed => "the transformed ",
        Relation::Identity => "a check of ",
        Relation::Scaled => "a multiple of ",
    };
    format!("{subject} as {prefix}{}", identification.symbol_label)
}

/// Asks which of two possible view matrices is the student's.
pub fn format_ambiguous_matrices(notes: &ParseNotes) -> Option<String> {
    let mut rivals = notes.rival_matrices.clone()?;
    rivals.sort_by_key(|(index, _)| *index);
    let [first, second] = rivals.map(|(index, lines)| {
        let (number, lines) = (index + 1, format_lines(&lines));
        format!("--matrix {number} for the one on {lines}")
    });
    Some(format!(
        "two matrices could be your view matrix, and only one is right. Give {first}, or {second}"
    ))
}

/// Says where `found` is in the text, and in which order its entries were read.
pub fn format_match_notes(found: &OutputMatch) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(lines) = found.lines.as_ref().map(format_lines) {
        sentences.push(format!("It was taken from {lines}."));
    }
    if let Some(lines) = found.alternative_lines.as_ref().map(format_lines) {
        let advice = "if that is yours, print \"mine:\" before it";
        sentences.push(format!("There is a different one on {lines}; {advice}."));
    }
    if found.parsed.is_column_major {
        let reason = if found.is_typed_array {
            "A Float32Array stores a matrix by columns"
        } else {
            "Its type or its labels say that it is listed by columns"
        };
        sentences.push(format!("{reason}, and it was read so."));
    }
    if found.was_completed {
        sentences.push("It has twelve entries, so 0 0 0 1 was added.".into());
    }
    sentences
}

fn format_lines(lines: &RangeInclusive<usize>) -> String {
    match lines.clone().into_inner() {
        (first, last) if first == last => format!("line {first}"),
        (first, last) => format!("lines {first} to {last}"),
    }
}
