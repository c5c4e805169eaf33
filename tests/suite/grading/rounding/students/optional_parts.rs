//! Checks the optional parts of My homework against nalgebra, and grades simulated students on them.
//!
//! The students work in the default convention. Rounding is symmetric in sign, so their lines are
//! then converted to each convention by negating and transposing.

use std::array::from_fn;
use std::rc::Rc;
use std::sync::Arc;

use lookat_tutor::{
    Camera, Convention, Environment, Expr, GradingContext, Lesson, QuestionInstance, Scalar, Scope,
    SearchDepth, SeededRng, SymbolId, TolerancePolicy, Value, Verdict, input, load_lesson,
};
use nalgebra::{Isometry3, Matrix3, Rotation3, Unit, Vector3};

use super::super::{assert_correct_work_rates, sample_camera};
use super::{Line, ROUNDING_METHODS, RoundingMethod, SLIP_KINDS, Student, Vector, inject_slip};
use crate::support::{CONVENTIONS, LookupByName, assert_rate, read_repository_file};

struct Problem {
    camera: [Vector3<i32>; 3],
    p: Vector3<i32>,
    q: Vector3<i32>,
    degrees: i32,
}

/// The two ways in which a student may reach each answer.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Route {
    /// Multiplies by M, and applies Rodrigues' formula to each vector.
    Direct,
    /// Subtracts the eye before rotating, and writes out the matrix of the orbit.
    Alternative,
}

fn load_homework() -> Arc<Lesson> {
    let source = read_repository_file("lessons/01b-solve.toml");
    load_lesson("solve", &source, &CONVENTIONS).lesson.unwrap()
}

impl Problem {
    fn sample(rng: &mut SeededRng, limit: i32) -> Self {
        Self {
            camera: sample_camera(rng, limit),
            p: rng.sample_vector(limit),
            q: rng.sample_vector(limit),
            degrees: rng.sample_vector(180).x,
        }
    }

    fn build_environment(&self, lesson: &Lesson, convention: &Convention) -> Environment {
        let camera = Camera::new(self.camera.map(Value::from_integer_vector)).unwrap();
        let environment = Environment::new(lesson.symbol_table.convert_to(convention), 0);
        let inputs = [
            ("p", Value::from_integer_vector(self.p)),
            ("q", Value::from_integer_vector(self.q)),
            ("angle", Value::from_scalar(Scalar::from_i32(self.degrees))),
        ];
        let bindings = inputs.map(|(name, value)| (environment.lookup_symbol(name), value.into()));
        environment.with_camera(&camera).with_bindings(bindings)
    }

    /// Returns gluLookAt's transform, from nalgebra.
    fn compute_view(&self) -> Isometry3<f64> {
        let [eye, center, up] = self.camera.map(Vector3::cast::<f64>);
        Isometry3::look_at_rh(&eye.into(), &center.into(), &up)
    }

    /// Returns the sign of each axis of camera space in `environment`, relative to gluLookAt's.
    fn compute_signs(&self, environment: &Environment) -> Vector3<f64> {
        let roles = environment.symbol_table().roles.unwrap();
        let matrix = roles.to_column_convention(environment.lookup_value("M").to_padded_matrix());
        let relative = matrix * self.compute_view().inverse().to_homogeneous();
        relative.diagonal().xyz().map(f64::signum)
    }
}

#[test]
fn agrees_with_nalgebra_in_every_convention() {
    let (lesson, mut rng) = (load_homework(), SeededRng::new(40));
    for convention in CONVENTIONS.iter().flat_map(|convention| [convention; 20]) {
        let problem = Problem::sample(&mut rng, 50);
        let environment = problem.build_environment(&lesson, convention);
        let (view, signs) = (problem.compute_view(), problem.compute_signs(&environment));
        let [eye, center, up] = problem.camera.map(Vector3::cast::<f64>);
        let [left, upward] = [up, (eye - center).cross(&up)].map(|axis| {
            let angle = f64::from(problem.degrees).to_radians();
            Rotation3::from_axis_angle(&Unit::new_normalize(axis), angle)
        });
        let p_cam = view.transform_point(&problem.p.cast().into()).coords;
        let q = problem.q.cast().component_mul(&signs);
        for (name, expected) in [
            ("p_cam", p_cam.component_mul(&signs)),
            ("q_world", view.inverse_transform_point(&q.into()).coords),
            ("eye_left", center + left * (eye - center)),
            ("eye_up", center + upward * (eye - center)),
            ("up_new", upward * up),
        ] {
            let definition = &environment.symbol_table()[environment.lookup_symbol(name)];
            for formula in [
                &definition.formula,
                definition.alternative.as_ref().unwrap(),
            ] {
                let actual = formula.evaluate(&environment).unwrap().to_vector3();
                let error = (actual - expected).amax();
                assert!(error < 1e-9, "{name} in {}: {error}", convention.id);
            }
        }
    }
}

