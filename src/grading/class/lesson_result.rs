//! One student's result in one lesson: the points of their best run, first tries and mistakes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::DescribeError;
use super::errors::{AnswerError, collect_errors};
use crate::derivation::Environment;
use crate::expr::{ParseContext, Scope, SymbolId};
use crate::grading::{
    AttemptGrader, Credit, QuestionGrade, RunGrade, grade_run, instantiate_run, parse_attempt,
};
use crate::lesson::variant::VariantGenerator;
use crate::lesson::{FeedbackTiming, Lesson, QuestionInstance};
use crate::progress::{CameraText, LessonRecord, LoggedAttempt, Origin, Outcome, Run};

/// The outcome of the first answer to a question, over all runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FirstTry {
    Correct,
    FollowThrough,
    /// It was incorrect, or came after a hint, the steps or the solution.
    NoCredit,
}

#[derive(Clone, Copy)]
pub struct QuestionResult {
    pub first_try: FirstTry,
    pub points: f64,
}

#[derive(Default)]
pub struct LessonResult {
    pub answer_count: usize,
    /// The log line of the first answer, whose id and timestamp identify the log.
    pub first_line: Option<String>,
    /// One entry for each question; `None` if it was not attempted.
    pub results: Vec<Option<QuestionResult>>,
    /// The description of each mistake that the student made, by id.
    pub mistakes: BTreeMap<String, String>,
    /// The label of the first incorrect step of each answer.
    pub step_errors: BTreeSet<String>,
    pub warnings: Vec<String>,
}

/// Something about a student's answers to a question that the instructor should know.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum QuestionWarning {
    Mismatched,
    Changed,
    Downgraded,
    Upgraded,
    AfterSolution,
    CustomCamera,
}

impl QuestionWarning {
    fn format_message(self, id: &str) -> String {
        match self {
            Self::Mismatched => format!("answers to another version of {id} are not counted"),
            Self::Changed => format!("answered before {id} was edited; the better grade counts"),
            Self::Downgraded => {
                format!(
                    "the log records no edit, so these answers, stored as correct, earn nothing in this version of {id}"
                )
            }
            Self::Upgraded => {
                format!("stored as incorrect, but correct for this version of {id}, and counted")
            }
            Self::AfterSolution => {
                format!("answers to {id} after the solution was shown earn no points")
            }
            Self::CustomCamera => {
                format!("{id} was answered on a custom camera; `locked = true` forbids that")
            }
        }
    }
}

/// Builds a [`LessonResult`] from the record of one lesson.
pub(super) struct LessonGrader<'a> {
    grader: AttemptGrader<'a>,
    origin: Origin,
    describe_error: DescribeError,
    pub result: LessonResult,
    /// The ids of the questions to which each warning applies.
    question_warnings: BTreeMap<QuestionWarning, BTreeSet<String>>,
}

impl LessonResult {
    /// Returns `None` if the student has no answers to the lesson.
    pub fn sum_points(&self) -> Option<f64> {
        let results = self.results.iter().flatten();
        (self.answer_count > 0).then(|| results.fold(0.0, |sum, result| sum + result.points))
    }
}

impl<'a> LessonGrader<'a> {
    pub fn new(lesson: &'a Lesson, origin: Origin, describe_error: DescribeError) -> Self {
        Self {
            grader: AttemptGrader::new(lesson),
            origin,
            describe_error,
            result: LessonResult {
                results: vec![None; lesson.count_questions()],
                ..LessonResult::default()
            },
            question_warnings: BTreeMap::new(),
        }
    }

    pub fn grade_record(mut self, record: &LessonRecord) -> LessonResult {
        let lesson = self.grader.lesson;
        let Some((grade, instances)) = self.find_best_run(record) else {
            return self.result;
        };
        let mut attempts = HashMap::<_, Vec<_>>::new();
        for logged in &record.attempts {
            let question_attempts = attempts.entry(&logged.attempt.question).or_default();
            question_attempts.push(logged);
        }
        for (index, (instance, grade)) in instances.iter().zip(&grade.questions).enumerate() {
            let attempts = attempts.remove(&instance.question.id).unwrap_or_default();
            self.result.results[index] = self.review_attempts(instance, &attempts, grade);
        }
        for id in attempts.into_keys() {
            self.add_warning(QuestionWarning::Mismatched, id);
        }

        let (id, mut result) = (&lesson.id, self.result);
        result.answer_count = record.attempts.len();
        for (warning, ids) in self.question_warnings {
            let (message, ids) = (warning.format_message(id), Vec::from_iter(ids).join(", "));
            result.warnings.push(format!("{message}: {ids}"));
        }
        let (answered, total) = (result.results.iter().flatten().count(), instances.len());
        if record.was_restarted() {
            let warning = format!("{id} was started again; the best run counts");
            result.warnings.push(warning);
        } else if lesson.feedback == FeedbackTiming::Deferred && !record.has_finished() {
            result.warnings.push(format!(
                "{id} was not finished: {answered} of {total} answered, and graded as saved so far"
            ));
        }
        result
    }

