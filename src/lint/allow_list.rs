//! Omits the warnings that a lesson or a question names under `allow`.

use std::cell::RefCell;
use std::collections::HashSet;

use crate::expr::Message;
use crate::lesson::{AllowedWarning, Diagnostic, Lesson, Question, Severity, Span};

pub struct AllowList<'a> {
    lesson: &'a Lesson,
    /// The spans of the `allow` entries that have matched a warning.
    used_spans: RefCell<HashSet<&'a Span>>,
}

impl<'a> AllowList<'a> {
    pub fn new(lesson: &'a Lesson) -> Self {
        Self {
            lesson,
            used_spans: RefCell::default(),
        }
    }

    /// Whether `name` is allowed in the lesson, or in the question that `span` belongs to.
    pub fn is_allowed(&self, name: &str, span: &Span) -> bool {
        let in_question = self.find_question(span).into_iter();
        let entries = in_question
            .flat_map(|question| &question.allowed_warnings)
            .chain(&self.lesson.allowed_warnings);
        let matches: Vec<_> = entries.filter(|entry| entry.name == name).collect();
        let spans = matches.iter().map(|entry| &entry.span);
        self.used_spans.borrow_mut().extend(spans);
        !matches.is_empty()
    }

    /// Returns the warning `name`, unless it is allowed.
    pub fn create_warning(&self, name: &str, span: &Span, message: Message) -> Option<Diagnostic> {
        (!self.is_allowed(name, span)).then(|| self.build_warning(&[name], span, message))
    }

    /// Returns a warning whose help also says how to allow `names`.
    pub fn build_warning(&self, names: &[&str], span: &Span, mut message: Message) -> Diagnostic {
        let location = match self.find_question(span) {
            Some(_) => "in the question",
            None => "above the first [section]",
        };
        let advice = format!("if it is intended, write allow = {names:?} {location}");
        let lines: Vec<_> = message.help.into_iter().chain([advice]).collect();
        message.help = Some(lines.join("\n"));
        Diagnostic::new(Severity::Warning, span, message)
    }

    /// Warns of each entry that has matched nothing, which is misspelled or no longer needed.
    pub fn into_unused_warnings(self) -> Vec<Diagnostic> {
        let (used_spans, questions) = (self.used_spans.into_inner(), self.lesson.iter_questions());
        let entries = questions
            .flat_map(|(_, question)| &question.allowed_warnings)
            .chain(&self.lesson.allowed_warnings);
        let create_warning = |entry: &AllowedWarning| {
            let help = "remove it, or use the name that the warning prints";
            let message = Message::new(format!("`{}` matches no warning here", entry.name), help);
            Diagnostic::new(Severity::Warning, &entry.span, message)
        };
        let unused_entries = entries.filter(|entry| !used_spans.contains(&entry.span));
        unused_entries.map(create_warning).collect()
    }

    /// The span of a `[[page.question]]` is only its header, so its texts are compared separately.
    fn find_question(&self, span: &Span) -> Option<&'a Question> {
        let has_span = |question: &&Question| {
            question.span == *span || question.iter_templates().any(|text| text.span() == span)
        };
        let questions = self.lesson.iter_questions();
        questions.map(|(_, question)| question).find(has_span)
    }
}
