//! A shared store behind HTTP: one GET to look up, one PUT to record.
//!
//! This uses object_store's request signer, not its stores. Those find credentials by themselves,
//! down to asking the cloud's metadata address, and put URLs and response bodies into their errors.

use std::error::Error;

use http::header::{AUTHORIZATION, CACHE_CONTROL, CONTENT_TYPE};
use http::{HeaderValue, Method, Request, StatusCode};
use http_body_util::{BodyExt, Limited};
use object_store::client::{HttpClient, HttpResponse};
use reqwest::redirect::Policy;
use reqwest::{Client, NoProxy, Proxy};
use url::{Host, Url};

use super::s3::Bucket;
use super::settings::{bad, credential, parse_url};
use crate::once::{CannotSkip, Environment};

const LOOPBACK: &str = "localhost,127.0.0.0/8,::1";

pub struct Remote {
    client: HttpClient,
    base: Url,
    access: Credential,
}

enum Credential {
    Anonymous,
    Bearer(String),
    Signed(Bucket),
}

impl Remote {
    pub fn open(backend: &str, environment: &Environment) -> Result<Remote, CannotSkip> {
        let url = parse_url(backend, "DIDRUN_BACKEND")?;
        let (base, access) = match url.scheme() {
            "s3" => {
                let bucket = Bucket::new(environment)?;
                (bucket.locate(&url, environment)?, Credential::Signed(bucket))
            }
            "http" | "https" => (
                url,
                credential(environment, "DIDRUN_TOKEN")?.map_or(Credential::Anonymous, Credential::Bearer),
            ),
            other => {
                return Err(bad(format!(
                    "DIDRUN_BACKEND takes a directory, s3:// or https://, not {other}://"
                )));
            }
        };
        Ok(Remote { client: client(&base, environment)?, base, access })
    }

    pub fn location(&self) -> &str {
        self.base.as_str()
    }

    pub async fn get(&self, name: &str, max_bytes: u64) -> Result<Option<Vec<u8>>, CannotSkip> {
        let response = self.send(Method::GET, name, Vec::new()).await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        self.require_success(&response)?;
        let body = Limited::new(response.into_body(), max_bytes as usize).collect().await;
        let body = body
            .map_err(|error| CannotSkip::Store(format!("sent no whole record: {}", root_cause(&*error))))?;
        Ok(Some(body.to_bytes().into()))
    }

    pub async fn put(&self, name: &str, content: Vec<u8>) -> Result<(), CannotSkip> {
        self.require_success(&self.send(Method::PUT, name, content).await?)
    }

    async fn send(&self, method: Method, name: &str, body: Vec<u8>) -> Result<HttpResponse, CannotSkip> {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("an HTTP URL has a path").pop_if_empty().push(name);
        let mut request = Request::builder().method(&method).uri(url.as_str());
        if method == Method::PUT {
            request = request.header(CONTENT_TYPE, "application/json");
        }
        if let Credential::Bearer(token) = &self.access {
            request = request.header(AUTHORIZATION, format!("Bearer {token}"));
        }
        let mut request = request.body(body.into()).map_err(|error| bad(error.to_string()))?;
        if let Credential::Signed(bucket) = &self.access {
            bucket.sign(&mut request);
        }
        // A cache on the way could answer with a pass that a failure has since replaced.
        request.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
        let response = self.client.execute(request).await;
        response.map_err(|error| CannotSkip::Store(format!("cannot be reached: {}", root_cause(&error))))
    }

    fn require_success(&self, response: &HttpResponse) -> Result<(), CannotSkip> {
        let status = response.status();
        if let Credential::Signed(bucket) = &self.access
            && let Some(problem) = bucket.wrong_region(response.headers()).filter(|_| !status.is_success())
        {
            return Err(problem);
        }
        match (status, &self.access) {
            _ if status.is_success() => Ok(()),
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, Credential::Anonymous) => {
                Err(CannotSkip::Refused(format!("a request with no credential ({status}); set DIDRUN_TOKEN")))
            }
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) => {
                Err(CannotSkip::Refused(format!("the credential ({status})")))
            }
            _ if status.is_redirection() => {
                Err(CannotSkip::Store(format!("answered {status}, and redirects are not followed")))
            }
            _ => Err(CannotSkip::Store(format!("answered {status}"))),
        }
    }
}

fn client(base: &Url, environment: &Environment) -> Result<HttpClient, CannotSkip> {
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
    // Followed, a redirect can turn a PUT into a GET that succeeds, with nothing stored.
    let client = Client::builder().redirect(Policy::none()).user_agent("didrun");
    let either_case = |name: &str| environment.text(name).or_else(|| environment.text(&name.to_lowercase()));
    let client = match either_case("HTTPS_PROXY") {
        // A proxy would see the token.
        _ if is_loopback => client.no_proxy(),
        Some(proxy) => {
            let proxy = Proxy::all(proxy).map_err(|_| bad("HTTPS_PROXY is not a URL".into()))?;
            client.proxy(proxy.no_proxy(NoProxy::from_string(either_case("NO_PROXY").unwrap_or(LOOPBACK))))
        }
        None => client,
    };
    // Loading the certificates takes longer than a look-up on loopback.
    client
        .tls_built_in_root_certs(!is_plain)
        .build()
        .map(HttpClient::new)
        .map_err(|error| bad(root_cause(&error)))
}

/// The innermost error is the one that says what happened, and the outer ones repeat the URL.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
