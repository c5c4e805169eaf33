//! Interprets the camera, convention and matrix layout flags.

use std::iter::zip;
use std::sync::Arc;

use super::CliError;
use super::args::{CameraArgs, ListingArgs};
use super::source::format_parse_failure;
use crate::derivation::{Camera, Convention, ConventionRegistry, Environment, MatrixKind};
use crate::expr::{Expr, Scope};
use crate::grading::{MatrixFormat, MatrixOrder};
use crate::input;
use crate::math::{Number, Shape, Value};
use crate::progress::UserInputs;

impl CameraArgs {
    /// Parses the camera flags. With `--eye`, omitted camera vectors take their defaults.
    pub(super) fn to_user_inputs(
        &self,
        conventions: &ConventionRegistry,
    ) -> Result<UserInputs, CliError> {
        let mut parts = self.parse_camera_vectors()?;
        if self.eye.is_some() {
            let convention = conventions.get_default();
            let environment = self.build_environment(convention)?;
            let symbols = convention.roles.get_camera_symbols();
            parts = symbols.map(|symbol| environment.get_value(symbol).ok());
        }
        let named = Camera::PARAMETER_NAMES.into_iter().zip(parts);
        Ok(named
            .filter_map(|(name, value)| Some((name.to_owned(), value?.to_input_text())))
            .collect())
    }

    /// Parses eye, center and up; each is `None` if its flag is absent.
    fn parse_camera_vectors(&self) -> Result<[Option<Value<Number>>; 3], CliError> {
        let eye = parse_vector_flag("--eye", self.eye.as_deref())?;
        let gaze = parse_vector_flag("--gaze", self.gaze.as_deref())?;
        let gaze_target = gaze.zip(eye.as_ref()).map(|(gaze, eye)| eye.plus(&gaze));
        let center = parse_vector_flag("--center", self.center.as_deref())?;
        let up = parse_vector_flag("--up", self.up.as_deref())?;
        Ok([eye, center.or(gaze_target), up])
    }

    /// Builds the environment of `convention` with this camera. Fails if the camera is degenerate.
    pub(super) fn build_environment(
        &self,
        convention: &Convention,
    ) -> Result<Environment, CliError> {
        let roles = convention.roles;
        let parts = zip(roles.get_camera_symbols(), self.parse_camera_vectors()?);
        let bindings = parts.filter_map(|(symbol, value)| Some((symbol, value?.into())));
        let mut environment = convention.create_environment().with_bindings(bindings);
        if let Some(gaze) = parse_vector_flag("--gaze", self.gaze.as_deref())? {
            if gaze.is_zero() {
                let message = "--gaze is the zero vector, so the view direction is undefined; give a nonzero vector";
                return Err(CliError::InvalidInput(message.into()));
            }
            // Bind center to the formula `eye + gaze`, so that the output displays the gaze.
            let center = Expr::from_symbol(roles.eye).plus(&Expr::from_value(&gaze));
            environment = environment.with_formulas(&[(roles.center, center)]);
        }
        if let Some(Err(frame_error)) = environment.evaluate_camera() {
            let note = "Libraries return NaN, zero rows or noise for it.";
            return Err(format!("this camera has no frame: {frame_error} {note}").into());
        }
        Ok(environment)
    }
}

impl ListingArgs {
    pub(super) fn to_matrix_format(self, convention: &Arc<Convention>) -> MatrixFormat {
        MatrixFormat {
            convention: convention.clone(),
            kind: if self.pose {
                MatrixKind::Pose
            } else {
                MatrixKind::View
            },
            order: if self.columns {
                MatrixOrder::ColumnMajor
            } else {
                MatrixOrder::RowMajor
            },
        }
    }
}

pub fn parse_vector_flag(
    flag: &str,
    text: Option<&str>,
) -> Result<Option<Value<Number>>, CliError> {
    let Some(text) = text else { return Ok(None) };
    let parsed = input::parse_value(text, Shape::Vector3);
    let parsed = parsed.map_err(|error| format_parse_failure(flag, text, error))?;
    Ok(Some(parsed.value))
}
