//! Times `report` on simulated classes, as a whole process: `cargo bench --bench class`.

#![allow(clippy::unwrap_used)]

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use lookat_tutor::{
    Action, ConventionRegistry, Course, Event, Log, Origin, Progress, SeededRng, Settings, Tutor,
    VariantGenerator, load_conventions, load_lesson,
};

static CONVENTIONS: LazyLock<Arc<ConventionRegistry>> = LazyLock::new(load_conventions);

const ATTEMPTS_PER_STUDENT: usize = 200;
const ANSWER_EXPRESSIONS: [&str; 10] =
    ["w", "u", "v", "t", "M", "a", "side", "R", "t.z", "norm(a)"];

/// Returns the source of a lesson with 40 questions on four random cameras.
fn build_lesson_source() -> String {
    let format_question = |(page, index): (usize, usize)| {
        format!(
            "{{ id = 'q{page}-{index}', ask = '?', answer = '{}' }}",
            ANSWER_EXPRESSIONS[index]
        )
    };
    let format_page = |page| {
        let questions: Vec<_> = (0..ANSWER_EXPRESSIONS.len())
            .map(|index| format_question((page, index)))
            .collect();
        format!(
            "[[page]]\ntitle = 'P'\ncamera.random = 'roots'\nquestion = [{}]\n",
            questions.join(", ")
        )
    };
    format!(
        "format = 1\nid = 'week'\ntitle = 'Week'\n[camera]\n{}",
        (0..4).map(format_page).collect::<String>()
    )
}

/// Writes to `log_path` the log of a student who makes five attempts at each question of the
/// variant for `seed`. About a third of the incorrect answers apply one known mistake; the rest
/// have an offset added to their first entry.
fn simulate_student(course: &Course, seed: u64, log_path: &Path) {
    let lesson = course.iter_lessons().next().unwrap();
    let environments = VariantGenerator::new(lesson)
        .generate_variant::<lookat_tutor::Number>(seed)
        .unwrap();
    let mut tutor = Tutor::new(
        course.clone(),
        Progress::default(),
        Settings {
            seed,
            ..Settings::default()
        },
    );
    tutor.open_lesson(0, None).unwrap();
    let mut rng = SeededRng::new(seed);
    for (page, question) in lesson.iter_questions() {
        let (environment, answer) = (
            environments[page.setup_index].to_float(),
            &question.as_calculation().unwrap().answer,
        );
        let mistake = &CONVENTIONS.get_default().mistakes[rng.sample_index(12)];
        for remaining_attempts in (0..ATTEMPTS_PER_STUDENT / lesson.count_questions()).rev() {
            let expected = answer.evaluate(&environment).unwrap();
            let mistaken_value =
                mistake
                    .evaluate_answer(&environment, answer)
                    .ok()
                    .filter(|value| {
                        remaining_attempts > 0 && *value != expected && rng.sample_index(3) == 0
                    });
            let offset = if remaining_attempts > 0 && mistaken_value.is_none() {
                0.37 * f64::from(u8::try_from(remaining_attempts).unwrap()) + 0.2
            } else {
                0.0
            };
            let value = mistaken_value.unwrap_or(expected);
            let format_entry = |(index, entry): (usize, &lookat_tutor::Float)| {
                format!("{:.2}", entry.0 + if index == 0 { offset } else { 0.0 })
            };
            tutor.handle_action(&Action::SubmitLine(
                value
                    .iter_entries()
                    .enumerate()
                    .map(format_entry)
                    .collect::<Vec<_>>()
                    .join(" "),
            ));
        }
        tutor.handle_action(&Action::Command(lookat_tutor::Command::Skip));
    }
    let events: Vec<Event> = tutor.take_events();
    Log::new(log_path.into())
        .append_events(&events, Origin::File)
        .unwrap();
}

fn main() {
    let directory = tempfile::tempdir().unwrap();
    let (lesson_path, log_directory) = (
        directory.path().join("week.toml"),
        directory.path().join("logs"),
    );
    std::fs::write(&lesson_path, build_lesson_source()).unwrap();
    let course = Course::new(
        vec![load_lesson(
            "week.toml",
            &build_lesson_source(),
            &CONVENTIONS,
        )],
        &CONVENTIONS,
    );
    // Simulating a student is far slower than reporting on one, and `report` caches nothing between
    // files, so 100 distinct logs are copied to make the larger classes.
    let get_log_path = |student: u64| log_directory.join(format!("{student:04}.jsonl"));
    for student_range in [0..100, 100..1000, 1000..2000] {
        for student in student_range.clone() {
            match student {
                ..100 => simulate_student(&course, student, &get_log_path(student)),
                _ => {
                    std::fs::copy(get_log_path(student % 100), get_log_path(student)).unwrap();
                }
            }
        }
        let start_time = Instant::now();
        let mut command = Command::new(env!("CARGO_BIN_EXE_lookat-tutor"));
        assert!(
            command
                .arg("report")
                .arg(&log_directory)
                .arg("--lessons")
                .arg(&lesson_path)
                .stdout(Stdio::null())
                .status()
                .unwrap()
                .success()
        );
        println!(
            "report on {} students of about {ATTEMPTS_PER_STUDENT} attempts: {:.2?}",
            student_range.end,
            start_time.elapsed()
        );
    }
}
