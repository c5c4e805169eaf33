//! The closing page of a lesson: submission, score and per-question review.

use std::collections::BTreeMap;

use super::LessonScreen;
use crate::expr::LabelProvider;
use crate::grading::QuestionGrade;
use crate::lesson::Page;
use crate::progress::{Outcome, Progress};
use crate::render::scene::Picture;
use crate::render::{Block, ClickTarget, TemplateRenderer, Text, Tone, Visibility};
use crate::tutor::question::{Phase, QuestionState};
use crate::tutor::screens::page::PageViewBuilder;
use crate::tutor::{Command, Commands, ExpectedInput, View};

impl LessonScreen {
    /// Grades the run if the closing page is open, which is the only page that shows points.
    pub fn update_score(&mut self, progress: &Progress) {
        if self.get_current_page().is_none() {
            let record = progress.get_record(&self.lesson_state.lesson.id);
            self.lesson_state.update_grade(record);
        }
    }

    pub(super) fn list_closing_commands(&self) -> Commands {
        let (is_grading_deferred, is_handed_in) = (
            self.lesson_state.has_withheld_grades(),
            self.lesson_state.is_handed_in(),
        );
        let mut commands = Commands::default();
        let enter_label = match (is_grading_deferred, self.has_optional_pages()) {
            (true, _) => "submit",
            (false, true) => "finish",
            (false, false) => "home",
        };
        commands.add(Command::Enter, enter_label);
        commands.add_if(self.has_optional_pages(), Command::Select(0), "part");
        self.add_next_problem_command(&mut commands);
        commands.add_if(is_handed_in, Command::PreviousPage, "see the solutions");
        commands.add(Command::PreviousPage, "back");
        commands.add_if(self.can_find_slip(), Command::Steps, "find my slip");
        commands.add_if(!is_grading_deferred, Command::Restart, "start again");
        commands.add(Command::Back, if is_grading_deferred { "home" } else { "" });
        commands
    }

    pub(super) fn build_closing_view(&self) -> View {
        let lesson_state = &self.lesson_state;
        let is_grading_deferred = lesson_state.has_withheld_grades();
        let mut page = self.render_summary();
        page.extend(self.render_first_error().into_iter().flatten());
        let deferred = lesson_state
            .iter_questions()
            .filter(|(_, state)| state.phase == Phase::Held);
        let hidden_answers =
            deferred.map(|(page, state)| (page.setup_index, state.get_hidden_answer()));
        let environments = lesson_state.inputs.environments.iter().map(AsRef::as_ref);
        let visibilities = Visibility::build_for_setups(environments, hidden_answers);
        let grades = &lesson_state.grade.questions;
        for ((question_page, state), grade) in lesson_state.iter_required_questions().zip(grades) {
            let question = &state.instance.question;
            let writer = visibilities[question_page.setup_index].create_question_renderer(question);
            let (symbol, tone, label) = describe_outcome(state, grade);
            // A typed number opens an optional part, so only those are then numbered.
            let number = if self.has_optional_pages() {
                " ".into()
            } else {
                format!(" {:2}. ", question.number)
            };
            let marker = Text::with_style(symbol, tone.to_bold()).append(number);
            let status = Text::with_style(format!("({label})").replace(' ', "\u{a0}"), tone);
            page.push(Block::Item(
                marker,
                writer
                    .render_inline(&question.prompt)
                    .append(" ")
                    .append(status),
            ));
        }
        page.extend(self.render_optional_parts());
        let position = if is_grading_deferred {
            "submit"
        } else {
            "the end"
        }
        .into();
        let steps_prompt = self
            .can_find_slip()
            .then_some("to find the line where the first wrong answer slipped");
        let last_view = self.build_last_picture_view().unwrap_or_default();
        View {
            position,
            page,
            steps_prompt,
            picture: last_view.picture.map(Picture::into_optional),
            values: last_view.values,
            are_values_optional: true,
            expected_input: if self.has_optional_pages() {
                ExpectedInput::MenuEntry
            } else {
                ExpectedInput::Nothing
            },
            ..View::default()
        }
    }

