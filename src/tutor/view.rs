//! The content of a screen, split into the parts that a front end lays out separately.

use super::{Command, Commands};
use crate::lesson::SelectionMode;
use crate::math::Shape;
use crate::render::scene::Picture;
use crate::render::{Block, Text, ValueRow};

#[derive(Default)]
pub struct View {
    pub location: Location,
    pub title: Text,
    /// The header's right-hand label, such as "page 4 of 11".
    pub position: String,
    pub step_indicator: Option<Text>,
    /// Each question of the page with its outcome, and a label such as "4 of 8". In the header,
    /// they replace `step_indicator` and `position`.
    pub question_list: Option<(Text, String)>,
    /// The camera and the inputs on one line, which line mode prints instead of `values`.
    pub given_values: Option<Text>,
    pub values: ValuesPanel,
    pub side_panels: Vec<SidePanel>,
    pub notice: Vec<Block>,
    pub editor: Vec<Block>,
    /// A leading [`Block::Heading`] is the title of the text panel.
    pub page: Vec<Block>,
    /// The worked lines that will follow `page`. They size the text panel, so its height is stable.
    pub unrevealed: Vec<Block>,
    pub question: Vec<Block>,
    pub input: Vec<Block>,
    /// Grades, hints and solutions.
    pub feedback: Vec<Block>,
    /// The reason to suggest [`Command::Steps`], such as "to find the slip".
    pub steps_prompt: Option<&'static str>,
    /// What line mode prints instead of the panels, such as the partial matrix.
    pub aside: Vec<Block>,
    pub picture: Option<Picture>,
    /// Whether `values` is only for the unused space of a large terminal.
    pub are_values_optional: bool,
    /// Reference material, shown after everything else.
    pub appendix: Vec<Block>,
    pub commands: Commands,
    /// Whether letter keys insert text instead of running commands.
    pub is_typing: bool,
    /// Whether Enter moves to a value field on this page, so that typing a value implies Enter.
    pub advances_on_typing: bool,
    pub expected_input: ExpectedInput,
}

impl View {
    /// Whether a matrix or the value of a step is already filled in, so that Enter checks it.
    pub fn has_filled_answer(&self) -> bool {
        match self.input.first() {
            Some(Block::Grids(_)) => {
                self.commands.find_purpose(Command::Enter) == Some("check".into())
            }
            Some(Block::Field(field)) => {
                matches!(self.location, Location::Steps { .. }) && !field.text.is_empty()
            }
            _ => false,
        }
    }
}

/// The inputs and the values found so far.
#[derive(Default)]
pub struct ValuesPanel {
    pub title: &'static str,
    pub rows: Vec<ValueRow>,
}

/// A titled panel beside the text.
pub struct SidePanel {
    pub title: Text,
    pub blocks: Vec<Block>,
    pub overflow: PanelOverflow,
}

/// What happens to a [`SidePanel`] for which there is no room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PanelOverflow {
    /// The panel repeats other content, and is shown only if the picture also fits.
    Omit,
    /// The panel has priority over the picture, and is appended to the text if it does not fit.
    AppendToText,
}

/// The current screen and position. A front end compares locations to detect navigation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Location {
    /// No view has been shown yet.
    #[default]
    Unset,
    Home,
    Lesson {
        id: String,
        page: usize,
        question: usize,
        is_handed_in: bool,
    },
    /// In a question's step dialog, after `reply_count` replies.
    Steps {
        reply_count: usize,
    },
    /// At the practice question with this one-based number.
    Practice(usize),
    /// In the list of what can be practised.
    PracticeMenu,
    Explore,
    HandIn,
    CheckMatrix {
        is_checked: bool,
    },
}

/// How an [`Action::SubmitLine`](super::Action::SubmitLine) is interpreted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ExpectedInput {
    #[default]
    Nothing,
    MenuEntry,
    Camera,
    Expression,
    StudentName,
    /// Program output, terminated by an empty line.
    ProgramOutput,
    Value(Shape),
    Options(SelectionMode),
}
