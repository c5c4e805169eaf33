//! Grading any text as program output or as written steps never panics, in any convention.

#![no_main]

use std::sync::{Arc, LazyLock};

use lookat_tutor::{
    ConventionRegistry, MatrixOrder, OutputDiagnosis, TolerancePolicy, load_conventions,
};

static CONVENTIONS: LazyLock<Arc<ConventionRegistry>> = LazyLock::new(load_conventions);

libfuzzer_sys::fuzz_target!(|text: &str| {
    let convention = &CONVENTIONS[text.len() / 2 % CONVENTIONS.conventions.len()];
    let policy = [TolerancePolicy::Hand, TolerancePolicy::Program][text.len() % 2];
    OutputDiagnosis::new(
        text,
        &CONVENTIONS,
        &convention.create_environment(),
        convention.roles.matrix,
        policy,
        MatrixOrder::RowMajor,
    )
    .ok();
});
