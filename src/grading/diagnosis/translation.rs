//! Matches each entry of a view matrix's translation to a point, an operation on it and a sign.

use nalgebra::Vector3;

use super::Finding;
use super::costs::{self, select_cost_if};
use super::rows::{RotationMatch, SignedSymbol};
use crate::derivation::MatrixKind;
use crate::expr::{Expr, Operation, SymbolId};

/// A point symbol, with an optional typo in the component at one index.
#[derive(Clone, Copy, PartialEq)]
struct Point {
    symbol: SymbolId,
    typo: Option<(usize, Typo)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Typo {
    Negated,
    /// The component's term is missing from the dot product.
    Omitted,
    /// The component at this index is used instead.
    Substituted(usize),
}

/// The operation that turns a point into one entry of the translation.
#[derive(Clone, Copy, PartialEq)]
enum PointOperation {
    /// The dot product with one of the student's axes, in either layout.
    DotAxis(usize),
    /// The dot product with a column of the matrix whose rows are the student's axes.
    DotTransposed(usize),
    DotSymbol(SignedSymbol),
    /// One component of the point, without a dot product.
    Component(usize),
    Length,
    Zero,
}

#[derive(Clone, Copy, PartialEq)]
struct EntryMatch {
    point: Point,
    operation: PointOperation,
    is_negated: bool,
}

pub struct TranslationMatch<'a> {
    pub rotation: &'a RotationMatch<'a>,
    /// The expected translation is −R·eye in a view matrix, and the eye in a pose.
    pub kind: MatrixKind,
    entries: [Option<EntryMatch>; 3],
    pub cost: f64,
}

/// The cost and the match of one entry. `None` means that the entry is unrecognized.
type ScoredEntry = (f64, Option<EntryMatch>);

fn select_lower_cost_entry(first: ScoredEntry, second: ScoredEntry) -> ScoredEntry {
    if second.0 < first.0 { second } else { first }
}

/// Returns each operation that could give entry `index`, the vector that it multiplies the point
/// by, and its cost.
fn list_operations(
    rotation: &RotationMatch,
    index: usize,
) -> Vec<(PointOperation, Vector3<f64>, f64)> {
    use PointOperation::{Component, DotAxis, DotSymbol, DotTransposed, Length, Zero};
    let (roles, axes) = (rotation.roles, &rotation.axes);
    let mut operations = Vec::new();
    let mut add = |operation, vector, source_index: usize, cost: f64| {
        let index_cost = select_cost_if(source_index != index, costs::TRANSLATION_OTHER_INDEX);
        operations.push((operation, vector, cost + index_cost));
    };
    for i in 0..3 {
        let (column, basis_vector) = (axes.column(i).into(), Vector3::ith(i, 1.0));
        add(DotAxis(i), axes.row(i).transpose(), i, costs::NO_ERROR);
        add(DotTransposed(i), column, i, costs::TRANSLATION_TRANSPOSED);
        add(Component(i), basis_vector, i, costs::TRANSLATION_COMPONENT);
    }
    let frame_axes = (0..3).map(|i| SignedSymbol::from_axis(roles, i));
    let others = [roles.side, roles.sight, roles.up].map(|symbol| SignedSymbol(symbol, false));
    for (i, symbol) in frame_axes.chain(others).enumerate() {
        if let Some(value) = rotation.frame.environment.evaluate_vector(symbol.0) {
            let value = value * symbol.to_sign();
            add(DotSymbol(symbol), value, i, costs::TRANSLATION_FRAME_VECTOR);
        }
    }
    add(Length, Vector3::zeros(), index, costs::TRANSLATION_LENGTH);
    add(Zero, Vector3::zeros(), index, costs::TRANSLATION_ZERO);
    operations
}

impl EntryMatch {
    fn to_expr(self, rotation: &RotationMatch) -> Expr {
        let point = self.point.to_expr();
        let build_dot = |vector| Expr::from_operation(Operation::Dot, [vector, point.clone()]);
        let matrix = Expr::from_symbol(rotation.roles.rotation);
        let (axis, other) = if rotation.has_axes_in_rows() {
            (Operation::Row, Operation::Column)
        } else {
            (Operation::Column, Operation::Row)
        };
        let unsigned = match self.operation {
            PointOperation::DotAxis(index) => build_dot(matrix.select_vector(axis, index)),
            PointOperation::DotTransposed(index) => build_dot(matrix.select_vector(other, index)),
            PointOperation::DotSymbol(vector) => build_dot(vector.to_expr()),
            PointOperation::Component(index) => point.select_entry(index),
            PointOperation::Length => Expr::from_operation(Operation::Norm, [point]),
            PointOperation::Zero => return Expr::from_integer(0),
        };
        unsigned.negate_if(self.is_negated)
    }
}

