//! Digests of a question's definition, which detect that it was edited after an attempt.

use super::{Correct, FeedbackTiming, Lesson, Page, Question, Task};
use crate::expr::{Expr, SymbolId, derive_seed};
use crate::math::Float;

/// Hashes `parts`. Logs store the result, so the hash function must not change.
pub fn compute_digest(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let hash = parts
        .into_iter()
        .fold(0, |hash, part| derive_seed(hash, part.as_ref()));
    format!("{hash:016x}")
}

impl Lesson {
    /// Hashes everything that the grade of `question` depends on, except the seed and the user
    /// inputs. Prose, hints, points and the order of choices are excluded.
    pub fn compute_fingerprint(&self, page: &Page, question: &Question) -> String {
        let get_name = |symbol: SymbolId| match symbol {
            SymbolId::ANSWER => "answer".into(),
            _ => self.symbol_table[symbol].name.clone(),
        };
        let environment = self.create_environment::<Float>(page.setup_index, 0);
        let mut dependencies = environment.collect_dependencies(&question.collect_symbols());
        dependencies.sort_by_key(|&symbol| &self.symbol_table[symbol].name);

        let mut parts = self.describe_task(&question.task, &|expr| expr.to_source(&get_name));
        let placeholders = question.prompt.iter_expressions();
        parts.extend(placeholders.map(|expr| expr.to_source(&get_name)));
        parts.extend(page.given_symbols.iter().flatten().copied().map(get_name));
        for &symbol in &dependencies {
            parts.push(get_name(symbol));
            let formula = environment.get_formula(symbol);
            parts.extend(formula.map(|formula| formula.to_source(&get_name)));
            parts.extend(self.symbol_table[symbol].is_input.then(|| "input".into()));
            if self.symbol_table.is_camera_symbol(symbol) {
                let setup = &self.setups[page.setup_index];
                parts.extend(setup.random.map(|difficulty| difficulty.as_str().into()));
                parts.extend(setup.is_locked.then(|| "locked".into()));
                parts.extend(self.supports_any_convention.then(|| "any".into()));
            }
        }
        if self.feedback == FeedbackTiming::Deferred {
            parts.push("end".into());
            // Follow-through credit depends on which dependencies were asked before.
            let earlier = self.iter_questions().take(question.number - 1);
            for (other_page, other) in earlier {
                if other_page.setup_index == page.setup_index
                    && let Some(symbol) = other.get_answer_symbol()
                    && dependencies.contains(&symbol)
                {
                    parts.push(other.id.clone());
                }
            }
        }
        compute_digest(parts)
    }

    fn describe_task(&self, task: &Task, format_expr: &dyn Fn(&Expr) -> String) -> Vec<String> {
        match task {
            Task::Value(calculation) => {
                let (accept, tolerance) = (calculation.accept.as_ref(), calculation.tolerance);
                vec![
                    format_expr(&calculation.answer),
                    accept.map_or_default(|accept| format_expr(&accept.condition)),
                    tolerance.map_or_default(|value| value.to_string()),
                ]
            }
            Task::Choice { choices, .. } => {
                let mut parts = Vec::new();
                for choice in choices {
                    let condition = match &choice.correct {
                        Correct::Always(is_correct) => is_correct.to_string(),
                        Correct::When(condition) => format_expr(condition),
                    };
                    parts.push(format!("{}\n{condition}", choice.text.source()));
                }
                parts.sort();
                parts
            }
            Task::Order(items) => items.iter().map(|item| item.text.source().into()).collect(),
            Task::Bug(quantity) => {
                let mut parts = vec![format_expr(quantity)];
                for mistake in self.mistakes.iter() {
                    parts.push(mistake.title.source().into());
                    let replacements = mistake.get_replacements().iter();
                    parts.extend(replacements.map(|(_, formula)| format_expr(formula)));
                }
                parts
            }
        }
    }
}
