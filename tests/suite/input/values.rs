//! Tests the parsing of typed values and of values printed by programs.

use lookat_tutor::{Scalar, Shape, input};

use crate::support::{
    LookupByName, TEST_CAMERA, assert_contains, build_environment, collect_numbers, load_cases,
};

#[track_caller]
fn assert_parses_to(text: &str, shape: Shape, expected: &[f64]) {
    let parsed = input::parse_value(text, shape).unwrap_or_else(|error| panic!("{text}: {error}"));
    let entries: Vec<_> = parsed.value.iter_entries().map(Scalar::to_f64).collect();
    assert!(
        entries
            .iter()
            .zip(expected)
            .all(|(actual_entry, expected_entry)| (actual_entry - expected_entry).abs() < 1e-12),
        "{text}: {entries:?}"
    );
}

#[test]
fn parses_or_rejects_each_typed_case_with_expected_error() {
    let mut expected_errors = [
        "two entries where three",
        "decimal comma",
        "not closed",
        "division by zero",
        "root of a negative",
        "names are not",
        "`x`",
        "limit",
        "nothing typed",
        "add brackets",
        "-16/3",
        "thousands",
        "decimal comma",
        "`normalize` is not worked out",
    ]
    .into_iter();
    for case in load_cases("typed") {
        let text = case["text"].as_str().unwrap();
        let shape = match case["shape"].as_str().unwrap() {
            "number" => Shape::Number,
            "vector" => Shape::Vector3,
            _ => Shape::Matrix3,
        };
        match case.get("value") {
            Some(value) => assert_parses_to(text, shape, &collect_numbers(value)),
            None => assert_contains(
                &input::parse_value(text, shape).unwrap_err().to_string(),
                expected_errors.next().unwrap(),
            ),
        }
    }
    assert_eq!(expected_errors.next(), None);
}

#[test]
fn parses_alternative_vector_notations() {
    for text in [
        "\u{feff}0.5\t-2\t3\r\n",
        "0.5\n-2\n3",
        "（0.5，－2，3）",
        "⟨½, –2, 3⟩",
        "{0.5, -2, 3,}",
        "0.5\u{a0}-2\u{a0}3.",
        "x=0.5 y=-2 z=3",
        "{z: 3, x: 0.5, y: -2}",
        "EYE (0.5, -2, 3)",
        "eye 0.5 -2 3",
        "new THREE.Vector3( 0.5, - 2, 3 );",
        "np.array([ 0.5, -2. ,  3. ])",
        "[np.float64(0.5), np.float64(-2.0), np.float64(3.0)]",
        "SIMD3<Float>(0.5, -2.0, 3.0)",
        "let u = vec3(0.5_f32, -2_f32, 3_f32);",
        "[[0.5], [-2], [3]]",
        "[0.5 -2 3]'",
        "(0.5, -2, 3)ᵀ",
        "0.5i - 2j + 3k",
        "-(-1, 4, -6)/2",
        "(1, 0, 3) - (0.5, 2, 0)",
        "(1/2)(1, -4, 6)",
        "(SQRT(4)/4, -2, 3**1)",
        "(Math.sqrt(0.25), 1 -3, √ 9)",
        "(0,5, -2,0, 3,0)",
        r"\left(\frac{1}{2}, -2, \sqrt{9}\right)",
        r"\begin{pmatrix} 0.5 \\ -2 \\ 3 \end{pmatrix}",
        "5E-1 -2 +3",
        "~(0.5000..., -2, 3)",
    ] {
        assert_parses_to(text, Shape::Vector3, &[0.5, -2.0, 3.0]);
    }
}

