export const DID_NOT_RUN: "did-not-run";
export const RAN_AND_PASSED: "ran-and-passed";
export const RAN_AND_FAILED: "ran-and-failed";
export const RAN_AND_FAILED_WRONGLY: "ran-and-failed-wrongly";
export const EXIT_DID_NOT_RUN: 3;
export const EXIT_WRONG_FAILURE: 4;

export type State = "did-not-run" | "ran-and-passed" | "ran-and-failed" | "ran-and-failed-wrongly";

/** Why a run has its state. Of those that apply, the first in this list is the cause. */
export type Cause =
  | "interrupted"
  | "timeout"
  | "output-lost"
  | "signal"
  | "unknown-runner"
  | "no-result"
  | "missing-evidence"
  | "exit-after-pass"
  | "wrong-failure"
  | "tests-failed"
  | "exit-code"
  | "passed";

/** One piece of a run. It has no counts if the runner named it but did not count its tests. */
export interface Part {
  /** The workspace task or tox environment. */
  task?: string;
  /** The file, package, binary or top-level suite. With none, the part is the rest of its task or run. */
  name?: string;
  passed?: number;
  failed?: number;
  todo?: number;
  skipped?: number;
}

/**
 * In a string, `^` and `$` are line anchors. A RegExp keeps its JavaScript meaning and flags.
 * Either sees the output without terminal escapes, and with `\n` for every line end.
 */
export type Pattern = string | RegExp;

/** `output` is either stream. A match never spans the two. */
export type Where = "output" | "stdout" | "stderr";

/** A string, or a `file:` URL. */
export type Path = string | URL;

/** One predicate's answer. */
export interface Check {
  /** What was looked for. */
  name: string;
  satisfied: boolean;
  /** What was found. */
  detail: string;
  /** It can hold although no work was done. */
  weak: boolean;
}

/** What happened, before any verdict. A custom predicate is shown this. */
export interface Observed {
  command: string[];
  /** The command's own status: 128+n after signal n, and 124 after a timeout. */
  code: number;
  /** The signal that ended the command, such as `SIGTERM`. */
  signal: string | null;
  /** It outlived `timeout`. */
  killed: boolean;
  durationMs: number;
  /** Raw, with invalid UTF-8 replaced. Past `maxCapture`, the head and the tail. */
  stdout: string;
  stderr: string;
  /** A stream was longer than `maxCapture`. Built-in evidence saw all of it regardless. */
  truncated: boolean;
  /** Present when test evidence found a result. `skipped` includes todo. */
  tests?: { runner: string; passed: number; failed: number; skipped: number };
  /** The tests by part, sorted by task and name. Their counts add up to `tests`. */
  parts?: Part[];
  /** What else the report says, such as that a background process was left running. */
  notes?: string[];
}

export interface Result extends Observed {
  state: State;
  cause: Cause;
  /** `state` is `ran-and-passed`. */
  ok: boolean;
  /** One for each predicate, in order, and then one for the baseline. */
  checks: Check[];
  /** The tasks, packages or reports whose result came out of another tool's cache. */
  replayed?: string[];
  /** How many tests passed only on a retry. */
  retried?: number;
  /** Whether `expectFailure` matched. Present only when the command failed. */
  expectedFailure?: Check;
  /** The signal that told the `didrun` command to stop. Only its `--json` has this. */
  interrupted?: string;
}

export interface Answer {
  satisfied: boolean;
  /** The predicate's own name and weakness are the defaults. */
  name?: string | undefined;
  weak?: boolean | undefined;
  detail?: string | undefined;
}

/** Any object of this shape is evidence. It never holds for a result that is `truncated`. */
export interface Predicate<Before = unknown> {
  readonly name: string;
  readonly weak?: boolean | undefined;
  /** Called before the command starts. `check` gets what it returns. */
  before?(): Before | PromiseLike<Before>;
  check(result: Observed, before: Before): Answer | PromiseLike<Answer>;
}

/**
 * A custom predicate can delegate to these members. Called that way, they take paths from
 * `process.cwd()`, and block while they read files.
 */
export interface BuiltInPredicate extends Predicate {
  readonly weak: boolean;
  before(): unknown;
  check(result: Partial<Observed>, before?: unknown): Check;
}

export interface Floor {
  /** The least that counts. Default 1. */
  min?: number | undefined;
}

export interface CountOptions extends Floor {
  /** Default `output`. */
  where?: Where | undefined;
  /** Take the largest number (the default), add them up, hold every one to `min`, or count the matches. */
  by?: "max" | "sum" | "min" | "matches" | undefined;
}

export interface TestRule extends Floor {
  /** More skipped tests than this, todos included, is `did-not-run`. */
  maxSkipped?: number | undefined;
}

