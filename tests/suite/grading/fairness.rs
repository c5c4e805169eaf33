//! Measures grading error rates on seeded simulated students, whose arithmetic is implemented
//! independently of the symbol table.
//!
//! `cargo test --release fairness -- --nocapture` prints the rates. The simulation cycles through
//! the conventions, unless the environment variable `CONVENTION` selects one. Each limit must hold
//! in both cases, and is about 1.3 times the rate in `docs/measurements.md`.

use lookat_tutor::{
    Camera, Environment, Expr, Grade, GradingContext, Scope, SeededRng, TolerancePolicy, Value,
    Verdict, input,
};
use nalgebra::{Matrix3, Matrix4, Vector3};

use crate::support::{CONVENTIONS, LookupByName, assert_rate, cycle_conventions};

const QUANTITIES: [&str; 5] = ["w", "u", "v", "t", "M"];

struct CameraInstance {
    vectors: [Vector3<f64>; 3],
    environment: Environment,
}

/// Generates `count` cameras with integer entries in `-6..=6` and `up` at least 24° from the line
/// of sight.
fn generate_instances(count: usize, seed: u64) -> impl Iterator<Item = CameraInstance> {
    let mut rng = SeededRng::new(seed);
    let samples = std::iter::repeat_with(move || {
        [
            rng.sample_vector(6),
            rng.sample_vector(6),
            rng.sample_vector(6),
        ]
    });
    let valid_instances =
        samples
            .zip(cycle_conventions())
            .filter_map(|(integer_vectors, convention)| {
                let vectors @ [eye, center, up] =
                    integer_vectors.map(nalgebra::Matrix::cast::<f64>);
                let camera = Camera::new(integer_vectors.map(Value::from_integer_vector)).ok()?;
                ((eye - center).angle(&up).sin() >= 24f64.to_radians().sin()).then(|| {
                    CameraInstance {
                        vectors,
                        environment: convention.create_environment().with_camera(&camera),
                    }
                })
            });
    valid_instances.take(count)
}

impl CameraInstance {
    /// Computes the entries of each of [`QUANTITIES`] under `mistakes`, rounding every step and
    /// length to `decimal_places`. Returns `None` if the frame is degenerate.
    #[rustfmt::skip]
    fn  compute_by_hand(&self, decimal_places: i32, mistakes: &[&str]) -> Option<[Vec<f64>; 5]> {
        let [eye, center, up] = self.vectors;
        let round = |x: f64| (x * 10f64.powi(decimal_places)).round() / 10f64.powi(decimal_places);
        let normalize = |p: Vector3<f64>| if p.norm() < 1e-9 { p * f64::NAN } else { p / round(p.norm()) };
        let a = select_step_value(mistakes, eye - center, &[
            ("w-reversed", center - eye),
            ("center-ignored", eye),
            ("center-as-direction", -center),
            ("eye-plus-center", eye + center),
        ]);
                let convention = &CONVENTIONS.get_active(self.environment.symbol_table()).id;
        let get_sign = |negated_ids: &[&str]| if negated_ids.contains(&convention.as_str()) { -1.0 } else { 1.0 };
        let a = a * get_sign(&["direct3d", "left-handed", "opencv"]);
        let b = select_step_value(mistakes, up, &[("eye-as-up", eye)]);
        let w = select_step_value(mistakes, normalize(a), &[("w-not-normalized", a), ("w-over-squared-length", a / a.dot(&a))]).map(round);
        let cross = b.cross(&w) * get_sign(&["opencv", "unity"]);
        let side = select_step_value(mistakes, cross, &[
            ("cross-swapped", -cross),
            ("cross-middle-sign", Vector3::new(cross.x, -cross.y, cross.z)),
        ]).map(round);
        let u = select_step_value(mistakes, normalize(side), &[("u-not-normalized", side), ("up-normalized-instead", side / round(b.norm()))]).map(round);
        let second_cross = w.cross(&u) * get_sign(&["unity"]);
        let v = select_step_value(mistakes, second_cross, &[("v-swapped", -second_cross), ("v-is-up", normalize(b) * get_sign(&["opencv"]))]).map(round);
        let columns = Matrix3::from_columns(&[u, v, w]);
        let rows = select_step_value(mistakes, columns.transpose(), &[
            ("columns-times-translation", columns),
            ("forward-row", Matrix3::from_columns(&[u, v, -w]).transpose()),
            ("rows-reordered", Matrix3::from_columns(&[w, u, v]).transpose()),
        ]);
        let dot_products = rows * eye;
        let t = select_step_value(mistakes, -dot_products, &[
            ("translation-sign", dot_products),
            ("translation-two-signs", Vector3::new(dot_products.x, dot_products.y, -dot_products.z)),
            ("translation-unrotated", -eye),
            ("translation-is-eye", eye),
            ("translation-from-center", -rows * center),
            ("translation-missing", Vector3::zeros()),
        ]).map(round);
        let build_affine = |linear: Matrix3<f64>, translation| Matrix4::new_translation(&translation) * linear.to_homogeneous();
        let mut m = select_step_value(mistakes, build_affine(rows, t), &[("not-inverted", build_affine(columns, eye)), ("axes-in-columns", build_affine(columns, t))]);
        m[(3, 3)] = select_step_value(mistakes, 1.0, &[("corner-zero", 0.0)]);
        let row_major = select_step_value(mistakes, m.transpose(), &[("transposed", m)]);
                let row_major = if convention == "direct3d" { row_major.transpose() } else { row_major };
        let w = w * get_sign(&["glm", "unity"]);
        let has_frame = b.cross(&a).norm() > 0.0 && m.iter().all(|entry| entry.is_finite());
        has_frame.then(|| [w.as_slice(), u.as_slice(), v.as_slice(), t.as_slice(), row_major.as_slice()].map(Vec::from))
    }

