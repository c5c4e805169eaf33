//! Enters full-screen mode, and restores the terminal on exit, panic or signal.

use std::io::{self, BufWriter, Stdout, stdout};
use std::mem::ManuallyDrop;

use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Size;

use super::Ui;
use super::keys::TerminalRequest;
#[cfg(unix)]
use super::signals::{SignalListener, StopScope};

/// Large enough to write a whole frame in one system call.
const WRITE_BUFFER_BYTES: usize = 1 << 17;

/// Restores the terminal when it is dropped.
pub struct TerminalGuard {
    /// Never dropped: `Terminal::drop` calls `eprintln!`, which panics if the terminal has closed.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    is_mouse_captured: bool,
    /// Created before raw mode is enabled, so that no signal can leave it on.
    #[cfg(unix)]
    pub(super) signals: SignalListener,
}

impl TerminalGuard {
    pub fn new() -> io::Result<Self> {
        let previous_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore_terminal();
            previous_hook(panic);
        }));
        let writer = BufWriter::with_capacity(WRITE_BUFFER_BYTES, stdout());
        let mut guard = Self {
            terminal: ManuallyDrop::new(Terminal::new(CrosstermBackend::new(writer))?),
            is_mouse_captured: true,
            #[cfg(unix)]
            signals: SignalListener::new()?,
        };
        enter_fullscreen(true)?;
        guard.force_redraw()?;
        Ok(guard)
    }

    pub fn query_size(&self) -> io::Result<Size> {
        self.terminal.size()
    }

    /// Also resizes `ui`, because no event reports a resize that happens during a suspension or
    /// before the input thread starts.
    pub fn draw_frame(&mut self, ui: &mut Ui) -> io::Result<()> {
        self.terminal.draw(|frame| {
            ui.resize(frame.area().as_size());
            ui.render_frame(frame);
        })?;
        Ok(())
    }

    /// Clears the screen, so that the next frame is drawn in full. `Terminal::clear` is avoided:
    /// it queries the cursor position, which times out while the input thread is reading.
    fn force_redraw(&mut self) -> io::Result<()> {
        let area = self.query_size()?.into();
        self.terminal.resize(area)
    }

    pub(super) fn handle_request(&mut self, request: TerminalRequest) -> io::Result<()> {
        match request {
            TerminalRequest::Repaint => self.force_redraw(),
            TerminalRequest::Suspend => cfg_select! {
                unix => { self.suspend_process(StopScope::ProcessGroup) }
                _ => { self.force_redraw() }
            },
            TerminalRequest::ToggleMouseCapture => {
                self.is_mouse_captured ^= true;
                set_mouse_capture(self.is_mouse_captured);
                Ok(())
            }
        }
    }
}

#[cfg(unix)]
impl TerminalGuard {
    /// Suspends on SIGTSTP and resumes on SIGCONT. On any other `signal`, restores the terminal and
    /// terminates.
    pub(super) fn handle_signal(&mut self, signal: i32) -> io::Result<()> {
        use signal_hook::consts::{SIGCONT, SIGTSTP};
        match signal {
            SIGTSTP if self.signals.take_stop_request() => self.suspend_process(StopScope::Process),
            SIGTSTP => Ok(()),
            SIGCONT => self.resume_fullscreen(),
            _ => {
                restore_terminal();
                signal_hook::low_level::emulate_default_handler(signal)
            }
        }
    }

    fn suspend_process(&mut self, scope: StopScope) -> io::Result<()> {
        self.signals.stop_process(scope, restore_terminal)?;
        self.resume_fullscreen()
    }

    /// Sets the terminal modes again, since the shell resets them while the process is stopped.
    fn resume_fullscreen(&mut self) -> io::Result<()> {
        // crossterm skips `enable_raw_mode` while its cached state is raw mode.
        terminal::disable_raw_mode()?;
        enter_fullscreen(self.is_mouse_captured)?;
        self.force_redraw()
    }
}

impl Drop for TerminalGuard {
    fn drop(&mut self) {
        // The panic hook has already restored it; a second call would overwrite the message.
        if !std::thread::panicking() {
            restore_terminal();
        }
    }
}

/// Ignores errors, because mouse input is optional.
fn set_mouse_capture(is_enabled: bool) {
    if is_enabled {
        execute!(stdout(), EnableMouseCapture)
    } else {
        execute!(stdout(), DisableMouseCapture)
    }
    .ok();
}

fn enter_fullscreen(is_mouse_captured: bool) -> io::Result<()> {
    terminal::enable_raw_mode()?;
    queue!(stdout(), EnterAlternateScreen)?;
    // The legacy Windows console does not support bracketed paste, so ignore the error.
    queue!(stdout(), EnableBracketedPaste).ok();
    set_mouse_capture(is_mouse_captured);
    Ok(())
}

/// Runs every step even if one fails, as all do after the terminal has closed.
fn restore_terminal() {
    set_mouse_capture(false);
    execute!(stdout(), DisableBracketedPaste).ok();
    execute!(stdout(), LeaveAlternateScreen, cursor::Show).ok();
    terminal::disable_raw_mode().ok();
}
