//! The actions and commands that a front end sends to the tutor.

use std::mem::discriminant;

use tui_input::InputRequest;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Command(Command),
    /// An edit to the focused text field.
    Edit(InputRequest),
    /// Inserts text into the field or grid without submitting it.
    Paste(String),
    /// Submits a complete line of input, as described by [`ExpectedInput`](super::ExpectedInput).
    SubmitLine(String),
}

impl Action {
    pub(super) fn is_submission(&self) -> bool {
        matches!(self, Self::SubmitLine(_) | Self::Command(Command::Enter))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Enter,
    NextPage,
    PreviousPage,
    Up,
    Down,
    Back,
    NextField,
    PreviousField,
    /// Moves to the next question, whether or not the current one is answered.
    Skip,
    /// Moves to the previous question on the same page.
    PreviousQuestion,
    /// Starts the step dialog.
    Steps,
    EditCamera,
    /// Selects the next convention.
    NextConvention,
    /// Switches between a view matrix and a camera-to-world matrix.
    TogglePose,
    /// Switches between reading a matrix by rows and by columns.
    ToggleColumns,
    /// Switches between checking a matrix and finding its camera.
    ToggleDecomposition,
    Hint,
    Reveal,
    Retry,
    Restart,
    /// Starts the lesson's questions again on a new camera.
    NextProblem,
    /// Opens the list of what can be practised.
    ChooseSkill,
    Toggle,
    /// Selects the option at this zero-based index.
    Select(usize),
    /// Appends this digit to the number of the menu entry that is being typed.
    TypeDigit(usize),
    /// Switches between decimals and exact values.
    ToggleNumberStyle,
    /// Focuses the grid cell at this zero-based, row-major index.
    FocusCell(usize),
    /// Moves the focused vector along the axis with this index; `true` is the positive direction.
    Nudge(usize, bool),
    /// Selects the next preset camera if `true`, or the previous one if `false`.
    Preset(bool),
    Quit,
}

/// What a command does on the current screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandPurpose {
    /// Advances to the next question or page.
    Next,
    /// Any other purpose, with its footer label. An empty label omits the command from the footer.
    Other(&'static str),
}

impl CommandPurpose {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Next => "next",
            Self::Other(label) => label,
        }
    }
}

impl From<&'static str> for CommandPurpose {
    fn from(label: &'static str) -> Self {
        Self::Other(label)
    }
}

/// The enabled commands with their purposes, most useful first.
#[derive(Clone, Debug, Default)]
pub struct Commands(pub Vec<(Command, CommandPurpose)>);

impl Commands {
    pub fn add(&mut self, command: Command, purpose: impl Into<CommandPurpose>) {
        self.add_if(true, command, purpose);
    }

    pub fn add_if(
        &mut self,
        is_enabled: bool,
        command: Command,
        purpose: impl Into<CommandPurpose>,
    ) {
        if is_enabled && self.find_purpose(command).is_none() {
            self.0.push((command, purpose.into()));
        }
    }

    /// Returns `None` if `command` is disabled. Only the variant is compared, not its payload.
    pub fn find_purpose(&self, command: Command) -> Option<CommandPurpose> {
        let mut entries = self.0.iter();
        let (_, purpose) =
            entries.find(|(other, _)| discriminant(other) == discriminant(&command))?;
        Some(*purpose)
    }
}
