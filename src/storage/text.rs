//! Reads and decodes text files within a size limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MAX_GRADEBOOK_BYTES: u64 = 32 << 20;

pub(super) fn read_bytes(reader: impl Read, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(io::Error::other(format!(
            "the file exceeds the size limit of {} MiB",
            max_bytes >> 20
        )));
    }
    Ok(bytes)
}

/// Decodes UTF-8, or UTF-16 with a byte order mark. An invalid byte affects only its own line.
pub fn decode_lossy(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Decodes UTF-8, or UTF-16 with a byte order mark.
pub(super) fn decode_strictly(bytes: &[u8]) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(io::Error::other(
            "this is not UTF-8 text; save it with the encoding UTF-8",
        )),
    }
}

/// Keeps a byte order mark, because the import file has one if the export does.
pub fn read_gradebook(path: &Path) -> io::Result<String> {
    let bytes = read_bytes(File::open(path)?, MAX_GRADEBOOK_BYTES)?;
    let prefix = encoding_rs::Encoding::for_bom(&bytes).map_or("", |_| "\u{feff}");
    Ok(format!("{prefix}{}", decode_strictly(&bytes)?))
}
