//! The environments that a screen evaluates: the lesson's setups, overridden by user inputs.

mod editor;

use std::rc::Rc;
use std::sync::Arc;

use super::form::{Form, TextField};
use crate::derivation::{Convention, ConventionRegistry, Definition, Environment, SymbolTable};
use crate::expr::{Expr, Operation, ParseContext, Scope, SymbolId};
use crate::input::{self, ParseError, ParsedValue};
use crate::math::{Number, Shape, Value};
use crate::progress::{CONVENTION_KEY, UserInputs};

pub struct InputEditor {
    /// The environment of each setup, as generated from the lesson.
    base_environments: Vec<Rc<Environment>>,
    /// `base_environments` with the last valid user inputs applied.
    pub environments: Vec<Rc<Environment>>,
    pub user_inputs: UserInputs,
    /// The editable symbols: the first setup's camera unless it is locked, then the other inputs.
    editable_symbols: Vec<SymbolId>,
    /// The editable symbols that the current page does not offer.
    pub hidden_symbols: Vec<SymbolId>,
    form: Form,
    state: State,
    /// `None` if the convention is not selectable.
    conventions: Option<Arc<ConventionRegistry>>,
    /// The table as the lesson defines it, before a convention is selected.
    source_table: Arc<SymbolTable>,
    /// Why the field values are unusable although they parse.
    validation_error: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Closed,
    /// Closed, with edits that `take_new_camera` has not yet returned.
    Changed,
    /// Open, displaying the fields from this index in `editable_symbols`.
    Open(usize, EditState),
}

#[derive(Clone, Copy, PartialEq)]
enum EditState {
    Unmodified,
    /// Enter advances to the next field.
    InProgress,
    /// All the fields were filled at once, so Enter accepts them.
    Complete,
}

impl InputEditor {
    pub fn new(
        base_environments: Vec<Environment>,
        locked: bool,
        user_inputs: &UserInputs,
    ) -> Self {
        let base_environments: Vec<_> = base_environments.into_iter().map(Rc::new).collect();
        let environment = &base_environments[0];
        let symbol_table = environment.symbol_table();
        // A camera vector that depends on another input is computed, so it is not editable.
        let depends_on_input = |symbol| {
            let mut dependencies = environment.collect_dependencies(&[symbol]).into_iter();
            dependencies
                .any(|other| symbol_table[other].is_input && !symbol_table.is_camera_symbol(other))
        };
        let is_editable = |&symbol: &SymbolId| {
            symbol_table[symbol].is_input
                && !(symbol_table.is_camera_symbol(symbol) && (locked || depends_on_input(symbol)))
        };
        let editable_symbols: Vec<_> = symbol_table.iter_symbols().filter(is_editable).collect();
        let create_field = |&symbol: &SymbolId| {
            let format_default = || Some(environment.get_value(symbol).ok()?.to_input_text());
            let entered = user_inputs.get(&symbol_table[symbol].name).cloned();
            let text = entered.or_else(format_default).unwrap_or_default();
            TextField::new(strip_parentheses(&text))
        };
        let mut fields: Vec<_> = editable_symbols.iter().map(create_field).collect();
        fields.extend(fields.is_empty().then(TextField::default));
        let mut user_inputs = user_inputs.clone();
        user_inputs.retain(|name, _| {
            let symbol = symbol_table.find_symbol(name);
            symbol.is_some_and(|symbol| editable_symbols.contains(&symbol))
        });
        let mut editor = Self {
            source_table: symbol_table.clone().into(),
            hidden_symbols: Vec::new(),
            environments: base_environments.clone(),
            base_environments,
            user_inputs,
            editable_symbols,
            form: Form::new(fields),
            state: State::Closed,
            conventions: None,
            validation_error: None,
        };
        if !editor.user_inputs.is_empty() && !editor.apply_inputs() {
            editor.open_editor(true);
        }
        editor
    }

    /// Creates an editor for the derivation without a lesson, with any camera and convention.
    pub fn from_derivation(
        conventions: &Arc<ConventionRegistry>,
        user_inputs: &UserInputs,
    ) -> Self {
        let environments = vec![conventions.get_default().create_environment()];
        let editor = Self::new(environments, false, user_inputs);
        editor.with_selectable_convention(conventions, user_inputs)
    }

    /// Makes the convention selectable, starting from the one stored in `user_inputs`.
    pub fn with_selectable_convention(
        mut self,
        conventions: &Arc<ConventionRegistry>,
        user_inputs: &UserInputs,
    ) -> Self {
        self.conventions = Some(conventions.clone());
        let id = user_inputs.get(CONVENTION_KEY);
        if let Some(convention) = id.and_then(|id| conventions.find_convention(id)) {
            self.set_convention(convention);
        }
        self
    }

