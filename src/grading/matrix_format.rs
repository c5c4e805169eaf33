//! A convention, a kind of matrix and an order of entries: all that fixes a camera's sixteen numbers.

use std::sync::Arc;

use nalgebra::{Matrix4, Vector3};

use super::{MatrixOrder, Rounding, TolerancePolicy};
use crate::derivation::{
    Convention, ConventionRegistry, Decomposition, Environment, MatrixKind, Orientation,
};
use crate::expr::{EvalError, Expr, SymbolId};
use crate::input::{self, OutputMatch, ParseError, ParsedValue};
use crate::math::{Float, Number, Scalar, Shape, Value};

/// The error allowed in an axis's entry, as a multiple of one rounding. A hand calculation rounds
/// more than once, but a whole unit in the last place, as in a scale of 1.01, is reported.
const MAX_ROUNDING_COUNT: f64 = 1.8;

/// The distance added for a known mistake; a negated axis adds 1.
const MISTAKE_DISTANCE: f64 = 0.25;

#[derive(Clone)]
pub struct MatrixFormat {
    pub convention: Arc<Convention>,
    pub kind: MatrixKind,
    pub order: MatrixOrder,
}

impl MatrixFormat {
    /// Returns the flags that select this format, whichever convention the tutor has saved.
    pub fn to_flags(&self) -> Vec<&str> {
        let mut flags = vec!["--convention", &self.convention.argument];
        flags.extend(self.list_switches());
        flags
    }

    /// Returns those of `--pose` and `--columns` that this format needs.
    pub fn list_switches(&self) -> impl Iterator<Item = &str> {
        let pose = (self.kind == MatrixKind::Pose).then_some("--pose");
        pose.into_iter()
            .chain((self.order == MatrixOrder::ColumnMajor).then_some("--columns"))
    }

    pub fn get_symbol(&self) -> SymbolId {
        self.convention.roles.get_matrix_symbol(self.kind)
    }

    /// Whether the translation is listed as the bottom row.
    pub fn is_transposed(&self) -> bool {
        self.convention.roles.has_row_vectors != (self.order == MatrixOrder::ColumnMajor)
    }

    /// Two formats with equal keys list the same numbers for every camera.
    fn to_key(&self) -> (Orientation, MatrixKind, bool) {
        let orientation = self.convention.roles.orientation;
        (orientation, self.kind, self.is_transposed())
    }

    /// Returns the first convention in which `self` lists the same numbers as `other`.
    pub fn find_equivalent_convention<'a>(
        &self,
        other: &Self,
        conventions: &'a ConventionRegistry,
    ) -> Option<&'a Arc<Convention>> {
        conventions.iter().find(|&convention| {
            let mut format = self.clone();
            format.convention = convention.clone();
            format.to_key() == other.to_key()
        })
    }

    /// Returns one format for each other way of listing a camera, in order of how many flags differ.
    ///
    /// If the labels of `parsed` declare its order, `--columns` has no effect, so it is not varied.
    pub fn list_alternatives(
        &self,
        conventions: &ConventionRegistry,
        parsed: &ParsedValue,
    ) -> Vec<Self> {
        let mut formats = Vec::new();
        for convention in std::iter::once(&self.convention).chain(conventions.iter()) {
            for order in [MatrixOrder::RowMajor, MatrixOrder::ColumnMajor] {
                if order == self.order || !parsed.is_column_major {
                    formats.extend(MatrixKind::ALL.map(|kind| Self {
                        convention: convention.clone(),
                        kind,
                        order,
                    }));
                }
            }
        }
        formats.sort_by_key(|format| {
            usize::from(format.convention.id != self.convention.id)
                + usize::from(format.kind != self.kind)
                + usize::from(format.order != self.order)
        });
        let mut seen_keys = vec![self.to_key()];
        formats.retain(|format| {
            let is_new = !seen_keys.contains(&format.to_key());
            seen_keys.push(format.to_key());
            is_new
        });
        formats
    }

    /// Estimates how many parts of `parsed` have the wrong direction for the camera in
    /// `environment`. Lengths are ignored, since no format changes them.
    pub fn measure_distance(&self, environment: &Environment<Float>, parsed: &ParsedValue) -> f64 {
        let roles = self.convention.roles;
        let split_parts = |matrix: Matrix4<f64>| -> [Vector3<f64>; 5] {
            let matrix = roles.to_column_convention(matrix);
            let axes = match self.kind {
                MatrixKind::View => matrix.transpose(),
                MatrixKind::Pose => matrix,
            };
            let [x, y, z] = [0, 1, 2].map(|index| axes.column(index).xyz());
            let (last_column, bottom_row) = (matrix.column(3), matrix.row(3).transpose());
            [x, y, z, last_column.xyz(), bottom_row.xyz()]
                .map(|part| part.try_normalize(0.0).unwrap_or_default())
        };
        let actual_parts = split_parts(parsed.value.to_padded_matrix());
        let compare_with = |expected: Result<Value<Float>, EvalError>| {
            let parts = split_parts(expected.map_or_default(|value| value.to_padded_matrix()));
            let differences = (0..parts.len()).map(|i| (parts[i] - actual_parts[i]).norm());
            differences.sum::<f64>() / 2.0
        };
        let environment = environment.with_symbol_table(self.convention.symbol_table.clone());
        let matrix = Expr::from_symbol(self.get_symbol());
        // An incorrect line of sight rotates all three axes, so no format would be near. A mistake
        // that is correct in another convention is left to that convention's format.
        let mistakes = self.convention.mistakes.iter();
        mistakes
            .filter(|mistake| mistake.affects_symbols(&[roles.sight]))
            .filter(|mistake| mistake.convention_note.source().is_empty())
            .map(|mistake| compare_with(mistake.evaluate_answer(&environment, &matrix)))
            .map(|distance| MISTAKE_DISTANCE + distance)
            .fold(compare_with(matrix.evaluate(&environment)), f64::min)
    }

    /// Finds a matrix in `text`, a program's output, and reads it in this format's order.
    pub fn parse_matrix(&self, text: &str) -> Result<OutputMatch, ParseError> {
        let name = &self.convention.symbol_table[self.get_symbol()].name;
        // A translation in `expected` keeps a 3×3 matrix, such as a camera's nine numbers, from matching.
        let expected = Value::from_fn(Shape::Matrix4, |_, _| Number::from_i32(1));
        let mut found = input::find_value_in_output(text, name, &expected)?;
        if self.order == MatrixOrder::ColumnMajor {
            found.parsed.assume_column_major();
        }
        Ok(found)
    }

    /// Recovers the camera of `parsed`. Returns `None` if it has NaN or is not a 4×4 matrix.
    pub fn decompose_matrix(&self, parsed: &ParsedValue) -> Option<Decomposition> {
        let (_, rounding) = Rounding::infer_range(parsed.precision, TolerancePolicy::Program);
        // No entry of a unit vector has coarser significant figures than 0.5 has.
        let entry_error = MAX_ROUNDING_COUNT * rounding.compute_max_error(0.5);
        (!parsed.has_nan && parsed.value.shape() == Shape::Matrix4)
            .then(|| Decomposition::new(&self.convention, self.kind, &parsed.value, entry_error))
    }
}
