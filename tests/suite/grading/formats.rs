//! Tests the search over conventions, poses and orders in `diagnose` and `test`.

use lookat_tutor::{
    FaultCount, MatrixFormat, MatrixKind, OutputDiagnosis, TolerancePolicy, Verdict,
};
use nalgebra::{Matrix4, Vector3};
use serde_json::{Value as Json, json};

use crate::support::oracle::{
    OracleCamera, arrange_listing, format_rows, list_matrix_formats, scale_sample_count,
};
use crate::support::{
    CONVENTIONS, TuiDriver, assert_contains, assert_omits, assert_rate, collect_numbers,
    extract_camera, load_cases, run_cli, run_with_camera,
};

const GENERAL_CAMERA: [&str; 3] = ["2,7,9", "1,-3,-4", "2,5,1"];

fn build_general_camera() -> OracleCamera {
    OracleCamera::new([[2, 7, 9], [1, -3, -4], [2, 5, 1]]).unwrap()
}

fn diagnose_listing(camera: &OracleCamera, format: &MatrixFormat, text: &str) -> OutputDiagnosis {
    let environment = format
        .convention
        .create_environment()
        .with_camera(&camera.camera);
    OutputDiagnosis::from_any_format(
        text,
        &CONVENTIONS,
        &environment,
        format.get_symbol(),
        TolerancePolicy::Program,
        format.order.into(),
    )
    .unwrap()
}

#[test]
fn explains_each_sample_matrix() {
    for case in load_cases("conventions") {
        let run_diagnose = |flags| {
            run_with_camera(
                "diagnose",
                extract_camera(&case),
                flags,
                case["text"].as_str().unwrap(),
            )
        };
        let (output, report) = (run_diagnose(&[]), run_diagnose(&["--json"]).parse_json());
        assert_eq!(
            (output.status, &report["convention"]),
            (1, &json!("opengl"))
        );
        assert_eq!(
            report["passes_with"], case["passes_with"],
            "{}",
            case["name"]
        );
        for phrase in case["phrases"].as_array().unwrap() {
            assert_contains(&output.stdout, phrase.as_str().unwrap());
        }
    }
}

#[test]
fn finds_flags_that_pass_for_every_pair_of_formats() {
    let formats = list_matrix_formats();
    let pairs = formats
        .iter()
        .flat_map(|selected| formats.iter().map(move |actual| (selected, actual)));
    let samples = pairs
        .cycle()
        .zip(OracleCamera::iter_random(4))
        .zip([6, 3, 9].into_iter().cycle());
    for (((selected, actual), camera), decimal_places) in
        samples.take(scale_sample_count(formats.len().pow(2)))
    {
        let listing = camera.compute_listing(actual);
        let diagnosis = diagnose_listing(&camera, selected, &format_rows(&listing, decimal_places));
        let label = format!(
            "{:?} as {:?} on {:?}",
            actual.to_flags(),
            selected.to_flags(),
            camera.vectors
        );
        let passing = diagnosis
            .find_passing_format()
            .unwrap_or_else(|| panic!("{label}"));
        assert!(
            (camera.compute_listing(passing) - listing).amax() < 2e-3,
            "{label}"
        );
        let is_correct = (camera.compute_listing(selected) - listing).amax() < 1e-9;
        assert_eq!(
            diagnosis.grade.verdict == Verdict::Correct,
            is_correct,
            "{label}"
        );
    }
}

/// Returns the listing of a program in `format` that has the fault with this index, in `0..7`.
fn compute_faulty_listing(
    camera: &OracleCamera,
    format: &MatrixFormat,
    fault: usize,
) -> Option<Matrix4<f64>> {
    let [eye, center, up] = camera.vectors;
    let center_ignored = OracleCamera::new(
        [eye, Vector3::zeros(), up]
            .map(|vector| vector.map(|entry| num_traits::cast(entry).unwrap()).into()),
    )?;
    let source = if fault == 0 { &center_ignored } else { camera };
    let view = source.compute_matrix(&format.convention.id, MatrixKind::View);
    let mut axes = view.fixed_view::<3, 3>(0, 0).into_owned();
    let side_length = up.cross(&(eye - center).normalize()).norm();
    match fault {
        // The first axis is not normalized, or is divided by the length of up.
        1 => axes.rows_mut(0, 2).scale_mut(side_length),
        2 => axes.rows_mut(0, 2).scale_mut(side_length / up.norm()),
        // Up is the second axis.
        3 => axes.set_row(
            1,
            &(up.normalize().transpose() * axes.row(1).dot(&up.transpose()).signum()),
        ),
        _ => {}
    }
    let point = match fault {
        4 => Vector3::zeros(),
        5 => center,
        6 => -eye,
        _ => eye,
    };
    let matrix = match format.kind {
        MatrixKind::View => axes.to_homogeneous() * Matrix4::new_translation(&-point),
        MatrixKind::Pose => Matrix4::new_translation(&point) * axes.transpose().to_homogeneous(),
    };
    Some(arrange_listing(matrix, format))
}