    /// Builds the view of the last required page that draws the lesson's own camera.
    fn build_last_picture_view(&self) -> Option<View> {
        let lesson = &self.lesson_state.lesson;
        let page_index = lesson.get_required_pages().iter().rposition(|page| {
            page.setup_index == 0 && !page.is_animated && page.is_camera_given(&lesson.symbol_table)
        })?;
        let builder = PageViewBuilder {
            lesson,
            page: &lesson.pages[page_index],
            question_states: &self.lesson_state.question_states[page_index],
            current: None,
            earlier_answers: &BTreeMap::new(),
            revealed_count: None,
        };
        Some(builder.build_view(&mut self.compute_visibility(page_index)))
    }

    fn has_optional_pages(&self) -> bool {
        !self.lesson_state.lesson.get_optional_pages().is_empty()
    }

    /// Lists the optional pages by number.
    fn render_optional_parts(&self) -> Vec<Block> {
        let lesson_state = &self.lesson_state;
        let pages = lesson_state.lesson.pages.iter();
        let parts = pages
            .zip(&lesson_state.question_states)
            .filter(|(page, _)| page.is_optional);
        let render_part = |(index, (page, states)): (usize, (&Page, &Vec<QuestionState>))| {
            let environment = &lesson_state.inputs.environments[page.setup_index];
            let icon = if !states.is_empty() && states.iter().all(QuestionState::has_credit) {
                Text::with_style("✓", Tone::Success.to_bold())
            } else {
                Text::with_style("○", Tone::Muted)
            };
            let title = TemplateRenderer::new_unmasked(environment).render_inline(&page.title);
            let [marker, text] = [icon.append(format!(" {:2}. ", index + 1)), title]
                .map(|text| text.with_click_target(ClickTarget::Option, index));
            Block::Item(marker, text)
        };
        let heading = Text::from("Optional parts.")
            .into_bold()
            .append(" Type a number to open one. They earn no points.");
        let heading = self
            .has_optional_pages()
            .then_some(Block::Paragraph(heading));
        heading
            .into_iter()
            .chain(parts.enumerate().map(render_part))
            .collect()
    }

    fn render_summary(&self) -> Vec<Block> {
        let questions = || self.lesson_state.iter_required_questions();
        let total = questions().count();
        if self.lesson_state.has_withheld_grades() {
            let outcomes = questions().filter_map(|(_, state)| state.get_outcome());
            let answered = outcomes
                .filter(|outcome| *outcome != Outcome::Unanswered)
                .count();
            let message = format!(
                "You have answered {answered} of {total}. You can go back and change any answer until you submit. Submitting opens the solutions, so a question that you miss cannot earn points later on the same numbers."
            );
            return vec![
                Block::Heading("Ready to submit?".into()),
                Block::Paragraph(message.into()),
            ];
        }
        if total == 0 {
            return vec![Block::Heading("That is the end of this lesson.".into())];
        }
        let lesson = &self.lesson_state.lesson;
        let earned = self.lesson_state.grade.sum_points();
        let is_weighted =
            questions().any(|(_, state)| (state.instance.question.points - 1.0).abs() > 0.0);
        let [earned, max_points] = [earned, lesson.sum_points()].map(crate::render::format_points);
        let score = Text::from(format!(
            "Score: {earned} of {max_points}{}",
            if is_weighted { " points" } else { "" }
        ))
        .into_bold();
        let first_attempt_note = (!self.lesson_state.is_handed_in()).then(|| {
            let total_note = if is_weighted {
                format!(" of {total} questions")
            } else {
                String::new()
            };
            format!(
                " ({}{total_note} at the first try, without help)",
                self.count_unaided_answers()
            )
        });
        let hand_in_note = "Nothing is sent to anyone. For a file to send, choose Hand in at home.";
        let hand_in_note = self
            .lesson_state
            .is_handed_in()
            .then(|| Block::with_tone(hand_in_note, Tone::Muted));
        let score = Block::Paragraph(score.append(first_attempt_note.unwrap_or_default()));
        let blocks = [
            Some(Block::Heading("Your results".into())),
            self.render_final_answer_note().or(Some(score)),
            hand_in_note,
        ];
        blocks.into_iter().flatten().collect()
    }

