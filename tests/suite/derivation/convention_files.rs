//! Tests conventions that a course defines in a file.

use lookat_tutor::{MatrixKind, Scope};
use nalgebra::{Matrix4, Vector3};
use serde_json::json;

use crate::support::oracle::{OracleCamera, format_rows};
use crate::support::{
    CONVENTIONS, CliOutput, assert_contains, assert_omits, collect_numbers, read_repository_file,
    run_in_directory,
};

const CAMERA_FLAGS: [&str; 3] = ["--eye=2,7,9", "--center=1,-3,-4", "--up=2,5,1"];
const EXAMPLE_PATH: &str = "lessons/examples/conventions/forward-n.toml";

fn compute_matrix(id: &str) -> Matrix4<f64> {
    let camera = OracleCamera::new([[2, 7, 9], [1, -3, -4], [2, 5, 1]]).unwrap();
    camera.compute_matrix(id, MatrixKind::View)
}

/// Runs the binary in a directory where `course.toml` contains `convention`.
fn run_with_file(convention: &str, arguments: &[&str], input: &str) -> CliOutput {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("course.toml"), convention).unwrap();
    run_in_directory(directory.path(), arguments, input)
}

fn run_in_convention(convention: &str, command: &[&str], input: &str) -> CliOutput {
    let arguments = [command, &CAMERA_FLAGS, &["--convention", "./course.toml"]].concat();
    run_with_file(convention, &arguments, input)
}

#[test]
fn derives_matrix_for_each_way_of_pointing_n_at_target() {
    let flip =
        |y, z| Matrix4::new_nonuniform_scaling(&Vector3::new(1.0, y, z)) * compute_matrix("opengl");
    let right_handed = "a = 'center - eye'\nside = 'cross(n, b)'\nv = 'cross(u, n)'";
    let negated_rows = "t = '-(R * eye)'\nC = 'inverse(M)'";
    for (formulas, expected) in [
        ("a = 'center - eye'".into(), compute_matrix("left-handed")),
        ("n = '-a / norm(a)'".into(), compute_matrix("left-handed")),
        (right_handed.into(), flip(1.0, -1.0)),
        (
            format!("{right_handed}\nR = 'rows(u, v, -n)'\n{negated_rows}"),
            flip(1.0, 1.0),
        ),
        (
            format!("{right_handed}\nR = 'rows(u, -v, n)'\n{negated_rows}"),
            flip(-1.0, -1.0),
        ),
    ] {
        let convention =
            format!("\u{feff}title = 'CS 1'\r\n[names]\r\nw = 'n'\r\n[let]\r\n{formulas}");
        let report = run_in_convention(&convention, &["derive", "--json"], "").parse_json();
        let actual = Matrix4::from_row_slice(&collect_numbers(&report["values"]["M"]["decimal"]));
        assert!((actual - expected).amax() < 1e-9, "{formulas}");
        assert_eq!(report["convention"], "course.toml");
        let listing = format_rows(&expected, 6);
        assert_eq!(
            run_in_convention(&convention, &["diagnose"], &listing).status,
            0,
            "{formulas}"
        );
        let camera = run_with_file(
            &convention,
            &["decompose", "--json", "--convention", "course.toml"],
            &listing,
        )
        .parse_json();
        let gaze = Vector3::from_vec(collect_numbers(&camera["gaze"]));
        assert!(
            (gaze - Vector3::new(-1.0, -10.0, -13.0).normalize()).amax() < 1e-5,
            "{formulas}"
        );
        assert_eq!(camera["is_mirrored"], json!(false), "{formulas}");
    }
}

#[test]
fn gives_feedback_that_holds_in_the_files_convention() {
    let convention = read_repository_file(EXAMPLE_PATH);
    let session = run_in_convention(&convention, &["solve"], "1 10 13\n").stdout;
    assert_contains(&session, "You computed eye − center. Use center − eye.");
    assert_contains(&session, "n points forward");
    assert_omits(&session, "looks down −z");
}

