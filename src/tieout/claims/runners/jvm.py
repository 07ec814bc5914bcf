"""Maven and Gradle. Which kinds a call covers comes from its goals, as for any task runner."""

from tieout.claims.runners.runner import Runner, Summary, lines, verdicts


def _surefire(output: str) -> list[Summary]:
    # The line for each class goes on with its time; the total does not.
    counts = r"Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})$"
    found = []
    for line in lines(rf"(?:\[\w+\] )?{counts}|(?:\[INFO\] )?No tests to run", output):
        run, failures, errors, skipped = (int(number or 0) for number in line.groups()[1:])
        failed = failures + errors
        found.append(Summary(not failed, line[1], run - failed - skipped, failed, skipped, run == skipped))
    return found


def _gradle_tests(output: str) -> list[Summary]:
    if counted := lines(r"(\d{1,9}) tests? completed, (\d{1,9}) failed", output):
        return [Summary(False, line[1], int(line[2]) - int(line[3]), int(line[3])) for line in counted]
    tasks = [line[1] for line in lines(r"> Task \S*:\w*[tT]est(?: [A-Z-]+)?$", output)]
    if "BUILD SUCCESSFUL" not in output:
        return [Summary(False, task) for task in tasks if task.endswith("FAILED")]
    return [Summary(True, task, empty=task.endswith(("NO-SOURCE", "SKIPPED"))) for task in tasks]


RUNNERS = (
    Runner(
        name="maven",
        kind="tests",
        language="java",
        implies=("build", "types"),
        read=_surefire,
        aborted=r"\[ERROR\] [^\n]{0,200}(?:The forked VM terminated|There was a timeout in the fork)",
        failed_tests=(r"\[ERROR\] +(?P<place>[A-Z]\w+)\.(?P<name>\w+)[: ]",),
        marks=("Tests run:", "No tests to run"),
    ),
    Runner(
        name="gradle",
        kind="tests",
        language="java",
        implies=("build", "types"),
        read=_gradle_tests,
        failed_tests=(r"(?P<place>[\w.]+) > (?P<name>[^\n(]+)(?:\(\))? FAILED",),
        marks=("> Task ", " completed, "),
    ),
    Runner(
        name="jvm build",
        kind="build",
        language="java",
        commands=("javac",),
        implies=("types",),
        read=verdicts(r"(?:\[INFO\] )?BUILD SUCCESS", r"(?:\[INFO\] )?BUILD FAIL"),
        marks=("BUILD ",),
    ),
)
