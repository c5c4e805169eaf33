//! The costs that rank hypotheses. The lowest total cost ranks first.
//!
//! A cost is roughly the negative logarithm of how often students make the error.

/// A part that has its expected value.
pub const NO_ERROR: f64 = 0.0;

// Whole hypotheses. Among those with equally many faults, known mistakes rank first, for clarity.

/// Each fault of a hypothesis. The costs below are added to it.
pub const FAULT: f64 = 1.0;
/// A formula that programs use. It is within `MAX_ALTERNATIVE_GAP` of a known mistake.
pub const PROGRAM_VARIANT: f64 = 0.02;
/// A second known mistake that only changes the layout. It replaces `FAULT`.
pub const STACKED_MISTAKE: f64 = 0.1;
/// A known mistake that is made on an accepted multiple of a step.
pub const AFTER_MULTIPLE: f64 = 0.15;
/// A matrix that is explained part by part.
pub const FROM_PARTS: f64 = 0.2;
/// The answer is an intermediate step.
pub const INTERMEDIATE_STEP: f64 = 0.25;
/// The same fault in every call of one function.
pub const FUNCTION_FAULT: f64 = 0.3;
/// An edit that exchanges or omits part of a formula.
pub const OMISSION_EDIT: f64 = 0.35;
/// An edit that inserts an operation.
pub const INSERTION_EDIT: f64 = 0.4;
/// An edit that substitutes a symbol or a component.
pub const SUBSTITUTION_EDIT: f64 = 0.45;
/// The edited matrix is also transposed.
pub const TRANSPOSED_EDIT: f64 = 0.2;
/// The answer is a lesson's own formula, and the fault is in the built-in derivation.
pub const BUILT_IN_STEP: f64 = 0.5;
/// Each later line of the working that the hypothesis does not predict.
pub const UNPREDICTED_LINE: f64 = 0.3;
/// A known mistake whose feedback would name the wrong rows, because the matrix is also transposed.
pub const MISLEADING_LAYOUT: f64 = 0.15;
/// A hypothesis is offered as an alternative if it costs less than this much more than the best.
pub const MAX_ALTERNATIVE_GAP: f64 = 0.04;

// Changes to one definition of the camera frame.

/// A known mistake that replaces only this definition.
pub const KNOWN_MISTAKE: f64 = 1.0;
/// A single edit of the formula, other than `SYMBOL_EDIT`.
pub const FORMULA_EDIT: f64 = 1.2;
/// A formula that programs use, and that is neither a known mistake nor a single edit.
pub const PROGRAM_IDIOM: f64 = 1.4;
/// A single edit that substitutes one symbol for another.
pub const SYMBOL_EDIT: f64 = 1.5;
/// Subtracted from a frame's beam search score for each of its axes that the matrix contains.
pub const MATCHED_AXIS_BONUS: f64 = 3.0;

// Rows of the 3×3 block.

/// The axes are the block's columns instead of its rows.
pub const AXES_IN_COLUMNS: f64 = 1.0;
/// The row has the opposite sign.
pub const ROW_NEGATED: f64 = 0.5;
/// The row is one of the other two axes.
pub const ROW_OTHER_AXIS: f64 = 1.0;
/// The row is a vector that is not an axis, such as `up`.
pub const ROW_OTHER_VECTOR: f64 = 1.3;

// One incorrect entry of a row.

/// The base cost of an entry that equals some axis component other than the expected one.
pub const ENTRY_SUBSTITUTED: f64 = 1.5;
/// Added if the substituted component belongs to another axis.
pub const ENTRY_OTHER_AXIS: f64 = 1.7;
/// Added if the substituted component has another index.
pub const ENTRY_OTHER_INDEX: f64 = 1.0;
/// Added if the y entry has the opposite sign, which is a common error in a cross product.
pub const ENTRY_Y_NEGATED: f64 = 0.4;
/// Added if the x or z entry has the opposite sign. There, `ENTRY_OTHER_INDEX` is more likely.
pub const ENTRY_XZ_NEGATED: f64 = 1.1;
/// The entry is zero.
pub const ENTRY_ZERO: f64 = 3.0;

// The operation that gives a translation entry. The expected one is −(axis · point).

/// In a pose, the expected component of the point. Preferred in a tie with a view matrix's entry.
pub const POSE_TRANSLATION: f64 = -0.1;
/// A dot product with a frame vector that is not taken from the block.
pub const TRANSLATION_FRAME_VECTOR: f64 = 0.2;
/// A component of the point, without a dot product.
pub const TRANSLATION_COMPONENT: f64 = 0.3;
/// A dot product with a row of the transposed rotation.
pub const TRANSLATION_TRANSPOSED: f64 = 0.4;
/// The constant zero.
pub const TRANSLATION_ZERO: f64 = 0.5;
/// The length of the point.
pub const TRANSLATION_LENGTH: f64 = 1.0;
/// Added if the entry is not negated.
pub const TRANSLATION_NOT_NEGATED: f64 = 0.25;
/// Added if the index of the vector or component differs from the index of the entry.
pub const TRANSLATION_OTHER_INDEX: f64 = 1.2;
/// Added if the entry uses a different point from the other entries.
pub const TRANSLATION_OTHER_POINT: f64 = 1.5;

// The point that the translation uses instead of `eye`.

/// The point is `center`.
pub const POINT_CENTER: f64 = 1.0;
/// The point is the line of sight, before it is normalized.
pub const POINT_SIGHT: f64 = 1.3;
/// The point is `up`.
pub const POINT_UP: f64 = 2.5;
/// The point is the camera's z axis.
pub const POINT_Z_AXIS: f64 = 2.5;
/// Added if one component of the point is negated, omitted or replaced by another.
pub const POINT_TYPO: f64 = 3.0;

// An unrecognized entry costs ln(magnitude / tolerance), clamped, minus an offset.

/// The upper bound on the logarithm, for rows and for the translation.
pub const MAX_LOG_PRECISION: f64 = 12.0;
/// The lower bound on the logarithm, for the translation.
pub const MIN_TRANSLATION_LOG_PRECISION: f64 = 2.5;
/// The offset for an entry of a row.
pub const UNKNOWN_ROW_ENTRY_OFFSET: f64 = 1.0;
/// The offset for an entry of the translation.
pub const UNKNOWN_TRANSLATION_ENTRY_OFFSET: f64 = 1.5;

// Upper bounds on costs.

/// The highest cost of a point for which typos are also tried.
pub const MAX_TYPO_POINT_COST: f64 = 1.0;
/// The highest cost of a complete hypothesis for a hand answer that is exact or has few decimals.
pub const MAX_HAND_COST: f64 = 4.0;
/// The highest cost of the translation in a hypothesis that inverts the matrix.
pub const MAX_INVERTED_TRANSLATION_COST: f64 = 3.0;

/// Returns `cost` if `applies` is set, and otherwise no cost.
pub fn select_cost_if(applies: bool, cost: f64) -> f64 {
    if applies { cost } else { NO_ERROR }
}
