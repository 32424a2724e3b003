//! Live frames, against real listeners on loopback.

use std::io::{BufRead, BufReader, Read};
use std::net::TcpListener;

use serde_json::{Value, json};

use super::{Sandbox, decode_picture};

fn listener_and_rig() -> (TcpListener, Sandbox) {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let endpoint = listener.local_addr().expect("bound");
    (listener, Sandbox::with_rig(&format!(r#", "live": {{"endpoint": "{endpoint}", "token": "t\"1"}}"#)))
}

/// The header, picture and mesh of the next frame.
fn receive(listener: &TcpListener) -> (Value, Vec<u8>, Vec<u8>) {
    let mut stream = BufReader::new(listener.accept().expect("a connection").0);
    let mut line = String::new();
    let mut rest = Vec::new();
    stream.read_line(&mut line).and_then(|_| stream.read_to_end(&mut rest)).expect("a whole frame");
    let header: Value = serde_json::from_str(&line).expect("a line of JSON");
    let mesh = rest.split_off(header["length"].as_u64().expect("a length") as usize);
    (header, rest, mesh)
}

#[test]
fn a_healthy_listener_gets_each_rendered_part_and_no_pose() {
    let (listener, sandbox) = listener_and_rig();
    for (call, parts) in [
        ("render", &[(0, "hull"), (1, "arm")][..]),
        ("render --time 5", &[]),
        ("render --component arm", &[(1, "arm")]),
    ] {
        let frames = std::thread::scope(|scope| {
            scope.spawn(|| sandbox.ok(&format!("voxel-anim {call}")));
            parts.iter().map(|_| receive(&listener)).collect::<Vec<_>>()
        });
        for ((header, picture, mesh), (index, name)) in frames.into_iter().zip(parts) {
            let length = picture.len();
            let mesh_length = mesh.len();
            let expected = json!({ "token": "t\"1", "frame": index, "operation": "render", "operationCount": 1, "length": length, "meshLength": mesh_length, "rigLength": 0 });
            assert_eq!(header, expected);
            assert!(
                picture == sandbox.bytes(&format!("parts/{name}.png"))
                    && mesh == sandbox.bytes(&format!("meshes/{name}.glb"))
            );
        }
    }
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn an_absent_or_unresolvable_listener_fails_nothing() {
    let (listener, sandbox) = listener_and_rig();
    drop(listener);
    assert_eq!(sandbox.ok("voxel-anim render").err, "");
    assert_eq!(Sandbox::with_rig(r#", "live": {"endpoint": "no port"}"#).ok("voxel-anim render").err, "");
}

#[test]
fn a_stalled_listener_is_left_behind_and_a_huge_mesh_is_left_out() {
    let (listener, sandbox) = listener_and_rig();
    let config = sandbox.text("voxel.config.json").replace("16,", "128,");
    sandbox.write("voxel.config.json", config);
    let speckles = |depth| {
        format!(
            "for i in 0..64 {{ for j in 0..{depth} {{ set-voxel at=(2 * i, 0, 2 * j) color=#000000 }} }}\nfor i in 1..8 {{ copy-box at=(0, 0, 0) size=(128, 1, 128) by=(0, 2 * i, 0) }}"
        )
    };
    // Nobody reads, and 16 MB is more than the sockets' buffers hold: if the render waited, it would never end.
    sandbox.write("actions.vxs", speckles(32));
    sandbox.ok("voxel render");
    assert!(sandbox.bytes("mesh.glb").len() > 16_000_000);
    drop(listener.accept());

    sandbox.write("actions.vxs", speckles(64) + "\ncopy-box at=(0, 0, 0) size=(128, 1, 128) by=(0, 16, 0)");
    let (header, picture, mesh) = std::thread::scope(|scope| {
        scope.spawn(|| sandbox.ok("voxel render"));
        receive(&listener)
    });
    assert!(sandbox.bytes("mesh.glb").len() > 32 << 20);
    assert_eq!((&header["meshLength"], mesh.len(), decode_picture(&picture).len()), (&json!(0), 0, 512 * 512));
}
