//! Tests a student's lookAt program, in any language, on cameras from simplest to most general.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::schedule::{ProcessOutcome, ProcessRun, RunSchedule};
use super::test_cases::{GradedCases, TestCase};
use super::{MatrixFormat, OutputDiagnosis};
use crate::derivation::{Camera, ConventionRegistry};
use crate::input;
use crate::math::{Scalar, Shape, Value};

#[derive(Deserialize)]
struct TestCameras {
    /// The nine arguments of gluLookAt for each camera, simplest first.
    cameras: Vec<String>,
    /// The description and the nine arguments of each degenerate camera.
    #[serde(rename = "without_frame")]
    degenerate_cameras: Vec<(String, String)>,
}

pub struct TestReport {
    /// Every camera that counts, simplest first.
    pub results: Vec<(Camera, CameraResult)>,
    pub graded: GradedCases,
    /// The same outputs in another format, in which they have fewer faults or none.
    pub nearest: Option<GradedCases>,
    /// The description of each degenerate camera, and the program's behavior on it.
    pub degenerate_results: Vec<(String, &'static str)>,
}

pub enum CameraResult {
    Passed,
    Failed,
    /// The run on `input`, the nine numbers written to stdin, produced no matrix.
    NoMatrix {
        input: String,
        run: ProcessRun,
    },
    /// The test ended early, because another run could not start or exceeded a limit.
    NotRun,
}

impl TestReport {
    /// Returns the format in which every camera passes, which may be the selected one.
    pub fn find_passing_format(&self) -> Option<&MatrixFormat> {
        let nearest = self.nearest.as_ref().unwrap_or(&self.graded);
        (nearest.count_passed() == self.results.len()).then_some(&nearest.format)
    }
}

/// Calls `run_program` with the stdin text and the timeout for each test camera.
pub fn test_program(
    run_program: impl Fn(&str, Duration) -> ProcessRun + Sync,
    conventions: &Arc<ConventionRegistry>,
    format: &MatrixFormat,
) -> TestReport {
    let file: TestCameras = toml::from_str(include_str!("../../lessons/model/test-cameras.toml"))
        .expect("test-cameras.toml should match `TestCameras`");
    let mut inputs: Vec<_> = file.cameras.iter().map(String::as_str).collect();
    let cameras: Option<Vec<_>> = inputs.iter().copied().map(parse_camera).collect();
    let cameras = cameras.expect("each entry of `cameras` should be a nondegenerate camera");
    inputs.extend(file.degenerate_cameras.iter().map(|(_, input)| &**input));
    let grade_runs = |runs: &[Option<ProcessRun>]| {
        let outputs = cameras.iter().enumerate().filter_map(|(index, camera)| {
            let run = runs[index].as_ref()?;
            let has_exited = matches!(run.outcome, ProcessOutcome::Exited(_));
            has_exited.then_some((index, camera, run.stdout.as_str()))
        });
        GradedCases::new(outputs, conventions, format)
    };

    let mut schedule = RunSchedule::run_all(run_program, &inputs, cameras.len());
    let mut graded = grade_runs(&schedule.runs);
    // Interference between runs does not produce a matrix that one hypothesis predicts everywhere.
    let is_trusted = |case: &TestCase| graded.is_explained() || case.is_passing();
    let is_doubtful = |&index: &usize| !graded.find_case(index).is_some_and(is_trusted);
    let doubtful_indices: Vec<_> = (0..cameras.len()).filter(is_doubtful).collect();
    if !doubtful_indices.is_empty() {
        schedule.rerun_sequentially(&doubtful_indices);
        graded = grade_runs(&schedule.runs);
    }

    let degenerate_runs = schedule.runs.split_off(cameras.len());
    let mut degenerate_results = Vec::new();
    for ((description, _), run) in file.degenerate_cameras.iter().zip(degenerate_runs) {
        if let (Some(run), Some(example)) = (run, graded.cases.first()) {
            let behavior = describe_behavior(&run, &example.diagnosis);
            degenerate_results.push((description.clone(), behavior));
        }
    }
    let classify_run = |(index, run): (usize, _)| match (graded.find_case(index), run) {
        (Some(case), _) if case.is_passing() => CameraResult::Passed,
        (Some(_), _) => CameraResult::Failed,
        (None, Some(run)) => CameraResult::NoMatrix {
            input: inputs[index].into(),
            run,
        },
        (None, None) => CameraResult::NotRun,
    };
    let results = schedule.runs.into_iter().enumerate().map(classify_run);
    TestReport {
        results: cameras.into_iter().zip(results).collect(),
        degenerate_results,
        nearest: graded.find_nearest_format(conventions),
        graded,
    }
}

fn parse_camera(input: &str) -> Option<Camera> {
    let rows = input::parse_value(input, Shape::Matrix3).ok()?.value;
    let get_row = |row| {
        Value::from_fn(Shape::Vector3, |index, _| {
            rows.get_entry(row, index).clone()
        })
    };
    Camera::new([0, 1, 2].map(get_row)).ok()
}

/// Describes the result of `run` on a degenerate camera. `example` is from a valid camera.
fn describe_behavior(run: &ProcessRun, example: &OutputDiagnosis) -> &'static str {
    let found = input::find_value_in_output(&run.stdout, "M", &example.expected);
    match (&run.outcome, found.map(|found| found.parsed)) {
        (ProcessOutcome::TimedOut, _) => "it does not finish",
        (ProcessOutcome::Exited(_), Ok(parsed)) if parsed.has_nan => "it prints NaN or infinity",
        (ProcessOutcome::Exited(_), Ok(parsed))
            if parsed.value.determinant().to_f64().abs() < 1e-6 =>
        {
            "it prints a matrix that flattens the scene"
        }
        (ProcessOutcome::Exited(_), Ok(_)) => "it prints a matrix all the same",
        (ProcessOutcome::Exited(0), Err(_)) => "it prints no matrix",
        _ => "it stops with an error",
    }
}
