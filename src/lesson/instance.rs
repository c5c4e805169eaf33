//! A question on one set of numbers. The tutor, worksheets and `check` all instantiate it here.

use std::rc::Rc;
use std::sync::Arc;

use super::options::build_task;
use super::{Calculation, InstanceError, Lesson, Options, Page, Question, compute_digest};
use crate::derivation::{ConventionRegistry, Environment, Mistake};
use crate::expr::SymbolId;
use crate::math::{Number, Scalar, Value};

#[derive(Clone)]
pub struct QuestionInstance<S = Number> {
    pub question: Arc<Question>,
    /// An index into [`Lesson::pages`].
    pub page_index: usize,
    pub conventions: Arc<ConventionRegistry>,
    /// The environment of the page's setup.
    pub setup_environment: Rc<Environment<S>>,
    /// `setup_environment` with the page's `given` symbols as its inputs.
    pub environment: Rc<Environment<S>>,
    pub mistakes: Arc<[Arc<Mistake>]>,
    /// The symbols whose values the page displays.
    pub displayed_symbols: Vec<SymbolId>,
    /// Determines the order of the options, and the bug of a `bug` question.
    pub seed: u64,
    /// The error is the reason why the question has no answer on these numbers.
    pub task: Result<InstanceTask<S>, InstanceError>,
}

#[derive(Clone, Debug)]
pub enum InstanceTask<S> {
    /// A calculation and its expected value.
    Value(Calculation, Box<Value<S>>),
    Options(Options<S>),
}

impl<S: Scalar> QuestionInstance<S> {
    /// `question` must be on `page`, a page of `lesson` whose setup has `setup_environment`.
    pub fn new(
        lesson: &Lesson,
        page: &Page,
        question: &Arc<Question>,
        setup_environment: Rc<Environment<S>>,
        seed: u64,
    ) -> Self {
        let given_environment = page.apply_given_values(&setup_environment);
        let mistakes =
            lesson.collect_applicable_mistakes(&setup_environment, given_environment.as_ref());
        let environment = given_environment.map_or_else(|| setup_environment.clone(), Rc::new);

        Self {
            question: question.clone(),
            page_index: lesson.find_question_page(question),
            conventions: lesson.conventions.clone(),
            task: build_task(&mistakes, question, &environment, seed),
            displayed_symbols: page.iter_displayed_symbols().collect(),
            setup_environment,
            environment,
            mistakes,
            seed,
        }
    }

    pub fn get_answer_symbol(&self) -> Option<SymbolId> {
        self.question.get_answer_symbol()
    }
}

impl QuestionInstance {
    /// Hashes the expected value or the correct options. Rewording an option does not change the
    /// digest if its first text stays under `was`.
    pub fn compute_solution_digest(&self) -> String {
        compute_digest(match &self.task {
            Ok(InstanceTask::Value(_, expected)) => vec![expected.to_input_text()],
            Ok(InstanceTask::Options(options)) => options.collect_solution_keys(),
            Err(_) => Vec::new(),
        })
    }
}

impl Lesson {
    /// Instantiates every question, in order. `environments` is indexed by setup.
    pub fn instantiate_questions(
        &self,
        environments: &[Rc<Environment>],
        seed: u64,
    ) -> Vec<QuestionInstance> {
        let mut instances = Vec::new();
        for page in &self.pages {
            let environment = &environments[page.setup_index];
            instances.extend(page.questions.iter().map(|question| {
                QuestionInstance::new(self, page, question, environment.clone(), seed)
            }));
        }
        instances
    }
}