impl Student {
    /// Appends `C`, `p_cam` and `q_world`. The last line so far must be `M`.
    fn write_points(&mut self, problem: &Problem, signs: Vector3<f64>, route: Route) {
        let written = self.lines.last().unwrap().1.clone();
        let exact = problem.compute_view().to_homogeneous();
        let get_entry = |row: usize, column: usize| match self.habit {
            RoundingMethod::CarryFullPrecision => exact[(row, column)],
            _ => written[4 * row + column].parse().unwrap(),
        };
        let (eye, p) = (problem.camera[0], problem.p);
        let p_cam: Vector = from_fn(|row| {
            let axis = from_fn(|column| get_entry(row, column));
            match route {
                Route::Direct => self.dot(axis, p.cast().into()) + get_entry(row, 3),
                Route::Alternative => self.dot(axis, (p - eye).cast().into()),
            }
        });
        let q = problem.q.cast().component_mul(&signs);
        let q_world: Vector = from_fn(|column| {
            self.dot(from_fn(|row| get_entry(row, column)), q.into()) + f64::from(eye[column])
        });
        let pose = (0..16).map(|index| match (index / 4, index % 4) {
            (3, _) => written[index].clone(),
            (row, 3) => eye[row].to_string(),
            (row, column) => written[4 * column + row].clone(),
        });
        self.lines.push(("C", pose.collect()));
        self.write_line("p_cam", p_cam);
        self.write_line("q_world", q_world);
    }

    /// Rotates `vector` about `direction`, or returns `None` if its length rounds to zero.
    fn rotate_vector(
        &self,
        vector: Vector3<f64>,
        direction: Vector3<f64>,
        degrees: i32,
        route: Route,
    ) -> Option<Vector3<f64>> {
        let carry = |value| self.carry_value(value);
        let axis = self.normalize(direction.into())?.map(carry);
        let angle = f64::from(degrees).to_radians();
        let [sine, cosine] = [angle.sin(), angle.cos()].map(carry);
        if route == Route::Alternative {
            let axis = Vector3::from(axis);
            let matrix = cosine * Matrix3::identity()
                + sine * axis.cross_matrix()
                + (1.0 - cosine) * axis * axis.transpose();
            let rows = matrix.map(carry).transpose();
            return Some(Vector3::from_fn(|row, _| {
                self.dot(rows.column(row).into_owned().into(), vector.into())
            }));
        }
        let across = self.cross(axis, vector.into()).map(carry);
        // The last term is omitted if the axis is perpendicular to `vector`.
        let along = if direction.dot(&vector) == 0.0 {
            0.0
        } else {
            carry((1.0 - cosine) * carry(self.dot(axis, vector.into())))
        };
        Some(Vector3::from_fn(|index, _| {
            self.multiply(cosine, vector[index])
                + self.multiply(sine, across[index])
                + self.multiply(along, axis[index])
        }))
    }

    fn write_orbits(&mut self, problem: &Problem, route: Route) -> Option<()> {
        let [eye, center, up] = problem.camera.map(Vector3::cast::<f64>);
        let (offset, side) = (eye - center, (eye - center).cross(&up));
        for (name, origin, vector, direction) in [
            ("eye_left", center, offset, up),
            ("eye_up", center, offset, side),
            ("up_new", Vector3::zeros(), up, side),
        ] {
            let rotated = self.rotate_vector(vector, direction, problem.degrees, route)?;
            self.write_line::<3>(name, (origin + rotated).into());
        }
        Some(())
    }
}

/// Converts `line` from the convention of `default` to that of `environment`.
fn convert_line(
    (name, entries): &Line,
    [default, environment]: [&Environment; 2],
    signs: Vector3<f64>,
) -> (SymbolId, Line) {
    let symbol = default.lookup_symbol(name);
    let is_transposed =
        entries.len() == 16 && environment.symbol_table().roles.unwrap().has_row_vectors;
    let [default_value, value] = [default, environment]
        .map(|environment| environment.get_value(symbol).unwrap().to_vector3());
    let convert_entry = |index: usize| {
        let index = if is_transposed {
            index % 4 * 4 + index / 4
        } else {
            index
        };
        let sign = match *name {
            "t" | "p_cam" => signs[index],
            "M" => signs.push(1.0)[index / 4],
            "C" => signs.push(1.0)[index % 4],
            "a" | "w" | "side" | "u" | "v" => default_value.dot(&value),
            _ => 1.0,
        };
        let text = &entries[index];
        match text.strip_prefix('-') {
            _ if sign >= 0.0 || text.trim_matches(['0', '.']).is_empty() => text.clone(),
            Some(magnitude) => magnitude.into(),
            None => format!("-{text}"),
        }
    };
    (
        symbol,
        (name, (0..entries.len()).map(convert_entry).collect()),
    )
}

