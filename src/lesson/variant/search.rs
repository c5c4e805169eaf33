//! Searches for a random camera that satisfies the conditions and exposes every mistake.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use nalgebra::Vector3;

use super::camera::{CameraCandidate, PinnedVectors, bind_unpinned_vectors};
use super::{
    ConditionTracker, MAX_SAMPLES, QuestionGroup, STRICT_SAMPLE_COUNT, SeededRng, collect_mistakes,
    depends_on_camera,
};
use crate::derivation::{Camera, Effect, Environment, Mistake, generate_likely_edits};
use crate::expr::{Expr, Message, derive_seed};
use crate::lesson::{CameraSetup, Condition, Diagnostic, Difficulty, Lesson, Question, Severity};
use crate::math::{Float, Scalar};

/// Cameras per probe set. A mistake hidden on every probe is assumed to be always hidden.
const PROBE_COUNT: usize = 16;
/// Cameras scored before the best is accepted: with pinned parts, none may expose every mistake.
const MAX_SCORED_CAMERAS: usize = 300;

/// If the page of `question` has `given`, returns the likely edits of the formula that computes the
/// answer from the given symbols.
fn collect_given_edits(
    lesson: &Lesson,
    question: &Question,
    environment: &Environment<Float>,
) -> Option<Vec<Mistake>> {
    let page = &lesson.pages[lesson.find_question_page(question)];
    let given_environment = page.apply_given_values(environment)?;
    let formula = given_environment.get_formula(question.as_calculation()?.answer.as_symbol()?)?;
    let mut edits = generate_likely_edits(&given_environment, formula);
    edits.retain(Mistake::is_answer_override);
    Some(edits)
}

pub struct CameraSearch<'a> {
    lesson: &'a Lesson,
    camera: &'a CameraSetup,
    level: Difficulty,
    /// Selects the camera's random stream, so that reordering other pages does not change it.
    key: &'a str,
    conditions: Vec<&'a Condition>,
    /// Each distinct answer, and the number of questions that ask for it.
    answers: Vec<(&'a Expr, usize)>,
    /// Recently violated constraints move to the front, so that a poor camera is rejected early.
    /// The order does not affect the result.
    constraints: RefCell<Vec<MistakeConstraint>>,
    /// Whether the setup fixes each of eye, center and up.
    pinned: [bool; 3],
    /// Probe cameras, indexed by `use_y_up`: the setup's pinned parts, then also up = (0, 1, 0).
    probes: [OnceCell<Vec<Environment<Float>>>; 2],
}

/// A mistake, and the answers that it should change.
struct MistakeConstraint {
    mistake: Arc<Mistake>,
    /// Each index into [`CameraSearch::answers`], with the maximum effect on each set of probes.
    targets: Vec<(usize, [OnceCell<Effect>; 2])>,
}

impl<'a> CameraSearch<'a> {
    /// Returns `None` unless `group.camera` is random.
    pub(super) fn new(lesson: &'a Lesson, group: &QuestionGroup<'a>) -> Option<Self> {
        let level = group.camera.random?;
        let environment = group.create_environment(lesson);
        let calculations = group.iter_calculations();
        let (mut answers, mut constraints) = (Vec::<(&Expr, usize)>::new(), BTreeMap::new());
        for (question, calculation) in calculations.filter(|_| level > Difficulty::Axes) {
            let answer = &calculation.answer;
            let given_edits =
                collect_given_edits(lesson, question, &environment).unwrap_or_default();
            if calculation.wrong_answers.is_empty()
                && given_edits.is_empty()
                && answer.as_symbol().is_some()
                && let Some((_, count)) = answers.iter_mut().find(|(other, _)| *other == answer)
            {
                *count += 1;
                continue;
            }
            let mut mistakes = collect_mistakes(calculation, &lesson.mistakes, &environment);
            mistakes.extend(given_edits.into_iter().map(Arc::new));
            for mistake in mistakes {
                let (key, targets) = ((mistake.id.clone(), Arc::as_ptr(&mistake)), Vec::new());
                let entry = constraints.entry(key);
                let constraint = entry.or_insert(MistakeConstraint { mistake, targets });
                constraint.targets.push((answers.len(), Default::default()));
            }
            answers.push((answer, 1));
        }
        let mut conditions = Vec::from_iter(&lesson.requirements);
        conditions.retain(|condition| depends_on_camera(&environment, &condition.expr));
        Some(Self {
            lesson,
            camera: group.camera,
            level,
            key: group.key,
            conditions,
            answers,
            constraints: RefCell::new(constraints.into_values().collect()),
            pinned: group.camera.components.each_ref().map(Option::is_some),
            probes: Default::default(),
        })
    }

    fn create_environment<S: Scalar>(&self, picks: u64) -> Environment<S> {
        self.camera
            .create_environment(&self.lesson.symbol_table, picks)
    }

    /// Binds the unpinned parts of `camera`. `None` if it is degenerate or fails a condition.
    pub fn try_camera<S: Scalar>(&self, picks: u64, camera: &Camera<S>) -> Option<Environment<S>> {
        let (base, vectors) = (self.create_environment(picks), camera.vectors().clone());
        let environment = bind_unpinned_vectors(&base, vectors, self.pinned)?;
        let is_satisfied =
            |condition: &&Condition| environment.evaluate_condition(&condition.expr) == Ok(true);
        let is_valid = self.conditions.iter().all(is_satisfied);
        is_valid.then_some(environment)
    }

