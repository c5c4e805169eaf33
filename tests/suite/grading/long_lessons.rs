//! Tests the diagnosis of a chain of definitions, for which only a few hypotheses are verified.

use crate::support::{assert_contains, build_lesson_source, run_in_directory};

const CHAIN_LENGTH: u8 = 60;

/// Runs a lesson that asks for the last definition of the chain, and returns the output.
fn run_chain(input: &str) -> String {
    let definitions: Vec<_> = (1..=CHAIN_LENGTH)
        .map(|index| format!("x{index} = 'sqrt(x{0} + 7) * 3 + x{0} / 2'", index - 1))
        .collect();
    let body = format!(
        "[let]\nx0 = 2\n{}\n[[page]]\ntitle = 'P'\nquestion = {{ id = 'q', ask = '?', answer = 'x{CHAIN_LENGTH}' }}",
        definitions.join("\n")
    );
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.toml"), build_lesson_source(&body)).unwrap();
    run_in_directory(directory.path(), &["a.toml", "--plain"], input).stdout
}

/// Computes the chain at three decimal places. The step at `negated_index` subtracts its last term.
fn compute_chain(negated_index: Option<u8>) -> f64 {
    (1..=CHAIN_LENGTH).fold(2.0, |x: f64, index| {
        let is_negated = negated_index == Some(index);
        let value = (x + 7.0).sqrt() * 3.0 + if is_negated { -x } else { x } / 2.0;
        (value * 1000.0).round() / 1000.0
    })
}

#[test]
fn accepts_chain_rounded_at_every_step() {
    let output = run_chain(&format!("{:.3}\n", compute_chain(None)));
    assert_contains(&output, "✓ Correct");
}

#[test]
fn names_edited_step_of_chain() {
    for index in [56, 58] {
        let output = run_chain(&format!("{:.3}\n", compute_chain(Some(index))));
        assert_contains(&output, &format!("In x{index}, you computed"));
    }
}
