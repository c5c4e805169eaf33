//! The key binding table, shared by event dispatch, the footer and the key list.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tui_input::InputRequest;

use crate::tutor::Command;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Plain(KeyCode),
    Control(char),
    Alt(char),
}

impl Key {
    pub fn from_event(event: KeyEvent) -> Self {
        // Windows reports AltGr as Ctrl+Alt, so that combination inserts its character.
        let modifiers = event.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT);
        match (event.code, modifiers) {
            // Under Caps Lock, a Ctrl key is reported with its capital letter.
            (KeyCode::Char(letter), KeyModifiers::CONTROL) => match letter.to_ascii_lowercase() {
                'h' => Self::Plain(KeyCode::Backspace),
                'j' | 'm' => Self::Plain(KeyCode::Enter),
                letter => Self::Control(letter),
            },
            // Terminal.app sends Option-Left and Option-Right as Alt-b and Alt-f.
            (KeyCode::Char(letter @ ('b' | 'f')), KeyModifiers::ALT) => Self::Alt(letter),
            (code, _) => Self::Plain(code),
        }
    }

    /// Returns the text field operation bound to this key, if any.
    pub fn to_input_request(self) -> Option<InputRequest> {
        Some(match self {
            Self::Plain(KeyCode::Char(character)) => InputRequest::InsertChar(character),
            Self::Plain(KeyCode::Backspace) => InputRequest::DeletePrevChar,
            Self::Plain(KeyCode::Delete) => InputRequest::DeleteNextChar,
            Self::Plain(KeyCode::Left) => InputRequest::GoToPrevChar,
            Self::Plain(KeyCode::Right) => InputRequest::GoToNextChar,
            Self::Plain(KeyCode::Home) | Self::Control('a') => InputRequest::GoToStart,
            Self::Plain(KeyCode::End) | Self::Control('e') => InputRequest::GoToEnd,
            Self::Alt('b') => InputRequest::GoToPrevWord,
            Self::Alt('f') => InputRequest::GoToNextWord,
            Self::Control('u') => InputRequest::DeleteLine,
            Self::Control('k') => InputRequest::DeleteTillEnd,
            Self::Control('w') => InputRequest::DeletePrevWord,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    Tutor(Command),
    Scroll(isize),
    ShowKeyList,
    EnlargePicture,
    Close,
    Turn(f64),
    Tilt(f64),
    Zoom(f64),
    ResetViewpoint,
    TogglePlayback,
    Scrub(f64),
    Terminal(TerminalRequest),
}

/// An operation that the event loop must perform on the terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerminalRequest {
    Repaint,
    Suspend,
    ToggleMouseCapture,
}

/// The UI element that receives key events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyContext {
    Page,
    /// A text field, which consumes letters and the Left and Right keys.
    Field,
    Picture,
    KeyList,
}

pub struct KeyBinding {
    pub key: Key,
    pub intent: Intent,
    pub contexts: &'static [KeyContext],
    /// The label of this key and its related keys; empty for those related keys.
    pub key_label: &'static str,
    pub description: &'static str,
}

const fn bind_key(
    key: Key,
    intent: Intent,
    contexts: &'static [KeyContext],
    key_label: &'static str,
    description: &'static str,
) -> KeyBinding {
    KeyBinding {
        key,
        intent,
        contexts,
        key_label,
        description,
    }
}

const fn make_char_key(character: char) -> Key {
    Key::Plain(KeyCode::Char(character))
}

