//! Renders the document model as HTML and `MathML`. Maud escapes all text.

use maud::{DOCTYPE, Html, html};

use crate::expr::Equation;
use crate::math::{Axis, Notation, Operator, Shape};
use crate::render::{Block, Glyphs, Inline, Text, Tone, select_equals_sign};

/// A vector whose text is longer than this may wrap between its entries.
const MAX_UNWRAPPED_CHARS: usize = 50;

/// Returns a self-contained HTML page.
pub fn render_document(title: &str, body: &Html) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (Glyphs::Unicode.sanitize_text(title)) }
                style { (Html::from_already_escaped(include_str!("style.css").into())) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

pub fn render_blocks(blocks: &[Block]) -> Html {
    html! {
        @for block in blocks {
            @match block {
                Block::Heading(text) => h3 { (render_text(text)) },
                Block::Paragraph(text) => p { (render_text(text)) },
                Block::Item(marker, text) => div.item { span { (render_text(marker)) } div { (render_text(text)) } },
                Block::Verbatim(code) => pre { (Glyphs::Unicode.sanitize_text(code)) },
                Block::WorkedLines(lines) => @for line in lines { (render_worked_line(line)) },
                Block::Table(rows) => table.rows {
                    @for (index, row) in rows.iter().enumerate() {
                        tr { @for cell in row { @if index == 0 { th { (render_text(cell)) } } @else { td { (render_text(cell)) } } } }
                    }
                },
                // Input widgets are rendered only in the terminal.
                Block::Field(_) | Block::Grids(_) => {},
            }
        }
    }
}

pub fn render_text(text: &Text) -> Html {
    html! {
        @for inline in &text.0 {
            @match inline {
                Inline::Text(text, style) if style.is_bold => b { (Glyphs::Unicode.sanitize_text(text)) },
                Inline::Text(text, style) if style.is_italic => i { (Glyphs::Unicode.sanitize_text(text)) },
                Inline::Text(text, style) if style.tone == Tone::Muted => span.muted { (Glyphs::Unicode.sanitize_text(text)) },
                Inline::Text(text, _) => (Glyphs::Unicode.sanitize_text(text)),
                Inline::Math(notation, _) => math { (render_mathml(notation)) },
            }
        }
    }
}

fn render_worked_line(line: &Equation) -> Html {
    html! {
        p.worked {
            (render_formula("", &line.subject))
            @for side in line.steps.iter().chain(&line.result) { " " (render_formula(select_equals_sign(side), side)) }
        }
    }
}

/// Browsers do not wrap inside a `math` element, so each entry of a long vector has its own.
fn render_formula(relation: &str, notation: &Notation) -> Html {
    let prefix = html! { @if !relation.is_empty() { mo form="infix" { (relation) } } };
    match notation {
        Notation::Tuple(entries) if notation.to_string().chars().count() > MAX_UNWRAPPED_CHARS => {
            html! {
                @for (index, entry) in entries.iter().enumerate() {
                    math {
                        @if index == 0 { (prefix) mo stretchy="false" { "(" } }
                        (render_mathml(entry))
                        mo stretchy="false" { @if index + 1 < entries.len() { "," } @else { ")" } }
                    }
                    " "
                }
            }
        }
        _ => html! { math { (prefix) (render_mathml(notation)) } },
    }
}

/// Renders a table of empty cells for an answer of `shape`.
pub fn render_answer_boxes(shape: Shape) -> Html {
    // A vector is written as one row.
    let rows = shape.column_count();
    html! { table.blank { @for _ in 0..rows { tr { @for _ in 0..shape.row_count() { td {} } } } } }
}

fn render_mathml(notation: &Notation) -> Html {
    let render_fenced = |open: &str, inside: Html, close: &str| html! { mrow { mo stretchy="false" { (open) } (inside) mo stretchy="false" { (close) } } };
    let render_list = |entries: &[Notation]| {
        let inside = html! { @for (index, entry) in entries.iter().enumerate() { @if index > 0 { mo { "," } } (render_mathml(entry)) } };
        render_fenced("(", inside, ")")
    };
    match notation {
        Notation::Digits(digits) | Notation::Rounded(digits) => html! { mn { (digits) } },
        Notation::Label(label, axis) => {
            html! { mi class=[axis.map(Axis::as_str)] { (Glyphs::Unicode.sanitize_text(label)) } }
        }
        Notation::AxisEntry(axis, inner) => {
            html! { mrow class=(axis.as_str()) { (render_mathml(inner)) } }
        }
        Notation::Negative(inner) => html! { mrow { mo { "−" } (render_mathml(inner)) } },
        Notation::Infix(left, Operator::Juxtapose, right) => {
            html! { mrow { (render_mathml(left)) (render_mathml(right)) } }
        }
        Notation::Infix(left, sign, right) => {
            html! { mrow { (render_mathml(left)) mo { (sign.as_str()) } (render_mathml(right)) } }
        }
        Notation::Fraction(numerator, denominator) if matches!(**numerator, Notation::Tuple(_)) => {
            html! { mrow { (render_mathml(numerator)) mo stretchy="false" { "/" } (render_mathml(&denominator.clone().parenthesize_if(matches!(**denominator, Notation::Infix(..))))) } }
        }
        // Write a common factor as a fraction before its column vector.
        Notation::Fraction(numerator, denominator) if numerator.has_column() => {
            html! { mrow { mfrac { mn { "1" } (render_mathml(denominator)) } (render_mathml(numerator)) } }
        }
        Notation::Column(entries) => {
            html! { mtable { @for entry in entries { mtr { mtd { (render_mathml(entry)) } } } } }
        }
        Notation::Phrase(text, inner) => {
            html! { mrow { mtext { (text.replace(' ', "\u{a0}")) } (render_mathml(inner)) } }
        }
        Notation::Fraction(numerator, denominator) => {
            html! { mfrac { (render_mathml(numerator)) (render_mathml(denominator)) } }
        }
        Notation::Power(base, exponent) => {
            html! { msup { (render_mathml(base)) (render_mathml(exponent)) } }
        }
        Notation::Root(inner) => {
            html! { mrow { mo.root stretchy="false" { "√" } mrow.radicand { (render_mathml(inner)) } } }
        }
        Notation::Bars(inner) => render_fenced("|", render_mathml(inner), "|"),
        Notation::Parentheses(inner) => render_fenced("(", render_mathml(inner), ")"),
        Notation::Call(name, arguments) => {
            html! { mrow { mi { (name) } (render_list(arguments)) } }
        }
        Notation::Tuple(entries) => render_list(entries),
        Notation::Matrix(rows) => html! {
            mtable { @for row in rows { mtr { @for entry in row { mtd { (render_mathml(entry)) } } } } }
        },
    }
}