#[test]
fn parses_alternative_matrix_print_formats() {
    for text in [
        "tensor([[1., 2., 3.],\n [4., 5., 6.],\n [7., 8., 9.]], device='cuda:0', dtype=torch.float64)",
        "ans =\n\n Columns 1 through 3\n 1 2 3\n 4 5 6\n 7 8 9\n",
        "3×3 Matrix{Float64}:\n 1.0 2.0 3.0\n 4.0 5.0 6.0\n 7.0 8.0 9.0",
        "     [,1] [,2] [,3]\n[1,] 1 2 3\n[2,] 4 5 6\n[3,] 7 8 9",
        "{ {M11:1 M12:2 M13:3} {M21:4 M22:5 M23:6} {M31:7 M32:8 M33:9} }",
        "Row 0: 1 2 3\nRow 1: 4 5 6\nRow 2: 7 8 9",
        "col 0: 1 4 7\ncol 1: 2 5 8\ncol 2: 3 6 9",
        "m[0][0]=1 m[0][1]=2 m[0][2]=3 m[1][0]=4 m[1][1]=5 m[1][2]=6 m[2][0]=7 m[2][1]=8 m[2][2]=9",
        "[src/main.rs:12:5] m = Mat3 {\n x_axis: Vec3(\n1.0,\n4.0,\n7.0,\n),\n y_axis: Vec3(2.0, 5.0, 8.0),\n z_axis: Vec3(3.0, 6.0, 9.0),\n}",
        "[12:00:01] view (3x3):\n-----\n| 1 2 3 |\n| 4 5 6 |\n| 7 8 9 |\n-----",
        "simd_float3x3([[1.0, 4.0, 7.0], [2.0, 5.0, 8.0], [3.0, 6.0, 9.0]])",
        ">> M\nM =\n\n 1.0e+03 *\n\n 0.001 0.002 0.003\n 0.004 0.005 0.006\n 0.007 0.008 0.009\n",
        "tf.Tensor(\n[[1. 2. 3.]\n [4. 5. 6.]\n [7. 8. 9.]], shape=(3, 3), dtype=float32)",
        "1 2 3\n4 5 6\n7 8 9\n\nUnityEngine.Debug:Log (object)\nLook:Start () (at Assets/Look.cs:12)",
        "eye: 4 2 5\n[12:00:00.123] [info] \u{1b}[32m1 2 3\u{1b}[0m\n[12:00:00.124] [info] 4 5 6\n[12:00:00.125] [info] 7 8 9",
        "main.js:42 Float32Array(9) [1, 4, 7, 2, 5, 8, 3, 6, 9, buffer: ArrayBuffer(36), length: 9]",
        r#"{"0":1,"1":2,"2":3,"3":4,"4":5,"5":6,"6":7,"7":8,"8":9}"#,
        "<Matrix 3x3 (1.0, 2.0, 3.0)\n (4.0, 5.0, 6.0)\n (7.0, 8.0, 9.0)>",
        "QMatrix3x3(type:Translation,Rotation\n 1 2 3\n 4 5 6\n 7 8 9\n)",
        "(9) [1, 2, 3, 4, 5, 6, 7, 8, 9]",
        "[1 2 3 4\n 5 6 7 8\n 9]",
        "[ 1 ][ 2 ][ 3 ]\n[ 4 ][ 5 ][ 6 ]\n[ 7 ][ 8 ][ 9 ]",
        "[1 4 7; 2 5 8; 3 6 9]^T",
        "⎡ 1 2 3 ⎤\n⎢ 4 5 6 ⎥\n⎣ 7 8 9 ⎦",
        "1,2,3\r\n4,5,6\r\n7,8,9\r\n",
    ] {
        let expected = input::parse_value("1 2 3 4 5 6 7 8 9", Shape::Matrix3)
            .unwrap()
            .value;
        let found = input::find_value_in_output(text, "R", &expected)
            .unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(
            found.parsed.value.to_input_text(),
            expected.to_input_text(),
            "{text}"
        );
    }
}

#[test]
fn rejects_ambiguous_or_malformed_input() {
    for (text, shape) in [
        ("1 2 3 4; 5 6; 7 8 9", Shape::Matrix3),
        ("(1, 2, 3) * (1, 2, 3)", Shape::Vector3),
        ("(1, 2, 3) + 1", Shape::Vector3),
        ("-w", Shape::Vector3),
        ("cross((0, 1, 0), (0, 0, 1))", Shape::Vector3),
        ("1.2.3 4 5", Shape::Vector3),
        ("nan 0 0", Shape::Vector3),
        ("minus 3", Shape::Number),
        ("0.(6)", Shape::Number),
        (
            "Columns 1 through 2\n1 2\n4 5\n7 8\nColumn 3\n3\n6\n9",
            Shape::Matrix3,
        ),
        ("|-3|", Shape::Number),
        ("|(2, 2, 1)|", Shape::Vector3),
        ("-4/9 -7/9 -4/9", Shape::Number),
        ("1 -2 -3; 4 -5 -6; 7 -8 -9", Shape::Vector3),
        ("1,, 2, 3", Shape::Vector3),
        ("2w = (1, 2, 3)", Shape::Vector3),
        ("w/3 = (1, 2, 3)", Shape::Vector3),
        ("minus w = (1, 2, 3)", Shape::Vector3),
        ("w = (2, 2, 1)/3 = (1, 2, 3)", Shape::Vector3),
        ("x: 1, x: 2, z: 3", Shape::Vector3),
        ("half (2, 2, 1)", Shape::Vector3),
        ("cbrt(8), 0, 1", Shape::Vector3),
        ("int(2.5), 0, 1", Shape::Vector3),
        ("wurzel 5 0 1", Shape::Vector3),
        ("1 2 3\nthen divide by 3", Shape::Vector3),
        ("1 2 3 # over 3", Shape::Vector3),
        ("50% 0 1", Shape::Vector3),
        (r"2\frac{1}{3}", Shape::Number),
        (r"\sqrt12", Shape::Number),
        (r"\pm 3", Shape::Number),
        ("M^T = 1 2 3; 4 5 6; 7 8 9", Shape::Matrix3),
        ("inv([1 2 3; 4 5 6; 7 8 9])", Shape::Matrix3),
        ("1 000", Shape::Number),
        ("5⅓", Shape::Number),
        (&"(".repeat(3000), Shape::Number),
        (&"1 ".repeat(100_000), Shape::Number),
    ] {
        assert!(input::parse_value(text, shape).is_err(), "{text}");
    }
}

