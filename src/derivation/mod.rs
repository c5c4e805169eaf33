//! The three steps of the view matrix derivation, and the symbol that has each role in it.
//!
//! 1. **Frame.** The normalized line of sight is the backward axis w. The right axis u is the
//!    normalized cross product of up and w, and the camera's true up v is w × u.
//! 2. **Rotation.** The three axes are the rows of a matrix, which rotates them onto x, y and z.
//! 3. **Translation.** The dot product of each axis with −eye moves the eye to the origin.
//!
//! The formulas are data, in `lessons/model/derivation.toml`. Code accesses them only through
//! [`DerivationRoles`], never by name.

mod camera;
mod convention;
mod decomposition;
mod edits;
mod effect;
mod mistake;
mod orientation;
mod symbols;
mod template;

use nalgebra::Matrix4;

pub use camera::{Camera, DegenerateCamera};
pub use convention::{Convention, ConventionId, ConventionRegistry, Preset};
pub use decomposition::{Decomposition, Defect};
pub use edits::{MAX_EDITED_DEFINITIONS, collect_formulas, format_edit_id, generate_likely_edits};
pub use effect::{Effect, compute_column_scale, find_undetectable_mistakes};
pub use mistake::{Change, Mistake};
pub use orientation::{MatrixKind, Orientation};
pub use symbols::{Binding, Definition, Environment, SymbolTable, Tape, TapeNode, VectorStyle};
pub use template::Template;

use crate::expr::{Expr, Operation, SymbolId};
use crate::math::{Number, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Frame,
    Rotation,
    Translation,
}

impl Step {
    pub const ALL: [(&str, Self); 3] = [
        ("frame", Self::Frame),
        ("rotation", Self::Rotation),
        ("translation", Self::Translation),
    ];

    pub fn get_title(self) -> &'static str {
        ["1 Frame", "2 Rotation", "3 Translation"][self as usize]
    }
}

/// The symbol for each role. The names in parentheses are those of the default convention.
#[derive(Clone, Copy, Debug)]
pub struct DerivationRoles {
    pub eye: SymbolId,
    pub center: SymbolId,
    pub up: SymbolId,
    /// The line of sight before normalization (a).
    pub sight: SymbolId,
    /// The right axis before normalization (b × w).
    pub side: SymbolId,
    /// The camera's x, y and z axes (u, v, w).
    pub axes: [SymbolId; 3],
    /// The 3×3 matrix of the axes (R).
    pub rotation: SymbolId,
    /// The three dot products (t).
    pub translation: SymbolId,
    /// The view matrix (M).
    pub matrix: SymbolId,
    /// The camera-to-world matrix (C).
    pub pose: SymbolId,
    pub convention: ConventionId,
    /// Whether `sight` points from eye to center.
    pub is_sight_forward: bool,
    pub orientation: Orientation,
    /// Whether each of `axes` is negated in the view matrix, as GLM's forward vector is.
    pub negated_axes: [bool; 3],
    /// Points are row vectors left of the matrix, so the axes are columns and the translation a
    /// row.
    pub has_row_vectors: bool,
}

impl DerivationRoles {
    /// Builds the roles from `symbol_of`, which maps each key of a `[roles]` table to its symbol.
    pub fn from_lookup(symbol_of: impl Fn(&str) -> Option<SymbolId>) -> Option<Self> {
        Some(Self {
            eye: symbol_of("eye")?,
            center: symbol_of("center")?,
            up: symbol_of("up")?,
            sight: symbol_of("sight")?,
            side: symbol_of("side")?,
            axes: [symbol_of("x")?, symbol_of("y")?, symbol_of("z")?],
            rotation: symbol_of("rotation")?,
            translation: symbol_of("translation")?,
            matrix: symbol_of("matrix")?,
            pose: symbol_of("pose")?,
            convention: ConventionId::DEFAULT,
            is_sight_forward: false,
            orientation: Orientation::default(),
            negated_axes: [false; 3],
            has_row_vectors: false,
        })
    }

    /// Converts `matrix` from this convention to the column-vector convention.
    pub fn to_column_convention(self, matrix: Matrix4<f64>) -> Matrix4<f64> {
        if self.has_row_vectors {
            matrix.transpose()
        } else {
            matrix
        }
    }

    /// Whether the axis at `index` is negated in the view matrix.
    pub fn is_axis_negated(&self, index: usize) -> bool {
        self.negated_axes[index]
    }

    /// Whether the symbol of the third axis points from eye to center.
    pub fn is_z_symbol_forward(&self) -> bool {
        self.orientation.is_z_forward != self.negated_axes[2]
    }

    pub fn get_matrix_symbol(&self, kind: MatrixKind) -> SymbolId {
        match kind {
            MatrixKind::View => self.matrix,
            MatrixKind::Pose => self.pose,
        }
    }

    /// Returns the kind of matrix that `symbol` is, or `None` for any other symbol.
    pub fn find_matrix_kind(&self, symbol: SymbolId) -> Option<MatrixKind> {
        MatrixKind::ALL
            .into_iter()
            .find(|&kind| self.get_matrix_symbol(kind) == symbol)
    }

    /// Whether the camera's axes are the rows, and not the columns, of a matrix of `kind`.
    pub fn has_axes_in_rows(&self, kind: MatrixKind) -> bool {
        (kind == MatrixKind::View) != self.has_row_vectors
    }

    /// Builds `matrix * operand`, or `operand * matrix` if `has_row_vectors` is set.
    pub fn apply_matrix(&self, matrix: Expr, operand: Expr) -> Expr {
        let factors = if self.has_row_vectors {
            [operand, matrix]
        } else {
            [matrix, operand]
        };
        Expr::from_operation(Operation::Multiply, factors)
    }

    /// Builds the expression for `point` transformed by the view matrix.
    pub fn transform_point(&self, point: &Value<Number>) -> Expr {
        let homogeneous = Expr::from_operation(Operation::Point, [Expr::from_value(point)]);
        self.apply_matrix(Expr::from_symbol(self.matrix), homogeneous)
    }

    pub fn get_camera_symbols(&self) -> [SymbolId; 3] {
        [self.eye, self.center, self.up]
    }

    /// Returns the symbol whose value completes `step`.
    pub fn get_step_result(&self, step: Step) -> SymbolId {
        match step {
            Step::Frame => self.axes[1],
            Step::Rotation => self.rotation,
            Step::Translation => self.translation,
        }
    }
}
