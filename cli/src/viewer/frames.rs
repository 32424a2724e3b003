//! The listener for live frames, which a recorder's `render` sends.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Bytes;
use serde::{Deserialize, Serialize};

use super::server::Shared;
use crate::pipeline::config::Live;
use crate::system::process;

const MOST_HEADER_BYTES: u64 = 16 << 10;
const MOST_PICTURE_BYTES: u64 = 4 << 20;
const MOST_KEPT_BYTES: usize = 128 << 20;
const MOST_CONNECTIONS: usize = 64;
const PATIENCE: Duration = Duration::from_secs(5);

/// The latest picture of each part, by its index.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Frames(BTreeMap<u64, Frame>);

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    version: u64,
    operation_count: u64,
    #[serde(skip)]
    picture: Bytes,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Header {
    token: String,
    frame: u64,
    operation_count: u64,
    length: u64,
    mesh_length: u64,
}

impl Frames {
    pub(super) fn picture(&self, index: u64) -> Option<Bytes> {
        self.0.get(&index).map(|frame| frame.picture.clone())
    }
}

/// Starts listening, and returns the address.
pub(crate) fn listen(live: Live, shared: Arc<Shared>) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind(&live.endpoint)?;
    let address = listener.local_addr()?;
    let token = Arc::<str>::from(live.token);
    process::spawn(move || {
        // Each connection's thread holds the token, which so counts them.
        for stream in listener.incoming().flatten().filter(|_| Arc::strong_count(&token) <= MOST_CONNECTIONS) {
            let token = token.clone();
            let shared = shared.clone();
            process::spawn(move || drop(receive(stream, &token, &shared)));
        }
    });
    Ok(address)
}

/// A frame with the wrong token, or past a limit, is dropped.
fn receive(stream: TcpStream, token: &str, shared: &Shared) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    let mut reader = BufReader::new(stream);
    let mut line = Vec::new();
    reader.by_ref().take(MOST_HEADER_BYTES).read_until(b'\n', &mut line)?;
    let header: Header = serde_json::from_slice(&line)?;
    let is_within_limits = header.length <= MOST_PICTURE_BYTES
        && header.mesh_length <= Live::MOST_MESH_BYTES
        && header.frame < vxs_ir::limits::PARTS as u64;
    if !is_same_secret(&header.token, token) || !is_within_limits {
        return Ok(());
    }
    let mut picture = vec![0; header.length as usize];
    reader.read_exact(&mut picture)?;
    // The viewer has the script, and no use for the mesh.
    if io::copy(&mut reader.take(header.mesh_length), &mut io::sink())? == header.mesh_length
        && picture.starts_with(b"\x89PNG")
    {
        shared.publish(|state| {
            let frames = &mut state.frames.0;
            frames.insert(
                header.frame,
                Frame { version: state.version, operation_count: header.operation_count, picture: picture.into() },
            );
            while frames.values().map(|frame| frame.picture.len()).sum::<usize>() > MOST_KEPT_BYTES {
                frames.pop_last();
            }
        });
    }
    Ok(())
}

/// It takes as long wherever the two differ.
fn is_same_secret(given: &str, wanted: &str) -> bool {
    given
        .bytes()
        .zip(wanted.bytes())
        .fold(u8::from(given.len() != wanted.len()), |difference, (a, b)| difference | (a ^ b))
        == 0
}
