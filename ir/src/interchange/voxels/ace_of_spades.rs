//! Ace of Spades' `.vxl` maps: Voxlap's columns without a header. The `vxl` module writes them.

use super::bytes::Reader;
use super::codec::{Codec, Sign};
use super::draft::Draft;
use super::vxl::{ACE_OF_SPADES_SIZE, column, read_columns};
use crate::base::Diagnostic;

pub(super) const CODEC: Codec =
    Codec { endings: &[], sign: Sign::Plausible(is_ace_of_spades), read: |input| read(input.bytes), writer: None };

const FORMAT: &str = "Ace of Spades .vxl";

fn is_ace_of_spades(bytes: &[u8]) -> bool {
    let mut reader = Reader::new(FORMAT, bytes);
    (0..8).all(|_| bytes.get(reader.at + 3) == Some(&0) && column(&mut reader, 64, |_| Ok(())).is_ok())
        && bytes[..reader.at].iter().any(|&byte| byte != 0)
}

fn read(bytes: &[u8]) -> Result<Draft, Diagnostic> {
    read_columns(Reader::new(FORMAT, bytes), ACE_OF_SPADES_SIZE, FORMAT)
}
