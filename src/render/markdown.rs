//! Renders a Markdown template as blocks, substituting the student's values for its placeholders.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::values::format_input;
use super::{Block, Inline, Join, Style, Text, Tone, Visibility};
use crate::derivation::{Environment, Template};
use crate::expr::{Expr, LabelProvider, SymbolId};
use crate::math::{Notation, NumberStyle, Operator};

/// Encloses a placeholder's index during parsing, so that `a*b*c` in it is not parsed as emphasis.
const PLACEHOLDER_DELIMITER: char = '\u{e000}';
/// Markdown requires a space next to `**` and punctuation, which Chinese and Japanese lack. This
/// character is inserted between the two during parsing, where it counts as a letter.
const EMPHASIS_PADDING: char = '\u{e001}';

fn pad_cjk_emphasis(source: &str) -> String {
    let is_cjk_punctuation =
        |c: char| c >= '\u{3000}' && c != PLACEHOLDER_DELIMITER && !c.is_alphanumeric();
    let (mut text, mut previous) = (String::with_capacity(source.len()), ' ');
    for c in source.chars() {
        if c == '*' && is_cjk_punctuation(previous) || previous == '*' && is_cjk_punctuation(c) {
            text.push(EMPHASIS_PADDING);
        }
        text.push(c);
        previous = c;
    }
    text
}

/// Whether `source` has no markup, as in most titles and options, which skip the slow parser setup.
fn is_plain_text(source: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || " ,.:;?'".contains(c);
    source.starts_with(char::is_alphabetic)
        && !source.ends_with(' ')
        && source.chars().all(is_plain)
}

#[derive(Clone, Copy)]
pub struct TemplateRenderer<'a> {
    pub environment: &'a Environment,
    pub number_style: NumberStyle,
    placeholder_mode: PlaceholderMode<'a>,
}

#[derive(Clone, Copy)]
enum PlaceholderMode<'a> {
    Unmasked,
    /// Masks what the `Visibility` hides in text that precedes the question with this number. The
    /// listed symbols, which are the page's `given`, are never masked.
    Masked(&'a Visibility<'a>, usize, &'a [SymbolId]),
}

impl<'a> TemplateRenderer<'a> {
    pub fn new_unmasked(environment: &'a Environment) -> Self {
        Self {
            environment,
            number_style: NumberStyle::default(),
            placeholder_mode: PlaceholderMode::Unmasked,
        }
    }

    pub fn with_number_style(self, number_style: NumberStyle) -> Self {
        Self {
            number_style,
            ..self
        }
    }

    pub(super) fn new_masked(
        visibility: &'a Visibility,
        question_number: usize,
        given: &'a [SymbolId],
    ) -> Self {
        Self {
            environment: visibility.environment(),
            number_style: visibility.number_style(),
            placeholder_mode: PlaceholderMode::Masked(visibility, question_number, given),
        }
    }

    fn render_placeholder(self, expr: &Expr, style: Style) -> Inline {
        if let PlaceholderMode::Masked(visibility, question_number, given) = self.placeholder_mode
            && expr
                .as_symbol()
                .is_none_or(|symbol| !given.contains(&symbol))
            && let Some(mask) = visibility.find_mask_text(expr, question_number)
        {
            return Inline::Text(mask, style);
        }
        // An input or a constant is the data of a problem, so it is never rounded.
        let is_input = |symbol| self.environment.symbol_table()[symbol].is_input;
        let notation = match expr.evaluate(self.environment) {
            Ok(value) if expr.as_symbol().is_some_and(is_input) => format_input(&value),
            Ok(value) if expr.symbols().is_empty() => value.to_notation(),
            Ok(value) => self.number_style.format_value(&value),
            Err(_) => Notation::from_label("undefined"),
        };
        Inline::Math(notation, style)
    }

    pub fn render_blocks(self, template: &Template) -> Vec<Block> {
        if is_plain_text(template.source()) {
            return vec![Block::Paragraph(template.source().into())];
        }
        let source = pad_cjk_emphasis(&template.replace_placeholders(|index, _| {
            format!("{PLACEHOLDER_DELIMITER}{index}{PLACEHOLDER_DELIMITER}")
        }));
        let mut builder = BlockBuilder {
            renderer: self,
            template,
            blocks: Vec::new(),
            text: Text::default(),
            marker: None,
            lists: Vec::new(),
            styles: Vec::new(),
            rows: Vec::new(),
            link_url: None,
        };
        for (event, range) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
            let (before, _) = source.split_at(range.start);
            let is_in_word = before.ends_with(|c: char| c.is_alphanumeric() || c == ')');
            builder.handle_event(event, is_in_word);
        }
        builder.flush_block(Block::Paragraph);
        builder.blocks
    }

    /// Renders `template` as inline text, for a title or an option.
    pub fn render_inline(self, template: &Template) -> Text {
        let join_cells = |row: Vec<Text>| row.into_iter().join_with(", ");
        let to_inline = |block| match block {
            Block::Heading(text) | Block::Paragraph(text) => text,
            Block::Item(marker, text) => marker.append(text),
            Block::Verbatim(code) => code.into(),
            Block::Table(rows) => rows.into_iter().map(join_cells).join_with("; "),
            _ => Text::default(),
        };
        let blocks = self.render_blocks(template);
        blocks.into_iter().map(to_inline).join_with(" ")
    }

    /// Renders `template` with `prefix` at the start of its first paragraph.
    pub fn render_with_prefix(self, prefix: Text, template: &Template) -> Vec<Block> {
        let mut blocks = self.render_blocks(template);
        match blocks.first_mut() {
            Some(Block::Paragraph(first)) => {
                *first = prefix.append(" ").append(std::mem::take(first));
            }
            _ => blocks.insert(0, Block::Paragraph(prefix)),
        }
        blocks
    }
}

