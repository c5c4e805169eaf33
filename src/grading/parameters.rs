//! Converts between question instances and the parameters that the log stores for them.

use std::rc::Rc;

use crate::derivation::{Camera, Environment};
use crate::expr::{Expr, ParseContext, Scope, SymbolId};
use crate::input;
use crate::lesson::variant::VariantGenerator;
use crate::lesson::{Diagnostic, Lesson, QuestionInstance};
use crate::math::Shape;
use crate::progress::{
    AttemptScope, CONVENTION_KEY, CameraText, QuestionParameters, Run, UserInputs,
};

/// Collects the camera, inputs, picks and convention that the question depends on.
pub fn collect_parameters(instance: &QuestionInstance) -> QuestionParameters {
    let environment = &instance.setup_environment;
    let symbol_table = environment.symbol_table();
    let dependencies = environment.collect_dependencies(&instance.question.collect_symbols());
    let format_value = |symbol| {
        environment
            .get_value(symbol)
            .map_or_default(|value| value.to_input_text())
    };
    let is_parameter = |&&symbol: &&_| {
        !symbol_table.is_camera_symbol(symbol)
            && (symbol_table[symbol].is_input || symbol_table[symbol].formula.has_pick())
    };
    let camera = symbol_table
        .get_camera_symbols()
        .filter(|parts| parts.iter().any(|part| dependencies.contains(part)));
    let convention = Some(instance.conventions.get_active(symbol_table))
        .filter(|convention| !convention.is_default());
    QuestionParameters {
        camera: camera
            .map(|parts| parts.map(format_value))
            .map(|[eye, center, up]| CameraText { eye, center, up }),
        values: dependencies
            .iter()
            .filter(is_parameter)
            .map(|&symbol| (symbol_table[symbol].name.clone(), format_value(symbol)))
            .chain(convention.map(|convention| (CONVENTION_KEY.into(), convention.id.clone())))
            .collect(),
    }
}

/// Collects what determines the parameters of `instance`, in a run with `user_inputs`.
pub fn collect_scope(
    lesson: &Lesson,
    instance: &QuestionInstance,
    user_inputs: &UserInputs,
) -> AttemptScope {
    let setup_index = lesson.pages[instance.page_index].setup_index;
    let (setup, mut parameters) = (&lesson.setups[setup_index], collect_parameters(instance));
    let is_picked = |name: &String| {
        let symbol = lesson.symbol_table.find_symbol(name);
        symbol.is_some_and(|symbol| lesson.symbol_table[symbol].formula.has_pick())
    };
    let is_camera_random =
        setup.random.is_some() || setup.components.iter().flatten().any(Expr::has_pick);
    let depends_on_seed =
        parameters.camera.is_some() && is_camera_random || parameters.values.keys().any(is_picked);
    parameters
        .camera
        .take_if(|_| !lesson.has_editable_camera(setup_index));
    let mut editable = parameters.to_user_inputs();
    if lesson.supports_any_convention {
        let convention = lesson
            .conventions
            .get_active(instance.environment.symbol_table());
        editable.insert(CONVENTION_KEY.into(), convention.id.clone());
    }
    AttemptScope::new(
        depends_on_seed.then_some(instance.seed),
        editable,
        user_inputs,
    )
}

/// Generates the environment of each setup for the seed of `run`, without its user inputs.
pub fn generate_environments(
    lesson: &Lesson,
    generator: &VariantGenerator,
    run: Run,
) -> Result<Vec<Environment>, Diagnostic> {
    // Reuse the logged camera. The same seed may now generate another one, because adding a
    // question changes the sampling.
    let mut question_ids = vec![Vec::new(); lesson.setups.len()];
    for (page, question) in lesson.iter_questions() {
        question_ids[page.setup_index].push(question.id.as_str());
    }
    generator.generate_with_cameras(run.seed, |setup_index| {
        parse_camera(run.find_latest_camera(&question_ids[setup_index])?)
    })
}

fn parse_camera(CameraText { eye, center, up }: &CameraText) -> Option<Camera> {
    let [eye, center, up] =
        [eye, center, up].map(|text| Some(input::parse_value(text, Shape::Vector3).ok()?.value));
    Camera::new([eye?, center?, up?]).ok()
}

/// Instantiates every question of `lesson` as the tutor shows it in `run`.
pub fn instantiate_run(
    lesson: &Lesson,
    generator: &VariantGenerator,
    run: Run,
) -> Vec<QuestionInstance> {
    // If an edit has left the seed without a variant, its attempts still count on their own
    // parameters.
    let environments = generate_environments(lesson, generator, run).unwrap_or_else(|_| {
        let setup_indices = 0..lesson.setups.len();
        setup_indices
            .map(|setup_index| lesson.create_environment(setup_index, 0))
            .collect()
    });
    let apply_inputs = |(setup_index, environment)| {
        let is_editable = |symbol| {
            if lesson.symbol_table.is_camera_symbol(symbol) {
                lesson.has_editable_camera(setup_index)
            } else {
                lesson.symbol_table[symbol].is_input
            }
        };
        Rc::new(bind_values(
            lesson,
            &environment,
            run.user_inputs,
            is_editable,
        ))
    };
    let environments: Vec<_> = (0..).zip(environments).map(apply_inputs).collect();
    lesson.instantiate_questions(&environments, run.seed)
}

/// Builds the environment of a setup from those `parameters` that are allowed to vary.
pub(super) fn restore_environment(
    lesson: &Lesson,
    setup_index: usize,
    parameters: &QuestionParameters,
) -> Environment {
    let (symbol_table, setup) = (&lesson.symbol_table, &lesson.setups[setup_index]);
    let is_restored = |symbol: SymbolId| {
        let mut camera_symbols = symbol_table.get_camera_symbols().into_iter().flatten();
        let Some(index) = camera_symbols.position(|other| other == symbol) else {
            return symbol_table[symbol].is_input || symbol_table[symbol].formula.has_pick();
        };
        let Some(formula) = &setup.components[index] else {
            return !setup.is_locked || setup.random.is_some();
        };
        // A component that is computed from an input or a named pick is recomputed instead.
        let mut operands = formula.symbols().iter();
        operands.all(|&operand| symbol_table.is_camera_symbol(operand))
            && (!setup.is_locked || !formula.symbols().is_empty() || formula.has_pick())
    };
    let environment = lesson.create_environment(setup_index, 0);
    bind_values(
        lesson,
        &environment,
        &parameters.to_user_inputs(),
        is_restored,
    )
}

/// Binds the `values` whose symbols satisfy `is_allowed`, and selects the convention in `values`.
fn bind_values(
    lesson: &Lesson,
    environment: &Environment,
    values: &UserInputs,
    is_allowed: impl Fn(SymbolId) -> bool,
) -> Environment {
    let symbol_table = &lesson.symbol_table;
    let parse_binding = |(name, text): (&String, &String)| {
        let symbol = symbol_table.find_symbol(name)?;
        let parsed = input::parse_value(text, symbol_table[symbol].shape).ok()?;
        is_allowed(symbol).then(|| (symbol, parsed.value.into()))
    };
    let environment = environment.with_bindings(values.iter().filter_map(parse_binding));
    let convention = values
        .get(CONVENTION_KEY)
        .filter(|_| lesson.supports_any_convention)
        .and_then(|id| lesson.conventions.find_convention(id));
    match convention {
        Some(convention) => environment.with_symbol_table(symbol_table.convert_to(convention)),
        None => environment,
    }
}
