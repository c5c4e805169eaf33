//! The practice screen, which selects each next question and its camera difficulty.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::Transition;
use super::page::{PageViewBuilder, add_example_picture};
use super::practice_menu::{PracticeMenu, Topic};
use super::skills::{self, MASTERY_DESCRIPTION, PracticeQuestion, is_mastered, render_meter};
use crate::lesson::variant::{SeededRng, VariantGenerator};
use crate::lesson::{CameraSetup, Course, Difficulty, Question, QuestionInstance};
use crate::math::Float;
use crate::progress::{Journal, Progress};
use crate::render::{Text, Tone, Visibility};
use crate::tutor::number_style::read_number_style;
use crate::tutor::question::{Phase, QuestionState};
use crate::tutor::{Action, Command, CommandPurpose, Commands, Location, NavigationError, View};

/// A question is not repeated until this many others have been asked, if that many exist.
const MIN_REPEAT_DISTANCE: usize = 3;
/// After this many cameras in a row that look along an axis, the next one is not axis-aligned.
const MAX_AXIS_CAMERA_COUNT: usize = 2;

/// The state that carries over from one question to the next.
#[derive(Clone, Default)]
pub struct Schedule {
    topic: Topic,
    /// The number of consecutive cameras, up to the current one, that looked along an axis.
    axis_camera_count: usize,
    /// The recently asked questions, oldest first.
    recent: Vec<Arc<Question>>,
    question_number: usize,
}

pub struct Practice {
    pub schedule: Schedule,
    /// While the menu is open, it replaces the question.
    menu: Option<PracticeMenu>,
    question: PracticeQuestion,
    setup: CameraSetup,
    question_state: QuestionState,
}

impl Schedule {
    /// Returns the `questions` of the topic, in the order in which they should be asked.
    fn rank_questions<'a>(
        &self,
        questions: &'a [PracticeQuestion],
        progress: &Progress,
        rng: &mut SeededRng,
    ) -> Vec<&'a PracticeQuestion> {
        // Maps each skill to the index of its first question and the student's level.
        let mut levels = HashMap::new();
        for (index, PracticeQuestion { skill, .. }) in questions.iter().enumerate() {
            let compute_entry = || (index, skills::compute_level(skill, progress, questions));
            levels.entry(skill).or_insert_with(compute_entry);
        }
        let is_unmet = |skill| {
            levels
                .get(skill)
                .is_some_and(|(_, level)| !is_mastered(*level))
        };
        let mut candidates: Vec<_> = questions.iter().collect();
        candidates.retain(|candidate| self.topic.has_question(candidate));
        rng.shuffle(&mut candidates);
        candidates.sort_by_cached_key(|&candidate| {
            let question = &candidate.question;
            // Defer a question until the skills in its `after` list are mastered, unless the
            // student chose it.
            let is_deferred =
                self.topic == Topic::WeakestSkill && question.prerequisites.iter().any(is_unmet);
            let is_same = |asked| Arc::ptr_eq(asked, question);
            let recency = self.recent.iter().position(is_same);
            // On even question numbers, prefer a missed question that is not in `recent`.
            let last_miss = progress
                .get_last_miss(&candidate.lesson.id, &question.id)
                .filter(|_| self.question_number.is_multiple_of(2))
                .unwrap_or(usize::MAX);
            let (index, level) = levels[&candidate.skill];
            let order = (!is_mastered(level)).then_some((index, candidate.was_asked(progress)));
            (is_deferred, recency, last_miss, level, order)
        });
        candidates
    }

    fn select_difficulty(&self, streak: u32) -> Difficulty {
        let min_difficulty = match self.topic {
            Topic::ExamProblem => Difficulty::Roots,
            _ if self.axis_camera_count >= MAX_AXIS_CAMERA_COUNT => Difficulty::Fractions,
            _ => Difficulty::Axes,
        };
        min_difficulty.max(Difficulty::ALL[streak.min(2) as usize].1)
    }

    fn record_question(&mut self, question: &Arc<Question>, setup: &CameraSetup) {
        self.recent.retain(|asked| !Arc::ptr_eq(asked, question));
        self.recent.push(question.clone());
        if self.recent.len() > MIN_REPEAT_DISTANCE {
            self.recent.remove(0);
        }
        match setup.random {
            Some(Difficulty::Axes) => self.axis_camera_count += 1,
            Some(_) => self.axis_camera_count = 0,
            None => {}
        }
    }
}

impl PracticeQuestion {
    /// Lists the setups to try: a random one at `difficulty` if the page allows it, then its own.
    fn list_setups(&self, difficulty: Difficulty) -> Vec<CameraSetup> {
        let (lesson, setup_index) = (&self.lesson, self.get_page().setup_index);
        let page_setup = lesson.setups[setup_index].clone();
        let environment = lesson.create_environment::<Float>(setup_index, 0);
        let camera = lesson.symbol_table.get_camera_symbols();
        let has_no_dependencies = camera
            .is_some_and(|camera| environment.collect_dependencies(&camera).len() == camera.len());
        let mut random_setup = match page_setup.random {
            Some(_) => page_setup.clone(),
            None if !page_setup.is_locked && has_no_dependencies => CameraSetup::default(),
            None => return vec![page_setup],
        };
        random_setup.random = Some(difficulty);
        vec![random_setup, page_setup]
    }

