//! The entries of the home screen: their groups, descriptions and statuses.

use std::sync::Arc;

use rayon::prelude::*;

use crate::lesson::{Course, Lesson};
use crate::progress::Progress;
use crate::render::{Block, TemplateRenderer, Text, Tone};
use crate::tutor::question::LessonStatus;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MenuEntry {
    Lesson(usize),
    Practice,
    Explore,
    CheckMatrix,
    HandIn,
}

/// The groups of the menu, from top to bottom.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Start,
    Learn,
    Practice,
    OwnWork,
}

impl Group {
    fn from_lesson(lesson: &Lesson) -> Self {
        // The lesson format has no key for the group, so the two built-in exceptions match by id.
        match lesson.id.as_str() {
            "three-steps" | "solve" => Self::Start,
            _ => Self::Learn,
        }
    }

    pub fn get_title(self) -> &'static str {
        ["Start here", "Lessons", "Practice", "Debug and hand in"][self as usize]
    }
}

/// The entries that follow the lessons, each with its group, title and description.
const TOOLS: [(MenuEntry, Group, &str, &str); 4] = [
    (
        MenuEntry::Practice,
        Group::Practice,
        "Practice",
        "Answer questions on new cameras, starting with your weakest skill. You can also choose a skill, or a whole exam problem.",
    ),
    (
        MenuEntry::Explore,
        Group::Practice,
        "Explore",
        "Move the camera and watch every line of the derivation change.",
    ),
    (
        MenuEntry::CheckMatrix,
        Group::OwnWork,
        "Check my matrix",
        "Paste or type a matrix, from your program or from paper, and find out which step is wrong.",
    ),
    (
        MenuEntry::HandIn,
        Group::OwnWork,
        "Hand in",
        "Write your answers to a file that you can send to your instructor.",
    ),
];

pub struct MenuItem {
    pub entry: MenuEntry,
    pub group: Group,
    pub title: Text,
    pub description: Vec<Block>,
    /// `None` unless the entry is a lesson.
    pub status: Option<LessonStatus>,
}

impl MenuItem {
    pub fn is_done(&self) -> bool {
        matches!(self.status, Some(LessonStatus::Done(..)))
    }
}

/// Lists the lessons of `course`, then the tools. An item's number is its index plus one.
pub fn list_items(course: &Course, progress: &Progress) -> Vec<MenuItem> {
    // Computed in parallel: each status regrades its lesson, which blocks the first frame.
    let lessons: Vec<_> = course.iter_lessons().collect();
    let statuses: Vec<_> = lessons
        .par_iter()
        .map(|lesson| LessonStatus::from_record(lesson, progress.get_record(&lesson.id)))
        .collect();
    let lessons = lessons.into_iter().enumerate().map(|(index, lesson)| {
        let environment = lesson.create_environment(0, 0);
        let renderer = TemplateRenderer::new_unmasked(&environment);
        MenuItem {
            entry: MenuEntry::Lesson(index),
            group: Group::from_lesson(lesson),
            title: renderer.render_inline(&lesson.title),
            description: renderer.render_blocks(&lesson.summary),
            status: Some(statuses[index]),
        }
    });
    let tools = TOOLS.map(|(entry, group, title, description)| MenuItem {
        entry,
        group,
        title: title.into(),
        description: vec![Block::Paragraph(description.into())],
        status: None,
    });
    lessons.chain(tools).collect()
}

/// Renders the status of each started lesson in `course`.
pub fn render_lesson_statuses(course: &Course, progress: &Progress) -> Vec<Block> {
    let render_line = |lesson: &Arc<Lesson>| {
        let status = LessonStatus::from_record(lesson, progress.get_record(&lesson.id));
        let label = format!("  {}: ", lesson.id);
        Some(Block::Item(label.into(), render_status(status)?))
    };
    course.iter_lessons().filter_map(render_line).collect()
}

pub fn render_status(status: LessonStatus) -> Option<Text> {
    let text = match status {
        LessonStatus::NotStarted => return None,
        LessonStatus::AtPage(page, count) => format!("● at page {} of {count}", page + 1),
        LessonStatus::Answering(answered, total) => format!("● {answered} of {total} answered"),
        LessonStatus::NotHandedIn => "● not submitted".into(),
        LessonStatus::Done(_, 0) => "✓ done".into(),
        LessonStatus::Done(correct, total) => format!("✓ done, {correct} of {total} right"),
    };
    Some(Text::with_style(text, select_tone(status)))
}

/// Renders `status` for the menu's narrow status column.
pub fn render_short_status(status: LessonStatus) -> Text {
    let text = match status {
        LessonStatus::NotStarted => return Text::default(),
        LessonStatus::AtPage(page, count) => format!("● p. {}/{count}", page + 1),
        LessonStatus::Answering(answered, total) => format!("● {answered}/{total}"),
        LessonStatus::NotHandedIn => "● submit".into(),
        LessonStatus::Done(_, 0) => "✓".into(),
        LessonStatus::Done(correct, total) => format!("✓ {correct}/{total}"),
    };
    Text::with_style(text, select_tone(status))
}

fn select_tone(status: LessonStatus) -> Tone {
    match status {
        LessonStatus::Done(..) => Tone::Success,
        _ => Tone::Notice,
    }
}
