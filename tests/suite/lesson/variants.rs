//! Tests the constraints and determinism of seeded cameras and `pick` values.

use std::collections::HashSet;

use lookat_tutor::{
    Effect, Environment, Expr, Float, VariantGenerator, find_undetectable_mistakes,
};

use crate::support::{CONVENTIONS, LookupByName, assert_contains, load_test_lesson};

const ANSWER_NAMES: [&str; 5] = ["w", "u", "v", "t", "M"];

fn generate_variants(camera: &str, seed_count: u64) -> Vec<Environment> {
    let questions = ANSWER_NAMES
        .map(|name| format!("[[page.question]]\nid = '{name}'\nask = '?'\nanswer = '{name}'\n"));
    let lesson = load_test_lesson(&format!(
        "camera = {camera}\n[[page]]\ntitle = 'P'\n{}",
        questions.concat()
    ));
    let generator = VariantGenerator::new(&lesson);
    (0..seed_count)
        .map(|seed| generator.generate_variant(seed).unwrap().remove(0))
        .collect()
}

fn format_values(environment: &Environment, names: &[&str]) -> String {
    names
        .iter()
        .map(|name| environment.lookup_value(name).to_input_text())
        .collect()
}

fn count_distinct_cameras(variants: &[Environment]) -> usize {
    variants
        .iter()
        .map(|environment| format_values(environment, &["eye", "center", "up"]))
        .collect::<HashSet<_>>()
        .len()
}

/// Returns the ids of the mistakes that leave one of `answer_names` unchanged in `environment`,
/// excluding those that do so on every camera.
fn collect_hidden_mistake_ids(
    environment: &Environment,
    answer_names: &[&str],
) -> HashSet<&'static str> {
    let find_hidden_mistakes = |name: &&str| {
        find_undetectable_mistakes(
            environment,
            &Expr::from_symbol(environment.lookup_symbol(name)),
            &CONVENTIONS.get_default().mistakes,
            &CONVENTIONS.test_camera,
        )
    };
    answer_names
        .iter()
        .flat_map(find_hidden_mistakes)
        .map(|mistake| mistake.id.as_str())
        .collect()
}

#[test]
fn aligns_axes_cameras_with_coordinate_axes() {
    for environment in generate_variants("{ random = 'axes' }", 1000) {
        assert!(
            environment
                .lookup_value("R")
                .iter_entries()
                .all(|entry| ["0", "1", "-1"].contains(&entry.to_input_text().as_str()))
        );
    }
}

#[test]
fn gives_fractions_cameras_small_denominators_and_no_hidden_mistakes() {
    let variants = generate_variants("{ random = 'fractions' }", 1000);
    for environment in &variants {
        let rotation = environment.lookup_value("R").to_padded_matrix();
        let has_small_denominator = |entry: &f64| {
            (1..=9).any(|denominator| {
                (entry * f64::from(denominator) - (entry * f64::from(denominator)).round()).abs()
                    < 1e-9
            })
        };
        assert!(rotation.iter().all(has_small_denominator), "{rotation}");
        assert_eq!(
            collect_hidden_mistake_ids(environment, &ANSWER_NAMES),
            HashSet::new()
        );
    }
    println!(
        "distinct fractions cameras: {}",
        count_distinct_cameras(&variants)
    );
    assert_eq!(count_distinct_cameras(&variants), 1000);
}

#[test]
fn gives_roots_cameras_small_radicands_and_frequent_y_up() {
    let variants = generate_variants("{ random = 'roots' }", 1000);
    let has_y_up = |environment: &&Environment| format_values(environment, &["up"]) == "(0, 1, 0)";
    for environment in &variants {
        let text = format_values(environment, &["R"]);
        let parse_radicand = |suffix: &str| {
            suffix
                .split(|c: char| !c.is_ascii_digit())
                .next()
                .unwrap()
                .parse::<u32>()
                .unwrap()
        };
        assert!(
            text.split('√')
                .skip(1)
                .map(parse_radicand)
                .max()
                .is_some_and(|largest| largest <= 30),
            "{text}"
        );
        let expected_hidden = if has_y_up(&environment) {
            HashSet::from(["cross-middle-sign"])
        } else {
            HashSet::new()
        };
        assert_eq!(
            collect_hidden_mistake_ids(environment, &ANSWER_NAMES),
            expected_hidden,
            "{}",
            format_values(environment, &["eye", "center", "up"])
        );
    }
    let y_up_count = variants.iter().filter(has_y_up).count();
    println!(
        "distinct roots cameras: {}, with up (0, 1, 0): {y_up_count}",
        count_distinct_cameras(&variants)
    );
    assert!(count_distinct_cameras(&variants) >= 992 && (300..500).contains(&y_up_count));
}

