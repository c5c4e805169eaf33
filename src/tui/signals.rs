//! Receives Unix signals, and stops the process for job control.
//!
//! SIGTSTP is blocked and awaited instead of caught, so that it keeps its default action. Unlike
//! SIGSTOP, the kernel discards it if no shell could continue the process.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{io, thread};

use nix::sys::signal::{self, SigSet, Signal};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;

use super::Message;

/// Bounds the wait for this process's own SIGTSTP, which an early SIGCONT discards.
const OWN_SIGNAL_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
pub enum StopScope {
    Process,
    /// As Ctrl-Z does in cooked mode, so that a wrapper script stops too.
    ProcessGroup,
}

/// Call this before spawning any thread, because each inherits the signal mask of its creator.
pub fn block_stop_signal() -> io::Result<()> {
    Ok(SigSet::from(Signal::SIGTSTP).thread_block()?)
}

pub struct SignalListener {
    /// Signals queue here until `spawn_threads`.
    pending: Option<(Signals, Sender<()>)>,
    /// One item for each SIGTSTP that has not been handled.
    stop_requests: Receiver<()>,
}

impl SignalListener {
    pub fn new() -> io::Result<Self> {
        let signals = Signals::new([SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        let (stop_sender, stop_requests) = mpsc::channel();
        Ok(Self {
            pending: Some((signals, stop_sender)),
            stop_requests,
        })
    }

    /// Forwards every signal to `sender`.
    pub fn spawn_threads(&mut self, sender: Sender<Message>) {
        let Some((mut signals, stop_sender)) = self.pending.take() else {
            return;
        };
        let forward = move |signal| sender.send(Message::Signal(signal)).ok();
        let forward_stop = forward.clone();
        thread::spawn(move || signals.forever().try_for_each(forward));
        thread::spawn(move || {
            while SigSet::from(Signal::SIGTSTP).wait().is_ok() && stop_sender.send(()).is_ok() {
                forward_stop(SIGTSTP);
            }
        });
    }

    /// Returns `false` if the forwarded SIGTSTP was the one that [`Self::stop_process`] sent.
    pub fn take_stop_request(&self) -> bool {
        self.stop_requests.try_recv().is_ok()
    }

    /// Calls `prepare`, stops the processes in `scope`, and returns when this one continues.
    pub fn stop_process(&self, scope: StopScope, prepare: fn()) -> io::Result<()> {
        // The signal stays pending until it is unblocked, so a SIGCONT before then cancels it.
        signal::raise(Signal::SIGTSTP)?;
        prepare();
        if scope == StopScope::ProcessGroup {
            signal::killpg(nix::unistd::getpgrp(), Signal::SIGTSTP)?;
            self.stop_requests.recv_timeout(OWN_SIGNAL_TIMEOUT).ok();
        }
        SigSet::from(Signal::SIGTSTP).thread_unblock()?;
        block_stop_signal()
    }
}
