//! Parses and grades the text entered in "Check my matrix".

use std::sync::Arc;

use crate::derivation::{ConventionRegistry, Decomposition, Environment};
use crate::grading::{MatrixFormat, OutputDiagnosis, TolerancePolicy};
use crate::input::{self, OutputMatch, ParseError, ParseErrorKind};
use crate::math::Shape;

pub struct Submission<'a> {
    pub text: &'a str,
    pub conventions: &'a Arc<ConventionRegistry>,
    pub environment: &'a Environment,
    pub format: MatrixFormat,
}

impl Submission<'_> {
    pub fn parse_matrix(&self) -> Result<OutputMatch, ParseError> {
        self.format.parse_matrix(self.text)
    }

    /// Recovers the camera of the matrix in `text`.
    pub fn decompose_text(&self) -> Result<Decomposition, ParseError> {
        let found = self.parse_matrix()?.parsed;
        self.format.decompose_matrix(&found).ok_or_else(|| {
            ParseError::from_message("a matrix with NaN or infinity has no camera".into())
        })
    }

    /// Grades a matrix as a program's output, and any other input as hand work. A bare matrix that
    /// no fault of a program explains is hand work too, if it then has fewer incorrect entries.
    pub fn diagnose_text(&self) -> Result<OutputDiagnosis, ParseError> {
        let (text, environment) = (self.text, self.environment);
        let (symbol, options) = (self.format.get_symbol(), self.format.order.into());
        let diagnose = |policy| {
            OutputDiagnosis::new(text, self.conventions, environment, symbol, policy, options)
        };
        let matrix = self.parse_matrix().ok();
        if let Some(found) = matrix.filter(|found| !found.is_other_value) {
            let is_hand_work = |diagnosis: &OutputDiagnosis| {
                found.lines.is_none() && diagnosis.get_displayed_diagnosis().is_nearer_by_hand
            };
            let policy = TolerancePolicy::Program;
            let mut diagnosis = diagnose(policy)?;
            if !is_hand_work(&diagnosis) {
                diagnosis = diagnosis.search_formats(text, environment, policy, options);
            }
            if !is_hand_work(&diagnosis) {
                return Ok(diagnosis);
            }
        }
        let policy = TolerancePolicy::Hand;
        Ok(diagnose(policy)?.search_formats(text, environment, policy, options))
    }

    pub fn is_unlabeled_vector(&self) -> bool {
        input::parse_value(self.text, Shape::Vector3).is_ok()
            && input::parse_statements(self.text)
                .iter()
                .all(|statement| statement.label.is_empty())
    }

    /// Whether `text` is an incomplete matrix, rather than a complete one or a step.
    pub fn is_partial_matrix(&self) -> bool {
        let ends_with_step = || {
            let last = input::parse_statements(self.text).pop();
            let labeled = last.filter(|last| !last.label.is_empty());
            // Four entries are a row here, although working may have homogeneous vectors.
            let is_labeled = labeled.is_some_and(|last| {
                let parses_as = |shape| input::parse_value(&last.value_text, shape).is_ok();
                last.get_shape().is_some_and(parses_as)
            });
            (is_labeled || self.is_unlabeled_vector()) && self.diagnose_text().is_ok()
        };
        match self.parse_matrix() {
            Ok(found) => found.was_completed,
            Err(error) => error.kind == ParseErrorKind::Incomplete && !ends_with_step(),
        }
    }
}
