//! In-process benchmarks of the library: `cargo bench --bench library`.

#![allow(clippy::unwrap_used)]

use std::fmt::Write;
use std::sync::{Arc, LazyLock};

use divan::Bencher;
use lookat_tutor::export::{self, Edition};
use lookat_tutor::{
    Action, Camera, Command, ConventionRegistry, Course, Event, Expr, Glyphs, GradingContext, Log,
    Origin, Progress, Settings, Shape, Theme, TolerancePolicy, Tutor, Ui, input, lint,
    load_conventions, load_lesson,
};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::layout::Size;

static CONVENTIONS: LazyLock<Arc<ConventionRegistry>> = LazyLock::new(load_conventions);

fn main() {
    divan::main();
}

#[divan::bench]
fn load_built_in_course() -> Course {
    Course::load_built_in(&CONVENTIONS)
}

/// No known mistake explains this matrix, so every mistake and every pair is evaluated.
#[divan::bench(args = [2, 6])]
fn grade_incorrect_matrix(bencher: Bencher, decimal_places: usize) {
    let components = ["4, 2, 5", "1, 0.5, -1", "1, 3, 0"]
        .map(|text| input::parse_value(text, Shape::Vector3).unwrap().value);
    let environment = CONVENTIONS
        .get_default()
        .create_environment()
        .with_camera(&Camera::new(components).unwrap());
    let (answer, expected) = (
        Expr::from_symbol(CONVENTIONS.get_default().roles.matrix),
        environment.evaluate_role(|roles| roles.matrix).unwrap(),
    );
    let mut entries = expected.to_padded_matrix().transpose();
    entries[1] += 0.09;
    let text: Vec<_> = entries
        .iter()
        .map(|entry| format!("{entry:.decimal_places$}"))
        .collect();
    let text = text.join(" ");
    bencher.bench_local(|| {
        let parsed = input::parse_answer(&text, &expected).unwrap();
        GradingContext::new(
            &CONVENTIONS,
            &environment,
            &answer,
            &expected,
            CONVENTIONS.get_default().mistakes.iter(),
            TolerancePolicy::Hand,
        )
        .grade_answer(&parsed)
    });
}

fn create_tutor() -> Tutor {
    Tutor::new(
        Course::load_built_in(&CONVENTIONS),
        Progress::default(),
        Settings::default(),
    )
}

/// Builds the view and renders a frame that has the world panel and the camera panel.
#[divan::bench]
fn render_frame_200_by_50(bencher: Bencher) {
    let mut tutor = create_tutor();
    tutor.open_lesson(0, Some(4)).unwrap();
    let mut terminal = Terminal::new(TestBackend::new(200, 50)).unwrap();
    bencher.bench_local(|| {
        let ui = Ui::new(
            tutor.build_view(),
            Size::new(200, 50),
            Theme {
                glyphs: Glyphs::Unicode,
                has_color: true,
            },
        );
        terminal.draw(|frame| ui.render_frame(frame)).unwrap();
    });
}

/// Lints a lesson in which each of `count` questions has its own random camera.
#[divan::bench(args = [100, 1000], sample_count = 3)]
fn lint_random_questions(bencher: Bencher, count: usize) {
    let mut text = String::from("format = 1\nid = 'big'\ntitle = 'Big'\n[camera]\n");
    for number in 0..count {
        let (answer, difficulty) = (
            ["w", "u", "v", "R", "t", "M"][number % 6],
            ["roots", "fractions"][number / 6 % 2],
        );
        let question =
            format!("{{ id = 'q{number}', ask = 'What is `{answer}`?', answer = '{answer}' }}");
        writeln!(
            text,
            "[[page]]\ntitle = 'Page {number}'\ncamera.random = '{difficulty}'\nquestion = {question}"
        )
        .unwrap();
    }
    bencher.bench_local(|| {
        assert_eq!(
            lint::collect_diagnostics(&load_lesson("big.toml", &text, &CONVENTIONS)),
            []
        );
    });
}

/// Creates a deferred-feedback quiz whose `count` pages each ask for one step and show `a`.
fn create_deferred_quiz(count: usize) -> Course {
    let mut text = String::from(
        "format = 1\nid = 'held'\ntitle = 'Held'\nfeedback = 'end'\ncamera = { eye = [3, 3, 2], center = [1, 1, 3], up = [2, 4, 0] }\n",
    );
    for number in 0..count {
        let answer = ["w", "u", "v", "t"][number % 4];
        let question = format!("{{ id = 'q{number}', ask = '?', answer = '{answer}' }}");
        writeln!(
            text,
            "[[page]]\ntitle = 'P'\nshow = ['a']\nquestion = {question}"
        )
        .unwrap();
    }
    Course::new(
        vec![load_lesson("held.toml", &text, &CONVENTIONS)],
        &CONVENTIONS,
    )
}

#[divan::bench(args = [100, 1000], sample_count = 5)]
fn lint_deferred_quiz(bencher: Bencher, count: usize) {
    let course = create_deferred_quiz(count);
    bencher.bench_local(|| lint::collect_diagnostics(&course.files[0]));
}

/// Builds the view of each question, answers it incorrectly, and then hands in the quiz.
#[divan::bench(args = [100, 1000], sample_count = 3)]
fn complete_deferred_quiz(bencher: Bencher, count: usize) {
    let course = create_deferred_quiz(count);
    bencher.bench_local(|| {
        let mut tutor = Tutor::new(course.clone(), Progress::default(), Settings::default());
        tutor.open_lesson(0, None).unwrap();
        for _ in 0..count {
            divan::black_box(tutor.build_view());
            tutor.handle_action(&Action::SubmitLine("0.12 0.34 0.93".into()));
        }
        tutor.handle_action(&Action::Command(Command::Enter));
        tutor.build_view()
    });
}

#[divan::bench(sample_count = 3)]
fn render_200_worksheet_variants_with_key(bencher: Bencher) {
    let course = Course::load_built_in(&CONVENTIONS);
    let quiz = course
        .iter_lessons()
        .find(|lesson| lesson.id == "quiz")
        .unwrap();
    bencher.bench_local(|| {
        [Edition::Student, Edition::Key]
            .map(|edition| export::render_worksheets(&[quiz], 0..200, edition).unwrap())
    });
}

/// Reads a log of attempts generated by the practice screen.
#[divan::bench(sample_count = 20)]
fn read_10_000_attempts(bencher: Bencher) {
    let mut tutor = create_tutor();
    tutor.open_practice().unwrap();
    let mut attempts = Vec::new();
    while attempts.len() < 10_000 {
        for action in [
            Action::SubmitLine("1 2 3".into()),
            Action::Command(Command::Reveal),
            Action::Command(Command::NextPage),
        ] {
            tutor.handle_action(&action);
        }
        attempts.extend(
            tutor
                .take_events()
                .into_iter()
                .filter(|event| matches!(event, Event::Attempt(_))),
        );
    }
    let directory = tempfile::tempdir().unwrap();
    let log = Log::new(directory.path().join("log.jsonl"));
    log.append_events(&attempts[..10_000], Origin::BuiltIn)
        .unwrap();
    bencher.bench_local(|| log.read_progress(Origin::BuiltIn).unwrap());
}
