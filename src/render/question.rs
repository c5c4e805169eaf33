//! Renders the prompt, hints and solution of a question instance.

use super::{Block, TemplateRenderer, Text, Tone};
use crate::derivation::Environment;
use crate::expr::SymbolId;
use crate::lesson::{Options, Question, SelectionMode, Task};
use crate::math::{Notation, Number};

/// Renders the prompt after `prefix`, with a `bug` task's value and any multi-select note.
pub fn render_prompt(
    prefix: Text,
    question: &Question,
    options: Option<&Options<Number>>,
    renderer: TemplateRenderer,
) -> Vec<Block> {
    let mut blocks = renderer.render_with_prefix(prefix, &question.prompt);
    let Some(options) = options else {
        return blocks;
    };
    if let Task::Bug(quantity) = &question.task
        && let Some(value) = &options.alternatives[options.expected[0]].outcome
    {
        blocks.push(renderer.render_value(quantity.to_notation(renderer.environment), value));
    }
    if options.selection_mode == SelectionMode::Multiple
        && let Some(Block::Paragraph(last)) = blocks.last_mut()
    {
        let note = Text::with_style(" (Choose all that apply.)", Tone::Muted);
        last.0.extend(note.0);
    }
    blocks
}

/// Renders the author's hints or, if there are none, the answer's formula as the only hint.
pub fn render_hints(question: &Question, renderer: TemplateRenderer) -> Vec<Vec<Block>> {
    let render_prefix =
        |number| Text::with_style(format!("Hint {number}."), Tone::Notice.to_bold());
    if question.hints.is_empty()
        && let Some(formula) = format_answer_formula(question, renderer.environment)
    {
        let text = render_prefix(1).append(" Compute ").append(formula);
        return vec![vec![Block::Paragraph(text.append("."))]];
    }
    let render_hint = |(number, hint)| renderer.render_with_prefix(render_prefix(number), hint);
    (1..).zip(&question.hints).map(render_hint).collect()
}

/// Returns `None` if the formula has no symbols or has a random pick, and so explains nothing.
fn format_answer_formula(question: &Question, environment: &Environment) -> Option<Notation> {
    let answer = &question.as_calculation()?.answer;
    let formula = match answer.as_symbol() {
        Some(symbol) => environment.get_formula(symbol)?,
        None => answer,
    };
    (!formula.symbols().is_empty() && !formula.has_pick()).then(|| formula.to_notation(environment))
}

/// Renders the feedback of the correct options after `prefix`.
pub fn render_option_explanations(
    prefix: Text,
    options: &Options<Number>,
    renderer: TemplateRenderer,
) -> Vec<Block> {
    let get_feedback = |index: usize| &options.alternatives[index].feedback;
    // In an ordering, an option's feedback applies only if it is misplaced.
    let is_ordering = options.selection_mode == SelectionMode::Ordered;
    let mut indices = options.expected.clone();
    indices.retain(|&index| !is_ordering && !get_feedback(index).source().is_empty());
    if let [only] = indices[..] {
        return renderer.render_with_prefix(prefix, get_feedback(only));
    }
    let mut blocks = vec![Block::Paragraph(prefix)];
    for index in indices {
        let text = renderer.render_inline(get_feedback(index));
        blocks.push(Block::Item(format!("{}. ", index + 1).into(), text));
    }
    blocks
}

/// Renders the worked solution, omitting the steps for which `is_known` is true.
pub fn render_solution(
    question: &Question,
    options: Option<&Options<Number>>,
    renderer: TemplateRenderer,
    is_known: impl Fn(SymbolId) -> bool,
) -> Vec<Block> {
    let mut heading = Text::with_style("Solution", Tone::Notice.to_bold());
    let mut blocks = Vec::new();
    if let Some(options) = options {
        let separator = match options.selection_mode {
            SelectionMode::Ordered => ", then ",
            SelectionMode::Single | SelectionMode::Multiple => " and ",
        };
        let format_number = |index: &usize| (index + 1).to_string();
        let numbers: Vec<_> = options.expected.iter().map(format_number).collect();
        heading = heading.append(format!(": {}.", numbers.join(separator)));
        blocks = render_option_explanations(heading, options, renderer);
    } else if let Some(calculation) = question.as_calculation() {
        if calculation.accept.is_some() {
            heading = heading.append(", one of many");
        }
        blocks.push(Block::Paragraph(heading));
        blocks.extend(renderer.render_solution(&calculation.answer, is_known));
    }
    blocks.extend(renderer.render_blocks(&question.explanation));
    blocks
}
