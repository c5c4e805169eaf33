//! Collects a course's practice questions, and computes and renders the level of each skill.

use std::sync::Arc;

use crate::lesson::{Course, Lesson, Page, Question};
use crate::math::Axis;
use crate::progress::{Progress, Skill};
use crate::render::{Block, Join, TemplateRenderer, Text, Tone};

const MAX_LISTED_MISTAKES: usize = 2;
const MASTERY_STREAK: u32 = 3;
pub const MASTERY_DESCRIPTION: &str = "Goal: 3 in a row without help";

/// A question that is tagged with a skill.
#[derive(Clone)]
pub struct PracticeQuestion {
    pub lesson: Arc<Lesson>,
    /// An index into `lesson.pages`.
    pub page_index: usize,
    pub question: Arc<Question>,
    pub skill: String,
}

/// Returns the practice questions of `course`, in lesson and page order.
pub fn collect_practice_questions(course: &Course) -> Vec<PracticeQuestion> {
    let mut practice_questions = Vec::new();
    for lesson in course.iter_lessons() {
        for (page_index, Page { questions, .. }) in lesson.pages.iter().enumerate() {
            practice_questions.extend(questions.iter().filter_map(|question| {
                Some(PracticeQuestion {
                    skill: question.skill.clone()?,
                    lesson: lesson.clone(),
                    page_index,
                    question: question.clone(),
                })
            }));
        }
    }
    practice_questions
}

impl PracticeQuestion {
    pub fn get_page(&self) -> &Page {
        &self.lesson.pages[self.page_index]
    }

    pub fn was_asked(&self, progress: &Progress) -> bool {
        let key = (self.lesson.id.clone(), self.question.id.clone());
        let skill = progress.skills.get(&self.skill);
        skill.is_some_and(|skill| skill.attempted_questions.contains(&key))
    }

    /// Whether this asks for the view matrix of a random camera, and gives nothing but that camera.
    pub fn is_exam_problem(&self) -> bool {
        let (page, question) = (self.get_page(), &self.question);
        let roles = self.lesson.symbol_table.roles;
        roles.is_some_and(|roles| question.get_answer_symbol() == Some(roles.matrix))
            && self.lesson.setups[page.setup_index].random.is_some()
            && page.given_symbols.is_none()
            && page.shown_symbols.is_empty()
            && page.collect_displayed_expressions(question).is_empty()
    }

    fn find_axis(&self) -> Option<Axis> {
        self.lesson.symbol_table[self.question.as_calculation()?.answer.as_symbol()?].axis
    }
}

/// Returns the streak of `skill`, capped at `MASTERY_STREAK`. A skill that asks for the camera's
/// axes is capped one lower until every one of those axes has been asked.
pub fn compute_level(skill: &str, progress: &Progress, questions: &[PracticeQuestion]) -> u32 {
    let streak = progress.get_streak(skill);
    if streak < MASTERY_STREAK {
        return streak;
    }
    let questions = questions.iter().filter(|question| question.skill == skill);
    let asked = questions
        .clone()
        .filter(|question| question.was_asked(progress));
    let asked_axes: Vec<_> = asked.filter_map(PracticeQuestion::find_axis).collect();
    let mut axes = questions.filter_map(PracticeQuestion::find_axis);
    MASTERY_STREAK - u32::from(axes.any(|axis| !asked_axes.contains(&axis)))
}

pub fn is_mastered(level: u32) -> bool {
    level >= MASTERY_STREAK
}

pub fn render_meter(level: u32) -> Text {
    let render_dots = |dot: &str, count, tone| Text::with_style(dot.repeat(count as usize), tone);
    let remaining = render_dots("○", MASTERY_STREAK - level, Tone::Muted);
    render_dots("●", level, Tone::Success).append(remaining)
}

/// Lists the skills that were last attempted in `course`, in lesson order.
pub fn render_skill_summary(course: &Course, progress: &Progress) -> Vec<Block> {
    let mut attempted = Vec::new();
    for lesson in course.iter_lessons() {
        let skills = progress
            .skills
            .iter()
            .filter(|(_, skill)| skill.lesson == lesson.id);
        attempted
            .extend(skills.map(|(name, skill)| (name, render_frequent_mistakes(skill, lesson))));
    }
    let Some(name_width) = attempted.iter().map(|(name, _)| name.chars().count()).max() else {
        return Vec::new();
    };
    let goal = Text::with_style(MASTERY_DESCRIPTION, Tone::Muted);
    let heading = Text::from("Skills. ").into_bold().append(goal);
    let mut blocks = vec![Block::Item(Text::default(), heading)];
    let questions = collect_practice_questions(course);
    for (name, mistakes) in attempted {
        let meter = render_meter(compute_level(name, progress, &questions));
        let label = Text::from(format!("{name:name_width$} ")).append(meter);
        blocks.push(Block::Item(label.append("  "), mistakes));
    }
    blocks
}

fn render_frequent_mistakes(skill: &Skill, lesson: &Lesson) -> Text {
    let render_mistake = |(id, count)| {
        let built_in = &lesson.conventions.get_default().mistakes;
        let mut known = built_in.iter().chain(lesson.get_custom_mistakes());
        let mistake = known.find(|mistake| mistake.id == id)?;
        let title = TemplateRenderer::new_unmasked(&lesson.create_environment(0, 0))
            .render_inline(&mistake.title);
        Some(title.append(format!(" ({count})")))
    };
    let mistakes = skill.rank_mistakes().into_iter().filter_map(render_mistake);
    mistakes.take(MAX_LISTED_MISTAKES).join_with("; ")
}
