//! Tests `diagnose` on real libraries' output, and the grades of specific answers.

use lookat_tutor::{Grade, GradingContext, Observation, TolerancePolicy, Verdict, input};
use serde_json::json;

use crate::support::{
    CONVENTIONS, LookupByName, TEST_CAMERA, assert_contains, build_environment, collect_numbers,
    extract_camera, load_cases, run_with_camera,
};

fn grade_input(
    camera: [&str; 3],
    answer: &str,
    input: &str,
    tolerance_policy: TolerancePolicy,
) -> Grade {
    let environment = build_environment(camera);
    let answer = environment
        .symbol_table()
        .parse_expression(answer)
        .unwrap()
        .0;
    let expected = answer.evaluate(&environment).unwrap();
    GradingContext::new(
        &CONVENTIONS,
        &environment,
        &answer,
        &expected,
        CONVENTIONS.get_default().mistakes.iter(),
        tolerance_policy,
    )
    .grade_answer(&input::parse_answer(input, &expected).unwrap())
}

#[test]
fn identifies_each_known_mistake_uniquely() {
    for case in load_cases("mistakes") {
        let entries: Vec<_> = collect_numbers(&case["three_m"])
            .iter()
            .map(|entry| format!("{:.6}", entry / 3.0))
            .collect();
        let output = run_with_camera("diagnose", TEST_CAMERA, &["--json"], &entries.join(" "));
        let expected = if case["id"].is_null() {
            (json!([]), 0)
        } else {
            (json!([[case["id"]]]), 1)
        };
        assert_eq!(
            (output.parse_json()["explanations"].clone(), output.status),
            expected
        );
    }
}

#[test]
fn parses_and_diagnoses_library_output() {
    for case in load_cases("printed") {
        let report = run_with_camera(
            "diagnose",
            extract_camera(&case),
            &["--json"],
            case["text"].as_str().unwrap(),
        )
        .parse_json();
        if case["unlabelled_columns"] == true {
            assert_eq!(report["explanations"], json!([["transposed"]]));
            assert_eq!(
                report["passes_with"],
                json!(["--convention", "opengl", "--columns"])
            );
        } else if case["causes"] == json!([]) {
            assert_eq!(report["verdict"], "correct", "{case}");
        } else {
            assert_eq!(report["explanations"][0], case["causes"], "{case}");
        }
    }
}

#[test]
fn reports_mistakes_hidden_by_axis_aligned_camera_and_suggests_another() {
    let report = run_with_camera(
        "diagnose",
        ["0,0,5", "0,0,0", "0,1,0"],
        &["--json"],
        "1 0 0 0 0 1 0 0 0 0 1 -5 0 0 0 1",
    )
    .parse_json();
    assert_eq!(
        (
            &report["verdict"],
            report["hidden"].as_array().unwrap().len()
        ),
        (&json!("correct"), 10)
    );
    assert_contains(
        report["message"].as_str().unwrap(),
        "eye (2, 7, 9), center (1, -3, -4), up (2, 5, 1)",
    );
}

#[test]
fn attributes_nan_and_zero_rows_to_camera_or_mistake_when_possible() {
    let origin_camera = ["0,3,4", "0,0,0", "0,1,0"];
    for text in [
        "nan nan nan nan\n-nan(ind) NaN NaN NaN\n0 0.6 0.8 -5\n0 0 0 1",
        "0 0 0 0\n0 0 0 0\n0 0.6 0.8 -5\n0 0 0 1",
    ] {
        assert_eq!(
            run_with_camera("diagnose", origin_camera, &["--json"], text).parse_json()["explanations"],
            json!([["eye-as-up"]])
        );
        assert_eq!(
            run_with_camera("diagnose", TEST_CAMERA, &["--json"], text).parse_json()["verdict"],
            "wrong"
        );
        let parallel_up_output =
            run_with_camera("diagnose", ["0,5,0", "0,0,0", "0,1,0"], &[], text);
        assert_eq!(parallel_up_output.status, 2);
        assert_contains(&parallel_up_output.stderr, "up is parallel");
    }
    assert_eq!(
        run_with_camera("diagnose", origin_camera, &["--json"], &"0 ".repeat(16)).parse_json()["verdict"],
        "wrong"
    );
}

