//! The state of a whole lesson: its inputs, the state of each question, and the grade of the run.

use std::rc::Rc;
use std::sync::Arc;

use super::{Phase, QuestionState};
use crate::grading::{
    AttemptGrader, EarlierAnswers, RunGrade, Verdict, generate_environments, grade_run,
};
use crate::lesson::variant::VariantGenerator;
use crate::lesson::{Diagnostic, FeedbackTiming, Lesson, Page, QuestionInstance};
use crate::progress::{Event, Journal, LessonRecord, UserInputs, WorkingLine};
use crate::tutor::Action;
use crate::tutor::widgets::InputEditor;

pub struct LessonState {
    pub lesson: Arc<Lesson>,
    pub seed: u64,
    pub inputs: InputEditor,
    /// Indexed by page, then by question.
    pub question_states: Vec<Vec<QuestionState>>,
    /// The result of the last call of [`Self::update_grade`].
    pub grade: RunGrade,
}

impl LessonState {
    pub fn from_record(
        lesson: Arc<Lesson>,
        seed: u64,
        user_inputs: &UserInputs,
        record: &LessonRecord,
    ) -> Result<Self, Diagnostic> {
        let run = record.get_run(seed, user_inputs);
        let environments = generate_environments(&lesson, &VariantGenerator::new(&lesson), run)?;
        let inputs = InputEditor::new(environments, lesson.setups[0].is_locked, user_inputs);
        let mut lesson_state = Self {
            inputs: if lesson.supports_any_convention {
                inputs.with_selectable_convention(&lesson.conventions, user_inputs)
            } else {
                inputs
            },
            question_states: lesson.pages.iter().map(|_| Vec::new()).collect(),
            lesson,
            seed,
            grade: RunGrade::default(),
        };
        lesson_state.refresh_questions(record);
        Ok(lesson_state)
    }

    pub fn update_grade(&mut self, record: &LessonRecord) {
        let instances = self.iter_questions().map(|(_, state)| &state.instance);
        let run = record.get_run(self.seed, &self.inputs.user_inputs);
        self.grade = grade_run(&mut AttemptGrader::new(&self.lesson), instances, run);
    }

    /// Rebuilds from `record` the state of each question whose environment has changed.
    pub fn refresh_questions(&mut self, record: &LessonRecord) {
        let lesson = self.lesson.clone();
        let mut rebuilt_pages = Vec::new();
        for (page_index, page) in lesson.pages.iter().enumerate() {
            let environment = &self.inputs.environments[page.setup_index];
            let states = &mut self.question_states[page_index];
            let is_current =
                |state: &QuestionState| Rc::ptr_eq(&state.instance.setup_environment, environment);
            if states.len() == page.questions.len() && states.iter().all(is_current) {
                continue;
            }
            let create_state = |question| {
                let instance =
                    QuestionInstance::new(&lesson, page, question, environment.clone(), self.seed);
                QuestionState::new(
                    lesson.clone(),
                    instance,
                    Some(self.inputs.user_inputs.clone()),
                )
            };
            let new_states = page.questions.iter().map(create_state).collect();
            rebuilt_pages.push((page_index, std::mem::replace(states, new_states)));
        }
        if rebuilt_pages.is_empty() {
            return;
        }
        self.update_grade(record);
        let run = record.get_run(self.seed, &self.inputs.user_inputs);
        let mut accepted = vec![Vec::new(); lesson.setups.len()];
        for (page_index, previous_states) in rebuilt_pages {
            let accepted = &mut accepted[lesson.pages[page_index].setup_index];
            for (index, state) in self.question_states[page_index].iter_mut().enumerate() {
                let grade = &self.grade.questions[state.instance.question.number - 1];
                state.restore_from_run(run, grade, accepted);
                let previous = previous_states.get(index);
                if let Some(previous) = previous.filter(|other| other.has_same_parameters(state)) {
                    state.copy_draft_from(previous);
                }
                accepted.extend(state.get_accepted_line());
            }
        }
    }

    /// Applies `action` to one question. Returns `true` if the screen should advance to the next.
    pub fn handle_question_action(
        &mut self,
        (page_index, question_index): (usize, usize),
        action: &Action,
        journal: &mut Journal,
    ) -> bool {
        let setup_index = self.lesson.pages[page_index].setup_index;
        let accepted: Vec<WorkingLine> = self
            .iter_questions()
            .filter(|(page, _)| page.setup_index == setup_index)
            .filter_map(|(_, state)| state.get_accepted_line())
            .collect();
        let state = &mut self.question_states[page_index][question_index];
        let previous_lines = state.collect_dialog_lines();
        let count_attempts =
            |journal: &Journal| journal.progress.get_record(&self.lesson.id).attempts.len();
        let attempt_count = count_attempts(journal);
        let is_saved = state.handle_action(action, &accepted, journal);
        let is_new_held_value = state.phase == Phase::Held
            && state.get_graded_answer().is_some()
            && count_attempts(journal) > attempt_count;
        // A correct line in the step dialog also answers a question for that line.
        let lines = state.collect_dialog_lines();
        for line in lines.iter().filter(|line| !previous_lines.contains(line)) {
            let pages = self.lesson.pages.iter().zip(&mut self.question_states);
            for (_, states) in pages.filter(|(page, _)| page.setup_index == setup_index) {
                for state in states {
                    state.answer_with_dialog_line(line, &accepted, journal);
                }
            }
        }
        if is_new_held_value {
            self.update_held_answers(setup_index, journal);
        }
        is_saved
    }

