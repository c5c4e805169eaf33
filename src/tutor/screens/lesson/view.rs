//! Builds the view of a lesson page, hiding values that would reveal open answers.

use std::collections::BTreeMap;

use super::LessonScreen;
use crate::expr::{Equation, Expr, LabelProvider, SymbolId};
use crate::lesson::Page;
use crate::math::Notation;
use crate::render::{Block, Join, TemplateRenderer, Text, Tone, Visibility, worked_lines};
use crate::tutor::question::{Phase, QuestionState};
use crate::tutor::screens::page::{PageViewBuilder, add_example_picture};
use crate::tutor::{ExpectedInput, Location, View};

/// A page lists its questions' symbols if its question count is in this range.
const LISTED_QUESTION_COUNTS: std::ops::RangeInclusive<usize> = 5..=12;

impl LessonScreen {
    pub fn build_view(&self) -> View {
        let (lesson, inputs) = (&self.lesson_state.lesson, &self.lesson_state.inputs);
        let mut view = self.get_current_page().map_or_else(
            || self.build_closing_view(),
            |page| self.build_page_view(page),
        );
        if view.location == Location::Unset {
            view.location = Location::Lesson {
                id: lesson.id.clone(),
                page: self.page_index,
                question: self.question_index,
                is_handed_in: self.lesson_state.is_handed_in(),
            };
        }
        // Report only multiple skipped questions, because a single skip is intentional.
        if self.skipped_count > 1 {
            let notice = format!(
                "You just skipped {} questions. PgUp returns to them.",
                self.skipped_count
            );
            view.notice.push(Block::with_tone(notice, Tone::Notice));
        }
        view.title =
            TemplateRenderer::new_unmasked(&inputs.environments[0]).render_inline(&lesson.title);
        if inputs.is_open() {
            (view.is_typing, view.expected_input) = (true, ExpectedInput::Camera);
        } else if let Some(state) = self.get_active_question() {
            let next = self.get_question_states().get(self.question_index + 1);
            let next_input = next.map(QuestionState::get_expected_input);
            view.advances_on_typing |=
                state.has_credit() && matches!(next_input, Some(ExpectedInput::Value(_)));
        }
        view
    }

