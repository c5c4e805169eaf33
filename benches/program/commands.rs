//! Times whole processes: `derive` against `SymPy`, and `test` on a C program.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::{PROGRAM, compute_percentile_ms};

pub fn bench_commands() {
    bench_derive();
    bench_test_command();
}

fn bench_derive() {
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/benches/program/view_matrix.py"
    );
    let commands = [
        (
            "derive",
            vec![PROGRAM, "derive", "--eye", "3,3,4", "--center", "1,1,3"],
            200,
        ),
        ("SymPy", vec!["python3", script], 10),
    ];
    for (name, arguments, run_count) in commands {
        report_median_duration(name, &arguments, 0, run_count);
    }
}

/// The unmodified starter program fails on nearly every camera, so each run is diagnosed.
fn bench_test_command() {
    let directory = tempfile::tempdir().unwrap();
    let [source, program] =
        ["lookat.c", "lookat"].map(|name| directory.path().join(name).display().to_string());
    for step in [
        vec![PROGRAM, "new", &source],
        vec!["cc", &source, "-o", &program, "-lm"],
    ] {
        if time_command(&step, 0).is_none() {
            return println!("test: skipped, as there is no C compiler");
        }
    }
    report_median_duration(
        "test of a C program",
        &[PROGRAM, "test", "--", &program],
        1,
        20,
    );
}

/// Returns the command's duration, or `None` unless it exits with `expected_code`.
fn time_command(arguments: &[&str], expected_code: i32) -> Option<Duration> {
    let start_time = Instant::now();
    let exit_status = Command::new(arguments[0])
        .args(&arguments[1..])
        .stdout(Stdio::null())
        .status();
    (exit_status.ok()?.code() == Some(expected_code)).then(|| start_time.elapsed())
}

fn report_median_duration(name: &str, arguments: &[&str], expected_code: i32, run_count: usize) {
    match (0..run_count)
        .map(|_| time_command(arguments, expected_code))
        .collect::<Option<Vec<_>>>()
    {
        Some(mut durations) => println!(
            "{name}, as a whole process: median {:.2} ms",
            compute_percentile_ms(&mut durations, 50)
        ),
        None => println!("{name}: skipped, as it did not run"),
    }
}