    fn grade_entries(
        &self,
        name: &str,
        entries: &[f64],
        decimal_places: i32,
        tolerance_policy: TolerancePolicy,
    ) -> Grade {
        let digit_count = usize::try_from(decimal_places).unwrap();
        let formatted: Vec<_> = entries
            .iter()
            .map(|entry| format!("{entry:.digit_count$}"))
            .collect();
        let symbol = CONVENTIONS
            .get_default()
            .create_environment()
            .lookup_symbol(name);
        let (answer, expected) = (
            Expr::from_symbol(symbol),
            self.environment.get_value(symbol).unwrap(),
        );
        let actual = input::parse_answer(&formatted.join(", "), &expected).unwrap();
        GradingContext::new(
            &CONVENTIONS,
            &self.environment,
            &answer,
            &expected,
            CONVENTIONS
                .get_active(self.environment.symbol_table())
                .mistakes
                .iter(),
            tolerance_policy,
        )
        .grade_answer(&actual)
    }
}

/// Returns the value of the first of `alternatives` whose id is in `mistakes`, or else `correct`.
fn select_step_value<T: Copy>(mistakes: &[&str], correct: T, alternatives: &[(&str, T)]) -> T {
    alternatives
        .iter()
        .find(|(id, _)| mistakes.contains(id))
        .map_or(correct, |(_, value)| *value)
}

fn compute_max_difference(left: &[f64], right: &[f64]) -> f64 {
    left.iter()
        .zip(right)
        .map(|(p, q)| (p - q).abs())
        .fold(0.0, f64::max)
}

#[test]
fn accepts_correct_hand_rounded_work() {
    let rejections = generate_instances(1500, 1).flat_map(|instance| {
        [2, 3].map(|decimal_places| {
            let quantities = instance.compute_by_hand(decimal_places, &[]).unwrap();
            [0, 1, 2, 3, 4].map(|index| {
                instance
                    .grade_entries(
                        QUANTITIES[index],
                        &quantities[index],
                        decimal_places,
                        TolerancePolicy::Hand,
                    )
                    .verdict
                    != Verdict::Correct
            })
        })
    });
    assert_rate("correct hand work rejected", rejections.flatten(), 0.021);
}