    /// Logs each held answer of a setup again if the earlier answers now change its credit, so
    /// that each attempt in the log has the lines on which its grade rests.
    fn update_held_answers(&mut self, setup_index: usize, journal: &mut Journal) {
        let mut earlier = EarlierAnswers::default();
        let pages = self.lesson.pages.iter().zip(&mut self.question_states);
        let pages = pages.filter(|(page, _)| page.setup_index == setup_index);
        for state in pages.flat_map(|(_, states)| states) {
            if state.phase == Phase::Held {
                state.regrade_held_answer(&earlier, journal);
            }
            state.add_answer_to(&mut earlier);
        }
    }

    /// Limits the input editor to the page at `page_index`. An optional page offers its own inputs,
    /// or the camera if it has none. A required page offers every input but those.
    pub fn select_page_inputs(&mut self, page_index: usize) {
        let lesson = &self.lesson;
        self.inputs.hidden_symbols = match lesson.pages.get(page_index) {
            Some(page) if page.is_optional => {
                let own_inputs = lesson.collect_inputs(std::slice::from_ref(page));
                let is_offered = |symbol| {
                    own_inputs.contains(&symbol)
                        || own_inputs.is_empty() && lesson.symbol_table.is_camera_symbol(symbol)
                };
                let symbols = lesson.symbol_table.iter_symbols();
                symbols.filter(|&symbol| !is_offered(symbol)).collect()
            }
            _ => {
                let required_inputs = lesson.collect_inputs(lesson.get_required_pages());
                let mut inputs = lesson.collect_inputs(lesson.get_optional_pages());
                inputs.retain(|symbol| !required_inputs.contains(symbol));
                inputs
            }
        };
    }

    /// Returns the page of each open question that has changed since the student answered it.
    pub fn find_changed_pages(&self) -> Vec<&Page> {
        let questions = self.iter_questions().zip(&self.grade.questions);
        questions
            .filter(|((_, state), grade)| grade.is_changed && state.accepts_answers())
            .map(|((page, _), _)| page)
            .collect()
    }

    /// Iterates over the state of each question, paired with its page.
    pub fn iter_questions(&self) -> impl Iterator<Item = (&Page, &QuestionState)> {
        let pages = self.lesson.pages.iter().zip(&self.question_states);
        pages.flat_map(|(page, states)| states.iter().map(move |state| (page, state)))
    }

    /// Like [`Self::iter_questions`], without the optional pages.
    pub fn iter_required_questions(&self) -> impl Iterator<Item = (&Page, &QuestionState)> {
        self.iter_questions().filter(|(page, _)| !page.is_optional)
    }

    /// Whether any grade is withheld until the student submits the quiz.
    pub fn has_withheld_grades(&self) -> bool {
        self.iter_questions()
            .any(|(_, state)| state.phase == Phase::Held)
    }

    pub fn is_handed_in(&self) -> bool {
        self.lesson.feedback == FeedbackTiming::Deferred && !self.has_withheld_grades()
    }

    /// Releases the withheld grades, and logs each as a submitted attempt.
    pub fn submit_quiz(&mut self, journal: &mut Journal) {
        self.update_grade(journal.progress.get_record(&self.lesson.id));
        let mut earlier_answers = vec![EarlierAnswers::default(); self.lesson.setups.len()];
        let states = self.question_states.iter_mut().flatten();
        for (state, grade) in states.zip(&self.grade.questions) {
            let earlier = &mut earlier_answers[state.get_page().setup_index];
            if state.phase == Phase::Held {
                state.phase = Phase::HandedIn;
                if let Some(mut current) = grade.current.clone() {
                    // No diagnosis may contradict the answers that have turned out to be correct.
                    if !current.verdict.is_some_and(Verdict::has_credit) {
                        current.attempt.working = earlier.select_accepted_lines(&state.instance);
                    }
                    state.restore_answer(&current);
                }
                journal.log_event(Event::Attempt(state.to_attempt()));
            }
            state.add_answer_to(earlier);
        }
    }
}
