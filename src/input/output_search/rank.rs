//! Ranks a list in a program's output by how likely it is to be the requested value, based on its
//! heading and its entries.

use crate::expr::Operation;
use crate::input::token::Entry;

/// Heading words that name a matrix other than the student's view matrix.
const OTHER_MATRIX_WORDS: &str = "proj projection persp perspective ortho orthographic mvp viewport \
    rot rotation trans translation expected reference check";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// The label, such as `-w =` or `normalize(`, denotes a function of a value.
    Formula,
    /// The entries are those of a perspective projection, a uniform scaling or four points.
    OtherEntries,
    OtherHeading,
    /// Has a diagonal 3×3 block, as most model matrices do.
    Diagonal,
    Possible,
    /// A vector with the requested name, or a matrix headed "mine".
    Named,
}

/// Ranks `entries`, which follow `heading`, as a candidate for the value `name`.
pub fn rank_list(entries: &[Entry], heading: &str, name: &str) -> Rank {
    let label = heading.trim_end_matches(|c: char| c.is_whitespace() || "=:([{<".contains(c));
    let word = label.rsplit([' ', '\t', '\n', ',', ';', ':']).next();
    // The key of a first entry, as in `m[0][0]`, labels the entire matrix.
    let word = word.unwrap_or(label).trim_end_matches("[0]");
    let is_call = Operation::from_function_name(word).is_some() && heading.ends_with('(');
    let is_formula = word.contains(name)
        && word.len() <= name.len() + 3
        && word.contains(|c: char| !c.is_alphanumeric() && !"_]".contains(c));
    // A short list inside a sentence is not a labeled value.
    let line_prefix = heading.rsplit('\n').next().unwrap_or("");
    let is_in_sentence = entries.len() < 9
        && line_prefix.contains(char::is_alphabetic)
        && !line_prefix.contains([':', '=']);
    match name {
        _ if word != name && (is_call || is_formula || is_in_sentence) => Rank::Formula,
        _ if word == name && name != "M" => Rank::Named,
        "M" | "C" if entries.len() == 16 => rank_matrix(entries, label, name),
        _ => Rank::Possible,
    }
}

/// Ranks a 4×4 matrix as a candidate for the view matrix M or the pose C.
fn rank_matrix(entries: &[Entry], label: &str, name: &str) -> Rank {
    let is_zero = |index: usize| entries[index].is_near(0.0);
    let is_diagonal = [1, 2, 4, 6, 8, 9].into_iter().all(is_zero);
    let is_perspective = is_zero(15) && !is_zero(11) && !is_zero(14);
    let factor = entries[0].text.parse().unwrap_or(1.0);
    let is_uniform = entries[5].is_near(factor) && entries[10].is_near(factor);
    let is_scaling = is_uniform && (factor - 1.0).abs() > 1e-4 && is_zero(11) && is_zero(14);
    let are_points = [3, 7, 11, 15]
        .iter()
        .all(|&index| entries[index].is_near(1.0))
        && ![12, 13, 14].into_iter().all(is_zero);
    let words = split_words(label);
    match name {
        _ if are_points || is_diagonal && (is_perspective || is_scaling) => Rank::OtherEntries,
        "C" if is_pose_heading(label) => Rank::Named,
        _ if is_other_matrix_heading(label) => Rank::OtherHeading,
        _ if has_any_word(&words, "my mine") => Rank::Named,
        _ if is_diagonal => Rank::Diagonal,
        _ => Rank::Possible,
    }
}

/// Whether `heading` names a matrix other than the student's view matrix.
pub fn is_other_matrix_heading(heading: &str) -> bool {
    let words = split_words(heading);
    let has_any = |list| has_any_word(&words, list);
    has_any(OTHER_MATRIX_WORDS)
        || has_any("model") && !has_any("view")
        || words.len() == 1 && has_any("r t")
        || is_pose_heading(heading)
}

/// Whether `heading` names the camera-to-world matrix.
fn is_pose_heading(heading: &str) -> bool {
    let words = split_words(heading);
    let has_any = |list| has_any_word(&words, list);
    let is_inverse = has_any("inv inverse") || heading.contains("^-1");
    // The view matrix is the inverse of the camera's pose, or its world matrix.
    let is_pose = has_any("pose c2w")
        || has_any("world") && !words.windows(2).any(|pair| pair == ["world", "to"])
        || is_inverse && has_any("c camera");
    is_inverse != is_pose
}

/// Whether `words` contains one of the space-separated words in `list`.
fn has_any_word(words: &[String], list: &str) -> bool {
    list.split(' ')
        .any(|listed| words.iter().any(|word| word == listed))
}

/// Returns the lowercase words of the last line of `heading`, split at case changes too.
fn split_words(heading: &str) -> Vec<String> {
    let mut spaced = String::new();
    // three.js prints the key `elements` on a line of its own, below the heading.
    let line = heading.lines().rfind(|line| line.trim() != "elements");
    for character in line.unwrap_or("").chars() {
        let starts_word = character.is_uppercase() && spaced.ends_with(char::is_lowercase);
        spaced.extend(starts_word.then_some(' ').into_iter().chain([character]));
    }
    let words = spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
