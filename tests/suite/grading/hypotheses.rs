//! Tests the hypotheses generated for incorrect answers that no known mistake explains.

use lookat_tutor::{
    Binding, Environment, GradingContext, Scope, SeededRng, TolerancePolicy, VariantGenerator,
    input, load_lesson,
};
use nalgebra::{Matrix3, Matrix4, Vector3};
use serde_json::{Value as Json, json};

use crate::support::{
    CONVENTIONS, LookupByName, TuiDriver, assert_contains, assert_omits, assert_rate,
    build_environment, build_lesson_source, extract_camera, load_cases, read_repository_file,
    run_in_directory, run_with_camera,
};

const GENERAL_CAMERA: [&str; 3] = ["2,7,9", "1,-3,-4", "2,5,1"];

/// Evaluates `M` on `camera` under the bindings in the `replace` object of `hypothesis`.
fn predict_matrix(hypothesis: &Json, camera: [&str; 3]) -> Option<Matrix4<f64>> {
    let environment = build_environment(camera);
    let parse_binding = |(name, formula): (&String, &Json)| {
        (
            environment.lookup_symbol(name),
            Binding::Formula(
                environment
                    .symbol_table()
                    .parse_expression(formula.as_str().unwrap())
                    .unwrap()
                    .0,
            ),
        )
    };
    let modified =
        environment.with_bindings(hypothesis["replace"].as_object()?.iter().map(parse_binding));
    Some(
        modified
            .get_value(environment.lookup_symbol("M"))
            .ok()?
            .to_padded_matrix(),
    )
}

fn format_matrix(matrix: &Matrix4<f64>) -> String {
    matrix
        .transpose()
        .iter()
        .map(|entry| format!("{entry:.6} "))
        .collect::<Vec<_>>()
        .concat()
}

fn diagnose_formula(formula: &str) -> String {
    let environment = build_environment(GENERAL_CAMERA);
    let matrix = environment
        .symbol_table()
        .parse_expression(formula)
        .unwrap()
        .0
        .evaluate(&environment)
        .unwrap();
    run_with_camera(
        "diagnose",
        GENERAL_CAMERA,
        &[],
        &format_matrix(&matrix.to_padded_matrix()),
    )
    .stdout
}

#[test]
fn predicts_other_runs_of_each_sample_program() {
    for case in load_cases("programs") {
        let runs = case["runs"].as_array().unwrap();
        let is_partial = case["does"].as_str().unwrap().ends_with("enough here.");
        // Diagnose only the first run: the others' cameras are special cases, such as `up` of
        // length 1.
        for first_run in &runs[..1] {
            let report = run_with_camera(
                "diagnose",
                extract_camera(first_run),
                &["--json"],
                first_run["text"].as_str().unwrap(),
            )
            .parse_json();
            assert_eq!(
                report["account"]["complete"], !is_partial,
                "{}: {report}",
                case["does"]
            );
            for other_run in runs.iter().filter(|_| !is_partial) {
                let printed_entries = other_run["text"]
                    .as_str()
                    .unwrap()
                    .split_whitespace()
                    .map(|entry| entry.parse().unwrap());
                let difference = predict_matrix(&report["account"], extract_camera(other_run))
                    .unwrap()
                    - Matrix4::from_row_iterator(printed_entries);
                assert!(
                    difference.amax() < 1e-3,
                    "{}: {}",
                    case["does"],
                    report["account"]
                );
            }
        }
    }
}

/// Computes a view matrix independently of the symbol table, with `faults` (each in `0..30`)
/// injected. In `layout`, bit 0 transposes the rotation and bit 1 the whole matrix.
#[rustfmt::skip]
fn  compute_faulty_matrix(faults: &[usize], layout: usize, [eye, center, up]: [Vector3<f64>; 3]) -> Matrix4<f64> {
    let has_fault = |fault| faults.contains(&fault);
    let normalize_unless = |vector: Vector3<f64>, fault| if has_fault(fault) { vector } else { vector.normalize() };
    let backward = if has_fault(0) { center - eye } else if has_fault(1) { eye } else if has_fault(2) { -center } else { eye - center };
    let up = if has_fault(3) { Vector3::y() } else if has_fault(4) { up.normalize() } else if has_fault(5) { up - eye } else { up };
    let w = normalize_unless(backward, 6);
    let cross_operand = if has_fault(7) { backward } else { w };
    let mut side = if has_fault(8) { cross_operand.cross(&up) } else { up.cross(&cross_operand) };
    side.y *= if has_fault(9) { -1.0 } else { 1.0 };
    let u = normalize_unless(side, 10);
    let v = if has_fault(11) { u.cross(&w) } else if has_fault(12) { up.normalize() } else if has_fault(13) { w.cross(&side) } else if has_fault(14) { up } else { w.cross(&u) };
    let mut axes = Matrix3::from_columns(&[if has_fault(15) { side } else { u }, v, if has_fault(16) { -w } else if has_fault(17) { backward } else { w }]).transpose();
    if has_fault(18) { axes.swap_rows(0, 1); }
    if has_fault(19) { axes[(1, 2)] = axes[(1, 1)]; }
    let point = if has_fault(20) { center } else if has_fault(21) { backward } else { eye };
    let mut t = if has_fault(22) { -point } else if has_fault(23) { -axes.transpose() * point } else { -axes * point };
    if has_fault(24) { t = -t; }
    if has_fault(25) { t.z = -t.z; }
    if has_fault(26) { t.swap_rows(0, 1); }
    if has_fault(27) { t = Vector3::zeros(); }
    let mut matrix = Matrix4::new_translation(&t) * if layout % 2 == 1 { axes.transpose() } else { axes }.to_homogeneous();
    if has_fault(28) { matrix[(3, 3)] = 0.0; }
    if has_fault(29) { matrix = matrix.try_inverse().unwrap_or(matrix); }
    if layout > 1 { matrix.transpose() } else { matrix }
}

