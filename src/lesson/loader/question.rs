//! Parses a `[[page.question]]` table of any kind.

use std::collections::HashSet;

use super::symbols::{FileSymbols, ParsedExpr};
use super::toml_tree::{Item, MAX_TEXT_CHARS, Table};
use crate::derivation::{Change, Mistake, SymbolTable, Template};
use crate::expr::{Expr, ParseContext, SymbolId};
use crate::lesson::{Acceptance, Calculation, Choice, Correct, OrderItem, Question, Task};
use crate::math::Shape;

const KEYS: [&str; 16] = [
    "points",
    "accept",
    "id",
    "skill",
    "after",
    "ask",
    "hints",
    "explain",
    "answer",
    "tolerance",
    "wrong",
    "choice",
    "shuffle",
    "order",
    "bug",
    "allow",
];
/// The key that selects each kind of question, and the keys that are valid only for that kind.
const QUESTION_KINDS: [(&str, &[&str]); 4] = [
    ("answer", &["tolerance", "wrong", "accept"]),
    ("choice", &["shuffle"]),
    ("order", &[]),
    ("bug", &[]),
];
const MAX_OPTIONS: usize = 30;

pub fn parse_question(
    item: Item,
    symbols: &FileSymbols,
    used_ids: &mut HashSet<String>,
) -> Option<Question> {
    let table = item.parse_table(&KEYS)?;
    let id = table.get_required("id", "id = \"…\", under which progress is kept");
    let id = id.and_then(|item| item.parse_unique_id(used_ids));
    let prompt = symbols.parse_required_template(&table, "ask");
    let hints = table.parse_list("hints", |item| symbols.parse_template(item));
    let explanation = symbols.parse_optional_template(&table, "explain");
    let parse_skill = |item: Item| Some(item.parse_string()?.trim().to_lowercase());
    let skill = table.get("skill").and_then(parse_skill);
    let prerequisites = table.parse_list("after", parse_skill);
    let task = parse_task(&table, symbols, id.as_deref().unwrap_or(""))?;
    let question = Question {
        id: id?,
        number: used_ids.len(),
        skill,
        prerequisites,
        prompt,
        hints,
        explanation,
        task,
        points: parse_nonnegative_number(&table, "points", "a number of points").unwrap_or(1.0),
        allowed_warnings: table.parse_allowed_warnings(),
        span: item.span(),
    };
    let count_chars = |text: &Template| text.source().chars().count() + 1;
    if question.iter_templates().map(count_chars).sum::<usize>() > MAX_TEXT_CHARS {
        let text = format!("this question's texts exceed the limit of {MAX_TEXT_CHARS} characters");
        return item.report_error(text, "shorten them, or split the question");
    }
    Some(question)
}

fn parse_task(table: &Table, symbols: &FileSymbols, id: &str) -> Option<Task> {
    let kind_keys = QUESTION_KINDS.map(|(key, _)| key);
    let Some(item) = kind_keys.iter().find_map(|key| table.get(key)) else {
        if kind_keys.iter().any(|key| table.has_similar_key(key)) {
            return None;
        }
        let help = "give it `answer`, `order`, `bug` or [[page.question.choice]]";
        let description = "this question has nothing to answer";
        return table.item.report_error(description, help);
    };
    for (kind, keys) in QUESTION_KINDS.iter().filter(|(kind, _)| *kind != item.key) {
        for other in keys.iter().chain([kind]).filter_map(|key| table.get(key)) {
            let description = format!("`{}` cannot be combined with `{}`", other.key, item.key);
            other.report_error::<()>(description, "remove one");
        }
    }
    Some(match item.key {
        "answer" => Task::Value(parse_calculation(table, item, symbols, id)?),
        "choice" => Task::Choice {
            choices: parse_choices(item, symbols)?,
            shuffle: table.get("shuffle").and_then(Item::parse_bool) != Some(false),
        },
        "order" => Task::Order(parse_options(item, |item| parse_order_item(item, symbols))?),
        _ => Task::Bug(parse_quantity(item, symbols)?.0),
    })
}

/// Parses a template, or a table with the keys `text`, `say` and `was`.
fn parse_order_item(item: Item, symbols: &FileSymbols) -> Option<OrderItem> {
    let (text, feedback) = match item.parse_long_form(&["text", "say", "was"]) {
        Some(table) => parse_option_texts(&table, symbols),
        None => (symbols.parse_template(item)?, Template::default()),
    };
    Some(OrderItem { text, feedback })
}

/// Returns the text of an option, with its earlier versions, and its feedback.
fn parse_option_texts(table: &Table, symbols: &FileSymbols) -> (Template, Template) {
    let text = table.attach_previous_texts(symbols.parse_required_template(table, "text"));
    (text, symbols.parse_optional_template(table, "say"))
}