#[test]
fn grades_programs_at_printed_precision_and_hand_work_at_two_decimals() {
    let input = "0.670000 0.670000 -0.330000";
    assert_eq!(
        grade_input(TEST_CAMERA, "w", input, TolerancePolicy::Hand).verdict,
        Verdict::Correct
    );
    assert_eq!(
        grade_input(TEST_CAMERA, "w", input, TolerancePolicy::Program).verdict,
        Verdict::Incorrect
    );
}

#[test]
fn grades_near_answers_as_imprecise() {
    for (answer, input) in [
        ("w", "0.7 0.7 -0.3"),
        ("w", "0.6 0.6 -0.3"),
        ("t", "2.3 -2.3 -3.2"),
        ("t", "2 -2 -3"),
        ("w", "0.65 0.66 -0.33"),
    ] {
        assert_eq!(
            grade_input(TEST_CAMERA, answer, input, TolerancePolicy::Hand).verdict,
            Verdict::Imprecise,
            "{input}"
        );
    }
    assert_eq!(
        grade_input(TEST_CAMERA, "norm(a)", "3.1", TolerancePolicy::Hand).verdict,
        Verdict::Incorrect
    );
}

#[test]
fn rejects_negated_u_when_up_is_nearly_parallel() {
    let steep_camera = ["0.013, 7, 0.011", "0, 0, 0", "0, 1, 0"];
    assert_eq!(
        grade_input(steep_camera, "u", "0.65 0 -0.76", TolerancePolicy::Hand).verdict,
        Verdict::Correct
    );
    assert_eq!(
        grade_input(steep_camera, "u", "-0.65 0 0.76", TolerancePolicy::Hand).verdict,
        Verdict::Diagnosed
    );
}

#[test]
fn scales_tolerance_with_distance_for_any_formula() {
    let far_camera = ["200, 200, -100", "0, 0, 0", "2, 4, 0"];
    assert_eq!(
        grade_input(
            far_camera,
            "dot(normalize(eye - center), eye)",
            "301",
            TolerancePolicy::Hand
        )
        .verdict,
        Verdict::Correct
    );
    assert_eq!(
        grade_input(TEST_CAMERA, "dot(w, eye)", "4.33", TolerancePolicy::Hand).verdict,
        Verdict::Incorrect
    );
    assert_eq!(
        grade_input(
            TEST_CAMERA,
            "dot(w, eye)",
            "3.80",
            TolerancePolicy::Absolute(0.5)
        )
        .verdict,
        Verdict::Correct
    );
}

#[test]
fn describes_matrix_with_no_known_cause() {
    let rolled_matrix = build_environment([TEST_CAMERA[0], TEST_CAMERA[1], "1,-2,5"])
        .lookup_value("M")
        .to_input_text();
    let message = run_with_camera("diagnose", TEST_CAMERA, &[], &rolled_matrix).stdout;
    assert_contains(
        &message,
        "Row 1 is not u. • Row 2 is not v. • Row 3 has the correct axis. The translation has no separate error",
    );
}

#[test]
fn does_not_explain_one_translation_entry_of_an_unrelated_matrix() {
    let unrelated_matrix = ".1234 .9 0 1; 0 1 .2 2; .3 0 1 3.25; 0 0 0 1";
    let camera = ["3,3,4", "0,0,0", "0,1,0"];
    let message = run_with_camera("diagnose", camera, &[], unrelated_matrix).stdout;
    assert_contains(&message, "Not right");
    assert!(!message.contains("entry as"), "{message}");
}

#[test]
fn reports_all_equivalent_explanations() {
    let causes =
        grade_input(TEST_CAMERA, "u", "(2, -1, 2)/3", TolerancePolicy::Hand).collect_mistake_ids();
    assert_eq!(causes, [["w-reversed"], ["cross-swapped"]]);
}

