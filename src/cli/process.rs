//! Runs a program once, with a timeout and an output limit, and kills all of its processes.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

pub use signals::reraise_signal;

use crate::grading::schedule::{ProcessOutcome, ProcessRun};
use crate::storage::decode_lossy;

/// On Windows, `python3` is often only a stub that opens the Store.
pub const PYTHON_COMMAND: &str = if cfg!(windows) { "py" } else { "python3" };
/// The size of the thread pool in `OpenMP`, `OpenBLAS` and MKL.
const THREAD_COUNT_VARIABLE: &str = "OMP_NUM_THREADS";
const MAX_OUTPUT_BYTES: usize = 4 << 20;
/// The interval between exit checks while the program writes no output.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How long output is awaited after the program has exited, if a descendant keeps a pipe open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

/// A termination signal ends the run early. Call [`reraise_signal`] once every run has returned.
pub fn run_program(command: &[OsString], input: &str, timeout: Duration) -> ProcessRun {
    let start_time = Instant::now();
    let mut buffers = [Vec::new(), Vec::new()];
    let outcome = match spawn_process_tree(command) {
        Ok(mut child) => {
            let outcome = monitor_child(&mut *child, input, start_time + timeout, &mut buffers);
            child.kill().ok();
            outcome
        }
        Err(error) => ProcessOutcome::SpawnFailed(error),
    };
    let [stdout, stderr] = buffers.map(|bytes| decode_lossy(&bytes));
    ProcessRun {
        outcome,
        stdout,
        stderr,
        duration: start_time.elapsed(),
    }
}

/// Starts `arguments` in its own process group or job, so that killing it kills its descendants.
fn spawn_process_tree(arguments: &[OsString]) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = Command::new(&arguments[0]);
    command
        .args(&arguments[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    // Runs already use every core. By default, NumPy's BLAS starts a spinning thread for each too.
    if std::env::var_os(THREAD_COUNT_VARIABLE).is_none() {
        command.env(THREAD_COUNT_VARIABLE, "1");
    }
    let wrapper = cfg_select! {
        unix => { process_wrap::std::ProcessGroup::leader() }
        windows => { process_wrap::std::JobObject }
    };
    signals::catch_signals();
    CommandWrap::from(command).wrap(wrapper).spawn()
}

fn monitor_child(
    child: &mut dyn ChildWrapper,
    input: &str,
    deadline: Instant,
    buffers: &mut [Vec<u8>; 2],
) -> ProcessOutcome {
    // Ignore write errors: a program that exits without reading stdin is still graded.
    if let Some(mut stdin) = child.stdin().take() {
        writeln!(stdin, "{input}").ok();
    }
    let (sender, receiver) = mpsc::sync_channel(16);
    spawn_pipe_reader(child.stdout().take(), 0, sender.clone());
    spawn_pipe_reader(child.stderr().take(), 1, sender);
    let mut status = None;
    while Instant::now() < deadline && !signals::is_interrupted() {
        let timeout = status.map_or(POLL_INTERVAL, |_| DRAIN_TIMEOUT);
        let chunk = receiver.recv_timeout(timeout);
        if let Ok((stream_index, bytes)) = &chunk {
            buffers[*stream_index].extend(bytes);
        }
        if buffers.iter().any(|bytes| bytes.len() > MAX_OUTPUT_BYTES) {
            return ProcessOutcome::OutputLimitExceeded(MAX_OUTPUT_BYTES >> 20);
        }
        // After exit, drain the output, but do not wait for a descendant that keeps the pipe open.
        if let Some(status) = status.filter(|_| chunk.is_err()) {
            return classify_exit_status(status);
        }
        status = child.try_wait().ok().flatten();
        if status.is_none() && chunk == Err(RecvTimeoutError::Disconnected) {
            thread::sleep(POLL_INTERVAL / 50);
        }
    }
    status.map_or(ProcessOutcome::TimedOut, classify_exit_status)
}

fn classify_exit_status(status: std::process::ExitStatus) -> ProcessOutcome {
    match status.code() {
        // Windows reports a crash as an NTSTATUS error code, which is negative.
        None | Some(..-0x1000_0000) => ProcessOutcome::Crashed(status.to_string()),
        Some(code) => ProcessOutcome::Exited(code),
    }
}

fn spawn_pipe_reader(
    pipe: Option<impl Read + Send + 'static>,
    stream_index: usize,
    sender: SyncSender<(usize, Vec<u8>)>,
) {
    let Some(mut pipe) = pipe else { return };
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(byte_count @ 1..) = pipe.read(&mut buffer)
            && sender
                .send((stream_index, buffer[..byte_count].to_vec()))
                .is_ok()
        {}
    });
}

/// Ctrl-C does not reach the program's process group, so the tutor must catch the signal, kill the
/// group and raise the signal again.
#[cfg(unix)]
mod signals {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::{Arc, LazyLock};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    static CAUGHT_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(|| {
        let caught_signal = Arc::default();
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            let value = signal.unsigned_abs() as usize;
            signal_hook::flag::register_usize(signal, Arc::clone(&caught_signal), value).ok();
        }
        caught_signal
    });

    pub fn catch_signals() {
        LazyLock::force(&CAUGHT_SIGNAL);
    }

    pub fn is_interrupted() -> bool {
        CAUGHT_SIGNAL.load(Ordering::Relaxed) != 0
    }

    pub fn reraise_signal() {
        if let Ok(signal @ 1..) = CAUGHT_SIGNAL.load(Ordering::Relaxed).try_into() {
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    }
}

/// Windows sends Ctrl-C to every process on the console.
#[cfg(windows)]
mod signals {
    pub fn catch_signals() {}

    pub fn is_interrupted() -> bool {
        false
    }

    pub fn reraise_signal() {}
}
