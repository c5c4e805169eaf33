//! Tests lesson format features: `accept` conditions, `given` values, points and templates.

use crate::support::{
    CONVENTIONS, assert_contains, assert_omits, build_lesson_source, read_repository_file,
    run_in_directory,
};

/// Writes `source` to `a.toml`, runs the binary with `arguments`, and returns stdout followed by
/// stderr.
fn run_with_lesson(source: &str, arguments: &[&str], input: &str) -> String {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.toml"), source).unwrap();
    let output = run_in_directory(directory.path(), arguments, input);
    output.stdout + &output.stderr
}

fn run_lesson(source: &str, input: &str) -> String {
    run_with_lesson(source, &["a.toml", "--seed", "1"], input)
}

fn check_lesson(source: &str) -> String {
    run_with_lesson(source, &["check", "a.toml"], "")
}

fn build_lesson_with_condition(condition: &str) -> String {
    format!(
        "{}accept = '{condition}'\n",
        read_repository_file("tests/cases/lessons/many-answers.toml")
    )
}

#[test]
fn accepts_any_answer_that_meets_condition_within_tolerance() {
    let lesson =
        build_lesson_with_condition("perpendicular(answer, p) and perpendicular(answer, q)");
    for correct_answer in [
        "-2 2 -2",
        "1 -1 1",
        "0.58 -0.58 0.57",
        "577.4 -577.3 577.4",
        "0.001 -0.001 0.001",
    ] {
        assert_contains(
            &run_lesson(&lesson, &format!("{correct_answer}\n")),
            "✓ Correct",
        );
    }
    for (incorrect_answer, symbol_name) in [
        ("0 0 0", "p"),
        ("1 0 -1", "q"),
        ("0.001 0 0", "p"),
        ("100 -100 101", "p"),
        ("0.58 -0.58 0.48", "p"),
    ] {
        assert_contains(
            &run_lesson(&lesson, &format!("{incorrect_answer}\n")),
            &format!("this condition: answer is perpendicular to {symbol_name}."),
        );
    }
    let unit_length_lesson = build_lesson_with_condition(
        "parallel(answer, cross(p, q)) and (norm(answer) == 1 or not norm(answer) < 1.5)",
    );
    assert_contains(
        &run_lesson(&unit_length_lesson, "0.58 -0.58 0.58\n"),
        "✓ Correct",
    );
    assert_contains(
        &run_lesson(&unit_length_lesson, "0.7 -0.7 0.7\n"),
        "Not right",
    );
    assert_contains(
        &check_lesson(&build_lesson_with_condition("parallel(answer, p)")),
        "does not satisfy its `accept`",
    );
    assert_contains(
        &check_lesson(&build_lesson_with_condition("norm(p) > 0")),
        "not a condition on `answer`",
    );
}

#[test]
fn solves_inverse_problem_from_given_values() {
    let leaking_lesson = read_repository_file("tests/cases/lessons/recover.toml");
    assert_contains(
        &check_lesson(&leaking_lesson),
        "the page shows `eye`, which is the answer to `eye`",
    );
    let given_lesson = leaking_lesson
        .replace("random = \"fractions\"", "center = [1, 1, 3]")
        .replace("[[page]]", "[[page]]\ngiven = ['M']");
    for lesson in [
        given_lesson.clone(),
        given_lesson.replace("answer = \"pos\"", "answer = \"eye\""),
    ] {
        assert_contains(&check_lesson(&lesson), "0 errors, 0 warnings");
        let question_output = run_lesson(&lesson, "");
        assert_omits(&question_output, "(3, 3, 4)");
        assert_omits(&question_output, "Picture");
        let solution_output = run_lesson(&lesson, ":show\n");
        assert_contains(&solution_output, "row 1 of M");
        assert_omits(&solution_output, "center");
        assert_contains(&run_lesson(&lesson, "-3 -3 -4\n"), "a minus sign is lost");
        assert_contains(&run_lesson(&lesson, "3 3 4\n"), "✓ Correct");
        assert_contains(
            &run_lesson(&lesson, "2.24 0.75 -5.33\n"),
            "You stopped at t.",
        );
        assert_omits(&run_lesson(&lesson, ":steps\n"), "get for a?");
    }
    assert_contains(
        &check_lesson(&given_lesson.replace("\"-w\"", "\"center - eye\"")),
        "needs `center`, which this page does not give",
    );
}

