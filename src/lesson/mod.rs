//! The validated [`Lesson`] type, and the modules that load it from TOML.

mod conversion;
mod course;
mod diagnostic;
mod fingerprint;
mod instance;
mod loader;
mod options;
mod task;
pub mod variant;

use std::collections::HashMap;
use std::iter::chain;
use std::ops::Range;
use std::sync::Arc;

pub use course::{Course, LoadResult};
pub use diagnostic::{AllowedWarning, Diagnostic, Severity, Source};
pub use fingerprint::compute_digest;
pub use instance::{InstanceTask, QuestionInstance};
pub use loader::{
    add_convention, is_convention_file, list_convention_files, load_conventions, load_lesson,
};
pub use options::{Alternative, InstanceError, Options, SelectionMode};
pub use task::{Acceptance, Calculation, Choice, Correct, OrderItem, Question, Task};

use crate::derivation::{
    Binding, ConventionRegistry, Environment, Mistake, Step, SymbolTable, Template,
};
use crate::expr::{Expr, SymbolId};
use crate::math::{Float, Scalar};

/// A byte range in a lesson file.
pub type Span = Range<usize>;

#[derive(Clone, Debug)]
pub struct Lesson {
    pub id: String,
    pub title: Template,
    pub summary: Template,
    pub feedback: FeedbackTiming,
    /// Whether the lesson is shown in the student's chosen convention.
    pub supports_any_convention: bool,
    pub requirements: Vec<Condition>,
    pub symbol_table: Arc<SymbolTable>,
    /// The source span of each symbol that the lesson defines.
    pub definition_spans: HashMap<SymbolId, Span>,
    /// The lesson's custom mistakes, followed by the built-in ones.
    pub mistakes: Arc<[Arc<Mistake>]>,
    /// The lesson's camera, followed by the cameras that individual pages define.
    pub setups: Vec<CameraSetup>,
    /// Contains at least one page.
    pub pages: Vec<Page>,
    pub allowed_warnings: Vec<AllowedWarning>,
    pub source: Arc<Source>,
    pub conventions: Arc<ConventionRegistry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeedbackTiming {
    Immediate,
    Deferred,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub expr: Expr,
    pub text: String,
    pub span: Span,
}

/// A camera specification. A lesson without a camera has one empty setup.
#[derive(Clone, Debug, Default)]
pub struct CameraSetup {
    /// The formulas for eye, center and up, where specified. They override `random`.
    pub components: [Option<Expr>; 3],
    pub random: Option<Difficulty>,
    pub is_locked: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difficulty {
    Axes,
    Fractions,
    Roots,
}

impl Difficulty {
    pub const ALL: [(&str, Self); 3] = [
        ("axes", Self::Axes),
        ("fractions", Self::Fractions),
        ("roots", Self::Roots),
    ];

