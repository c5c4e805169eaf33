//! End-to-end benchmarks: `cargo bench --bench program`. The arguments `start`, `keys`, `long`
//! and `commands` each select one group.

#![allow(clippy::unwrap_used)]

#[cfg(target_os = "linux")]
mod commands;
#[cfg(target_os = "linux")]
mod keys;
#[cfg(target_os = "linux")]
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/suite/support/pty.rs"]
mod pty;
#[cfg(target_os = "linux")]
mod startup;

#[cfg(target_os = "linux")]
const PROGRAM: &str = env!("CARGO_BIN_EXE_lookat-tutor");

/// Returns the `percent` percentile of `durations`, in milliseconds.
#[cfg(target_os = "linux")]
fn compute_percentile_ms(durations: &mut [std::time::Duration], percent: usize) -> f64 {
    durations.sort_unstable();
    durations[(durations.len() * percent / 100).min(durations.len() - 1)].as_secs_f64() * 1000.0
}

fn main() {
    #[cfg(target_os = "linux")]
    {
        let filters: Vec<_> = std::env::args()
            .skip(1)
            .filter(|argument| argument != "--bench")
            .collect();
        let groups: [(&str, fn()); 4] = [
            ("start", startup::bench_first_screen),
            ("keys", keys::bench_keys),
            ("long", keys::bench_long_lessons),
            ("commands", commands::bench_commands),
        ];
        for (name, run_group) in groups {
            if filters.is_empty() || filters.iter().any(|argument| argument == name) {
                run_group();
            }
        }
    }
}