#[test]
fn loads_each_built_in_file_as_a_courses_own() {
    for built_in in CONVENTIONS.iter() {
        let source = lookat_tutor::Source {
            name: "notes/course.toml".into(),
            text: read_repository_file(&format!("lessons/model/conventions/{}.toml", built_in.id)),
        };
        let registry = lookat_tutor::add_convention(&source, &CONVENTIONS).unwrap();
        let copy = registry.find_convention("course.toml").unwrap();
        let [actual, expected] = [copy, built_in].map(|convention| {
            let ids: Vec<_> = convention
                .mistakes
                .iter()
                .map(|mistake| &mistake.id)
                .collect();
            (
                convention
                    .create_environment()
                    .get_value(convention.roles.matrix),
                ids,
            )
        });
        assert_eq!(actual, expected, "{}", built_in.id);
        assert_eq!(
            copy.mistakes.len(),
            CONVENTIONS.get_default().mistakes.len()
        );
    }
}

#[test]
fn accepts_documented_example() {
    let output = run_with_file(
        &read_repository_file(EXAMPLE_PATH),
        &["check", "course.toml"],
        "",
    );
    assert_eq!(output.status, 0);
    assert_contains(&output.stdout, "0 errors, 0 warnings");
}

#[test]
fn reports_each_error_with_its_location() {
    for (body, expected) in [
        ("[names]\nw = 'u'", "two values are named `u`"),
        ("[names]\nw = 'n hat'", "`n hat` cannot be a name"),
        ("[names]\nw = 3", "has the wrong type"),
        ("[names]\neye = 'e'", "`eye` cannot be renamed"),
        ("[names]\nq = 'n'", "`q` is not defined"),
        ("[let]\neye = '(0, 0, 0)'", "is part of the camera"),
        ("[let]\nw = 'norm(a)'", "`w` is a number"),
        ("[let]\nw = 'normalize(n)'", "`n` is not defined"),
        (
            "[let]\nw = { is = 'a', from = 'M' }",
            "`from` is a 4×4 matrix",
        ),
        ("[let]\nw = 'cross(u, v)'", "defined in terms of itself"),
        ("[let]\nside = 'cross(w, w)'", "a zero vector"),
        ("[let]\na = 'eye'", "`a` is not the line of sight"),
        ("[let]\nu = 'side'", "`u` is not a unit vector"),
        (
            "[let]\nR = 'columns(u, v, w)'",
            "write R = \"rows(u, v, w)\"",
        ),
        ("[let]\nR = 'rows(u, v, -w)'", "write t = \"-(R * eye)\""),
        ("[let]\nC = 'M'", "write C = \"inverse(M)\""),
        (
            "[let]\nt = { also = 'R * eye' }",
            "does not equal its `also` formula",
        ),
        (
            "[[mistake]]\nid = 'w-reverse'",
            "did you mean `w-reversed`?",
        ),
        ("[[mistake]]\nsay = 'x'", "this mistake has no `id`"),
        ("mistake = 1", "has the wrong type"),
        ("[name]\nw = 'n'", "`name` is not a key of the convention"),
        ("[names", "error"),
    ] {
        let convention = format!("title = 'CS 1'\n{body}\n");
        let checked = run_with_file(&convention, &["check", "course.toml"], "");
        let derived = run_in_convention(&convention, &["derive"], "");
        assert_eq!((checked.status, derived.status), (1, 2), "{body}");
        for text in [checked.stdout, derived.stderr] {
            assert_contains(&text, expected);
            assert_contains(&text, "course.toml:");
        }
    }
}

#[test]
fn reports_missing_file_and_unknown_name() {
    for (name, expected) in [("missing.toml", "missing.toml"), ("opencl", "opencv")] {
        let output = run_with_file("", &["derive", "--eye=1,2,3", "--convention", name], "");
        assert_eq!(output.status, 2);
        assert_contains(&output.stderr, expected);
    }
}
