//! Exports scores as the results.json of a Gradescope autograder.

use serde_json::{Value as Json, json};

use crate::derivation::Step;
use crate::grading::class::{ClassReport, Student};
use crate::grading::partial_credit::{POINTS_PER_STEP, StepScore};
use crate::render::Glyphs;

/// One entry of `tests`.
struct TestResult {
    name: String,
    points: f64,
    max_points: f64,
    output: String,
}

/// Returns the results of `test`. `message` is its diagnosis.
pub fn render_program_results(scores: [StepScore; 3], message: &str) -> String {
    let build_result = |score: StepScore| {
        let (name, requirement) = match score.step {
            Step::Frame => (
                "Frame",
                "The matrix must contain the camera's three axes, each of length 1.",
            ),
            Step::Rotation => (
                "Rotation",
                "The matrix must turn the camera's axes onto x, y and z, in that order.",
            ),
            Step::Translation => ("Translation", "The matrix must move the eye to the origin."),
        };
        let output = if score.is_passing() {
            "This step is correct on every camera.".into()
        } else {
            let failed_count = score.camera_count - score.passed_count;
            format!("{requirement} Cameras on which yours does not: {failed_count}.")
        };
        TestResult {
            name: name.into(),
            points: score.compute_points(),
            max_points: POINTS_PER_STEP,
            output,
        }
    };
    render_results(&scores.map(build_result), message)
}

impl ClassReport<'_> {
    /// Returns the results of an upload with one student's answers. Any other upload is an error,
    /// whose results score 0 and tell the student what to upload.
    pub fn to_gradescope_results(&self) -> Result<String, String> {
        let mut students = Vec::from_iter(&self.students);
        students.retain(|student| student.count_answers() > 0);
        let (student, summary) = match students[..] {
            [student] => (Some(student), "Your answers were graded."),
            [] => (
                None,
                "Your upload has no answers to this assignment. In lookat-tutor, open the lesson, choose Hand in, and upload the file that it writes.",
            ),
            _ => (
                None,
                "Your upload has hand-ins from several progress logs. Upload only one.",
            ),
        };
        let mut message = summary.to_owned();
        for (file, reason) in &self.skipped_files {
            message.extend(["\n", file, ": left out: ", reason]);
        }
        let results = render_results(&self.build_question_results(student), &message);
        match student {
            Some(_) => Ok(results),
            None => Err(results),
        }
    }

    fn build_question_results(&self, student: Option<&Student>) -> Vec<TestResult> {
        let mut results = Vec::new();
        for (lesson_index, lesson) in self.lessons.iter().enumerate() {
            for (index, (_, question)) in lesson.iter_questions().enumerate() {
                let result =
                    student.and_then(|student| student.lessons[lesson_index].results[index]);
                let output = match result {
                    None => "You have not answered this question.",
                    Some(result) if result.points >= question.points => "You earned the points.",
                    Some(_) => "No answer earned the points. Open the lesson to review it.",
                };
                results.push(TestResult {
                    name: format!("{}: {}", lesson.id, question.id),
                    points: result.map_or(0.0, |result| result.points),
                    max_points: question.points,
                    output: output.into(),
                });
            }
        }
        results
    }
}

fn render_results(results: &[TestResult], message: &str) -> String {
    let round_points = |points: f64| (points * 1000.0).round() / 1000.0;
    let serialize_result = |result: &TestResult| {
        json!({
            "name": result.name,
            "score": round_points(result.points),
            "max_score": result.max_points,
            "status": if result.points >= result.max_points { "passed" } else { "failed" },
            "output": result.output,
        })
    };
    let points = results.iter().map(|result| round_points(result.points));
    let total = points.fold(0.0, |sum, points| sum + points);
    let document = json!({
        "score": round_points(total),
        "output": Glyphs::Unicode.sanitize_text(message),
        // The default at this level is HTML, and `message` quotes the student's text.
        "output_format": "text",
        "tests": results.iter().map(serialize_result).collect::<Json>(),
    });
    format!("{document:#}\n")
}
