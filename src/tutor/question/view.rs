//! Renders a question: its prompt, the draft answer and the feedback.

use nalgebra::Matrix4;

use super::state::{AnswerState, Phase, QuestionState};
use crate::expr::{LabelProvider, Scope, SymbolId};
use crate::grading::{Verdict, WrittenValue};
use crate::lesson::Options;
use crate::math::{Number, NumberStyle, Shape, Value};
use crate::progress::Outcome;
use crate::render::scene::Picture;
use crate::render::{Block, TemplateRenderer, Text, Tone, feedback, question};
use crate::tutor::{Action, Command, ExpectedInput, View};

impl QuestionState {
    /// Sets the question's fields of `view`. `writer` renders the prompt, and the solution omits
    /// symbols that satisfy `is_shown`. `propagated_error` is the symbol of an earlier incorrect
    /// answer that fully explains this one.
    pub fn render_into(
        &self,
        view: &mut View,
        prefix: String,
        writer: TemplateRenderer,
        is_shown: &dyn Fn(SymbolId) -> bool,
        propagated_error: Option<SymbolId>,
    ) {
        (view.is_typing, view.expected_input) = (self.is_typing(), self.get_expected_input());
        if let Some(dialog) = self.get_active_dialog() {
            if let AnswerState::Value(value) = &self.answer
                && let Some(last) = value.last.as_ref().filter(|_| value.editor.is_grid())
            {
                let graded = Some((&last.parsed, last.grade.mismatches.as_slice()));
                view.appendix = vec![value.editor.render_grid("Your matrix", false, graded)];
            }
            return dialog.render_into(view, writer.number_style);
        }
        let has_dialog_feedback = !self.render_dialog_feedback(writer.number_style).is_empty();
        view.steps_prompt = self.select_steps_prompt().filter(|_| {
            propagated_error.is_none() && self.can_start_dialog() && !has_dialog_feedback
        });
        // Typing a value returns to a field that the student has left.
        view.advances_on_typing =
            !view.is_typing && matches!(view.expected_input, ExpectedInput::Value(_));
        let prefix = Text::with_style(prefix, Tone::Plain.to_bold());
        view.question =
            question::render_prompt(prefix, &self.instance.question, self.get_options(), writer);
        view.input = match &self.answer {
            AnswerState::Value(value) => {
                let graded = value.last.as_ref().filter(|last| {
                    self.phase != Phase::Held
                        && last.grade.verdict != Verdict::FollowThrough
                        && value.calculation.accept.is_none()
                });
                let grading = graded.map(|last| (&last.parsed, last.grade.mismatches.as_slice()));
                value.editor.render_blocks(
                    self.accepts_answers(),
                    self.is_typing() && view.editor.is_empty(),
                    grading,
                )
            }
            AnswerState::Options { picker, .. } => {
                picker.render_blocks(writer, self.accepts_answers())
            }
            AnswerState::Unanswerable(_) => Vec::new(),
        };
        // A value with another line's label does not have this answer's shape.
        if let Some((symbol, _)) = self.parse_labelled_answer(&Action::Command(Command::Enter))
            && Some(symbol) != self.instance.get_answer_symbol()
            && let Some(Block::Field(field)) = view.input.last_mut()
        {
            let label = self.instance.environment.render_label(symbol);
            field.preview = Text::with_style("a value for ", Tone::Muted).append(label);
            field.error_span = None;
        }
        view.feedback = self
            .notice
            .iter()
            .map(|note| Block::with_tone(note, Tone::Notice))
            .collect();
        view.feedback
            .extend(self.render_feedback(writer.number_style, is_shown, propagated_error));
        view.picture = self.build_comparison_picture().or(view.picture.take());
        if let Some(picture) = &mut view.picture
            && let Some(symbol) = self.instance.get_answer_symbol()
            && let Some(actual) = self.get_submitted_value().filter(|_| self.is_incorrect())
        {
            picture.add_answer(&self.instance.environment, symbol, actual);
        }
    }

