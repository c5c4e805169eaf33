//! Printable worksheets: seeded variants of a course's questions, and their answer key.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use maud::{Html, html};
use rayon::prelude::*;

use super::{answers, html, svg};
use crate::derivation::Environment;
use crate::expr::{Expr, Message, SymbolId};
use crate::lesson::variant::VariantGenerator;
use crate::lesson::{
    Diagnostic, InstanceTask, Lesson, Options, Page, Question, QuestionInstance, SelectionMode,
    Severity,
};
use crate::math::{Number, Shape};
use crate::render::scene::Picture;
use crate::render::{
    Block, HiddenAnswer, TemplateRenderer, Text, Tone, Visibility, format_points, question, values,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edition {
    Student,
    Key,
    /// Only the answers, without solutions.
    Answers,
}

/// Renders one variant of each lesson for each of `seeds`. The error is a rendered diagnostic.
pub fn render_worksheets(
    lessons: &[&Lesson],
    seeds: Range<u64>,
    edition: Edition,
) -> Result<String, String> {
    let numbered: Vec<_> = (1..).zip(seeds).collect();
    // Generators cache their searches and are not `Sync`, so each worker has its own.
    let create_generators = || Vec::from_iter(lessons.iter().copied().map(VariantGenerator::new));
    let render_variant = |generators: &mut Vec<_>, &variant| -> Vec<_> {
        let render = |(lesson, generator): (&&Lesson, &_)| {
            let result = render_worksheet(lesson, generator, variant, edition);
            result.map_err(|diagnostic| diagnostic.render(&lesson.source))
        };
        lessons.iter().zip(&*generators).map(render).collect()
    };
    let variants = numbered
        .par_iter()
        .map_init(create_generators, render_variant);
    let results: Vec<_> = variants.flatten_iter().collect();
    let worksheets = results.into_iter().collect::<Result<Vec<_>, _>>()?;
    let title = worksheets.first().map_or("", |(title, _)| title);
    let body = html! { @for (_, worksheet) in &worksheets { (worksheet) } };
    Ok(html::render_document(title, &body))
}

/// Renders one variant of `lesson`, and returns its title and markup.
fn render_worksheet(
    lesson: &Lesson,
    generator: &VariantGenerator,
    (number, seed): (usize, u64),
    edition: Edition,
) -> Result<(String, Html), Diagnostic> {
    let setups = Vec::from_iter(generator.generate_variant(seed)?.into_iter().map(Rc::new));
    let heading = TemplateRenderer::new_unmasked(&setups[0]).render_inline(&lesson.title);
    // In the student edition, all questions are unanswered at the same time.
    let mut hidden_answers = Vec::new();
    if edition == Edition::Student {
        for (page, question) in lesson.iter_questions() {
            let displayed = page.collect_displayed_expressions(question);
            let hidden =
                HiddenAnswer::from_question(question, &displayed, &setups[page.setup_index]);
            hidden_answers.push((page.setup_index, hidden));
        }
    }
    let hidden_answers = hidden_answers
        .iter()
        .map(|(setup, hidden)| (*setup, hidden.as_ref()));
    let visibilities = Visibility::build_for_setups(setups.iter().map(Rc::as_ref), hidden_answers);
    let mut renderer = WorksheetRenderer {
        lesson,
        setups: &setups,
        visibilities: &visibilities,
        seed,
        edition,
        givens: render_shared_givens(lesson, &visibilities),
        last_picture: None,
        computed_symbols: vec![HashSet::new(); setups.len()],
    };
    let pages = lesson.pages.iter().map(|page| renderer.render_page(page));
    let pages = pages.collect::<Result<Vec<_>, _>>()?;
    let variant = format!("Variant {number} (seed {seed})");
    let givens = render_givens(renderer.givens.as_ref());
    let markup = html! {
        @if edition == Edition::Answers {
            section.answers { h2 { (variant) ": " (html::render_text(&heading)) } (givens) @for page in pages { (page) } }
        } @else {
            article { table.sheet {
                thead { tr { td {
                    header {
                        h1 { (html::render_text(&heading)) @if edition == Edition::Key { ": key" } }
                        span { (variant) }
                    }
                    (givens)
                } } }
                tbody { tr { td {
                    @if edition == Edition::Student {
                        p.name { "Name" }
                        p.name { "Student id" }
                        p { "Points: ______ of " (format_points(lesson.sum_points())) }
                    }
                    @for page in pages { (page) }
                } } }
            } }
        }
    };
    Ok((heading.to_string(), markup))
}

/// Returns the text of the camera and inputs, if it is the same for every question.
fn render_shared_givens(lesson: &Lesson, visibilities: &[Visibility]) -> Option<Text> {
    let pages = lesson.pages.iter();
    let mut page_givens = pages
        .filter(|page| !page.questions.is_empty())
        .map(|page| values::render_page_inputs(&visibilities[page.setup_index], page));
    let first = page_givens.next().filter(|first| !first.0.is_empty())?;
    page_givens.all(|other| other == first).then_some(first)
}

fn render_givens(givens: Option<&Text>) -> Html {
    html! { @if let Some(givens) = givens { p.givens { (html::render_text(givens)) } } }
}

struct WorksheetRenderer<'a> {
    lesson: &'a Lesson,
    setups: &'a [Rc<Environment>],
    /// Indexed by setup.
    visibilities: &'a [Visibility<'a>],
    seed: u64,
    edition: Edition,
    /// The values in the header of every printed page. If `None`, each question lists its own.
    givens: Option<Text>,
    /// The most recently printed picture.
    last_picture: Option<Picture>,
    /// For each setup, the symbols already computed earlier in the worksheet.
    computed_symbols: Vec<HashSet<SymbolId>>,
}