/// When a key has several bindings, the first enabled one applies.
#[rustfmt::skip]
pub const KEY_BINDINGS: &[KeyBinding] = {
    use Command as C;
    use KeyContext::{Field, KeyList, Page, Picture};
    use Intent::{Close, Scroll, Scrub, Terminal, Tilt, Turn, Tutor, Zoom};
    use Key::{Control, Plain};
    use KeyCode as K;
    const PAGE_OR_FIELD: &[KeyContext] = &[Page, Field];
    const PAGE_OR_PICTURE: &[KeyContext] = &[Page, Picture];
    const OVERLAYS: &[KeyContext] = &[Picture, KeyList];
    const ANY: &[KeyContext] = &[Page, Field, Picture, KeyList];
    &[
        bind_key(Plain(K::Enter), Tutor(C::Enter), PAGE_OR_FIELD, "Enter", "continue, or check the answer"),
        bind_key(Plain(K::Esc), Close, OVERLAYS, "Esc", "back"),
        bind_key(Plain(K::Enter), Close, OVERLAYS, "", ""),
        bind_key(make_char_key('p'), Close, &[Picture], "", ""),
        bind_key(make_char_key('?'), Close, &[KeyList], "", ""),
        bind_key(Plain(K::F(1)), Close, &[KeyList], "", ""),
        bind_key(Plain(K::Right), Tutor(C::NextPage), &[Page], "→", "next page"),
        bind_key(Plain(K::Left), Tutor(C::PreviousPage), &[Page], "←", "previous page"),
        bind_key(Plain(K::PageDown), Tutor(C::NextPage), &[Page, Field, Picture], "PgDn", "next page, answered or not"),
        bind_key(Plain(K::PageUp), Tutor(C::PreviousPage), &[Page, Field, Picture], "PgUp", "previous page"),
        bind_key(Plain(K::Up), Tutor(C::Up), PAGE_OR_FIELD, "↑↓", "choose, or move in a grid"),
        bind_key(Plain(K::Down), Tutor(C::Down), PAGE_OR_FIELD, "↑↓", "choose, or move in a grid"),
        bind_key(Plain(K::Up), Scroll(-1), &[Page, Field, KeyList], "↑↓", "scroll"),
        bind_key(Plain(K::Down), Scroll(1), &[Page, Field, KeyList], "↑↓", "scroll"),
        bind_key(Plain(K::PageUp), Scroll(-10), &[Page, Field, KeyList], "", ""),
        bind_key(Plain(K::PageDown), Scroll(10), &[Page, Field, KeyList], "", ""),
        bind_key(Plain(K::Tab), Tutor(C::NextField), &[Page, Field, Picture], "Tab", "next field"),
        bind_key(Plain(K::BackTab), Tutor(C::PreviousField), PAGE_OR_FIELD, "Shift-Tab", "previous field"),
        bind_key(Plain(K::F(3)), Tutor(C::Skip), PAGE_OR_FIELD, "F3", "next question, answered or not"),
        bind_key(Plain(K::Tab), Tutor(C::Skip), PAGE_OR_FIELD, "Tab", "next question, except in a grid"),
        bind_key(Plain(K::BackTab), Tutor(C::PreviousQuestion), PAGE_OR_FIELD, "Shift-Tab", "previous question"),
        bind_key(make_char_key('!'), Tutor(C::Steps), PAGE_OR_FIELD, "!", "check your working line by line"),
        bind_key(Plain(K::Esc), Tutor(C::Back), PAGE_OR_FIELD, "Esc", "leave the field, or go back"),
        bind_key(make_char_key(' '), Tutor(C::Toggle), &[Page], "Space", "tick an option, or show all working"),
        bind_key(make_char_key('0'), Tutor(C::TypeDigit(0)), &[Page], "0-9", "choose an entry by its number"),
        bind_key(make_char_key('1'), Tutor(C::TypeDigit(1)), &[Page], "", ""),
        bind_key(make_char_key('2'), Tutor(C::TypeDigit(2)), &[Page], "", ""),
        bind_key(make_char_key('3'), Tutor(C::TypeDigit(3)), &[Page], "", ""),
        bind_key(make_char_key('4'), Tutor(C::TypeDigit(4)), &[Page], "", ""),
        bind_key(make_char_key('5'), Tutor(C::TypeDigit(5)), &[Page], "", ""),
        bind_key(make_char_key('6'), Tutor(C::TypeDigit(6)), &[Page], "", ""),
        bind_key(make_char_key('7'), Tutor(C::TypeDigit(7)), &[Page], "", ""),
        bind_key(make_char_key('8'), Tutor(C::TypeDigit(8)), &[Page], "", ""),
        bind_key(make_char_key('9'), Tutor(C::TypeDigit(9)), &[Page], "", ""),
        bind_key(make_char_key('1'), Tutor(C::Select(0)), &[Page], "1-9", "choose by number"),
        bind_key(make_char_key('2'), Tutor(C::Select(1)), &[Page], "", ""),
        bind_key(make_char_key('3'), Tutor(C::Select(2)), &[Page], "", ""),
        bind_key(make_char_key('4'), Tutor(C::Select(3)), &[Page], "", ""),
        bind_key(make_char_key('5'), Tutor(C::Select(4)), &[Page], "", ""),
        bind_key(make_char_key('6'), Tutor(C::Select(5)), &[Page], "", ""),
        bind_key(make_char_key('7'), Tutor(C::Select(6)), &[Page], "", ""),
        bind_key(make_char_key('8'), Tutor(C::Select(7)), &[Page], "", ""),
        bind_key(make_char_key('9'), Tutor(C::Select(8)), &[Page], "", ""),
        bind_key(make_char_key('?'), Tutor(C::Hint), PAGE_OR_FIELD, "?", "next hint; the last is the solution"),
        bind_key(make_char_key('h'), Tutor(C::Hint), &[Page], "", ""),
        bind_key(Plain(K::F(2)), Tutor(C::ToggleNumberStyle), &[Page, Field, Picture], "F2", "switch between decimals and exact values"),
        bind_key(make_char_key('e'), Tutor(C::EditCamera), &[Page], "e", "edit the camera"),
        bind_key(Control('n'), Tutor(C::NextConvention), PAGE_OR_FIELD, "Ctrl-N", "the next notation"),
        bind_key(Plain(K::F(4)), Tutor(C::TogglePose), PAGE_OR_FIELD, "F4", "switch between a view matrix and a pose (camera-to-world)"),
        bind_key(Plain(K::F(5)), Tutor(C::ToggleColumns), PAGE_OR_FIELD, "F5", "read the matrix by rows or by columns"),
        bind_key(Plain(K::F(6)), Tutor(C::ToggleDecomposition), PAGE_OR_FIELD, "F6", "find the camera of the matrix, or check the matrix"),
        bind_key(make_char_key('r'), Tutor(C::Retry), &[Page], "r", "retry on a new camera"),
        bind_key(make_char_key('R'), Tutor(C::Restart), &[Page], "R", "restart the lesson"),
        bind_key(make_char_key('n'), Tutor(C::NextProblem), &[Page], "n", "the next problem, on a new camera"),
        bind_key(Plain(K::F(4)), Tutor(C::ChooseSkill), PAGE_OR_FIELD, "F4", "choose a skill, or a whole exam problem"),
        bind_key(make_char_key('x'), Tutor(C::Nudge(0, true)), PAGE_OR_PICTURE, "xyz", "move by +0.5; capitals move by −0.5"),
        bind_key(make_char_key('y'), Tutor(C::Nudge(1, true)), PAGE_OR_PICTURE, "", ""),
        bind_key(make_char_key('z'), Tutor(C::Nudge(2, true)), PAGE_OR_PICTURE, "", ""),
        bind_key(make_char_key('X'), Tutor(C::Nudge(0, false)), PAGE_OR_PICTURE, "", ""),
        bind_key(make_char_key('Y'), Tutor(C::Nudge(1, false)), PAGE_OR_PICTURE, "", ""),
        bind_key(make_char_key('Z'), Tutor(C::Nudge(2, false)), PAGE_OR_PICTURE, "", ""),
        bind_key(make_char_key('n'), Tutor(C::Preset(true)), PAGE_OR_PICTURE, "n", "next preset camera; N goes back"),
        bind_key(make_char_key('N'), Tutor(C::Preset(false)), PAGE_OR_PICTURE, "", ""),
        bind_key(make_char_key('p'), Intent::EnlargePicture, &[Page], "p", "enlarge the picture and the values"),
        bind_key(Control('p'), Intent::EnlargePicture, &[Field], "Ctrl-P", "enlarge the picture and the values"),
        bind_key(make_char_key(' '), Intent::TogglePlayback, PAGE_OR_PICTURE, "Space", "play or pause the animation"),
        bind_key(Plain(K::Left), Scrub(-1.0), &[Picture], "←→", "scrub the animation"),
        bind_key(Plain(K::Right), Scrub(1.0), &[Picture], "", ""),
        bind_key(make_char_key(','), Scrub(-1.0), PAGE_OR_PICTURE, ", .", "scrub the animation"),
        bind_key(make_char_key('.'), Scrub(1.0), PAGE_OR_PICTURE, "", ""),
        bind_key(make_char_key('a'), Turn(-1.0), PAGE_OR_PICTURE, "wasd", "orbit the picture"),
        bind_key(make_char_key('d'), Turn(1.0), PAGE_OR_PICTURE, "", ""),
        bind_key(make_char_key('w'), Tilt(1.0), PAGE_OR_PICTURE, "", ""),
        bind_key(make_char_key('s'), Tilt(-1.0), PAGE_OR_PICTURE, "", ""),
        bind_key(Plain(K::Left), Turn(-1.0), &[Picture], "", ""),
        bind_key(Plain(K::Right), Turn(1.0), &[Picture], "", ""),
        bind_key(Plain(K::Up), Tilt(1.0), &[Picture], "", ""),
        bind_key(Plain(K::Down), Tilt(-1.0), &[Picture], "", ""),
        bind_key(make_char_key('+'), Zoom(1.0), PAGE_OR_PICTURE, "+-", "zoom"),
        bind_key(make_char_key('='), Zoom(1.0), PAGE_OR_PICTURE, "", ""),
        bind_key(make_char_key('-'), Zoom(-1.0), PAGE_OR_PICTURE, "", ""),
        bind_key(make_char_key('0'), Intent::ResetViewpoint, PAGE_OR_PICTURE, "0", "reset the picture"),
        bind_key(Plain(K::F(1)), Intent::ShowKeyList, &[Page, Field, Picture], "F1", "this list"),
        bind_key(make_char_key('?'), Intent::ShowKeyList, &[Page, Field, Picture], "", ""),
        bind_key(make_char_key('q'), Tutor(C::Quit), &[Page, Picture, KeyList], "q", "quit; progress is kept"),
        bind_key(Control('c'), Tutor(C::Quit), ANY, "Ctrl-C", "quit, from anywhere"),
        bind_key(Control('t'), Terminal(TerminalRequest::ToggleMouseCapture), ANY, "Ctrl-T", "mouse off or on; with it on, Shift-drag selects text"),
        bind_key(Control('l'), Terminal(TerminalRequest::Repaint), ANY, "", ""),
        bind_key(Control('z'), Terminal(TerminalRequest::Suspend), ANY, "", ""),
    ]
};
