//! Tests that `decompose` inverts the derivation, and reports what is not rigid.

use lookat_tutor::{Decomposition, MatrixFormat, MatrixKind, MatrixOrder, Scope};
use nalgebra::{Matrix4, Vector3};
use serde_json::json;

use crate::support::oracle::{
    OracleCamera, arrange_listing, format_rows, list_matrix_formats, scale_sample_count,
};
use crate::support::{CliOutput, assert_contains, collect_numbers, run_cli};

fn decompose_listing(
    format: &MatrixFormat,
    listing: &Matrix4<f64>,
    decimal_places: usize,
) -> Decomposition {
    let found = format
        .parse_matrix(&format_rows(listing, decimal_places))
        .unwrap();
    format.decompose_matrix(&found.parsed).unwrap()
}

fn build_view_matrix() -> Matrix4<f64> {
    let camera = OracleCamera::new([[3, 3, 4], [1, 1, 3], [0, 1, 0]]).unwrap();
    camera.compute_matrix("opengl", MatrixKind::View)
}

fn run_decompose(matrix: &Matrix4<f64>, flags: &[&str]) -> CliOutput {
    run_cli(&[&["decompose"], flags].concat(), &format_rows(matrix, 6))
}

#[test]
fn recovers_camera_of_derived_matrix_in_every_format() {
    let formats = list_matrix_formats();
    for camera in OracleCamera::iter_random(1).take(scale_sample_count(30)) {
        let [eye, center, up] = camera.vectors;
        let gaze = (center - eye).normalize();
        let true_up = (up - gaze * gaze.dot(&up)).normalize();
        for format in &formats {
            let environment = format
                .convention
                .create_environment()
                .with_camera(&camera.camera)
                .to_float();
            let mut listing = environment
                .get_value(format.get_symbol())
                .unwrap()
                .to_padded_matrix();
            if format.order == MatrixOrder::ColumnMajor {
                listing.transpose_mut();
            }
            let right = match format.convention.id.as_str() {
                "direct3d" | "left-handed" | "unity" => true_up.cross(&gaze),
                _ => gaze.cross(&true_up),
            };
            for (decimal_places, tolerance) in [(9, 1e-7), (2, 0.2)] {
                let result = decompose_listing(format, &listing, decimal_places);
                let label = format!("{:?} {:?}", format.to_flags(), camera.vectors);
                assert!(result.is_valid_camera(), "{label}: {:?}", result.defects);
                let [actual_right, actual_up, actual_gaze] = result.directions;
                for (actual, expected) in [
                    (result.compute_eye(), eye),
                    (actual_gaze, gaze),
                    (actual_up, true_up),
                    (actual_right, right),
                ] {
                    assert!((actual.unwrap() - expected).amax() < tolerance, "{label}");
                }
            }
        }
    }
}

#[test]
fn detects_scale_shear_reflection_and_transposition_in_every_format() {
    let mut shear = Matrix4::identity();
    shear[(0, 1)] = 0.01;
    let scale = |x| Matrix4::new_nonuniform_scaling(&Vector3::new(x, 1.0, 1.0));
    let cameras = OracleCamera::iter_random(2).filter(|camera| camera.vectors[0].norm() > 0.0);
    for (camera, format) in cameras
        .zip(list_matrix_formats().iter().cycle())
        .take(scale_sample_count(96))
    {
        let view = camera.compute_matrix(&format.convention.id, MatrixKind::View);
        // Each transform acts in camera space, so the eye stays at its origin.
        for (transform, expected) in [
            (scale(1.001), (false, false)),
            (shear, (false, false)),
            (scale(-1.0), (true, true)),
            (scale(-3.0), (false, true)),
        ] {
            let matrix = match format.kind {
                MatrixKind::View => transform * view,
                MatrixKind::Pose => (transform * view).try_inverse().unwrap(),
            };
            let result = decompose_listing(format, &arrange_listing(matrix, format), 7);
            assert_eq!(
                (result.is_rigid(), result.is_mirrored()),
                expected,
                "{:?}",
                format.to_flags()
            );
            assert!((result.compute_eye().unwrap() - camera.vectors[0]).amax() < 1e-4);
        }
        let result = decompose_listing(format, &camera.compute_listing(format).transpose(), 7);
        assert!(result.is_transposed && result.is_rigid());
        assert!((result.compute_eye().unwrap() - camera.vectors[0]).amax() < 1e-4);
    }
}

#[test]
fn prints_camera_with_working() {
    let output = run_decompose(&build_view_matrix(), &[]);
    assert_eq!(output.status, 0);
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn prints_camera_as_json() {
    let camera = OracleCamera::new([[3, 3, 4], [3, 3, 0], [0, 2, 1]]).unwrap();
    let pose = camera
        .compute_matrix("opencv", MatrixKind::Pose)
        .transpose();
    let report = run_decompose(
        &pose,
        &["--convention", "opencv", "--pose", "--columns", "--json"],
    )
    .parse_json();
    assert_eq!(
        ["eye", "gaze", "up", "right"].map(|name| collect_numbers(&report[name])),
        [
            [3.0, 3.0, 4.0],
            [0.0, 0.0, -1.0],
            [0.0, 1.0, 0.0],
            [1.0, 0.0, 0.0]
        ]
    );
    assert_eq!(
        [&report["is_rigid"], &report["is_mirrored"]],
        [&json!(true), &json!(false)]
    );
}

#[test]
fn names_each_defect_and_fails_unless_rigid() {
    let view = build_view_matrix();
    let scale = |x, y| Matrix4::new_nonuniform_scaling(&Vector3::new(x, y, 1.0)) * view;
    let mut sheared = view;
    sheared
        .fixed_view_mut::<1, 3>(1, 0)
        .copy_from(&Vector3::y().transpose());
    let projected = Matrix4::new_perspective(1.0, 1.0, 0.1, 10.0) * view;
    for (matrix, status, expected) in [
        (
            scale(2.0, 1.0),
            1,
            "scaled: the axis in row 1 has length 2.000",
        ),
        (
            sheared,
            1,
            "sheared: the axes in rows 2 and 3 meet at 48.190°",
        ),
        (scale(1.0, 0.0), 1, "It has no inverse"),
        (Matrix4::zeros(), 1, "eye undefined"),
        (projected, 1, "It may include a projection"),
        (scale(1.0, -1.0), 0, "It is mirrored"),
        (view.transpose(), 0, "It looks transposed"),
    ] {
        let output = run_decompose(&matrix, &[]);
        assert_eq!(output.status, status, "{expected}");
        assert_contains(&output.stdout, expected);
    }
}

#[test]
fn reads_matrix_in_program_output_and_rejects_other_text() {
    let log = "\u{feff}frame 1\r\nview:\r\n[[1, 0, 0, -1],\r\n [0, 1, 0, -2],\r\n [0, 0, 1, -3]]\r\ndone\r\n";
    assert_eq!(
        run_cli(&["decompose", "--json"], log).parse_json()["eye"],
        json!([1.0, 2.0, 3.0])
    );
    for (text, expected) in [
        ("", "is empty"),
        ("1 2 3", "standard input"),
        (&"nan ".repeat(16), "has NaN"),
    ] {
        let output = run_cli(&["decompose"], text);
        assert_eq!(output.status, 2);
        assert_contains(&output.stderr, expected);
    }
}
