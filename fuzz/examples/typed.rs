//! Any typed value that parses also parses from its stored text, and to the same value. The
//! statements of any text have ordered line ranges within that text.

#![no_main]

use lookat_tutor::{Shape, input};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let line_count = text.split(['\n', '\r']).count();
    for statement in input::parse_statements(text) {
        let (first, last) = statement.lines.into_inner();
        assert!(
            1 <= first && first <= last && last <= line_count,
            "{text:?}"
        );
    }
    for shape in [Shape::Number, Shape::Vector3, Shape::Matrix4] {
        let Ok(parsed) = input::parse_value(text, shape) else {
            continue;
        };
        let stored_text = parsed.value.to_input_text();
        let restored = input::parse_value(&stored_text, shape)
            .unwrap_or_else(|error| panic!("{text:?} is stored as {stored_text:?}: {error}"));
        let (expected, actual) = (
            parsed.value.to_padded_matrix(),
            restored.value.to_padded_matrix(),
        );
        assert!(
            (expected - actual).amax() <= 1e-9 * expected.amax(),
            "{text:?}"
        );
    }
});
