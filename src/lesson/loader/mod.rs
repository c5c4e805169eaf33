//! Parses the text of a lesson file into a lesson and its diagnostics.

mod convention;
mod definitions;
mod mistakes;
mod page;
mod question;
mod registry;
mod setup;
mod symbols;
mod toml_tree;

use std::collections::HashSet;
use std::sync::Arc;

pub use registry::{add_convention, is_convention_file, list_convention_files, load_conventions};

use super::{Condition, Diagnostic, FeedbackTiming, Lesson, LoadResult, Source};
use crate::derivation::{ConventionRegistry, SymbolTable};
use crate::math::Shape;
use toml_tree::{DiagnosticCollector, Item, Table};

const FORMAT_VERSION: u32 = 1;
const KEYS: [&str; 13] = [
    "labels", "format", "id", "title", "summary", "feedback", "require", "camera", "input", "let",
    "mistake", "page", "allow",
];

const FEEDBACK_TIMINGS: [(&str, FeedbackTiming); 2] = [
    ("now", FeedbackTiming::Immediate),
    ("end", FeedbackTiming::Deferred),
];

/// `name` identifies the file in diagnostics.
pub fn load_lesson(name: &str, text: &str, conventions: &Arc<ConventionRegistry>) -> LoadResult {
    let source = Arc::new(Source::new(name, text));
    let collector = DiagnosticCollector::new(&source.text);
    let lesson = collector.parse_toml("the lesson", |root| {
        root.find_entry("format")
            .map_or(Some(()), check_format_version)?;
        parse_lesson(&root.parse_table(&KEYS)?, &source, conventions)
    });
    let diagnostics = collector.into_diagnostics();
    let can_open = !diagnostics.iter().any(Diagnostic::is_fatal);
    LoadResult {
        lesson: lesson.filter(|_| can_open).map(Arc::new),
        diagnostics,
        source,
    }
}

/// Returns `None` for a newer `format`, whose keys would otherwise all be reported as unknown.
fn check_format_version(item: Item) -> Option<()> {
    let format = item.as_number_literal().and_then(|text| text.parse().ok());
    let format: f64 = format.unwrap_or(0.0);
    if format > FORMAT_VERSION.into() {
        let description = format!(
            "this lesson is in format {format}, newer than the {FORMAT_VERSION} that this tutor reads"
        );
        return item.report_error(description, "update lookat-tutor");
    }
    if format.is_nan() || format < 1.0 {
        let help = format!("write format = {FORMAT_VERSION}");
        item.report_error::<()>("`format` is not a valid format version", help);
    }
    Some(())
}

fn parse_lesson(
    file: &Table,
    source: &Arc<Source>,
    conventions: &Arc<ConventionRegistry>,
) -> Option<Lesson> {
    file.get_required("format", "format = 1 as its first line");
    let id = file.get_required("id", "id = \"…\", under which progress is kept");
    let id = id.and_then(|item| item.parse_unique_id(&mut HashSet::new()));
    let camera = file.get("camera");
    let convention_item = camera.and_then(|camera| camera.find_entry("convention"));
    let convention_id = convention_item.and_then(|item| parse_convention_id(item, conventions));
    let supports_any_convention = convention_id == Some("any");
    if supports_any_convention && file.get("labels").is_some() {
        convention_item?.report_error::<()>(
            "a lesson in any convention cannot have `labels`, whose names are valid in only one",
            "name one convention",
        );
    }
    let convention = convention_id.and_then(|id| conventions.find_convention(id));
    let convention = convention.unwrap_or(conventions.get_default());
    let (base_table, built_in_mistakes) = if file.has_similar_key("camera") {
        (&*convention.symbol_table, &*convention.mistakes)
    } else {
        (&SymbolTable::default(), &[][..])
    };
    let symbols = definitions::parse_definitions(file, base_table);
    let setup = camera.and_then(|item| setup::parse_camera_setup(item, &symbols, &setup::KEYS));
    let mut setups = vec![setup.unwrap_or_default()];
    let parse_condition = |item: Item| {
        Some(Condition {
            expr: symbols.parse_expr_with_shape(item, Shape::Boolean)?,
            text: item.parse_string()?.into(),
            span: item.span(),
        })
    };
    let feedback = file.get("feedback");
    let feedback = feedback.and_then(|item| item.parse_enum(&FEEDBACK_TIMINGS));
    Some(Lesson {
        title: symbols.parse_required_template(file, "title"),
        summary: symbols.parse_optional_template(file, "summary"),
        feedback: feedback.unwrap_or(FeedbackTiming::Immediate),
        supports_any_convention,
        requirements: file.parse_list("require", parse_condition),
        mistakes: mistakes::parse_mistakes(file, "mistake", &symbols, built_in_mistakes).into(),
        pages: page::parse_pages(file, &symbols, &mut setups),
        setups,
        allowed_warnings: file.parse_allowed_warnings(),
        symbol_table: symbols.symbol_table.clone(),
        definition_spans: symbols.spans,
        source: source.clone(),
        conventions: conventions.clone(),
        id: id?,
    })
}

/// Returns the id of one of `conventions`, or "any".
fn parse_convention_id<'a>(item: Item, conventions: &'a ConventionRegistry) -> Option<&'a str> {
    let ids = conventions.iter_ids().chain(["any"]);
    item.parse_enum(&Vec::from_iter(ids.map(|id| (id, id))))
}
