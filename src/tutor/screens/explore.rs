//! The "Explore" screen: the full derivation for an editable camera, and an expression calculator.

use std::sync::Arc;

use nalgebra::Vector3;

use super::Transition;
use crate::derivation::{ConventionRegistry, DerivationRoles};
use crate::expr::{Expr, LabelProvider, TextError};
use crate::math::{Number, NumberStyle, Scalar, Shape, Value};
use crate::progress::UserInputs;
use crate::render::scene::{FloatCamera, Item, Picture};
use crate::render::values::{self, RowContent};
use crate::render::{Block, TemplateRenderer, Text, Tone, ValueRow, Visibility};
use crate::tutor::widgets::form::TextField;
use crate::tutor::widgets::{Focus, InputEditor};
use crate::tutor::{Action, Command, Commands, ExpectedInput, Location, ValuesPanel, View};

pub struct Explore {
    conventions: Arc<ConventionRegistry>,
    pub inputs: InputEditor,
    /// The initial or last entered camera, which precedes the presets in the cycle.
    custom_camera: [String; 3],
    preset_index: Option<usize>,
    /// The camera before any nudge.
    reference_camera: Option<FloatCamera>,
    expression_field: TextField,
    focus: Focus,
}

impl Explore {
    pub fn new(conventions: &Arc<ConventionRegistry>, camera: &UserInputs) -> Self {
        let inputs = InputEditor::from_derivation(conventions, camera);
        Self {
            conventions: conventions.clone(),
            reference_camera: FloatCamera::from_environment(&inputs.environments[0]),
            custom_camera: inputs.get_camera_texts(),
            inputs,
            preset_index: None,
            expression_field: TextField::default(),
            focus: Focus::Page,
        }
    }

    pub fn list_commands(&self) -> Commands {
        if self.inputs.is_open() {
            return self.inputs.list_commands();
        }
        let mut commands = Commands::default();
        if self.focus == Focus::Field {
            commands.add(Command::Enter, "calculate");
            commands.add(Command::Back, "leave field");
            return commands;
        }
        let roles = self.get_roles();
        let nudge_label = match self.inputs.get_focused_symbol() {
            symbol if symbol == roles.eye => "move eye",
            symbol if symbol == roles.center => "move center",
            _ => "move up",
        };
        commands.add(Command::Nudge(0, true), nudge_label);
        commands.add(Command::NextField, "next");
        commands.add(Command::PreviousField, "");
        commands.add(Command::EditCamera, "edit");
        commands.add(Command::Preset(true), "preset");
        commands.add(Command::Enter, "calc");
        commands.add(Command::Back, "home");
        commands
    }

    pub fn handle_action(&mut self, action: &Action) -> Option<Transition> {
        if self.inputs.is_open() {
            let before = self.inputs.get_camera_texts();
            self.inputs.handle_action(action);
            if self.inputs.get_camera_texts() != before {
                (self.custom_camera, self.preset_index) = (self.inputs.get_camera_texts(), None);
                self.reference_camera = FloatCamera::from_environment(&self.inputs.environments[0]);
            }
            return None;
        }
        match action {
            Action::Edit(request) => self.expression_field.apply_edit(*request),
            Action::Paste(text) => {
                self.focus = Focus::Field;
                self.expression_field.insert_text(text.trim());
            }
            Action::SubmitLine(line) => {
                self.expression_field = TextField::new(line);
                self.expression_field.mark_submitted();
            }
            Action::Command(Command::Enter) => {
                self.expression_field.mark_submitted();
                if matches!(self.parse_expression(), Ok(Some(_))) {
                    self.expression_field.select_all();
                }
                self.focus = Focus::Field;
            }
            Action::Command(Command::Back) if self.focus == Focus::Field => {
                self.focus = Focus::Page;
            }
            Action::Command(Command::Back) => return Some(Transition::Home),
            Action::Command(Command::EditCamera) => self.inputs.open_editor(true),
            Action::Command(Command::NextField) => self.inputs.form_mut().cycle_focus(true, 0),
            Action::Command(Command::PreviousField) => self.inputs.form_mut().cycle_focus(false, 0),
            Action::Command(Command::Nudge(axis, is_positive)) => {
                let direction = Vector3::ith(axis % 3, if *is_positive { 1 } else { -1 });
                let half = Number::from_i32(2).reciprocal().expect("2 is not zero");
                let offset = Value::from_integer_vector(direction).scale_by(&half);
                self.inputs.increment_focused_value(&offset);
            }
            Action::Command(Command::Preset(is_forward)) => self.cycle_preset(*is_forward),
            Action::Command(_) => {}
        }
        None
    }

    fn cycle_preset(&mut self, is_forward: bool) {
        let presets = &self.conventions.presets;
        let last_index = presets.len().checked_sub(1);
        self.preset_index = match (self.preset_index, is_forward) {
            (index, true) if index == last_index => None,
            (index, true) => Some(index.map_or(0, |index| index + 1)),
            (index, false) => index.map_or(last_index, |index| index.checked_sub(1)),
        };
        let preset = self.preset_index.map(|index| &presets[index].camera);
        self.inputs
            .set_camera(preset.unwrap_or(&self.custom_camera));
        self.reference_camera = FloatCamera::from_environment(&self.inputs.environments[0]);
    }

