//! Input widgets for text, values and options. They do not grade answers.

pub mod form;
mod inputs;
mod picker;
mod value_editor;

pub use inputs::InputEditor;
pub use picker::Picker;
pub use value_editor::ValueEditor;

/// The target of key input while the input editor is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    /// Letter keys insert text.
    Field,
    /// The field is not focused, and letter keys are commands.
    Page,
}
