"""Rust's tools."""

from tieout.claims.runners.runner import Runner, verdicts

_BROKEN = r"error: could not compile|error\[E\d+\]"
_FINISHED = verdicts(r"Finished [^\n]*target\(s\) in", r"error: could not compile")

RUNNERS = (
    Runner(
        name="cargo test",
        kind="tests",
        language="rust",
        commands=("cargo test", "cargo t"),
        implies=("build", "types"),
        summary=r"test result: (?:ok|FAILED)\. ",
        failure=r"test \S+ \.\.\. FAILED|error: test failed|error\[E\d+\]",
        aborted=r"error: (?:(?:doc)?test failed|\d+ targets? failed)|process didn't exit successfully"
        r"|thread '[^\n]* has overflowed its stack",
        failed_tests=(r"test (?P<name>\S+) \.\.\. FAILED", r"---- (?P<name>\S+) stdout ----"),
        marks=("test result:", "FAILED", "error: test", "error[E"),
    ),
    Runner(
        name="nextest",
        kind="tests",
        language="rust",
        commands=("cargo nextest",),
        implies=("build", "types"),
        summary=r"Summary \[ *[\d.]+s\] ",
        failure=r"FAIL \[ *[\d.]+s\]|error: test run failed",
        aborted=r"error: test run failed|Cancell?ing due to",
        failed_tests=(r"(?:FAIL|SIG[A-Z]+|TIMEOUT) \[ *[\d.]+s\] (?:\(\S+\) )?\S+ (?P<name>\S+)",),
        marks=("Summary [", "FAIL [", "test run failed"),
    ),
    Runner(
        name="clippy",
        kind="lint",
        language="rust",
        commands=("cargo clippy",),
        implies=("build", "types"),
        read=_FINISHED,
        failure=_BROKEN,
        generic=True,
    ),
    Runner(
        name="cargo build",
        kind="build",
        language="rust",
        commands=("cargo build", "cargo check"),
        implies=("types",),
        read=_FINISHED,
        failure=_BROKEN,
        marks=("target(s) in", "not compile", "error[E"),
    ),
)