impl<'a> TranslationMatch<'a> {
    /// Matches the translation `actual` of a matrix whose 3×3 block is `rotation`. Each entry of that
    /// block may be `axis_error` from the value that `actual` was computed with.
    pub fn find_lowest_cost_match(
        rotation: &'a RotationMatch,
        kind: MatrixKind,
        actual: Vector3<f64>,
        tolerance: f64,
        axis_error: f64,
    ) -> Self {
        let log_precision = (actual.amax().max(tolerance) / tolerance).ln();
        let min_precision = costs::MIN_TRANSLATION_LOG_PRECISION;
        let unknown_entry_cost = log_precision.clamp(min_precision, costs::MAX_LOG_PRECISION)
            - costs::UNKNOWN_TRANSLATION_ENTRY_OFFSET;
        let operations = [0, 1, 2].map(|index| list_operations(rotation, index));
        let match_entry = |index: usize, point: Point, value: Vector3<f64>| {
            let mut best = (f64::INFINITY, None);
            for &(operation, vector, cost) in &operations[index] {
                let result = match operation {
                    PointOperation::Length => value.norm(),
                    _ => vector.dot(&value),
                };
                let max_error = match operation {
                    PointOperation::DotAxis(_) | PointOperation::DotTransposed(_) => {
                        tolerance + axis_error * value.lp_norm(1)
                    }
                    _ => tolerance,
                };
                let positive_cost = match kind {
                    MatrixKind::Pose if operation == PointOperation::Component(index) => {
                        costs::POSE_TRANSLATION
                    }
                    _ => cost + costs::TRANSLATION_NOT_NEGATED,
                };
                for (is_negated, result, cost) in
                    [(true, -result, cost), (false, result, positive_cost)]
                {
                    if (result - actual[index]).abs() <= max_error {
                        let entry = EntryMatch {
                            point,
                            operation,
                            is_negated,
                        };
                        best = select_lower_cost_entry(best, (cost, Some(entry)));
                    }
                }
            }
            best
        };
        let by_point: Vec<_> = generate_points(rotation)
            .into_iter()
            .map(|(point, value, cost)| (cost, [0, 1, 2].map(|i| match_entry(i, point, value))))
            .collect();
        // An entry may also use a different point from the other entries.
        let independent = [0, 1, 2].map(|index| {
            let candidates = by_point.iter().map(|(point_cost, entries)| {
                let (cost, entry) = entries[index];
                (cost + point_cost + costs::TRANSLATION_OTHER_POINT, entry)
            });
            let best = candidates.fold((f64::INFINITY, None), select_lower_cost_entry);
            select_lower_cost_entry(best, (unknown_entry_cost, None))
        });
        let translations = by_point.iter().map(|(point_cost, entries)| {
            let chosen =
                [0, 1, 2].map(|index| select_lower_cost_entry(entries[index], independent[index]));
            let cost = point_cost + chosen.iter().map(|(cost, _)| cost).sum::<f64>();
            (cost, chosen.map(|(_, entry)| entry))
        });
        let best = translations.min_by(|first, second| first.0.total_cmp(&second.0));
        let (cost, entries) = best.unwrap_or((3.0 * unknown_entry_cost, [None; 3]));
        Self {
            rotation,
            kind,
            entries,
            cost,
        }
    }

    /// Returns the translation as a formula, or `None` if any entry is unrecognized.
    pub fn to_expr(&self) -> Option<Expr> {
        let [x, y, z] = self.entries;
        let entries = [x?, y?, z?].map(|entry| entry.to_expr(self.rotation));
        Some(Expr::from_operation(Operation::Tuple, entries))
    }

    /// Returns the index at which `entry` would be expected, apart from its sign.
    fn find_expected_index(&self, entry: EntryMatch) -> Option<usize> {
        let roles = self.rotation.roles;
        match (self.kind, entry.operation) {
            _ if entry.point.symbol != roles.eye || entry.point.typo.is_some() => None,
            (MatrixKind::View, PointOperation::DotAxis(index))
            | (MatrixKind::Pose, PointOperation::Component(index)) => Some(index),
            (MatrixKind::View, PointOperation::DotSymbol(vector)) => {
                (0..3).find(|&index| vector == SignedSymbol::from_axis(roles, index))
            }
            _ => None,
        }
    }

