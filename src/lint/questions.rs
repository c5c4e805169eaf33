//! Warnings for a valid lesson that reveals an answer, omits a needed value or accepts a mistake.

use std::collections::HashSet;
use std::sync::Arc;

use super::allow_list::AllowList;
use super::exposure::ExposureIndex;
use crate::derivation::{Effect, Environment, find_undetectable_mistakes, generate_likely_edits};
use crate::expr::{Expr, Message, Scope, SymbolId};
use crate::lesson::variant::VariantGenerator;
use crate::lesson::{Calculation, Diagnostic, Difficulty, FeedbackTiming, Lesson, Page, Question};
use crate::math::{Float, Number, Shape, Value};
use crate::render::HiddenAnswer;

pub fn lint_questions(lesson: &Lesson, allow_list: &AllowList) -> Vec<Diagnostic> {
    let Ok(setups) = VariantGenerator::new(lesson).generate_variant(0) else {
        return Vec::new();
    };
    let mut warnings = Vec::new();
    // The picks displayed on the pages so far.
    let mut displayed_picks = HashSet::new();
    // With deferred feedback, students can view every page before they submit.
    let is_deferred = lesson.feedback == FeedbackTiming::Deferred;
    let mut exposures: Vec<_> = setups.iter().map(|_| ExposureIndex::default()).collect();
    for page in lesson.pages.iter().filter(|_| is_deferred) {
        exposures[page.setup_index].add_page(page, &setups[page.setup_index]);
    }
    for page in &lesson.pages {
        let (environment, exposure) = (&setups[page.setup_index], &mut exposures[page.setup_index]);
        if !is_deferred {
            *exposure = ExposureIndex::default();
            exposure.add_page(page, environment);
        }
        let page_picks = collect_displayed_picks(page, environment);
        displayed_picks.extend(&page_picks);
        for question in &page.questions {
            let Some(calculation) = question.as_calculation() else {
                continue;
            };
            let Ok(expected) = calculation.answer.evaluate(environment) else {
                continue;
            };
            let linter = QuestionLinter {
                lesson,
                page,
                question,
                calculation,
                environment,
                expected,
                float_environment: environment.to_float(),
                dependencies: environment.collect_dependencies(calculation.answer.symbols()),
            };
            // Practice mode shows the question's page without the earlier pages.
            let picks = match question.skill {
                Some(_) => &page_picks,
                None => &displayed_picks,
            };
            let messages = [
                ("revealed-answer", linter.check_revealed_answer(exposure)),
                ("revealed-answer", linter.check_displayed_camera()),
                ("missing-given", linter.check_missing_given()),
                ("rejected-example", linter.check_example_answer()),
                ("hidden-pick", linter.check_undisplayed_pick(picks)),
                ("wide-tolerance", linter.check_tolerance()),
                ("unequal-formulas", linter.check_alternative_formulas()),
            ];
            let create_warning = |(name, message): (_, Option<_>)| {
                allow_list.create_warning(name, &question.span, message?)
            };
            warnings.extend(messages.into_iter().filter_map(create_warning));
            warnings.extend(linter.check_hidden_mistakes(allow_list));
        }
    }
    warnings
}

/// Returns the picks on which the values that `page` displays depend.
fn collect_displayed_picks(page: &Page, environment: &Environment) -> HashSet<SymbolId> {
    let table = environment.symbol_table();
    let mut symbols = page.shown_symbols.clone();
    symbols.extend(page.given_symbols.iter().flatten());
    symbols.extend(table.get_camera_symbols().into_iter().flatten());
    symbols.extend(page.iter_placeholders().flat_map(Expr::symbols));
    for question in &page.questions {
        symbols.extend(question.prompt.iter_expressions().flat_map(Expr::symbols));
    }
    let mut dependencies = environment.collect_dependencies(&symbols);
    dependencies.retain(|&symbol| table[symbol].formula.has_pick());
    dependencies.into_iter().collect()
}

struct QuestionLinter<'a> {
    lesson: &'a Lesson,
    page: &'a Page,
    question: &'a Question,
    calculation: &'a Calculation,
    environment: &'a Environment,
    float_environment: Environment<Float>,
    expected: Value<Number>,
    /// The symbols on which the answer depends.
    dependencies: Vec<SymbolId>,
}