#[test]
fn counts_one_fault_from_the_programs_own_format() {
    let (formats, mut miscounted, mut misattributed) =
        (list_matrix_formats(), Vec::new(), Vec::new());
    let samples = formats
        .iter()
        .cycle()
        .zip((0..7).cycle())
        .zip(OracleCamera::iter_random(5));
    for ((actual, fault), camera) in samples.take(scale_sample_count(1120)) {
        let Some(listing) = compute_faulty_listing(&camera, actual, fault) else {
            continue;
        };
        let diagnosis = diagnose_listing(&camera, &formats[0], &format_rows(&listing, 6));
        let presented = diagnosis.get_displayed_diagnosis();
        miscounted.push(presented.count_faults() > FaultCount::Explained(1));
        // Without its translation, a pose is the transpose of a view matrix.
        let compared_size = if fault == 4 { 3 } else { 4 };
        let difference = camera.compute_listing(presented.format.as_ref().unwrap())
            - camera.compute_listing(actual);
        misattributed.push(
            difference
                .view((0, 0), (compared_size, compared_size))
                .amax()
                > 1e-9,
        );
    }
    assert_rate("single faults not reported as one fault", miscounted, 1.0);
    assert_rate(
        "single faults attributed to another format",
        misattributed,
        1.0,
    );
}

#[test]
fn reports_selected_flags_for_correct_matrix() {
    let text = format_rows(
        &build_general_camera().compute_matrix("unity", MatrixKind::Pose),
        6,
    );
    let output = run_with_camera(
        "diagnose",
        GENERAL_CAMERA,
        &["--json", "--convention", "unity", "--pose"],
        &text,
    );
    assert_eq!(
        (output.status, &output.parse_json()["passes_with"]),
        (0, &json!(["--convention", "unity", "--pose"]))
    );
}

#[test]
fn omits_columns_flag_when_labels_declare_the_order() {
    let matrix = build_general_camera().compute_matrix("left-handed", MatrixKind::View);
    let columns: Vec<_> = matrix
        .column_iter()
        .map(|column| {
            format!(
                "({:.6}, {:.6}, {:.6}, {:.6})",
                column[0], column[1], column[2], column[3]
            )
        })
        .collect();
    let report = run_with_camera(
        "diagnose",
        GENERAL_CAMERA,
        &["--json"],
        &format!("mat4x4({})", columns.join(", ")),
    )
    .parse_json();
    assert_eq!(
        report["passes_with"],
        json!(["--convention", "left-handed"])
    );
}

#[test]
fn selects_pose_among_other_matrices() {
    let camera = build_general_camera();
    let [view, pose] =
        MatrixKind::ALL.map(|kind| format_rows(&camera.compute_matrix("opengl", kind), 6));
    let projection = format_rows(&Matrix4::new_perspective(1.0, 1.0, 0.1, 10.0), 6);
    let text = format!("pose:\n{pose}\nview:\n{view}\nprojection:\n{projection}");
    for flags in [&[][..], &["--pose"]] {
        assert_eq!(
            run_with_camera("diagnose", GENERAL_CAMERA, flags, &text).status,
            0,
            "{flags:?}"
        );
        let camera = run_cli(&[&["decompose", "--json"], flags].concat(), &text).parse_json();
        assert!(
            (Vector3::from_vec(collect_numbers(&camera["eye"])) - Vector3::new(2.0, 7.0, 9.0))
                .amax()
                < 1e-4
        );
    }
}

#[test]
fn gives_the_camera_of_an_unrelated_view_matrix() {
    let (format, mut unnoticed) = (&list_matrix_formats()[0], Vec::new());
    for (given, actual) in OracleCamera::iter_random(6)
        .zip(OracleCamera::iter_random(7))
        .take(scale_sample_count(1010))
    {
        let diagnosis = diagnose_listing(
            &given,
            format,
            &format_rows(&actual.compute_listing(format), 6),
        );
        let eye = diagnosis
            .other_camera
            .as_ref()
            .and_then(lookat_tutor::Decomposition::compute_eye);
        let is_recovered = eye.is_some_and(|eye| (eye - actual.vectors[0]).amax() < 1e-4);
        unnoticed.push(!is_recovered || !diagnosis.grade.hypothesis.findings.is_empty());
    }
    assert_rate("other cameras missed, or blamed on a fault", unnoticed, 0.5);
}

