//! Measures how well the rounding replay separates rounding from slips, on simulated students.
//!
//! `cargo test --test suite rounding:: -- --nocapture` prints the rates. `SIMULATION_SCALE`
//! multiplies the number of students, and `SHOW_FAILURES` prints each misgraded line.

mod more_students;
mod students;

use lookat_tutor::input::{self, ParsedValue};
use lookat_tutor::{
    Binding, Camera, Environment, Expr, Grade, GradingContext, MatrixOrder, OutputDiagnosis, Scope,
    SeededRng, TolerancePolicy, Value, Verdict, load_lesson,
};
use nalgebra::Vector3;

use crate::support::{CONVENTIONS, LookupByName, assert_rate, read_repository_file};
use students::{Line, SLIP_KINDS, inject_slip};

const ROUNDING_METHOD_COUNT: usize =
    students::ROUNDING_METHODS.len() + more_students::ROUNDING_METHODS.len();

/// One student's correctly computed lines.
struct Working {
    environment: Environment,
    lines: Vec<Line>,
    description: String,
}

#[derive(Clone, Copy, Debug)]
enum Problem {
    /// The camera's entries are at most this large.
    ViewMatrix(i32),
    Reflection,
    Orbit,
}

/// One camera in four is steep: it looks down at 2° to 15° from its up vector.
fn sample_camera(rng: &mut SeededRng, limit: i32) -> [Vector3<i32>; 3] {
    let is_steep = rng.sample_index(4) == 0;
    loop {
        let [eye, center, up] = [limit, limit, 6].map(|limit| rng.sample_vector(limit));
        let up = if is_steep || rng.sample_index(2) == 0 {
            Vector3::y()
        } else {
            up
        };
        let sine = (eye - center).cast::<f64>().angle(&up.cast()).sin();
        if if is_steep { 0.035..0.26 } else { 0.26..1.1 }.contains(&sine) {
            return [eye, center, up];
        }
    }
}

fn load_example(name: &str) -> Environment {
    let source = read_repository_file(&format!("lessons/examples/{name}.toml"));
    let lesson = load_lesson(name, &source, &CONVENTIONS).lesson.unwrap();
    lookat_tutor::VariantGenerator::new(&lesson)
        .generate_variant(0)
        .unwrap()
        .remove(0)
}

fn generate_workings(problem: Problem, count: usize, seed: u64) -> impl Iterator<Item = Working> {
    let scale = std::env::var("SIMULATION_SCALE").map_or(1, |text| text.parse().unwrap());
    let (mut rng, [reflection, orbit]) = (
        SeededRng::new(seed),
        ["reflection", "orbit"].map(load_example),
    );
    (0..count * scale).filter_map(move |index| {
        let precision = u8::try_from(2 + rng.sample_index(5)).unwrap();
        let blind_habit = students::ROUNDING_METHODS
            .get(index % ROUNDING_METHOD_COUNT)
            .copied();
        let habit = more_students::ROUNDING_METHODS[index % more_students::ROUNDING_METHODS.len()];
        let student = more_students::Student::new(habit, precision, rng.next_seed());
        let bind_vector = |environment: &Environment, name, vector| {
            (
                environment.lookup_symbol(name),
                Binding::from(Value::from_integer_vector(vector)),
            )
        };
        let (environment, lines, inputs) = match problem {
            Problem::ViewMatrix(limit) => {
                let convention =
                    students::CONVENTIONS[rng.sample_index(students::CONVENTIONS.len())];
                let vectors = sample_camera(&mut rng, limit);
                let camera = Camera::new(vectors.map(Value::from_integer_vector)).ok()?;
                let floats = vectors.map(Vector3::cast::<f64>);
                let [eye, center, up] = floats.map(Into::into);
                let lines = match blind_habit {
                    Some(habit) => {
                        students::solve_view_matrix(habit, precision, convention, eye, center, up)
                    }
                    None => student.solve_view_matrix(convention, floats),
                };
                let environment = CONVENTIONS
                    .find_convention(convention)?
                    .create_environment()
                    .with_camera(&camera);
                (environment, lines, format!("{convention} {vectors:?}"))
            }
            Problem::Reflection => {
                let limit = [6, 50, 1000][rng.sample_index(3)];
                let [d, normal] = [limit, 6].map(|limit| rng.sample_vector(limit));
                let lines = match blind_habit {
                    Some(habit) => students::solve_reflection(
                        habit,
                        precision,
                        d.cast::<f64>().into(),
                        normal.cast::<f64>().into(),
                    ),
                    None => student.solve_reflection(d.cast(), normal.cast()),
                };
                let bindings = [
                    bind_vector(&reflection, "d", d),
                    bind_vector(&reflection, "normal", normal),
                ];
                (
                    reflection.with_bindings(bindings),
                    lines,
                    format!("{d:?} {normal:?}"),
                )
            }
            Problem::Orbit => {
                let angle = rng.sample_vector(180).x;
                let lines = match blind_habit {
                    Some(habit) => students::solve_orbit(habit, precision, angle.into()),
                    None => student.solve_orbit(angle.into()),
                };
                let value = Value::from_scalar(lookat_tutor::Scalar::from_i32(angle));
                (
                    orbit.with_bindings([(orbit.lookup_symbol("angle"), value.into())]),
                    lines,
                    format!("{angle}°"),
                )
            }
        };
        let habit = blind_habit.map_or_else(|| format!("{habit:?}"), |habit| format!("{habit:?}"));
        Some(Working {
            environment,
            lines: lines?,
            description: format!("{habit} {precision} {inputs}"),
        })
    })
}

