//! Grades a program's output on each test camera, in one format.

use std::sync::Arc;

use super::cameras::explain_runs;
use super::{MatrixFormat, OutputDiagnosis, TolerancePolicy, Verdict};
use crate::derivation::{Camera, ConventionRegistry};

/// The index of a test camera, the camera, and what the program printed for it.
type CameraOutput<'a> = (usize, &'a Camera, &'a str);

pub struct GradedCases {
    pub format: MatrixFormat,
    /// The cameras for which the program printed a matrix, simplest first.
    pub cases: Vec<TestCase>,
    /// The index of the failing case to explain, and whether its hypothesis holds on every case.
    pub explanation: Option<(usize, bool)>,
}

/// The program's result on one camera.
pub struct TestCase {
    /// The index of `camera` among the test cameras.
    index: usize,
    pub camera: Camera,
    pub diagnosis: OutputDiagnosis,
    output: String,
}

impl GradedCases {
    pub(super) fn new<'a>(
        outputs: impl Iterator<Item = CameraOutput<'a>>,
        conventions: &Arc<ConventionRegistry>,
        format: &MatrixFormat,
    ) -> Self {
        let create_case = |output| TestCase::new(output, conventions, format);
        let mut cases: Vec<_> = outputs.filter_map(create_case).collect();
        if let Some((general_case, simpler_cases)) = cases.split_last_mut() {
            for case in simpler_cases {
                case.reparse_using_layout(general_case, format);
            }
        }
        let mut diagnoses: Vec<_> = cases.iter_mut().map(|case| &mut case.diagnosis).collect();
        Self {
            format: format.clone(),
            explanation: explain_runs(&mut diagnoses),
            cases,
        }
    }

    pub(super) fn find_case(&self, camera_index: usize) -> Option<&TestCase> {
        self.cases.iter().find(|case| case.index == camera_index)
    }

    pub fn count_passed(&self) -> usize {
        self.cases.iter().filter(|case| case.is_passing()).count()
    }

    /// Whether some case fails, and one hypothesis holds on every case.
    pub fn is_explained(&self) -> bool {
        self.explanation.is_some_and(|(_, is_complete)| is_complete)
    }

    /// Returns the diagnosis of the explained case or, if all pass, of the most general one.
    pub fn get_representative(&self) -> Option<&OutputDiagnosis> {
        let explained = self.explanation.map(|(index, _)| &self.cases[index]);
        Some(&explained.or(self.cases.last())?.diagnosis)
    }

    /// Regrades every case in the format that is nearest on the most general failing camera.
    /// Returns `None` unless the other cameras confirm that format.
    pub(super) fn find_nearest_format(
        &self,
        conventions: &Arc<ConventionRegistry>,
    ) -> Option<Self> {
        let case = self.cases.iter().rfind(|case| !case.is_passing())?;
        let diagnose = |format: &MatrixFormat| {
            Some(TestCase::new(case.as_output(), conventions, format)?.diagnosis)
        };
        let format = case.diagnosis.find_nearest_format(diagnose)?.format?;
        let outputs = self.cases.iter().map(TestCase::as_output);
        let nearest = Self::new(outputs, conventions, &format);
        (nearest.is_explained() || nearest.count_passed() > self.count_passed()).then_some(nearest)
    }
}

impl TestCase {
    /// Returns `None` if `output` contains no matrix.
    fn new(
        (index, camera, output): CameraOutput,
        conventions: &Arc<ConventionRegistry>,
        format: &MatrixFormat,
    ) -> Option<Self> {
        let environment = format.convention.create_environment().with_camera(camera);
        let (symbol, policy) = (format.get_symbol(), TolerancePolicy::Program);
        let diagnosis = OutputDiagnosis::new(
            output,
            conventions,
            &environment,
            symbol,
            policy,
            format.order,
        )
        .ok()?;
        diagnosis.graded_value.as_requested()?;
        Some(Self {
            index,
            camera: camera.clone(),
            diagnosis,
            output: output.into(),
        })
    }

    fn as_output(&self) -> CameraOutput<'_> {
        (self.index, &self.camera, &self.output)
    }

    fn get_last_parsed_line(&self) -> Option<usize> {
        let found = self.diagnosis.graded_value.as_requested()?;
        Some(*found.lines.as_ref()?.end())
    }

    /// Reparses the output up to the line where the matrix ends in `general_case`. On a simple
    /// camera, a later matrix can be mistaken for the view matrix.
    fn reparse_using_layout(&mut self, general_case: &Self, format: &MatrixFormat) {
        if let Some(last_line) = general_case.get_last_parsed_line()
            && self.get_last_parsed_line() > Some(last_line)
            && self.output.lines().count() == general_case.output.lines().count()
        {
            let prefix: String = self.output.split_inclusive('\n').take(last_line).collect();
            let output = (self.index, &self.camera, &*prefix);
            if let Some(case) = Self::new(output, &self.diagnosis.conventions, format) {
                *self = case;
            }
        }
    }

    pub fn is_passing(&self) -> bool {
        self.diagnosis.grade.verdict == Verdict::Correct
    }
}
