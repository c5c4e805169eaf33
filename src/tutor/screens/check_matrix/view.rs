//! Builds the view of the "Check my matrix" screen.

use super::{CheckMatrix, State, Task};
use crate::derivation::{Decomposition, MatrixKind};
use crate::grading::{MatrixOrder, OutputDiagnosis, Verdict};
use crate::math::{NumberStyle, Shape};
use crate::render::scene::Picture;
use crate::render::{Block, Text, Tone, ValueRow, Visibility, decomposition, diagnosis, values};
use crate::tutor::{ExpectedInput, Location, ValuesPanel, View};

impl CheckMatrix {
    pub fn build_view(&self, number_style: NumberStyle) -> View {
        let (environment, is_editing) = (&self.inputs.environments[0], self.inputs.is_open());
        let format = self.get_format();
        let kind = match self.kind {
            MatrixKind::View => "view matrix",
            MatrixKind::Pose => "pose",
        };
        let order = match self.order {
            MatrixOrder::RowMajor => "rows",
            MatrixOrder::ColumnMajor => "columns",
        };
        let mut view = View {
            location: Location::CheckMatrix {
                is_checked: self.has_result(),
            },
            title: "Check my matrix".into(),
            position: format!("{} {kind}, by {order}", format.convention.id),
            expected_input: ExpectedInput::ProgramOutput,
            is_typing: is_editing || matches!(self.state, State::Typing),
            ..View::default()
        };
        if self.task == Task::Check {
            let visibility = Visibility::new(environment, false);
            let render_row = |(symbol, content)| ValueRow::new(&visibility, symbol, content, &[]);
            view.values = ValuesPanel {
                title: "Your camera",
                rows: values::list_inputs(&visibility, &[])
                    .into_iter()
                    .map(render_row)
                    .collect(),
            };
            view.given_values = Some(values::render_camera(environment));
        }
        if is_editing {
            (view.editor, view.expected_input) =
                (self.inputs.render_blocks(), ExpectedInput::Camera);
        }
        match &self.state {
            State::Checked(report) => {
                view.appendix = diagnosis::render_diagnosis(report, number_style);
                view.picture = build_comparison(report.get_displayed_diagnosis());
            }
            State::Decomposed(camera) => self.add_decomposition(&mut view, camera, number_style),
            State::ParseFailed(error) => {
                let message = format!("That could not be checked: {error}.");
                view.feedback = vec![Block::with_tone(message, Tone::Error)];
            }
            State::Typing | State::Unfocused if is_editing => {
                let prompt = "First give the eye, center and up that you used. \
                              If you have only a matrix, paste it now to find its camera.";
                view.page = vec![Block::Paragraph(prompt.into())];
            }
            State::Typing | State::Unfocused => {
                view.page = vec![Block::Paragraph(self.format_prompt().into())];
                view.input = vec![self.render_field()];
            }
        }
        view
    }

    fn format_prompt(&self) -> String {
        let kind = self.kind.as_str();
        match self.task {
            Task::Check => format!(
                "Paste the {kind} that your program printed, or type it row by row. You can also \
                 give one vector, or lines of your working such as {}.",
                diagnosis::format_example_line(&self.inputs.environments[0])
            ),
            Task::Decompose => {
                format!("Paste a {kind}, or type it row by row, to find its camera.")
            }
        }
    }

    fn render_field(&self) -> Block {
        let submission = self.get_submission();
        let echo = match &self.pasted_log {
            Some(log) => Ok(format!("{} lines pasted.", log.lines().count())),
            None => match submission.parse_matrix() {
                Ok(found) if found.was_completed => {
                    Ok("Twelve entries are here; 0 0 0 1 may be left out.".into())
                }
                Ok(_) => Ok("All the entries are here.".into()),
                Err(error) if self.task == Task::Decompose => Err(error),
                Err(_) => submission
                    .diagnose_text()
                    .map(|report| format!("Read: {}.", report.step_labels.join(", "))),
            },
        };
        let echo = echo
            .map(|message| Text::with_style(message, Tone::Muted))
            .map_err(|error| error.detail);
        let label = &submission.environment.symbol_table()[submission.format.get_symbol()].label;
        Block::Field(self.field.render_field(
            label.as_str().into(),
            matches!(self.state, State::Typing),
            echo,
        ))
    }

    fn add_decomposition(
        &self,
        view: &mut View,
        camera: &Decomposition,
        number_style: NumberStyle,
    ) {
        view.page = decomposition::render_properties(camera);
        view.values = ValuesPanel {
            title: "Its camera",
            rows: decomposition::render_camera_rows(camera),
        };
        view.aside = decomposition::render_camera_list(camera);
        view.appendix = decomposition::render_working(camera, number_style);
        view.picture = camera.to_camera().and_then(|recovered| {
            let environment = self.get_format().convention.create_environment();
            Picture::from_frame(&environment.with_camera(&recovered))
        });
    }
}

/// Compares the views through an incorrect matrix and through the correct one.
fn build_comparison(report: &OutputDiagnosis) -> Option<Picture> {
    let (parsed, format) = (
        report.graded_value.as_parsed_value(),
        report.format.as_ref()?,
    );
    let matrix = format
        .convention
        .roles
        .to_column_convention(parsed.value.to_padded_matrix());
    let view_matrix = match format.kind {
        MatrixKind::View => matrix,
        MatrixKind::Pose => matrix.try_inverse()?,
    };
    (report.grade.verdict != Verdict::Correct
        && !parsed.has_nan
        && parsed.value.shape() == Shape::Matrix4)
        .then(|| Picture::new_comparison(&report.environment, view_matrix))
}
