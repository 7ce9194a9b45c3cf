//! `--tests` through the real binary, on the output of runners and of the tools that wrap them.
