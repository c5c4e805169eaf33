//! A 2D display list, independent of whether it is output as braille dots or as SVG.

use nalgebra::Vector2;

use crate::render::{Text, Tone};

/// A position from the top left, in square units. On a terminal, one unit is one braille dot.
pub type ScreenPoint = Vector2<f64>;

/// The least width and height, in units, of a drawing that includes context.
const MIN_DETAILED_EXTENT: (f64, f64) = (70.0, 46.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// For background geometry: dotted and gray.
    Dotted,
    Dashed,
    Solid,
    Bold,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen(pub Tone, pub Weight);

impl Pen {
    pub const PLAIN: Self = Self(Tone::Plain, Weight::Solid);
    pub const MUTED: Self = Self(Tone::Muted, Weight::Solid);
    pub const DASHED: Self = Self(Tone::Muted, Weight::Dashed);

    /// Creates the pen of an object. A bold one without a color is drawn in `Tone::Notice`.
    pub(super) fn with_emphasis(tone: Tone, weight: Weight) -> Self {
        match (tone, weight) {
            (Tone::Plain, Weight::Bold) => Self(Tone::Notice, weight),
            _ => Self(tone, weight),
        }
    }
}

/// A shape whose vertices are of type `P`, in the world or on the screen.
#[derive(Clone, Debug, PartialEq)]
pub enum Primitive<P> {
    Line(P, P, Pen),
    /// Tail, tip, pen and label; the label may be empty.
    Arrow(P, P, Pen, String),
    Point(P, Pen, String),
    /// An outlined quadrilateral that occludes earlier primitives.
    Face([P; 4], Pen),
    /// Text that is not attached to a point or an arrow.
    Text(P, String),
}

pub type Primitive2d = Primitive<ScreenPoint>;

impl<P: Copy> Primitive<P> {
    pub fn collect_vertices(&self) -> Vec<P> {
        match self {
            Self::Line(from, to, _) | Self::Arrow(from, to, ..) => vec![*from, *to],
            Self::Point(position, ..) | Self::Text(position, _) => vec![*position],
            Self::Face(corners, _) => corners.to_vec(),
        }
    }

    pub fn map_vertices<Q>(&self, map: impl Fn(P) -> Q) -> Primitive<Q> {
        match self.clone() {
            Self::Line(from, to, pen) => Primitive::Line(map(from), map(to), pen),
            Self::Arrow(from, to, pen, label) => Primitive::Arrow(map(from), map(to), pen, label),
            Self::Point(position, pen, label) => Primitive::Point(map(position), pen, label),
            Self::Face(corners, pen) => Primitive::Face(corners.map(map), pen),
            Self::Text(position, text) => Primitive::Text(map(position), text),
        }
    }
}

pub struct Drawing {
    pub title: Text,
    pub caption: Text,
    /// The position of the bottom right corner.
    pub extent: ScreenPoint,
    pub primitives: Vec<Primitive2d>,
}

impl Drawing {
    /// Creates an empty drawing of `columns` × `rows` terminal cells, each 2 × 4 units.
    pub fn new((columns, rows): (u16, u16)) -> Self {
        Self {
            title: Text::default(),
            caption: Text::default(),
            extent: ScreenPoint::new(f64::from(columns) * 2.0 - 1.0, f64::from(rows) * 4.0 - 1.0),
            primitives: Vec::new(),
        }
    }

    /// Whether the drawing is too small for context, such as the floor and the world's axes.
    pub fn is_compact(&self) -> bool {
        self.extent.x < MIN_DETAILED_EXTENT.0 || self.extent.y < MIN_DETAILED_EXTENT.1
    }

    pub fn contains(&self, point: ScreenPoint) -> bool {
        (0..2).all(|axis| -0.5 < point[axis] && point[axis] < self.extent[axis] + 0.5)
    }

    /// Clips the segment `from`–`to` to the drawing (Liang–Barsky); `None` if it is outside.
    pub fn clip_line(&self, from: ScreenPoint, to: ScreenPoint) -> Option<[ScreenPoint; 2]> {
        let delta = to - from;
        let (mut t_enter, mut t_exit) = (0.0f64, 1.0f64);
        for axis in (0..2).filter(|&axis| delta[axis] != 0.0) {
            let [near, far] =
                [0.0, self.extent[axis]].map(|edge| (edge - from[axis]) / delta[axis]);
            (t_enter, t_exit) = (t_enter.max(near.min(far)), t_exit.min(near.max(far)));
        }
        let ends = [from + delta * t_enter, from + delta * t_exit];
        (t_enter <= t_exit && ends.iter().all(|end| self.contains(*end))).then_some(ends)
    }

    /// Samples the visible primitives at unit intervals, except lines and arrows up to `weight`.
    pub fn sample_primitives(&self, weight: Option<Weight>) -> impl Iterator<Item = ScreenPoint> {
        let clip = move |primitive: &Primitive2d| match *primitive {
            Primitive::Line(from, to, pen) | Primitive::Arrow(from, to, pen, _) => {
                self.clip_line(from, to).filter(|_| Some(pen.1) > weight)
            }
            Primitive::Point(position, ..) => self.clip_line(position, position),
            Primitive::Face([corner, _, opposite, _], _) => self.clip_line(corner, opposite),
            Primitive::Text(..) => None,
        };
        let segments = self.primitives.iter().filter_map(clip);
        segments.flat_map(|[from, to]| sample_line(from, to))
    }
}

/// Samples the segment `from`–`to`, at most one unit apart on each axis.
pub fn sample_line(from: ScreenPoint, to: ScreenPoint) -> impl Iterator<Item = ScreenPoint> {
    let step_count: u32 = num_traits::cast((to - from).amax().ceil()).unwrap_or(0);
    (0..=step_count)
        .map(move |step| from + (to - from) * f64::from(step) / f64::from(step_count.max(1)))
}