    fn set_convention(&mut self, convention: &Convention) {
        self.user_inputs
            .insert(CONVENTION_KEY.into(), convention.id.clone());
        let symbol_table = self.source_table.convert_to(convention);
        let base_environments = self.base_environments.iter_mut();
        for environment in base_environments.chain(&mut self.environments) {
            *environment = environment.with_symbol_table(symbol_table.clone()).into();
        }
    }

    /// Returns the selected convention, or `None` if it is not selectable.
    fn get_convention(&self) -> Option<&Arc<Convention>> {
        let conventions = self.conventions.as_ref()?;
        Some(conventions.get_active(self.get_symbol_table()))
    }

    fn get_definition(&self, field_index: usize) -> &Definition {
        &self.get_symbol_table()[self.editable_symbols[field_index]]
    }

    fn get_symbol_table(&self) -> &SymbolTable {
        self.base_environments[0].symbol_table()
    }

    /// Copies the open form from `previous`, this lesson's editor before a reload.
    pub fn copy_draft_from(&mut self, previous: &Self) {
        if previous.is_open() && previous.editable_symbols == self.editable_symbols {
            (self.form, self.state) = (previous.form.clone(), previous.state);
        }
    }

    /// Returns the entered camera and convention, once after each close of a modified editor.
    pub fn take_new_camera(&mut self) -> Option<UserInputs> {
        (self.state == State::Changed).then(|| self.state = State::Closed)?;
        let (table, mut camera) = (self.get_symbol_table(), self.user_inputs.clone());
        let is_camera = |symbol| table.is_camera_symbol(symbol);
        camera.retain(|name, _| {
            name == CONVENTION_KEY || table.find_symbol(name).is_some_and(is_camera)
        });
        (!camera.is_empty()).then_some(camera)
    }

    pub fn replace_setup(&mut self, setup: usize, environment: Environment) {
        let environment = Rc::new(environment);
        self.environments[setup] = environment.clone();
        self.base_environments[setup] = environment;
        if !self.user_inputs.is_empty() {
            self.apply_inputs();
        }
    }

    /// Sets the camera fields to `parts`, even if the camera is degenerate.
    pub fn set_camera(&mut self, parts: &[String; 3]) {
        for (field, text) in self.form.fields.iter_mut().zip(parts) {
            *field = TextField::new(strip_parentheses(text));
        }
        self.apply_inputs();
    }

    /// Opens the editor on the camera `parts`, which Enter accepts as if the student had typed it.
    pub fn propose_camera(&mut self, parts: &[String; 3]) {
        self.set_camera(parts);
        self.form.focus_field(0);
        self.state = State::Open(0, EditState::Complete);
    }

    /// Returns the texts of the eye, center and up fields.
    pub fn get_camera_texts(&self) -> [String; 3] {
        let fields = &self.form.fields;
        std::array::from_fn(|index| fields.get(index).map_or("", TextField::text).into())
    }

    /// The form whose focused field [`Self::increment_focused_value`] changes.
    pub fn form_mut(&mut self) -> &mut Form {
        &mut self.form
    }

    pub fn get_focused_symbol(&self) -> SymbolId {
        self.editable_symbols[self.form.focused_index()]
    }

    pub fn increment_focused_value(&mut self, delta: &Value<Number>) {
        if let Ok(parsed) = self.parse_field(self.form.focused_index()) {
            *self.form.get_focused_field_mut() =
                TextField::new(strip_parentheses(&parsed.value.plus(delta).to_input_text()));
            self.apply_inputs();
        }
    }

    fn parse_field(&self, index: usize) -> Result<ParsedValue, ParseError> {
        let field = &self.form.fields[index];
        if self.is_degrees_field(index)
            && let Some(number) = field.text().trim_end().strip_suffix('°')
        {
            return input::parse_value(number, Shape::Number);
        }
        // A problem may say "z is up". The parser names the axes i, j and k.
        let axis = field.text().trim().to_lowercase();
        if self.get_definition(index).shape == Shape::Vector3
            && matches!(axis.trim_start_matches(['+', '-', '−']), "x" | "y" | "z")
        {
            let unit_vector = axis.replace('x', "i").replace('y', "j").replace('z', "k");
            return input::parse_value(&unit_vector, Shape::Vector3);
        }
        let labeled = self
            .is_center_field(index)
            .then(|| split_field_label(field.text()));
        let Some((_, gaze)) = labeled.flatten().filter(|(label, _)| is_gaze_label(label)) else {
            return field.parse_value(self.get_definition(index).shape);
        };
        // Replace the label with spaces, so that error spans keep their offsets.
        let padded = " ".repeat(field.text().rfind(&gaze).unwrap_or(0)) + &gaze;
        let mut parsed = input::parse_value(&padded, Shape::Vector3)?;
        if let Ok(eye) = self.parse_field(0) {
            parsed.value = eye.value.plus(&parsed.value);
        }
        Ok(parsed)
    }

