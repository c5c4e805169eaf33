//! The 3D picture: the contents of a page's scene, and its rendering to dots and labels.

mod animation;
mod camera;
mod describe;
mod diagram;
mod diagram_builder;
mod dot_diagram;
mod drawing;
mod geometry;
mod page;
mod perspective;
mod projection;
mod raster;
mod world;

use nalgebra::{Matrix4, Vector3};

pub use animation::{TransformOrder, interpolate_pose};
pub use camera::FloatCamera;
pub use drawing::{Drawing, Pen, Primitive2d, Weight};
pub use perspective::project_point;
pub use projection::Viewpoint;
pub use raster::{Dot, Raster};

use super::{Text, Tone, Visibility};
use crate::derivation::{Convention, Environment, Step, VectorStyle};
use crate::expr::SymbolId;
use crate::math::{Number, Value};
use diagram::Diagram;
use projection::ViewAngle;

type Point = Vector3<f64>;

/// The pitch of `Panel::Overhead`, in radians above the default view angle.
const OVERHEAD_PITCH: f64 = 0.8;

/// A labeled point or arrow.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub label: String,
    pub tone: Tone,
    /// Whether this is the subject of the page, which is drawn with `Weight::Bold`.
    pub is_emphasized: bool,
    /// The position of the point, or of the arrow's tail.
    pub position: Point,
    pub arrow: Option<Point>,
    pub is_to_scale: bool,
}

impl Item {
    fn ends_at_origin(&self) -> bool {
        self.is_to_scale && self.position != Point::zeros() && self.arrow == Some(-self.position)
    }

