//! Live frames: best-effort copies of each rendered part, for a viewer that is listening.

use std::io::{self, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use crate::pipeline::config::Live;

/// Sending may delay a render by one second at most. The other 200 ms are for starting and ending the thread.
const PATIENCE: Duration = Duration::from_millis(800);
const CONNECT_PATIENCE: Duration = Duration::from_millis(400);

pub(crate) struct Frame {
    pub(crate) index: usize,
    pub(crate) operation_count: usize,
    pub(crate) picture: PathBuf,
    pub(crate) mesh: PathBuf,
}

/// Sends the frames in order. Resolving a host name has no time limit, so a separate thread does the work, and is
/// abandoned if it takes too long.
pub(crate) fn send(live: Live, frames: Vec<Frame>) {
    let (done, wait) = mpsc::channel::<()>();
    let sender = std::thread::Builder::new().spawn(move || {
        let _done = done;
        let Ok(addresses) = live.endpoint.to_socket_addrs().map(Vec::from_iter) else { return };
        for frame in &frames {
            let _ = send_one(&addresses, &live.token, frame);
        }
    });
    if sender.is_ok() {
        let _ = wait.recv_timeout(PATIENCE);
    }
}

fn send_one(addresses: &[SocketAddr], token: &str, frame: &Frame) -> io::Result<()> {
    let picture = if frame.picture.is_file() { std::fs::read(&frame.picture)? } else { return Ok(()) };
    let mesh =
        if frame.mesh.metadata()?.len() <= Live::MOST_MESH_BYTES { std::fs::read(&frame.mesh)? } else { Vec::new() };
    let header = serde_json::json!({
        "token": token,
        "frame": frame.index,
        "operation": "render",
        "operationCount": frame.operation_count,
        "length": picture.len(),
        "meshLength": mesh.len(),
        "rigLength": 0,
    });
    let connected = addresses.iter().find_map(|address| TcpStream::connect_timeout(address, CONNECT_PATIENCE).ok());
    let mut stream = connected.ok_or(io::ErrorKind::NotConnected)?;
    stream.set_nodelay(true)?;
    [format!("{header}\n").as_bytes(), &picture, &mesh].iter().try_for_each(|bytes| stream.write_all(bytes))
}
