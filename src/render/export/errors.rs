//! Describes an error in a student's answer, for the class report.

use crate::grading::Finding;
use crate::grading::class::AnswerError;
use crate::lesson::QuestionInstance;
use crate::render::{Join, TemplateRenderer, findings};

pub fn describe_error(error: &AnswerError, instance: &QuestionInstance) -> String {
    let (environment, question) = (&*instance.environment, &instance.question.id);
    let renderer = TemplateRenderer::new_unmasked(environment);
    match error {
        AnswerError::Option(text) => {
            format!("{question}: chose “{}”", renderer.render_inline(text))
        }
        AnswerError::Finding(Finding::KnownMistake(mistake)) => match error.find_step() {
            Some(_) => renderer.render_inline(&mistake.title).to_string(),
            None => format!("{question}: {}", renderer.render_inline(&mistake.feedback)),
        },
        AnswerError::Finding(Finding::StoppedAtStep(step)) => {
            format!("{question}: stopped at {}", step.to_notation(environment))
        }
        AnswerError::Finding(finding) => {
            let sentences = findings::render_findings(std::slice::from_ref(finding), renderer);
            sentences.into_iter().join_with(" ").to_string()
        }
    }
}
