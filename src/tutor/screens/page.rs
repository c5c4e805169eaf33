//! Builds the parts of a view that come from a lesson page, for both lessons and practice.

use std::collections::BTreeMap;

use crate::derivation::Step;
use crate::expr::{Equation, LabelProvider, Scope, SymbolId};
use crate::lesson::{FeedbackTiming, Lesson, Page};
use crate::math::Notation;
use crate::render::scene::Picture;
use crate::render::values::{self, RowContent};
use crate::render::{
    Block, Grid, Join, Text, Tone, ValueRow, Visibility, partial_matrix, worked_lines,
};
use crate::tutor::question::{Phase, QuestionState};
use crate::tutor::{PanelOverflow, SidePanel, ValuesPanel, View};

pub struct PageViewBuilder<'a> {
    pub lesson: &'a Lesson,
    pub page: &'a Page,
    /// The states of the page's questions; `current` is the active one.
    pub question_states: &'a [QuestionState],
    pub current: Option<&'a QuestionState>,
    /// The questions whose answers `current` depends on.
    pub earlier_answers: &'a BTreeMap<SymbolId, &'a QuestionState>,
    /// The number of revealed worked lines; `None` shows all without highlighting.
    pub revealed_count: Option<usize>,
}

impl PageViewBuilder<'_> {
    /// Also adds the symbols whose worked lines are all revealed to `visibility`.
    pub fn build_view(&self, visibility: &mut Visibility) -> View {
        let Self { lesson, page, .. } = self;
        let mut lines = worked_lines::collect_page_lines(visibility, page);
        let unrevealed_lines =
            lines.split_off(self.revealed_count.unwrap_or(usize::MAX).min(lines.len()));
        let (unrevealed, shown): (Vec<_>, Vec<_>) = page
            .shown_symbols
            .iter()
            .partition(|symbol| unrevealed_lines.iter().any(|(other, _)| other == *symbol));
        visibility.show_symbols(&shown);
        let newest = lines.last().filter(|_| self.revealed_count.is_some());
        let highlighted = match (self.current, newest) {
            (Some(current), _) => self.list_operands(current, visibility),
            (None, newest) => newest.map_or_default(|(_, line)| line.dependencies.clone()),
        };
        let solved_symbols: Vec<_> = self
            .question_states
            .iter()
            .filter(|state| state.can_show_answer())
            .filter_map(|state| state.instance.get_answer_symbol())
            .collect();
        let mut picture = Picture::from_page(page, visibility, &unrevealed, &solved_symbols);
        if let (Some(picture), Some(&(symbol, _))) = (&mut picture, newest)
            && !unrevealed.is_empty()
            && !visibility.is_hidden(symbol)
        {
            picture.set_diagrams(visibility.environment(), symbol);
            // A symbol with several diagrams, such as t, has one for each of its first lines.
            let line_count = lines.iter().filter(|(other, _)| *other == symbol).count();
            picture.diagrams.truncate(line_count);
        }
        let highlight = |(_, line): (_, Equation)| Equation {
            is_highlighted: highlighted.contains(&line.subject),
            ..line
        };
        let writer = visibility.create_page_renderer(page);
        let given_values = values::render_page_inputs(visibility, page);
        let camera_note = if self.has_own_camera() {
            "   (set by this page)"
        } else {
            ""
        };
        let has_steps = !page.is_optional && lesson.pages.iter().any(|page| page.step.is_some());
        let mut view = View {
            step_indicator: has_steps.then(|| self.render_step_indicator(visibility)),
            given_values: (!given_values.0.is_empty())
                .then(|| given_values.append(Text::with_style(camera_note, Tone::Muted))),
            values: self.build_values(visibility, &highlighted),
            page: [
                vec![Block::Heading(writer.render_inline(&page.title))],
                writer.render_blocks(&page.text),
                writer.render_given_matrices(page),
                worked_lines::group_into_blocks(lines.into_iter().map(highlight)),
            ]
            .concat(),
            unrevealed: worked_lines::group_into_blocks(
                unrevealed_lines.into_iter().map(|(_, line)| line),
            ),
            picture,
            ..View::default()
        };
        self.add_partial_matrix(&mut view, visibility, &highlighted);
        view
    }

    fn has_own_camera(&self) -> bool {
        self.page.setup_index > 0 && self.page.is_camera_given(&self.lesson.symbol_table)
    }

    /// Whether the page belongs to a step of the derivation for a camera that it displays.
    fn follows_derivation(&self) -> bool {
        self.page.step.is_some() && self.page.is_camera_given(&self.lesson.symbol_table)
    }

    /// Returns the step of the page or, if it has several questions, that of the current one's symbol.
    fn find_step(&self) -> Option<Step> {
        let asked = self
            .current
            .filter(|_| self.page.questions.len() > 1)
            .and_then(|state| state.instance.get_answer_symbol());
        let asked_step = asked.and_then(|symbol| self.lesson.symbol_table[symbol].step);
        self.page.step.map(|step| asked_step.unwrap_or(step))
    }

    /// Lists the labels of the nearest known values from which the answer to `current` is computed.
    fn list_operands(&self, current: &QuestionState, visibility: &Visibility) -> Vec<Notation> {
        let answer = current.instance.get_answer_symbol();
        let Some(answer) =
            answer.filter(|_| self.follows_derivation() && current.phase != Phase::Held)
        else {
            return Vec::new();
        };
        let mut known = self.list_results(visibility);
        known.retain(|(symbol, content)| {
            *symbol != answer && !matches!(content, RowContent::Pending)
        });
        // Binding a known value ends the search for dependencies there.
        let environment = &current.instance.environment;
        let bindings = known
            .iter()
            .filter_map(|&(symbol, _)| Some((symbol, environment.get_value(symbol).ok()?.into())));
        let operands = environment
            .with_bindings(bindings)
            .collect_dependencies(&[answer]);
        let operands = operands.into_iter().filter(|&symbol| symbol != answer);
        operands
            .map(|symbol| environment.render_label(symbol))
            .collect()
    }

    fn build_values(&self, visibility: &Visibility, highlighted: &[Notation]) -> ValuesPanel {
        let mut rows = values::list_page_inputs(visibility, self.page);
        let mut results = self.list_results(visibility);
        results.retain(|(symbol, _)| rows.iter().all(|(input, _)| input != symbol));
        let is_own = |(_, content): &(_, RowContent)| {
            matches!(content, RowContent::Submitted(_) | RowContent::Incorrect(_))
        };
        let title = if self.has_own_camera() {
            "Values (set by this page)"
        } else if results.iter().any(is_own) {
            "Your values"
        } else {
            "Values"
        };
        rows.extend(results);
        let render_row =
            |(symbol, content)| ValueRow::new(visibility, symbol, content, highlighted);
        ValuesPanel {
            title,
            rows: rows.into_iter().map(render_row).collect(),
        }
    }

    /// Lists the vectors and numbers found so far, and those that remain to be found.
    fn list_results(&self, visibility: &Visibility) -> Vec<(SymbolId, RowContent<'_>)> {
        let symbol_table = visibility.environment().symbol_table();
        let roles = symbol_table.roles.filter(|_| self.follows_derivation());
        let is_stated = |symbol| {
            let mut placeholders = self.page.iter_placeholders();
            placeholders.any(|expr| expr.as_symbol() == Some(symbol))
                && !visibility.is_hidden(symbol)
        };
        // A page of working takes the results of the steps before its own as known.
        let is_earlier = |symbol: SymbolId| {
            self.page.questions.is_empty()
                && symbol_table[symbol].step < self.page.step
                && !visibility.is_hidden(symbol)
        };
        let add_content = |symbol| {
            if visibility.is_visible(symbol) || is_stated(symbol) || is_earlier(symbol) {
                (symbol, RowContent::Expected)
            } else {
                (symbol, RowContent::Pending)
            }
        };
        let derived = roles
            .into_iter()
            .flat_map(|roles| roles.axes.into_iter().chain([roles.translation]))
            .map(add_content);
        if self.page.questions.is_empty() {
            return derived.collect();
        }
        let mut results: BTreeMap<_, _> = derived
            .filter(|(_, content)| matches!(content, RowContent::Expected))
            .collect();
        for (&symbol, state) in self.earlier_answers {
            if state.phase == Phase::Held || !self.page.displays_symbol(symbol) {
                results.insert(symbol, describe_answer(state));
            }
        }
        if let Some(current) = self.current.filter(|_| roles.is_some())
            && let Some(symbol) = current.instance.get_answer_symbol()
        {
            let content = if current.can_show_answer() {
                describe_answer(current)
            } else {
                RowContent::Asked
            };
            results.insert(symbol, content);
        }
        if let Some(roles) = roles.filter(|_| self.find_step() != Some(Step::Frame)) {
            results.retain(|symbol, _| ![roles.sight, roles.side].contains(symbol));
        }
        results.retain(|&symbol, _| !symbol_table[symbol].shape.is_matrix());
        // The axes are in the order of the rows of R, as on a page of working.
        let order = symbol_table
            .roles
            .map_or_default(|roles| [&[roles.sight, roles.side][..], &roles.axes].concat());
        let mut results: Vec<_> = results.into_iter().collect();
        results
            .sort_by_key(|(symbol, _)| order.iter().take_while(|other| *other != symbol).count());
        results
    }

    /// Adds M with the entries found so far, unless the page shows or asks for a matrix.
    fn add_partial_matrix(
        &self,
        view: &mut View,
        visibility: &Visibility,
        highlighted: &[Notation],
    ) {
        let symbol_table = visibility.environment().symbol_table();
        let has_matrix = self.current.is_some_and(QuestionState::expects_matrix)
            || visibility.has_hidden_matrix()
            || (self.page.shown_symbols.iter())
                .any(|&symbol| symbol_table[symbol].shape.is_matrix());
        let answers = self.collect_student_answers();
        if let Some(roles) = symbol_table.roles
            && self.follows_derivation()
            && !has_matrix
            && let Some(grid) =
                partial_matrix::render_partial_matrix(visibility, &answers, highlighted)
        {
            let title = format!("{} so far", symbol_table[roles.matrix].label);
            view.side_panels.push(SidePanel {
                title: title.as_str().into(),
                blocks: vec![Block::Grids(vec![grid.clone()])],
                overflow: PanelOverflow::Omit,
            });
            view.aside.push(Block::Grids(vec![Grid { title, ..grid }]));
        }
    }

    fn render_step_indicator(&self, visibility: &Visibility) -> Text {
        let current = self.find_step();
        // In a held quiz, a check mark would imply a grade.
        let is_given =
            |step: Step| self.lesson.feedback == FeedbackTiming::Immediate && current > Some(step);
        let render_step = |(_, step): (_, Step)| {
            let name = ["Frame", "Rotation", "Translation"][step as usize];
            if current == Some(step) {
                Text::with_style(format!("● {name}"), Tone::Plain.to_bold())
            } else if is_given(step)
                || visibility.is_role_visible(|roles| roles.get_step_result(step))
            {
                Text::with_style("✓ ", Tone::Success).append(name)
            } else {
                Text::with_style(format!("○ {name}"), Tone::Muted)
            }
        };
        Step::ALL
            .into_iter()
            .map(render_step)
            .join_with(Text::with_style(" ── ", Tone::Muted))
    }

    fn collect_student_answers(&self) -> Vec<partial_matrix::StudentAnswer<'_>> {
        let live = self
            .question_states
            .iter()
            .filter(|state| state.phase == Phase::Immediate && state.get_outcome().is_some());
        live.filter_map(|state| {
            Some((
                state.instance.get_answer_symbol()?,
                state.get_submitted_value()?,
                state.get_mismatches(),
            ))
        })
        .collect()
    }
}

/// Gives `view` an optional picture if `page` hides its camera, and does not ask for no picture.
pub fn add_example_picture(view: &mut View, lesson: &Lesson, page: &Page) {
    let is_declined = page.drawn_symbols.as_ref().is_some_and(Vec::is_empty);
    if view.picture.is_none() && lesson.symbol_table.roles.is_some() && !is_declined {
        let convention = lesson.conventions.get_active(&lesson.symbol_table);
        view.picture = Picture::new_example(convention).map(Picture::into_optional);
    }
}

/// Returns the student's value, or the expected one if the solution was shown instead.
fn describe_answer(state: &QuestionState) -> RowContent<'_> {
    match state.get_submitted_value() {
        Some(value) if state.is_incorrect() => RowContent::Incorrect(value),
        Some(value) if state.phase != Phase::Revealed => RowContent::Submitted(value),
        _ => RowContent::Expected,
    }
}