#[test]
fn reports_error_span_in_original_text() {
    let text = "−1 √2 x";
    assert_eq!(
        &text[input::parse_value(text, Shape::Vector3)
            .unwrap_err()
            .detail
            .span],
        "x"
    );
}

#[test]
fn accepts_rotation_as_3x3_or_4x4() {
    let environment = build_environment(["3,3,2", "1,1,3", "2,4,0"]);
    let [rotation_3x3, rotation_4x4, view_matrix] =
        ["R", "R4", "M"].map(|name| environment.lookup_value(name));
    assert_eq!(
        input::parse_answer(&rotation_4x4.to_input_text(), &rotation_3x3)
            .unwrap()
            .value,
        rotation_3x3
    );
    assert_eq!(
        input::parse_answer(&rotation_3x3.to_input_text(), &rotation_4x4)
            .unwrap()
            .value,
        rotation_4x4
    );
    assert!(input::parse_answer(&view_matrix.to_input_text(), &rotation_3x3).is_err());
    assert!(input::parse_answer(&rotation_3x3.to_input_text(), &view_matrix).is_err());
}

#[test]
fn rejects_unsupported_syntax_in_typed_and_piped_input() {
    let expected = build_environment(TEST_CAMERA).lookup_value("w");
    for case in load_cases("misread") {
        let text = case["text"].as_str().unwrap();
        assert!(input::parse_value(text, Shape::Vector3).is_err(), "{text}");
        assert!(
            input::find_value_in_output(text, "w", &expected).is_err(),
            "{text}"
        );
    }
}

#[test]
fn rejects_ambiguous_divisor_and_shows_both_interpretations() {
    let error = input::parse_value("(2,2,1)/2√3", Shape::Vector3).unwrap_err();
    assert_contains(&error.to_string(), "((2,2,1)/2)·√3 or (2,2,1)/(2·√3)");
}

#[test]
fn respects_library_storage_order_in_typed_matrix() {
    for text in [
        "mat3((1, 4, 7), (2, 5, 8), (3, 6, 9))",
        "Float32Array(9) [1, 4, 7, 2, 5, 8, 3, 6, 9]",
        "Matrix3 {\n elements: [1, 4, 7, 2, 5, 8, 3, 6, 9] }",
        "Mat3 { x_axis: Vec3(1, 4, 7), y_axis: Vec3(2, 5, 8), z_axis: Vec3(3, 6, 9) }",
        "col 0: 1 4 7\ncol 1: 2 5 8\ncol 2: 3 6 9",
        "Matrix elements:\n| 1 2 3 |\n| 4 5 6 |\n| 7 8 9 |",
    ] {
        assert_parses_to(
            text,
            Shape::Matrix3,
            &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0],
        );
    }
}

#[test]
fn parses_stored_text_of_value_whose_exact_form_exceeds_digit_limit() {
    let divisor = "7".repeat(35);
    let text = format!("{}/{divisor}/{divisor}", "1".repeat(31));
    let value = input::parse_value(&text, Shape::Number).unwrap().value;
    let restored = input::parse_value(&value.to_input_text(), Shape::Number)
        .unwrap()
        .value;
    let ratio = restored.as_scalar().to_f64() / value.as_scalar().to_f64();
    assert!((ratio - 1.0).abs() < 1e-12, "{ratio}");
}
