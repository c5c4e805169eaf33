//! Renders a picture's panels as inline SVG, with labels at their terminal positions.

use maud::{Html, html};
use nalgebra::{Rotation2, Vector2};

use super::html::render_text;
use crate::render::scene::{Drawing, Pen, Picture, Primitive2d, Raster, Viewpoint, Weight};
use crate::render::{Glyphs, Tone};

type Point = Vector2<f64>;

/// The panel size in terminal columns and rows.
const PANEL_SIZE_CELLS: (u16, u16) = (44, 15);

pub fn render_figures(picture: &Picture) -> Html {
    let render_panel =
        |panel| picture.render_panel(panel, PANEL_SIZE_CELLS, Viewpoint::default(), 1.0);
    let drawings = picture.select_panels().0.into_iter().map(render_panel);
    html! { div.figures { @for drawing in drawings { (render_figure(&drawing)) } } }
}

fn render_figure(drawing: &Drawing) -> Html {
    html! {
        figure {
            svg viewBox=(format!("0 0 {} {}", drawing.extent.x + 1.0, drawing.extent.y + 1.0)) role="img" aria-label=(Glyphs::Unicode.sanitize_text(&drawing.title.to_string())) {
                @for primitive in &drawing.primitives { (render_shape(primitive)) }
                @for label in Raster::from_drawing(drawing).labels {
                    text x=(label.column * 2) y=(label.row * 4 + 3) class=(get_css_class(label.pen.0)) { (Glyphs::Unicode.sanitize_text(&label.text)) }
                }
            }
            figcaption { b { (render_text(&drawing.title)) "." } " " (render_text(&drawing.caption)) }
        }
    }
}

fn render_shape(primitive: &Primitive2d) -> Html {
    let points = |vertices: &[Point]| {
        let format_vertex = |vertex: &Point| format!("{:.1},{:.1}", vertex.x, vertex.y);
        Vec::from_iter(vertices.iter().map(format_vertex)).join(" ")
    };
    let class = |Pen(pen_tone, weight): Pen| {
        let weight = match weight {
            Weight::Dotted => "faint",
            Weight::Dashed => "dashed",
            Weight::Solid => "",
            Weight::Bold => "strong",
        };
        format!("{} {weight}", get_css_class(pen_tone))
    };
    match *primitive {
        Primitive2d::Line(from, to, pen) => {
            html! { polyline points=(points(&[from, to])) class=(class(pen)) {} }
        }
        Primitive2d::Arrow(from, to, pen, _) => {
            let back = (from - to).try_normalize(1e-9).unwrap_or_default() * 2.2;
            let [left, right] = [-0.4, 0.4].map(|angle| to + Rotation2::new(angle) * back);
            html! { (render_shape(&Primitive2d::Line(from, to, pen))) polyline points=(points(&[left, to, right])) class=(class(Pen(pen.0, pen.1.max(Weight::Solid)))) {} }
        }
        Primitive2d::Point(at, pen, _) => {
            html! { circle cx=(format!("{:.1}", at.x)) cy=(format!("{:.1}", at.y)) r="0.6" class=(get_css_class(pen.0)) {} }
        }
        Primitive2d::Face(corners, pen) => {
            html! { polygon points=(points(&corners)) class=(class(pen)) {} }
        }
        Primitive2d::Text(..) => html! {},
    }
}

fn get_css_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Axis(axis) => axis.as_str(),
        Tone::Muted => "grey",
        Tone::Notice => "notice",
        Tone::Plain | Tone::Success | Tone::Error => "",
    }
}