export interface TestsOptions extends TestRule {
  /** Globs for the workspace tasks that may have no tests. */
  allowEmpty?: readonly string[] | undefined;
  /** Accept only this runner, such as `jest`. By default it is recognised from the output. */
  runner?: string | undefined;
}

export interface ReadsOptions {
  /** Where the command cannot be traced, hold as a weak check instead of rejecting. */
  allowUntraced?: boolean | undefined;
}

/** Each throws a TypeError for a bad argument, and for a pattern that empty output would satisfy. */
export namespace evidence {
  /** The output matches. */
  function matches(pattern: Pattern, where?: Where): BuiltInPredicate;
  /** The output does not match. Alone, this is not evidence. */
  function rejects(pattern: Pattern, where?: Where): BuiltInPredicate;
  /** The number in the first group, or with no group in the whole match, is at least `min`. */
  function count(pattern: Pattern, options?: CountOptions): BuiltInPredicate;
  /** The run wrote this file, or one in this directory or glob. It is relative to `cwd`. */
  function wrote(path: Path): BuiltInPredicate;
  /** The run wrote it in every directory that the wildcard matches, such as each package's `dist`. */
  function wroteEach(glob: string): BuiltInPredicate;
  /** The output names every file that matches. A glob that starts with `!` leaves files out. */
  function mentions(globs: string | readonly string[]): BuiltInPredicate;
  /** The command's own processes opened every file that matches. It takes Linux, and cannot be delegated to. */
  function reads(globs: string | readonly string[], options?: ReadsOptions): BuiltInPredicate;
  /** The command took at least this long. Weak. */
  function tookAtLeast(ms: number): BuiltInPredicate;
  /** It exited with a code that means a silent tool really ran. Weak. */
  function exits(codes: number | readonly number[] | ReadonlySet<number>): BuiltInPredicate;
  /** A test runner's ordinary output shows at least `min` tests executed. */
  function tests(options?: TestsOptions): BuiltInPredicate;
  /** Like `tests`, for any runner: sums the groups named `passed`, `failed`, `skipped` and `total`. */
  function testsPattern(pattern: Pattern, options?: TestRule): BuiltInPredicate;
  /** JUnit reports written during the run show at least `min` tests executed. */
  function junit(glob: Path, options?: TestRule): BuiltInPredicate;
  /** TAP on stdout shows at least `min` tests executed. */
  function tap(options?: TestRule): BuiltInPredicate;
  /** TAP files written during the run, or with no glob stdout, show at least `min` tests executed. */
  function tap(glob: Path | undefined | null, options?: TestRule): BuiltInPredicate;
  /** An LCOV, Cobertura or Go profile written during the run has a line hit. */
  function coverage(glob: Path): BuiltInPredicate;
}

export interface SharedOptions {
  /** At least one. All must hold. */
  evidence: readonly Predicate<any>[];
  /** A failure must match this, or it is `ran-and-failed-wrongly`. */
  expectFailure?: Pattern | undefined;
  /** Milliseconds, more than 0, after which the command and all that it started are stopped. */
  timeout?: number | undefined;
  /** Milliseconds between asking the command to stop and killing it. Default 1000. */
  killAfter?: number | undefined;
  cwd?: Path | undefined;
  /** Merged over `process.env`. `undefined` unsets a variable. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
  /** Aborting stops the command, and then rejects with an `AbortError`. */
  signal?: AbortSignal | undefined;
  /** Bytes of each stream to keep in the result. Default 64 MiB. */
  maxCapture?: number | undefined;
  /** Give the command pseudo-terminals for its output. Not on Windows. */
  tty?: boolean | undefined;
  /** A file with the counts that each part, or the one `count` predicate, must keep up with. */
  baseline?: Path | undefined;
  /** How many percent below the baseline a count may fall. Default 0. */
  tolerance?: number | undefined;
  /** Write the baseline if the run passes, instead of holding the run to it. */
  updateBaseline?: boolean | undefined;
}

export interface RunOptions extends SharedOptions {
  /** Also show the output live, on this process's stdout and stderr. */
  inherit?: boolean | undefined;
  /** The command's stdin, which is otherwise empty. */
  input?: string | Uint8Array | undefined;
}

/**
 * Runs a program, with no shell, and judges the run. Every verdict resolves. It rejects when nothing
 * could be measured: with a TypeError for a bad option, or with a `code` such as `ENOENT`.
 */
export function run(argv: readonly string[], options: RunOptions): Promise<Result>;

