import pytest

from tests.claims.builders import ClaudeLog, CodexLog


@pytest.fixture
def claude(tmp_path):
    return ClaudeLog(tmp_path / "logs" / "session.jsonl").prompt()


@pytest.fixture
def codex(tmp_path):
    return CodexLog(tmp_path / "logs" / "rollout-1.jsonl").prompt()


@pytest.fixture(params=["claude", "codex"])
def log(request):
    """The same test on each format."""
    return request.getfixturevalue(request.param)
