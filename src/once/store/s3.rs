//! Turns `s3://bucket/prefix` and the AWS variables into a URL and a signer.

use reqwest::header::HeaderMap;
use url::Url;

use super::settings::{bad, credential, parse_url};
use super::signature::Signer;
use crate::once::{CannotSkip, Environment};

const DEFAULT_REGION: &str = "us-east-1";
const REGION_VARS: [&str; 2] = ["AWS_REGION", "AWS_DEFAULT_REGION"];
const ENDPOINT_VARS: [&str; 3] = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"];

pub struct Bucket {
    pub signer: Signer,
}

impl Bucket {
    /// Credentials come from the variables or from nowhere.
    pub fn new(environment: &Environment) -> Result<Bucket, CannotSkip> {
        let required = |variable| {
            credential(environment, variable)?
                .ok_or_else(|| bad(format!("no credentials for S3: {variable} is not set")))
        };
        let (key_id, secret) = (required("AWS_ACCESS_KEY_ID")?, required("AWS_SECRET_ACCESS_KEY")?);
        let token = credential(environment, "AWS_SESSION_TOKEN")?;
        let region = REGION_VARS.iter().find_map(|name| environment.text(name)).unwrap_or(DEFAULT_REGION);
        if !is_plain_word(region) {
            return Err(bad(format!("{region:?} is not an AWS region")));
        }
        Ok(Bucket { signer: Signer { key_id, secret, token, region: region.into() } })
    }

    /// Path style, which AWS and every compatible server take.
    pub fn locate(&self, backend: &Url, environment: &Environment) -> Result<Url, CannotSkip> {
        let bucket = backend.host_str().filter(|bucket| is_plain_word(bucket));
        let bucket =
            bucket.ok_or_else(|| bad("DIDRUN_BACKEND names no bucket; write s3://bucket/prefix".into()))?;
        let prefix = backend.path().split('/').filter(|part| !part.is_empty());
        // Servers differ on how other characters are escaped before a signature is checked.
        if !prefix.clone().all(is_plain_word) {
            return Err(bad("an S3 prefix may hold only letters, digits and / . _ -".into()));
        }
        let mut url = match ENDPOINT_VARS.iter().find_map(|name| Some((environment.text(name)?, name))) {
            Some((endpoint, variable)) => parse_url(endpoint, variable)?,
            None => parse_url(&format!("https://s3.{}.amazonaws.com", self.signer.region), REGION_VARS[0])?,
        };
        let not_http = |()| bad("the S3 endpoint must start with https://".into());
        url.path_segments_mut().map_err(not_http)?.pop_if_empty().push(bucket).extend(prefix);
        Ok(url)
    }

    /// S3 names a bucket's region when it turns away a request that was meant for another.
    pub fn wrong_region(&self, headers: &HeaderMap) -> Option<CannotSkip> {
        let right = headers.get("x-amz-bucket-region")?.to_str().ok()?;
        let problem =
            || bad(format!("the bucket is in {right}, not {}; set AWS_REGION={right}", self.signer.region));
        (is_plain_word(right) && right != self.signer.region).then(problem)
    }
}

fn is_plain_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}