export type FileOutcome =
  | "passed"
  | "failed"
  | "failed-wrongly"
  | "did-not-run"
  | "timeout"
  | "protocol-failure"
  | "infrastructure-failure"
  | "not-started"
  | "interrupted";

/** One test, from TAP or JUnit. */
export interface Case {
  /** Outermost first. */
  suites: string[];
  name: string;
  status: "passed" | "failed" | "skipped" | "todo";
  message?: string;
  /** `file:line`, perhaps with a column. */
  location?: string;
  durationMs?: number;
}

/** It has the fields of a `Result` too, if its command was run. */
export interface FileResult extends Partial<Result> {
  /** At the `discover` stage, the glob that matched nothing. */
  file: string;
  outcome: FileOutcome;
  /** Where an `infrastructure-failure` happened. */
  stage?: "discover" | "spawn" | "evidence" | "crash";
  /** What broke, where `checks` does not say. */
  message?: string;
  cases?: Case[];
  /** The runner's own figure. */
  runnerDurationMs?: number;
  /** Its stdout is TAP, which `cases` already tells. */
  stdoutIsTap?: boolean;
  /** With `once`: it was not run, and the rest is its recorded pass. */
  skipped?: boolean;
  /** With `once`: why it was skipped, or why it was not. */
  reason?: string;
  /** With `once`: why its result was not stored, or not shared. */
  warning?: string;
}

export interface Session {
  /** The worst of the files' outcomes. */
  outcome: FileOutcome;
  ok: boolean;
  /** The resolved path of the program. */
  program: string;
  jobs: number;
  durationMs: number;
  /** Sorted by `file`. */
  files: FileResult[];
  totals: {
    /** Only the outcomes that occurred. */
    files: Partial<Record<FileOutcome, number>>;
    tests?: { passed: number; failed: number; todo: number; skipped: number };
    /** With `once`: how many of the files that passed were skipped. */
    skippedFiles?: number;
  };
  /** One for each file that gave a result. */
  parts?: Part[];
  /** What holds for the whole session: `maxSkipped`, and the baseline. */
  checks: Check[];
  notes?: string[];
  interrupted?: string;
}

/** The options of `once`, which `each` takes beside `once: true`. */
export interface SkipOptions {
  /** Default: the package.json script's name, or else the program's. */
  name?: string | undefined;
  /** Run even after a pass. */
  force?: boolean | undefined;
  /** Cover only the files of this scope in `didrun.yaml`. */
  scope?: string | undefined;
  /** Cover the whole repository, although `didrun.yaml` has scopes. */
  allScopes?: boolean | undefined;
  /** On Linux, make the pass depend only on the files that the command touches. */
  trace?: boolean | undefined;
  /** Variables that count, beyond those that didrun finds by itself. */
  keyEnv?: readonly string[] | undefined;
}

export interface EachOptions extends SharedOptions, SkipOptions {
  /** Skip each file that has passed. */
  once?: boolean | undefined;
  /** How many run at a time. Default: the number of cores. */
  jobs?: number | undefined;
  exclude?: string | readonly string[] | undefined;
  /** Start no more files after one that does not pass. */
  failFast?: boolean | undefined;
  /** Called, and awaited, for each file in sorted order. If it throws, the session stops and rejects. */
  onFile?: ((file: FileResult) => unknown) | undefined;
}

/**
 * Runs the command once for each file. `{}`, `{.}`, `{/}`, `{//}` and `{/.}` are filled in, in `argv`
 * and in the paths of evidence; with none in `argv`, the file is appended. `timeout` is per file.
 */
export function each(
  globs: string | readonly string[],
  argv: readonly string[],
  options: EachOptions,
): Promise<Session>;

export interface OnceOptions extends RunOptions, SkipOptions {}

/** After a skip it holds the recorded pass, without its output. */
export interface OnceResult extends Result {
  name: string;
  skipped: boolean;
  /** Why it was skipped, or why it was not. */
  reason: string;
  /** This run's result was stored. */
  recorded: boolean;
  /** This exact code has both passed and failed. */
  flaky: boolean;
  /** Why the result was not stored, or not shared. */
  warning?: string;
  /** With `trace`: why the pass covers all files instead. */
  untraced?: string;
}

/** Like `run`, unless this exact code has passed this exact check. With a custom predicate it always runs. */
export function once(argv: readonly string[], options: OnceOptions): Promise<OnceResult>;

/** The code that the `didrun` command would exit with. The result may have been through JSON. */
export function exitCodeFor(result: Result | Session): number;
export function exitCodeFor(result: PromiseLike<Result | Session>): Promise<number>;

/** The text that the `didrun` command would print, without colour. */
export function report(result: Result | Session): string;
export function report(result: PromiseLike<Result | Session>): Promise<string>;
