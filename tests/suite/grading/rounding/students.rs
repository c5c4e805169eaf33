//! Simulates students who round correctly while computing by hand, and injects transcription slips.

mod optional_parts;

use std::array::from_fn;

pub type Vector = [f64; 3];

/// A rounding strategy. Its `precision`, from 2 to 6, is a decimal count unless stated otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoundingMethod {
    /// Rounds every line and length, and computes from the rounded values.
    RoundEveryLine,
    /// Computes at full precision, and rounds only the written text.
    CarryFullPrecision,
    /// `RoundEveryLine` with `precision + 1` significant figures.
    SignificantFigures,
    /// `RoundEveryLine` with truncation toward zero.
    Truncate,
    /// `RoundEveryLine` that also rounds each product and square before adding.
    RoundEachProduct,
    /// Rounds lengths to `precision` decimals, and lines to `precision + 1`.
    CoarseLength,
    /// Keeps `w`, `side` and `u` (or `n`, or `spin`) exact, written with 12 decimals, and
    /// computes the later lines from their values rounded to `precision` decimals.
    ExactThenDecimal,
    /// Takes cross and dot products of unnormalized vectors, then divides by a rounded length.
    NormalizeLast,
}

pub const ROUNDING_METHODS: [RoundingMethod; 8] = [
    RoundingMethod::RoundEveryLine,
    RoundingMethod::CarryFullPrecision,
    RoundingMethod::SignificantFigures,
    RoundingMethod::Truncate,
    RoundingMethod::RoundEachProduct,
    RoundingMethod::CoarseLength,
    RoundingMethod::ExactThenDecimal,
    RoundingMethod::NormalizeLast,
];

pub const CONVENTIONS: [&str; 5] = ["opengl", "glm", "shirley", "uvn", "direct3d"];

