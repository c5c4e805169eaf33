//! Tests verdicts and diagnoses that depend on an answer's digits and the student's other lines.

use lookat_tutor::{
    Environment, Grade, GradingContext, TolerancePolicy, VariantGenerator, Verdict, input,
};

use crate::support::{
    CAMERA_ARGUMENTS, CONVENTIONS, assert_contains, assert_omits, build_environment,
    build_lesson_source, build_question_page, load_cases, load_test_lesson, run_cli,
    run_in_directory, run_with_camera,
};

fn run_lesson(body: &str, input: &str) -> String {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.toml"), build_lesson_source(body)).unwrap();
    let output = run_in_directory(directory.path(), &["a.toml", "--plain"], input);
    output.stdout + &output.stderr
}

fn grade_text(environment: &Environment, answer: &str, text: &str, is_held: bool) -> Grade {
    let (answer, _) = environment.symbol_table().parse_expression(answer).unwrap();
    let expected = answer.evaluate(environment).unwrap();
    GradingContext::new(
        &CONVENTIONS,
        environment,
        &answer,
        &expected,
        [],
        TolerancePolicy::Hand,
    )
    .with_held_feedback(is_held)
    .grade_answer(&input::parse_answer(text, &expected).unwrap())
}

fn build_lesson_environment(definitions: &str) -> Environment {
    let lesson = load_test_lesson(&format!(
        "[let]\n{definitions}\n[[page]]\ntitle = 'P'\ntext = 'T'"
    ));
    VariantGenerator::new(&lesson)
        .generate_variant(0)
        .unwrap()
        .remove(0)
}

#[test]
fn gives_expected_reply_to_each_sample() {
    for case in load_cases("verdicts") {
        let arguments: Vec<_> = case["args"]
            .as_array()
            .unwrap()
            .iter()
            .map(|argument| argument.as_str().unwrap())
            .collect();
        let stdout = run_cli(&arguments, case["stdin"].as_str().unwrap()).stdout;
        assert_contains(&stdout, case["contains"].as_str().unwrap());
        assert_omits(&stdout, case["omits"].as_str().unwrap());
    }
}

#[test]
fn accepts_number_only_if_some_rounding_gives_it() {
    let environment = build_lesson_environment(
        "n = 1\nf = 17\nz = 13\ndepth = '(f + n) / (f - n) - 2 * f * n / ((f - n) * z)'",
    );
    for (text, is_correct) in [
        ("0.9615", true),
        ("0.96", true),
        ("0.97", true),
        ("0.98", false),
        ("0.9800", false),
    ] {
        assert_eq!(
            grade_text(&environment, "depth", text, false).verdict == Verdict::Correct,
            is_correct,
            "{text}"
        );
    }
}

#[test]
fn credits_unreplayed_rounding_only_in_held_quiz() {
    let environment = build_environment(["-20,35,-50", "10,0,30", "0,1,0"]);
    let verdicts = [false, true]
        .map(|is_held| grade_text(&environment, "t", "-1.177 -11.964 -63.079", is_held).verdict);
    assert_eq!(verdicts, [Verdict::Imprecise, Verdict::Correct]);
}

#[test]
fn rejects_short_vector_in_another_direction() {
    let lesson = "camera = { eye = [3, 3, 4], center = [1, 1, 3], locked = true }\n[[page]]\ntitle = 'P'\n\
        question = { id = 'q', ask = '?', answer = '2 * center - eye', accept = 'parallel(answer - eye, center - eye)' }";
    assert_omits(&run_lesson(lesson, "3 3 4.01\n"), "✓ Correct");
    assert_contains(&run_lesson(lesson, "2.33 2.33 3.67\n"), "✓ Correct");
}

#[test]
fn compares_exact_decimals_exactly() {
    let lesson = "[[page]]\ntitle = 'P'\ntext = 'Equal: {{ 1 == 1.0000000000001 }}. Less: {{ 1 < 1.0000000000001 }}.'";
    assert_contains(&run_lesson(lesson, ""), "Equal: false. Less: true.");
}

#[test]
fn starts_steps_from_given_gaze() {
    let header = "camera = { convention = 'shirley', eye = [4, 3, 6], gaze = [-2, -1, -2] }";
    assert_contains(
        &run_lesson(&build_question_page(header, &["w"]), ":steps\n"),
        "What did you get for |g|?",
    );
}

#[test]
fn explains_repeated_angle_and_omitted_last_term() {
    let environment = build_lesson_environment(
        "angle = 40\np = [3, 4, 5]\nq = [1, 2, 6]\ntip = '(2 * cos(radians(angle)), 2 * sin(radians(angle)), 1)'\n\
         total = 'p.x / 7 + p.y / 7 + p.z / 7'\nproduct = 'dot(p, q) / 7'",
    );
    for (answer, text, id) in [
        ("tip", "-1.33 1.49 1", "every:degrees-for-radians"),
        ("total", "1.00", "edit:total:term-left-out"),
        ("product", "1.57", "edit:product:term-left-out"),
    ] {
        let grade = grade_text(&environment, answer, text, false);
        assert_eq!(
            grade.collect_cause_ids(environment.symbol_table()),
            [[id]],
            "{answer}"
        );
        assert_eq!(grade.verdict, Verdict::Diagnosed);
    }
}

#[test]
fn reports_sign_error_in_shared_cross_product_as_one_fault() {
    let environment = build_environment(["2,7,9", "1,-3,-4", "2,5,1"]);
    let negate_y = |vector: &str| format!("({vector}.x, -{vector}.y, {vector}.z)");
    let u = format!("normalize({})", negate_y("side"));
    let formula = format!("rows({u}, {}, w)", negate_y(&format!("cross(w, {u})")));
    let (rotation, _) = environment
        .symbol_table()
        .parse_expression(&formula)
        .unwrap();
    let text = rotation
        .evaluate(&environment.to_float())
        .unwrap()
        .iter_entries()
        .map(|entry| format!("{:.6}", entry.0))
        .collect::<Vec<_>>();
    let grade = grade_text(&environment, "R", &text.join(" "), false);
    assert_eq!(
        grade.collect_cause_ids(environment.symbol_table()),
        [["every:cross-y-sign"]]
    );
}

#[test]
fn derive_does_not_call_approximate_point_or_gaze_exact() {
    let with_point = run_with_camera(
        "derive",
        CAMERA_ARGUMENTS,
        &["--json", "--point", "2^0.3, 0, 0"],
        "",
    );
    let with_gaze = run_cli(
        &[
            "derive",
            "--json",
            "--eye",
            "3,3,4",
            "--gaze",
            "2^0.3, 0, 1",
        ],
        "",
    );
    for (output, name) in [(with_point, "point"), (with_gaze, "center")] {
        let value = &output.parse_json()["values"][name];
        assert!(
            value["decimal"][0].is_f64() && value["exact"][0].is_null(),
            "{value}"
        );
    }
}