impl WorksheetRenderer<'_> {
    /// Returns empty markup if `page` has no questions.
    fn render_page(&mut self, page: &Page) -> Result<Html, Diagnostic> {
        if page.questions.is_empty() {
            return Ok(html! {});
        }
        let visibility = &self.visibilities[page.setup_index];
        let renderer = visibility.create_page_renderer(page);
        let givens = Some(values::render_page_inputs(visibility, page))
            .filter(|givens| self.givens.is_none() && !givens.0.is_empty());
        let givens = render_givens(givens.as_ref());
        let picture = Picture::from_page(page, visibility, &[], &[]).filter(|new| {
            self.edition != Edition::Answers && self.last_picture.as_ref() != Some(new)
        });
        let figures = html! { @if let Some(picture) = &picture { (svg::render_figures(picture)) } };
        self.last_picture = picture.or(self.last_picture.take());
        let given_environment = page.apply_given_values(visibility.environment());
        let environment = given_environment
            .as_ref()
            .unwrap_or(visibility.environment());
        let mut shown = page.shown_symbols.clone();
        shown.retain(|&symbol| !visibility.is_hidden(symbol));
        let expressions = shown.iter().copied().map(Expr::from_symbol);
        let mut blocks = renderer.render_blocks(&page.text);
        blocks.extend(renderer.render_given_matrices(page));
        blocks.extend(TemplateRenderer::new_unmasked(environment).render_expressions(expressions));
        self.computed_symbols[page.setup_index].extend(shown);
        let render_question = |question| self.render_question(page, question);
        let questions: Result<Vec<_>, _> = page.questions.iter().map(render_question).collect();
        let mut questions = questions?.into_iter();
        if self.edition == Edition::Answers {
            return Ok(html! { @for question in questions { (question) } });
        }
        Ok(html! {
            section {
                h2 { (html::render_text(&renderer.render_inline(&page.title))) }
                (givens)
                (html::render_blocks(&blocks))
                (figures)
                @if let Some(first) = questions.next() { (first) }
            }
            @for question in questions { section { (givens) (question) } }
        })
    }

    fn render_question(
        &mut self,
        page: &Page,
        question: &Arc<Question>,
    ) -> Result<Html, Diagnostic> {
        let setup_environment = self.setups[page.setup_index].clone();
        let instance =
            QuestionInstance::new(self.lesson, page, question, setup_environment, self.seed);
        let environment = &*instance.environment;
        let renderer = self.visibilities[page.setup_index].create_question_renderer(question);
        let task = instance.task.map_err(|reason| {
            let seed = self.seed;
            let description = format!("with --seed {seed}, this question has no answer: {reason}");
            let message = Message::new(description, reason.suggest_fix());
            Diagnostic::new(Severity::Fatal, &question.span, message)
        })?;
        if self.edition == Edition::Answers {
            return Ok(answers::render_answer_line(question, &task, renderer));
        }
        let (options, shape) = match &task {
            InstanceTask::Options(options) => (Some(options), None),
            InstanceTask::Value(_, expected) => (None, Some(expected.shape())),
        };

        let number = Text::with_style(format!("{}.", question.number), Tone::Plain.to_bold());
        let mut blocks = question::render_prompt(number, question, options, renderer);
        if let Some(options) = options {
            blocks.extend(render_options(options, renderer, self.edition));
        }
        let computed_symbols = &mut self.computed_symbols[page.setup_index];
        let solution = (self.edition == Edition::Key).then(|| {
            let renderer = TemplateRenderer::new_unmasked(environment);
            match options {
                // The tutor asks for the items in order, but the sheet asks for each item's rank.
                Some(options) if options.selection_mode == SelectionMode::Ordered => {
                    let heading = Text::with_style("Solution", Tone::Notice.to_bold())
                        .append(format!(", {}.", answers::format_ranks(options)));
                    let explanation = renderer.render_blocks(&question.explanation);
                    [vec![Block::Paragraph(heading)], explanation].concat()
                }
                _ => question::render_solution(question, options, renderer, |symbol| {
                    computed_symbols.contains(&symbol)
                }),
            }
        });
        let answer = question
            .as_calculation()
            .map(|calculation| &calculation.answer);
        computed_symbols
            .extend(environment.collect_dependencies(answer.map_or(&[], Expr::symbols)));
        let symbol = answer
            .and_then(Expr::as_symbol)
            .filter(|_| solution.is_some());
        let diagram = symbol.and_then(|symbol| Picture::from_formula(environment, symbol));
        let points_text = format_points(question.points);
        Ok(html! {
            span.points { "[" (points_text) @if points_text == "1" { " point]" } @else { " points]" } }
            (html::render_blocks(&blocks))
            @match (solution, shape) {
                (Some(solution), _) => div.solution { (html::render_blocks(&solution)) @if let Some(diagram) = &diagram { (svg::render_figures(diagram)) } },
                (None, Some(shape)) => div.room.tall[shape != Shape::Number] { (html::render_answer_boxes(shape)) },
                (None, None) => {},
            }
        })
    }
}

fn render_options(
    options: &Options<Number>,
    renderer: TemplateRenderer,
    edition: Edition,
) -> Vec<Block> {
    let render_option = |index: usize| {
        let rank = options.expected.iter().position(|&other| other == index);
        let rank = rank.filter(|_| edition == Edition::Key);
        let checkbox = match (options.selection_mode, rank) {
            (SelectionMode::Ordered, None) => "____".into(),
            (SelectionMode::Ordered, Some(rank)) => format!("[{}]", rank + 1),
            (_, None) => "☐".into(),
            (_, Some(_)) => "☒".into(),
        };
        let text = renderer.render_inline(&options.alternatives[index].text);
        Block::Item(format!("{checkbox} {}.", index + 1).into(), text)
    };
    (0..options.alternatives.len()).map(render_option).collect()
}