    /// Computes which symbols are visible on the page at `page_index`, before its own worked lines.
    pub(super) fn compute_visibility(&self, page_index: usize) -> Visibility<'_> {
        let lesson_state = &self.lesson_state;
        let page = &lesson_state.lesson.pages[page_index];
        let mut visibility = Visibility::new(
            &lesson_state.inputs.environments[page.setup_index],
            lesson_state.has_withheld_grades(),
        )
        .with_number_style(self.number_style);
        let pages = lesson_state.lesson.pages.iter().enumerate();
        for (index, other) in pages.filter(|(_, other)| other.setup_index == page.setup_index) {
            if index < page_index {
                visibility.show_symbols(&other.shown_symbols);
            }
            // The student may jump to an optional page before answering the required ones.
            let is_open = index == page_index || page.is_optional && !other.is_optional;
            for state in &lesson_state.question_states[index] {
                // A deferred question can be changed until hand-in, so its answer stays hidden.
                if state.phase == Phase::Held || is_open && !state.can_show_answer() {
                    visibility.hide_answer(state.get_hidden_answer());
                } else if index <= page_index && state.can_show_answer() {
                    visibility.mark_answered(state.instance.get_answer_symbol());
                }
            }
        }
        visibility
    }

    /// Returns the number of worked lines on the current page.
    pub(super) fn count_worked_lines(&self) -> usize {
        let page = self
            .get_current_page()
            .filter(|page| !page.shown_symbols.is_empty());
        page.map_or(0, |page| {
            worked_lines::collect_page_lines(&self.compute_visibility(self.page_index), page).len()
        })
    }

    fn format_position(&self) -> String {
        let lesson = &self.lesson_state.lesson;
        let required_count = lesson.get_required_pages().len();
        match self.page_index.checked_sub(required_count) {
            Some(index) => format!(
                "optional part {} of {}",
                index + 1,
                lesson.get_optional_pages().len()
            ),
            None => format!("page {} of {required_count}", self.page_index + 1),
        }
    }

    fn build_page_view(&self, page: &Page) -> View {
        let (lesson, inputs) = (&self.lesson_state.lesson, &self.lesson_state.inputs);
        let mut visibility = self.compute_visibility(self.page_index);
        // The question is hidden while the editor is open, so that only one prompt has focus.
        let current = self.get_active_question().filter(|_| !inputs.is_open());
        let earlier = current.map_or_default(|state| self.collect_earlier_answers(page, state));
        let mut view = View {
            position: self.format_position(),
            ..PageViewBuilder {
                lesson,
                page,
                question_states: self.get_question_states(),
                current,
                earlier_answers: &earlier,
                revealed_count: self.get_revealed_count(),
            }
            .build_view(&mut visibility)
        };
        // Text without values only introduces a homework check, so it goes with the first question.
        let has_introduction =
            lesson.is_homework_check() && !page.is_optional && !page.has_values();
        let introduction = if has_introduction {
            view.page.split_off(1)
        } else {
            Vec::new()
        };
        if inputs.is_open() {
            let prompt = inputs.get_prompt();
            view.question = vec![Block::Paragraph(Text::from(prompt).into_bold())];
            view.editor = inputs.render_blocks();
        }
        view.question_list = self.render_question_list().map(|list| {
            let count = self.get_question_states().len();
            (list, format!("{} of {count}", self.question_index + 1))
        });
        if let Some(state) = current {
            let heading = match self.get_question_states().len() {
                _ if state.phase == Phase::Held => format!(
                    "Question {} of {}.",
                    state.instance.question.number,
                    lesson.count_questions()
                ),
                1 => "Question.".into(),
                count => format!("Question {} of {count}.", self.question_index + 1),
            };
            // Points are displayed to three decimal places.
            let points = state.instance.question.points;
            let heading = if page.is_optional || (points - 1.0).abs() < 0.0005 {
                heading
            } else {
                let points = crate::render::format_points(points);
                format!("{} ({points} points).", heading.trim_end_matches('.'))
            };
            let needs_list =
                state.phase == Phase::Held || state.accepts_answers() && view.aside.is_empty();
            if needs_list {
                view.aside
                    .extend(render_earlier_answers(state, page, &earlier));
            }
            let shown = self.collect_derived_symbols(page, state);
            state.render_into(
                &mut view,
                heading,
                visibility.create_question_renderer(&state.instance.question),
                &|symbol| shown.contains(&symbol),
                find_propagated_error(state, &earlier),
            );
            if !state.has_active_dialog() {
                let list = view.question_list.as_ref();
                view.aside
                    .extend(list.map(|(list, _)| Block::Paragraph(list.clone())));
            }
        }
        if self.question_index == 0 && !current.is_some_and(QuestionState::has_active_dialog) {
            view.question.splice(..0, introduction);
        }
        add_example_picture(&mut view, lesson, page);
        view
    }

    /// Renders the symbols of the page's questions in one row, each with its outcome.
    fn render_question_list(&self) -> Option<Text> {
        let render_item = |(index, state): (usize, &QuestionState)| {
            let symbol = state.instance.get_answer_symbol()?;
            let label = state.instance.environment.render_label(symbol);
            Some(if index == self.question_index {
                Text::from("● ").append(label).into_bold()
            } else if state.has_credit() {
                Text::with_style("✓ ", Tone::Success).append(label)
            } else if state.is_incorrect() {
                Text::with_style("✗ ", Tone::Error).append(label)
            } else {
                Text::with_style("○ ", Tone::Muted).append(label)
            })
        };
        let states = Some(self.get_question_states())
            .filter(|states| LISTED_QUESTION_COUNTS.contains(&states.len()))?;
        let items = states
            .iter()
            .enumerate()
            .map(render_item)
            .collect::<Option<Vec<_>>>()?;
        Some(items.into_iter().join_with("  "))
    }

    /// Returns the symbols already derived or stated for this camera; empty until `can_show_answer`.
    fn collect_derived_symbols(&self, page: &Page, current: &QuestionState) -> Vec<SymbolId> {
        if !current.can_show_answer() {
            return Vec::new();
        }
        let pages = self.lesson_state.lesson.pages[..=self.page_index]
            .iter()
            .filter(|other| other.setup_index == page.setup_index);
        let answered = self
            .iter_earlier_questions(page, current)
            .filter(|state| state.can_show_answer())
            .filter_map(|state| state.instance.get_answer_symbol());
        let answer = current.instance.get_answer_symbol();
        let operands = current
            .instance
            .environment
            .collect_dependencies(answer.as_slice());
        let stated = page
            .iter_placeholders()
            .filter_map(Expr::as_symbol)
            .filter(|symbol| Some(*symbol) != answer && operands.contains(symbol));
        let symbols: Vec<_> = pages
            .flat_map(|page| &page.shown_symbols)
            .copied()
            .chain(answered)
            .chain(stated)
            .collect();
        current.instance.environment.collect_dependencies(&symbols)
    }

    fn iter_earlier_questions<'a>(
        &'a self,
        page: &'a Page,
        current: &QuestionState,
    ) -> impl Iterator<Item = &'a QuestionState> + use<'a> {
        let earlier = self
            .lesson_state
            .iter_questions()
            .take(current.instance.question.number - 1);
        earlier
            .filter(|(other, _)| other.setup_index == page.setup_index)
            .map(|(_, state)| state)
    }

    /// Maps each dependency of `current` to the latest earlier question that answered it.
    fn collect_earlier_answers<'a>(
        &'a self,
        page: &'a Page,
        current: &QuestionState,
    ) -> BTreeMap<SymbolId, &'a QuestionState> {
        let instance = &current.instance;
        let calculation = instance.question.as_calculation();
        let operands = calculation.map_or_default(|calculation| calculation.answer.symbols());
        let mut dependencies = instance.environment.collect_dependencies(operands);
        dependencies.retain(|symbol| Some(*symbol) != instance.get_answer_symbol());
        let mut latest = BTreeMap::new();
        for state in self.iter_earlier_questions(page, current) {
            if let Some(symbol) = state.instance.get_answer_symbol()
                && state.get_submitted_value().is_some()
                && dependencies.contains(&symbol)
            {
                latest.insert(symbol, state);
            }
        }
        latest
    }
}

