//! Tests the derivation against Mesa, `SymPy` and nalgebra, and checks its algebraic identities.

use lookat_tutor::{DegenerateCamera, Environment, EvalError, Expr, Number, Shape, Value, input};
use nalgebra::{Matrix4, Point3, Vector3};
use proptest::prelude::*;

use crate::support::{
    LookupByName, build_environment, build_proptest_config, collect_leaves, collect_numbers,
    extract_camera, load_cases, parse_camera, run_with_camera,
};

fn evaluate_expression(environment: &Environment, text: &str) -> Value<Number> {
    environment
        .symbol_table()
        .parse_expression(text)
        .unwrap()
        .0
        .evaluate(environment)
        .unwrap()
}

fn evaluate_constant(text: &str) -> Result<Value<Number>, EvalError> {
    Expr::parse(text, &()).unwrap().evaluate(&())
}

#[test]
fn matches_mesa_approximately_and_sympy_exactly() {
    for case in load_cases("cameras") {
        let json = run_with_camera("derive", extract_camera(&case), &["--json"], "").parse_json();
        let matrix = &json["values"]["M"];
        let eye_magnitude = collect_numbers(&json["values"]["eye"]["decimal"])
            .iter()
            .fold(1.0, |maximum: f64, x| maximum.max(x.abs()));
        for (index, (actual, expected)) in collect_numbers(&matrix["decimal"])
            .iter()
            .zip(collect_numbers(&case["glu"]))
            .enumerate()
        {
            assert!(
                (actual - expected).abs() < 1e-6 * if index % 4 == 3 { eye_magnitude } else { 1.0 },
                "{case}"
            );
        }
        for (actual, signed_square) in collect_leaves(&matrix["exact"])
            .iter()
            .zip(collect_leaves(&case["signed_square"]))
        {
            let entry = &input::parse_value(actual.as_str().unwrap(), Shape::Number)
                .unwrap()
                .entries[0];
            assert_eq!(
                evaluate_constant(&format!("({entry}) * abs({entry})")),
                evaluate_constant(signed_square.as_str().unwrap()),
                "{case}"
            );
        }
    }
}

/// Generates valid cameras with entries up to `±max_magnitude`, in steps of `10^-decimal_places`.
fn generate_cameras(max_magnitude: i32, decimal_places: u32) -> impl Strategy<Value = [String; 3]> {
    let step_count = max_magnitude * 10i32.pow(decimal_places);
    let generate_vector = move || {
        [
            -step_count..=step_count,
            -step_count..=step_count,
            -step_count..=step_count,
        ]
        .prop_map(move |entries| entries.map(|n| format!("{n}e-{decimal_places}")).join(", "))
    };
    [generate_vector(), generate_vector(), generate_vector()].prop_filter("has a frame", |parts| {
        parse_camera(parts.each_ref().map(String::as_str)).is_ok()
    })
}

fn generate_any_camera() -> impl Strategy<Value = [String; 3]> {
    prop_oneof![
        generate_cameras(3, 0),
        generate_cameras(100, 0),
        generate_cameras(10, 1),
        generate_cameras(100, 3)
    ]
}

proptest! {
    #![proptest_config(build_proptest_config(200))]

    #[test]
    fn matches_nalgebra_look_at(parts in generate_any_camera()) {
        let environment = build_environment(parts.each_ref().map(String::as_str));
        let [eye, center, up] = ["eye", "center", "up"].map(|name| environment.lookup_value(name).to_vector3());
        let oracle = Matrix4::look_at_rh(&Point3::from(eye), &Point3::from(center), &up);
        prop_assert!((environment.lookup_value("M").to_padded_matrix() - oracle).amax() < 1e-9);
    }

    #[test]
    fn satisfies_matrix_identities_exactly(parts in generate_any_camera()) {
        let environment = build_environment(parts.each_ref().map(String::as_str));
        for difference in [
            "R * transpose(R) - identity(3)",
            "R4 * T - M",
            "M * C - identity(4)",
            "inverse(C) - M",
            "xyz(M * point(eye))",
            "xyz(M * point(center)) - (0, 0, -norm(a))",
            "det(R) - 1",
        ] {
            prop_assert!(evaluate_expression(&environment, difference).is_zero(), "{difference}");
        }
    }

    #[test]
    fn round_trips_exact_entries_through_parser(parts in generate_any_camera()) {
        let environment = build_environment(parts.each_ref().map(String::as_str));
        for name in ["w", "side", "u", "v", "t", "M", "C"] {
            let value = environment.lookup_value(name);
            prop_assert!(value.iter_entries().all(|entry| entry.to_exact_notation().is_some()));
            prop_assert!(input::parse_value(&value.to_input_text(), value.shape()).unwrap().value.minus(&value).is_zero());
        }
    }
}