struct BlockBuilder<'a> {
    renderer: TemplateRenderer<'a>,
    template: &'a Template,
    blocks: Vec<Block>,
    text: Text,
    /// The marker of the current list item.
    marker: Option<String>,
    /// For each open list, its next item number; `None` for an unordered list.
    lists: Vec<Option<u64>>,
    styles: Vec<Style>,
    /// The rows of the current table.
    rows: Vec<Vec<Text>>,
    /// The URL of the current link; `None` for an autolink, whose text is the URL.
    link_url: Option<String>,
}

impl BlockBuilder<'_> {
    fn handle_event(&mut self, event: Event, is_in_word: bool) {
        let style = self.styles.last().copied().unwrap_or_default();
        match event {
            // An asterisk inside a word, as in `a*b*c`, is multiplication.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if is_in_word => {
                self.push_text("*", style);
            }
            Event::Start(Tag::Emphasis) => self.styles.push(Style {
                is_italic: true,
                ..style
            }),
            Event::Start(Tag::Strong) => self.styles.push(Style {
                is_bold: true,
                ..style
            }),
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => {
                self.styles.truncate(self.styles.len().saturating_sub(1));
            }
            Event::Start(Tag::List(first)) => {
                self.flush_block(Block::Paragraph);
                self.lists.push(first);
            }
            Event::End(TagEnd::List(_)) => self.lists.truncate(self.lists.len().saturating_sub(1)),
            Event::Start(Tag::Item) => {
                let indent = "  ".repeat(self.lists.len().clamp(1, 6) - 1);
                self.marker = Some(match self.lists.last_mut() {
                    Some(Some(next)) => format!("{indent}{}. ", std::mem::replace(next, *next + 1)),
                    _ => format!("{indent}• "),
                });
            }
            Event::Start(Tag::CodeBlock(_))
            | Event::HardBreak
            | Event::Rule
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::HtmlBlock) => {
                self.flush_block(Block::Paragraph);
            }
            Event::End(TagEnd::Heading(_)) => self.flush_block(Block::Heading),
            Event::End(TagEnd::CodeBlock) => {
                self.flush_block(|text| Block::Verbatim(text.to_string()));
            }
            Event::Start(Tag::Link {
                dest_url,
                link_type,
                ..
            }) => {
                let is_autolink = matches!(link_type, LinkType::Autolink | LinkType::Email);
                self.link_url = (!is_autolink).then(|| dest_url.into_string());
            }
            Event::End(TagEnd::Link) => {
                if let Some(url) = self.link_url.take() {
                    self.push_text(&format!(" ({url})"), Tone::Muted.into());
                }
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => self.rows.push(Vec::new()),
            Event::End(TagEnd::TableCell) => {
                if let Some(row) = self.rows.last_mut() {
                    row.push(std::mem::take(&mut self.text));
                }
            }
            Event::End(TagEnd::Table) => self
                .blocks
                .push(Block::Table(std::mem::take(&mut self.rows))),
            Event::Code(code) => {
                let style = Style {
                    is_bold: true,
                    ..style
                };
                match self.render_symbol(&code) {
                    Some(notation) => self.text.0.push(Inline::Math(notation, style)),
                    None => self.push_text(&code, style),
                }
            }
            // Raw HTML is displayed as literal text.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.push_text(&text, style);
            }
            Event::SoftBreak => self.push_text(" ", style),
            _ => {}
        }
    }

    /// Returns the label of the symbol in `code`, if any, with its formula for `a = …`.
    fn render_symbol(&self, code: &str) -> Option<Notation> {
        let left_side = code
            .strip_suffix('…')
            .or_else(|| code.strip_suffix("..."))
            .and_then(|rest| rest.trim_end().strip_suffix('='));
        let name = left_side.map_or(code, str::trim_end);
        let lesson_table = self.renderer.environment.symbol_table();
        let (symbol, symbol_table) = self.template.resolve_name(name, lesson_table)?;
        let label = symbol_table.render_label(symbol);
        let formula = || symbol_table[symbol].formula.to_notation(symbol_table);
        Some(match left_side {
            Some(_) => label.join(Operator::Compare("="), formula()),
            None => label,
        })
    }

    /// Appends `text`, with each index between `PLACEHOLDER_DELIMITER`s replaced by its value.
    fn push_text(&mut self, text: &str, style: Style) {
        for (position, part) in text.split(PLACEHOLDER_DELIMITER).enumerate() {
            let index = part.parse::<usize>().ok().filter(|_| position % 2 == 1);
            let inline = match index.and_then(|index| self.template.placeholders().get(index)) {
                Some(placeholder) => self.renderer.render_placeholder(&placeholder.expr, style),
                None => Inline::Text(part.replace(EMPHASIS_PADDING, ""), style),
            };
            // `u = {{ u }}` is no longer an equality once the value is rounded.
            if matches!(&inline, Inline::Math(value, _) if value.is_rounded())
                && let Some(Inline::Text(previous, _)) = self.text.0.last_mut()
                && let Some(left_side) = previous.strip_suffix("= ")
            {
                *previous = format!("{left_side}≈ ");
            }
            self.text.0.push(inline);
        }
    }

    fn flush_block(&mut self, build_block: impl FnOnce(Text) -> Block) {
        let text = std::mem::take(&mut self.text);
        if !text.0.is_empty() {
            self.blocks.push(match self.marker.take() {
                Some(marker) => Block::Item(marker.into(), text),
                None => build_block(text),
            });
        }
    }
}
