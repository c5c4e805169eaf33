//! The cursor of a numbered menu, which arrows, digits, clicks and typed lines move.

use crate::render::{Block, ClickTarget, Text, Tone};
use crate::tutor::{Action, Command, Commands, NavigationError};

pub struct MenuCursor {
    /// The entry indices from the top of the menu to its bottom.
    pub display_order: Vec<usize>,
    /// The selected entry. Its number is this index plus one.
    pub index: usize,
    /// The entry number that consecutive digits have formed so far; 0 after any other action.
    typed_number: usize,
}

impl MenuCursor {
    pub fn new(display_order: Vec<usize>, index: usize) -> Self {
        Self {
            display_order,
            index,
            typed_number: 0,
        }
    }

    pub fn add_commands(&self, commands: &mut Commands) {
        let is_last = self.display_order.last() == Some(&self.index);
        commands.add(Command::Up, "choose");
        commands.add_if(!is_last, Command::Down, "choose");
        commands.add(Command::TypeDigit(0), "number");
        commands.add(Command::Select(0), "");
    }

    /// Returns whether `action` opens the selected entry.
    pub fn handle_action(&mut self, action: &Action) -> Result<bool, NavigationError> {
        let count = self.display_order.len();
        let typed_number = std::mem::take(&mut self.typed_number);
        self.index = match action {
            Action::Command(Command::Up) => self.find_neighbor(count - 1),
            Action::Command(Command::Down) => self.find_neighbor(1),
            Action::Command(Command::Select(index)) => (*index).min(count - 1),
            Action::Command(Command::TypeDigit(digit)) => {
                // A digit that cannot extend the number starts a new one.
                let numbers = [typed_number * 10 + digit, *digit].into_iter();
                let mut valid = numbers.filter(|number| (1..=count).contains(number));
                self.typed_number = valid.next().unwrap_or(0);
                self.typed_number.checked_sub(1).unwrap_or(self.index)
            }
            Action::SubmitLine(line) => match line.trim().trim_end_matches('.').parse::<usize>() {
                Ok(number) if (1..=count).contains(&number) => number - 1,
                _ => {
                    let message = format!("Choose by number, from 1 to {count}.");
                    return Err(NavigationError::Message(message));
                }
            },
            _ => self.index,
        };
        Ok(action.is_submission())
    }

    /// Returns the index of the entry `offset` rows below the cursor, wrapping around.
    fn find_neighbor(&self, offset: usize) -> usize {
        let order = &self.display_order;
        let row = order.iter().position(|&index| index == self.index);
        order[(row.unwrap_or(0) + offset) % order.len()]
    }

    /// Renders the entry at `index`. `title` is padded, so that each `status` is aligned.
    pub fn render_entry(&self, index: usize, title: Text, status: Text) -> Block {
        const TITLE_COLUMNS: usize = 29;
        let is_selected = index == self.index;
        let marker = format!("{} {:>2}. ", if is_selected { "›" } else { " " }, index + 1);
        let padding = TITLE_COLUMNS.saturating_sub(title.measure_width());
        let focus = Tone::Plain.to_selectable(is_selected).focus;
        let add_focus = |text: Text| text.map_styles(|style| style.focus = focus);
        let title = add_focus(title.append("\u{a0}".repeat(padding)));
        let [marker, label] = [add_focus(marker.into()), title.append(" ").append(status)]
            .map(|text| text.with_click_target(ClickTarget::Entry, index));
        Block::Item(marker, label)
    }
}
