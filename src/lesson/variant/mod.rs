//! Seeded variants of a lesson: its picks, its random cameras and its shuffled options.

mod camera;
mod rng;
mod search;

use std::iter::repeat;
use std::sync::Arc;

pub use rng::SeededRng;

use super::{Calculation, CameraSetup, Condition, Diagnostic, Lesson, Question, Severity};
use crate::derivation::{Camera, Environment, Mistake, generate_likely_edits};
use crate::expr::{Expr, Message, derive_seed};
use crate::math::{Float, Scalar};
use search::CameraSearch;

/// Number of samples after which the `require` conditions are reported as unsatisfiable.
const MAX_SAMPLES: u64 = 2000;
/// Number of valid samples after which the best is accepted, even if a known mistake changes its
/// answer only slightly.
const STRICT_SAMPLE_COUNT: usize = 12;
/// Maximum number of pick seeds tried while no valid camera is found.
const MAX_ROUNDS: u64 = 5;

/// A camera setup and the questions that use it.
struct QuestionGroup<'a> {
    camera: &'a CameraSetup,
    /// Selects the camera's random stream, so that reordering other pages does not change it.
    key: &'a str,
    questions: Vec<&'a Question>,
}

impl<'a> QuestionGroup<'a> {
    fn new(camera: &'a CameraSetup) -> Self {
        Self {
            camera,
            key: "",
            questions: Vec::new(),
        }
    }

    fn create_environment(&self, lesson: &Lesson) -> Environment<Float> {
        self.camera.create_environment(&lesson.symbol_table, 0)
    }

    fn iter_calculations(&self) -> impl Iterator<Item = (&'a Question, &'a Calculation)> {
        let questions = self.questions.iter();
        questions.filter_map(|&question| Some((question, question.as_calculation()?)))
    }
}

/// Generates variants of one lesson, and caches the state of its camera searches.
pub struct VariantGenerator<'a> {
    lesson: &'a Lesson,
    cameras: Vec<&'a CameraSetup>,
    /// Indexed by setup; `None` unless the setup's camera is random.
    searches: Vec<Option<CameraSearch<'a>>>,
    /// The conditions that the picks must satisfy without a camera search.
    pick_conditions: Vec<&'a Condition>,
    has_picks: bool,
    /// Each (setup, answer, mistake) for which the picks should make the mistake change the answer.
    pick_constraints: Vec<(usize, &'a Expr, Arc<Mistake>)>,
}

impl<'a> VariantGenerator<'a> {
    pub fn new(lesson: &'a Lesson) -> Self {
        let mut groups: Vec<_> = lesson.setups.iter().map(QuestionGroup::new).collect();
        for page in &lesson.pages {
            let group = &mut groups[page.setup_index];
            if page.setup_index > 0 && group.key.is_empty() {
                group.key = &page.key;
            }
            let questions = page.questions.iter().map(Arc::as_ref);
            group.questions.extend(questions);
        }
        Self::from_groups(lesson, &groups)
    }

    /// Returns a generator for `question` alone, on `camera`.
    pub fn from_question(
        lesson: &'a Lesson,
        camera: &'a CameraSetup,
        question: &'a Question,
    ) -> Self {
        let mut group = QuestionGroup::new(camera);
        group.questions.push(question);
        Self::from_groups(lesson, &[group])
    }