    /// Creates the item for `vector` in the `figure` style of `symbol`; `None` on an `EvalError`.
    fn new(environment: &Environment, symbol: SymbolId, vector: Point) -> Option<Self> {
        let definition = &environment.symbol_table()[symbol];
        let (position, arrow, to_scale) = match definition.vector_style {
            Some(VectorStyle::Point) => (vector, None, true),
            Some(VectorStyle::Direction { from, to_scale }) => {
                let tail = from.map_or(Some(Point::zeros()), |from| {
                    environment.evaluate_vector(from)
                });
                (tail?, Some(vector), to_scale)
            }
            None => (Point::zeros(), Some(vector), true),
        };
        Some(Self {
            label: definition.label.clone(),
            tone: definition.axis.into(),
            is_emphasized: false,
            position,
            arrow,
            is_to_scale: to_scale,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum PictureMode {
    /// The world and, only if `is_frame_visible`, the view through the camera.
    World { is_frame_visible: bool },
    /// An animation that compares translating first with rotating first.
    TransformOrder,
    /// The view through this matrix beside the view through the expected matrix.
    Comparison(Matrix4<f64>),
}

impl PictureMode {
    const WORLD_WITH_FRAME: Self = Self::World {
        is_frame_visible: true,
    };
}

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// The title of the view of the world.
    pub title: &'static str,
    /// Whether the picture is only for the spare room of a large terminal.
    pub is_optional: bool,
    pub camera: Option<FloatCamera>,
    /// The camera that determines the view angle; it is fixed while the student adjusts `camera`.
    pub reference_camera: Option<FloatCamera>,
    pub items: Vec<Item>,
    pub mode: PictureMode,
    /// Detail views of the page's most recent step, oldest first, or of an incorrect answer.
    pub diagrams: Vec<Diagram>,
    /// The labels of eye, center and the three axes.
    pub labels: [String; 5],
}

fn collect_camera_labels(environment: &Environment) -> [String; 5] {
    let symbol_table = environment.symbol_table();
    symbol_table.roles.map_or_else(Default::default, |roles| {
        let [x, y, z] = roles.axes;
        [roles.eye, roles.center, x, y, z].map(|symbol| symbol_table[symbol].label.clone())
    })
}

impl Picture {
    /// Creates a picture of the `symbols` that `visibility` does not hide, with `emphasized` ones
    /// in bold. Returns `None` if the camera is hidden or there is nothing to draw.
    pub fn new(
        visibility: &Visibility,
        symbols: &[SymbolId],
        emphasized: &[SymbolId],
    ) -> Option<Self> {
        let environment = visibility.environment();
        let symbol_table = environment.symbol_table();
        let mut camera_symbols = symbol_table.get_camera_symbols().into_iter().flatten();
        if camera_symbols.any(|symbol| visibility.is_hidden(symbol)) {
            return None;
        }
        let build_item = |&symbol: &SymbolId| {
            let mut item = Item::new(environment, symbol, environment.evaluate_vector(symbol)?)?;
            item.is_emphasized = emphasized.contains(&symbol);
            (!symbol_table.is_camera_symbol(symbol) || item.arrow.is_some()).then_some(item)
        };
        let visible = symbols
            .iter()
            .filter(|&&symbol| !visibility.is_hidden(symbol));
        let mode = PictureMode::World {
            is_frame_visible: symbol_table
                .roles
                .is_some_and(|roles| !visibility.is_hidden(roles.get_step_result(Step::Frame))),
        };
        let mut picture = Self::from_environment(environment, mode);
        picture.items = visible.filter_map(build_item).collect();
        (picture.camera.is_some() || !picture.items.is_empty()).then_some(picture)
    }

    /// Adds `actual`, the student's incorrect value of `symbol`, if `symbol` has a `figure`.
    pub fn add_answer(
        &mut self,
        environment: &Environment,
        symbol: SymbolId,
        actual: &Value<Number>,
    ) {
        let style = environment.get_definition(symbol).vector_style;
        let Some(mut item) =
            style.and_then(|_| Item::new(environment, symbol, actual.to_vector3()))
        else {
            return;
        };
        item.label.insert_str(0, "your ");
        (item.tone, item.is_emphasized) = (Tone::Notice, true);
        if let Some(camera) = &self.camera
            && let Some(diagram) = Diagram::from_answer(environment, camera, symbol, &item)
        {
            self.diagrams = vec![diagram];
        }
        self.items.push(item);
    }

    /// Creates a picture of the camera of `environment`, with its axes.
    pub fn from_frame(environment: &Environment) -> Option<Self> {
        let visibility = Visibility::with_all_shown(environment);
        Self::new(&visibility, &environment.get_roles()?.axes, &[])
    }

    /// Creates a picture of the default camera of `convention`.
    pub fn new_example(convention: &Convention) -> Option<Self> {
        Some(Self {
            title: "An example camera",
            ..Self::from_frame(&convention.create_environment())?
        })
    }

    pub fn into_optional(mut self) -> Self {
        self.is_optional = true;
        self
    }

    /// Creates a picture that compares the views through `matrix` and through the expected matrix.
    pub fn new_comparison(environment: &Environment, matrix: Matrix4<f64>) -> Self {
        Self::from_environment(environment, PictureMode::Comparison(matrix))
    }

    /// Creates a picture with only the camera, if `environment` has one.
    fn from_environment(environment: &Environment, mode: PictureMode) -> Self {
        let camera = FloatCamera::from_environment(environment);
        Self {
            title: "The world",
            is_optional: false,
            camera,
            reference_camera: camera,
            items: Vec::new(),
            mode,
            labels: collect_camera_labels(environment),
            diagrams: Vec::new(),
        }
    }
}

/// One view of a picture, which the front end requests from `Picture::render_panel`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Panel {
    /// The diagram at this index of `Picture::diagrams`.
    Diagram(usize),
    World,
    /// The world from above. It turns and zooms with `World`, whose caption also applies to it.
    Overhead,
    CameraView(&'static str, Matrix4<f64>),
    Animation(TransformOrder),
}

impl Picture {
    /// Returns the primary panels, and the optional ones to display if space remains.
    pub fn select_panels(&self) -> (Vec<Panel>, Vec<Panel>) {
        match (&self.mode, &self.camera) {
            (PictureMode::TransformOrder, Some(_)) => {
                (TransformOrder::ALL.map(Panel::Animation).into(), Vec::new())
            }
            (PictureMode::Comparison(matrix), Some(camera)) => (
                vec![
                    Panel::CameraView("What your matrix sees", *matrix),
                    Panel::CameraView("What the correct M sees", camera.view),
                ],
                Vec::new(),
            ),
            _ if !self.diagrams.is_empty() => (
                (0..self.diagrams.len()).map(Panel::Diagram).collect(),
                vec![Panel::World],
            ),
            (&PictureMode::WORLD_WITH_FRAME, Some(camera)) => (
                vec![Panel::World],
                vec![Panel::CameraView("Through the camera", camera.view)],
            ),
            _ => (vec![Panel::World], Vec::new()),
        }
    }

    fn choose_view_angle(&self) -> ViewAngle {
        // With a camera, only an incorrect answer changes the angle, so it is the same on every page.
        let is_considered =
            |item: &&Item| self.reference_camera.is_none() || item.tone == Tone::Notice;
        let arrows = self
            .items
            .iter()
            .filter(is_considered)
            .filter_map(|item| item.arrow);
        ViewAngle::find_least_occluded_angle(self.reference_camera.as_ref(), arrows)
    }

    /// Returns the caption of `panel`. That of an animation varies, and is set when it is rendered.
    pub fn render_caption(&self, panel: Panel) -> Text {
        match (panel, &self.camera) {
            (Panel::CameraView(_, matrix), Some(camera)) => {
                let position = perspective::describe_center_position(camera, &matrix);
                Text::with_style(position, Tone::Muted)
            }
            (Panel::Diagram(index), _) => self.diagrams[index].caption.clone(),
            (Panel::Animation(_) | Panel::Overhead, _) => Text::default(),
            _ => world::render_legend(self),
        }
    }

    /// Renders `panel` for `size` terminal cells. `time` is the animation progress, from 0 to 1.
    pub fn render_panel(
        &self,
        panel: Panel,
        size: (u16, u16),
        mut viewpoint: Viewpoint,
        time: f64,
    ) -> Drawing {
        let mut drawing = Drawing::new(size);
        drawing.caption = self.render_caption(panel);
        match (panel, &self.camera) {
            (Panel::CameraView(title, matrix), Some(camera)) => {
                perspective::draw_camera_view(&mut drawing, title, camera, &matrix, self);
            }
            (Panel::Animation(order), Some(camera)) => {
                let labels = &self.labels;
                animation::draw_animation(&mut drawing, order, camera, labels, viewpoint, time);
            }
            (Panel::Diagram(index), _) => self.diagrams[index].draw(&mut drawing, self, viewpoint),
            (Panel::Overhead, _) => {
                viewpoint.pitch = OVERHEAD_PITCH;
                world::draw_world(&mut drawing, self, viewpoint);
                drawing.title = "From higher up".into();
            }
            _ => world::draw_world(&mut drawing, self, viewpoint),
        }
        drawing
    }
}
