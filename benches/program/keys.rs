//! Measures key latency, peak memory and idle wakeups over a scripted session.

use std::fmt::Write;
use std::time::{Duration, Instant};

use crate::PROGRAM;
use crate::compute_percentile_ms;
use crate::pty::Pty;

/// The base interval without output after which a frame counts as complete.
const IDLE_TIMEOUT: Duration = Duration::from_millis(6);

pub fn bench_keys() {
    bench_echo_baseline();
    let script = build_key_script();
    for size in [(80, 24), (120, 40)] {
        bench_key_script("the default camera", &script, &[], size);
        bench_key_script(
            "three decimals",
            &script,
            &[
                "--eye",
                "61.207,26.064,-27.461",
                "--center",
                "52.158,-94.703,-10.637",
                "--up",
                "-0.256,-0.046,-0.745",
            ],
            size,
        );
    }
}

pub fn bench_long_lessons() {
    bench_long_lesson(60);
    // With the definitions of the camera's derivation, this chain is at the limit of 100.
    bench_long_lesson(93);
}

/// Times incorrect answers, the step dialog, hints and the solution on a chain of definitions.
fn bench_long_lesson(definition_count: usize) {
    let mut text = String::from(
        "format = 1\nid = 'long'\ntitle = 'Long'\n\
         camera = { eye = [3, 3, 2], center = [1, 1, 3], up = [2, 4, 0] }\n\
         [let]\np1 = 'eye + t'\n",
    );
    let formulas = ["normalize($ + u)", "cross($, w) + v", "$ + dot($, v) * w"];
    for (index, formula) in (2..=definition_count).zip(formulas.iter().cycle()) {
        let formula = formula.replace('$', &format!("p{}", index - 1));
        writeln!(text, "p{index} = '{formula}'").unwrap();
    }
    text += "[[page]]\ntitle = 'Chain'\n[[page.question]]\nid = 'last'\nask = 'Find it.'\n";
    writeln!(text, "answer = 'p{definition_count}'").unwrap();
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("long.toml"), text).unwrap();
    let answer = "\x1b[200~.312 .523 -.793\x1b[201~|\r";
    let keys = format!("{answer}|!|\x1b[200~.6 .6 .5\x1b[201~|\r|\x15|\x1b|{answer}|?|?|?");
    bench_key_script(
        &format!("a chain of {definition_count} definitions"),
        &[(0, keys.split('|').map(String::from).collect())],
        &[directory.path().to_str().unwrap()],
        (120, 40),
    );
}

/// Pairs of a home menu index and the keys to send after opening that entry.
type KeyScript = [(usize, Vec<String>)];

/// Covers every built-in lesson page with an incorrect answer, hints and the picture; then the
/// tools and the step dialog of "My homework".
fn build_key_script() -> Vec<(usize, Vec<String>)> {
    let split = |keys: &str| keys.split('|').map(String::from).collect::<Vec<_>>();
    let page = "\x1b[B|1| |2| |-|3|\r|\x1b[200~.1 .9 0 1; 0 1 .2 2; .3 0 1 3.25; 0 0 0 1\x1b[201~|\r|?|?|?|\x1bOQ|\x1b[B|\x1b[6~";
    let drag = "p|\x1b[<0;20;12M|\x1b[<32;22;12M|\x1b[<32;25;13M|\x1b[<32;29;14M|\x1b[<64;29;14M|p";
    let explore = "x|y|z|X|Y|Z|\t|x|X|\t|y|Y|\t|p|a|w|+|0|p|\x1b[B|\x1b[A|e|\x7f|5|\x1b";
    let matrix = "\r|\x1b[200~.1234 .9 0 1; 0 1 .2 2; .3 0 1 3.25; 0 0 0 1\x1b[201~|\r|p|p";
    let mut sequences: Vec<_> = (0..13).map(|_| vec![split(page); 12].concat()).collect();
    sequences.push(
        [
            vec![split(explore); 4].concat(),
            vec![split(drag); 10].concat(),
            split("n|n|n|n|n|n|n|n|n|n|\r|M|*|C"),
        ]
        .concat(),
    );
    sequences.push(vec![split(matrix); 10].concat());
    let steps = "\x1b[200~.31 .52 -.8\x1b[201~|\r|!|\x1b[200~.6 .6 .5\x1b[201~|\r|?|?|\x15|\t";
    let homework = [split("\r"), vec![split(steps); 10].concat()].concat();
    sequences
        .into_iter()
        .enumerate()
        .chain([(1, homework)])
        .collect()
}

