"""The process ends with one line and a documented status, whatever happens to its streams."""

import subprocess
import sys

import pytest


def run(words):
    script = f'exec "$0" -m tieout {words}'
    done = subprocess.run(["sh", "-c", script, sys.executable], input=b"{}", capture_output=True, check=False)
    return done.returncode, done.stderr.decode()


@pytest.mark.parametrize("command", ["demo", "demo --format json", "--help", "--version"])
@pytest.mark.parametrize(("redirect", "said"), [(">/dev/full", "No space left"), (">&-", "is closed")])
def test_output_that_cannot_be_written_is_bad_usage(command, redirect, said):
    status, err = run(f"{command} {redirect}")
    assert (status, said in err.splitlines()[-1], "Error" in err) == (2, True, False)


@pytest.mark.parametrize("redirect", ["2>/dev/full", "2>&-", ">/dev/full 2>&1"])
def test_an_error_that_cannot_be_written_keeps_its_status(redirect):
    assert run(f"check --nonsense {redirect}")[0] == 2


@pytest.mark.parametrize("redirect", [">/dev/full", ">&-"])
def test_a_hook_still_does_not_block(redirect):
    assert run(f"hook run claude-code {redirect}") == (0, "")


@pytest.mark.parametrize(
    ("words", "module"), [("check", "argparse"), ("demo", "msgspec"), ("hook run codex", "tieout.hooks.run")]
)
def test_an_interrupt_while_modules_load_prints_no_traceback(words, module):
    script = f"""if True:
        import signal, sys
        from tieout.cli.main import main
        def interrupt(event, args):
            if event == "import" and args[0] == {module!r}:
                signal.raise_signal(signal.SIGINT)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(interrupt)
        sys.exit(main())"""
    command = [sys.executable, "-c", script, *words.split()]
    done = subprocess.run(command, input="", capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (130, "tieout: interrupted\n")
