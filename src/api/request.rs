//! From the arguments of `run`, `each` or `once` to a [`Spec`].

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::options::Options;
use super::predicate;
use crate::each::EachOptions;
use crate::error::Error;
use crate::once::OnceOptions;
use crate::os_text::OsText;
use crate::spec::*;

pub struct Request {
    pub(super) spec: Spec,
    pub(super) task: Task,
}

pub(super) enum Task {
    Run,
    /// `tell` says that the caller wants to hear of every file.
    Each {
        options: EachOptions,
        tell: bool,
    },
    Once(OnceOptions),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    Many(Vec<OsText>),
    One(String),
}

impl OneOrMany {
    fn paths(self) -> Vec<PathBuf> {
        match self {
            OneOrMany::One(path) => vec![path.into()],
            OneOrMany::Many(paths) => paths.into_iter().map(|path| path.0.into()).collect(),
        }
    }
}

impl Request {
    /// `json` is `{ task, command, globs?, evidence, options, ... }`, and `environment` is what the `env`
    /// option is merged over. `base` is the caller's working directory, if that may change meanwhile.
    pub fn new(json: &str, environment: Vec<(OsString, OsString)>, input: Input) -> Result<Request, Error> {
        let mut call = Options::new(super::parse(json)?)?;
        let mut options = Options::new(call.take("options", "an object")?.unwrap_or_default())?;
        let command: Vec<OsText> =
            call.require("command", "a list of strings: a program and its arguments")?;
        let evidence: Vec<Value> = call.take("evidence", "a list of predicates")?.unwrap_or_default();
        let evidence = evidence.into_iter().map(predicate::read).collect::<Result<_, _>>()?;
        let mut spec =
            Spec { input, ..Spec::new(command.into_iter().map(|word| word.0).collect(), evidence) };
        read_shared(&mut options, &mut spec, environment)?;
        if call.flag("pathsMayRepeatCwd")? {
            strip_repeated_cwd(&mut spec);
        }
        if let Some(base) = call.take::<PathBuf>("base", "a path")? {
            spec.cwd = Some(spec.cwd.map_or(base.clone(), |cwd| base.join(cwd)));
        }
        let task = match &call.require::<String>("task", "a name")?[..] {
            "each" if matches!(spec.input, Input::Bytes(_)) => {
                return Err(Error::invalid("each takes no input"));
            }
            "each" => read_each(&mut call, &mut options)?,
            name => {
                spec.echo = options.flag("inherit")?;
                if name == "once" { Task::Once(read_once(&mut options)?) } else { Task::Run }
            }
        };
        options.finish()?;
        let variables = spec.env.iter().flatten().flat_map(|(name, value)| [name, value]);
        if spec.command.iter().chain(variables).any(|text| text.as_encoded_bytes().contains(&0)) {
            return Err(Error::invalid("an argument or a variable holds a NUL character"));
        }
        Ok(Request { spec, task })
    }
}

fn read_shared(
    options: &mut Options,
    spec: &mut Spec,
    mut environment: Vec<(OsString, OsString)>,
) -> Result<(), Error> {
    let path = |text: OsText| Some(PathBuf::from(text.0)).filter(|path| path != &PathBuf::new());
    spec.expect_failure = options.take_as("expectFailure", predicate::A_PATTERN, predicate::pattern)?;
    spec.timeout = options.milliseconds("timeout")?;
    spec.kill_after = options.milliseconds("killAfter")?.unwrap_or(DEFAULT_KILL_AFTER);
    spec.cwd = options.take_as("cwd", "a path", path)?;
    spec.capture = options.take("maxCapture", "a whole number of bytes")?.or(Some(DEFAULT_CAPTURE_BYTES));
    spec.tty = options.flag("tty")?;
    for (name, value) in
        options.take_as("env", "an object of names and strings", variables)?.unwrap_or_default()
    {
        spec.env_given.push(name.clone());
        environment.retain(|(known, _)| !is_same_variable(known, &name));
        environment.extend(value.map(|value| (name.into(), value.into())));
    }
    spec.env = Some(environment);
    spec.set_baseline(
        options.take_as("baseline", "a path", path)?,
        options.take("tolerance", "a percentage")?,
        options.flag("updateBaseline")?,
    )
}

/// Null unsets a variable.
fn variables(given: BTreeMap<String, Value>) -> Option<Vec<(String, Option<String>)>> {
    let read = |(name, value): (String, Value)| match value {
        _ if name.is_empty() || name.contains('=') => None,
        Value::Null => Some((name, None)),
        Value::String(text) => Some((name, Some(text))),
        Value::Number(_) | Value::Bool(_) => Some((name, Some(value.to_string()))),
        _ => None,
    };
    given.into_iter().map(read).collect()
}

/// Python programs written for 0.1.6, canfail among them, join `cwd` to a written path themselves.
fn strip_repeated_cwd(spec: &mut Spec) {
    let Some(cwd) = spec.cwd.as_ref().filter(|cwd| cwd.is_relative()) else { return };
    for path in spec.evidence.iter_mut().filter_map(Evidence::written_path_mut) {
        if let Ok(inside) = path.strip_prefix(cwd)
            && inside.components().next().is_some()
        {
            *path = inside.to_owned();
        }
    }
}

fn read_each(call: &mut Options, options: &mut Options) -> Result<Task, Error> {
    let wanted = "a glob or a list of globs";
    Ok(Task::Each {
        tell: call.flag("onFile")?,
        options: EachOptions {
            globs: call.require::<OneOrMany>("globs", wanted)?.paths(),
            exclude: options.take("exclude", wanted)?.map(OneOrMany::paths).unwrap_or_default(),
            jobs: options.take("jobs", "a whole number, 1 or more")?,
            fail_fast: options.flag("failFast")?,
            once: options.flag("once")?.then(|| read_once(options)).transpose()?,
        },
    })
}

fn read_once(options: &mut Options) -> Result<OnceOptions, Error> {
    Ok(OnceOptions {
        name: options.take("name", "a string")?,
        force: options.flag("force")?,
        trace: options.flag("trace")?,
        scope: options.take("scope", "a string")?,
        all_scopes: options.flag("allScopes")?,
        key_env: options.take("keyEnv", "a list of variable names")?.unwrap_or_default(),
        report: None,
    })
}