#[test]
fn predicts_output_on_second_camera_for_up_to_three_faults() {
    let cameras = [
        GENERAL_CAMERA,
        ["5,8,9", "3,-4,2", "4,6,-2"],
        ["-4,6,1", "3,-2,7", "-1,3,2"],
    ]
    .map(build_environment);
    let (mut rng, mut mispredictions, mut false_complete_claims) =
        (SeededRng::new(21), Vec::new(), Vec::new());
    for iteration in 0..1500 {
        let faults: Vec<_> = (0..=rng.sample_index(3))
            .map(|_| rng.sample_index(30))
            .collect();
        let layout = rng.sample_index(4);
        let [
            (first_environment, first_output),
            (second_environment, second_output),
        ] = [iteration, iteration + 1].map(|camera_index| {
            let environment: &Environment = &cameras[camera_index % 3];
            let matrix = compute_faulty_matrix(
                &faults,
                layout,
                ["eye", "center", "up"].map(|name| environment.lookup_value(name).to_vector3()),
            );
            (
                environment,
                input::parse_answer(&format_matrix(&matrix), &environment.lookup_value("M"))
                    .unwrap(),
            )
        });
        let answer = first_environment
            .symbol_table()
            .parse_expression("M")
            .unwrap()
            .0;
        let build_context = |environment: &Environment| {
            GradingContext::new(
                &CONVENTIONS,
                environment,
                &answer,
                &environment.lookup_value("M"),
                CONVENTIONS.get_default().mistakes.iter(),
                TolerancePolicy::Program,
            )
        };
        let hypothesis = build_context(first_environment)
            .grade_answer(&first_output)
            .hypothesis;
        let is_verified =
            build_context(second_environment).verify_hypothesis(&hypothesis, &second_output);
        mispredictions.push(!is_verified);
        false_complete_claims.push(hypothesis.is_complete && !is_verified);
    }
    assert_rate(
        "hypotheses that mispredict the second camera",
        mispredictions,
        2.0,
    );
    assert_rate(
        "complete hypotheses that mispredict",
        false_complete_claims,
        0.27,
    );
}

#[test]
fn reports_simplest_hypothesis() {
    let negated_u_message = diagnose_formula("affine(rows(-u, v, w), (-t.x, t.y, t.z))");
    assert_contains(&negated_u_message, "Row 1 is −u, which points left");
    assert_omits(&negated_u_message, "center − eye");
    assert_contains(
        &diagnose_formula("affine(R, (t.y, t.x, t.z))"),
        "The translation's x and y entries are exchanged.",
    );
    let unnormalized_side_message = diagnose_formula(
        "affine(rows(side / norm(b), v, w), (-dot(side, eye) / norm(b), t.y, t.z))",
    );
    assert_contains(
        &unnormalized_side_message,
        "Rows 2 and 3 have the correct axes.",
    );
    assert_contains(
        &diagnose_formula("affine(R, (t.x, t.y, -t.z))"),
        "The translation has the wrong sign in z",
    );
    assert_contains(
        &diagnose_formula("affine(rows(side, v, w), t)"),
        "Row 1 points along u but has length 3.788, which is |b × w|.",
    );
    assert_contains(
        &diagnose_formula("affine(rows(0.37 * u, v, w), t + (1, 0, 0))"),
        "Rows 2 and 3 have the correct axes.",
    );
}

#[test]
fn identifies_other_library_matrix_without_calling_it_wrong() {
    for (formula, library) in [
        (
            "transpose(affine(rows(-u, v, -w), (-t.x, t.y, -t.z)))",
            "Direct3D",
        ),
        ("affine(rows(u, -v, -w), (t.x, -t.y, -t.z))", "OpenCV"),
        (
            "affine(rows(-u, v, w), (-t.x, t.y, t.z))",
            "worldToCameraMatrix",
        ),
        ("C", "camera-to-world"),
    ] {
        assert_contains(&diagnose_formula(formula), library);
        assert_omits(&diagnose_formula(formula), "Not right");
    }
    assert_contains(
        &diagnose_formula("transpose(R4)"),
        "There is no translation, as in three.js",
    );
}

