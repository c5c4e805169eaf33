//! Renders the class report as one HTML page, with a bar for each row that has a ratio.

use maud::html;

use super::Section;
use super::html::render_document;
use crate::render::Glyphs;

pub fn render_report(sections: &[Section]) -> String {
    let body = html! {
        h1 { "Class report" }
        @for section in sections {
            h2 { (Glyphs::Unicode.sanitize_text(&section.title)) }
            @if let Some(intro) = section.get_intro() { p { (intro) } }
            @if !section.rows.is_empty() {
                table.rows {
                    thead { tr { @if !section.ratios.is_empty() { th {} } @for heading in &section.headings { th { (heading) } } } }
                    @for (index, row) in section.rows.iter().enumerate() {
                        tr {
                            @if let Some(ratio) = section.ratios.get(index) {
                                td.bar { svg width="120" height="12" role="img" aria-label=(format!("{:.0}%", 100.0 * ratio)) {
                                    rect width="120" height="12" fill="#e4e4e4" {}
                                    rect width=(format!("{:.1}", 120.0 * ratio)) height="12" fill="#1a4fb4" {}
                                } }
                            }
                            @for cell in row { td.short[cell.len() < 20] { (Glyphs::Unicode.sanitize_text(cell)) } }
                        }
                    }
                }
            }
        }
    };
    render_document("Class report", &body)
}
