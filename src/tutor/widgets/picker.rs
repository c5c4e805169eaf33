//! The widget for selecting or ordering options.

use crate::lesson::{Options, SelectionMode};
use crate::math::Number;
use crate::render::{Block, ClickTarget, Join, TemplateRenderer, Text, Tone};
use crate::tutor::{Action, Command, Commands};

pub struct Picker {
    pub options: Options<Number>,
    /// Initially `None`, so that an accidental Enter does not submit an answer.
    cursor: Option<usize>,
    selection: Vec<usize>,
    /// Whether the last action was an option's number. Space is then a separator, as in `2 1`.
    follows_number: bool,
}

impl Picker {
    pub fn new(options: Options<Number>) -> Self {
        Self {
            options,
            cursor: None,
            selection: Vec::new(),
            follows_number: false,
        }
    }

    fn get_option_count(&self) -> usize {
        self.options.alternatives.len()
    }

    pub fn set_selection(&mut self, selection: Vec<usize>) {
        self.cursor = selection.last().copied();
        self.selection = selection;
    }

    pub fn add_commands(&self, submit_label: &'static str, commands: &mut Commands) {
        let is_last = self.cursor == Some(self.get_option_count() - 1);
        commands.add_if(self.cursor != Some(0), Command::Up, "choose");
        commands.add_if(!is_last, Command::Down, "choose");
        if self.is_ordering() {
            let enter_label = match self.find_unplaced_option() {
                Some(_) => "add",
                None if self.is_order_complete() => submit_label,
                None => "",
            };
            commands.add(Command::Toggle, "");
            commands.add(Command::Enter, enter_label);
            commands.add(Command::Select(0), "add to the order");
        } else {
            let is_multiple = self.options.selection_mode == SelectionMode::Multiple;
            commands.add_if(is_multiple, Command::Toggle, "tick");
            commands.add(Command::Enter, submit_label);
            commands.add(Command::Select(0), "");
        }
    }

    fn is_ordering(&self) -> bool {
        self.options.selection_mode == SelectionMode::Ordered
    }

    fn is_order_complete(&self) -> bool {
        self.is_ordering() && self.selection.len() == self.get_option_count()
    }

    /// Returns the option under the cursor, if it has yet to be added to the order.
    fn find_unplaced_option(&self) -> Option<usize> {
        self.cursor
            .filter(|index| self.is_ordering() && !self.selection.contains(index))
    }

    /// If `action` is a submission, returns the selected indices or a validation message.
    pub fn handle_action(&mut self, action: &Action) -> Option<Result<Vec<usize>, String>> {
        let is_number = matches!(action, Action::Command(Command::Select(_)));
        let follows_number = std::mem::replace(&mut self.follows_number, is_number);
        match action {
            Action::Command(Command::Up) => {
                self.move_cursor(self.cursor.map_or(0, |index| index.saturating_sub(1)));
            }
            Action::Command(Command::Down) => {
                self.move_cursor(self.cursor.map_or(0, |index| index + 1));
            }
            Action::Command(Command::Select(index)) if *index < self.get_option_count() => {
                self.toggle_option(*index);
            }
            Action::Command(Command::Toggle) if !follows_number => {
                self.toggle_option(self.cursor.unwrap_or(0));
            }
            Action::Command(Command::Enter) => match self.find_unplaced_option() {
                Some(index) => self.toggle_option(index),
                None => return Some(self.validate_selection()),
            },
            Action::SubmitLine(line) => return Some(self.submit_line(line)),
            _ => {}
        }
        None
    }

    fn move_cursor(&mut self, index: usize) {
        self.cursor = Some(index.min(self.get_option_count() - 1));
        if self.options.selection_mode == SelectionMode::Single {
            self.selection = self.cursor.into_iter().collect();
        }
    }

    fn toggle_option(&mut self, index: usize) {
        // Clear a complete ordering, since appending to it cannot correct it.
        if self.is_order_complete() {
            self.selection.clear();
        }
        if self.selection.contains(&index) {
            self.selection.retain(|&selected| selected != index);
        } else {
            self.selection.push(index);
        }
        self.move_cursor(index);
    }

    fn submit_line(&mut self, line: &str) -> Result<Vec<usize>, String> {
        let count = self.get_option_count();
        let mut selection = Vec::new();
        let words = line.split(|c: char| !c.is_alphanumeric());
        // With fewer than ten options, each digit is an option number: 213 means 2, 1, 3.
        let split_numbers = |word| str::split_inclusive(word, |_| count < 10);
        let message = format!("Answer with the options' numbers, from 1 to {count}.");
        for number in words.filter(|word| *word != "and").flat_map(split_numbers) {
            match number.parse::<usize>().unwrap_or(0).checked_sub(1) {
                Some(index) if selection.contains(&index) => {}
                Some(index) if index < count => selection.push(index),
                _ => return Err(message),
            }
        }
        self.selection = selection;
        self.validate_selection()
    }

    fn validate_selection(&self) -> Result<Vec<usize>, String> {
        let mut selection = self.selection.clone();
        match (self.options.selection_mode, selection.len()) {
            (SelectionMode::Ordered, _) if self.is_order_complete() => {}
            (SelectionMode::Ordered, _) => {
                return Err("Put every option in the order first.".into());
            }
            (SelectionMode::Single, 0 | 2..) => return Err("Choose one option.".into()),
            (_, 0) => return Err("Choose at least one option.".into()),
            _ => selection.sort_unstable(),
        }
        Ok(selection)
    }

    pub fn render_blocks(&self, renderer: TemplateRenderer, is_editable: bool) -> Vec<Block> {
        let chosen = if is_editable {
            &self.selection
        } else {
            &self.options.expected
        };
        let mut blocks = Vec::new();
        for (index, option) in self.options.alternatives.iter().enumerate() {
            let is_chosen = chosen.contains(&index);
            let has_cursor = is_editable && self.cursor == Some(index);
            let checkbox = match self.options.selection_mode {
                SelectionMode::Multiple if is_editable && is_chosen => "[x] ",
                SelectionMode::Multiple if is_editable => "[ ] ",
                _ => "",
            };
            let (mut indicator, mut text) = (" ".into(), renderer.render_inline(&option.text));
            if has_cursor {
                (indicator, text) = (Text::from("›").into_bold(), text.into_bold());
            } else if is_chosen && !is_editable && !self.is_ordering() {
                indicator = Text::with_style("✓", Tone::Success.to_bold());
            }
            let number_style = Tone::Plain.to_selectable(has_cursor);
            let number = Text::with_style(format!(" {}. ", index + 1), number_style);
            let [marker, text] = [indicator.append(number).append(checkbox), text]
                .map(|text| text.with_click_target(ClickTarget::Option, index));
            blocks.push(Block::Item(marker, text));
        }
        if self.is_ordering() {
            blocks.push(Block::Paragraph(self.render_order(chosen)));
        }
        blocks
    }

    /// Renders the option numbers of `order`, or an instruction while `order` is empty.
    fn render_order(&self, order: &[usize]) -> Text {
        if order.is_empty() {
            return Text::with_style("Type the numbers, from first to last.", Tone::Muted);
        }
        let numbers = order
            .iter()
            .map(|index| Text::from((index + 1).to_string()).into_bold());
        let ellipsis = (order.len() < self.get_option_count()).then(|| "…".into());
        Text::from("Order: ").append(numbers.chain(ellipsis).join_with(", then "))
    }
}
