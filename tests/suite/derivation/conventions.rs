//! Tests the derivation, diagnosis and labels in each convention.

use lookat_tutor::{MatrixFormat, MatrixKind, MatrixOrder, Scope};

use crate::support::oracle::{OracleCamera, scale_sample_count};
use crate::support::{
    CONVENTIONS, LookupByName, assert_contains, assert_omits, build_environment,
    build_lesson_source, run_cli, run_in_directory, run_with_camera,
};

const GENERAL_CAMERA: [&str; 3] = ["2,7,9", "1,-3,-4", "2,5,1"];

/// Evaluates `formula` in `convention` on the general camera, and formats its entries in row-major
/// order with six decimal places.
fn format_formula_value(convention: &str, formula: &str) -> String {
    let environment = build_environment(GENERAL_CAMERA).with_symbol_table(
        CONVENTIONS
            .find_convention(convention)
            .unwrap()
            .symbol_table
            .clone(),
    );
    let matrix = environment
        .symbol_table()
        .parse_expression(formula)
        .unwrap()
        .0
        .evaluate(&environment)
        .unwrap()
        .to_padded_matrix();
    matrix
        .transpose()
        .iter()
        .map(|entry| format!("{entry:.6}"))
        .collect::<Vec<_>>()
        .join(" ")
}

fn run_diagnose(convention: &str, text: &str) -> String {
    run_with_camera(
        "diagnose",
        GENERAL_CAMERA,
        &["--convention", convention],
        text,
    )
    .stdout
}

#[test]
fn matches_nalgebra_in_every_convention() {
    for camera in OracleCamera::iter_random(3).take(scale_sample_count(200)) {
        for convention in CONVENTIONS.iter() {
            let environment = convention.create_environment().with_camera(&camera.camera);
            for (name, kind) in [("M", MatrixKind::View), ("C", MatrixKind::Pose)] {
                let format = MatrixFormat {
                    convention: convention.clone(),
                    kind,
                    order: MatrixOrder::RowMajor,
                };
                let difference = environment.lookup_value(name).to_padded_matrix()
                    - camera.compute_listing(&format);
                assert!(difference.amax() < 1e-9, "{name} in {}", convention.id);
            }
            for symbol in environment.symbol_table().iter_symbols() {
                let definition = &environment.symbol_table()[symbol];
                for alternative in definition
                    .alternative
                    .iter()
                    .chain(&definition.hand_formula)
                {
                    assert_eq!(
                        alternative.evaluate(&environment),
                        environment.get_value(symbol),
                        "{}",
                        definition.name
                    );
                }
            }
        }
    }
}

#[test]
fn omits_other_conventions_symbol_names_from_messages() {
    for (convention_id, foreign_names) in [
        ("glm", "avw"),
        ("uvn", "w"),
        ("direct3d", "uvw"),
        ("shirley", "b"),
        ("left-handed", "vw"),
        ("opencv", "uvw"),
        ("unity", "vw"),
    ] {
        let convention = CONVENTIONS.find_convention(convention_id).unwrap();
        let environment =
            build_environment(GENERAL_CAMERA).with_symbol_table(convention.symbol_table.clone());
        let answer = environment.symbol_table().parse_expression("M").unwrap().0;
        let mut messages = vec![
            run_with_camera(
                "derive",
                GENERAL_CAMERA,
                &["--convention", convention_id],
                "",
            )
            .stdout,
        ];
        for mistake in convention
            .mistakes
            .iter()
            .chain(&convention.formula_variants)
        {
            let matrix = mistake
                .evaluate_answer(&environment, &answer)
                .unwrap()
                .to_padded_matrix()
                .transpose();
            let entries: Vec<_> = matrix.iter().map(|entry| format!("{entry:.6}")).collect();
            let text = run_diagnose(convention_id, &entries.join(" "));
            assert_omits(&text, "✓ Correct");
            messages.push(
                text.lines()
                    .filter(|line| !line.starts_with("Cause"))
                    .collect::<Vec<_>>()
                    .join(" "),
            );
        }
        for text in messages {
            let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '\'');
            let foreign_name =
                words.find(|word| word.len() == 1 && *word != "a" && foreign_names.contains(word));
            assert_eq!(foreign_name, None, "{convention_id}: {text}");
        }
    }
}

#[test]
fn phrases_hypotheses_with_active_convention_names() {
    for (convention, formula, expected) in [
        (
            "glm",
            "affine(rows(s, u, f), t)",
            "Row 3 is f, which points forward, and should be −f.",
        ),
        ("glm", "affine(R, (t.x, t.y, -t.z))", "wrong sign in z"),
        ("uvn", "affine(rows(side, v, n), t)", "which is |up × n|"),
        (
            "direct3d",
            "row_affine(R, (t.y, t.x, t.z))",
            "x and y entries are exchanged. The three axes are right.",
        ),
        (
            "direct3d",
            "row_affine(columns(xaxis, -yaxis, zaxis), t)",
            "Column 2 is −yaxis",
        ),
    ] {
        assert_contains(
            &run_diagnose(convention, &format_formula_value(convention, formula)),
            expected,
        );
    }
}

