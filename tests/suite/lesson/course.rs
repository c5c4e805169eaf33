//! Tests that the built-in course passes `check` and that every lesson can be completed.

use std::fmt::Write;
use std::rc::Rc;

use lookat_tutor::{
    Course, FeedbackTiming, InstanceTask, Lesson, Number, QuestionInstance, Task, VariantGenerator,
};

use crate::support::{
    CONVENTIONS, TuiDriver, assert_contains, assert_omits, resolve_repository_path, run_cli,
};

/// Returns the correct input for each question of the variant for `seed`, grouped by required
/// page.
fn compute_correct_answers(lesson: &Lesson, seed: u64) -> Vec<Vec<String>> {
    let environments = VariantGenerator::new(lesson)
        .generate_variant::<Number>(seed)
        .unwrap();
    let format_answer = |page, setup_index: usize, question| match QuestionInstance::new(
        lesson,
        page,
        question,
        environments[setup_index].clone().into(),
        seed,
    )
    .task
    .unwrap()
    {
        InstanceTask::Value(_, expected) => expected.to_input_text(),
        InstanceTask::Options(options) => options
            .expected
            .iter()
            .map(|index| (index + 1).to_string())
            .collect::<Vec<_>>()
            .concat(),
    };
    lesson
        .get_required_pages()
        .iter()
        .map(|page| {
            page.questions
                .iter()
                .map(|question| format_answer(page, page.setup_index, question))
                .collect()
        })
        .collect()
}

fn format_full_score(lesson: &Lesson) -> String {
    format!("Score: {0} of {0}", lesson.sum_points())
}

#[test]
fn passes_check_without_warnings_for_course_and_examples() {
    let paths = ["lessons", "lessons/examples", "tests/cases/lamp.toml"]
        .map(|path| resolve_repository_path(path).display().to_string());
    for arguments in [vec!["check"], vec!["check", &paths[1], &paths[2]]] {
        let output = run_cli(&arguments, "");
        assert_contains(&output.stdout, " 0 errors, 0 warnings");
        assert_eq!(output.status, 0);
    }
    let collect_ids = |course: Course| {
        course
            .iter_lessons()
            .map(|lesson| lesson.id.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        collect_ids(Course::load_built_in(&CONVENTIONS)),
        collect_ids(lookat_tutor::load_course(paths[0].as_ref(), &CONVENTIONS).unwrap())
    );
}

#[test]
fn provides_feedback_for_every_option() {
    for lesson in Course::load_built_in(&CONVENTIONS).iter_lessons() {
        for (_, question) in lesson.iter_questions() {
            if let Task::Choice { choices, .. } = &question.task {
                assert!(
                    choices
                        .iter()
                        .all(|choice| !choice.feedback.source().is_empty()),
                    "{}",
                    question.id
                );
            }
        }
    }
}

#[test]
fn completes_every_lesson_by_keyboard_at_80_by_24() {
    let mut course = Course::load_built_in(&CONVENTIONS);
    course.files.extend(
        lookat_tutor::load_course(&resolve_repository_path("lessons/examples"), &CONVENTIONS)
            .unwrap()
            .files,
    );
    for (seed, (index, lesson)) in (0..3).flat_map(|seed| {
        course
            .iter_lessons()
            .enumerate()
            .map(move |lesson| (seed, lesson))
    }) {
        let mut driver =
            TuiDriver::with_seed(course.clone(), Rc::new(tempfile::tempdir().unwrap()), seed);
        driver.open_entry(index + 1);
        for (page, answers) in lesson
            .pages
            .iter()
            .zip(compute_correct_answers(lesson, seed))
        {
            driver.assert_screen_omits("undefined").advance_with_enter(
                usize::from(page.opens_editor) + usize::from(answers.is_empty()),
            );
            for answer in answers {
                driver.press_keys(&answer).press_keys("Enter");
                let needs_confirmation = driver.render_screen().contains("If these are rounded");
                driver.repeat_keys("Enter", usize::from(needs_confirmation));
                if lesson.feedback == FeedbackTiming::Immediate {
                    driver
                        .assert_screen_contains("✓ Correct")
                        .press_keys("Enter");
                }
            }
        }
        driver
            .repeat_keys(
                "Enter",
                usize::from(lesson.feedback == FeedbackTiming::Deferred),
            )
            .assert_screen_contains(&format_full_score(lesson));
    }
}

#[test]
fn completes_every_lesson_from_pipe_in_ascii() {
    for lesson in Course::load_built_in(&CONVENTIONS).iter_lessons() {
        let mut input = String::new();
        for (page, answers) in lesson.pages.iter().zip(compute_correct_answers(lesson, 5)) {
            input += &"\n".repeat(usize::from(page.opens_editor) + usize::from(answers.is_empty()));
            for answer in answers {
                writeln!(
                    input,
                    "{answer}{}",
                    if lesson.feedback == FeedbackTiming::Immediate {
                        "\n"
                    } else {
                        ""
                    }
                )
                .unwrap();
            }
        }
        let output = run_cli(&[&lesson.id, "--seed", "5", "--ascii"], &(input + "\n"));
        assert_contains(&output.stdout, &format_full_score(lesson));
        assert!(output.stdout.is_ascii() && output.status == 0);
    }
}

#[test]
fn renders_every_page_and_solution_on_edge_case_cameras() {
    for [eye, center, up] in [
        ["0,0,0", "0,0,-1", "0,1,0"],
        ["1e9,2e9,3e9", "0,0,0", "1.000000001,2,3"],
        ["2,1,0", "61.207,26.064,-27.461", "1e-9,0,0"],
    ] {
        for lesson in Course::load_built_in(&CONVENTIONS).iter_lessons() {
            let output = run_cli(
                &[&lesson.id, "--eye", eye, "--center", center, "--up", up],
                &":show\n:skip\n".repeat(lesson.pages.len() + lesson.iter_questions().count()),
            );
            for error_text in ["undefined", "has no value", "has no answer", "−0,", "e-16"] {
                assert_omits(&output.stdout, error_text);
            }
            assert_eq!(output.status, 0);
        }
    }
}
