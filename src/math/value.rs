//! Scalar, vector and matrix values, and their linear algebra.

use std::fmt;
use std::ops::Index;

use dashu_base::Gcd;
use nalgebra::{ArrayStorage, Matrix3, Matrix4, Vector3};

use super::{Float, Number, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Boolean,
    Number,
    Vector3,
    Vector4,
    Matrix3,
    Matrix4,
}

/// A zero-based `(row, column)` index.
pub type Cell = (usize, usize);

impl Shape {
    pub fn from_vector_size(size: usize) -> Option<Self> {
        match size {
            3 => Some(Self::Vector3),
            4 => Some(Self::Vector4),
            _ => None,
        }
    }

    pub fn from_matrix_size(size: usize) -> Option<Self> {
        match size {
            3 => Some(Self::Matrix3),
            4 => Some(Self::Matrix4),
            _ => None,
        }
    }

    pub fn row_count(self) -> usize {
        match self {
            Self::Boolean | Self::Number => 1,
            Self::Vector3 | Self::Matrix3 => 3,
            Self::Vector4 | Self::Matrix4 => 4,
        }
    }

    pub fn column_count(self) -> usize {
        if self.is_matrix() {
            self.row_count()
        } else {
            1
        }
    }

    pub fn entry_count(self) -> usize {
        self.row_count() * self.column_count()
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Self::Vector3 | Self::Vector4)
    }

    pub fn is_matrix(self) -> bool {
        matches!(self, Self::Matrix3 | Self::Matrix4)
    }

    /// Returns the display name of an entry: "y entry", or "entry in row 2, column 3".
    pub fn describe_entry(self, (row, column): Cell) -> String {
        if self.is_matrix() {
            format!("entry in row {}, column {}", row + 1, column + 1)
        } else {
            format!("{} entry", ["x", "y", "z", "last"][row])
        }
    }

    /// Returns the row-major index of the entry at `row` and `column`.
    pub fn get_flat_index(self, (row, column): Cell) -> usize {
        row * self.column_count() + column
    }

    /// Iterates over each `(row, column)` in row-major order.
    pub fn iter_cells(self) -> impl Iterator<Item = Cell> {
        let column_count = self.column_count();
        (0..self.entry_count()).map(move |index| (index / column_count, index % column_count))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Boolean => "a condition",
            Self::Number => "a number",
            Self::Vector3 => "a vector of three",
            Self::Vector4 => "a vector of four",
            Self::Matrix3 => "a 3×3 matrix",
            Self::Matrix4 => "a 4×4 matrix",
        })
    }
}

/// Every shape is stored in the top left of a zero-padded 4×4 matrix, so each operation has one
/// implementation and a `Value<Float>` never allocates.
#[derive(Clone, Debug, PartialEq)]
pub struct Value<S> {
    shape: Shape,
    cells: Matrix4<S>,
}

impl<S> Index<Cell> for Value<S> {
    type Output = S;
    fn index(&self, (row, column): Cell) -> &S {
        &self.cells.data.0[column][row]
    }
}

impl<S: Scalar> Value<S> {
    pub fn from_fn(shape: Shape, mut entry: impl FnMut(usize, usize) -> S) -> Self {
        let mut columns = [const { [S::ZERO; 4] }; 4];
        for (column, entries) in columns[..shape.column_count()].iter_mut().enumerate() {
            for (row, cell) in entries[..shape.row_count()].iter_mut().enumerate() {
                *cell = entry(row, column);
            }
        }
        let cells = Matrix4::from_data(ArrayStorage(columns));
        Self { shape, cells }
    }

    pub fn from_scalar(mut number: S) -> Self {
        Self::from_fn(Shape::Number, |_, _| {
            std::mem::replace(&mut number, S::ZERO)
        })
    }

    pub fn from_bool(is_true: bool) -> Self {
        Self::from_fn(Shape::Boolean, |_, _| S::from_i32(is_true.into()))
    }

    pub fn from_integer_vector(entries: Vector3<i32>) -> Self {
        Self::from_fn(Shape::Vector3, |row, _| S::from_i32(entries[row]))
    }