    /// Grades every run, and returns the one with the most points and its question instances.
    fn find_best_run(
        &mut self,
        record: &LessonRecord,
    ) -> Option<(RunGrade, Vec<QuestionInstance>)> {
        let lesson = self.grader.lesson;
        let mut runs = record.iter_runs().peekable();
        runs.peek()?;
        let generator = VariantGenerator::new(lesson);
        let grade_and_review = |run| {
            let instances = instantiate_run(lesson, &generator, run);
            let grade = grade_run(&mut self.grader, &instances, run);
            self.review_run(run, &grade);
            (grade, instances)
        };
        runs.map(grade_and_review)
            .max_by(|(left, _), (right, _)| left.sum_points().total_cmp(&right.sum_points()))
    }

    fn review_run(&mut self, run: Run, grade: &RunGrade) {
        let lesson = self.grader.lesson;
        // A custom camera is expected in the built-in course, or if a page opens the editor.
        let custom_camera = CameraText::from_user_inputs(run.user_inputs).filter(|camera| {
            self.origin == Origin::File
                && !lesson.has_editor_page()
                && !is_lesson_camera(lesson, camera)
        });
        for ((_, question), grade) in lesson.iter_questions().zip(&grade.questions) {
            let attempt = grade.current.as_ref().map(|current| &current.attempt);
            let camera = attempt.and_then(|attempt| attempt.parameters.camera.as_ref());
            let is_downgraded = grade.had_credit && grade.credit.is_none();
            let is_custom = camera.is_some() && camera == custom_camera.as_ref();
            for (warning, applies) in [
                (QuestionWarning::Downgraded, is_downgraded),
                (QuestionWarning::Changed, grade.is_changed && !is_downgraded),
                (QuestionWarning::Upgraded, grade.is_upgraded),
                (QuestionWarning::CustomCamera, is_custom),
            ] {
                if applies {
                    self.add_warning(warning, &question.id);
                }
            }
        }
    }

    /// Records the mistakes in `attempts`, which are all those at one question, from every run.
    fn review_attempts(
        &mut self,
        instance: &QuestionInstance,
        attempts: &[&LoggedAttempt],
        grade: &QuestionGrade,
    ) -> Option<QuestionResult> {
        let id = &instance.question.id;
        let (mut first_try, mut seen_causes) = (None, HashSet::new());
        for logged in attempts {
            let attempt = &logged.attempt;
            if logged.is_after_solution && attempt.had_credit() && grade.credit.is_none() {
                self.add_warning(QuestionWarning::AfterSolution, id);
            }
            if self.grader.is_edited_since(instance, attempt) {
                self.add_warning(QuestionWarning::Changed, id);
            }
            if attempt.verdict == Outcome::Held && !logged.is_eligible() {
                continue;
            }
            // Diagnosis is slow, so it runs once for each stored cause or selection of options.
            let selection = (!attempt.options.is_empty()).then_some(&attempt.answer);
            let is_new = seen_causes.insert((attempt.verdict, attempt.causes.first(), selection));
            if is_new
                && !attempt.answer.is_empty()
                && !self.record_mistakes(instance, logged, grade)
            {
                self.add_warning(QuestionWarning::Mismatched, id);
                continue;
            }
            first_try.get_or_insert_with(|| self.classify_first_try(instance, logged, grade));
        }
        Some(QuestionResult {
            first_try: first_try.or(grade.credit.map(|_| FirstTry::NoCredit))?,
            points: grade.points,
        })
    }