#[test]
fn prefers_known_mistake_to_other_convention_on_axis_aligned_camera() {
    let stdout = run_with_camera(
        "diagnose",
        ["0,0,5", "0,0,0", "0,1,0"],
        &[],
        "1 0 0 0 0 1 0 0 0 0 1 5 0 0 0 1",
    )
    .stdout;
    assert_contains(&stdout, "You left out the minus signs");
}

#[test]
fn diagnoses_lesson_formula_and_logs_cause() {
    let lesson = read_repository_file("tests/cases/lessons/own-matrix.toml");
    let mut driver = TuiDriver::from_lesson(lesson.split_once("axis\"\n").unwrap().1);
    driver
        .paste_text("0.85 -0.15 0.5; -0.15 0.85 0.5; -0.5 -0.5 0.71")
        .press_keys("Enter")
        .assert_screen_contains("In Rot, you computed I − sin(th)·K.");
    let attempt = &driver.read_attempts()[0];
    assert_eq!(attempt["verdict"], "diagnosed");
    assert!(
        attempt["causes"][0][0]
            .as_str()
            .unwrap()
            .starts_with("edit:"),
        "{attempt}"
    );
}

#[test]
fn explains_single_edits_of_lesson_formulas() {
    let mut unexplained = Vec::new();
    for (path, answer_name) in [
        ("tests/cases/lessons/own-matrix.toml", "Rot"),
        ("tests/cases/lessons/own-matrix.toml", "q"),
        ("lessons/examples/reflection.toml", "r"),
    ] {
        let lesson = load_lesson(path, &read_repository_file(path), &CONVENTIONS)
            .lesson
            .unwrap();
        for seed in 0..if answer_name == "r" { 18 } else { 6 } {
            let environment: Environment = VariantGenerator::new(&lesson)
                .generate_variant(seed)
                .unwrap()
                .remove(0);
            let (symbol_table, expected) = (
                environment.symbol_table(),
                environment.lookup_value(answer_name),
            );
            let (answer, dependencies) = (
                symbol_table.parse_expression(answer_name).unwrap().0,
                environment.collect_dependencies(&[environment.lookup_symbol(answer_name)]),
            );
            let has_dependencies = |symbol: &&_| {
                !environment
                    .get_formula(**symbol)
                    .unwrap()
                    .symbols()
                    .is_empty()
            };
            for &symbol in dependencies.iter().filter(has_dependencies) {
                let original = &symbol_table[symbol].formula;
                for edited in original.generate_edits(
                    &|symbol| symbol_table[symbol].shape,
                    &dependencies[..dependencies
                        .iter()
                        .position(|dependency| *dependency == symbol)
                        .unwrap()],
                ) {
                    let Ok(actual) = answer.evaluate(&environment.with_bindings([(
                        symbol,
                        Binding::Formula(edited.build_formula(original)),
                    )])) else {
                        continue;
                    };
                    let decimal_places = [2, 3, 6][usize::try_from(seed).unwrap() % 3];
                    let entries: Vec<_> = actual
                        .to_float()
                        .iter_entries()
                        .map(|entry| format!("{:.decimal_places$}", entry.0))
                        .collect();
                    let grade = GradingContext::new(
                        &CONVENTIONS,
                        &environment,
                        &answer,
                        &expected,
                        &*lesson.mistakes,
                        TolerancePolicy::Hand,
                    )
                    .grade_answer(&input::parse_answer(&entries.join(" "), &expected).unwrap());
                    unexplained
                        .extend((!grade.mismatches.is_empty()).then_some(!grade.is_explained()));
                }
            }
        }
    }
    assert_rate("single edits not explained", unexplained, 6.3);
}

#[test]
fn warns_when_lesson_values_hide_likely_edit() {
    let directory = tempfile::tempdir().unwrap();
    let text = "[let]\nangle = 45\nx = 'cos(radians(angle))'\n[[page]]\ntitle = 'P'\nquestion = { id = 'q', ask = '?', answer = 'x' }";
    std::fs::write(directory.path().join("a.toml"), build_lesson_source(text)).unwrap();
    assert_contains(
        &run_in_directory(directory.path(), &["check", "a.toml"], "").stdout,
        "is still correct with `edit:x:sin-for-cos`",
    );
    assert_eq!(
        run_with_camera(
            "diagnose",
            GENERAL_CAMERA,
            &["--json"],
            &format_matrix(
                &build_environment(GENERAL_CAMERA)
                    .lookup_value("M")
                    .to_padded_matrix()
            )
        )
        .parse_json()["account"],
        json!(null)
    );
}