    /// Whether a formula converts this input to radians, so that a degree sign must not do so too.
    fn is_degrees_field(&self, index: usize) -> bool {
        let (table, symbol) = (self.get_symbol_table(), self.editable_symbols[index]);
        let conversion = Expr::from_operation(Operation::Radians, [Expr::from_symbol(symbol)]);
        let mut dependents = table.get_dependents(symbol).iter();
        dependents.any(|&dependent| table[dependent].formula.contains(&conversion))
    }

    /// Whether the first three fields are eye, center and up.
    pub fn has_editable_camera(&self) -> bool {
        let parts = self.get_symbol_table().get_camera_symbols();
        parts.is_some_and(|parts| self.editable_symbols.starts_with(&parts))
    }

    fn is_center_field(&self, index: usize) -> bool {
        let parts = self.get_symbol_table().get_camera_symbols();
        index == 1 && parts.is_some_and(|parts| self.editable_symbols.starts_with(&parts[..2]))
    }

    /// Recomputes `environments` from the fields. Returns `false`, leaving them unchanged, if a
    /// field does not parse or a camera is invalid.
    fn apply_inputs(&mut self) -> bool {
        self.validation_error = None;
        let parse_binding = |(index, &symbol)| Some((symbol, self.parse_field(index).ok()?.value));
        let bindings = self.editable_symbols.iter().enumerate().map(parse_binding);
        let Some(mut overrides) = bindings.collect::<Option<Vec<_>>>() else {
            return false;
        };
        let base = &self.base_environments[0];
        let symbol_table = base.symbol_table();
        let is_overridden = |(symbol, value): &(SymbolId, Value<Number>)| {
            let differs = |default: Value<Number>| default.to_input_text() != value.to_input_text();
            self.user_inputs.contains_key(&symbol_table[*symbol].name)
                || base.get_value(*symbol).is_ok_and(differs)
        };
        let is_camera_overridden = overrides
            .iter()
            .any(|binding| symbol_table.is_camera_symbol(binding.0) && is_overridden(binding));
        overrides.retain(|binding| {
            is_overridden(binding)
                || is_camera_overridden && symbol_table.is_camera_symbol(binding.0)
        });
        let mut environments = Vec::new();
        for (setup, base_environment) in self.base_environments.iter().enumerate() {
            let bindings = overrides
                .iter()
                .filter(|(symbol, _)| setup == 0 || !symbol_table.is_camera_symbol(*symbol));
            let bindings: Vec<_> = bindings
                .map(|(symbol, value)| (*symbol, value.clone().into()))
                .collect();
            let environment = if bindings.is_empty() {
                base_environment.clone()
            } else {
                base_environment.with_bindings(bindings).into()
            };
            let error = match environment.evaluate_camera() {
                _ if symbol_table.get_camera_symbols().is_none() => None,
                Some(camera) => camera.err().map(|error| format!("No frame: {error}")),
                None => Some("With these values a part of the camera cannot be worked out.".into()),
            };
            self.validation_error = error.or(self.validation_error.take());
            environments.push(environment);
        }
        if self.validation_error.is_none() {
            self.user_inputs.retain(|name, _| name == CONVENTION_KEY);
            for (symbol, value) in overrides {
                let name = symbol_table[symbol].name.clone();
                self.user_inputs.insert(name, value.to_input_text());
            }
            self.environments = environments;
        }
        self.validation_error.is_none()
    }

    pub fn has_validation_error(&self) -> bool {
        self.validation_error.is_some()
    }
}

/// Returns the label and the value text of a field, in which a space may follow the label.
fn split_field_label(text: &str) -> Option<(String, String)> {
    text.contains(char::is_alphabetic).then_some(())?;
    // Without an equals sign, the statement parser would take `k 2` for prose.
    let parse_separated = || input::parse_labeled_statement(&text.trim().replacen(' ', " = ", 1));
    let statement = input::parse_labeled_statement(text).or_else(parse_separated)?;
    Some((statement.label, statement.remainder))
}

/// Whether `label` names the direction from eye to center, which may replace center.
fn is_gaze_label(label: &str) -> bool {
    ["gaze", "g"].contains(&label.to_lowercase().as_str())
}

/// Strips the outer parentheses of a vector, to make it easier to edit.
fn strip_parentheses(text: &str) -> &str {
    let inside = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    inside
        .filter(|inside| !inside.contains(['(', ')']))
        .unwrap_or(text)
}
