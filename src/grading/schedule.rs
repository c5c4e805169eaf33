//! Schedules the runs of a student's program, concurrently where that cannot change the result.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rayon::prelude::*;

pub const PROGRAM_TIMEOUT: Duration = Duration::from_secs(10);

pub struct ProcessRun {
    pub outcome: ProcessOutcome,
    pub stdout: String,
    pub stderr: String,
    pub duration: Duration,
}

pub enum ProcessOutcome {
    /// The process exited with this status code.
    Exited(i32),
    /// The process was terminated by the signal that this text describes.
    Crashed(String),
    TimedOut,
    /// The process wrote more than this many MiB to one stream.
    OutputLimitExceeded(usize),
    SpawnFailed(std::io::Error),
}

impl ProcessRun {
    /// Whether the program could not start or exceeded a limit, so that more runs would waste time.
    fn is_fatal(&self) -> bool {
        !matches!(
            self.outcome,
            ProcessOutcome::Exited(_) | ProcessOutcome::Crashed(_)
        )
    }

    /// Whether both runs printed the same text and ended in the same way.
    fn has_same_result(&self, other: &Self) -> bool {
        let has_same_outcome = match (&self.outcome, &other.outcome) {
            (ProcessOutcome::Exited(left), ProcessOutcome::Exited(right)) => left == right,
            (ProcessOutcome::Crashed(left), ProcessOutcome::Crashed(right)) => left == right,
            _ => false,
        };
        has_same_outcome && (&self.stdout, &self.stderr) == (&other.stdout, &other.stderr)
    }
}

/// The runs of one program on a list of inputs.
///
/// A program with a build step or a fixed temporary file can fail only because another instance is
/// running. So the first input runs alone, and [`Self::rerun_sequentially`] checks each doubtful result.
pub struct RunSchedule<'a, F> {
    run_program: F,
    inputs: &'a [&'a str],
    /// The index of the first input on which the program may legitimately never finish.
    first_degenerate_index: usize,
    /// One entry per input; `None` if a fatal run ended the schedule before it.
    pub runs: Vec<Option<ProcessRun>>,
}

impl<'a, F: Fn(&str, Duration) -> ProcessRun + Sync> RunSchedule<'a, F> {
    pub fn run_all(run_program: F, inputs: &'a [&'a str], first_degenerate_index: usize) -> Self {
        let first_run = run_program(inputs[0], PROGRAM_TIMEOUT);
        let has_stopped = AtomicBool::new(first_run.is_fatal());
        let mut schedule = Self {
            run_program,
            inputs,
            first_degenerate_index,
            runs: vec![Some(first_run)],
        };
        let run_unless_stopped = |index| {
            let run = (!has_stopped.load(Ordering::Relaxed)).then(|| schedule.run_input(index))?;
            if run.is_fatal() && index < first_degenerate_index {
                has_stopped.store(true, Ordering::Relaxed);
            }
            Some(run)
        };
        let indices = (1..inputs.len()).into_par_iter().with_max_len(1);
        let other_runs: Vec<_> = indices.map(run_unless_stopped).collect();
        schedule.runs.extend(other_runs);
        schedule
    }

    /// Replaces the runs at `doubtful_indices`, in ascending order, with runs made one at a time.
    /// If any result changes, the degenerate inputs are repeated too.
    pub fn rerun_sequentially(&mut self, doubtful_indices: &[usize]) {
        let mut solo_indices = vec![0];
        let mut has_stopped = self.runs[0].as_ref().is_some_and(ProcessRun::is_fatal);
        let mut has_changed = false;
        for &index in doubtful_indices.iter().filter(|&&index| index > 0) {
            let earlier = self.runs[index].take();
            if has_stopped {
                continue;
            }
            // An error that also occurs alone is not caused by concurrency.
            let mut solo_runs = solo_indices.iter().flat_map(|&solo| &self.runs[solo]);
            if let Some(run) = &earlier
                && !matches!(run.outcome, ProcessOutcome::Exited(0))
                && solo_runs.any(|solo| solo.has_same_result(run))
            {
                self.runs[index] = earlier;
                continue;
            }
            let run = self.run_input(index);
            has_stopped = run.is_fatal();
            has_changed |=
                !has_stopped && earlier.is_none_or(|earlier| !earlier.has_same_result(&run));
            self.runs[index] = Some(run);
            solo_indices.push(index);
        }
        if has_changed {
            for index in self.first_degenerate_index..self.inputs.len() {
                self.runs[index] = Some(self.run_input(index));
            }
        }
    }

    /// A degenerate input gets a short timeout, because its result does not count.
    fn run_input(&self, index: usize) -> ProcessRun {
        let timeout = match &self.runs[0] {
            Some(first) if index >= self.first_degenerate_index => {
                (3 * first.duration + Duration::from_secs(1)).min(PROGRAM_TIMEOUT)
            }
            _ => PROGRAM_TIMEOUT,
        };
        (self.run_program)(self.inputs[index], timeout)
    }
}