    /// Returns how the translation differs from the expected one.
    pub fn collect_findings(&self) -> Vec<Finding> {
        let indices = self.entries.map(|entry| self.find_expected_index(entry?));
        let is_swapped = |&[i, j]: &[usize; 2]| indices[i] == Some(j) && indices[j] == Some(i);
        let swapped = [[0, 1], [0, 2], [1, 2]].into_iter().find(is_swapped);
        let mut findings = Vec::from_iter(swapped.map(Finding::TranslationSwapped));
        let (mut sign_errors, mut unknown) = (Vec::new(), Vec::new());
        for (index, entry) in self.entries.into_iter().enumerate() {
            let has_expected_form =
                indices[index] == Some(index) || swapped.is_some_and(|pair| pair.contains(&index));
            match entry {
                None => unknown.push(index),
                Some(entry) if !has_expected_form => {
                    let formula = entry.to_expr(self.rotation);
                    findings.push(Finding::TranslationEntryEquals(index, formula));
                }
                Some(entry) if entry.is_negated == (self.kind == MatrixKind::View) => {}
                Some(_) => sign_errors.push(index),
            }
        }
        if let Some(vector) = self.to_vector_expr().filter(|_| !findings.is_empty()) {
            return vec![Finding::TranslationEquals(vector)];
        }
        if !sign_errors.is_empty() {
            findings.insert(0, Finding::TranslationSign(sign_errors));
        }
        findings.extend((!unknown.is_empty()).then_some(Finding::TranslationMismatch(unknown)));
        findings
    }

    /// Returns one formula, such as `-center` or `R * eye`, if all entries have the same form.
    fn to_vector_expr(&self) -> Option<Expr> {
        use PointOperation::{Component, DotAxis, DotTransposed, Zero};
        let [first, second, third] = self.entries;
        let [first, second, third] = [first?, second?, third?];
        let is_like_first =
            |other: EntryMatch| other.point == first.point && other.is_negated == first.is_negated;
        let is_in_rows = match [first, second, third].map(|entry| entry.operation) {
            _ if !is_like_first(second) || !is_like_first(third) => return None,
            [Zero, Zero, Zero] => return self.to_expr(),
            [Component(0), Component(1), Component(2)] => {
                return Some(first.point.to_expr().negate_if(first.is_negated));
            }
            [DotAxis(0), DotAxis(1), DotAxis(2)] => self.rotation.has_axes_in_rows(),
            [DotTransposed(0), DotTransposed(1), DotTransposed(2)] => {
                !self.rotation.has_axes_in_rows()
            }
            _ => return None,
        };
        let block = Expr::from_symbol(self.rotation.roles.rotation);
        let matrix = if is_in_rows {
            block
        } else {
            block.transposed()
        };
        let product = Expr::from_operation(Operation::Multiply, [matrix, first.point.to_expr()]);
        Some(product.negate_if(first.is_negated))
    }
}

impl Point {
    fn to_expr(self) -> Expr {
        let point = Expr::from_symbol(self.symbol);
        let Some((typo_index, typo)) = self.typo else {
            return point;
        };
        let component = |index| point.clone().select_entry(index);
        Expr::from_components(|index| match typo {
            _ if index != typo_index => component(index),
            Typo::Negated => component(index).negated(),
            Typo::Omitted => Expr::from_integer(0),
            Typo::Substituted(other_index) => component(other_index),
        })
    }
}

/// Returns each point that the translation may use, with its value and its cost.
fn generate_points(rotation: &RotationMatch) -> Vec<(Point, Vector3<f64>, f64)> {
    let roles = rotation.roles;
    let base_points = [
        (roles.eye, costs::NO_ERROR),
        (roles.center, costs::POINT_CENTER),
        (roles.sight, costs::POINT_SIGHT),
        (roles.up, costs::POINT_UP),
        (roles.axes[2], costs::POINT_Z_AXIS),
    ];
    let mut points = Vec::new();
    for (symbol, cost) in base_points {
        let Some(value) = rotation.frame.environment.evaluate_vector(symbol) else {
            continue;
        };
        points.push((Point { symbol, typo: None }, value, cost));
        for typo_index in (0..3).filter(|_| cost <= costs::MAX_TYPO_POINT_COST) {
            let [next, last] = [1, 2].map(|offset| (typo_index + offset) % 3);
            for (typo, substitute) in [
                (Typo::Negated, -value[typo_index]),
                (Typo::Omitted, 0.0),
                (Typo::Substituted(next), value[next]),
                (Typo::Substituted(last), value[last]),
            ] {
                let (typo, mut mistyped) = (Some((typo_index, typo)), value);
                mistyped[typo_index] = substitute;
                points.push((Point { symbol, typo }, mistyped, cost + costs::POINT_TYPO));
            }
        }
    }
    points
}
