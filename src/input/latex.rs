//! Translates LaTeX commands to plain text.

use crate::expr::scan_number_length;

pub struct Command<'a> {
    /// The byte length of the command, including an argument that `translation` replaces.
    pub length: usize,
    pub translation: &'a str,
    /// If `false`, `translation` assumes that the command only affects typesetting.
    pub is_known: bool,
}

/// Parses the command at the start of `text`, which starts with a backslash.
pub fn parse_command(text: &str) -> Command<'_> {
    let body = text.split_at(1).1;
    let mut rest = body.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let (source, name) = (
        text.split_at(text.len() - rest.len()).0,
        body.split_at(body.len() - rest.len()).0,
    );
    let mut is_known = true;
    let translation = match name {
        // `\sqrt[3]{8}` is a cube root and `\sqrt12` is 2√1, so both remain, and are rejected later.
        "sqrt" if scan_number_length(rest.trim_start()) < 2 && !rest.starts_with('[') => "√",
        "sqrt" | "pm" => source,
        "frac" | "dfrac" | "tfrac" => "\\frac",
        "sin" | "cos" | "tan" => name,
        "pi" => "π",
        "circ" => "°",
        "cdot" => "·",
        "times" => "×",
        "approx" | "simeq" => "≈",
        "to" | "rightarrow" | "Rightarrow" | "implies" => "→",
        "top" | "intercal" => "T",
        "langle" => "<",
        "rangle" => ">",
        "lVert" | "rVert" | "lvert" | "rvert" => "|",
        "left" | "right" | "quad" | "qquad" => " ",
        "begin" | "end" => match (name, take_argument(&mut rest)) {
            ("begin", "array") => {
                take_argument(&mut rest);
                "("
            }
            ("begin", environment) if environment.contains("matrix") => "(",
            (_, environment) if environment.contains("matrix") || environment == "array" => ")",
            _ => "",
        },
        "" if rest.starts_with(['\\', '(', ')', '[', ']', ',', ';', ':', '!']) => {
            let symbol;
            (symbol, rest) = rest.split_at(1);
            if symbol == "\\" { ";" } else { " " }
        }
        // An escaped character, such as `\|` or `\{`, stands for itself.
        "" => "",
        _ => {
            is_known = matches!(name, "vec" | "hat" | "mathbf");
            // As in TeX, spaces after the name are skipped, so the sign in `-\vec u` touches its operand.
            rest = rest.trim_start_matches(' ');
            take_argument(&mut rest)
        }
    };
    Command {
        length: text.len() - rest.len(),
        translation,
        is_known,
    }
}

/// Removes a braced argument from the start of `rest`, unless it contains another command.
fn take_argument<'a>(rest: &mut &'a str) -> &'a str {
    let braced = rest.strip_prefix('{').and_then(|inner| {
        let (argument, after) = inner.split_at(inner.find(['{', '}', '\\'])?);
        Some((argument, after.strip_prefix('}')?))
    });
    let argument;
    (argument, *rest) = braced.unwrap_or(("", rest));
    argument
}
