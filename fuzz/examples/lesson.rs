//! Loading any text as a lesson never panics, and neither does opening a lesson that loads.

#![no_main]

use std::sync::{Arc, LazyLock};

use lookat_tutor::{
    ConventionRegistry, Course, Progress, Settings, Tutor, load_conventions, load_lesson,
};

static CONVENTIONS: LazyLock<Arc<ConventionRegistry>> = LazyLock::new(load_conventions);

libfuzzer_sys::fuzz_target!(|text: &str| {
    let loaded = load_lesson("fuzz.toml", text, &CONVENTIONS);
    loaded.render_diagnostics();
    if loaded.lesson.is_some() {
        let course = Course::new(vec![loaded], &CONVENTIONS);
        let mut tutor = Tutor::new(course, Progress::default(), Settings::default());
        tutor.open_lesson(0, None).ok();
        tutor.build_view();
    }
});