impl Working {
    fn parse_line(&self, (name, entries): &Line) -> ParsedValue {
        input::parse_answer(&entries.join(", "), &self.environment.lookup_value(name)).unwrap()
    }

    /// Grades `line` after the first `accepted_count` correct lines.
    fn grade_line(&self, line: &Line, accepted_count: usize) -> Grade {
        let symbol = self.environment.lookup_symbol(line.0);
        let accepted: Vec<_> = self.lines[..accepted_count]
            .iter()
            .map(|line| {
                (
                    self.environment.lookup_symbol(line.0),
                    self.parse_line(line),
                )
            })
            .collect();
        let mistakes = &*CONVENTIONS
            .get_active(self.environment.symbol_table())
            .mistakes;
        let (answer, expected) = (
            Expr::from_symbol(symbol),
            self.environment.get_value(symbol).unwrap(),
        );
        GradingContext::new(
            &CONVENTIONS,
            &self.environment,
            &answer,
            &expected,
            mistakes,
            TolerancePolicy::Hand,
        )
        .with_accepted_answers(
            accepted
                .iter()
                .map(|(symbol, parsed)| (*symbol, &parsed.value)),
        )
        .grade_answer(&self.parse_line(line))
    }

    fn report_failure(&self, line: &Line, accepted_count: usize, verdict: Verdict) {
        if std::env::var_os("SHOW_FAILURES").is_some() {
            let expected = self.environment.lookup_value(line.0).to_float();
            let expected: Vec<_> = expected
                .iter_entries()
                .map(|entry| format!("{:.5}", entry.0))
                .collect();
            println!(
                "{verdict:?} {} after {accepted_count}: {} = {} for {}",
                self.description,
                line.0,
                line.1.join(" "),
                expected.join(" ")
            );
        }
    }
}

fn assert_correct_work_rates(label: &str, verdicts: &[Verdict]) {
    let is_wrong = |verdict: &Verdict| matches!(verdict, Verdict::Incorrect | Verdict::Diagnosed);
    assert_rate(
        &format!("{label}: honest work called wrong"),
        verdicts.iter().map(is_wrong),
        0.1,
    );
    assert_rate(
        &format!("{label}: honest work asked for working"),
        verdicts
            .iter()
            .map(|verdict| *verdict == Verdict::Imprecise),
        2.0,
    );
}