/// Times only the first response to `key`; later output is the next animation frame.
fn measure_key_latency(key: &str, pty: &mut Pty) -> Duration {
    pty.wait_until_idle(IDLE_TIMEOUT / 3);
    let sent = Instant::now();
    assert!(pty.send_keys(key).receive_output(Duration::from_secs(5)));
    while pty.receive_output(IDLE_TIMEOUT / 6) {}
    pty.last_output_time.saturating_duration_since(sent)
}

/// Measures the pseudo-terminal's own latency, which dominates on a busy host.
fn bench_echo_baseline() {
    let mut pty = Pty::spawn(
        &["sh", "-c", "stty raw -echo; echo ready; exec cat"],
        &[],
        (80, 24),
    );
    pty.wait_for_text("ready")
        .wait_until_idle(IDLE_TIMEOUT * 10);
    let mut latencies: Vec<_> = (0..1000)
        .map(|_| measure_key_latency("x", &mut pty))
        .collect();
    let [median, p99] = [50, 99].map(|percent| compute_percentile_ms(&mut latencies, percent));
    println!("keys echoed by cat: median {median:.2} ms, 99th percentile {p99:.2} ms");
}

/// The measurements of one run of the key script.
#[derive(Default)]
struct Tour {
    latencies: Vec<Duration>,
    /// The home menu number and the key of each of `latencies`.
    key_names: Vec<String>,
    peak_memory_kb: u64,
    wakeup_count: u64,
}

fn run_key_script(script: &KeyScript, flags: &[&str], size: (u16, u16)) -> Tour {
    let mut tour = Tour::default();
    for (entry_index, keys) in script {
        // Use tmpfs to exclude disk latency.
        let data_directory = tempfile::tempdir_in("/dev/shm").unwrap();
        let mut pty = Pty::spawn(
            &[&[PROGRAM, "--seed", "1"], flags].concat(),
            &[("XDG_DATA_HOME", data_directory.path().to_str().unwrap())],
            size,
        );
        // Let start-up finish before the first key.
        pty.wait_for_text("quit").wait_until_idle(IDLE_TIMEOUT * 10);
        let number = (entry_index + 1).to_string();
        let menu_keys = number.split_inclusive(|_| true).chain(["\r"]);
        for (key_index, key) in menu_keys.chain(keys.iter().map(String::as_str)).enumerate() {
            tour.latencies.push(measure_key_latency(key, &mut pty));
            tour.key_names
                .push(format!("entry {number}, key {key_index}, {key:?}"));
        }
        tour.peak_memory_kb = tour
            .peak_memory_kb
            .max(pty.read_status_field("VmHWM", false));
        pty.wait_until_idle(IDLE_TIMEOUT * 20);
        tour.wakeup_count += pty.count_context_switches(Duration::from_millis(200));
    }
    tour
}

/// Reports each key's median over three runs, which excludes an isolated stall of the host.
fn bench_key_script(name: &str, script: &KeyScript, flags: &[&str], size: (u16, u16)) {
    let tours = [(); 3].map(|()| run_key_script(script, flags, size));
    let compute_median = |index: usize| {
        let mut samples = tours.each_ref().map(|tour| tour.latencies[index]);
        samples.sort_unstable();
        samples[1]
    };
    let key_count = tours[0].latencies.len();
    let mut latencies: Vec<_> = (0..key_count).map(compute_median).collect();
    let slowest_index = (0..key_count)
        .max_by_key(|&index| latencies[index])
        .unwrap();
    let [median, p99, slowest] =
        [50, 99, 100].map(|percent| compute_percentile_ms(&mut latencies, percent));
    let slowest_sample = tours.iter().flat_map(|tour| &tour.latencies).max().unwrap();
    let peak_memory_kb = tours.iter().map(|tour| tour.peak_memory_kb).max().unwrap();
    let wakeup_count: u64 = tours.iter().map(|tour| tour.wakeup_count).sum();
    println!(
        "{key_count} keys at {}×{} on {name}: median {median:.2} ms, 99th percentile {p99:.2} ms, \
         slowest {slowest:.2} ms ({}); slowest single sample {slowest_sample:.2?}; \
         peak memory {peak_memory_kb} kB; wakes while idle {wakeup_count}",
        size.0, size.1, tours[0].key_names[slowest_index]
    );
}
