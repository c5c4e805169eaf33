//! Starts the next problem, in a lesson that opens by asking for the student's camera.

use super::LessonScreen;
use crate::expr::{Expr, derive_seed};
use crate::lesson::variant::VariantGenerator;
use crate::lesson::{CameraSetup, Difficulty};
use crate::math::{Number, Value};
use crate::progress::Journal;
use crate::tutor::{Command, Commands};

impl LessonScreen {
    /// Adds the command once the last required question is settled or the student is past it.
    pub(super) fn add_next_problem_command(&self, commands: &mut Commands) {
        let (lesson_state, lesson) = (&self.lesson_state, &self.lesson_state.lesson);
        let asks_for_camera =
            lesson.is_homework_check() && lesson_state.inputs.has_editable_camera();
        let last_question = lesson_state.iter_required_questions().last();
        let is_finished = self.page_index >= lesson.get_required_pages().len()
            || last_question.is_some_and(|(_, state)| state.can_show_answer());
        commands.add_if(
            asks_for_camera && is_finished,
            Command::NextProblem,
            "next problem",
        );
    }

    /// Opens the first page's editor on a random camera, which the student may type over.
    pub(super) fn start_next_problem(&mut self, journal: &mut Journal) {
        self.lesson_state.select_page_inputs(0);
        match self.generate_camera(journal) {
            Some(parts) => self.lesson_state.inputs.propose_camera(&parts),
            None => self.lesson_state.inputs.open_editor(true),
        }
        let record = journal.progress.get_record(&self.lesson_state.lesson.id);
        self.lesson_state.refresh_questions(record);
        self.enter_page(0, false, journal);
    }

    /// Preserves the `up` vector, because the student may retype only `eye` and `center`.
    fn generate_camera(&mut self, journal: &Journal) -> Option<[String; 3]> {
        let lesson = &self.lesson_state.lesson;
        let up = self.lesson_state.inputs.environments[0].evaluate_role(|roles| roles.up)?;
        let setup = CameraSetup {
            components: [None, None, Some(Expr::from_value(&up))],
            random: Some(Difficulty::Roots),
            ..CameraSetup::default()
        };
        // `retry_rng` repeats in each session, and would give a camera that is already solved.
        let attempt_count = journal.progress.get_record(&lesson.id).attempts.len();
        let seed = derive_seed(self.retry_rng.next_seed(), &attempt_count.to_string());
        let question = lesson.pages[0].questions.last()?;
        let environment = VariantGenerator::from_question(lesson, &setup, question)
            .generate_variant::<Number>(seed)
            .ok()?
            .pop()?;
        let camera = environment.evaluate_camera()?.ok()?;
        Some(camera.vectors().each_ref().map(Value::to_input_text))
    }
}