    /// Says that a homework problem is solved, if the student has skipped some of its lines.
    fn render_final_answer_note(&self) -> Option<Block> {
        let questions = self.lesson_state.iter_required_questions();
        let mut states: Vec<_> = questions.map(|(_, state)| state).collect();
        let last = states.pop().filter(|last| last.has_credit())?;
        let label = last
            .instance
            .environment
            .render_label(last.instance.get_answer_symbol()?);
        let message = Text::with_style("✓ Your ", Tone::Success)
            .append(label)
            .append(Text::with_style(
                " is correct, so you are done.",
                Tone::Success,
            ))
            .append(" The lines that you skipped are optional.");
        let has_skipped_line = !states.iter().all(|state| state.has_credit());
        (has_skipped_line && self.lesson_state.lesson.is_homework_check())
            .then_some(Block::Paragraph(message))
    }

    fn count_unaided_answers(&self) -> usize {
        let grades = &self.lesson_state.grade.questions;
        let questions = self.lesson_state.iter_required_questions().zip(grades);
        questions
            .filter(|((_, state), grade)| grade.credit.is_some() && state.is_correct_unaided())
            .count()
    }

    /// Returns the first incorrect answer of a submitted lesson; later errors may follow from it.
    pub(super) fn find_first_incorrect_answer(&self) -> Option<(&Page, &QuestionState)> {
        let mut questions = self.lesson_state.iter_questions();
        let first = questions.find(|(_, state)| state.is_incorrect());
        first.filter(|_| self.lesson_state.is_handed_in())
    }

    fn can_find_slip(&self) -> bool {
        let first = self.find_first_incorrect_answer();
        first.is_some_and(|(_, state)| state.can_start_dialog())
    }

    fn render_first_error(&self) -> Option<Vec<Block>> {
        let (page, state) = self.find_first_incorrect_answer()?;
        let title =
            TemplateRenderer::new_unmasked(&state.instance.environment).render_inline(&page.title);
        let prefix = format!(
            "The first step that went wrong is question {}, on the page “",
            state.instance.question.number
        );
        let location = Block::Paragraph(Text::from(prefix).append(title).append("”."));
        Some([vec![location], state.render_error_feedback()].concat())
    }
}

fn describe_outcome(
    state: &QuestionState,
    grade: &QuestionGrade,
) -> (&'static str, Tone, &'static str) {
    match state.get_outcome() {
        _ if state.has_credit() && grade.credit.is_none() => {
            ("○", Tone::Notice, "correct, but the solution was shown")
        }
        _ if !state.has_credit() && grade.credit.is_some() && state.phase != Phase::Held => {
            ("✓", Tone::Success, "your earlier answer counts")
        }
        Some(Outcome::Correct) if state.is_correct_unaided() => ("✓", Tone::Success, "correct"),
        Some(Outcome::Correct) if state.has_used_help() => {
            ("✓", Tone::Success, "correct, with help")
        }
        Some(Outcome::Correct) => ("✓", Tone::Success, "correct in the end"),
        Some(Outcome::Followed) => ("✓", Tone::Success, "follows from your earlier answer"),
        Some(Outcome::Diagnosed | Outcome::Wrong) => ("✗", Tone::Error, "incorrect"),
        Some(Outcome::Held) => ("●", Tone::Muted, "saved"),
        _ if state.phase == Phase::Revealed => ("○", Tone::Notice, "solution shown"),
        Some(Outcome::Unanswered) | None => ("○", Tone::Muted, "not answered"),
    }
}
