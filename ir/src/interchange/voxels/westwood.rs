//! Westwood's `.vxl`, which is recognised only to say that it is not Voxlap's.

use super::codec::{Codec, Sign};
use super::unknown_format;

const REFUSAL: &str = "this is Westwood's .vxl, from Command & Conquer, which is unrelated to Voxlap's and is not read";

pub(super) const CODEC: Codec = Codec {
    endings: &[],
    sign: Sign::Marks(&[b"Voxel Animation"]),
    read: |_| Err(unknown_format(REFUSAL)),
    writer: None,
};