    pub fn identity(shape: Shape) -> Self {
        Self::from_fn(shape, |row, column| S::from_i32((row == column).into()))
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn get_entry(&self, row: usize, column: usize) -> &S {
        &self[(row, column)]
    }

    /// Returns the only entry of a `Number` or `Boolean` value.
    pub fn as_scalar(&self) -> &S {
        self.get_entry(0, 0)
    }

    pub fn iter_entries(&self) -> impl Iterator<Item = &S> {
        self.iter_cells().map(|cell| &self[cell])
    }

    pub fn iter_cells(&self) -> impl Iterator<Item = Cell> + use<S> {
        self.shape.iter_cells()
    }

    pub fn is_zero(&self) -> bool {
        self.cells.as_slice().iter().all(S::is_zero)
    }

    pub fn is_finite(&self) -> bool {
        let columns = &self.cells.data.0[..self.shape.column_count()];
        columns.iter().all(|column| column.iter().all(S::is_finite))
    }

    /// Returns the largest absolute entry.
    pub fn measure_magnitude(&self) -> f64 {
        let magnitudes = self.iter_entries().map(|entry| entry.to_f64().abs());
        magnitudes.fold(0.0, f64::max)
    }

    /// Returns the largest absolute difference between corresponding entries.
    pub fn measure_distance(&self, other: &Self) -> f64 {
        (self.to_padded_matrix() - other.to_padded_matrix()).amax()
    }

    /// Returns whether this is a vector of three with length 1, up to floating-point error.
    pub fn is_unit_vector(&self) -> bool {
        self.shape == Shape::Vector3 && (self.to_vector3().norm_squared() - 1.0).abs() < 1e-9
    }

    pub fn add_to_entry(&self, cell: Cell, term: S) -> Self {
        let mut sum = self.clone();
        sum.cells[cell] += term;
        sum
    }

    pub fn map<T: Scalar>(&self, convert: impl Fn(&S) -> T) -> Value<T> {
        Value::from_fn(self.shape, |row, column| convert(&self[(row, column)]))
    }

    fn zip_map(&self, other: &Self, combine: impl Fn(S, S) -> S) -> Self {
        let entry = |cell: Cell| combine(self[cell].clone(), other[cell].clone());
        Self::from_fn(self.shape, |row, column| entry((row, column)))
    }

    pub fn to_float(&self) -> Value<Float> {
        self.map(|entry| Float(entry.to_f64()))
    }

    /// Converts each entry to a `Number` that is not exact.
    pub fn to_approximate(&self) -> Value<Number> {
        self.map(|entry| Number::from_f64(entry.to_f64()))
    }

    /// Returns the entries as `f64`, zero-padded to 4×4.
    pub fn to_padded_matrix(&self) -> Matrix4<f64> {
        self.cells.map(|entry| entry.to_f64())
    }

    /// Returns the top-left 3×3 block, which holds the rotation, as `f64`.
    pub fn to_matrix3(&self) -> Matrix3<f64> {
        Matrix3::from_fn(|row, column| self.get_entry(row, column).to_f64())
    }

    pub fn to_vector3(&self) -> Vector3<f64> {
        Vector3::from_fn(|row, _| self.get_entry(row, 0).to_f64())
    }

    /// Returns the entries as integers, or `None` if any entry is not an `i32`.
    pub fn to_integers(&self) -> Option<Vec<i32>> {
        let to_integer =
            |entry: &S| num_traits::cast(entry.to_f64()).filter(|_| entry.to_f64().fract() == 0.0);
        self.iter_entries().map(to_integer).collect()
    }

    /// Returns the GCD of the entries, or `None` unless they are integers with a GCD above 1.
    pub fn find_common_factor(&self) -> Option<i32> {
        let magnitudes = self.to_integers()?.into_iter().map(i32::unsigned_abs);
        let factor = magnitudes.filter(|&entry| entry > 0).reduce(Gcd::gcd)?;
        factor.try_into().ok().filter(|factor| *factor > 1)
    }

    /// Truncates to `shape`, or extends to it with the entries of the identity matrix.
    pub fn resize_to(&self, shape: Shape) -> Self {
        Self::from_fn(shape, |row, column| {
            if row == column && row >= self.shape.row_count() {
                S::one()
            } else {
                self.get_entry(row, column).clone()
            }
        })
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.zip_map(other, S::add)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.zip_map(other, S::sub)
    }

    pub fn scale_by(&self, factor: &S) -> Self {
        self.map(|entry| entry.clone() * factor.clone())
    }

    /// Multiplies this matrix by `other`, which is a vector or a matrix.
    pub fn times(&self, other: &Self) -> Self {
        Self::from_fn(other.shape, |row, column| {
            let terms = (0..other.shape.row_count())
                .map(|k| self.get_entry(row, k).clone() * other.get_entry(k, column).clone());
            terms.fold(S::zero(), |sum, term| sum + term)
        })
    }

    pub fn dot(&self, other: &Self) -> S {
        self.cells.column(0).dot(&other.cells.column(0))
    }

    pub fn cross(&self, other: &Self) -> Self {
        let [left, right] = [self, other].map(|value| value.cells.fixed_view::<3, 1>(0, 0));
        let product = left.cross(&right);
        Self::from_fn(Shape::Vector3, |row, _| product[row].clone())
    }

    pub fn norm(&self) -> S {
        self.dot(self).sqrt().unwrap_or_else(S::zero)
    }

    pub fn transpose(&self) -> Self {
        let cells = self.cells.transpose();
        Self { cells, ..*self }
    }

    /// Uses cofactor expansion, because nalgebra requires a field, which exact surds do not form.
    pub fn determinant(&self) -> S {
        self.compute_minor(self.get_index_mask(), self.get_index_mask())
    }

    pub fn inverse(&self) -> Option<Self> {
        let (scale, all) = (self.determinant().reciprocal()?, self.get_index_mask());
        Some(Self::from_fn(self.shape, |row, column| {
            let minor = self.compute_minor(all ^ (1 << column), all ^ (1 << row));
            minor.negate_if((row + column) % 2 == 1) * scale.clone()
        }))
    }

    /// Returns the bit mask of every row index.
    fn get_index_mask(&self) -> u8 {
        (1 << self.shape.row_count()) - 1
    }

    /// Returns the determinant of the submatrix that the bit masks select.
    fn compute_minor(&self, row_mask: u8, column_mask: u8) -> S {
        let row = row_mask.trailing_zeros() as usize;
        if row_mask == 0 {
            return S::one();
        } else if row_mask.is_power_of_two() {
            return self[(row, column_mask.trailing_zeros() as usize)].clone();
        }
        let columns = (0..4).filter(|column| column_mask & (1 << column) != 0);
        let mut sum = S::zero();
        for (index, column) in columns.enumerate() {
            let entry = self.get_entry(row, column);
            if !entry.is_zero() {
                let minor = self.compute_minor(row_mask ^ (1 << row), column_mask ^ (1 << column));
                sum += (entry.clone() * minor).negate_if(index % 2 == 1);
            }
        }
        sum
    }
}
