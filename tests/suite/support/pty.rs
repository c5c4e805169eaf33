//! Runs a child process on a pseudo-terminal and parses its output into a virtual screen.

use std::ffi::OsStr;
use std::fs;
use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Maximum duration of [`Pty::wait_until`]; only a hung process should reach it.
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Pty {
    pub parser: vt100::Parser,
    /// All output received from the child so far.
    pub bytes: Vec<u8>,
    pub child: Box<dyn Child + Send + Sync>,
    pub master: Box<dyn MasterPty>,
    /// Arrival time of the latest output, or the spawn time if there has been none.
    pub last_output_time: Instant,
    writer: Box<dyn Write + Send>,
    output: Receiver<(Instant, Vec<u8>)>,
}

impl Pty {
    pub fn spawn(
        arguments: &[impl AsRef<OsStr>],
        environment: &[(&str, &str)],
        (cols, rows): (u16, u16),
    ) -> Self {
        let pair = native_pty_system()
            .openpty(PtySize {
                rows,
                cols,
                ..PtySize::default()
            })
            .unwrap();
        let mut command = CommandBuilder::from_argv(
            arguments
                .iter()
                .map(|argument| argument.as_ref().into())
                .collect(),
        );
        command.env_remove("NO_COLOR");
        // Overrides `HOME`, so that the program does not open the user's progress log.
        command.env("HOME", env!("CARGO_TARGET_TMPDIR"));
        for (name, value) in [("TERM", "xterm-256color"), ("LANG", "C.UTF-8")]
            .iter()
            .chain(environment)
        {
            command.env(name, value);
        }
        let (sender, output) = mpsc::channel();
        let mut reader = pair.master.try_clone_reader().unwrap();
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                sender.send((Instant::now(), buffer[..count].to_vec())).ok();
            }
        });
        let spawn_time = Instant::now();
        let child = pair.slave.spawn_command(command).unwrap();
        let writer = pair.master.take_writer().unwrap();
        Self {
            parser: vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0),
            bytes: Vec::new(),
            child,
            master: pair.master,
            last_output_time: spawn_time,
            writer,
            output,
        }
    }

    pub fn send_keys(&mut self, keys: &str) -> &mut Self {
        self.writer.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Processes one chunk of output. Returns `false` if none arrives within `timeout`.
    pub fn receive_output(&mut self, timeout: Duration) -> bool {
        let Ok((time, bytes)) = self.output.recv_timeout(timeout) else {
            return false;
        };
        self.last_output_time = time;
        self.parser.process(&bytes);
        self.bytes.extend(bytes);
        true
    }

    /// Processes output until none has arrived for `idle_duration`.
    pub fn wait_until_idle(&mut self, idle_duration: Duration) {
        while self.receive_output(idle_duration) {}
    }

    #[track_caller]
    pub fn wait_until(&mut self, predicate: impl Fn(&mut Self) -> bool) -> &mut Self {
        let start = Instant::now();
        while !predicate(self) {
            assert!(
                start.elapsed() < TIMEOUT,
                "timed out; the screen is:\n{}",
                self.parser.screen().contents()
            );
            if !self.receive_output(Duration::from_millis(10)) {
                thread::yield_now();
            }
        }
        self
    }

    #[track_caller]
    pub fn wait_for_text(&mut self, text: &str) -> &mut Self {
        self.wait_until(|pty| pty.parser.screen().contents().contains(text))
    }

    /// Reads the numeric `field` from `/proc/<pid>/task/*/status`: the sum over all threads if
    /// `all_threads`, otherwise the first thread's value.
    pub fn read_status_field(&self, field: &str, all_threads: bool) -> u64 {
        let process_directory = format!("/proc/{}", self.child.process_id().unwrap());
        let tasks = fs::read_dir(format!("{process_directory}/task"))
            .unwrap()
            .map(|task| task.unwrap().path());
        let read_field = |task: std::path::PathBuf| -> u64 {
            let status = fs::read_to_string(task.join("status")).unwrap();
            let line = status
                .lines()
                .find_map(|line| line.strip_prefix(field))
                .unwrap();
            line.trim_matches(|c: char| !c.is_ascii_digit())
                .parse()
                .unwrap()
        };
        tasks
            .take(if all_threads { usize::MAX } else { 1 })
            .map(read_field)
            .sum()
    }

    /// Sleeps for `duration` and returns the number of context switches of the child's threads.
    pub fn count_context_switches(&mut self, duration: Duration) -> u64 {
        let read_switch_count = |pty: &Self| {
            pty.read_status_field("voluntary_ctxt_switches", true)
                + pty.read_status_field("nonvoluntary_ctxt_switches", true)
        };
        let initial_count = read_switch_count(self);
        thread::sleep(duration);
        read_switch_count(self) - initial_count
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
