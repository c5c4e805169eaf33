//! Renders the step dialog.

use super::{State, StepDialog};
use crate::expr::{Equation, LabelProvider, SymbolId};
use crate::math::{Notation, NumberStyle, Value};
use crate::render::{Block, Text, step_error, worked_lines};
use crate::tutor::{Location, View};

impl StepDialog {
    pub(super) fn render_formula(&self, symbol: SymbolId) -> Equation {
        let environment = &self.trace.steps.environment;
        let formula = environment
            .get_formula(symbol)
            .map(|formula| formula.to_notation(environment));
        Equation::new(
            environment.render_label(symbol),
            formula.into_iter().collect(),
            vec![Notation::from_label("?")],
        )
    }

    /// Renders the steps that the student has entered, followed by `next`.
    pub(super) fn render_entered_steps(&self, next: Option<Equation>) -> Vec<Block> {
        let environment = &self.trace.steps.environment;
        let entered = self.trace.iter_entered_values().filter(|(symbol, _)| {
            *symbol != self.trace.steps.get_answer_symbol()
                && Some(*symbol) != self.get_current_symbol()
        });
        let render_step = |(symbol, value): (_, &Value<_>)| {
            Equation::new(
                environment.render_label(symbol),
                Vec::new(),
                vec![value.to_notation()],
            )
        };
        worked_lines::group_into_blocks(entered.map(render_step).chain(next))
    }

    /// Replaces the page and the question in `view` with the dialog.
    pub fn render_into(&self, view: &mut View, number_style: NumberStyle) {
        view.location = Location::Steps {
            reply_count: self.record.replies.len(),
        };
        let heading = if self.is_walkthrough() {
            "Step by step"
        } else {
            "Finding the slip"
        };
        view.page = vec![Block::Heading(heading.into())];
        view.page.extend(self.render_feedback(number_style));
        view.question = match &self.state {
            State::AwaitingValue(symbol, _) => {
                view.page.extend(self.render_entered_steps(
                    self.is_walkthrough().then(|| self.render_formula(*symbol)),
                ));
                let definition = &self.trace.steps.environment.symbol_table()[*symbol];
                let note = definition
                    .hand_formula
                    .as_ref()
                    .map_or("", |_| " Give it before normalizing.");
                vec![Block::Paragraph(
                    Text::from("What did you get for ")
                        .append(self.get_symbol_label(*symbol))
                        .append("?")
                        .into_bold()
                        .append(note),
                )]
            }
            State::AwaitingCorrection(step_error, editor) => {
                let request = if step_error.mismatches.len() == 1 {
                    "Calculate it again. What do you get?"
                } else if editor.is_grid() {
                    "Calculate it again, and fill in the blank entries."
                } else {
                    "Calculate it again, and give all of its entries."
                };
                [
                    vec![step_error::render_location(step_error)],
                    step_error::render_calculation(step_error, false),
                    vec![Block::Paragraph(request.into())],
                ]
                .concat()
            }
            State::Finished => Vec::new(),
        };
        view.input = self
            .get_editor()
            .map_or_default(|editor| editor.render_blocks(true, true, None));
        view.aside.clear();
    }
}