    pub fn find_camera<S: Scalar>(
        &self,
        picks: u64,
        seed: u64,
    ) -> Result<Environment<S>, Diagnostic> {
        let mut rng = SeededRng::new(derive_seed(seed, self.key));
        let use_y_up =
            self.level == Difficulty::Roots && !self.pinned[2] && rng.sample_index(5) < 2;
        let mut found = self.find_best_candidate(picks, &mut rng, use_y_up);
        // The conditions may exclude up = (0, 1, 0).
        if use_y_up && found.is_err() {
            found = self.find_best_candidate(picks, &mut rng, false);
        }
        found?
            .bind_unpinned_parts(&self.create_environment(picks), self.pinned)
            .ok_or_else(|| self.create_no_camera_error())
    }

    fn find_best_candidate(
        &self,
        picks: u64,
        rng: &mut SeededRng,
        use_y_up: bool,
    ) -> Result<CameraCandidate, Diagnostic> {
        let base = self.create_environment(picks);
        let pinned_vectors = self.compute_pinned_vectors(&base, use_y_up);
        let mut tracker = ConditionTracker::new(&self.conditions);
        let mut best: Option<(Penalty, CameraCandidate)> = None;
        let (mut has_valid_frame, mut scored_count) = (false, 0);
        for _ in 0..MAX_SAMPLES {
            let candidate = CameraCandidate::sample_camera(rng, self.level, pinned_vectors)
                .ok_or_else(|| self.create_no_camera_error())?;
            let Some(environment) = candidate.bind_unpinned_parts(&base, self.pinned) else {
                continue;
            };
            has_valid_frame = true;
            if !tracker.check_conditions(&environment) {
                continue;
            }
            scored_count += 1;
            let best_penalty = best.map(|(penalty, _)| penalty);
            if let Some(penalty) = self.compute_penalty(&environment, use_y_up, best_penalty) {
                best = Some((penalty, candidate));
            }
            let is_acceptable = |found: Penalty| {
                found.hidden == 0 && (found.small == 0 || scored_count >= STRICT_SAMPLE_COUNT)
            };
            if best.is_some_and(|(penalty, _)| is_acceptable(penalty))
                || scored_count == MAX_SCORED_CAMERAS
            {
                break;
            }
        }
        match best {
            Some((_, candidate)) => Ok(candidate),
            None if has_valid_frame => Err(tracker.into_diagnostic()),
            None => Err(self.create_no_camera_error()),
        }
    }

    /// Returns `None` as soon as the penalty of the camera in `environment` reaches `best_penalty`.
    fn compute_penalty(
        &self,
        environment: &Environment<Float>,
        use_y_up: bool,
        best_penalty: Option<Penalty>,
    ) -> Option<Penalty> {
        let mut penalty = Penalty::default();
        let evaluate = |(answer, _): &(&Expr, _)| answer.evaluate(environment);
        let expected_values: Vec<_> = self.answers.iter().map(evaluate).collect();
        let mut constraints = self.constraints.borrow_mut();
        for index in 0..constraints.len() {
            let (MistakeConstraint { mistake, targets }, before) = (&constraints[index], penalty);
            // Apply the mistake once, so that all its answers share the cached intermediate values.
            let mistake_environment = environment.with_formulas(mistake.get_replacements());
            for (answer_index, max_effects) in targets {
                let (answer, count) = self.answers[*answer_index];
                let actual = mistake.select_answer(answer).evaluate(&mistake_environment);
                let effect = Effect::from_results(&expected_values[*answer_index], &actual);
                let max_effect = &max_effects[usize::from(use_y_up)];
                let compute_max = || self.compute_max_effect(mistake, answer, use_y_up);
                if effect < Effect::Large && effect < *max_effect.get_or_init(compute_max) {
                    penalty.hidden += count * usize::from(effect == Effect::Unchanged);
                    penalty.small += count * usize::from(effect == Effect::Small);
                }
            }
            if penalty > before {
                constraints[..=index].rotate_right(1);
            }
            if best_penalty.is_some_and(|best_penalty| penalty >= best_penalty) {
                return None;
            }
        }
        Some(penalty)
    }

    fn compute_max_effect(&self, mistake: &Mistake, answer: &Expr, use_y_up: bool) -> Effect {
        let mut max_effect = Effect::Unchanged;
        for probe in self.sample_probes(use_y_up) {
            if max_effect < Effect::Large {
                max_effect = max_effect.max(Effect::from_mistake(mistake, probe, answer));
            }
        }
        max_effect
    }

    fn sample_probes(&self, use_y_up: bool) -> &[Environment<Float>] {
        self.probes[usize::from(use_y_up)].get_or_init(|| {
            let mut rng = SeededRng::new(0);
            let mut probe = || {
                let base = self.create_environment(rng.next_seed());
                let pinned_vectors = self.compute_pinned_vectors(&base, use_y_up);
                CameraCandidate::sample_camera(&mut rng, self.level, pinned_vectors)?
                    .bind_unpinned_parts(&base, self.pinned)
            };
            (0..PROBE_COUNT).filter_map(|_| probe()).collect()
        })
    }

    fn compute_pinned_vectors(&self, base: &Environment<Float>, use_y_up: bool) -> PinnedVectors {
        let mut pinned_vectors = PinnedVectors::from_environment(base, self.pinned);
        if use_y_up {
            pinned_vectors.up = Some(Vector3::y());
        }
        pinned_vectors
    }

    fn create_no_camera_error(&self) -> Diagnostic {
        let level = self.level.as_str();
        let description = format!("no \"{level}\" camera has these pinned parts");
        let message = Message::new(description, "pin fewer, or choose another kind");
        Diagnostic::new(Severity::Fatal, &self.camera.span, message)
    }
}

/// Counts the mistakes below their maximum effect on a camera. `hidden` is compared first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Penalty {
    hidden: usize,
    small: usize,
}
