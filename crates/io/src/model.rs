//! The model file: a checked container for any serde value.
//!
//! ```
//! use seqlore_io::model;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("weights.slm");
//! model::save(&path, &vec![0.5, 2.0])?;
//! assert!(model::is_model(&path));
//! assert_eq!(model::load::<Vec<f64>>(&path)?, [0.5, 2.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use bincode::config::standard;
use bincode::error::DecodeError;
use bincode::serde::{borrow_decode_from_slice, decode_from_slice, encode_to_vec};
use seqlore_core::saved;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{about, quoted};
use crate::{Error, Output, Result};

/// The first bytes of every model file. A transfer in text mode would change them.
pub const MAGIC: [u8; 8] = *b"\x89SLM\r\n\x1a\n";

/// The version of the format that this build writes. It reads every earlier one too.
pub const VERSION: u32 = saved::VERSION;

const HEADER_BYTES: usize = 24;

// bincode takes its limit as a constant, and counts a packed integer at its full width.
const SMALL_PAYLOAD: usize = 16 << 20;
const SMALL_LIMIT: usize = 16 * SMALL_PAYLOAD;
const LARGE_LIMIT: usize = SMALL_LIMIT.saturating_mul(64);

/// Writes `model` to `path` atomically.
pub fn save<T: Serialize>(path: impl AsRef<Path>, model: &T) -> Result<()> {
    let mut output = Output::create(path)?;
    output.write_all(&to_bytes(model)?)?;
    output.finish()
}

/// Reads the model at `path`, after checking its magic number, version, length and checksum.
///
/// The bytes do not name their type, so those of one type may pass for another's: see [`load_as`].
pub fn load<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T> {
    let path = path.as_ref();
    about(path, || from_bytes(&read(path)?))
}

/// As [`save`], with a name for this `kind` of model, which [`load_as`] must be given too.
pub fn save_as<T: Serialize>(path: impl AsRef<Path>, kind: &str, model: &T) -> Result<()> {
    save(path, &(kind, model))
}

/// As [`load`], but it refuses a model that was not [saved as](save_as) this `kind`.
pub fn load_as<T: DeserializeOwned>(path: impl AsRef<Path>, kind: &str) -> Result<T> {
    let path = path.as_ref();
    about(path, || {
        let bytes = read(path)?;
        let (version, payload) = checked_payload(&bytes)?;
        match borrow_decode_from_slice::<&str, _>(payload, standard()) {
            Ok((found, used)) if found == kind => decode(version, &payload[used..]),
            Ok((found, _)) => {
                Err(other_kind(&format!("it is {}, not {}", quoted(found), quoted(kind))))
            }
            Err(_) => Err(other_kind("it names no kind")),
        }
    })
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(HEADER_BYTES as u64).read_to_end(&mut bytes)?;
    let (_, length, _) = read_header(&bytes)?;
    file.take(length.saturating_add(1)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The format version of the model at `path`.
pub fn version(path: impl AsRef<Path>) -> Result<u32> {
    let (path, mut header) = (path.as_ref(), Vec::new());
    about(path, || {
        File::open(path)?.take(HEADER_BYTES as u64).read_to_end(&mut header)?;
        Ok(read_header(&header)?.0)
    })
}

/// Whether `path` is a regular file that starts as a model does. A pipe is left unread.
pub fn is_model(path: impl AsRef<Path>) -> bool {
    let mut start = [0; MAGIC.len()];
    path.as_ref().is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MAGIC
}

/// The bytes of the file that [`save`] writes.
pub fn to_bytes<T: Serialize>(model: &T) -> Result<Vec<u8>> {
    let payload = encode_to_vec(model, standard())
        .map_err(|error| Error::new(format!("the model cannot be saved: {error}")))?;
    let (length, checksum) = (payload.len() as u64, crc32fast::hash(&payload));
    let header =
        [&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes(), &checksum.to_le_bytes()];
    Ok([header.concat(), payload].concat())
}

/// The model in the bytes of a file, checked as by [`load`].
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let (version, payload) = checked_payload(bytes)?;
    decode(version, payload)
}

fn decode<T: DeserializeOwned>(version: u32, payload: &[u8]) -> Result<T> {
    let decoded = saved::reading(version, || {
        if payload.len() <= SMALL_PAYLOAD {
            decode_from_slice(payload, standard().with_limit::<SMALL_LIMIT>())
        } else {
            decode_from_slice(payload, standard().with_limit::<LARGE_LIMIT>())
        }
    });
    let cause = match decoded {
        Ok((model, used)) if used == payload.len() => return Ok(model),
        Ok(_) => "bytes are left over".to_owned(),
        // serde's words for a variant that this build lacks.
        Err(DecodeError::OtherString(message)) if message.contains("variant index") => {
            return Err(Error::new(format!("the model may come from a newer seqlore ({message})")));
        }
        // bincode would print its own variant round the message of a saved type.
        Err(DecodeError::OtherString(message)) => {
            return Err(Error::new(format!("the model cannot be used: {message}")));
        }
        Err(error) => error.to_string(),
    };
    Err(other_kind(&cause))
}

fn other_kind(cause: &str) -> Error {
    Error::new(format!("this is another kind of model than was expected ({cause})"))
}

/// The format version, and the payload.
fn checked_payload(bytes: &[u8]) -> Result<(u32, &[u8])> {
    let (version, length, checksum) = read_header(bytes)?;
    let payload = &bytes[HEADER_BYTES..];
    if (payload.len() as u64) < length {
        Err(damaged("it is cut short"))
    } else if payload.len() as u64 > length {
        Err(damaged("it is longer than its header says"))
    } else if crc32fast::hash(payload) != checksum {
        Err(damaged("its checksum does not match"))
    } else {
        Ok((version, payload))
    }
}

/// The format version, and the payload's length and checksum.
fn read_header(bytes: &[u8]) -> Result<(u32, u64, u32)> {
    if !bytes.starts_with(&MAGIC) {
        return Err(Error::new("this is not a seqlore model; train and cluster save one"));
    }
    let header = bytes.get(..HEADER_BYTES).ok_or_else(|| damaged("it is cut short"))?;
    let number = |from: usize, to: usize| {
        header[from..to].iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
    };
    match number(8, 12) as u32 {
        0 => Err(damaged("its format version is 0")),
        version @ ..=VERSION => Ok((version, number(12, 20), number(20, 24) as u32)),
        newer => Err(Error::new(format!(
            "the model has format version {newer}, newer than the version {VERSION} that this \
             seqlore reads; update seqlore"
        ))),
    }
}

fn damaged(cause: &str) -> Error {
    Error::new(format!("the model file is damaged: {cause}; copy it again or fit it again"))
}