#[test]
fn rejects_arithmetic_errors_without_assigning_cause() {
    let mut rng = SeededRng::new(7);
    let mut grades = Vec::new();
    for instance in generate_instances(1500, 2) {
        let decimal_places = [2, 3][rng.sample_index(2)];
        for (name, mut entries) in QUANTITIES
            .into_iter()
            .zip(instance.compute_by_hand(decimal_places, &[]).unwrap())
        {
            let index = rng.sample_index(entries.len().min(12));
            let offset = 0.05 + 0.0005 * f64::from(u8::try_from(rng.sample_index(101)).unwrap());
            entries[index] += [offset, -offset][rng.sample_index(2)]
                * if name == "t" || index % 4 == 3 {
                    10.0
                } else {
                    1.0
                };
            grades.push(instance.grade_entries(
                name,
                &entries,
                decimal_places,
                TolerancePolicy::Hand,
            ));
        }
    }
    assert_rate(
        "arithmetic errors accepted",
        grades.iter().map(|grade| grade.verdict == Verdict::Correct),
        0.0,
    );
    assert_rate(
        "arithmetic errors assigned a cause",
        grades.iter().map(Grade::is_explained),
        0.92,
    );
}

#[test]
fn identifies_known_mistake_in_hand_rounded_work() {
    let mut missed = Vec::new();
    for (instance, decimal_places) in generate_instances(120, 3).zip([2, 3].into_iter().cycle()) {
        let expected = instance.compute_by_hand(12, &[]).unwrap();
        for id in CONVENTIONS
            .get_default()
            .mistakes
            .iter()
            .map(|mistake| mistake.id.as_str())
        {
            let Some((exact, rounded)) = instance
                .compute_by_hand(12, &[id])
                .zip(instance.compute_by_hand(decimal_places, &[id]))
            else {
                continue;
            };
            for index in (0..5).filter(|&index| {
                compute_max_difference(&exact[index], &expected[index])
                    >= if index < 3 { 0.1 } else { 0.5 }
            }) {
                let causes = instance
                    .grade_entries(
                        QUANTITIES[index],
                        &rounded[index],
                        decimal_places,
                        TolerancePolicy::Hand,
                    )
                    .collect_mistake_ids();
                missed.push(!causes.contains(&vec![id.into()]));
            }
        }
    }
    assert_rate("single mistakes not identified", missed, 0.05);
}

#[test]
fn identifies_mistake_pair_or_equivalent_at_six_decimals() {
    let (mistakes, mut rng, mut missed) = (
        &CONVENTIONS.get_default().mistakes,
        SeededRng::new(8),
        Vec::new(),
    );
    for instance in generate_instances(2000, 4) {
        let [first, second] = [(); 2].map(|()| &mistakes[rng.sample_index(mistakes.len())]);
        let ids = [first.id.as_str(), second.id.as_str()];
        let Some([.., matrix]) = instance
            .compute_by_hand(12, &ids)
            .filter(|_| ids[0] != ids[1] && first.can_combine_with(second))
        else {
            continue;
        };
        let grade = instance.grade_entries("M", &matrix, 6, TolerancePolicy::Program);
        let reproduces_matrix = |ids: &[&str]| {
            instance
                .compute_by_hand(12, ids)
                .is_some_and(|quantities| compute_max_difference(&quantities[4], &matrix) < 1e-5)
        };
        let is_identified = |causes: &Vec<String>| match causes.as_slice() {
            [single] => reproduces_matrix(&[single]),
            pair => pair.iter().all(|id| ids.contains(&id.as_str())),
        };
        missed.push(
            !(grade.collect_mistake_ids().iter().any(is_identified)
                || grade.verdict == Verdict::Correct && reproduces_matrix(&[])),
        );
    }
    assert_rate("mistake pairs not identified", missed, 0.0);
}

#[test]
fn accepts_single_precision_output_at_any_scale() {
    let rejections = generate_instances(1200, 5)
        .zip([0.001f32, 1.1, 977.3].into_iter().cycle())
        .map(|(instance, scale)| {
            let texts = instance.vectors.map(|vector| {
                vector
                    .cast::<f32>()
                    .map(|entry| format!("{:.4}", entry * scale))
            });
            let [eye, center, up] = texts
                .each_ref()
                .map(|vector| vector.map(|entry| entry.parse::<f32>().unwrap()));
            let matrix = Matrix4::look_at_rh(&eye.into(), &center.into(), &up)
                .transpose()
                .cast::<f64>();
            let environment = crate::support::build_environment(
                texts
                    .map(|vector| vector.as_slice().join(" "))
                    .each_ref()
                    .map(String::as_str),
            );
            CameraInstance {
                environment,
                ..instance
            }
            .grade_entries("M", matrix.as_slice(), 9, TolerancePolicy::Program)
            .verdict
                != Verdict::Correct
        });
    assert_rate("single-precision programs rejected", rejections, 0.0);
}
