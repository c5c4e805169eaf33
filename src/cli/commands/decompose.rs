//! The `decompose` command: recovers the camera of a matrix.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::cli::args::DecomposeArgs;
use crate::cli::json::format_unwrapped;
use crate::cli::source::{format_parse_failure, read_input};
use crate::cli::{CliError, create_layout, write_stdout};
use crate::derivation::{ConventionRegistry, Decomposition};
use crate::math::NumberStyle;
use crate::render::{Block, Tone, decomposition, parse_notes};

pub fn run_decompose(
    conventions: &Arc<ConventionRegistry>,
    args: &DecomposeArgs,
) -> Result<(), CliError> {
    let (convention, reminder) = args.notation.resolve_convention(conventions);
    let format = args.listing.to_matrix_format(convention);
    let (source, text) = read_input(args.file.as_deref(), "the matrix")?;
    let found = format.parse_matrix(&text);
    let found = found.map_err(|error| format_parse_failure(&source, &text, error))?;
    let camera = format.decompose_matrix(&found.parsed).ok_or_else(|| {
        let help = "look for a division by zero";
        format!("the matrix in {source} has NaN or infinity, so it has no camera; {help}")
    })?;
    let layout = create_layout(args.format.ascii);
    if args.format.json {
        let mut object = serialize_decomposition(&camera);
        object["convention"] = convention.id.as_str().into();
        object["message"] =
            format_unwrapped(layout, &decomposition::render_properties(&camera)).into();
        write_stdout(&format!("{object}\n"))?;
    } else {
        let mut notes = vec![format!(
            "It was read as a {} in the {} convention ({}). The numbers cannot show whether that is \
             correct: --convention and --pose give other cameras.",
            format.kind.as_str(),
            convention.id,
            convention.title
        )];
        notes.extend(parse_notes::format_match_notes(&found));
        let mut blocks = Vec::from_iter(reminder);
        blocks.extend(decomposition::render_properties(&camera));
        blocks.push(Block::Heading("The camera".into()));
        blocks.extend(decomposition::render_camera_list(&camera));
        blocks.extend(decomposition::render_working(&camera, NumberStyle::Decimal));
        blocks.push(Block::with_tone(notes.join(" "), Tone::Muted));
        write_stdout(&layout.format_plain_text(&blocks))?;
    }
    camera.is_rigid().ok_or(CliError::Reported)
}

fn serialize_decomposition(camera: &Decomposition) -> Json {
    let mut object = json!({});
    for (name, vector) in decomposition::list_camera_vectors(camera) {
        // Adding zero converts −0 to 0.
        object[name] =
            json!(vector.map(|vector| [vector.x, vector.y, vector.z].map(|entry| entry + 0.0)));
    }
    object["is_rigid"] = camera.is_rigid().into();
    object["is_mirrored"] = camera.is_mirrored().into();
    object["is_transposed"] = camera.is_transposed.into();
    object
}