    /// Returns the reason to suggest the steps. A cause in an earlier line is only inferred, so the
    /// student may have made another slip that gives the same numbers.
    fn select_steps_prompt(&self) -> Option<&'static str> {
        let grade = &self.get_graded_answer()?.grade;
        let answer = self.instance.get_answer_symbol();
        let mut blamed = grade.hypothesis.bindings.iter().map(|(symbol, _)| *symbol);
        match grade.verdict {
            Verdict::Incorrect => Some("to find the line where it slipped"),
            Verdict::Diagnosed if blamed.any(|symbol| Some(symbol) != answer) => {
                Some("if that is not what you did")
            }
            _ => None,
        }
    }

    /// Returns the step dialog's final feedback; empty once a new answer is submitted.
    fn render_dialog_feedback(&self, number_style: NumberStyle) -> Vec<Block> {
        let dialog = self.get_current_dialog();
        dialog.map_or_default(|dialog| dialog.render_feedback(number_style))
    }

    fn create_template_renderer(&self, number_style: NumberStyle) -> TemplateRenderer<'_> {
        TemplateRenderer::new_unmasked(&self.instance.environment).with_number_style(number_style)
    }

    fn get_options(&self) -> Option<&Options<Number>> {
        match &self.answer {
            AnswerState::Options { picker, .. } => Some(&picker.options),
            AnswerState::Value(_) | AnswerState::Unanswerable(_) => None,
        }
    }

    fn render_feedback(
        &self,
        number_style: NumberStyle,
        is_shown: &dyn Fn(SymbolId) -> bool,
        propagated_error: Option<SymbolId>,
    ) -> Vec<Block> {
        let (question, writer) = (
            &self.instance.question,
            self.create_template_renderer(number_style),
        );
        let render_solution =
            || question::render_solution(question, self.get_options(), writer, is_shown);
        if let AnswerState::Unanswerable(reason) = &self.answer {
            let message = format!(
                "With these numbers this question has no answer: {reason}. Skip it, or change them."
            );
            return vec![Block::with_tone(message, Tone::Notice)];
        }
        match (self.phase, self.get_outcome()) {
            (Phase::Held, None) => Vec::new(),
            (Phase::Held, Some(_)) => vec![Block::with_tone(
                "Saved. You can change it until you submit.",
                Tone::Muted,
            )],
            (_, Some(Outcome::Correct)) => self.render_success_feedback(writer),
            (Phase::Revealed, _) => render_solution(),
            (Phase::HandedIn, _) => [self.render_error_with(writer), render_solution()].concat(),
            (Phase::Immediate, _) => {
                let dialog_feedback = self.render_dialog_feedback(number_style);
                let mut blocks = match (dialog_feedback.as_slice(), propagated_error) {
                    ([], None) => self.render_error_with(writer),
                    ([], Some(symbol)) => vec![Block::Paragraph(
                        feedback::render_headline(Verdict::Incorrect)
                            .append(" It follows from your earlier lines, so correct ")
                            .append(self.instance.environment.render_label(symbol))
                            .append(" first."),
                    )],
                    (dialog_feedback, _) => dialog_feedback.to_vec(),
                };
                if self.get_verdict() == Some(Verdict::Imprecise) {
                    blocks.push(Block::with_tone(
                        "That did not count as a try.",
                        Tone::Muted,
                    ));
                }
                let hints = question::render_hints(question, writer).into_iter();
                blocks.extend(hints.take(self.hint_count).flatten());
                blocks
            }
        }
    }

    /// Renders the verdict on the last answer, and its explanation.
    pub fn render_error_feedback(&self) -> Vec<Block> {
        self.render_error_with(self.create_template_renderer(NumberStyle::default()))
    }

    fn render_error_with(&self, writer: TemplateRenderer) -> Vec<Block> {
        match &self.answer {
            AnswerState::Options {
                picker,
                last: Some(selection),
            } => picker.render_error_feedback(selection, writer),
            AnswerState::Value(value) if let Some(last) = &value.last => {
                let (answer, shape) = (&value.calculation.answer, last.parsed.value.shape());
                feedback::render_feedback(&last.grade, answer, shape, writer)
            }
            _ => Vec::new(),
        }
    }

    fn render_success_feedback(&self, writer: TemplateRenderer) -> Vec<Block> {
        let headline = feedback::render_headline(Verdict::Correct);
        let mut blocks = match &self.answer {
            AnswerState::Value(value) if value.calculation.accept.is_some() => {
                vec![Block::Paragraph(
                    headline.append(" It is one of many correct answers."),
                )]
            }
            AnswerState::Value(value) => {
                let subject = value.calculation.answer.to_notation(writer.environment);
                let (expected, actual) = (&value.editor.expected, self.get_submitted_value());
                let is_multiple = actual.is_some_and(|actual| {
                    (actual.to_vector3().norm() / expected.to_vector3().norm() - 1.0).abs() > 0.05
                });
                let may_scale = self.instance.get_answer_symbol().is_some_and(|symbol| {
                    writer.environment.symbol_table()[symbol]
                        .get_unscaled_formula()
                        .is_some()
                });
                let is_informative =
                    subject.to_single_line() != expected.to_notation().to_single_line();
                let has_other_digits = value.last.as_ref().is_some_and(|last| {
                    !WrittenValue::from(&last.parsed).has_digits_of(&expected.to_float())
                });
                let note = if is_multiple && may_scale {
                    " Yours is a multiple of this vector, so it normalizes to the same axis."
                } else if has_other_digits && is_informative {
                    " Yours is within rounding of this."
                } else {
                    ""
                };
                std::iter::once(Block::Paragraph(headline.append(note)))
                    .chain(is_informative.then(|| writer.render_value(subject, expected)))
                    .collect()
            }
            AnswerState::Options { picker, .. } => {
                question::render_option_explanations(headline, &picker.options, writer)
            }
            AnswerState::Unanswerable(_) => Vec::new(),
        };
        blocks.extend(writer.render_blocks(&self.instance.question.explanation));
        blocks
    }

    /// Returns the last value that the student submitted.
    pub fn get_submitted_value(&self) -> Option<&Value<Number>> {
        Some(&self.get_graded_answer()?.parsed.value)
    }

    /// Builds the view through an incorrect M, or an incorrect R with the correct eye translation.
    fn build_comparison_picture(&self) -> Option<Picture> {
        let last = self.get_graded_answer().filter(|last| {
            matches!(self.phase, Phase::Immediate | Phase::HandedIn)
                && !matches!(last.grade.verdict, Verdict::Correct | Verdict::Imprecise)
        })?;
        let AnswerState::Value(value) = &self.answer else {
            return None;
        };
        let (environment, shape) = (&self.instance.environment, Shape::Matrix4);
        let roles = environment.symbol_table().roles?;
        let expected = value.editor.expected.resize_to(shape);
        let is_answer = |symbol| {
            let value = environment.get_value(symbol);
            value.is_ok_and(|value| value.resize_to(shape) == expected)
        };
        let translation = if is_answer(roles.matrix) {
            Matrix4::identity()
        } else if is_answer(roles.rotation) {
            Matrix4::new_translation(&-environment.evaluate_vector(roles.eye)?)
        } else {
            return None;
        };
        let actual = last.parsed.value.resize_to(shape).to_padded_matrix();
        let matrix = roles.to_column_convention(actual) * translation;
        Some(Picture::new_comparison(environment, matrix))
    }
}
