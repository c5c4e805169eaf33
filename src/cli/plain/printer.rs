//! Prints, as lines of text, what has changed from one view to the next.

use std::io::{self, Write};

use crate::lesson::SelectionMode;
use crate::math::Shape;
use crate::render::{Block, Layout, Text};
use crate::tutor::{Command, CommandPurpose, ExpectedInput, Location, View};

pub struct Printer<W> {
    pub output: W,
    pub layout: Layout,
    /// The last printed view.
    pub previous_view: View,
}

impl<W: Write> Printer<W> {
    pub fn print_blocks(&mut self, blocks: &[Block]) -> io::Result<()> {
        if blocks.is_empty() {
            return Ok(());
        }
        writeln!(self.output, "{}", self.layout.format_plain_text(blocks))
    }

    pub fn reprint_question(&mut self) -> io::Result<()> {
        self.print_blocks(&collect_question_blocks(&self.previous_view))
    }

    fn print_heading(&mut self, view: &View) -> io::Result<()> {
        let mut heading = Text::from("== ").append(view.title.clone());
        if !view.position.is_empty() {
            heading = heading.append(": ").append(view.position.as_str());
        }
        let mut lines = vec![heading.append(" ==")];
        lines.extend(view.step_indicator.clone());
        let to_item = |line| Block::Item(Text::default(), line);
        self.print_blocks(&Vec::from_iter(lines.into_iter().map(to_item)))
    }

    /// Prints those of `blocks` that are not among `earlier`.
    fn print_additions(&mut self, blocks: &[Block], earlier: &[Block]) -> io::Result<()> {
        let additions = blocks.iter().filter(|block| !earlier.contains(block));
        self.print_blocks(&additions.cloned().collect::<Vec<_>>())
    }

    /// Prints the parts of `view` that changed. If `has_answered`, prints the feedback even if
    /// unchanged.
    pub fn print_view(&mut self, mut view: View, has_answered: bool) -> io::Result<()> {
        view.aside.append(&mut view.appendix);
        // Hide the question while the camera editor is open, or its answer would be parsed as the
        // eye.
        if view.expected_input == ExpectedInput::Camera {
            view.question.clear();
            view.input.clear();
        }
        let mut previous = std::mem::take(&mut self.previous_view);
        let has_moved = previous.location != view.location;
        if is_step_dialog(&previous) && is_step_dialog(&view) {
            // Print the feedback on each step, but do not repeat the heading.
            previous.page.truncate(1);
            self.print_additions(&view.page, &previous.page)?;
            previous.page.clone_from(&view.page);
        } else if has_moved && (previous.page != view.page || previous.position != view.position) {
            previous = View::default();
            self.print_heading(&view)?;
        }
        if has_answered || has_moved {
            previous.feedback.clear();
            previous.steps_prompt = None;
        }
        if has_answered || view.notice != previous.notice {
            self.print_blocks(&view.notice)?;
        }
        let has_new_values = view.given_values != previous.given_values;
        if has_new_values {
            self.print_blocks(view.given_values.clone().map(Block::Paragraph).as_slice())?;
        }
        self.print_blocks(select_if_changed(&view.page, &previous.page))?;
        let mut supplement = select_if_changed(&view.aside, &previous.aside).to_vec();
        let picture = describe_picture(&view);
        if picture != describe_picture(&previous) {
            supplement.extend(picture);
        }
        // The supplement precedes a new question, and otherwise follows the feedback.
        if has_moved || has_new_values || view.question != previous.question {
            supplement.extend(collect_question_blocks(&view));
            self.print_blocks(&std::mem::take(&mut supplement))?;
        }
        let has_new_input = if has_moved {
            view.has_filled_answer()
        } else {
            has_answered
        };
        if has_new_input && !view.input.iter().any(is_option) {
            // Omit the field below a grid: line mode cannot edit a single cell.
            self.print_blocks(view.input.first().cloned().as_slice())?;
        }
        self.print_additions(&view.feedback, &previous.feedback)?;
        if let (Some(purpose), None) = (view.steps_prompt, previous.steps_prompt) {
            self.print_blocks(&[Block::Paragraph(format!("Type :steps {purpose}.").into())])?;
        }
        self.print_blocks(&supplement)?;
        self.print_blocks(select_if_changed(&view.editor, &previous.editor))?;
        let prompt = self.layout.layout_line(&format_prompt(&view).into());
        write!(self.output, "{} > ", prompt.to_plain_text())?;
        self.previous_view = view;
        self.output.flush()
    }
}

pub fn is_step_dialog(view: &View) -> bool {
    matches!(view.location, Location::Steps { .. })
}

fn is_option(block: &Block) -> bool {
    matches!(block, Block::Item(..))
}

fn select_if_changed<'a>(current: &'a [Block], earlier: &[Block]) -> &'a [Block] {
    if current == earlier { &[] } else { current }
}

fn describe_picture(view: &View) -> Option<Block> {
    let picture = view.picture.as_ref()?;
    (view.location != Location::Home && !picture.is_optional)
        .then(|| Block::Paragraph(picture.describe_scene().into()))
}

/// Returns the prompt of the question, and its options.
fn collect_question_blocks(view: &View) -> Vec<Block> {
    let options = view.input.iter().filter(|block| is_option(block));
    view.question.iter().chain(options).cloned().collect()
}

fn format_prompt(view: &View) -> String {
    let purpose = view.commands.find_purpose(Command::Enter);
    let enter_purpose = purpose.unwrap_or(CommandPurpose::Next).as_str();
    let is_offered = |command| view.commands.find_purpose(command).is_some();
    let help = match (is_offered(Command::Hint), is_offered(Command::Steps)) {
        _ if is_step_dialog(view) => ":hint, :skip, :back to leave the steps",
        (true, true) => ":hint, :steps, :skip",
        (true, false) => ":hint, :skip",
        (false, _) => ":help",
    };
    let request = match view.expected_input {
        ExpectedInput::Camera => {
            let label = view.editor.iter().find_map(|block| match block {
                Block::Field(field) if field.cursor.is_some() => Some(field.label.to_string()),
                _ => None,
            });
            let label = label.as_deref().unwrap_or("").trim_end_matches([' ', '›']);
            return format!("New {label}, or Enter to accept them all");
        }
        ExpectedInput::Expression => {
            return "An expression, such as dot(up, eye) (:camera, :preset, :home)".into();
        }
        ExpectedInput::StudentName => return "Your name (:home)".into(),
        ExpectedInput::Nothing => &format!("Enter: {enter_purpose}"),
        ExpectedInput::MenuEntry => &format!("A number, or Enter to {enter_purpose}"),
        ExpectedInput::ProgramOutput => "Paste or type the matrix; an empty line ends it",
        ExpectedInput::Value(shape @ (Shape::Matrix3 | Shape::Matrix4)) => {
            &format!("Type {shape} by rows, on one line or several")
        }
        ExpectedInput::Value(shape) => &format!("Type {shape}"),
        ExpectedInput::Options(SelectionMode::Single) => "The number of your choice",
        ExpectedInput::Options(SelectionMode::Multiple) => "The numbers of all that apply",
        ExpectedInput::Options(SelectionMode::Ordered) => "The numbers, in order",
    };
    format!("{request} ({help})")
}
