//! Measures the time to the first screen, compared with `vim --clean` opening its tutor.

use std::fs;
use std::path::Path;
use std::time::Duration;

use lookat_tutor::{Action, Command, Course, Event, Log, Origin, Progress, Settings, Tutor};

use crate::PROGRAM;
use crate::compute_percentile_ms;
use crate::pty::Pty;

const SAMPLE_COUNT: usize = 200;

/// Writes a log with five finished lessons, a sixth started, and practice up to 1,200 attempts.
fn write_sample_log(log_path: &Path) {
    let mut tutor = Tutor::new(
        Course::load_built_in(&lookat_tutor::load_conventions()),
        Progress::default(),
        Settings::default(),
    );
    let fail_question = |tutor: &mut Tutor| {
        tutor.handle_action(&Action::SubmitLine("1 2 3".into()));
        tutor.handle_action(&Action::Command(Command::Reveal));
        tutor.handle_action(&Action::Command(Command::NextPage));
    };
    for (lesson_index, page_count) in [(0, 12), (2, 12), (3, 12), (4, 12), (5, 12), (6, 3)] {
        tutor.open_lesson(lesson_index, None).unwrap();
        (0..page_count).for_each(|_| fail_question(&mut tutor));
    }
    tutor.open_practice().unwrap();
    let mut events = tutor.take_events();
    while events
        .iter()
        .filter(|event| matches!(event, Event::Attempt(_)))
        .count()
        < 1200
    {
        fail_question(&mut tutor);
        events.extend(tutor.take_events());
    }
    Log::new(log_path.into())
        .append_events(&events, Origin::BuiltIn)
        .unwrap();
}

pub fn bench_first_screen() {
    let versions = fs::read_dir("/usr/share/vim").into_iter().flatten();
    let mut tutors = versions.map(|entry| entry.unwrap().path().join("tutor/tutor"));
    let Some(tutor_path) = tutors.find(|path| path.exists()) else {
        return println!("first screen: skipped, as vim's tutor is not installed");
    };
    let vim = ["vim", "--clean", "-n", tutor_path.to_str().unwrap()];
    let data_directories = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [empty_directory, populated_directory] = data_directories
        .each_ref()
        .map(|data_directory| data_directory.path().to_str().unwrap());
    write_sample_log(&Path::new(populated_directory).join("lookat-tutor/progress.jsonl"));
    let programs = [
        (
            "starting a process",
            &["echo", "ready"][..],
            empty_directory,
            "ready",
        ),
        ("vim --clean", &vim, empty_directory, "Lesson 1"),
        ("no progress log", &[PROGRAM], empty_directory, "quit"),
        ("1,200 attempts", &[PROGRAM], populated_directory, "quit"),
        (
            "1,200 attempts, straight into `solve`",
            &[PROGRAM, "solve"],
            populated_directory,
            "1 of 8",
        ),
    ];
    let mut durations = programs.each_ref().map(|_| Vec::new());
    for _ in 0..SAMPLE_COUNT {
        fs::remove_dir_all(Path::new(empty_directory).join("lookat-tutor")).ok();
        for ((_, arguments, data_directory, expected_text), durations) in
            programs.iter().zip(&mut durations)
        {
            let mut pty = Pty::spawn(arguments, &[("XDG_DATA_HOME", data_directory)], (80, 40));
            let start_time = pty.last_output_time;
            durations.push(pty.wait_for_text(expected_text).last_output_time - start_time);
            pty.wait_until_idle(Duration::from_millis(15));
        }
    }
    let medians = durations.map(|mut durations| compute_percentile_ms(&mut durations, 50));
    for ((name, ..), total) in programs.iter().zip(medians) {
        let net = total - medians[0];
        let ratio = net / (medians[1] - medians[0]);
        println!(
            "first screen, {name}: median {total:.2} ms, net {net:.2} ms, {ratio:.2} of vim's"
        );
    }
}
