//! Measures step error detection on seeded simulated students, who round each step, make one error,
//! propagate it, and answer the step dialog. `cargo test --release slips -- --nocapture` prints the
//! rates.

use lookat_tutor::{
    Action, Block, Command, Course, Environment, Event, Progress, SeededRng, Settings, Tutor,
    VariantGenerator, load_lesson,
};
use nalgebra::{Matrix3, Matrix4, Vector3};

use crate::support::{
    CONVENTIONS, LookupByName, assert_rate, build_lesson_source, cycle_conventions,
    read_repository_file,
};

/// A simulated student and the labelled step values that they have computed.
struct SimulatedStudent {
    steps: Vec<(&'static str, Vec<f64>)>,
    decimal_places: i32,
    /// The label of the step that gets the error, and the RNG that chooses its entry and magnitude.
    injected_error: (&'static str, SeededRng),
}

impl SimulatedStudent {
    fn new(labels: &[&'static str], rng: &mut SeededRng) -> Self {
        let injected_error = (
            labels[rng.sample_index(labels.len())],
            SeededRng::new(rng.next_seed()),
        );
        Self {
            steps: Vec::new(),
            decimal_places: [2, 3][rng.sample_index(2)],
            injected_error,
        }
    }

    /// Rounds `entries`, injects the error if `label` is the chosen step, and stores and returns
    /// them.
    fn record_step(&mut self, label: &'static str, entries: &[f64]) -> Vec<f64> {
        let scale = 10f64.powi(self.decimal_places);
        let mut entries: Vec<_> = entries
            .iter()
            .map(|entry| (entry * scale).round() / scale)
            .collect();
        if let (true, rng) = (self.injected_error.0 == label, &mut self.injected_error.1) {
            let max_magnitude = entries
                .iter()
                .fold(0.0, |maximum: f64, entry| maximum.max(entry.abs()));
            let index = rng.sample_index(entries.len().min(12));
            let offsets = if max_magnitude <= 1.0 {
                [0.1, 0.2, 0.5]
            } else {
                [0.5, 1.0, 2.0]
            };
            match rng.sample_index(4) {
                3 if entries[index].abs() > 0.1 && !label.starts_with('|') => {
                    entries[index] *= -1.0;
                }
                choice => entries[index] += offsets[choice % 3] * [1.0, -1.0][rng.sample_index(2)],
            }
        }
        self.steps.push((label, entries.clone()));
        entries
    }

    fn record_vector(&mut self, label: &'static str, vector: Vector3<f64>) -> Vector3<f64> {
        Vector3::from_vec(self.record_step(label, vector.as_slice()))
    }

    fn record_number(&mut self, label: &'static str, number: f64) -> f64 {
        self.record_step(label, &[number])[0]
    }

    fn build_answer_action(&self, label: &str) -> Action {
        let (_, entries) = self
            .steps
            .iter()
            .find(|(step_label, _)| *step_label == label)
            .unwrap_or_else(|| panic!("{label}"));
        let decimal_places = usize::try_from(self.decimal_places).unwrap();
        Action::SubmitLine(
            entries
                .iter()
                .map(|entry| format!("{entry:.decimal_places$}"))
                .collect::<Vec<_>>()
                .join(", "),
        )
    }

    /// Submits the step `label` and, if it is graded incorrect, answers the step dialog. Returns
    /// the label of the step reported as the first error, if any, and the number of questions
    /// asked.
    fn run_step_dialog(&self, tutor: &mut Tutor, label: &str) -> Option<(Option<String>, usize)> {
        self.steps
            .iter()
            .flat_map(|(_, entries)| entries)
            .all(|entry| entry.abs() < 1e6)
            .then_some(())?;
        tutor.handle_action(&self.build_answer_action(label));
        let is_incorrect = |event: &Event| matches!(event, Event::Attempt(attempt) if !attempt.verdict.has_credit());
        tutor
            .take_events()
            .iter()
            .find(|event| is_incorrect(event))?;
        tutor.handle_action(&Action::Command(Command::Steps));
        for question_count in 0.. {
            let Some(Block::Paragraph(text)) = tutor.build_view().question.first().cloned() else {
                break;
            };
            let text = text.to_string();
            match text.strip_prefix("What did you get for ") {
                Some(question) => {
                    let (label, _) = question.split_once('?').unwrap();
                    tutor.handle_action(&self.build_answer_action(label));
                }
                None => {
                    return Some((
                        text.strip_prefix("The first slip is in ")
                            .map(|rest| rest.split([',', '.']).next().unwrap().into()),
                        question_count,
                    ));
                }
            }
        }
        None
    }
}

/// Checks `results`, each of which is (injected step, reported step, question count).
fn assert_errors_located(scenario: &str, mut results: Vec<(&str, Option<String>, usize)>) {
    for result in results
        .iter()
        .filter(|(injected, reported, _)| reported.as_deref() != Some(injected))
    {
        println!("{scenario}: not located: {result:?}");
    }
    let missed = results
        .iter()
        .map(|(injected, reported, _)| reported.as_deref() != Some(injected));
    assert_rate(&format!("{scenario}: step errors not located"), missed, 0.0);
    // Only one error is injected, so reporting any other step is a false positive.
    let false_reports: Vec<_> = results
        .iter()
        .filter(|(injected, reported, _)| {
            reported
                .as_ref()
                .is_some_and(|reported| reported != injected)
        })
        .collect();
    assert!(false_reports.is_empty(), "{scenario}: {false_reports:?}");
    results.sort_by_key(|(.., question_count)| *question_count);
    let (median, maximum) = (results[results.len() / 2].2, results[results.len() - 1].2);
    println!("{scenario}: median {median} questions, maximum {maximum}");
    assert!(median <= 3);
}

fn start_tutor(course: &Course, settings: Settings) -> Tutor {
    let mut tutor = Tutor::new(course.clone(), Progress::default(), settings);
    tutor.open_lesson(0, None).unwrap();
    tutor
}

#[rustfmt::skip]
fn  get_step_labels(convention: &str) -> [&'static str; 13] {
    match convention {
        "glm" => ["d", "|d|", "f", "f × up", "|f × up|", "s", "u", "R", "s · eye", "u · eye", "f · eye", "t", "M"],
        "shirley" => ["g", "|g|", "w", "t × w", "|t × w|", "u", "v", "R", "u · e", "v · e", "w · e", "d", "M"],
        "uvn" => ["VPN", "|VPN|", "n", "up × n", "|up × n|", "u", "v", "R", "u · eye", "v · eye", "n · eye", "t", "M"],
        "direct3d" => ["d", "|d|", "zaxis", "up × zaxis", "|up × zaxis|", "xaxis", "yaxis", "R", "xaxis · eye", "yaxis · eye", "zaxis · eye", "t", "M"],
        "left-handed" | "unity" => ["d", "|d|", "f", "up × f", "|up × f|", "s", "u", "R", "s · eye", "u · eye", "f · eye", "t", "M"],
        "opencv" => ["d", "|d|", "forward", "forward × up", "|forward × up|", "right", "down", "R", "right · eye", "down · eye", "forward · eye", "t", "M"],
        _ => ["a", "|a|", "w", "b × w", "|b × w|", "u", "v", "R", "u · eye", "v · eye", "w · eye", "t", "M"],
    }
}

/// Simulates computing a view matrix by hand in `convention_id`. Returns the student and the
/// settings for their camera, or `None` if `up` is within about 24° of the line of sight.
fn simulate_homework(
    convention_id: &'static str,
    rng: &mut SeededRng,
) -> Option<(SimulatedStudent, Settings)> {
    let labels = get_step_labels(convention_id);
    let get_sign = |negated_ids: &[&str]| {
        if negated_ids.contains(&convention_id) {
            -1.0
        } else {
            1.0
        }
    };
    let vectors @ [eye, center, up] = [(); 3].map(|()| rng.sample_vector(6).cast::<f64>());
    if (eye - center)
        .normalize()
        .cross(&up.normalize())
        .norm()
        .partial_cmp(&0.41)
        .is_none_or(std::cmp::Ordering::is_lt)
    {
        return None;
    }
    let mut student = SimulatedStudent::new(&labels, rng);
    // `a` and `w` have the OpenGL or Direct3D direction; they are recorded with the convention's
    // sign.
    let (a_sign, w_sign) = (
        get_sign(&["glm", "shirley", "unity"]),
        get_sign(&["glm", "unity"]),
    );
    let a = a_sign
        * student.record_vector(
            labels[0],
            a_sign * get_sign(&["direct3d", "left-handed", "opencv"]) * (eye - center),
        );
    let length = student.record_number(labels[1], a.norm());
    let w = w_sign * student.record_vector(labels[2], w_sign * a / length);
    let side = student.record_vector(
        labels[3],
        up.cross(&[w, a][rng.sample_index(2)]) * get_sign(&["opencv", "unity"]),
    );
    let length = student.record_number(labels[4], side.norm());
    let u = student.record_vector(labels[5], side / length);
    let v = student.record_vector(labels[6], w.cross(&u) * get_sign(&["unity"]));
    let (columns, has_row_vectors) = (
        Matrix3::from_columns(&[u, v, w]),
        convention_id == "direct3d",
    );
    let rotation = if has_row_vectors {
        Matrix3::from_column_slice(&student.record_step("R", columns.transpose().as_slice()))
    } else {
        Matrix3::from_row_slice(&student.record_step("R", columns.as_slice()))
    };
    let dot_products =
        [(8, u, 1.0), (9, v, 1.0), (10, w, w_sign)].map(|(step_index, axis, sign)| {
            sign * student.record_number(labels[step_index], sign * axis.dot(&eye))
        });
    let t = student.record_vector(labels[11], -Vector3::from(dot_products));
    let matrix = Matrix4::new_translation(&t) * rotation.to_homogeneous();
    student.record_step(
        "M",
        if has_row_vectors {
            matrix
        } else {
            matrix.transpose()
        }
        .as_slice(),
    );
    let texts = vectors.map(|vector| format!("{}, {}, {}", vector.x, vector.y, vector.z));
    let camera = ["eye", "center", "up"]
        .map(String::from)
        .into_iter()
        .zip(texts)
        .collect();
    Some((
        student,
        Settings {
            camera,
            convention: Some(convention_id.into()),
            ..Settings::default()
        },
    ))
}

#[test]
fn locates_step_error_in_matrix_with_either_cross_product_operand() {
    let mut conventions = cycle_conventions();
    let (mut rng, mut results) = (SeededRng::new(11), Vec::new());
    while results.len() < 2000 {
        let convention_id = &conventions.next().unwrap().id;
        let source = build_lesson_source(&format!(
            "camera.convention = '{convention_id}'\npage = {{ title = 'P', question = {{ id = 'm', ask = '?', answer = 'M' }} }}"
        ));
        let course = Course::new(
            vec![load_lesson("a.toml", &source, &CONVENTIONS)],
            &CONVENTIONS,
        );
        if let Some((student, settings)) = simulate_homework(convention_id, &mut rng) {
            let outcome = student.run_step_dialog(&mut start_tutor(&course, settings), "M");
            results.extend(outcome.map(|(reported, question_count)| {
                (student.injected_error.0, reported, question_count)
            }));
        }
    }
    assert_errors_located("the view matrix", results);
}

#[test]
fn locates_step_error_after_accepted_answers() {
    let course = Course::new(
        vec![Course::load_built_in(&CONVENTIONS).files.remove(1)],
        &CONVENTIONS,
    );
    let mut conventions = cycle_conventions();
    let (mut rng, mut results) = (SeededRng::new(13), Vec::new());
    while results.len() < 2000 {
        let convention_id = &conventions.next().unwrap().id;
        if let Some((student, settings)) = simulate_homework(convention_id, &mut rng) {
            let mut tutor = start_tutor(&course, settings);
            let outcome = [0, 2, 3, 5, 6, 7, 11, 12]
                .into_iter()
                .find_map(|step_index| {
                    let outcome = student
                        .run_step_dialog(&mut tutor, get_step_labels(convention_id)[step_index]);
                    tutor.handle_action(&Action::Command(Command::Skip));
                    outcome
                });
            results.extend(outcome.map(|(reported, question_count)| {
                (student.injected_error.0, reported, question_count)
            }));
        }
    }
    assert_errors_located("My homework", results);
}

#[test]
fn locates_step_error_in_reflection_lesson() {
    let course = Course::new(
        vec![load_lesson(
            "a.toml",
            &read_repository_file("lessons/examples/reflection.toml"),
            &CONVENTIONS,
        )],
        &CONVENTIONS,
    );
    let generator = VariantGenerator::new(course.iter_lessons().next().unwrap());
    let (mut rng, mut results) = (SeededRng::new(12), Vec::new());
    for seed in 0..1300 {
        let environment: Environment = generator.generate_variant(seed).unwrap().remove(0);
        let [d, normal] = ["d", "normal"].map(|name| environment.lookup_value(name).to_vector3());
        let mut student =
            SimulatedStudent::new(&["|normal|", "n", "along", "2·along·n", "r"], &mut rng);
        let length = student.record_number("|normal|", normal.norm());
        let n = student.record_vector("n", normal / length);
        let along = student.record_number("along", d.dot(&n));
        let doubled_projection = student.record_vector("2·along·n", 2.0 * along * n);
        student.record_vector("r", d - doubled_projection);
        let mut tutor = start_tutor(
            &course,
            Settings {
                seed,
                ..Settings::default()
            },
        );
        tutor.handle_action(&Action::Command(Command::Skip));
        tutor.handle_action(&Action::Command(Command::Skip));
        results.extend(
            student
                .run_step_dialog(&mut tutor, "r")
                .map(|(reported, asked)| (student.injected_error.0, reported, asked)),
        );
    }
    assert_errors_located("the reflection", results);
}
