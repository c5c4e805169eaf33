//! The home screen: a grouped menu, with panels for the selected entry and the student's progress.

use super::menu::{self, Group, MenuEntry, MenuItem};
use super::menu_cursor::MenuCursor;
use super::skills;
use crate::lesson::Course;
use crate::progress::Progress;
use crate::render::scene::Picture;
use crate::render::{Block, Text, Tone};
use crate::tutor::question::LessonStatus;
use crate::tutor::{
    Action, Command, Commands, ExpectedInput, Location, NavigationError, PanelOverflow, SidePanel,
    View,
};

/// The result of an action that the tutor, not the home screen, must handle.
#[derive(Clone, Copy)]
pub enum HomeRequest {
    Open(MenuEntry),
    /// Ask the student to repeat the restart command.
    ConfirmRestart,
    /// Restart the lesson at this index.
    Restart(usize),
}

pub struct Home {
    /// In the order of their numbers, which is not the order of their groups.
    items: Vec<MenuItem>,
    progress_summary: Vec<Block>,
    picture: Option<Box<Picture>>,
    /// Starts at the first unfinished entry at or after the last visited lesson.
    cursor: MenuCursor,
    /// Whether the student has selected an entry, which a reload then keeps.
    has_selection: bool,
    /// Whether the previous action was an unconfirmed restart.
    is_restart_pending: bool,
}

impl Home {
    pub fn new(course: &Course, progress: &Progress) -> Self {
        let items = menu::list_items(course, progress);
        let mut visited = progress.visited_lessons.iter().rev();
        let last_visited = visited.find_map(|id| course.find_lesson_index(id));
        let (start, count) = (last_visited.unwrap_or(0), course.iter_lessons().count());
        let is_unfinished = |&index: &usize| !items[index].is_done();
        let mut progress_summary = render_course_progress(&items[..count], last_visited);
        progress_summary.extend(skills::render_skill_summary(course, progress));
        let suggested_index = (start..count).chain(0..start).find(is_unfinished);
        let mut display_order: Vec<_> = (0..items.len()).collect();
        display_order.sort_by_key(|&index| items[index].group);
        Self {
            cursor: MenuCursor::new(display_order, suggested_index.unwrap_or(count)),
            items,
            progress_summary,
            picture: Picture::new_example(course.conventions.get_default()).map(Box::new),
            has_selection: false,
            is_restart_pending: false,
        }
    }

    /// Recomputes the statuses for an edited `course`, and keeps the cursor in range.
    pub fn reload_course(&mut self, course: &Course, progress: &Progress) {
        let previous = std::mem::replace(self, Self::new(course, progress));
        if previous.has_selection {
            self.cursor.index = previous.cursor.index.min(self.items.len() - 1);
        }
        self.has_selection = previous.has_selection;
        self.is_restart_pending = previous.is_restart_pending;
    }

    /// Moves the cursor to `entry`; `None` leaves it at the suggested entry.
    pub fn select_entry(&mut self, entry: Option<MenuEntry>) {
        if let Some(index) = self.items.iter().position(|item| Some(item.entry) == entry) {
            (self.cursor.index, self.has_selection) = (index, true);
        }
    }

    pub fn list_commands(&self) -> Commands {
        let status = self.items[self.cursor.index].status;
        let is_started = status.is_some_and(|status| status != LessonStatus::NotStarted);
        let mut commands = Commands::default();
        commands.add(Command::Enter, if is_started { "resume" } else { "start" });
        self.cursor.add_commands(&mut commands);
        commands.add_if(is_started, Command::Restart, "restart");
        commands
    }

    pub fn handle_action(
        &mut self,
        action: &Action,
    ) -> Result<Option<HomeRequest>, NavigationError> {
        let is_opened = self.cursor.handle_action(action)?;
        self.has_selection = true;
        self.is_restart_pending =
            *action == Action::Command(Command::Restart) && !self.is_restart_pending;
        Ok(match (action, self.items[self.cursor.index].entry) {
            _ if self.is_restart_pending => Some(HomeRequest::ConfirmRestart),
            (Action::Command(Command::Restart), MenuEntry::Lesson(index)) => {
                Some(HomeRequest::Restart(index))
            }
            (_, entry) => is_opened.then_some(HomeRequest::Open(entry)),
        })
    }

    pub fn build_view(&self) -> View {
        let selected = &self.items[self.cursor.index];
        let mut description = selected.description.clone();
        let status = selected.status.and_then(menu::render_status);
        description.extend(status.map(Block::Paragraph));
        let create_panel = |title, blocks| SidePanel {
            title,
            blocks,
            overflow: PanelOverflow::AppendToText,
        };
        let mut side_panels = vec![create_panel(selected.title.clone(), description.clone())];
        if !self.progress_summary.is_empty() {
            let summary = self.progress_summary.clone();
            side_panels.push(create_panel("Progress".into(), summary));
        }
        View {
            location: Location::Home,
            title: "lookat-tutor".into(),
            position: "where the view matrix comes from".into(),
            page: self.render_menu(),
            side_panels,
            aside: [self.progress_summary.clone(), description].concat(),
            picture: self.picture.as_deref().cloned(),
            expected_input: ExpectedInput::MenuEntry,
            ..View::default()
        }
    }

    fn render_menu(&self) -> Vec<Block> {
        let (mut blocks, mut group) = (vec![Block::Heading("Contents".into())], None::<Group>);
        for &index in &self.cursor.display_order {
            let item = &self.items[index];
            if group.replace(item.group) != Some(item.group) {
                let heading = Text::with_style(item.group.get_title(), Tone::Notice.to_bold());
                blocks.push(Block::Item(Text::default(), heading));
            }
            let status = item.status.map_or_default(menu::render_short_status);
            blocks.push(self.cursor.render_entry(index, item.title.clone(), status));
        }
        blocks
    }
}

/// Renders the number of finished `lessons` and the status of the one at `last_visited`.
fn render_course_progress(lessons: &[MenuItem], last_visited: Option<usize>) -> Vec<Block> {
    let Some(last) = last_visited.map(|index| &lessons[index]) else {
        return Vec::new();
    };
    let done_count = lessons.iter().filter(|lesson| lesson.is_done()).count();
    let lines = [
        Some(format!("Finished: {done_count} of {}", lessons.len()).into()),
        Some(Text::from("Last: ").append(last.title.clone())),
        last.status.and_then(menu::render_status),
    ];
    let create_item = |line| Block::Item(Text::default(), line);
    lines.into_iter().flatten().map(create_item).collect()
}