/// A symbol's name and its entries as decimal text. Matrices are in row-major order.
pub type Line = (&'static str, Vec<String>);

/// Magnitudes below this are floating-point error.
const EPSILON: f64 = 1e-12;

struct Student {
    habit: RoundingMethod,
    precision: u8,
    lines: Vec<Line>,
}

impl Student {
    fn new(habit: RoundingMethod, precision: u8) -> Self {
        assert!(
            (2..=6).contains(&precision),
            "precision must be in 2..=6, got {precision}"
        );
        Self {
            habit,
            precision,
            lines: Vec::new(),
        }
    }

    /// Returns the decimal count for `value`: negative if it is rounded to tens or coarser.
    fn count_decimals(&self, value: f64) -> i32 {
        let precision = i32::from(self.precision);
        match self.habit {
            RoundingMethod::CoarseLength => precision + 1,
            RoundingMethod::SignificantFigures if value.abs() >= EPSILON => {
                let exponent =
                    (-12..=12).rfind(|&power| value.abs() * (1.0 + EPSILON) >= 10_f64.powi(power));
                precision - exponent.unwrap_or(0)
            }
            _ => precision,
        }
    }

    /// Rounds half away from zero, or truncates. The 1e-7 bias resolves exact decimal ties.
    fn round_to(&self, value: f64, decimal_count: i32) -> f64 {
        let scale = 10_f64.powi(decimal_count);
        let offset = if self.habit == RoundingMethod::Truncate {
            0.0
        } else {
            0.5
        };
        let magnitude = (value.abs() * scale + offset + 1e-7).floor() / scale;
        if magnitude < EPSILON {
            0.0
        } else {
            magnitude.copysign(value)
        }
    }

    fn round_value(&self, value: f64) -> f64 {
        self.round_to(value, self.count_decimals(value))
    }

    /// Returns `value` as later lines use it.
    fn carry_value(&self, value: f64) -> f64 {
        if self.habit == RoundingMethod::CarryFullPrecision {
            value
        } else {
            self.round_value(value)
        }
    }

    fn format_value(&self, value: f64) -> String {
        let rounded = self.round_value(value);
        let decimal_count = usize::try_from(self.count_decimals(rounded)).unwrap_or(0);
        format!("{rounded:.decimal_count$}")
    }

    /// Appends a rounded line, and returns `values` as later lines use them.
    fn write_line<const N: usize>(&mut self, name: &'static str, values: [f64; N]) -> [f64; N] {
        self.lines
            .push((name, values.map(|value| self.format_value(value)).to_vec()));
        values.map(|value| self.carry_value(value))
    }

    /// Appends a line with 12 decimals, and returns `values` as later lines use them.
    fn write_exact_line<const N: usize>(
        &mut self,
        name: &'static str,
        values: [f64; N],
    ) -> [f64; N] {
        let format_exact =
            |value: f64| format!("{:.12}", if value.abs() < EPSILON { 0.0 } else { value });
        self.lines.push((name, values.map(format_exact).to_vec()));
        values.map(|value| self.carry_value(value))
    }

    fn multiply(&self, left: f64, right: f64) -> f64 {
        if self.habit == RoundingMethod::RoundEachProduct {
            self.round_value(left * right)
        } else {
            left * right
        }
    }

    fn dot(&self, left: Vector, right: Vector) -> f64 {
        (0..3)
            .map(|index| self.multiply(left[index], right[index]))
            .sum()
    }

    fn cross(&self, left: Vector, right: Vector) -> Vector {
        from_fn(|index| {
            let (next, last) = ((index + 1) % 3, (index + 2) % 3);
            self.multiply(left[next], right[last]) - self.multiply(left[last], right[next])
        })
    }

    /// Returns the length of `vector` as the student divides by it, or `None` if that is zero.
    fn compute_length(&self, vector: Vector) -> Option<f64> {
        let exact = self.dot(vector, vector).sqrt();
        let length = match self.habit {
            RoundingMethod::CoarseLength => self.round_to(exact, i32::from(self.precision)),
            _ => self.carry_value(exact),
        };
        (length >= EPSILON).then_some(length)
    }

    fn normalize(&self, vector: Vector) -> Option<Vector> {
        Some(divide_vector(vector, self.compute_length(vector)?))
    }

    /// Appends the seven lines of the view matrix. `is_exact` is false for a rounded camera.
    fn write_view(
        &mut self,
        convention: &str,
        [eye, center, up]: [Vector; 3],
        is_exact: bool,
    ) -> Option<()> {
        let [sight_name, z_name, x_name, y_name, translation_name] = match convention {
            "opengl" => ["a", "w", "u", "v", "t"],
            "glm" => ["d", "f", "s", "u", "t"],
            "shirley" => ["g", "w", "u", "v", "d"],
            "uvn" => ["vpn", "n", "u", "v", "t"],
            "direct3d" => ["d", "zaxis", "xaxis", "yaxis", "t"],
            _ => panic!("convention must be one of {CONVENTIONS:?}, got {convention:?}"),
        };
        let is_glm = convention == "glm";
        // GLM has the operands of both cross products in the opposite order.
        let cross = |student: &Self, left, right| {
            if is_glm {
                student.cross(right, left)
            } else {
                student.cross(left, right)
            }
        };
        let (head, tail) = if matches!(convention, "opengl" | "uvn") {
            (eye, center)
        } else {
            (center, eye)
        };
        let sight = self.write_line(sight_name, from_fn(|index| head[index] - tail[index]));
        let raw_z = if convention == "shirley" {
            negate_vector(sight)
        } else {
            sight
        };
        let raw_x = cross(self, up, raw_z);

        let (z_axis, x_axis) = if self.habit == RoundingMethod::ExactThenDecimal && is_exact {
            let exact = Self::new(RoundingMethod::CarryFullPrecision, self.precision);
            let z_axis = self.write_exact_line(z_name, exact.normalize(raw_z)?);
            self.write_exact_line("side", divide_vector(raw_x, exact.compute_length(raw_z)?));
            (
                z_axis,
                self.write_exact_line(x_name, exact.normalize(raw_x)?),
            )
        } else if self.habit == RoundingMethod::NormalizeLast {
            let z_axis = self.write_line(z_name, self.normalize(raw_z)?);
            self.write_line("side", divide_vector(raw_x, self.compute_length(raw_z)?));
            (z_axis, self.write_line(x_name, self.normalize(raw_x)?))
        } else {
            let z_axis = self.write_line(z_name, self.normalize(raw_z)?);
            let side = self.write_line("side", cross(self, up, z_axis));
            (z_axis, self.write_line(x_name, self.normalize(side)?))
        };

        let orient_row = |axis| if is_glm { negate_vector(axis) } else { axis };
        let (y_axis, translation) = if self.habit == RoundingMethod::NormalizeLast {
            let raw_y = cross(self, raw_z, raw_x);
            let [x, y, z] = [raw_x, raw_y, orient_row(raw_z)]
                .map(|row| Some(-self.dot(row, eye) / self.compute_length(row)?));
            (
                self.write_line(y_name, self.normalize(raw_y)?),
                [x?, y?, z?],
            )
        } else {
            let y_axis = self.write_line(y_name, cross(self, z_axis, x_axis));
            (
                y_axis,
                [x_axis, y_axis, orient_row(z_axis)].map(|row| -self.dot(row, eye)),
            )
        };
        let translation = self.write_line(translation_name, translation);

        let rows = [x_axis, y_axis, orient_row(z_axis)];
        let entries = (0..16).map(|index| {
            let position = if convention == "direct3d" {
                (index % 4, index / 4)
            } else {
                (index / 4, index % 4)
            };
            match position {
                (3, 3) => "1".to_owned(),
                (3, _) => "0".to_owned(),
                (row, 3) => self.format_value(translation[row]),
                (row, column) => self.format_value(rows[row][column]),
            }
        });
        self.lines.push(("M", entries.collect()));
        Some(())
    }
}

fn divide_vector(vector: Vector, divisor: f64) -> Vector {
    vector.map(|entry| entry / divisor)
}

fn negate_vector(vector: Vector) -> Vector {
    vector.map(|entry| -entry)
}

/// Returns `a`, `w`, `side`, `u`, `v`, `t` and `M` under their names in `convention`, or `None`
/// if a length rounds to zero.
///
/// # Panics
/// If `precision` is outside `2..=6`, or `convention` is not in [`CONVENTIONS`].
#[must_use]
pub fn solve_view_matrix(
    habit: RoundingMethod,
    precision: u8,
    convention: &str,
    eye: Vector,
    center: Vector,
    up: Vector,
) -> Option<Vec<Line>> {
    let mut student = Student::new(habit, precision);
    student.write_view(convention, [eye, center, up], true)?;
    Some(student.lines)
}

/// Returns `n`, `along` and `r` of the reflection lesson, whose `d` is `direction`, or `None` if
/// the length of `normal` rounds to zero.
///
/// # Panics
/// If `precision` is outside `2..=6`.
#[must_use]
pub fn solve_reflection(
    habit: RoundingMethod,
    precision: u8,
    direction: Vector,
    normal: Vector,
) -> Option<Vec<Line>> {
    let mut student = Student::new(habit, precision);
    let unit_normal = if habit == RoundingMethod::ExactThenDecimal {
        student.write_exact_line(
            "n",
            Student::new(RoundingMethod::CarryFullPrecision, precision).normalize(normal)?,
        )
    } else {
        student.write_line("n", student.normalize(normal)?)
    };
    let offset = if habit == RoundingMethod::NormalizeLast {
        let product = student.dot(direction, normal);
        student.write_line("along", [product / student.compute_length(normal)?]);
        normal.map(|entry| 2.0 * product * entry / student.dot(normal, normal))
    } else {
        let [along] = student.write_line("along", [student.dot(direction, unit_normal)]);
        unit_normal.map(|entry| student.multiply(2.0 * along, entry))
    };
    student.write_line::<3>("r", from_fn(|index| direction[index] - offset[index]));
    Some(student.lines)
}

/// Returns `spin`, `new_eye`, `new_up` and the seven `opengl` lines of the orbit lesson, or `None`
/// if a length rounds to zero. The lesson asks only for the last line, `M`.
///
/// # Panics
/// If `precision` is outside `2..=6`.
#[must_use]
pub fn solve_orbit(habit: RoundingMethod, precision: u8, angle_degrees: f64) -> Option<Vec<Line>> {
    let mut student = Student::new(habit, precision);
    let (sine, cosine) = angle_degrees.to_radians().sin_cos();
    let spin = [cosine, 0.0, sine, 0.0, 1.0, 0.0, -sine, 0.0, cosine];
    let spin = if habit == RoundingMethod::ExactThenDecimal {
        student.write_exact_line("spin", spin)
    } else {
        student.write_line("spin", spin)
    };
    let [eye, up] =
        [("new_eye", [2.0, 1.0, 2.0]), ("new_up", [1.0, 2.0, 0.0])].map(|(name, start)| {
            let rotated =
                from_fn(|row| student.dot(from_fn(|column| spin[3 * row + column]), start));
            student.write_line(name, rotated)
        });
    student.write_view("opengl", [eye, [0.0, -1.0, 0.0], up], false)?;
    Some(student.lines)
}

/// A transcription error in one entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlipKind {
    /// Two unequal adjacent digits, on the same side of the decimal point, are exchanged.
    SwapDigits,
    /// One digit is replaced by another.
    ReplaceDigit,
    /// A minus sign is omitted.
    DropSign,
}

