//! Strips the non-numeric syntax from a value: its name, its type and its component keys.

use super::token::TokenKind::{
    self, Close, Comma, LabelEnd, Newline, Number, Open, Operator, Unknown, Word,
};
use super::token::{Token, peek_kinds};
use super::{Result, fail_malformed};
use crate::math::Shape;

/// Type names. Each may have a size or precision suffix, as in `vec3f` and `mat4x4`.
const TYPE_NAMES: &str = "vec dvec vector mat dmat fmat matrix point float double simd simd_float \
    float32array array tensor lookat glulookat";
/// Words that may declare or introduce a value without changing it.
const IGNORED_WORDS: &str = "let const var auto new the camera view eye center target up";
/// The fields in which libraries store the columns of a matrix.
const COLUMN_KEYS: &str = "x_axis y_axis z_axis w_axis elements cols columns";

/// The entry order that the labels of a value imply.
#[derive(Clone, Default)]
pub struct EntryOrder {
    pub is_column_major: bool,
    /// Twelve entries are a 3×3 matrix followed by a translation, not three rows of four.
    pub is_origin_last: bool,
    /// Twelve entries are four rows of three.
    pub has_rows_of_three: bool,
    /// The keys x, y, z and w, in input order.
    pub component_keys: String,
    /// The number of index keys, such as `"0":`, seen so far.
    index_count: usize,
}

fn is_type(word: &str) -> bool {
    let name = word.rsplit(['.', ':']).next().unwrap_or(word);
    let is_suffix = |c: char| c.is_ascii_digit() || "xfda".contains(c);
    let stems = TYPE_NAMES.split(' ');
    let mut suffixes = stems.filter_map(|stem| name.strip_prefix(stem));
    suffixes.any(|suffix| suffix.chars().all(is_suffix))
}

fn has_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether `heading`, such as "column-major:", declares column-major order.
pub fn is_column_major_heading(heading: &str) -> bool {
    let joined = heading.to_lowercase().replace([' ', '-', '_'], "");
    let contains_any = |phrases: &str| phrases.split(' ').any(|phrase| joined.contains(phrase));
    contains_any("columnmajor colmajor bycolumn columnwise columnorder columns:")
        && !contains_any("rowmajor byrow")
}

/// Removes the labels from `tokens`. Other words remain, so that entry parsing rejects them.
pub fn strip_labels(tokens: &mut [Token]) -> Result<(Vec<Token>, EntryOrder)> {
    let (mut order, mut kept) = (EntryOrder::default(), Vec::<Token>::new());
    let is_key = EntryOrder::default().skip_label(None, tokens).is_some();
    let words: Vec<_> = tokens.iter().map_while(Token::as_word).collect();
    let is_name = |word: &&&str| !has_word(IGNORED_WORDS, word) && !is_type(word);
    let name_count = words.iter().filter(is_name).count();
    let is_spaced = tokens
        .get(words.len() + 1)
        .is_none_or(|next| next.after_space);
    let mut index = match peek_kinds(&tokens[words.len()..]) {
        _ if is_key => 0,
        [LabelEnd] if name_count <= 1 => {
            order.is_column_major = is_column_major_heading(&(words.concat() + ":"));
            words.len() + 1
        }
        // In `eye - 1`, the word is an operand and not a label.
        [Operator(_)] if is_spaced => 0,
        _ => usize::from(name_count == 0 && !words.is_empty()),
    };
    while index < tokens.len() {
        let skipped = order.skip_label(kept.last(), &mut tokens[index..]);
        kept.extend(skipped.is_none().then(|| tokens[index].clone()));
        index += skipped.unwrap_or(1);
    }
    let suffix = peek_kinds(&kept[kept.len().saturating_sub(3)..]);
    if let [Close, Operator('^') | Unknown('.'), Word(word)] = suffix
        && word == "t"
    {
        kept.truncate(kept.len() - 2);
        order.is_column_major ^= true;
    }
    let keys = &order.component_keys;
    if keys.len() == 3 && !"xyz".chars().all(|axis| keys.contains(axis)) {
        return fail_malformed(0..0, "give x, y and z once each");
    }
    Ok((kept, order))
}

