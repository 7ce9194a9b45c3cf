//! AWS Signature Version 4, for an S3 request with a plain path and no query.
//!
//! The libraries that sign bring dozens of crates, and some ask the cloud's metadata address for credentials.

use std::time::SystemTime;

use itertools::Itertools;
use ring::{digest, hmac};
use url::{Position, Url};

const ALGORITHM: &str = "AWS4-HMAC-SHA256";

pub struct Signer {
    pub key_id: String,
    pub secret: String,
    pub token: Option<String>,
    pub region: String,
}

impl Signer {
    /// The headers that sign the request.
    pub fn headers(&self, method: &str, url: &Url, body: &[u8], now: SystemTime) -> Vec<(&str, String)> {
        let time = humantime::format_rfc3339_seconds(now).to_string().replace(['-', ':'], "");
        let payload = sha256(body);
        // In the order of their names, as the signature needs.
        let mut headers = vec![
            ("host", url[Position::BeforeHost..Position::AfterPort].to_owned()),
            ("x-amz-content-sha256", payload.clone()),
            ("x-amz-date", time.clone()),
        ];
        headers.extend(self.token.clone().map(|token| ("x-amz-security-token", token)));
        let names = headers.iter().map(|(name, _)| name).join(";");
        let lines = headers.iter().map(|(name, value)| format!("{name}:{value}\n")).join("");
        let request = format!("{method}\n{}\n\n{lines}\n{names}\n{payload}", url.path());

        let scope = format!("{}/{}/s3/aws4_request", &time[..8], self.region);
        let statement = format!("{ALGORITHM}\n{time}\n{scope}\n{}", sha256(request.as_bytes()));
        let signature = scope
            .split('/')
            .chain([&*statement])
            .fold(format!("AWS4{}", self.secret).into_bytes(), |key, text| {
                hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), text.as_bytes()).as_ref().into()
            });
        let (key_id, signature) = (&self.key_id, hex(&signature));
        let proof = format!("Credential={key_id}/{scope}, SignedHeaders={names}, Signature={signature}");
        headers.push(("authorization", format!("{ALGORITHM} {proof}")));
        headers
    }
}

fn sha256(bytes: &[u8]) -> String {
    hex(digest::digest(&digest::SHA256, bytes).as_ref())
}

fn hex(bytes: &[u8]) -> String {
    format!("{:02x}", bytes.iter().format(""))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected signature is botocore's, from `S3SigV4Auth`.
    #[test]
    fn signs_as_the_aws_sdk_does() {
        let [key_id, secret, token, region] = ["key", "secret", "session", "eu-west-1"].map(String::from);
        let signer = Signer { key_id, secret, token: Some(token), region };
        let url = Url::parse("https://store.example:9000/bucket/team/a.json").unwrap();
        let now = humantime::parse_rfc3339("2027-01-04T12:00:00Z").unwrap();
        let (name, value) = signer.headers("PUT", &url, b"{}", now).pop().unwrap();
        assert_eq!(name, "authorization");
        assert_eq!(
            value,
            "AWS4-HMAC-SHA256 Credential=key/20270104/eu-west-1/s3/aws4_request, \
             SignedHeaders=host;x-amz-content-sha256;x-amz-date;x-amz-security-token, \
             Signature=eff0b1a0f8f5cc260652b66d847c5fc181f652e8314a62bd235fee4e98d3b8ec"
        );
    }
}
