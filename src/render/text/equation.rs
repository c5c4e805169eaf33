//! Lays out worked lines, with one row for each entry of a product.

use std::iter::zip;

use super::wrap::{Atom, measure_widest_matrix, wrap_atoms};
use super::{Layout, Line};
use crate::expr::Equation;
use crate::math::{Notation, VectorLayout};
use crate::render::{Style, Text, Tone, select_equals_sign};

/// A wider subject (the left side of a worked line) is ignored when aligning the equals signs.
const MAX_ALIGNED_SUBJECT_COLUMNS: usize = 16;
/// The indent of the rows of a product's entries, and of a side that continues on the next row.
const NESTED_INDENT_COLUMNS: usize = 3;

impl Layout {
    /// Aligns the equals signs of `equations`, unless that makes one of them taller.
    pub(super) fn layout_worked_lines(self, equations: &[Equation]) -> Vec<Line> {
        let measure_subject = |equation| self.layout_subject(equation).width;
        let widths = equations.iter().map(measure_subject);
        let is_alignable = |width: &usize| *width <= MAX_ALIGNED_SUBJECT_COLUMNS;
        let aligned_width = widths.clone().filter(is_alignable).max().unwrap_or(0);
        let layout_all = |subject_width| -> Vec<_> {
            let layout_one = |equation| self.layout_equation(equation, subject_width);
            equations.iter().map(layout_one).collect()
        };
        let mut groups = layout_all(aligned_width);
        // Only an equation that is padded, and takes several rows, can be shorter unaligned.
        if zip(widths, &groups).any(|(width, rows)| width < aligned_width && rows.len() > 1) {
            let count_rows = |groups: &Vec<Vec<_>>| groups.iter().map(Vec::len).sum::<usize>();
            groups = std::cmp::min_by_key(groups, layout_all(0), count_rows);
        }
        let (mut lines, mut was_tall) = (Vec::new(), false);
        for rows in groups {
            let is_tall = rows.len() > 1 && self.vectors == VectorLayout::Column;
            lines.extend((!lines.is_empty() && (is_tall || was_tall)).then(Line::default));
            lines.extend(rows);
            was_tall = is_tall;
        }
        lines
    }

    /// Returns the least width at which no matrix of `equation`, and no row for an entry, wraps.
    pub(super) fn measure_equation_width(self, equation: &Equation) -> usize {
        let subject_width = self.layout_subject(equation).width + " = ".len();
        let measure_side = |side: &Notation| {
            let indent = match side {
                Notation::Column(_) => NESTED_INDENT_COLUMNS,
                _ => subject_width,
            };
            let atoms: Vec<_> = self.layout_math(side, Style::default()).collect();
            Some(indent + measure_widest_matrix(&atoms)?)
        };
        let sides = equation.steps.iter().chain(&equation.result);
        sides.filter_map(measure_side).max().unwrap_or(0)
    }

    fn layout_subject(self, equation: &Equation) -> Line {
        self.layout_line(&Text::from(equation.subject.clone()).into_bold())
    }

    fn layout_equation(self, equation: &Equation, subject_width: usize) -> Vec<Line> {
        let mut subject = self.layout_subject(equation);
        subject.pad_to(subject_width);
        subject.push(" ", Tone::Plain);
        let plain = Style::default();
        let steps = equation.steps.iter().map(|step| (step, plain));
        let result_style = plain.with_highlight(equation.is_highlighted);
        let results = equation.result.iter().map(|form| (form, result_style));
        let sides: Vec<_> = steps.chain(results).collect();
        match (equation.steps.split_last(), equation.result.first()) {
            (Some((Notation::Column(formulas), earlier)), Some(Notation::Tuple(values)))
                if self.vectors == VectorLayout::Column && formulas.len() == values.len() =>
            {
                let mut lines = self.layout_sides(subject.clone(), &sides[..earlier.len()]);
                lines.extend(self.layout_entry_rows(formulas, values));
                lines.extend(self.layout_sides(subject, &sides[equation.steps.len()..]));
                lines
            }
            _ => self.layout_sides(subject, &sides),
        }
    }

    /// Lays out `subject = side = side …`, breaking before an equals sign where possible.
    fn layout_sides(self, subject: Line, sides: &[(&Notation, Style)]) -> Vec<Line> {
        self.layout_hanging(subject, |inner| {
            let mut atoms = Vec::new();
            for &(side, style) in sides {
                atoms.extend((!atoms.is_empty()).then(Atom::create_space));
                atoms.push(inner.layout_equals_sign(side));
                atoms.extend(inner.layout_math(side, style));
            }
            wrap_atoms(&atoms, inner.width, NESTED_INDENT_COLUMNS)
        })
    }

    fn layout_equals_sign(self, side: &Notation) -> Atom {
        let sign = self.glyphs.sanitize_text(select_equals_sign(side));
        Atom::from_word(sign + " ", Tone::Plain)
    }

    /// Lays out `x: formula = value` for each entry, with aligned equals signs if they fit.
    fn layout_entry_rows(self, formulas: &[Notation], values: &[Notation]) -> Vec<Line> {
        let measure = |notation: &Notation| self.measure_text(&notation.clone().into());
        let [formula_width, value_width] =
            [formulas, values].map(|column| column.iter().map(measure).max().unwrap_or(0));
        let layout_row = |(index, (formula, value)): (usize, (&Notation, &Notation))| {
            let name = match formulas.len() {
                3 => ["x", "y", "z"][index].into(),
                _ => format!("entry {}", index + 1),
            };
            let label = format!("{:NESTED_INDENT_COLUMNS$}{name}: ", "");
            let label = self.layout_line(&Text::with_style(label, Tone::Muted));
            self.layout_hanging(label, |inner| {
                let mut atoms: Vec<_> = inner.layout_math(formula, Style::default()).collect();
                if formula_width + " = ".len() + value_width <= inner.width {
                    let padding = " ".repeat(formula_width - measure(formula));
                    atoms.push(Atom::from_word(padding, Tone::Plain));
                }
                atoms.push(Atom::create_space());
                atoms.push(inner.layout_equals_sign(value));
                atoms.extend(inner.layout_math(value, Style::default()));
                wrap_atoms(&atoms, inner.width, 0)
            })
        };
        let entries = formulas.iter().zip(values).enumerate();
        entries.flat_map(layout_row).collect()
    }
}