fn assert_rates(problem: Problem, student_count: usize) {
    let mut rng = SeededRng::new(31);
    let mut outcomes = [
        ("alone", Vec::new(), Vec::new()),
        ("after accepted lines", Vec::new(), Vec::new()),
    ];
    for working in generate_workings(problem, student_count, 30) {
        for (index, line) in working.lines.iter().enumerate() {
            let mut slipped = line.clone();
            let kind = SLIP_KINDS[rng.sample_index(SLIP_KINDS.len())];
            let slip = inject_slip(&mut slipped, kind, &mut || {
                u32::try_from(rng.sample_index(1 << 20)).unwrap()
            });
            for (accepted_count, (_, honest, accepted_slips)) in
                [0, index].into_iter().zip(&mut outcomes)
            {
                let verdict = working.grade_line(line, accepted_count).verdict;
                honest.push(verdict);
                if verdict != Verdict::Correct {
                    working.report_failure(line, accepted_count, verdict);
                }
                if slip.is_some_and(|slip| slip.size >= 10) {
                    let is_accepted =
                        working.grade_line(&slipped, accepted_count).verdict == Verdict::Correct;
                    accepted_slips.push(is_accepted);
                    if is_accepted {
                        working.report_failure(&slipped, accepted_count, Verdict::Correct);
                    }
                }
            }
        }
    }
    for (mode, honest, accepted_slips) in outcomes {
        assert_correct_work_rates(&format!("{problem:?}, {mode}"), &honest);
        assert_rate(
            &format!("{problem:?}, {mode}: slips called correct"),
            accepted_slips,
            0.5,
        );
    }
}

#[test]
fn separates_rounding_from_slips_on_small_cameras() {
    assert_rates(Problem::ViewMatrix(6), 320);
}

#[test]
fn separates_rounding_from_slips_on_medium_cameras() {
    assert_rates(Problem::ViewMatrix(50), 320);
}

#[test]
fn separates_rounding_from_slips_on_large_cameras() {
    assert_rates(Problem::ViewMatrix(1000), 320);
}

#[test]
fn separates_rounding_from_slips_in_reflection_lesson() {
    assert_rates(Problem::Reflection, 800);
}

#[test]
fn separates_rounding_from_slips_in_orbit_lesson() {
    assert_rates(Problem::Orbit, 208);
}

#[test]
fn accepts_every_line_of_correct_working() {
    let workings = [6, 50, 1000]
        .into_iter()
        .flat_map(|limit| generate_workings(Problem::ViewMatrix(limit), 352, 32));
    let diagnose = |working: Working| {
        let text = Vec::from_iter(
            working
                .lines
                .iter()
                .map(|(name, entries)| format!("{name} = {}", entries.join(" "))),
        )
        .join("\n");
        let matrix = working.environment.lookup_symbol("M");
        let diagnosis = OutputDiagnosis::new(
            &text,
            &CONVENTIONS,
            &working.environment,
            matrix,
            TolerancePolicy::Hand,
            MatrixOrder::RowMajor,
        )
        .unwrap();
        let verdict = match diagnosis.step_error {
            Some(step_error) if !step_error.may_be_rounding => Verdict::Incorrect,
            _ => diagnosis.grade.verdict,
        };
        if verdict != Verdict::Correct {
            working.report_failure(&working.lines[6], 6, verdict);
        }
        verdict
    };
    assert_correct_work_rates("whole working", &Vec::from_iter(workings.map(diagnose)));
}

/// Every entry of one line is negated, which several mistakes in earlier lines would also do.
#[test]
fn offers_no_cause_that_accepted_lines_exclude() {
    let mut has_excluded_cause = Vec::new();
    for working in generate_workings(Problem::ViewMatrix(6), 256, 33) {
        let environment = working.environment.to_float();
        for (index, (name, entries)) in working.lines.iter().enumerate().take(6).skip(1) {
            let negate = |text: &String| {
                text.strip_prefix('-')
                    .map_or_else(|| format!("-{text}"), String::from)
            };
            let grade = working.grade_line(&(*name, entries.iter().map(negate).collect()), index);
            has_excluded_cause.push(
                std::iter::once(&grade.hypothesis)
                    .chain(&grade.alternatives)
                    .any(|cause| {
                        working.lines[..index].iter().any(|(name, _)| {
                            let direction = |environment: &Environment<_>| {
                                let value: Value<lookat_tutor::Float> = environment
                                    .get_value(working.environment.lookup_symbol(name))
                                    .unwrap();
                                value.to_vector3().normalize()
                            };
                            (direction(&environment.with_formulas(&cause.bindings))
                                - direction(&environment))
                            .amax()
                                > 1e-6
                        })
                    }),
            );
        }
    }
    assert_rate(
        "causes that an accepted line excludes",
        has_excluded_cause,
        0.0,
    );
}