#[test]
fn evaluates_tiny_huge_and_nearly_parallel_cameras() {
    let unscaled = build_environment(["3, 3, 2", "1, 1, 3", "2, 4, 0"]);
    for scale in ["1e-9", "1e9"] {
        let scaled = build_environment([
            &format!("{scale} * (3, 3, 2)"),
            &format!("{scale} * (1, 1, 3)"),
            &format!("{scale} * (2, 4, 0)"),
        ]);
        assert_eq!(scaled.lookup_value("R"), unscaled.lookup_value("R"));
        assert_eq!(
            scaled.lookup_value("t"),
            evaluate_expression(&unscaled, &format!("{scale} * t"))
        );
    }
    let nearly_parallel = build_environment(["1, 2, 3", "0, 0, 0", "1.000000001, 2, 3"]);
    let expected = Vector3::new(0.0, -3.0, 2.0).normalize();
    assert!((nearly_parallel.lookup_value("u").to_vector3() - expected).amax() < 1e-15);
}

#[test]
fn classifies_degenerate_cameras_and_suggests_valid_replacements() {
    let Err(DegenerateCamera::EyeAtCenter { center }) = parse_camera(["1 2 3", "1 2 3", "0 0 1"])
    else {
        panic!()
    };
    assert!(parse_camera(["1 2 3", &center, "0 0 1"]).is_ok());
    let Err(DegenerateCamera::ZeroUp { up }) = parse_camera(["0 5 0", "0 0 0", "0 0 0"]) else {
        panic!()
    };
    assert!(parse_camera(["0 5 0", "0 0 0", &up]).is_ok());
    let Err(DegenerateCamera::ParallelUp { up }) = parse_camera(["0.1 0.2 0.3", "0 0 0", "1 2 3"])
    else {
        panic!()
    };
    assert!(parse_camera(["0.1 0.2 0.3", "0 0 0", &up]).is_ok());
}

#[test]
fn formats_numbers_in_textbook_notation() {
    for (text, expected) in [
        ("normalize((2, 1, 3))", "(2, 1, 3)/√14"),
        ("(-4 * √5 / 15, √5 / 3, 1)", "(−4/(3√5), 5/(3√5), 1)"),
        ("(0, 0, -√149 / 2)", "(0, 0, −√149/2)"),
        ("(0.5, 1, 2)", "(0.5, 1, 2)"),
        ("(0, 0.6, 0.8)", "(0, 0.6, 0.8)"),
        ("-√20 / 15", "−2/(3√5)"),
        ("1 / (1 + √2)", "−1 + √2"),
        ("√(101 * 101 * 103) - 101 * √103", "0"),
        ("0.1 + 0.2", "0.3"),
        ("-0", "0"),
        ("2^0.3 * 2^0.7 - 2", "0"),
        ("1e-9 / 4", "2.5e-10"),
        ("√123456789 / 98765", "0.113"),
        ("-2^2", "−4"),
        ("2^-1^2", "0.5"),
        ("sin(radians(255))", "−√2/4 − √6/4"),
    ] {
        assert_eq!(
            evaluate_constant(text).unwrap().to_notation().to_string(),
            expected,
            "{text}"
        );
    }
}

#[test]
fn explains_expressions_at_size_limits() {
    let environment = build_environment(["3,3,4", "1,1,3", "0,1,0"]);
    for text in [
        format!("{}a{}", "normalize(".repeat(32), ")".repeat(32)),
        format!("u.x{}", "/3".repeat(198)),
        format!("u{}", "+v".repeat(199)),
    ] {
        let lines = environment
            .explain(
                &environment
                    .symbol_table()
                    .parse_expression(&text)
                    .unwrap()
                    .0,
                lookat_tutor::NumberStyle::Exact,
            )
            .unwrap();
        assert_eq!(
            lines.last().unwrap().result[0].to_string(),
            evaluate_expression(&environment, &text)
                .to_notation()
                .to_string()
        );
    }
}

#[test]
fn returns_evaluation_error_for_undefined_operations() {
    for (text, expected_error) in [
        ("1 / (√2 * √2 - 2)", EvalError::DivisionByZero),
        ("normalize((0, 0, 0))", EvalError::ZeroVector),
        ("(-8)^0.3", EvalError::NegativeRoot),
        ("inverse(0 * identity(4))", EvalError::Singular),
        ("acos(2)", EvalError::AngleDomain),
        ("row(identity(3), 0)", EvalError::IndexOutOfRange),
        ("2^65", EvalError::InvalidExponent),
        ("(9^64)^64", EvalError::Overflow),
    ] {
        assert_eq!(evaluate_constant(text), Err(expected_error), "{text}");
    }
}
