//! Faults in a function itself, which affect every formula that calls it.

use super::{Expr, Operation, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionFault {
    /// The entry of every cross product at this index has the opposite sign.
    CrossEntrySign(usize),
    CrossSwapped,
    NotNormalized,
    /// No angle is converted between degrees and radians.
    NotConverted,
    /// Every angle in radians is given to a calculator that is set to degrees.
    DegreeMode,
    SinForCos,
}

impl FunctionFault {
    pub const ALL: [Self; 8] = [
        Self::CrossEntrySign(1),
        Self::CrossEntrySign(0),
        Self::CrossEntrySign(2),
        Self::CrossSwapped,
        Self::NotNormalized,
        Self::NotConverted,
        Self::DegreeMode,
        Self::SinForCos,
    ];

    /// Returns the fewest calls on which this fault differs from every single [`super::Edit`].
    pub fn get_min_call_count(self) -> usize {
        if self == Self::DegreeMode { 1 } else { 2 }
    }

    /// Returns the id stored in the progress log.
    pub fn format_id(self) -> String {
        let name = match self {
            Self::CrossEntrySign(index) => {
                &format!("cross-{}-sign", Operation::COMPONENT_NAMES[index])
            }
            Self::CrossSwapped => "cross-swapped",
            Self::NotNormalized => "not-normalized",
            Self::NotConverted => "degrees-for-radians",
            Self::DegreeMode => "radians-for-degrees",
            Self::SinForCos => "sin-for-cos",
        };
        format!("every:{name}")
    }

    /// Returns `formula` with this fault in every call, and the number of those calls.
    pub fn apply_to(self, formula: &Expr) -> (Expr, usize) {
        let mut call_count = 0;
        let edited = formula.fold(&mut |term| match term {
            Term::Literal(number) => Expr::from_number(number.clone()),
            Term::Symbol(symbol) => Expr::from_symbol(symbol),
            Term::Apply(operation, operands) => {
                let faulty = self.build_faulty_call(operation, &operands);
                call_count += usize::from(faulty.is_some());
                faulty.unwrap_or_else(|| Expr::from_operation(operation, operands))
            }
        });
        (edited, call_count)
    }

    fn build_faulty_call(self, operation: Operation, operands: &[Expr]) -> Option<Expr> {
        use Operation as Op;
        let call = |operation| Expr::from_operation(operation, operands.to_vec());
        Some(match (self, operation) {
            (Self::CrossEntrySign(negated_index), Op::Cross) => {
                let entry = |index| call(Op::Cross).select_entry(index);
                Expr::from_components(|index| entry(index).negate_if(index == negated_index))
            }
            (Self::CrossSwapped, Op::Cross) => {
                Expr::from_operation(Op::Cross, operands.iter().rev().cloned())
            }
            (Self::NotNormalized, Op::Normalize)
            | (Self::NotConverted, Op::Radians | Op::Degrees) => operands[0].clone(),
            (Self::DegreeMode, Op::Sin | Op::Cos | Op::Tan) => {
                Expr::from_operation(operation, [call(Op::Radians)])
            }
            (Self::SinForCos, Op::Sin) => call(Op::Cos),
            (Self::SinForCos, Op::Cos) => call(Op::Sin),
            _ => return None,
        })
    }
}