/// Renders the student's `earlier` answers, except matrices and values that `page` displays.
fn render_earlier_answers(
    current: &QuestionState,
    page: &Page,
    earlier: &BTreeMap<SymbolId, &QuestionState>,
) -> Option<Block> {
    let render_line = |(&symbol, state): (&SymbolId, &&QuestionState)| {
        let value = state.get_submitted_value().filter(|value| {
            !value.shape().is_matrix()
                && (state.phase == Phase::Held || !page.displays_symbol(symbol))
        })?;
        let label = current.instance.environment.render_label(symbol);
        let subject = Notation::from_label(format!("your {label}"));
        Some(Equation::new(
            subject,
            Vec::new(),
            value.format_with_decimals(),
        ))
    };
    Some(earlier.iter().filter_map(render_line).collect::<Vec<_>>())
        .filter(|lines| !lines.is_empty())
        .map(Block::WorkedLines)
}

/// Returns the first incorrect symbol in `earlier`, if `current` follows from those answers.
fn find_propagated_error(
    current: &QuestionState,
    earlier: &BTreeMap<SymbolId, &QuestionState>,
) -> Option<SymbolId> {
    let is_incorrect =
        |state: &QuestionState| state.phase == Phase::Immediate && state.is_incorrect();
    let (first, _) = earlier.iter().find(|(_, state)| is_incorrect(state))?;
    let is_open = current.phase == Phase::Immediate && !current.has_credit();
    (is_open && current.is_consistent_with(earlier.values().copied())).then_some(*first)
}
