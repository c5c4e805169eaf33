//! Tests the functions that build matrices and compare numbers, and the help for other notations.

use crate::support::{CONVENTIONS, assert_contains};

fn evaluate_formula(formula: &str) -> Result<String, String> {
    let environment = CONVENTIONS.get_default().create_environment();
    let (expr, shape) = environment
        .symbol_table()
        .parse_expression(formula)
        .map_err(|error| error.to_string())?;
    let value = expr.evaluate(&environment).unwrap();
    assert_eq!(value.shape(), shape, "{formula}");
    Ok(value.to_input_text())
}

#[test]
fn evaluates_formula_like_its_expansion() {
    for (formula, expansion) in [
        ("scale(2, 3, -4)", "rows((2, 0, 0), (0, 3, 0), (0, 0, -4))"),
        ("scale(eye) * (1, 1, 1)", "eye"),
        ("scale(2)", "2 * identity(3)"),
        (
            "outer((1, 2, 3), (4, 5, 6))",
            "rows((4, 5, 6), (8, 10, 12), (12, 15, 18))",
        ),
        ("outer(u, u) + outer(v, v) + outer(w, w)", "identity(3)"),
        (
            "outer(point(eye), direction(up)) * (0, 2, 0, 0)",
            "2 * point(eye)",
        ),
        (
            "(min(3, √2, 2), max(-1, -2), max(1, 5, 5, 2))",
            "(√2, -1, 5)",
        ),
        ("M * point(1, 2, 3)", "M * point((1, 2, 3))"),
        ("translation(1, 2, 3) * direction(4, 5, 6)", "(4, 5, 6, 0)"),
        ("norm(1, 2, 2) * normalize(0, 0, 5)", "(0, 0, 3)"),
    ] {
        assert_eq!(
            evaluate_formula(formula).unwrap(),
            evaluate_formula(expansion).unwrap(),
            "{formula}"
        );
    }
}

#[test]
fn names_the_cause_of_each_invalid_call() {
    for (formula, expected) in [
        ("min(1)", "two or more numbers"),
        ("max(eye, up)", "two or more numbers"),
        ("outer(R, R)", "two vectors of one size"),
        ("outer(eye, point(eye))", "two vectors of one size"),
        ("scale(1, 2)", "one number, or a vector of three"),
        ("point(1, 2)", "one vector of three"),
    ] {
        assert_contains(&evaluate_formula(formula).unwrap_err(), expected);
    }
}

#[test]
fn suggests_transpose_for_its_other_notations() {
    for formula in ["K^T", "R^T", "M^t * M", "R.T", "R'", "Rᵀ", "(R * R)^T"] {
        assert_contains(
            &evaluate_formula(formula).unwrap_err(),
            "write transpose(…)",
        );
    }
    let without_camera = lookat_tutor::Expr::parse("identity(3)^T", &()).unwrap_err();
    assert_contains(&without_camera.to_string(), "write transpose(…)");
}
