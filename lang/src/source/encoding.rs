//! The encodings that editors save text in.

/// How a text file is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8.
    #[default]
    Utf8,
    /// UTF-8 after a byte order mark.
    Utf8WithMark,
    /// Little-endian UTF-16 after a byte order mark.
    Utf16Le,
    /// Big-endian UTF-16 after a byte order mark.
    Utf16Be,
}

/// A file is not text in any [`Encoding`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError {
    /// The text before the fault.
    pub readable: String,
    /// What is wrong there.
    pub message: &'static str,
}

impl Encoding {
    /// The text of a file, without its byte order mark, and how it was stored.
    pub fn decode(mut bytes: Vec<u8>) -> Result<(String, Self), DecodeError> {
        let marked = [Self::Utf8WithMark, Self::Utf16Le, Self::Utf16Be];
        let encoding = marked.into_iter().find(|encoding| bytes.starts_with(encoding.mark())).unwrap_or_default();
        bytes.drain(..encoding.mark().len());
        let text = match encoding {
            Self::Utf16Le => decode_utf16(&bytes, u16::from_le_bytes),
            Self::Utf16Be => decode_utf16(&bytes, u16::from_be_bytes),
            _ if bytes.len() >= 2 && (bytes[0] == 0) != (bytes[1] == 0) => Err(DecodeError {
                readable: String::new(),
                message: "this looks like UTF-16 without a byte order mark",
            }),
            _ => String::from_utf8(bytes).map_err(|error| DecodeError {
                readable: String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into(),
                message: "the text is not valid UTF-8 from here on",
            }),
        };
        text.map(|text| (text, encoding))
    }

    /// The bytes that a file in this encoding starts with.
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

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, DecodeError> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut readable = String::with_capacity(pairs.len());
    let decoded = char::decode_utf16(pairs.iter().copied().map(unit)).try_for_each(|c| c.map(|c| readable.push(c)));
    if decoded.is_err() || !odd_byte.is_empty() {
        return Err(DecodeError { readable, message: "the text is not valid UTF-16 from here on" });
    }
    Ok(readable)
}
