//! The compact answer key: one line per question, so that many variants fit on a few pages.

use maud::{Html, html};

use crate::lesson::{InstanceTask, Options, Question, SelectionMode};
use crate::math::Number;
use crate::render::{Glyphs, TemplateRenderer, format_points, select_equals_sign};

pub fn render_answer_line(
    question: &Question,
    task: &InstanceTask<Number>,
    renderer: TemplateRenderer,
) -> Html {
    let answer = match task {
        InstanceTask::Value(calculation, expected) => {
            let forms = expected.format_with_decimals();
            let prefix = calculation.accept.as_ref().map_or("", |_| "for example ");
            let format_decimals = |form| format!(" {} {form}", select_equals_sign(form));
            let decimals: String = forms[1..].iter().map(format_decimals).collect();
            format!("{prefix}{}{decimals}", forms[0])
        }
        InstanceTask::Options(options) if options.selection_mode == SelectionMode::Ordered => {
            format_ranks(options)
        }
        InstanceTask::Options(options) if let [only] = options.expected[..] => {
            let text = renderer.render_inline(&options.alternatives[only].text);
            format!("option {}: {text}", only + 1)
        }
        InstanceTask::Options(options) => {
            let numbers = options.expected.iter().map(|index| (index + 1).to_string());
            format!("options {}", numbers.collect::<Vec<_>>().join(", "))
        }
    };
    html! { p { b { (question.number) ". " } (Glyphs::Unicode.sanitize_text(&answer)) span.muted { "  [" (format_points(question.points)) "]" } } }
}

/// Formats what belongs in the blanks of an ordering, from the top.
pub fn format_ranks(options: &Options<Number>) -> String {
    let ranks: Vec<_> = options.list_ranks().iter().map(usize::to_string).collect();
    format!("in the blanks, from the top: {}", ranks.join(", "))
}
