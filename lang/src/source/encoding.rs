//! The encodings that editors save text in.

use encoding_rs::{DecoderResult, UTF_8};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithMark,
    /// Little-endian UTF-16 after a byte order mark.
    Utf16Le,
    /// Big-endian UTF-16 after a byte order mark.
    Utf16Be,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError {
    /// The text before the fault.
    pub readable: String,
    pub message: &'static str,
}

impl Encoding {
    /// The text of a file, without its byte order mark, and how it was stored.
    pub fn decode(bytes: Vec<u8>) -> Result<(String, Self), DecodeError> {
        let (codec, mark_length) = encoding_rs::Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let marked = [Self::Utf8WithMark, Self::Utf16Le, Self::Utf16Be];
        let encoding = marked.into_iter().find(|encoding| *encoding.mark() == bytes[..mark_length]).unwrap_or_default();
        let mut decoder = codec.new_decoder_with_bom_removal();
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or(0));
        match decoder.decode_to_string_without_replacement(&bytes, &mut text, true).0 {
            DecoderResult::InputEmpty => Ok((text, encoding)),
            _ if codec == UTF_8 => {
                Err(DecodeError { readable: text, message: "the text is not valid UTF-8 from here on" })
            }
            _ => Err(DecodeError { readable: text, message: "the text is not valid UTF-16 from here on" }),
        }
    }

    pub fn mark(self) -> &'static [u8] {
        match self {
            Self::Utf8 => &[],
            Self::Utf8WithMark => &[0xef, 0xbb, 0xbf],
            Self::Utf16Le => &[0xff, 0xfe],
            Self::Utf16Be => &[0xfe, 0xff],
        }
    }

    /// The bytes of some text, without the mark.
    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 | Self::Utf8WithMark => text.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// The last line end that a text uses, or `\n` if it has none.
pub fn line_end(text: &str) -> &'static str {
    match text.rfind(['\n', '\r']).map(|end| &text.as_bytes()[..=end]) {
        Some([.., b'\r', b'\n']) => "\r\n",
        Some([.., b'\r']) => "\r",
        _ => "\n",
    }
}
