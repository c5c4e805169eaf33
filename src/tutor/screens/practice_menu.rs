//! The menu in which the student chooses what to practise.

use super::menu_cursor::MenuCursor;
use super::skills::{self, MASTERY_DESCRIPTION, PracticeQuestion};
use crate::lesson::Course;
use crate::progress::Progress;
use crate::render::{Block, Text, Tone};
use crate::tutor::{
    Action, Command, Commands, ExpectedInput, Location, NavigationError, PanelOverflow, SidePanel,
    View,
};

/// Determines which questions are asked.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Topic {
    #[default]
    WeakestSkill,
    ExamProblem,
    Skill(String),
}

impl Topic {
    pub fn has_question(&self, question: &PracticeQuestion) -> bool {
        match self {
            Self::WeakestSkill => true,
            Self::ExamProblem => question.is_exam_problem(),
            Self::Skill(skill) => question.skill == *skill,
        }
    }

    fn get_title(&self) -> &str {
        match self {
            Self::WeakestSkill => "My weakest skill first",
            Self::ExamProblem => "A whole exam problem",
            Self::Skill(skill) => skill,
        }
    }

    fn get_description(&self) -> &'static str {
        match self {
            Self::WeakestSkill => {
                "The tutor chooses each question, and repeats those that you missed."
            }
            Self::ExamProblem => {
                "Find the view matrix from eye, center and up alone, on a camera that needs square roots."
            }
            Self::Skill(_) => {
                "Every question is on this skill. The cameras get harder as you answer correctly."
            }
        }
    }
}

pub struct PracticeMenu {
    /// Each topic with its meter, which is empty unless it is a skill.
    topics: Vec<(Topic, Text)>,
    cursor: MenuCursor,
}

impl PracticeMenu {
    pub fn new(course: &Course, progress: &Progress, current: &Topic) -> Self {
        let questions = skills::collect_practice_questions(course);
        let mut topics = vec![(Topic::WeakestSkill, Text::default())];
        if questions.iter().any(PracticeQuestion::is_exam_problem) {
            topics.push((Topic::ExamProblem, Text::default()));
        }
        for PracticeQuestion { skill, .. } in &questions {
            let topic = Topic::Skill(skill.clone());
            if topics.iter().all(|(other, _)| *other != topic) {
                let level = skills::compute_level(skill, progress, &questions);
                topics.push((topic, skills::render_meter(level)));
            }
        }
        let index = topics.iter().position(|(topic, _)| topic == current);
        Self {
            cursor: MenuCursor::new((0..topics.len()).collect(), index.unwrap_or(0)),
            topics,
        }
    }

    pub fn list_commands(&self) -> Commands {
        let mut commands = Commands::default();
        commands.add(Command::Enter, "start");
        self.cursor.add_commands(&mut commands);
        commands.add(Command::Back, "back");
        commands
    }

    /// Returns the topic that `action` chooses, if any.
    pub fn handle_action(&mut self, action: &Action) -> Result<Option<Topic>, NavigationError> {
        let is_chosen = self.cursor.handle_action(action)?;
        Ok(is_chosen.then(|| self.topics[self.cursor.index].0.clone()))
    }

    pub fn build_view(&self) -> View {
        let mut page = vec![Block::Heading("What do you want to practise?".into())];
        for (index, (topic, meter)) in self.topics.iter().enumerate() {
            let title = topic.get_title().into();
            page.push(self.cursor.render_entry(index, title, meter.clone()));
        }
        let (selected, _) = &self.topics[self.cursor.index];
        let description = vec![Block::Paragraph(selected.get_description().into())];
        View {
            location: Location::PracticeMenu,
            title: "Practice".into(),
            step_indicator: Some(Text::with_style(MASTERY_DESCRIPTION, Tone::Muted)),
            page,
            side_panels: vec![SidePanel {
                title: selected.get_title().into(),
                blocks: description.clone(),
                overflow: PanelOverflow::AppendToText,
            }],
            aside: description,
            expected_input: ExpectedInput::MenuEntry,
            ..View::default()
        }
    }
}
