//! Style warnings for a lesson: markup that will not render as intended, angles in degrees, aliased
//! symbols, and choices that can be guessed.

use pulldown_cmark::{Event, Parser, Tag};

use super::allow_list::AllowList;
use crate::derivation::{Definition, Environment, SymbolTable, Template};
use crate::expr::{Expr, Message, ParseContext, SymbolId};
use crate::lesson::{Choice, Correct, Diagnostic, Lesson, Question, Span, Task};
use crate::math::Float;

/// A message, with the name by which `allow` refers to it.
type Warning = (&'static str, Message);

pub fn lint_style(lesson: &Lesson, allow_list: &AllowList) -> Vec<Diagnostic> {
    let symbol_table = &*lesson.symbol_table;
    let environment = lesson.create_environment::<Float>(0, 0);
    let check_angles = |expr: &Expr| check_angle_units(expr, &environment);
    let mut diagnostics = Vec::new();
    let mut report = |span: &Span, warning: Option<Warning>| {
        if let Some((name, message)) = warning {
            diagnostics.extend(allow_list.create_warning(name, span, message));
        }
    };
    for question in find_guessable_questions(lesson) {
        let id = &question.id;
        let text = format!("the correct choice of `{id}` is the longest, so it can be guessed");
        let message = Message::new(text, "shorten it, or give a wrong one as much detail");
        report(&question.span, Some(("longest-choice", message)));
    }
    let renamed = collect_relabeled_names(lesson);
    for template in lesson.iter_templates() {
        for warning in check_markup(template, symbol_table, &renamed) {
            report(template.span(), Some(warning));
        }
        let warning = template.iter_expressions().find_map(check_angles);
        report(template.span(), warning);
    }
    for (&symbol, span) in &lesson.definition_spans {
        report(span, check_angles(&symbol_table[symbol].formula));
        report(span, check_alias(lesson, symbol));
    }
    for (_, question) in lesson.iter_questions() {
        if let Some(calculation) = question.as_calculation() {
            report(&question.span, check_angles(&calculation.answer));
        }
    }
    for setup in &lesson.setups {
        let mut parts = setup.components.iter().flatten();
        report(&setup.span, parts.find_map(check_angles));
    }
    diagnostics
}

/// Returns the questions whose correct choice is much longer than the others. If it is the longest
/// in most questions, returns all of those.
fn find_guessable_questions(lesson: &Lesson) -> Vec<&Question> {
    let lengths = lesson
        .iter_questions()
        .filter_map(|(_, question)| Some((question, measure_choices(question)?)));
    let mut lengths: Vec<_> = lengths.collect();
    let question_count = lengths.len();
    lengths.retain(|(_, (correct, incorrect))| correct > incorrect);
    if lengths.len() < 3 || 2 * lengths.len() <= question_count {
        lengths.retain(|(_, (correct, incorrect))| *correct >= incorrect + 15.max(incorrect / 2));
    }
    lengths.into_iter().map(|(question, _)| question).collect()
}

/// If one choice is always the correct one, returns its length and that of the longest other.
fn measure_choices(question: &Question) -> Option<(usize, usize)> {
    let Task::Choice { choices, .. } = &question.task else {
        return None;
    };
    let measure = |choice: &Choice| {
        let text = choice.text.replace_placeholders(|_, _| "0".into());
        text.replace(['`', '*'], "").chars().count()
    };
    let (incorrect, correct): (Vec<_>, Vec<_>) =
        choices.iter().partition(|choice| choice.is_distractor());
    let [only] = correct[..] else { return None };
    let max_length = incorrect.into_iter().map(measure).max()?;
    matches!(only.correct, Correct::Always(true)).then(|| (measure(only), max_length))
}

/// Warns of an integer angle above 7 radians, which the author probably meant as degrees.
fn check_angle_units(expr: &Expr, environment: &Environment<Float>) -> Option<Warning> {
    expr.collect_angles().into_iter().find_map(|angle| {
        let radians = angle.evaluate(environment).ok()?.as_scalar().0;
        let text = angle.to_source(&|symbol| environment.symbol_table()[symbol].name.clone());
        let description = format!("this takes an angle of {radians} radians");
        let help = format!("for degrees write radians({text}), or a ° after the number");
        (radians.abs() > 7.0 && radians.fract() == 0.0)
            .then(|| ("degrees", Message::new(description, help)))
    })
}

/// Warns if `symbol` is an alias of a step, since worked lines and pictures ignore aliases.
fn check_alias(lesson: &Lesson, symbol: SymbolId) -> Option<Warning> {
    let alias = &lesson.symbol_table[symbol];
    let original = alias.formula.as_symbol()?;
    let Definition {
        name, label, step, ..
    } = &lesson.symbol_table[original];
    if lesson.definition_spans.contains_key(&original) || step.is_none() || alias.label == *label {
        return None;
    }
    let alias = &alias.label;
    let description = format!("students will see both `{alias}` and `{label}` for the same value");
    let help = format!("use `{name}` itself, and under [labels] write {name} = \"{alias}\"");
    Some(("alias", Message::new(description, help)))
}

/// Returns the one-letter names that are no longer displayed, each with its symbol's current label.
fn collect_relabeled_names(lesson: &Lesson) -> Vec<(&str, &str)> {
    let table = &lesson.symbol_table;
    let default_table = &lesson.conventions.get_default().symbol_table;
    let mut names = Vec::new();
    for &symbol in table.steps() {
        names.push((&*table[symbol].name, &*table[symbol].label));
    }
    for symbol in table.roles.iter().flat_map(|roles| roles.axes) {
        names.push((&*default_table[symbol].name, &*table[symbol].label));
    }
    let is_label = |name| table.iter_symbols().any(|other| table[other].label == name);
    names.retain(|&(name, _)| name.chars().count() == 1 && name != "a" && !is_label(name));
    names
}

fn check_markup(
    template: &Template,
    symbol_table: &SymbolTable,
    renamed: &[(&str, &str)],
) -> Vec<Warning> {
    let source = template.replace_placeholders(|_, _| " ".into());
    let (mut plain_text, mut has_image, mut is_code) = (String::new(), false, false);
    for event in Parser::new(&source) {
        match event {
            Event::Start(Tag::Image { .. }) => has_image = true,
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(pulldown_cmark::TagEnd::CodeBlock) => is_code = false,
            Event::Text(text) if !is_code => plain_text += &text,
            Event::Code(name)
                if symbol_table.find_symbol(&name).is_none() && name.chars().count() == 1 =>
            {
                plain_text.extend([" ", &name, " "]);
            }
            Event::Html(text) | Event::InlineHtml(text) => has_image |= text.contains("<img"),
            _ => plain_text.push(' '),
        }
    }
    let mut warnings = Vec::new();
    let mut warn = |name, description: &str, help: &str| {
        warnings.push((name, Message::new(description, help)));
    };
    let has_latex = source.contains("\\(") || has_latex_syntax(&plain_text);
    if has_latex {
        let help = "write plain text such as a × b or √5, and a value as {{ name }}";
        warn("latex", "LaTeX is shown as it is typed", help);
    }
    if has_image {
        let help = "describe it, link to it, or `draw` its vectors";
        warn("image", "an image is not shown", help);
    }
    let after_braces = plain_text.split('{').skip(1);
    let mut braced = after_braces.filter_map(|rest| Some(rest.split_once('}')?.0.trim()));
    let has_symbols =
        |text: &&str| Expr::parse(text, symbol_table).is_ok_and(|expr| !expr.symbols().is_empty());
    if !has_latex && let Some(inside) = braced.find(has_symbols) {
        let description = format!("{{ {inside} }} is shown as it is typed");
        let help = format!("for its value write {{{{ {inside} }}}}");
        warn("single-braces", &description, &help);
    }
    let mut tokens = plain_text.split(|c: char| !c.is_alphanumeric() && !"'’-".contains(c));
    let stale = tokens.find_map(|token| renamed.iter().find(|(name, _)| *name == token));
    if let Some((name, label)) = stale {
        let text = format!("this text says {name}, where students see {label} everywhere else");
        let help = format!("write {label}, or put the name in backticks");
        warn("relabeled-name", &text, &help);
    }
    warnings
}

/// Whether `text` has a command such as `\times`, or mathematics between dollar signs.
fn has_latex_syntax(text: &str) -> bool {
    let is_command = |rest: &str| rest.chars().take_while(char::is_ascii_alphabetic).count() > 1;
    let is_math =
        |inside: &str| inside.trim() == inside && inside.starts_with(|c: char| !c.is_ascii_digit());
    let (before_last_dollar, _) = text.rsplit_once('$').unwrap_or_default();
    text.split('\\').skip(1).any(is_command) || before_last_dollar.split('$').skip(1).any(is_math)
}