    fn from_groups(lesson: &'a Lesson, groups: &[QuestionGroup<'a>]) -> Self {
        let environment = groups[0].create_environment(lesson);
        let is_random = |setup: usize| groups[setup].camera.random.is_some();
        let any_random = (0..groups.len()).any(is_random);
        let is_camera_condition = |condition: &Condition| {
            depends_on_camera(&environment, &condition.expr)
                && (is_random(0) || any_random && !environment.has_pick(condition.expr.symbols()))
        };
        let mut pick_conditions = Vec::from_iter(&lesson.requirements);
        pick_conditions.retain(|condition| !is_camera_condition(condition));
        let create_search = |group| CameraSearch::new(lesson, group);
        Self {
            lesson,
            cameras: groups.iter().map(|group| group.camera).collect(),
            searches: groups.iter().map(create_search).collect(),
            pick_constraints: collect_pick_constraints(lesson, groups),
            pick_conditions,
            has_picks: lesson.has_picks(),
        }
    }

    /// Returns an environment for each of the lesson's setups.
    pub fn generate_variant<S: Scalar>(
        &self,
        seed: u64,
    ) -> Result<Vec<Environment<S>>, Diagnostic> {
        self.generate_with_cameras(seed, |_| None)
    }

    /// Like [`Self::generate_variant`], but a random setup reuses `stored_camera(setup)` if the
    /// lesson still allows that camera.
    pub fn generate_with_cameras<S: Scalar>(
        &self,
        seed: u64,
        stored_camera: impl Fn(usize) -> Option<Camera<S>>,
    ) -> Result<Vec<Environment<S>>, Diagnostic> {
        let lesson_seed = derive_seed(seed, &self.lesson.id);
        let generate_round = |round: u64| -> Result<_, _> {
            let picks = self.sample_picks(derive_seed(lesson_seed, &round.to_string()))?;
            let generate = |(setup, search): (usize, &Option<CameraSearch>)| {
                let reuse =
                    |search: &CameraSearch| search.try_camera(picks, &stored_camera(setup)?);
                let reused = search.as_ref().and_then(reuse);
                reused.map_or_else(|| self.generate_setup(setup, picks, picks), Ok)
            };
            self.searches.iter().enumerate().map(generate).collect()
        };
        let round_count = if self.has_picks { MAX_ROUNDS } else { 1 };
        (1..round_count).fold(generate_round(0), |result, round| {
            result.or_else(|_| generate_round(round))
        })
    }

    /// Returns the environment of `setup` under `picks`. A random camera is sampled from `seed`.
    pub fn generate_setup<S: Scalar>(
        &self,
        setup: usize,
        picks: u64,
        seed: u64,
    ) -> Result<Environment<S>, Diagnostic> {
        let environment = match &self.searches[setup] {
            Some(search) => search.find_camera(picks, seed)?,
            None => self.create_environment(setup, picks),
        };
        let message = match environment.evaluate_camera() {
            Some(Err(frame_error)) => Message::new("this camera has no frame", frame_error),
            None if self.lesson.symbol_table.roles.is_some() => {
                let help = "look for a division by zero";
                Message::new("a part of this camera has no value", help)
            }
            _ => return Ok(environment),
        };
        let span = &self.cameras[setup].span;
        Err(Diagnostic::new(Severity::Fatal, span, message))
    }

    fn create_environment<S: Scalar>(&self, setup: usize, picks: u64) -> Environment<S> {
        self.cameras[setup].create_environment(&self.lesson.symbol_table, picks)
    }

    fn sample_picks(&self, seed: u64) -> Result<u64, Diagnostic> {
        let mut rng = SeededRng::new(seed);
        let mut tracker = ConditionTracker::new(&self.pick_conditions);
        let samples = (0..if self.has_picks { MAX_SAMPLES } else { 1 }).map(|_| rng.next_seed());
        let mut best = None;
        for picks in samples
            .filter(|&picks| tracker.check_conditions(&self.create_environment(0, picks)))
            .take(STRICT_SAMPLE_COUNT)
        {
            let hidden_count = self.count_hidden_mistakes(picks);
            if best.is_none_or(|(min_count, _)| hidden_count < min_count) {
                best = Some((hidden_count, picks));
            }
            if hidden_count == 0 {
                break;
            }
        }
        best.map(|(_, picks)| picks)
            .ok_or_else(|| tracker.into_diagnostic())
    }

    /// Counts the `pick_constraints` whose mistake does not change the answer under `picks`.
    fn count_hidden_mistakes(&self, picks: u64) -> usize {
        let is_hidden = |(setup, answer, mistake): &&(usize, &Expr, Arc<Mistake>)| {
            mistake.is_hidden(&self.create_environment(*setup, picks), answer)
        };
        self.pick_constraints.iter().filter(is_hidden).count()
    }
}

/// Collects lesson mistakes, `wrong` values and likely edits for answers that only picks vary.
fn collect_pick_constraints<'a>(
    lesson: &'a Lesson,
    groups: &[QuestionGroup<'a>],
) -> Vec<(usize, &'a Expr, Arc<Mistake>)> {
    let mut constraints = Vec::new();
    for (setup, group) in groups.iter().enumerate() {
        let environment = group.create_environment(lesson);
        for (_, calculation @ Calculation { answer, .. }) in group.iter_calculations() {
            if group.camera.random.is_none() && environment.has_pick(answer.symbols()) {
                let mistakes =
                    collect_mistakes(calculation, lesson.get_custom_mistakes(), &environment);
                constraints.extend(mistakes.into_iter().map(|mistake| (setup, answer, mistake)));
            }
        }
    }
    constraints
}

/// Returns the `wrong` values, `known` mistakes and likely edits that can change the answer.
fn collect_mistakes(
    calculation: &Calculation,
    known: &[Arc<Mistake>],
    environment: &Environment<Float>,
) -> Vec<Arc<Mistake>> {
    let dependencies = environment.collect_dependencies(calculation.answer.symbols());
    let mut mistakes = [&calculation.wrong_answers, known].concat();
    mistakes.retain(|mistake| mistake.affects_symbols(&dependencies));
    let edits = generate_likely_edits(environment, &calculation.answer);
    mistakes.extend(edits.into_iter().map(Arc::new));
    mistakes
}

fn depends_on_camera(environment: &Environment<Float>, expr: &Expr) -> bool {
    let mut dependencies = environment.collect_dependencies(expr.symbols()).into_iter();
    dependencies.any(|symbol| environment.symbol_table().is_camera_symbol(symbol))
}

/// Pairs each condition with whether it was ever true, so that a diagnostic can name the rest.
struct ConditionTracker<'a>(Vec<(&'a Condition, bool)>);

impl<'a> ConditionTracker<'a> {
    fn new(conditions: &[&'a Condition]) -> Self {
        Self(conditions.iter().copied().zip(repeat(false)).collect())
    }

    fn check_conditions(&mut self, environment: &Environment<Float>) -> bool {
        let mut all_satisfied = true;
        for (condition, was_satisfied) in &mut self.0 {
            let is_satisfied = environment.evaluate_condition(&condition.expr) == Ok(true);
            *was_satisfied |= is_satisfied;
            all_satisfied &= is_satisfied;
        }
        all_satisfied
    }

    fn into_diagnostic(self) -> Diagnostic {
        let Self(mut listed) = self;
        let is_conflict = listed.iter().all(|(_, was_satisfied)| *was_satisfied);
        listed.retain(|(_, was_satisfied)| is_conflict || !was_satisfied);
        let texts = listed.iter().map(|(entry, _)| format!("`{}`", entry.text));
        let texts = texts.collect::<Vec<_>>().join(" and ");
        let suffix = if is_conflict { " together" } else { "" };
        let help = "relax the condition, or widen the range of the random values";
        let message = Message::new(format!("no variant satisfies {texts}{suffix}"), help);
        let span = listed.first().map_or(&(0..0), |(first, _)| &first.span);
        Diagnostic::new(Severity::Fatal, span, message)
    }
}
