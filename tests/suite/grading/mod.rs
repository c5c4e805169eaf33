//! Verdicts, diagnoses, step errors and scores.

mod class;
mod course_system;
mod diagnosis;
mod evidence;
mod fairness;
mod formats;
mod hypotheses;
mod long_lessons;
#[cfg(unix)]
mod program;
mod rounding;
mod step_errors;
mod written_steps;