fn parse_quantity(item: Item, symbols: &FileSymbols) -> Option<(Expr, Shape)> {
    let (expr, shape) = symbols.parse_expr(item)?;
    if shape == Shape::Boolean {
        let description = "a condition cannot be typed as an answer";
        return item.report_error(description, "ask it with choices");
    }
    Some((expr, shape))
}

fn parse_calculation(
    table: &Table,
    answer: Item,
    symbols: &FileSymbols,
    id: &str,
) -> Option<Calculation> {
    let tolerance = parse_nonnegative_number(table, "tolerance", "a tolerance");
    let (answer, shape) = parse_quantity(answer, symbols)?;
    let accept = table.get("accept");
    let mut number = 0;
    let parse_wrong_answer = |item: Item| {
        number += 1;
        let table = item.parse_table(&["answer", "say"])?;
        let feedback = symbols.parse_required_template(&table, "say");
        let item = table.get_required("answer", "answer = \"…\"")?;
        let change = Change::Answer(symbols.parse_expr_with_shape(item, shape)?);
        Some(Mistake::new(format!("{id}/wrong-{number}"), feedback, change).into())
    };
    Some(Calculation {
        accept: accept.and_then(|item| parse_acceptance(item, symbols, &answer, shape)),
        wrong_answers: table.parse_bounded_list("wrong", MAX_OPTIONS * 10, parse_wrong_answer),
        answer,
        tolerance,
    })
}

fn parse_nonnegative_number(table: &Table, key: &str, description: &str) -> Option<f64> {
    let item = table.get(key)?;
    if let Some(Ok(number @ 0.0..=1e9)) = item.as_number_literal().map(str::parse) {
        return Some(number);
    }
    let help = "give a number from 0 to 1e9, without quotes";
    item.report_error(format!("this is not {description}"), help)
}

/// A lesson's symbols, extended with `answer`.
struct AnswerScope<'a>(&'a SymbolTable);

impl ParseContext for AnswerScope<'_> {
    fn find_symbol(&self, name: &str) -> Option<SymbolId> {
        (name == "answer")
            .then_some(SymbolId::ANSWER)
            .or_else(|| self.0.find_symbol(name))
    }
    fn list_names(&self) -> Vec<&str> {
        [vec!["answer"], self.0.list_names()].concat()
    }
}

fn parse_acceptance(
    item: Item,
    symbols: &FileSymbols,
    example: &Expr,
    shape: Shape,
) -> Option<Acceptance> {
    let parsed = ParsedExpr::parse(item, &AnswerScope(&symbols.symbol_table))
        .filter(|parsed| symbols.has_valid_symbols(&parsed.expr))?;
    let condition_shape = parsed.infer_shape(&|symbol| match symbol {
        SymbolId::ANSWER => shape,
        _ => symbols.symbol_table[symbol].shape,
    })?;
    if condition_shape != Shape::Boolean || !parsed.expr.symbols().contains(&SymbolId::ANSWER) {
        let help = "write one such as \"perpendicular(answer, p) and norm(answer) == 1\"";
        return item.report_error("this is not a condition on `answer`", help);
    }
    Some(Acceptance {
        example_condition: parsed.expr.substitute_symbol(SymbolId::ANSWER, example),
        condition: parsed.expr,
    })
}

fn parse_choices(item: Item, symbols: &FileSymbols) -> Option<Vec<Choice>> {
    let choices = parse_options(item, |item| {
        let table = item.parse_table(&["text", "correct", "say", "was"])?;
        let (text, feedback) = parse_option_texts(&table, symbols);
        let correct = match table.get("correct") {
            None if table.has_similar_key("correct") => return None,
            None => Correct::Always(false),
            Some(item) if matches!(item.value().as_str(), None | Some("true" | "false")) => {
                Correct::Always(item.parse_bool()?)
            }
            Some(item) => Correct::When(symbols.parse_expr_with_shape(item, Shape::Boolean)?),
        };
        Some(Choice {
            text,
            correct,
            feedback,
        })
    })?;
    if choices.iter().all(Choice::is_distractor) {
        let help = "give one correct = true, or a condition";
        return item.report_error("no choice is correct", help);
    }
    Some(choices)
}

/// Parses every option so that all diagnostics are reported. Returns `None` if any is invalid.
fn parse_options<T>(item: Item, parse: impl Fn(Item) -> Option<T>) -> Option<Vec<T>> {
    let options: Vec<_> = item.to_list().into_iter().map(parse).collect();
    let count = options.len();
    if !(2..=MAX_OPTIONS).contains(&count) {
        let text =
            format!("a question needs from 2 to {MAX_OPTIONS} options, and this has {count}");
        return item.report_error(text, "add or remove some");
    }
    options.into_iter().collect()
}
