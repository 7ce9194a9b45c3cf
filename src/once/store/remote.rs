//! A shared store behind HTTP: one GET to look up, one PUT to record.

use std::error::Error;
use std::time::SystemTime;

use reqwest::header::{CACHE_CONTROL, CONTENT_TYPE};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, NoProxy, Proxy, Response, StatusCode};
use url::{Host, Url};

use super::s3::Bucket;
use super::settings::{bad, credential, parse_url};
use crate::once::{CannotSkip, Environment};

const LOOPBACK: &str = "localhost,127.0.0.0/8,::1";

pub struct Remote {
    client: Client,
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
        let mut response = self.send(Method::GET, name, Vec::new()).await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        self.require_success(&response)?;
        let cut_short = |cause: String| CannotSkip::Store(format!("sent no whole record: {cause}"));
        let mut body = Vec::new();
        while let Some(piece) = response.chunk().await.map_err(|error| cut_short(root_cause(&error)))? {
            body.extend_from_slice(&piece);
            if body.len() as u64 > max_bytes {
                return Err(cut_short(format!("it is longer than {max_bytes} bytes")));
            }
        }
        Ok(Some(body))
    }

    pub async fn put(&self, name: &str, content: Vec<u8>) -> Result<(), CannotSkip> {
        self.require_success(&self.send(Method::PUT, name, content).await?)
    }

    async fn send(&self, method: Method, name: &str, body: Vec<u8>) -> Result<Response, CannotSkip> {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("an HTTP URL has a path").pop_if_empty().push(name);
        // A cache on the way could answer with a pass that a failure has since replaced.
        let mut request = self.client.request(method.clone(), url.clone()).header(CACHE_CONTROL, "no-cache");
        match &self.access {
            Credential::Anonymous => {}
            Credential::Bearer(token) => request = request.bearer_auth(token),
            Credential::Signed(bucket) => {
                for (name, value) in bucket.signer.headers(method.as_str(), &url, &body, SystemTime::now()) {
                    request = request.header(name, value);
                }
            }
        }
        if method == Method::PUT {
            request = request.header(CONTENT_TYPE, "application/json").body(body);
        }
        let response = request.send().await;
        response.map_err(|error| CannotSkip::Store(format!("cannot be reached: {}", root_cause(&error))))
    }

    fn require_success(&self, response: &Response) -> Result<(), CannotSkip> {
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

fn client(base: &Url, environment: &Environment) -> Result<Client, CannotSkip> {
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
    client.tls_built_in_root_certs(!is_plain).build().map_err(|error| bad(root_cause(&error)))
}

/// The innermost error is the one that says what happened, and the outer ones repeat the URL.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