impl QuestionLinter<'_> {
    fn check_revealed_answer(&self, exposure: &ExposureIndex) -> Option<Message> {
        // A page's `given` values contain the answer intentionally.
        let hidden_answer = HiddenAnswer::from_question(self.question, &[], self.environment)
            .filter(|_| self.page.given_symbols.is_none())?;
        // The prompt may state a later step, so only the answer expression itself counts there.
        let mut placeholders = self.question.prompt.iter_expressions();
        let source = if placeholders.any(|expr| *expr == hidden_answer.answer) {
            "its own `ask`"
        } else {
            exposure.find_exposure(&hidden_answer, &self.expected, self.environment)?
        };
        let description = format!("{source} reveals the answer to `{}`", self.question.id);
        let help = "move it to `explain`, or give the question its own camera";
        Some(Message::new(description, help))
    }

    /// Warns if the answer equals a displayed camera part even on the general test camera.
    fn check_displayed_camera(&self) -> Option<Message> {
        let (symbol_table, answer) = (&self.lesson.symbol_table, &self.calculation.answer);
        let parts = symbol_table.get_camera_symbols();
        let parts = parts.filter(|_| self.expected.shape() == Shape::Vector3)?;
        let test_camera = &self.lesson.conventions.test_camera;
        let general = self.float_environment.with_camera(test_camera);
        let is_shown = |part: &SymbolId| match &self.page.given_symbols {
            Some(given) => given.contains(part),
            None => answer.as_symbol() != Some(*part),
        };
        let is_answer = |part: &SymbolId| is_equivalent(*part, answer, &general);
        let name = &symbol_table[parts.into_iter().filter(is_shown).find(is_answer)?].name;
        let id = &self.question.id;
        let description = format!("the page shows `{name}`, which is the answer to `{id}`");
        let help = "say what the page starts from, as in given = [\"M\"]";
        Some(Message::new(description, help))
    }

    fn check_missing_given(&self) -> Option<Message> {
        let environment = self.page.apply_given_values(self.environment)?;
        let is_missing = |symbol: &SymbolId| {
            environment.symbol_table()[*symbol].is_input && !self.page.displays_symbol(*symbol)
        };
        let dependencies = environment.collect_dependencies(self.calculation.answer.symbols());
        let name = &self.lesson.symbol_table[dependencies.into_iter().find(is_missing)?].name;
        let id = &self.question.id;
        let description = format!("`{id}` needs `{name}`, which this page does not give");
        let help = "add it to `given`, or write the answer from what is given";
        Some(Message::new(description, help))
    }

    fn check_example_answer(&self) -> Option<Message> {
        let (id, accept) = (&self.question.id, self.calculation.accept.as_ref()?);
        let result = self
            .environment
            .evaluate_condition(&accept.example_condition);
        let description = format!("the `answer` of `{id}` does not satisfy its `accept`");
        (result != Ok(true)).then(|| Message::new(description, "make them agree"))
    }

    fn check_undisplayed_pick(&self, displayed_picks: &HashSet<SymbolId>) -> Option<Message> {
        let (id, symbol_table) = (&self.question.id, &self.lesson.symbol_table);
        let symbol = self.dependencies.iter().find(|&&symbol| {
            symbol_table[symbol].formula.has_pick() && !displayed_picks.contains(&symbol)
        })?;
        let name = &symbol_table[*symbol].name;
        let description = format!("`{id}` needs `{name}`, which is picked at random and not shown");
        let help = format!("put {{{{ {name} }}}} in this page's text");
        Some(Message::new(description, help))
    }

    /// Each mistake is allowed by its own id, so that allowing one does not conceal another.
    fn check_hidden_mistakes(&self, allow_list: &AllowList) -> Option<Diagnostic> {
        let (lesson, environment) = (self.lesson, &self.float_environment);
        let (answer, span) = (&self.calculation.answer, &self.question.span);
        let difficulty = lesson.setups[self.page.setup_index].random;
        let is_plain = self.page.given_symbols.is_none() && self.calculation.accept.is_none();
        let is_fixed = is_plain && difficulty.is_none() && !environment.has_pick(answer.symbols());
        let mut hidden = Vec::new();
        if is_fixed {
            let camera = &lesson.conventions.test_camera;
            let known = find_undetectable_mistakes(environment, answer, &lesson.mistakes, camera);
            hidden.extend(known.into_iter().filter(|known| known.is_common).cloned());
            let edits = generate_likely_edits(environment, answer).into_iter();
            hidden.extend(edits.map(Arc::new));
        }
        // Wrong values may coincide with the answer on a camera along an axis.
        if difficulty != Some(Difficulty::Axes) {
            hidden.extend_from_slice(&self.calculation.wrong_answers);
        }
        hidden.retain(|mistake| mistake.is_hidden(environment, answer));
        let mut ids: Vec<_> = hidden.iter().map(|mistake| mistake.id.as_str()).collect();
        ids.retain(|id| !allow_list.is_allowed(id, span));
        let help = if is_fixed && lesson.symbol_table.roles.is_some() {
            let camera = &lesson.conventions.test_camera_text;
            format!("use a random camera, or one such as {camera}")
        } else {
            "change the numbers or the `wrong` value".into()
        };
        let (id, list) = (&self.question.id, ids.join("` or `"));
        let text = format!("these numbers hide a mistake: `{id}` is still correct with `{list}`");
        (!ids.is_empty()).then(|| allow_list.build_warning(&ids, span, Message::new(text, help)))
    }

    fn check_tolerance(&self) -> Option<Message> {
        let (calculation, tolerance) = (self.calculation, self.calculation.tolerance?);
        // An answer of zero differs from the expected value by that value.
        let mut errors = vec![self.expected.clone()];
        for wrong in &calculation.wrong_answers {
            let value = wrong.evaluate_answer(self.environment, &calculation.answer);
            errors.extend(value.map(|value| value.minus(&self.expected)));
        }
        let mut distances = errors.iter().map(|error| error.to_padded_matrix().amax());
        distances.find(|&distance| distance > 0.0 && distance <= tolerance)?;
        let id = &self.question.id;
        let description = format!("the tolerance of `{id}` lets zero or a `wrong` value pass");
        Some(Message::new(description, "lower it, or leave it out"))
    }

    fn check_alternative_formulas(&self) -> Option<Message> {
        self.dependencies.iter().find_map(|&symbol| {
            let definition = &self.lesson.symbol_table[symbol];
            let (key, _) = definition
                .iter_alternatives()
                .find(|(_, other)| !is_equivalent(symbol, other, &self.float_environment))?;
            let name = &definition.name;
            let text = format!("the `{key}` of `{name}` has a different value from its `is`");
            Some(Message::new(text, "make them agree"))
        })
    }
}

/// Whether `expr` has the value of `symbol`.
fn is_equivalent(symbol: SymbolId, expr: &Expr, environment: &Environment<Float>) -> bool {
    let expected = environment.get_value(symbol);
    Effect::from_results(&expected, &expr.evaluate(environment)) == Effect::Unchanged
}
