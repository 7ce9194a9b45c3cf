//! The programs that count by their version. They are often behind a shim, whose content says nothing of the
//! version that it picks. No other program is ever run to identify it.

use crate::wildcard::is_listed;

pub struct Runtime {
    /// The names that it goes by. The first two are looked for on PATH if it is a language of the repository.
    pub programs: &'static [&'static str],
    /// Arguments that make it print its version and do nothing else.
    pub arguments: &'static [&'static str],
    /// A source with one of these extensions makes it a language of the repository.
    pub extensions: &'static [&'static str],
    /// So does a source with one of these names.
    pub markers: &'static [&'static str],
    /// Tools that find it through this variable, and not on PATH, run `bin/PROGRAM` there.
    pub home: Option<&'static str>,
    /// Its user's settings, from their home directory.
    pub settings: &'static [&'static str],
}

const PLAIN: Runtime = Runtime {
    programs: &[],
    arguments: &["--version"],
    extensions: &[],
    markers: &[],
    home: None,
    settings: &[],
};

/// Starts each line of an answer that names a directory of installed packages.
pub const PACKAGES_MARK: &str = "packages:";

/// Prints the version, then each place that Python imports from, other than its standard library. It runs under
/// every Python since 2.7, writes no bytecode, and imports nothing that start-up has not.
const PYTHON_QUESTION: &str = "import sys;sys.path[:]=[p for p in sys.path if p];import os;\
    print(sys.version.split()[0]+' '+' '.join(w for w in('PyPy','free-threading')if w in sys.version)+getattr(sys,'abiflags',''));\
    s=os.path.dirname(os.__file__);b=os.path.dirname(s);\
    e=[p for n,m in sorted(sys.modules.items())if n.startswith('__editable__')for p in getattr(m,'MAPPING',{}).values()];\
    [getattr(sys.stdout,'buffer',sys.stdout).write(b'packages:'+getattr(os,'fsencode',str)(p)+b'\\n')for p in sys.path+e \
    if p.endswith('-packages')or not(p.startswith(s)or p in(b,sys.prefix,os.path.join(b,'DLLs'))or p.endswith('lib-dynload'))]";

pub const RUSTC: &Runtime = &Runtime {
    programs: &["rustc"],
    arguments: &["-V"],
    extensions: &["rs"],
    markers: &["Cargo.toml"],
    settings: &[".cargo/config.toml"],
    ..PLAIN
};

pub const RUNTIMES: &[&Runtime] = &[
    &Runtime {
        programs: &["node"],
        extensions: &["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"],
        markers: &["package.json"],
        ..PLAIN
    },
    &Runtime { programs: &["bun"], markers: &["bun.lock", "bun.lockb", "bunfig.toml"], ..PLAIN },
    &Runtime { programs: &["deno"], markers: &["deno.json", "deno.jsonc", "deno.lock"], ..PLAIN },
    &Runtime {
        programs: &["python3", "python", "python2", "python2.7", "python3.*", "pypy3*"],
        arguments: &["-B", "-c", PYTHON_QUESTION],
        extensions: &["py", "ipynb"],
        markers: &["pyproject.toml", "setup.py", "requirements.txt"],
        home: Some("UV_PROJECT_ENVIRONMENT"),
        ..PLAIN
    },
    RUSTC,
    &Runtime {
        programs: &["go"],
        arguments: &["version"],
        extensions: &["go"],
        markers: &["go.mod"],
        settings: &[".config/go/env", "Library/Application Support/go/env"],
        ..PLAIN
    },
    &Runtime { programs: &["ruby"], extensions: &["rb"], markers: &["Gemfile"], ..PLAIN },
    &Runtime {
        programs: &["java"],
        arguments: &["-version"],
        extensions: &["java", "kt", "scala", "clj", "groovy"],
        markers: &["pom.xml", "build.gradle", "build.gradle.kts"],
        home: Some("JAVA_HOME"),
        ..PLAIN
    },
    // `dotnet --version` starts the SDK, which sets itself up in the home directory.
    &Runtime { programs: &["dotnet"], arguments: &["--list-sdks"], extensions: &["cs", "fs", "vb"], ..PLAIN },
    &Runtime { programs: &["php"], extensions: &["php"], markers: &["composer.json"], ..PLAIN },
    &Runtime { programs: &["perl"], extensions: &["pl", "pm"], ..PLAIN },
    &Runtime { programs: &["elixir"], extensions: &["ex", "exs"], ..PLAIN },
    &Runtime { programs: &["swift"], extensions: &["swift"], ..PLAIN },
    &Runtime { programs: &["dart"], extensions: &["dart"], ..PLAIN },
    &Runtime { programs: &["zig"], arguments: &["version"], extensions: &["zig"], ..PLAIN },
    &Runtime { programs: &["cc"], extensions: &["c"], ..PLAIN },
    &Runtime { programs: &["c++"], extensions: &["cc", "cpp", "cxx"], ..PLAIN },
];

/// These keep a project's packages outside it, and print where when given the arguments.
pub const ENVIRONMENT_MANAGERS: &[(&str, &[&str])] =
    &[("poetry", &["env", "info", "--path"]), ("pipenv", &["--venv"])];

/// Where version managers keep the versions that their shims pick, from the home directory.
pub const SHIM_SETTINGS: &[&str] = &[".tool-versions", ".config/mise/config.toml"];

/// Keeps a shim from installing the version that it is asked about.
pub const WHILE_ASKING: &[(&str, &str)] = &[
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("GOTOOLCHAIN", "local"),
    ("MISE_AUTO_INSTALL", "0"),
    ("MISE_NOT_FOUND_AUTO_INSTALL", "0"),
    ("PROTO_AUTO_INSTALL", "false"),
    ("PYTHON_MANAGER_AUTOMATIC_INSTALL", "false"),
];

/// They would make a runtime load the user's code, or write a profile. They count as variables.
#[rustfmt::skip]
pub const UNSET_WHILE_ASKING: &[&str] = &[
    "NODE_OPTIONS", "NODE_V8_COVERAGE", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "RUBYOPT", "PERL5OPT",
    "PYTHONINSPECT", "COVERAGE_PROCESS_START", "COVERAGE_PROCESS_CONFIG", "COV_CORE_SOURCE",
];

impl Runtime {
    pub fn called(name: &str) -> Option<&'static Runtime> {
        // `python3.12-config` is another program.
        RUNTIMES.iter().copied().find(|runtime| is_listed(runtime.programs, name) && !name.contains('-'))
    }

    /// The names that its language's tools may start it by.
    pub fn usual_names(&self) -> impl Iterator<Item = &'static str> {
        self.programs.iter().copied().take(2)
    }
}