    pub fn as_str(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

#[derive(Clone, Debug)]
pub struct Page {
    /// A stable identifier that survives edits to the lesson.
    pub key: String,
    pub title: Template,
    pub step: Option<Step>,
    pub text: Template,
    pub shown_symbols: Vec<SymbolId>,
    /// The symbols that replace the camera and the inputs as this page's independent values.
    pub given_symbols: Option<Vec<SymbolId>>,
    pub drawn_symbols: Option<Vec<SymbolId>>,
    /// An index into [`Lesson::setups`].
    pub setup_index: usize,
    pub opens_editor: bool,
    pub is_animated: bool,
    /// Whether the page is offered from the closing page, and earns no points. Optional pages
    /// follow all the others.
    pub is_optional: bool,
    pub questions: Vec<Arc<Question>>,
    /// The number of the first question on or after this page.
    pub first_question_number: usize,
    /// The symbols that the page displays, draws or asks for, without duplicates.
    pub referenced_symbols: Vec<SymbolId>,
    pub span: Span,
}

impl Lesson {
    /// Whether the lesson opens by asking for the student's camera, and then checks their work on it.
    pub fn is_homework_check(&self) -> bool {
        let first_page = &self.pages[0];
        first_page.opens_editor
            && self.has_editable_camera(first_page.setup_index)
            && self.get_required_pages().len() == 1
            && !first_page.questions.is_empty()
            && self.feedback == FeedbackTiming::Immediate
    }

    /// Whether the student may type the camera of the setup at `setup_index`.
    pub fn has_editable_camera(&self, setup_index: usize) -> bool {
        setup_index == 0 && !self.setups[0].is_locked
    }

    /// Creates the environment for a setup, before random sampling and user input are applied.
    pub fn create_environment<S: Scalar>(
        &self,
        setup_index: usize,
        pick_seed: u64,
    ) -> Environment<S> {
        self.setups[setup_index].create_environment(&self.symbol_table, pick_seed)
    }

    /// Returns the index of the page with `key`: 0 if none matches, and `pages.len()` for `None`.
    pub fn find_page_index(&self, key: Option<&str>) -> usize {
        let find_index = |key| self.pages.iter().position(|page| page.key == key);
        key.map_or(self.pages.len(), |key| find_index(key).unwrap_or(0))
    }

    /// Returns the index of the page that has `question`.
    fn find_question_page(&self, question: &Question) -> usize {
        let is_earlier =
            |page: &Page| page.first_question_number + page.questions.len() <= question.number;
        self.pages.partition_point(is_earlier)
    }

    /// Whether the values of a variant depend on its seed.
    pub fn is_randomized(&self) -> bool {
        self.has_picks() || self.setups.iter().any(|setup| setup.random.is_some())
    }

    fn has_picks(&self) -> bool {
        let mut symbols = self.symbol_table.iter_symbols();
        symbols.any(|symbol| self.symbol_table[symbol].formula.has_pick())
    }

    /// Whether any page opens the input editor.
    pub fn has_editor_page(&self) -> bool {
        self.pages.iter().any(|page| page.opens_editor)
    }

    /// Returns the pages that are not optional. There is at least one.
    pub fn get_required_pages(&self) -> &[Page] {
        &self.pages[..self.pages.partition_point(|page| !page.is_optional)]
    }

    pub fn get_optional_pages(&self) -> &[Page] {
        &self.pages[self.get_required_pages().len()..]
    }

    /// Counts the questions of the required pages, which come first in [`Self::iter_questions`].
    pub fn count_required_questions(&self) -> usize {
        let pages = self.get_required_pages().iter();
        pages.map(|page| page.questions.len()).sum()
    }

    /// Lists the inputs other than the camera that `pages` depend on.
    pub fn collect_inputs(&self, pages: &[Page]) -> Vec<SymbolId> {
        let referenced = pages.iter().flat_map(|page| &page.referenced_symbols);
        let environment = self.create_environment::<Float>(0, 0);
        let mut symbols =
            environment.collect_dependencies(&referenced.copied().collect::<Vec<_>>());
        symbols.retain(|&symbol| {
            self.symbol_table[symbol].is_input && !self.symbol_table.is_camera_symbol(symbol)
        });
        symbols
    }

    pub fn count_questions(&self) -> usize {
        let mut questions = self.pages.iter().flat_map(|page| &page.questions);
        questions.next_back().map_or(0, |question| question.number)
    }

    /// Iterates over the questions, each paired with its page.
    pub fn iter_questions(&self) -> impl Iterator<Item = (&Page, &Question)> {
        self.pages.iter().flat_map(|page| {
            let questions = page.questions.iter();
            questions.map(move |question| (page, &**question))
        })
    }

    /// Iterates over every template in the lesson file.
    pub fn iter_templates(&self) -> impl Iterator<Item = &Template> {
        let mut templates = vec![&self.title, &self.summary];
        templates.extend(self.pages.iter().flat_map(|page| [&page.title, &page.text]));
        for (_, question) in self.iter_questions() {
            templates.extend(question.iter_templates());
        }
        for mistake in self.get_custom_mistakes() {
            templates.extend([&mistake.title, &mistake.feedback]);
        }
        templates.into_iter()
    }

    /// Returns the sum of all questions' points.
    pub fn sum_points(&self) -> f64 {
        self.iter_questions()
            .fold(0.0, |sum, (_, question)| sum + question.points)
    }

    /// Returns the known mistakes in the convention of `environment`. `given_environment` is the
    /// result of [`Page::apply_given_values`], if any.
    fn collect_applicable_mistakes<S: Scalar>(
        &self,
        environment: &Environment<S>,
        given_environment: Option<&Environment<S>>,
    ) -> Arc<[Arc<Mistake>]> {
        let all_mistakes = if self.supports_any_convention {
            let convention = self.conventions.get_active(environment.symbol_table());
            let convert = |mistake: &Arc<_>| self.symbol_table.convert_mistake(mistake, convention);
            let custom = self.get_custom_mistakes().iter().map(convert).map(Arc::new);
            custom.chain(convention.mistakes.iter().cloned()).collect()
        } else {
            self.mistakes.clone()
        };
        let Some(given_environment) = given_environment else {
            return all_mistakes;
        };
        // Omit a built-in mistake if the page's given values change a formula that it replaces.
        let is_unchanged = |(symbol, _): &(SymbolId, Expr)| {
            given_environment.get_formula(*symbol) == environment.get_formula(*symbol)
        };
        let (custom, built_in) = all_mistakes.split_at(self.get_custom_mistakes().len());
        let built_in = built_in
            .iter()
            .filter(|mistake| mistake.get_replacements().iter().all(is_unchanged));
        custom.iter().chain(built_in).cloned().collect()
    }

    /// Returns the mistakes that the lesson file defines.
    pub fn get_custom_mistakes(&self) -> &[Arc<Mistake>] {
        let built_in = &self.conventions.get_active(&self.symbol_table).mistakes;
        let built_in_count = self.symbol_table.roles.map_or(0, |_| built_in.len());
        &self.mistakes[..self.mistakes.len() - built_in_count]
    }
}

impl CameraSetup {
    /// Creates an environment that binds this camera's fixed components, and nothing random.
    pub fn create_environment<S: Scalar>(
        &self,
        symbol_table: &Arc<SymbolTable>,
        pick_seed: u64,
    ) -> Environment<S> {
        let symbols = symbol_table.get_camera_symbols().into_iter().flatten();
        let bindings = symbols
            .zip(&self.components)
            .filter_map(|(symbol, formula)| Some((symbol, Binding::Formula(formula.clone()?))));
        Environment::new(symbol_table.clone(), pick_seed).with_bindings(bindings)
    }
}

impl Page {
    /// Iterates over the `{{ }}` placeholder expressions of the title and the text.
    pub fn iter_placeholders(&self) -> impl Iterator<Item = &Expr> {
        chain(self.title.iter_expressions(), self.text.iter_expressions())
    }

    /// Returns `environment` with `given_symbols` as its inputs, or `None` if the page has none.
    pub fn apply_given_values<S: Scalar>(
        &self,
        environment: &Environment<S>,
    ) -> Option<Environment<S>> {
        Some(environment.with_given_inputs(self.given_symbols.as_ref()?))
    }

    /// Whether eye, center and up are all given on this page, so the camera may be displayed.
    pub fn is_camera_given(&self, symbol_table: &SymbolTable) -> bool {
        let mut components = symbol_table.get_camera_symbols().into_iter().flatten();
        let given = self.given_symbols.as_ref();
        given.is_none_or(|given| components.all(|component| given.contains(&component)))
    }

    /// Whether the page has a worked line, or a placeholder in its text.
    pub fn has_values(&self) -> bool {
        !self.shown_symbols.is_empty() || self.iter_placeholders().next().is_some()
    }

    /// Whether the page displays the value of `symbol`.
    pub fn displays_symbol(&self, symbol: SymbolId) -> bool {
        self.iter_displayed_symbols().any(|other| other == symbol)
    }

    fn iter_displayed_symbols(&self) -> impl Iterator<Item = SymbolId> {
        let listed = chain(&self.shown_symbols, self.given_symbols.iter().flatten()).copied();
        listed.chain(self.iter_placeholders().filter_map(Expr::as_symbol))
    }

    /// Returns the expressions whose values are displayed while `question` is asked.
    pub fn collect_displayed_expressions(&self, question: &Question) -> Vec<Expr> {
        let expressions = chain(self.iter_placeholders(), question.prompt.iter_expressions());
        expressions.cloned().collect()
    }
}