    fn create_state(&self, setup: &CameraSetup, rng: &mut SeededRng) -> Option<QuestionState> {
        let (lesson, question, seed) = (&self.lesson, &self.question, rng.next_seed());
        let generator = VariantGenerator::from_question(lesson, setup, question);
        let environment = generator.generate_variant(seed).ok()?.pop()?.into();
        let instance = QuestionInstance::new(lesson, self.get_page(), question, environment, seed);
        let state = QuestionState::new(lesson.clone(), instance, None);
        state.accepts_answers().then_some(state)
    }
}

impl Practice {
    /// Selects the next question of `schedule`. Returns `None` if none can be instantiated.
    pub fn new(
        mut schedule: Schedule,
        course: &Course,
        progress: &Progress,
        rng: &mut SeededRng,
    ) -> Option<Self> {
        schedule.question_number += 1;
        let questions = skills::collect_practice_questions(course);
        for candidate in schedule.rank_questions(&questions, progress, rng) {
            let difficulty = schedule.select_difficulty(progress.get_streak(&candidate.skill));
            for setup in candidate.list_setups(difficulty) {
                if let Some(question_state) = candidate.create_state(&setup, rng) {
                    schedule.record_question(&candidate.question, &setup);
                    return Some(Self {
                        schedule,
                        menu: None,
                        question: candidate.clone(),
                        setup,
                        question_state,
                    });
                }
            }
        }
        None
    }

    pub fn list_commands(&self) -> Commands {
        if let Some(menu) = &self.menu {
            return menu.list_commands();
        }
        let mut commands = Commands::default();
        self.question_state.add_commands(&mut commands);
        if self.question_state.has_active_dialog() {
            return commands;
        }
        commands.add(Command::Enter, CommandPurpose::Next);
        let can_retry = self.question_state.phase == Phase::Revealed && self.setup.random.is_some();
        commands.add_if(can_retry, Command::Retry, "retry on a new camera");
        commands.add(Command::ChooseSkill, "skills");
        let is_open = self.question_state.accepts_answers();
        commands.add(Command::Skip, if is_open { "skip" } else { "" });
        commands.add(Command::NextPage, "");
        commands.add(Command::Back, "home");
        commands
    }

    pub fn handle_action(
        &mut self,
        action: &Action,
        course: &Course,
        journal: &mut Journal,
        rng: &mut SeededRng,
    ) -> Result<Option<Transition>, NavigationError> {
        match (action, &mut self.menu) {
            (Action::Command(Command::Back), Some(_)) => self.menu = None,
            (_, Some(menu)) => {
                if let Some(topic) = menu.handle_action(action)? {
                    self.schedule.topic = topic;
                    return Ok(Some(Transition::Next));
                }
            }
            _ if self.question_state.can_handle_action(action) => {
                self.question_state.handle_action(action, &[], journal);
            }
            (Action::Command(Command::ChooseSkill), None) => {
                let topic = &self.schedule.topic;
                self.menu = Some(PracticeMenu::new(course, &journal.progress, topic));
            }
            (Action::Command(Command::Retry), None) => {
                if let Some(state) = self.question.create_state(&self.setup, rng) {
                    self.question_state = state;
                }
            }
            (Action::Command(Command::Back), None) => return Ok(Some(Transition::Home)),
            (Action::Command(_), None) => return Ok(Some(Transition::Next)),
            (Action::Edit(_) | Action::Paste(_) | Action::SubmitLine(_), None) => {}
        }
        Ok(None)
    }

    pub fn build_view(&self, course: &Course, progress: &Progress) -> View {
        if let Some(menu) = &self.menu {
            return menu.build_view();
        }
        let (state, page) = (&self.question_state, self.question.get_page());
        let environment = &state.instance.environment;
        let mut visibility =
            Visibility::new(environment, false).with_number_style(read_number_style(progress));
        if state.can_show_answer() {
            visibility.mark_answered(state.instance.get_answer_symbol());
        } else {
            visibility.hide_answer(state.get_hidden_answer());
        }
        let builder = PageViewBuilder {
            lesson: &self.question.lesson,
            page,
            question_states: std::slice::from_ref(state),
            current: Some(state),
            earlier_answers: &BTreeMap::new(),
            revealed_count: None,
        };
        let (skill, number) = (&self.question.skill, self.schedule.question_number);
        let questions = skills::collect_practice_questions(course);
        let meter = render_meter(skills::compute_level(skill, progress, &questions));
        let mut view = View {
            location: Location::Practice(number),
            title: Text::from(format!("Practice: {skill} ")).append(meter),
            position: format!("question {number}"),
            step_indicator: Some(Text::with_style(MASTERY_DESCRIPTION, Tone::Muted)),
            aside: Vec::new(),
            side_panels: Vec::new(),
            ..builder.build_view(&mut visibility)
        };
        let shown = environment.collect_dependencies(&page.shown_symbols);
        state.render_into(
            &mut view,
            "Question.".into(),
            visibility.create_question_renderer(&state.instance.question),
            &|symbol| shown.contains(&symbol),
            None,
        );
        add_example_picture(&mut view, &self.question.lesson, page);
        view
    }
}