    /// Returns `Ok(None)` if the field is blank.
    fn parse_expression(&self) -> Result<Option<Expr>, TextError> {
        if self.expression_field.is_blank() {
            return Ok(None);
        }
        let symbol_table = self.inputs.environments[0].symbol_table();
        let (expr, _) = symbol_table.parse_expression(self.expression_field.text())?;
        Ok(Some(expr))
    }

    fn get_roles(&self) -> DerivationRoles {
        let symbol_table = self.inputs.environments[0].symbol_table();
        self.conventions.get_active(symbol_table).roles
    }

    fn render_calculator(&self) -> Block {
        let (roles, symbol_table) = (self.get_roles(), self.inputs.environments[0].symbol_table());
        let get_name = |symbol| symbol_table[symbol].name.clone();
        let [u, v, _] = roles.axes.map(get_name);
        let point = roles.transform_point(&Value::from_integer_vector([1, 0, 0].into()));
        let example = format!("such as dot({u}, {v}) or {}", point.to_source(&get_name));
        let example = Text::with_style(example, Tone::Muted);
        let parsed = self.parse_expression();
        let preview = parsed.map(|expr| expr.map_or(example, |_| Text::default()));
        let is_focused = self.focus == Focus::Field;
        let field = &self.expression_field;
        Block::Field(field.render_field("Calculate".into(), is_focused, preview))
    }

    /// Builds the picture of the frame, with the value of `expression` if that is a 3D vector.
    fn build_picture(&self, visibility: &Visibility, expression: Option<&Expr>) -> Option<Picture> {
        let roles = self.get_roles();
        let symbols = [&[roles.up][..], &roles.axes].concat();
        let mut picture = Picture::new(visibility, &symbols, &[])?;
        picture.reference_camera = self.reference_camera;
        let result = expression
            .and_then(|expr| expr.evaluate(visibility.environment()).ok())
            .filter(|result| result.shape() == Shape::Vector3);
        picture.items.extend(result.map(|result| Item {
            label: "result".into(),
            tone: Tone::Plain,
            is_emphasized: true,
            position: Vector3::zeros(),
            arrow: Some(result.to_vector3()),
            is_to_scale: true,
        }));
        Some(picture)
    }

    /// Builds the values panel, in which the vector that a nudge moves is highlighted.
    fn build_values(&self, visibility: &Visibility) -> ValuesPanel {
        let roles = self.get_roles();
        let focused_symbol = self.inputs.get_focused_symbol();
        let focused = [visibility.environment().render_label(focused_symbol)];
        let symbols = [roles.get_camera_symbols(), roles.axes]
            .into_iter()
            .flatten();
        let render_row = |symbol| ValueRow::new(visibility, symbol, RowContent::Expected, &focused);
        ValuesPanel {
            title: "Values",
            rows: symbols.chain([roles.translation]).map(render_row).collect(),
        }
    }

    pub fn build_view(&self, number_style: NumberStyle) -> View {
        let (environment, roles) = (&*self.inputs.environments[0], self.get_roles());
        let visibility = Visibility::with_all_shown(environment).with_number_style(number_style);
        let renderer = TemplateRenderer::new_unmasked(environment).with_number_style(number_style);
        let preset = self
            .preset_index
            .map(|index| &self.conventions.presets[index])
            .filter(|preset| preset.camera == self.inputs.get_camera_texts());
        let is_invalid = self.inputs.has_validation_error();
        let expression = self.parse_expression().unwrap_or_default();
        let mut feedback = renderer.render_expressions(expression.clone());
        if let Some(preset) = preset
            && !is_invalid
        {
            feedback.push(Block::with_tone(&preset.note, Tone::Notice));
        }
        let mut appendix = renderer.render_values([roles.matrix]);
        appendix.extend(renderer.render_derivation());
        let [u, v, w] = roles.axes;
        View {
            location: Location::Explore,
            title: "Explore".into(),
            position: preset.map_or_default(|preset| format!("preset: {}", preset.name)),
            given_values: is_invalid
                .then(|| Text::from("In use: ").append(values::render_camera(environment))),
            values: self.build_values(&visibility),
            page: vec![Block::Heading("Your camera and its derivation".into())],
            editor: self.inputs.render_blocks(),
            input: vec![self.render_calculator()],
            picture: self.build_picture(&visibility, expression.as_ref()),
            feedback,
            aside: renderer.render_values([roles.sight, w, roles.side, u, v, roles.translation]),
            appendix,
            expected_input: if self.inputs.is_open() {
                ExpectedInput::Camera
            } else {
                ExpectedInput::Expression
            },
            is_typing: self.focus == Focus::Field || self.inputs.is_open(),
            ..View::default()
        }
    }
}