#[test]
fn generates_cameras_that_expose_missing_transpose_in_inverse_problem() {
    let source = build_lesson_source(
        "camera.random = 'fractions'\npage = { title = 'P', given = ['M'], question = { id = 'q', ask = '?', answer = 'eye' } }",
    );
    let lesson = lookat_tutor::load_lesson("a.toml", &source, &CONVENTIONS)
        .lesson
        .unwrap();
    let generator = lookat_tutor::VariantGenerator::new(&lesson);
    for seed in 0..60 {
        let environment: lookat_tutor::Environment =
            generator.generate_variant(seed).unwrap().remove(0);
        let difference = environment
            .symbol_table()
            .parse_expression("R * t + eye")
            .unwrap()
            .0
            .evaluate(&environment)
            .unwrap();
        assert!(!difference.is_zero(), "{seed}");
    }
}

#[test]
fn prefers_lesson_formula_edit_to_derivation_mistake() {
    let lesson_body = "camera.center = [1, 1, 3]\nlet.turned = 'rotation(v, 30°) * (center - eye)'\npage = { title = 'P', question = { id = 'q', ask = '?', answer = 'turned' } }";
    assert_omits(
        &run_lesson(&build_lesson_source(lesson_body), "-1.06 -1.73 -2.21\n"),
        "You computed w × b",
    );
}

#[test]
fn weights_score_by_points() {
    let lesson = build_lesson_source(
        "[[page]]\ntitle = 'P'\nquestion = [{ id = 'a', ask = '?', answer = 1, points = 2.5 }, { id = 'b', ask = '?', answer = 2 }]",
    );
    assert_contains(
        &run_lesson(&lesson, "1\n\n:skip\n"),
        "Score: 2.5 of 3.5 points",
    );
    assert_contains(
        &check_lesson(&lesson.replace("2.5", "-1")),
        "not a number of points",
    );
}

#[test]
fn lets_lesson_symbols_shadow_keywords_and_functions() {
    let lesson = build_lesson_source(
        "let = { not = 2, and = 3, rotation = 4, parallel = 5, rad = 6 }\npage = { title = 'P', text = 'It is {{ not + and * rotation - parallel + rad }}.' }",
    );
    assert_contains(&run_lesson(&lesson, ""), "It is 15.");
}

#[test]
fn renders_tables_links_and_bold_without_surrounding_spaces() {
    let text = "| name | value |\n|---|---|\n| half | {{ 1/2 }} |\n\nSee [the notes](https://example.org/a). **注意：**叉积";
    let output = run_lesson(
        &build_lesson_source(&format!("page = {{ title = 'P', text = '''{text}''' }}")),
        "",
    );
    for expected in [
        "name  value",
        "half  0.5",
        "See the notes (https://example.org/a). 注意：叉积",
    ] {
        assert!(output.contains(expected), "{expected} in {output}");
    }
}

