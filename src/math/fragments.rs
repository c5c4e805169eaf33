//! Renders notation as text fragments, with the positions where a line may break.

use std::fmt;

use super::{Axis, Notation, Operator};

/// The layout of vectors in a worked solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorLayout {
    Column,
    /// For screen readers, which cannot present three rows at once.
    Inline,
}

/// A fragment of rendered notation.
#[derive(Clone, Debug, PartialEq)]
pub enum Fragment {
    Text(String, Option<Axis>),
    /// A space where a line may break, with its nesting depth. Lower depths are preferred.
    Break(u8),
    Matrix(Vec<Vec<(String, Option<Axis>)>>),
}

impl Notation {
    pub fn to_fragments(&self, layout: VectorLayout) -> Vec<Fragment> {
        let mut writer = Writer::new(OutputMode::Fragments(layout));
        writer.write_notation(self);
        writer.flush_text();
        writer.fragments
    }

    pub fn to_single_line(&self) -> String {
        let mut writer = Writer::new(OutputMode::SingleLine);
        writer.write_notation(self);
        writer.text
    }
}

#[derive(Clone, Copy, PartialEq)]
enum OutputMode {
    Fragments(VectorLayout),
    /// The output is a single string.
    SingleLine,
}

struct Writer {
    mode: OutputMode,
    fragments: Vec<Fragment>,
    /// Buffered text that follows the last of `fragments`.
    text: String,
    depth: u8,
}

impl Writer {
    fn new(mode: OutputMode) -> Self {
        Self {
            mode,
            fragments: Vec::new(),
            text: String::default(),
            depth: 0,
        }
    }

    fn write_notation(&mut self, notation: &Notation) {
        match notation {
            Notation::Digits(digits) | Notation::Rounded(digits) => self.write_text(digits),
            Notation::Label(label, axis @ Some(_)) if self.mode != OutputMode::SingleLine => {
                self.push_fragment(Fragment::Text(label.to_string(), *axis));
            }
            Notation::Label(label, _) => self.write_text(label),
            Notation::AxisEntry(_, inner) => self.write_notation(inner),
            Notation::Negative(inner) => self.write_delimited("−", inner, ""),
            Notation::Infix(left, operator, right) => self.write_infix(left, *operator, right),
            Notation::Fraction(numerator, denominator) => {
                let is_compact =
                    (numerator.is_compact() || numerator.has_column()) && denominator.is_compact();
                let needs_parens = match **numerator {
                    Notation::Infix(_, Operator::Cross | Operator::Dot, _) => {
                        !numerator.has_column()
                    }
                    Notation::Fraction(..) => true,
                    _ => numerator.is_sum(),
                };
                self.write_operand(numerator, needs_parens);
                self.write_text(if is_compact { "/" } else { " / " });
                self.write_operand(denominator, !denominator.is_atom());
            }
            Notation::Power(base, exponent) => {
                self.write_notation(base);
                match &**exponent {
                    Notation::Digits(digits) if digits == "2" => self.write_text("²"),
                    Notation::Label(name, _) if &**name == "T" => self.write_text("ᵀ"),
                    _ => {
                        self.write_text("^");
                        self.write_operand(exponent, !exponent.is_atom());
                    }
                }
            }
            Notation::Root(inner) => {
                let needs_parens = !inner.is_atom() || matches!(**inner, Notation::Power(..));
                self.write_text("√");
                self.write_operand(inner, needs_parens);
            }
            Notation::Bars(inner) => self.write_delimited("|", inner, "|"),
            Notation::Parentheses(inner) => self.write_delimited("(", inner, ")"),
            Notation::Call(name, arguments) => {
                self.write_text(name);
                self.write_list(arguments);
            }
            Notation::Column(entries) if self.has_columns() => self.write_matrix(entries.chunks(1)),
            Notation::Tuple(entries) | Notation::Column(entries) => self.write_list(entries),
            Notation::Phrase(words, inner) => self.write_delimited(words, inner, ""),
            Notation::Matrix(rows) => self.write_matrix(rows.iter().map(Vec::as_slice)),
        }
    }

    fn has_columns(&self) -> bool {
        self.mode == OutputMode::Fragments(VectorLayout::Column)
    }

    fn write_infix(&mut self, left: &Notation, operator: Operator, right: &Notation) {
        let is_matrix_product = self.has_columns()
            && matches!(left, Notation::Matrix(_))
            && matches!(right, Notation::Matrix(_) | Notation::Column(_));
        let break_depth = if operator.is_spaced() {
            Some(self.depth)
        } else {
            // A product of matrices is broken only as a last resort.
            is_matrix_product.then_some(u8::MAX)
        };
        self.write_notation(left);
        if let Some(depth) = break_depth {
            self.write_break(depth);
        }
        self.write_text(operator.as_str());
        self.write_text(if break_depth.is_some() { " " } else { "" });
        self.write_notation(right);
    }

    fn write_matrix<'a>(&mut self, rows: impl Iterator<Item = &'a [Notation]>) {
        if self.mode == OutputMode::SingleLine {
            let format_row =
                |row: &[Notation]| Vec::from_iter(row.iter().map(Notation::to_single_line));
            let lines: Vec<_> = rows.map(|row| format_row(row).join(", ")).collect();
            return self.write_text(&format!("[{}]", lines.join("; ")));
        }
        let cell = |cell: &Notation| match cell {
            Notation::AxisEntry(axis, _) | Notation::Label(_, Some(axis)) => {
                (cell.to_single_line(), Some(*axis))
            }
            _ => (cell.to_single_line(), None),
        };
        let cells = rows.map(|row| row.iter().map(cell).collect());
        self.push_fragment(Fragment::Matrix(cells.collect()));
    }

    fn write_text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn write_break(&mut self, depth: u8) {
        match self.mode {
            OutputMode::SingleLine => self.write_text(" "),
            OutputMode::Fragments(_) => self.push_fragment(Fragment::Break(depth)),
        }
    }

    fn push_fragment(&mut self, fragment: Fragment) {
        self.flush_text();
        self.fragments.push(fragment);
    }

    fn flush_text(&mut self) {
        if !self.text.is_empty() {
            self.fragments
                .push(Fragment::Text(std::mem::take(&mut self.text), None));
        }
    }

    fn write_operand(&mut self, operand: &Notation, needs_parens: bool) {
        if needs_parens {
            self.write_delimited("(", operand, ")");
        } else {
            self.write_notation(operand);
        }
    }

    fn write_delimited(&mut self, open: &str, inner: &Notation, close: &str) {
        self.write_text(open);
        self.write_nested(inner);
        self.write_text(close);
    }

    fn write_nested(&mut self, inner: &Notation) {
        let outer_depth = self.depth;
        self.depth = outer_depth.saturating_add(2);
        self.write_notation(inner);
        self.depth = outer_depth;
    }

    fn write_list(&mut self, entries: &[Notation]) {
        self.write_text("(");
        for (index, entry) in entries.iter().enumerate() {
            if index > 0 {
                self.write_text(",");
                self.write_break(self.depth.saturating_add(1));
            }
            self.write_nested(entry);
        }
        self.write_text(")");
    }
}

impl fmt::Display for Notation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.to_single_line())
    }
}