#[test]
fn keeps_fixed_vectors_and_hides_only_unavoidable_mistakes() {
    for environment in generate_variants(
        "{ random = 'roots', center = [0, 0, 0], up = [1, 2, 0] }",
        50,
    ) {
        assert_eq!(
            format_values(&environment, &["center", "up"]),
            "(0, 0, 0)(1, 2, 0)"
        );
        let unavoidable_ids = ["center-ignored", "eye-plus-center", "translation-two-signs"].into();
        assert_eq!(
            collect_hidden_mistake_ids(&environment, &["M"]),
            unavoidable_ids
        );
    }
}

#[test]
fn satisfies_requirements_and_distinguishes_wrong_answers() {
    let lesson = load_test_lesson(
        "require = ['n > 7', 'eye.y > 2']\ncamera.random = 'fractions'\nlet.n = 'pick(1, 9)'\n[[page]]\ntitle = 'P'
        [[page.question]]\nid = 'q'\nask = '?'\nanswer = 'eye.x'\nwrong = { answer = 'center.x', say = 'No.' }",
    );
    let calculation = lesson.pages[0].questions[0].as_calculation().unwrap();
    for seed in 0..200 {
        let environment = &VariantGenerator::new(&lesson)
            .generate_variant(seed)
            .unwrap()[0];
        assert!(
            lesson
                .requirements
                .iter()
                .all(|condition| environment.evaluate_condition(&condition.expr).unwrap())
        );
        assert!(
            Effect::from_mistake(
                &calculation.wrong_answers[0],
                environment,
                &calculation.answer
            ) > Effect::Unchanged
        );
    }
}

#[test]
fn avoids_picks_that_make_wrong_answer_correct() {
    let lesson = load_test_lesson(
        "let.k = 'pick(2, 3)'\n[[page]]\ntitle = 'P'\nquestion = { id = 'q', ask = '?', answer = 'k * k', wrong = { answer = '2 * k', say = 'No.' } }",
    );
    for seed in 0..50 {
        let environment: &Environment = &VariantGenerator::new(&lesson)
            .generate_variant(seed)
            .unwrap()[0];
        assert_eq!(
            environment
                .symbol_table()
                .parse_expression("k")
                .unwrap()
                .0
                .evaluate(environment)
                .unwrap()
                .to_input_text(),
            "3"
        );
    }
}

#[test]
fn reports_unsatisfiable_requirement() {
    let lesson = load_test_lesson(
        "require = ['eye.y > 0', 'norm(a) > 99']\ncamera.random = 'roots'\npage = { title = 'P' }",
    );
    let diagnostic = VariantGenerator::new(&lesson)
        .generate_variant::<Float>(0)
        .err()
        .unwrap();
    assert_contains(
        &diagnostic.message.to_string(),
        "no variant satisfies `norm(a) > 99`;",
    );
}

/// Instructors distribute seeds, so the variant for a given seed must never change.
#[test]
fn generates_stable_variant_for_each_seed() {
    let lines = ["axes", "fractions", "roots"].map(|level| {
        let variants = generate_variants(&format!("{{ random = '{level}' }}"), 2);
        variants
            .iter()
            .map(|environment| format_values(environment, &["eye", "center", "up"]))
            .collect::<Vec<_>>()
            .join(" ")
    });
    let pick_lesson = load_test_lesson(
        "let.p = '(pick(1, 1000), pick(1, 1000), pick(-5, 5))'\npage = { title = 'P' }",
    );
    let environment: Environment = VariantGenerator::new(&pick_lesson)
        .generate_variant(7)
        .unwrap()
        .remove(0);
    let picked = environment
        .symbol_table()
        .parse_expression("p")
        .unwrap()
        .0
        .evaluate(&environment)
        .unwrap()
        .to_input_text();
    insta::assert_snapshot!("seeded_variants", format!("{}\n{picked}", lines.join("\n")));
}