/// Tests an awk program that prints an `opencv` pose, and normalizes its right axis if `normalizes` is 1.
fn test_opencv_pose(normalizes: u8, flags: &[&str]) -> (i32, Json) {
    let program = format!(
        r#"function unit(p,  i, n) {{ n = sqrt(p[1]^2 + p[2]^2 + p[3]^2); if (n == 0) exit 1; for (i = 1; i < 4; i++) p[i] /= n }}
        function cross(p, q, r) {{ r[1] = p[2]*q[3] - p[3]*q[2]; r[2] = p[3]*q[1] - p[1]*q[3]; r[3] = p[1]*q[2] - p[2]*q[1] }}
        {{ for (i = 1; i < 4; i++) {{ z[i] = $(i + 3) - $i; up[i] = $(i + 6) }}
           unit(z); cross(z, up, x); if ({normalizes}) unit(x); cross(z, x, y)
           for (i = 1; i < 4; i++) printf "%f %f %f %f\n", x[i], y[i], z[i], $i
           print "0 0 0 1" }}"#
    );
    let output = run_cli(
        &[&["test", "--json"], flags, &["--", "awk", &program]].concat(),
        "",
    );
    (output.status, output.parse_json())
}

#[test]
fn tells_correct_program_the_flags_that_it_passes_with() {
    let flags = ["--convention", "opencv", "--pose"];
    let (status, report) = test_opencv_pose(1, &[]);
    assert_eq!(
        (status, &report["convention"], &report["passes_with"]),
        (1, &json!("opengl"), &json!(flags))
    );
    assert_contains(
        report["message"].as_str().unwrap(),
        "It passes with --convention opencv --pose.",
    );
    assert_omits(report["message"].as_str().unwrap(), "Not right");
    let (status, report) = test_opencv_pose(1, &flags);
    assert_eq!(
        (status, &report["passed"], &report["passes_with"]),
        (0, &json!(24), &json!(flags))
    );
}

#[test]
fn tells_faulty_program_its_fault_in_its_own_format() {
    let (status, report) = test_opencv_pose(0, &[]);
    assert_eq!((status, &report["passes_with"]), (1, &json!(null)));
    assert_eq!(
        report["nearest"],
        json!({ "flags": ["--convention", "opencv", "--pose"], "account": { "complete": true, "replace": { "right": "side" } } })
    );
    assert_contains(
        report["message"].as_str().unwrap(),
        "One explanation fits every camera.",
    );
}

#[test]
fn checks_matrix_again_when_its_format_is_chosen_on_screen() {
    let pose = build_general_camera().compute_matrix("direct3d", MatrixKind::Pose);
    TuiDriver::new()
        .open_entry_by_title("Check my matrix")
        .paste_text("2 7 9 1 -3 -4 2 5 1")
        .press_keys("Enter")
        .paste_text(&format_rows(&pose, 6))
        .press_keys("Enter")
        .assert_screen_contains("Right in another convention")
        .press_keys("F4|F5|C-n")
        .assert_screen_contains("direct3d pose, by columns")
        .assert_screen_contains("✓ Correct")
        .press_keys("F6")
        .assert_screen_contains("The matrix is rigid");
}

#[test]
fn decomposes_matrix_that_is_given_in_place_of_a_camera() {
    let view = Matrix4::new_scaling(2.0)
        * build_general_camera().compute_matrix("opengl", MatrixKind::View);
    TuiDriver::new()
        .open_entry_by_title("Check my matrix")
        .paste_text(&format_rows(&view, 6))
        .assert_screen_contains("It is scaled")
        .assert_screen_contains("Its camera");
    let transcript = run_cli(&[], &format!("15\n:decompose\n{}", format_rows(&view, 6))).stdout;
    assert_contains(&transcript, "eye (2.000, 7.000, 9.000)");
}

#[test]
fn describes_pose_with_axes_in_rows_in_words() {
    let pose = "0.447214 0 -0.894427 3; -0.596285 0.745356 -0.298142 3; \
        0.666667 0.666667 0.333333 4; 0 0 0 1";
    let output = run_with_camera("diagnose", ["3,3,4", "1,1,3", "0,1,0"], &["--pose"], pose);
    assert_contains(&output.stdout, "in the rows. Put them in the columns.");
}