#[test]
fn suggests_convention_flag_that_makes_matrix_correct() {
    let (left_handed, right_handed) = (
        format_formula_value("direct3d", "M"),
        format_formula_value("opengl", "M"),
    );
    assert_contains(
        &run_diagnose("opengl", &left_handed),
        "--convention direct3d",
    );
    assert_contains(&run_diagnose("Direct3D", &left_handed), "✓ Correct");
    let stdout = run_diagnose("direct3d", &right_handed);
    assert_contains(&stdout, "a view matrix in the opengl convention");
    assert_contains(&stdout, "--convention opengl");
    assert_contains(
        &run_diagnose(
            "direct3d",
            &format_formula_value("direct3d", "transpose(M)"),
        ),
        "--convention direct3d --columns",
    );
    assert_eq!(
        run_with_camera(
            "diagnose",
            GENERAL_CAMERA,
            &["--columns"],
            &format_formula_value("opengl", "transpose(M)")
        )
        .status,
        0
    );
}

#[test]
fn accepts_gaze_and_trigonometric_camera_arguments() {
    let run_derive = |flags: &[&str]| run_cli(&[&["derive", "--json"], flags].concat(), "");
    assert_eq!(
        run_derive(&["--eye", "3,3,4", "--gaze", "-2,-2,-1"]).stdout,
        run_derive(&["--eye", "3,3,4", "--center", "1,1,3"]).stdout
    );
    let expected = run_derive(&["--eye", "5√3/2, 2, 2.5"]).stdout;
    for eye in [
        "5cos(30°), 2, 5sin(30°)",
        "5 cos 30°, 2, 5 sin 30°",
        "5*cos(pi/6), 2, 5sin(30 deg)",
        "5cos30° 2 5sin30°",
        "(5\\cos(30^\\circ), 2, 2.5)",
    ] {
        assert_eq!(run_derive(&["--eye", eye]).stdout, expected, "{eye}");
    }
    assert_contains(
        &run_derive(&["--eye", "5cos(30), 2, 1"]).stderr,
        "degrees (0.866) or in radians (0.154)",
    );
}

#[test]
fn applies_and_persists_homework_convention() {
    let directory = tempfile::tempdir().unwrap();
    let log_flags = ["--progress", "log"];
    let first_stdout = run_in_directory(
        directory.path(),
        &[&["solve"], &log_flags[..]].concat(),
        "glm\n3 3 4\ngaze -2 -2 -1\n0 1 0\n2 2 1\n-2 -2 -1\n",
    )
    .stdout;
    assert_contains(&first_stdout, "d = center − eye?");
    assert_contains(
        &first_stdout,
        "You computed eye − center. Use center − eye.",
    );
    assert_contains(&first_stdout, "✓ Correct");
    assert_contains(
        &run_in_directory(directory.path(), &log_flags, "14\n").stdout,
        "f × up",
    );
    // Attempts are stored per convention, so the glm answer for `d` is not graded as `a`.
    let second_stdout = run_in_directory(
        directory.path(),
        &[
            &[
                "solve",
                "--convention",
                "opengl",
                "--eye",
                "3,3,4",
                "--center",
                "1,1,3",
            ],
            &log_flags[..],
        ]
        .concat(),
        "",
    )
    .stdout;
    assert_contains(&second_stdout, "a = eye − center?");
    assert_omits(&second_stdout, "Not right");
}

#[test]
fn applies_lesson_convention_and_labels() {
    let directory = tempfile::tempdir().unwrap();
    let run_lesson = |header: &str, name: &str, input: &str| {
        let text = format!(
            "{header}\n[[page]]\ntitle = 'P'\nshow = ['side']\nquestion = {{ id = 'q', ask = 'What is `{name}`?', answer = '{name}' }}"
        );
        std::fs::write(directory.path().join("a.toml"), build_lesson_source(&text)).unwrap();
        run_in_directory(directory.path(), &["a.toml"], input).stdout
    };
    let labelled_stdout = run_lesson(
        "camera = { eye = [3, 3, 4], gaze = [-2, -2, -1] }\nlabels = { w = 'n', eye = 'VRP' }",
        "u",
        "-0.447 0 0.894\n",
    );
    for expected in [
        "VRP (3, 3, 4)",
        "gaze (−2, −2, −1)",
        "b × n",
        "you computed −(b × n) / |b × n|",
    ] {
        assert_contains(&labelled_stdout, expected);
    }
    assert_contains(
        &run_lesson(
            "camera = { convention = 'direct3d', center = [1, 1, 3] }",
            "xaxis",
            "-0.447 0 0.894\n",
        ),
        "✓ Correct",
    );
}

#[test]
fn omits_center_when_camera_is_given_by_gaze() {
    for (convention, expected) in [("opengl", "a = −gaze ="), ("shirley", "g = (−2, −1, −2)")]
    {
        let output = run_cli(
            &[
                "derive",
                "--eye=4,3,6",
                "--gaze=-2,-1,-2",
                "--convention",
                convention,
            ],
            "",
        );
        assert_contains(&output.stdout, expected);
        assert_omits(&output.stdout, "center");
    }
}

#[test]
fn applies_labels_to_aliases_and_diagnosis_text() {
    let header = "camera = { convention = 'uvn' }\nlabels = { up = 'VUP', eye = 'VRP' }";
    let mut driver = crate::support::TuiDriver::from_lesson(&crate::support::build_question_page(
        header,
        &["t", "u"],
    ));
    driver
        .resize(100, 90)
        .press_keys("-3 -3 -4|Enter")
        .assert_screen_contains("You used −VRP");
    driver
        .press_keys("Tab")
        .repeat_keys("?", 4)
        .assert_screen_contains("VUP × n")
        .assert_screen_omits("up ×");
}