    fn classify_first_try(
        &mut self,
        instance: &QuestionInstance,
        logged: &LoggedAttempt,
        grade: &QuestionGrade,
    ) -> FirstTry {
        let attempt = &logged.attempt;
        if attempt.hint_count > 0 || attempt.has_used_steps || !logged.is_eligible() {
            return FirstTry::NoCredit;
        }
        // The tutor rejected this answer to the same question, and regrading it is slow.
        let was_rejected = matches!(attempt.verdict, Outcome::Wrong | Outcome::Diagnosed)
            && attempt.fingerprint.is_some()
            && !self.grader.is_edited_since(instance, attempt);
        let credit = (!was_rejected).then(|| self.grader.compute_credit(instance, logged));
        match (attempt.verdict, credit.flatten()) {
            (Outcome::Followed, _) | (_, Some(Credit::FollowThrough)) => FirstTry::FollowThrough,
            (_, Some(_)) => FirstTry::Correct,
            // Release 0.2.0 stored no lines, so only the grade of the run records follow-through.
            (Outcome::Held, None) if grade.credit == Some(Credit::FollowThrough) => {
                FirstTry::FollowThrough
            }
            (_, None) => FirstTry::NoCredit,
        }
    }

    /// Returns `false` if the attempt cannot be graded for this version of the question.
    fn record_mistakes(
        &mut self,
        instance: &QuestionInstance,
        logged: &LoggedAttempt,
        grade: &QuestionGrade,
    ) -> bool {
        let attempt = &logged.attempt;
        if attempt.had_credit() && self.grader.compute_credit(instance, logged).is_some() {
            return true;
        }
        let Some(restored) = self.grader.restore_instance(instance, attempt) else {
            return false;
        };
        let Some(answer) = parse_attempt(&restored, attempt) else {
            return false;
        };
        // An answer that follows from an earlier one adds no mistake of its own, and an answer to
        // another version of the question is no evidence about this one.
        if self.grader.is_edited_since(instance, attempt)
            || attempt.had_credit() && grade.credit.is_some()
            || attempt.is_deferred() && grade.credit == Some(Credit::FollowThrough)
        {
            return true;
        }

        let errors = collect_errors(&restored, attempt, &answer);
        if let Some(symbol) = errors.iter().find_map(AnswerError::find_step) {
            self.record_step_error(&restored.environment.symbol_table()[symbol].label);
        }
        for error in errors {
            if let Some(id) = error.format_id(&self.grader.lesson.id, &restored) {
                let description = (self.describe_error)(&error, &restored);
                self.result.mistakes.insert(id, description);
            }
        }
        true
    }

    /// Records the step that a step dialog found. The log stores its name, such as `side`.
    pub fn record_step_name(&mut self, name: &str) {
        let symbol_table = &self.grader.lesson.symbol_table;
        let symbol = symbol_table.find_symbol(name);
        self.record_step_error(symbol.map_or(name, |symbol| &symbol_table[symbol].label));
    }

    /// The label of a step that only this lesson defines gets the lesson id.
    fn record_step_error(&mut self, label: &str) {
        let lesson = self.grader.lesson;
        let symbol_table = &lesson.symbol_table;
        let convention = lesson.conventions.get_active(symbol_table);
        let is_shared =
            |symbol| symbol_table.roles.is_some() && convention.symbol_table.has_symbol(symbol);
        let is_lesson_specific = symbol_table
            .iter_symbols()
            .any(|symbol| symbol_table[symbol].label == label && !is_shared(symbol));
        self.result.step_errors.insert(if is_lesson_specific {
            format!("{label}, in {}", lesson.id)
        } else {
            label.into()
        });
    }

    fn add_warning(&mut self, warning: QuestionWarning, question_id: &str) {
        let ids = self.question_warnings.entry(warning).or_default();
        ids.insert(question_id.into());
    }
}

fn is_lesson_camera(lesson: &Lesson, CameraText { eye, center, up }: &CameraText) -> bool {
    let environment: Environment = lesson.create_environment(0, 0);
    let symbols = lesson.symbol_table.get_camera_symbols();
    let is_equal = |(symbol, text): (SymbolId, &String)| {
        let value = environment.get_value(symbol);
        value.is_ok_and(|value| value.to_input_text() == *text)
    };
    symbols.is_none_or(|symbols| std::iter::zip(symbols, [eye, center, up]).all(is_equal))
}