impl EntryOrder {
    /// Returns the token count of the type or key at the start of `rest`, and records its entry
    /// order. A space before it moves to the token after it.
    pub fn skip_label(&mut self, before: Option<&Token>, rest: &mut [Token]) -> Option<usize> {
        let before = before.map(|token| &token.kind);
        let is_member = matches!(before, Some(Open(_) | Comma | Newline));
        let token_count = match peek_kinds::<4>(rest) {
            [Number(key), LabelEnd, ..] if is_member && key.parse() == Ok(self.index_count) => {
                self.index_count += 1;
                2
            }
            // Browser consoles print the length, such as `(16)`, before an array.
            [Open(_), Number(length), Close, Open(_)] if length == "9" || length == "16" => {
                (before.is_none() && rest[3].after_space).then_some(3)?
            }
            [Word(word), LabelEnd, ..] if word == "dtype" && rest.len() > 2 => 3,
            [Word(word), ..] => {
                let end = find_name_end(rest);
                if matches!(peek_kinds(&rest[end..]), [Open('(' | '[' | '{')]) && is_type(word) {
                    self.is_column_major |= is_column_major_type(word, rest);
                    end
                } else {
                    end + self.skip_key(word, end > 1, before, &rest[end..])?
                }
            }
            _ => return None,
        };
        if let [first, .., next] = rest.get_mut(..=token_count).unwrap_or_default() {
            next.after_space |= first.after_space;
        }
        Some(token_count)
    }

    /// If `word` is the key of an entry, a row or a column, returns the number of tokens in `rest`
    /// that complete the key.
    fn skip_key(
        &mut self,
        word: &str,
        has_subscript: bool,
        before: Option<&TokenKind>,
        rest: &[Token],
    ) -> Option<usize> {
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_row_or_column = ["row", "col", "column"].contains(&stem);
        let (token_count, value) = match peek_kinds(rest) {
            [LabelEnd, value, _] => (1, value),
            [Number(_), LabelEnd, value] if is_row_or_column => (2, value),
            _ => return None,
        };
        let is_list = matches!(value, Open(_)) || matches!(value, Word(name) if is_type(name));
        let is_numbered =
            stem.len() < word.len() && (is_row_or_column || stem.len() == 1 && !is_list);
        let is_member = matches!(before, Some(Open(_) | Comma | Newline));
        let is_first_member = is_member && before != Some(&Comma);
        let is_indexed = has_subscript || is_numbered || token_count == 2;
        let follows_z = self.component_keys.ends_with('z');
        match word {
            _ if is_indexed => self.is_column_major |= stem.starts_with("col"),
            "x" | "y" | "z" => self.component_keys += word,
            "w" | "o" if follows_z || is_first_member => self.component_keys += "w",
            _ if is_member && has_word(COLUMN_KEYS, word) => self.is_column_major = true,
            // The last column of glam's `Affine3A`.
            "translation" if is_member && self.is_column_major => {}
            _ => return None,
        }
        self.is_column_major |= word == "x" && is_member && is_list;
        Some(token_count)
    }

    /// Returns the input-order index of the entry at `row` and `column`.
    pub fn get_input_index(&self, shape: Shape, (row, column): (usize, usize)) -> usize {
        let keys = &self.component_keys;
        match shape.column_count() {
            1 if keys.len() == shape.row_count() => {
                keys.find(['x', 'y', 'z', 'w'][row]).unwrap_or(row)
            }
            size if size > 1 && self.is_column_major => column * size + row,
            size => row * size + column,
        }
    }
}

/// Returns the token count of the name that starts `tokens`, with the `<float>`, `[4][4]` or `(16)`
/// of a type, or the `[1][2]` of a key.
fn find_name_end(tokens: &[Token]) -> usize {
    let mut end = 1;
    while let [Open(_), _, Close, Open(_)] | [Open('['), _, Close, LabelEnd] =
        peek_kinds(&tokens[end..])
    {
        end += 3;
    }
    end
}

/// Whether the type `word`, which starts `tokens`, lists a matrix by columns.
fn is_column_major_type(word: &str, tokens: &[Token]) -> bool {
    let name = word.rsplit(':').next().unwrap_or(word);
    let is_glsl =
        ["mat3", "mat4", "mat3x3", "mat4x4"].contains(&name.trim_start_matches(['d', 'f']));
    let is_cgmath = ["matrix3", "matrix4"].contains(&word)
        && matches!(peek_kinds(tokens), [_, Open('['), Open(_) | Newline]);
    let is_typed_array = word.starts_with("simd_") || word == "float32array";
    is_typed_array
        || if tokens[1].after_space {
            is_cgmath
        } else {
            is_glsl
        }
}
