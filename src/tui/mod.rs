//! The full-screen front end and its event loop.

mod footer;
mod header;
mod input;
mod keys;
mod layout;
mod mouse;
mod picture;
mod render;
#[cfg(unix)]
mod signals;
mod terminal;
mod text_panel;
mod theme;
mod ui;

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::Event;

#[cfg(unix)]
pub use signals::block_stop_signal;
pub use terminal::TerminalGuard;
pub use theme::Theme;
pub use ui::Ui;

use crate::app::App;

const FRAME_INTERVAL: Duration = Duration::from_millis(33);

enum Message {
    Input(io::Result<Vec<Event>>),
    LessonChanged,
    #[cfg(unix)]
    Signal(i32),
}

pub fn run(app: &mut App, theme: Theme) -> io::Result<()> {
    let (sender, messages) = mpsc::channel();
    let mut terminal = TerminalGuard::new()?;
    let watch_sender = sender.clone();
    app.watch_lessons(move || drop(watch_sender.send(Message::LessonChanged)));
    let mut ui = Ui::new(app.tutor.build_view(), terminal.query_size()?, theme);
    terminal.draw_frame(&mut ui)?;
    #[cfg(unix)]
    terminal.signals.spawn_threads(sender.clone());
    spawn_input_thread(sender);
    run_event_loop(app, &mut ui, &mut terminal, &messages)
}

/// Handles `messages` and draws a frame after each batch, until the tutor quits.
fn run_event_loop(
    app: &mut App,
    ui: &mut Ui,
    terminal: &mut TerminalGuard,
    messages: &Receiver<Message>,
) -> io::Result<()> {
    let mut last_frame = Instant::now();
    while !app.tutor.has_quit() {
        let was_playing = ui.is_playing();
        let first_message = if was_playing {
            let timeout = FRAME_INTERVAL.saturating_sub(last_frame.elapsed());
            messages.recv_timeout(timeout).ok()
        } else {
            // `recv` blocks, so an idle process uses no CPU.
            messages.recv().ok()
        };
        for message in first_message.into_iter().chain(messages.try_iter()) {
            match message {
                Message::Input(events) => {
                    for event in events? {
                        match ui.handle_event(event, app) {
                            _ if app.tutor.has_quit() => return Ok(()),
                            Some(request) => terminal.handle_request(request)?,
                            None => {}
                        }
                    }
                }
                Message::LessonChanged => {
                    app.reload_lessons();
                    ui.set_view(app.tutor.build_view());
                }
                #[cfg(unix)]
                Message::Signal(signal) => terminal.handle_signal(signal)?,
            }
        }
        let elapsed = std::mem::replace(&mut last_frame, Instant::now()).elapsed();
        ui.advance_animation(if was_playing { elapsed } else { Duration::ZERO });
        terminal.draw_frame(ui)?;
    }
    Ok(())
}

fn spawn_input_thread(sender: Sender<Message>) {
    thread::spawn(move || {
        let mut reader = input::EventReader::default();
        let events = std::iter::repeat_with(|| reader.read_events());
        events
            .filter(|events| !events.as_ref().is_ok_and(Vec::is_empty))
            .try_for_each(|events| sender.send(Message::Input(events)))
    });
}
