//! Scalars, vectors and matrices, and their mathematical notation.

mod float;
mod format;
mod fragments;
mod notation;
mod number;
mod number_style;
mod scalar;
mod surd;
mod value;

pub use float::Float;
pub use fragments::{Fragment, VectorLayout};
pub use notation::{Axis, LabelText, Notation, Operator};
pub use number::Number;
pub use number_style::NumberStyle;
pub use scalar::Scalar;
pub use value::{Cell, Shape, Value};
