//! A shared store behind HTTP: one GET to look up, one PUT to record.
//!
//! This uses object_store's client and request signer, not its stores. Those find credentials by themselves,
//! down to asking the cloud's metadata address, and put URLs and response bodies into their errors.

use std::error::Error;

use http::header::{AUTHORIZATION, CACHE_CONTROL, CONTENT_TYPE};
use http::{HeaderValue, Method, Request, StatusCode};
use http_body_util::{BodyExt, Limited};
use object_store::ClientOptions;
use object_store::client::{HttpClient, HttpConnector, HttpResponse, ReqwestConnector};
use url::{Host, Url};

use super::record::MAX_RECORD_BYTES;
use super::s3::Bucket;
use crate::once::{Doubt, Environment};

const LOOPBACK: &str = "localhost,127.0.0.0/8,::1";

pub struct Remote {
    client: HttpClient,
    base: Url,
    access: Access,
}

enum Access {
    Anonymous,
    Bearer(String),
    Signed(Bucket),
}

impl Remote {
    pub fn open(backend: &str, environment: &Environment) -> Result<Remote, Doubt> {
        let url = parse_url(backend, "DIDRUN_BACKEND")?;
        let (base, access) = match url.scheme() {
            "s3" => {
                let bucket = Bucket::new(environment)?;
                (bucket.locate(&url, environment)?, Access::Signed(bucket))
            }
            "http" | "https" => {
                (url, credential(environment, "DIDRUN_TOKEN")?.map_or(Access::Anonymous, Access::Bearer))
            }
            other => {
                return Err(bad(format!(
                    "DIDRUN_BACKEND takes a directory, s3:// or https://, not {other}://"
                )));
            }
        };
        let client = ReqwestConnector::default().connect(&client_options(&base, environment)?);
        Ok(Remote { client: client.map_err(|error| bad(root_cause(&error)))?, base, access })
    }

    pub fn location(&self) -> &str {
        self.base.as_str()
    }

    pub async fn get(&self, name: &str) -> Result<Option<Vec<u8>>, Doubt> {
        let response = self.send(Method::GET, name, Vec::new()).await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        self.require_success(response.status())?;
        let body = Limited::new(response.into_body(), MAX_RECORD_BYTES as usize).collect().await;
        let body =
            body.map_err(|error| Doubt::Store(format!("sent no whole record: {}", root_cause(&*error))))?;
        Ok(Some(body.to_bytes().into()))
    }

    pub async fn put(&self, name: &str, content: Vec<u8>) -> Result<(), Doubt> {
        self.require_success(self.send(Method::PUT, name, content).await?.status())
    }

    async fn send(&self, method: Method, name: &str, body: Vec<u8>) -> Result<HttpResponse, Doubt> {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("an HTTP URL has a path").pop_if_empty().push(name);
        let mut request = Request::builder().method(&method).uri(url.as_str());
        if method == Method::PUT {
            request = request.header(CONTENT_TYPE, "application/json");
        }
        if let Access::Bearer(token) = &self.access {
            request = request.header(AUTHORIZATION, format!("Bearer {token}"));
        }
        let mut request = request.body(body.into()).map_err(|error| bad(error.to_string()))?;
        if let Access::Signed(bucket) = &self.access {
            bucket.sign(&mut request);
        }
        // A cache on the way could answer with a pass that a failure has since replaced.
        request.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
        let response = self.client.execute(request).await;
        response.map_err(|error| Doubt::Store(format!("cannot be reached: {}", root_cause(&error))))
    }

    fn require_success(&self, status: StatusCode) -> Result<(), Doubt> {
        match (status, &self.access) {
            _ if status.is_success() => Ok(()),
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, Access::Anonymous) => {
                Err(Doubt::Refused(format!("a request with no credential ({status}); set DIDRUN_TOKEN")))
            }
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) => {
                Err(Doubt::Refused(format!("the credential ({status})")))
            }
            _ => Err(Doubt::Store(format!("answered {status}"))),
        }
    }
}

fn client_options(base: &Url, environment: &Environment) -> Result<ClientOptions, Doubt> {
    let is_loopback = match base.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    let is_plain = base.scheme() == "http";
    if !(base.scheme() == "https" || is_plain && is_loopback) {
        return Err(bad("its URL must be https://; plain http:// is for loopback only".into()));
    }
    let options = ClientOptions::new().with_allow_http(is_plain).with_connect_timeout_disabled();
    let either_case = |name: &str| environment.text(name).or_else(|| environment.text(&name.to_lowercase()));
    Ok(match either_case("HTTPS_PROXY") {
        // Naming a proxy that is never used is the only way to turn off the system's, which would see the token.
        _ if is_loopback => options.with_proxy_url(base.as_str()).with_proxy_excludes(LOOPBACK),
        Some(proxy) => {
            options.with_proxy_url(proxy).with_proxy_excludes(either_case("NO_PROXY").unwrap_or(LOOPBACK))
        }
        None => options,
    })
}

/// No message repeats the URL: it may hold a secret.
pub(super) fn parse_url(text: &str, variable: &str) -> Result<Url, Doubt> {
    let url = Url::parse(text).map_err(|error| bad(format!("{variable} is not a URL: {error}")))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(bad(format!(
            "{variable} holds a user or password; credentials have their own variables"
        )));
    }
    Ok(url)
}

pub(super) fn credential(environment: &Environment, variable: &str) -> Result<Option<String>, Doubt> {
    match environment.text(variable).map(str::trim) {
        Some(value) if !value.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Err(bad(format!("{variable} has a character that no HTTP header can carry")))
        }
        value => Ok(value.map(String::from)),
    }
}

pub(super) fn bad(problem: String) -> Doubt {
    Doubt::BadBackend(problem)
}

/// The innermost error is the one that says what happened, and the outer ones repeat the URL.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