pub const SLIP_KINDS: [SlipKind; 3] = [
    SlipKind::SwapDigits,
    SlipKind::ReplaceDigit,
    SlipKind::DropSign,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slip {
    pub entry_index: usize,
    /// The absolute change, in units of the entry's last written decimal place. At least 1.
    pub size: u64,
}

/// Returns every text that one slip of `kind` produces from `text`.
fn list_variants(text: &str, kind: SlipKind) -> Vec<String> {
    let digit_indices = (0..text.len()).filter(|&index| text.as_bytes()[index].is_ascii_digit());
    match kind {
        SlipKind::DropSign => text
            .strip_prefix('-')
            .map(str::to_owned)
            .into_iter()
            .collect(),
        SlipKind::ReplaceDigit => digit_indices
            .flat_map(|index| {
                (0..10).map(move |digit| format!("{}{digit}{}", &text[..index], &text[index + 1..]))
            })
            .collect(),
        SlipKind::SwapDigits => digit_indices
            .filter_map(|index| {
                let next = text[index + 1..]
                    .chars()
                    .next()
                    .filter(char::is_ascii_digit)?;
                Some(format!(
                    "{}{next}{}{}",
                    &text[..index],
                    &text[index..=index],
                    &text[index + 2..]
                ))
            })
            .collect(),
    }
}

/// Changes one entry of `line` by a slip of `kind`, selected with `random`. Other lines are not
/// recomputed. Returns `None`, with `line` unchanged, if no such slip changes any entry's value.
pub fn inject_slip(
    line: &mut Line,
    kind: SlipKind,
    random: &mut impl FnMut() -> u32,
) -> Option<Slip> {
    let parse_units = |text: &str| text.replace('.', "").parse::<i64>().ok();
    let mut candidates = Vec::new();
    for (entry_index, text) in line.1.iter().enumerate() {
        for variant in list_variants(text, kind) {
            let size = parse_units(text)?.abs_diff(parse_units(&variant)?);
            if size > 0 {
                candidates.push((Slip { entry_index, size }, variant));
            }
        }
    }
    let index = usize::try_from(random())
        .ok()?
        .checked_rem(candidates.len())?;
    let (slip, variant) = candidates.swap_remove(index);
    line.1[slip.entry_index] = variant;
    Some(slip)
}
