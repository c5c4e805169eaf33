//! Eight more rounding methods. Unlike those in `students`, they were written with the grader.

use nalgebra::{Matrix3, Matrix4, Vector3};

use super::students::Line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoundingMethod {
    /// Rounds a tie to the even digit.
    HalfToEven,
    /// Carries one more decimal than it writes.
    GuardDigit,
    /// Keeps zero, one or two extra decimals, varying from line to line.
    MixedPrecision,
    /// Multiplies by the reciprocal of a length, rounded to two extra decimals.
    Reciprocal,
    /// Normalizes the second cross product too.
    NormalizeAgain,
    /// Normalizes up before the first cross product.
    UnitUp,
    /// Crosses up with the line of sight before it is normalized.
    IntegerCross,
    /// Truncates to `precision + 1` significant figures.
    TruncateFigures,
}

pub const ROUNDING_METHODS: [RoundingMethod; 8] = [
    RoundingMethod::HalfToEven,
    RoundingMethod::GuardDigit,
    RoundingMethod::MixedPrecision,
    RoundingMethod::Reciprocal,
    RoundingMethod::NormalizeAgain,
    RoundingMethod::UnitUp,
    RoundingMethod::IntegerCross,
    RoundingMethod::TruncateFigures,
];

pub struct Student {
    habit: RoundingMethod,
    precision: i32,
    /// Its base-3 digits are the extra decimals of successive lines, for `MixedPrecision`.
    pattern: u64,
    lines: Vec<Line>,
}

impl Student {
    pub fn new(habit: RoundingMethod, precision: u8, pattern: u64) -> Self {
        Self {
            habit,
            precision: precision.into(),
            pattern,
            lines: Vec::new(),
        }
    }

    fn count_decimals(&self, number: f64) -> i32 {
        match self.habit {
            RoundingMethod::TruncateFigures => {
                let exponent = (-9..9).rfind(|&power| number.abs() + 1e-12 >= 10f64.powi(power));
                self.precision - exponent.unwrap_or(0)
            }
            RoundingMethod::MixedPrecision => {
                self.precision + i32::try_from(self.pattern % 3).unwrap()
            }
            _ => self.precision,
        }
    }

    fn round_number(&self, number: f64, extra_decimals: i32) -> f64 {
        let scale = 10f64.powi(self.count_decimals(number) + extra_decimals);
        let scaled = (number * scale * 1e6).round() / 1e6;
        let units = match self.habit {
            RoundingMethod::HalfToEven => scaled.round_ties_even(),
            RoundingMethod::TruncateFigures => scaled.trunc(),
            _ => scaled.round(),
        };
        units / scale + 0.0
    }

    fn carry_number(&self, number: f64) -> f64 {
        self.round_number(number, (self.habit == RoundingMethod::GuardDigit).into())
    }

    fn format_number(&self, number: f64) -> String {
        let rounded = self.round_number(number, 0);
        let decimal_count = usize::try_from(self.count_decimals(rounded)).unwrap_or(0);
        format!("{rounded:.decimal_count$}")
    }

    /// Appends a line, and returns `entries` as later lines use them.
    fn write_line(&mut self, name: &'static str, entries: &[f64]) -> Vec<f64> {
        self.lines.push((
            name,
            entries
                .iter()
                .map(|entry| self.format_number(*entry))
                .collect(),
        ));
        let carried = entries
            .iter()
            .map(|entry| self.carry_number(*entry))
            .collect();
        self.pattern /= 3;
        carried
    }

    fn write_vector(&mut self, name: &'static str, vector: Vector3<f64>) -> Vector3<f64> {
        Vector3::from_vec(self.write_line(name, vector.as_slice()))
    }

    fn normalize(&self, vector: Vector3<f64>) -> Option<Vector3<f64>> {
        let length = Some(self.carry_number(vector.norm())).filter(|length| *length > 0.0)?;
        let reciprocal = self.round_number(length.recip(), 2);
        Some(
            vector
                * if self.habit == RoundingMethod::Reciprocal {
                    reciprocal
                } else {
                    length.recip()
                },
        )
    }

    pub fn solve_view_matrix(
        mut self,
        convention: &str,
        [eye, center, up]: [Vector3<f64>; 3],
    ) -> Option<Vec<Line>> {
        let (names, sight_sign, z_sign) = match convention {
            "opengl" => (["a", "w", "u", "v", "t"], 1.0, 1.0),
            "glm" => (["d", "f", "s", "u", "t"], -1.0, -1.0),
            "shirley" => (["g", "w", "u", "v", "d"], -1.0, 1.0),
            "uvn" => (["vpn", "n", "u", "v", "t"], 1.0, 1.0),
            _ => (["d", "zaxis", "xaxis", "yaxis", "t"], 1.0, 1.0),
        };
        let is_direct3d = convention == "direct3d";
        let difference = if is_direct3d {
            center - eye
        } else {
            eye - center
        };
        let a = sight_sign * self.write_vector(names[0], sight_sign * difference);
        let w = z_sign * self.write_vector(names[1], z_sign * self.normalize(a)?);
        let side = match self.habit {
            RoundingMethod::UnitUp => self
                .normalize(up)?
                .map(|entry| self.carry_number(entry))
                .cross(&w),
            RoundingMethod::IntegerCross => up.cross(&a),
            _ => up.cross(&w),
        };
        let side = self.write_vector("side", side);
        let u = self.write_vector(names[2], self.normalize(side)?);
        let v = match self.habit {
            RoundingMethod::NormalizeAgain => {
                self.normalize(w.cross(&u).map(|entry| self.carry_number(entry)))?
            }
            _ => w.cross(&u),
        };
        let v = self.write_vector(names[3], v);
        self.write_vector(
            names[4],
            -(Matrix3::from_columns(&[u, v, w]).transpose() * eye),
        );
        let written = |index: usize| &self.lines[self.lines.len() - index].1;
        let negate = |text: &String| {
            text.strip_prefix('-')
                .map_or_else(|| format!("-{text}"), String::from)
        };
        let matrix = Matrix4::from_fn(|row, column| match (row, column) {
            (3, _) => u8::from(column == 3).to_string(),
            (_, 3) => written(1)[row].clone(),
            (2, _) if z_sign < 0.0 => negate(&written(5)[column]),
            _ => written([3, 2, 5][row])[column].clone(),
        });
        let row_major = if is_direct3d {
            matrix
        } else {
            matrix.transpose()
        };
        self.lines.push(("M", row_major.as_slice().to_vec()));
        Some(self.lines)
    }

    pub fn solve_reflection(mut self, d: Vector3<f64>, normal: Vector3<f64>) -> Option<Vec<Line>> {
        let n = self.write_vector("n", self.normalize(normal)?);
        let along = self.write_line("along", &[d.dot(&n)])[0];
        self.write_vector("r", d - 2.0 * along * n);
        Some(self.lines)
    }

    pub fn solve_orbit(mut self, angle_degrees: f64) -> Option<Vec<Line>> {
        let (sine, cosine) = angle_degrees.to_radians().sin_cos();
        let spin = Matrix3::from_row_slice(&self.write_line(
            "spin",
            &[cosine, 0.0, sine, 0.0, 1.0, 0.0, -sine, 0.0, cosine],
        ));
        let eye = self.write_vector("new_eye", spin * Vector3::new(2.0, 1.0, 2.0));
        let up = self.write_vector("new_up", spin * Vector3::new(1.0, 2.0, 0.0));
        self.solve_view_matrix("opengl", [eye, -Vector3::y(), up])
    }
}
