//! The viewer's HTTP server. None of its routes names a file.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::sync::watch;
use xxhash_rust::xxh3::xxh3_64;

use super::State;
use super::overrides::{Overrides, Values};
use crate::system::process;

const DEFAULT_PORT: u16 = 7811;
/// A request for the next state is answered with the same one after this long, so that nothing times out.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const MOST_BODY_BYTES: usize = 64 << 10;

type Reply = Response<Full<Bytes>>;

/// What the server shares with the thread that builds.
pub(crate) struct Shared {
    pub(crate) state: watch::Sender<State>,
    /// The params that the command line set.
    given: Values,
    rebuild: Box<dyn Fn() + Send + Sync>,
}

impl Shared {
    /// Versions start from the clock, so that a page that outlives one server takes the next one's state.
    pub(crate) fn new(script: &Path, given: Values, rebuild: impl Fn() + Send + Sync + 'static) -> Arc<Self> {
        let version = std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64);
        let path = std::path::absolute(script).unwrap_or_else(|_| script.into());
        let mut state = State {
            name: script.file_name().unwrap_or_default().to_string_lossy().into(),
            file_key: format!("{:x}", xxh3_64(path.as_os_str().as_encoded_bytes())),
            first_version: version,
            version,
            scene_version: version,
            ..State::default()
        };
        state.overrides.replace(given.clone());
        Arc::new(Self { state: watch::Sender::new(state), given, rebuild: Box::new(rebuild) })
    }

    pub(crate) fn publish(&self, change: impl FnOnce(&mut State)) {
        self.state.send_modify(|state| {
            change(state);
            state.version += 1;
        });
    }

    /// Answers with a version that has the change, so that the page knows which states are older than it.
    fn change_overrides(&self, change: impl FnOnce(&mut Overrides)) -> Reply {
        self.publish(|state| change(&mut state.overrides));
        (self.rebuild)();
        reply("application/json", json!({ "version": self.state.borrow().version }).to_string())
    }
}

/// Starts serving on loopback, and returns the port. Without one it takes the default, or any if that is in use.
pub(crate) fn start(port: Option<u16>, shared: Arc<Shared>) -> io::Result<u16> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = port.map_or_else(|| bind(DEFAULT_PORT).or_else(|_| bind(0)), bind)?;
    let port = listener.local_addr()?.port();
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    process::spawn(move || runtime.block_on(accept(listener, shared)));
    Ok(port)
}

async fn accept(listener: tokio::net::TcpListener, shared: Arc<Shared>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let shared = shared.clone();
        let service = hyper::service::service_fn(move |request| {
            let shared = shared.clone();
            async move { Ok::<_, Infallible>(route(request, &shared).await.unwrap_or_else(refusal)) }
        });
        tokio::spawn(
            hyper::server::conn::http1::Builder::new()
                .timer(TokioTimer::new())
                .serve_connection(TokioIo::new(stream), service),
        );
    }
}

async fn route(request: Request<Incoming>, shared: &Shared) -> Result<Reply, StatusCode> {
    // Another site could reach this port under a name of its own, or send a request from its own page.
    let text = |name| request.headers().get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    let is_local = ["127.0.0.1", "localhost", "[::1]"].iter().any(|local| name.eq_ignore_ascii_case(local));
    if !is_local || text(header::ORIGIN).is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
        return Err(StatusCode::FORBIDDEN);
    }
    let query: Vec<_> =
        request.uri().query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('=')).collect();
    let number = |name| query.iter().find(|(key, _)| *key == name).and_then(|(_, value)| value.parse::<u64>().ok());
    match (request.method().as_str(), request.uri().path()) {
        ("GET", "/") => Ok(reply("text/html; charset=utf-8", super::page("null"))),
        ("GET", "/state") => {
            let mut states = shared.state.subscribe();
            let seen = number("after");
            drop(tokio::time::timeout(LONGEST_WAIT, states.wait_for(|state| Some(state.version) != seen)).await);
            let mut state = shared.state.borrow().clone();
            state.scene.take_if(|_| Some(state.scene_version) == number("scene"));
            Ok(reply("application/json", serde_json::to_vec(&state).unwrap_or_default()))
        }
        ("GET", "/frame") => {
            let picture = number("index").and_then(|index| shared.state.borrow().frames.picture(index));
            picture.map(|picture| reply("image/png", picture)).ok_or(StatusCode::NOT_FOUND)
        }
        ("POST", "/params") => {
            let values = shared.given.clone().into_iter().chain(json_body::<Values>(request).await?).collect();
            Ok(shared.change_overrides(|overrides| overrides.replace(values)))
        }
        ("PATCH", "/params") => {
            let changes: BTreeMap<String, Option<String>> = json_body(request).await?;
            Ok(shared.change_overrides(|list| changes.into_iter().for_each(|(name, value)| list.change(name, value))))
        }
        _ => Err(StatusCode::NOT_FOUND),
    }
}

async fn json_body<T: DeserializeOwned>(request: Request<Incoming>) -> Result<T, StatusCode> {
    let body = Limited::new(request.into_body(), MOST_BODY_BYTES).collect().await;
    let body = body.map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?;
    serde_json::from_slice(&body.to_bytes()).map_err(|_| StatusCode::BAD_REQUEST)
}

fn reply(kind: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Response::new(Full::new(body.into()));
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    reply.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    reply
}

fn refusal(status: StatusCode) -> Reply {
    let mut reply = reply("text/plain", status.to_string());
    *reply.status_mut() = status;
    reply
}