/// Grades `answer` as the lesson's question for `symbol` does, after the `accepted` lines.
fn grade_answer(
    lesson: &Lesson,
    environment: &Rc<Environment>,
    (symbol, answer): (SymbolId, &Line),
    accepted: &[(SymbolId, Line)],
    search_depth: SearchDepth,
) -> Verdict {
    let parse_line = |symbol, line: &Line| {
        input::parse_answer(&line.1.join(", "), &environment.get_value(symbol).unwrap()).unwrap()
    };
    let page = &lesson.pages[1];
    let instance = QuestionInstance::new(lesson, page, &page.questions[0], environment.clone(), 0);
    let accepted: Vec<_> = accepted
        .iter()
        .map(|(symbol, line)| (*symbol, parse_line(*symbol, line).value))
        .collect();
    let (formula, expected) = (
        Expr::from_symbol(symbol),
        environment.get_value(symbol).unwrap(),
    );
    let (mistakes, policy) = (&*instance.mistakes, TolerancePolicy::Hand);
    GradingContext::new(
        &CONVENTIONS,
        environment,
        &formula,
        &expected,
        mistakes,
        policy,
    )
    .with_accepted_answers(accepted.iter().map(|(symbol, value)| (*symbol, value)))
    .with_search_depth(search_depth)
    .grade_answer(&parse_line(symbol, answer))
    .verdict
}

fn assert_rates(limit: i32) {
    let scale = std::env::var("SIMULATION_SCALE").map_or(1, |text| text.parse().unwrap());
    let (lesson, mut rng) = (load_homework(), SeededRng::new(41));
    let mut outcomes = ["alone", "after accepted lines"].map(|mode| (mode, Vec::new(), Vec::new()));
    for habit in ROUNDING_METHODS.into_iter().cycle().take(216 * scale) {
        let problem = Problem::sample(&mut rng, limit);
        let convention = &CONVENTIONS[rng.sample_index(CONVENTIONS.conventions.len())];
        let default = problem.build_environment(&lesson, CONVENTIONS.get_default());
        let environment = Rc::new(problem.build_environment(&lesson, convention));
        let signs = problem.compute_signs(&environment);
        let route = [Route::Direct, Route::Alternative][rng.sample_index(2)];
        let mut student = Student::new(habit, u8::try_from(2 + rng.sample_index(5)).unwrap());
        let camera = problem.camera.map(|vector| vector.cast::<f64>().into());
        student.write_view("opengl", camera, true).unwrap();
        let required_count = student.lines.len();
        student.write_points(&problem, signs, route);
        student.write_orbits(&problem, route).unwrap();
        let convert = |line| convert_line(line, [&default, &environment], signs);
        let lines: Vec<_> = student.lines.iter().map(convert).collect();
        for (index, (symbol, line)) in lines.iter().enumerate().skip(required_count) {
            let mut slipped = line.clone();
            let kind = SLIP_KINDS[rng.sample_index(SLIP_KINDS.len())];
            let mut random = || u32::try_from(rng.sample_index(1 << 20)).unwrap();
            let slip = inject_slip(&mut slipped, kind, &mut random).filter(|slip| slip.size >= 10);
            for (accepted, (mode, honest, slips)) in
                [&[], &lines[..index]].into_iter().zip(&mut outcomes)
            {
                let grade = |answer, depth| {
                    grade_answer(&lesson, &environment, (*symbol, answer), accepted, depth)
                };
                let verdict = grade(line, SearchDepth::Full);
                // The search for a cause does not decide whether an answer is correct.
                let is_slip_accepted =
                    slip.map(|_| grade(&slipped, SearchDepth::Shallow) == Verdict::Correct);
                if std::env::var_os("SHOW_FAILURES").is_some()
                    && (verdict != Verdict::Correct || is_slip_accepted == Some(true))
                {
                    let Problem {
                        camera, degrees, ..
                    } = &problem;
                    println!(
                        "{verdict:?} {is_slip_accepted:?} {mode}: {habit:?} {route:?} {line:?} {slipped:?} {camera:?} {degrees}°"
                    );
                }
                honest.push(verdict);
                slips.extend(is_slip_accepted);
            }
        }
    }
    for (mode, honest, slips) in outcomes {
        let label = format!("optional parts, eye up to {limit}, {mode}");
        assert_correct_work_rates(&label, &honest);
        assert_rate(&format!("{label}: slips called correct"), slips, 0.5);
    }
}

#[test]
fn separates_rounding_from_slips_on_small_cameras() {
    assert_rates(6);
}

#[test]
fn separates_rounding_from_slips_on_medium_cameras() {
    assert_rates(50);
}

#[test]
fn separates_rounding_from_slips_on_large_cameras() {
    assert_rates(1000);
}
