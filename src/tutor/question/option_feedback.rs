//! Explains an incorrect selection of options.

use crate::grading::Verdict;
use crate::lesson::{Alternative, Options, SelectionMode};
use crate::math::{Notation, Number};
use crate::render::{Block, TemplateRenderer, feedback};
use crate::tutor::widgets::Picker;

impl Picker {
    /// Renders the explanation of why `selection` is incorrect.
    pub fn render_error_feedback(
        &self,
        selection: &[usize],
        writer: TemplateRenderer,
    ) -> Vec<Block> {
        let Options {
            alternatives,
            expected,
            selection_mode: select,
        } = &self.options;
        let headline = feedback::render_headline(Verdict::Incorrect);
        let incorrect: Vec<_> = selection
            .iter()
            .copied()
            .filter(|index| !expected.contains(index))
            .collect();
        match (select, incorrect.as_slice()) {
            (SelectionMode::Ordered, _) => {
                let misplaced = selection
                    .iter()
                    .zip(expected)
                    .find(|(actual, expected)| actual != expected)
                    .map(|(actual, _)| &alternatives[*actual]);
                let render_explanation = |misplaced: &Alternative<Number>| {
                    let prefix = headline
                        .append(" “")
                        .append(writer.render_inline(&misplaced.text))
                        .append("” comes too early.");
                    writer.render_with_prefix(prefix, &misplaced.feedback)
                };
                misplaced.map_or_default(render_explanation)
            }
            (SelectionMode::Single, [only]) => match &alternatives[*only].outcome {
                Some(result) => vec![
                    Block::Paragraph(headline.append(" That bug gives this:")),
                    writer.render_value(Notation::from_label("result"), result),
                ],
                None => writer.render_with_prefix(headline, &alternatives[*only].feedback),
            },
            _ => {
                let missing = if expected.iter().all(|index| selection.contains(index)) {
                    ""
                } else {
                    " You missed a correct option."
                };
                let explanations = incorrect.iter().map(|&index| {
                    Block::Item(
                        format!("{}. ", index + 1).into(),
                        writer.render_inline(&alternatives[index].feedback),
                    )
                });
                std::iter::once(Block::Paragraph(headline.append(missing)))
                    .chain(explanations)
                    .collect()
            }
        }
    }
}