#[test]
fn warns_about_likely_authoring_errors() {
    let format_page = |text: &str| format!("page = {{ title = 'P', text = '{text}' }}");
    for (lesson, expected) in [
        (format_page("Take $u \\times v$."), "LaTeX"),
        (
            format!("camera = {{}}\n{}", format_page("It is { eye }.")),
            "for its value write {{ eye }}",
        ),
                ("page = { title = 'P', question = { id = 'q', ask = '?', choice = [{ text = 'No' }, { text = 'Yes, whenever up is not zero', correct = true }] } }".into(), "is the longest"),
        (format_page("![a camera](camera.png)"), "an image is not shown"),
        (
            format!("let.x = 'cos(30)'\n{}", format_page("")),
            "angle of 30 radians",
        ),
        (format!("let.x = [3, 1]\n{}", format_page("")), "add a 0"),
        (
            format!("let.x = 'length((1, 2, 3))'\n{}", format_page("")),
            "norm(",
        ),
        (
            format!("{}\n[[question]]\nid = 'q'", format_page("")),
            "[[page.question]]",
        ),
        (
            format!("camera = {{}}\nlet.n = 'w'\n{}", format_page("")),
            "both `n` and `w`",
        ),
        (
            format!("camera = {{}}\nlabels.w = 'n'\n{}", format_page("Find w now.")),
            "says w, where students see n",
        ),
        (
            format!("camera.convention = 'uvn'\n{}", format_page("Find `w`.")),
            "says w, where students see n",
        ),
    ] {
        assert_contains(&check_lesson(&build_lesson_source(&lesson)), expected);
    }
    let valid_body =
        format_page("It costs $5 or $6, in the set {1, 2}, with `C:\\\\temp` and {{ cos(30°) }}.");
    assert_contains(
        &check_lesson(&build_lesson_source(&valid_body)),
        "0 errors, 0 warnings",
    );
}

#[test]
fn copies_built_in_lessons_without_overwriting() {
    let directory = tempfile::tempdir().unwrap();
    let run_command = |arguments: &[&str]| run_in_directory(directory.path(), arguments, "");
    assert_eq!(run_command(&["new", "mine", "--from", "quiz"]).status, 0);
    assert_eq!(
        std::fs::read_to_string(directory.path().join("mine.toml")).unwrap(),
        "#:schema ./lesson.schema.json\n\n".to_owned()
            + &read_repository_file("lessons/11-quiz.toml")
    );
    assert_eq!(run_command(&["new", "all", "--from", "course"]).status, 0);
    assert_eq!(
        run_command(&["check", "all"]).stdout,
        run_command(&["check"]).stdout
    );
    assert_contains(
        &run_command(&["new", "all", "--from", "course"]).stderr,
        "already exists",
    );
    assert_contains(
        &run_command(&["new", "other", "--from", "quizz"]).stderr,
        "did you mean `quiz`?",
    );
}

#[test]
fn writes_one_answer_key_line_per_question() {
    let directory = tempfile::tempdir().unwrap();
    run_in_directory(
        directory.path(),
        &[
            "worksheet",
            "--variants",
            "2",
            "--out",
            "a.html",
            "--answers",
            "b.html",
        ],
        "",
    );
    let [worksheet_html, key_html] = ["a.html", "b.html"]
        .map(|name| std::fs::read_to_string(directory.path().join(name)).unwrap());
    assert_eq!(
        key_html.matches("<p><b>").count(),
        worksheet_html.matches("class=\"points\"").count()
    );
    assert_contains(&worksheet_html, "Student id");
    for word in ["type ", "Type ", " cell", "press "] {
        assert!(
            !worksheet_html
                .split("<body>")
                .nth(1)
                .unwrap()
                .contains(word),
            "{word}"
        );
    }
}

#[test]
fn offers_no_distractor_that_is_also_true_of_the_shown_value() {
    // The second mistake has the first one's wrong entry, and another.
    let source = build_lesson_source(
        "let.n = '(1, 2, 3)'
mistake = [
  { id = 'a', say = 'S', replace.n = '(-1, 2, 3)', title = 'x is negated' },
  { id = 'b', say = 'S', replace.n = '(-1, -2, 3)', title = 'two are negated' },
  { id = 'c', say = 'S', replace.n = '(1, 2, 9)', title = 'z is squared' },
]
page = { title = 'P', question = { id = 'q', ask = '?', bug = 'n' } }",
    );
    let outputs =
        (0..12).map(|seed| run_with_lesson(&source, &["a.toml", "--seed", &seed.to_string()], ""));
    let outputs: Vec<_> = outputs
        .filter(|output| output.contains("(−1, −2, 3)"))
        .collect();
    assert_ne!(outputs.len(), 0);
    for output in outputs {
        assert_contains(&output, "z is squared");
        assert_omits(&output, "x is negated");
    }
}