#[test]
fn reports_only_verified_observations_when_cause_is_unknown() {
    assert_eq!(
        grade_input(TEST_CAMERA, "u", "-10 5 -10", TolerancePolicy::Hand).observations,
        [Observation::WrongLength { length: 15.0 }]
    );
    assert_eq!(
        grade_input(TEST_CAMERA, "u", "0.60 0.00 -0.80", TolerancePolicy::Hand).observations,
        [Observation::NotPerpendicular(
            CONVENTIONS.get_default().roles.axes[2]
        )]
    );
    let grade = grade_input(
        TEST_CAMERA,
        "M",
        "[-2 1 -2 7; -1 2 2 -8; 2 2 -1 -10; 0 0 0 3]/3",
        TolerancePolicy::Hand,
    );
    assert_eq!(
        (grade.verdict, grade.is_explained(), grade.mismatches),
        (Verdict::Incorrect, false, vec![(1, 3)])
    );
}

/// Formats `M` to `decimal_places` in double precision, with `point` substituted for `eye` in `t`.
fn format_matrix_translated_by(camera: [&str; 3], point: &str, decimal_places: usize) -> String {
    let environment = build_environment(camera);
    let matrix = environment
        .symbol_table()
        .parse_expression(&format!("affine(R, -(R * {point}))"))
        .unwrap()
        .0
        .evaluate(&environment)
        .unwrap();
    matrix
        .to_padded_matrix()
        .transpose()
        .iter()
        .map(|entry| format!("{entry:.decimal_places$}"))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn detects_translation_from_center_on_distant_camera() {
    for (eye, center, decimal_places) in [
        ("303.1,303.1,304.1", "301.1,301.1,303.1", 2),
        ("10003.1,10003.1,10004.1", "10001.1,10001.1,10003.1", 6),
        ("10003.1,10003.1,10004.1", "10001.1,10001.1,10003.1", 2),
    ] {
        let camera = [eye, center, "0,1,0"];
        for flags in [&["--json"][..], &["--json", "--by-hand"]] {
            let diagnose_point = |point| {
                run_with_camera(
                    "diagnose",
                    camera,
                    flags,
                    &format_matrix_translated_by(camera, point, decimal_places),
                )
                .parse_json()
            };
            assert_eq!(diagnose_point("eye")["verdict"], "correct");
            assert_eq!(
                diagnose_point("center")["explanations"][0],
                json!(["translation-from-center"])
            );
        }
    }
}

#[test]
fn uses_printed_precision_unless_by_hand_flag_is_set() {
    let (camera, unnormalized) = (["1,2,12", "0,0,0", "0,1,0"], "0.98 0.00 -0.08");
    let run_diagnose = |flags: &[&str]| {
        run_with_camera(
            "diagnose",
            camera,
            &[&["--quantity", "u"], flags].concat(),
            unnormalized,
        )
    };
    assert_contains(&run_diagnose(&[]).stdout, "u-not-normalized");
    // By hand too, a known mistake that gives every digit outweighs rounding.
    assert_contains(&run_diagnose(&["--by-hand"]).stdout, "u-not-normalized");
    let hand_rounded_matrix =
        "-0.67 0.33 -0.67 2.36\n-0.33 0.67 0.67 -2.36\n0.67 0.67 -0.33 -3.36\n0 0 0 1";
    assert_contains(
        &run_with_camera("diagnose", TEST_CAMERA, &[], hand_rounded_matrix).stdout,
        "Use --by-hand to allow for rounding",
    );
}

#[test]
fn distinguishes_small_values_from_zero() {
    let tiny_camera = ["0.002,0.002,0.001", "0,0,0", "0,1,0"];
    for tolerance_policy in [TolerancePolicy::Hand, TolerancePolicy::Program] {
        for (answer, input, is_correct) in [
            ("a", "0.002 0.002 0.001", true),
            ("a", "-0.002 -0.002 -0.001", false),
            ("a", "0 0 0", false),
            ("a", "0.00 0.00 0.00", false),
            ("norm(a)", "0", false),
            ("t", "0 0 -0.003", true),
            ("t", "0 0 0.003", false),
            ("w", "0.67 0.67 0.33", true),
        ] {
            assert_eq!(
                grade_input(tiny_camera, answer, input, tolerance_policy).verdict
                    == Verdict::Correct,
                is_correct,
                "{answer} = {input}"
            );
        }
    }
}

#[test]
fn reports_storage_faults_without_formula_bindings() {
    let camera = ["2,7,9", "1,-3,-4", "2,5,1"];
    let expected = build_environment(camera)
        .evaluate_role(|roles| roles.matrix)
        .unwrap()
        .to_padded_matrix();
    let format_entries = |get_entry: &dyn Fn(usize, usize) -> f64| {
        let entries: Vec<_> = (0..16)
            .map(|index| format!("{:.6}", get_entry(index / 4, index % 4)))
            .collect();
        entries.join(" ")
    };
    let get_nan_translation_entry = |row, column| {
        if row < 3 && column == 3 {
            f64::NAN
        } else {
            expected[(row, column)]
        }
    };
    for (output, expected_message) in [
        (
            format_entries(&|row, column| expected[(row, column)].trunc()),
            "array of integers",
        ),
        (
            format_entries(&|row, column| expected[(column, row)].trunc()),
            "array of integers",
        ),
        (
            format_entries(&|row, column| {
                if row == column {
                    expected[(row, row)]
                } else {
                    0.0
                }
            }),
            "entry by entry",
        ),
        (
            format_entries(&|_, column| expected[(2, column)]),
            "All four rows are the same",
        ),
        (
            format_entries(&get_nan_translation_entry),
            "the translation has a NaN",
        ),
        (
            format_entries(&|row, column| {
                if row > 1 {
                    expected[(row, column)]
                } else {
                    0.0
                }
            }),
            "An axis is zero",
        ),
    ] {
        let report = run_with_camera("diagnose", camera, &["--json"], &output).parse_json();
        assert_contains(report["message"].as_str().unwrap(), expected_message);
        if report["explanations"] == json!([]) {
            assert_eq!(report["account"]["replace"], json!({}), "{output}");
        }
    }
}

#[test]
fn selects_result_over_printed_rotation_and_translation_factors() {
    let output = "R:\n0.8 0 -0.6 0\n0 1 0 0\n0.6 0 0.8 0\n0 0 0 1\nT:\n1 0 0 -3\n0 1 0 0\n0 0 1 -4\n0 0 0 1\n\
                  result:\n0.8 0 0 0\n0 1 0 0\n0 0 0.8 0\n0 0 0 1\n";
    let report =
        run_with_camera("diagnose", ["3,0,4", "0,0,0", "0,1,0"], &["--json"], output).parse_json();
    assert_eq!(report["lines"], json!([12, 15]));
}

#[test]
fn warns_that_multiple_faults_may_match_by_chance() {
    let run_diagnose = |translation: [f64; 3], sign: f64| {
        let rows = [[-2.0, 1.0, -2.0], [-1.0, 2.0, 2.0], [2.0, 2.0, -sign]];
        let format_row = |([x, y, z], t): ([f64; 3], f64)| {
            [x, y, z, t]
                .map(|entry| format!("{:.6} ", entry / 3.0))
                .concat()
        };
        let text: String = rows.into_iter().zip(translation).map(format_row).collect();
        crate::support::run_with_camera("diagnose", TEST_CAMERA, &[], &(text + "0 0 0 1")).stdout
    };
    let caveat = "can fit one camera by chance";
    assert!(run_diagnose([-7.0, 7.0, 10.0], -1.0).contains(caveat));
    assert!(!run_diagnose([-7.0, 7.0, 10.0], 1.0).contains(caveat));
}

#[test]
fn identifies_transposed_rotation_in_translation_at_each_printed_precision() {
    let camera = ["2,7,9", "1,-3,-4", "2,5,1"];
    let environment = build_environment(camera);
    let expr = environment
        .symbol_table()
        .parse_expression("affine(R, -(transpose(R) * eye))")
        .unwrap()
        .0;
    let matrix = expr.evaluate(&environment).unwrap().to_float();
    for decimal_places in 3..=6 {
        let entries = matrix
            .iter_entries()
            .map(|entry| format!("{:.decimal_places$}", entry.0));
        let input = entries.collect::<Vec<_>>().join(" ");
        let stdout = run_with_camera("diagnose", camera, &[], &input).stdout;
        assert_contains(&stdout, "You computed the translation as −Rᵀ·eye.");
    }
}
