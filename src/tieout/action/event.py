"""The event that started the job, and the pull request that it is about."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from tieout.action.github import GitHub, Refused
from tieout.errors import TieoutError
from tieout.files import read_bytes

# These run with the repository's secrets, on a checkout of its own branch.
_PRIVILEGED = ("pull_request_target", "issue_comment")
_HIDDEN = re.compile(r"(?s)<!--.*?(-->|$)")


class PullRequest(NamedTuple):
    id: str
    """Of its GraphQL node."""
    author: str
    title: str
    body: str
    labels: list[str]
    base: str
    """The name of the branch."""
    head: str
    """The id of the commit."""
    is_fork: bool = False

    @property
    def text(self) -> str:
        """As a commit's message, without what the page hides: a template's instructions state no intent."""
        return f"{self.title}\n\n{_HIDDEN.sub('', self.body)}".strip()


class Event:
    def __init__(self, token: str) -> None:
        self.name = os.environ.get("GITHUB_EVENT_NAME", "")
        path = os.environ.get("GITHUB_EVENT_PATH")
        payload = json.loads(read_bytes(Path(path))) if path else {}
        number = _number(payload)
        self.github = GitHub(token, number)
        self.pull: PullRequest | None = None
        if "pull_request" in payload:
            self.pull = _from_payload(payload["pull_request"])
        # A job that is run again gets the old payload, so the title and labels are better asked for.
        if number:
            with suppress(Refused):
                asked = _from_api(self.github.about())
                self.pull = asked._replace(head=self.pull.head, base=self.pull.base) if self.pull else asked
        if self.is_privileged and not self.pull:
            raise TieoutError(
                f"cannot tell which pull request this `{self.name}` event is about;"
                " run on `pull_request`, or give the job `pull-requests: read`"
            )

    @property
    def is_privileged(self) -> bool:
        return self.name in _PRIVILEGED

    def base(self) -> str:
        """The name of what the change is to be compared with."""
        # A push that creates a branch names forty zeros as the commit before it.
        before = os.environ.get("TIEOUT_BEFORE", "")
        is_queued = self.name == "merge_group"
        for name in (
            os.environ.get("TIEOUT_BASE"),
            os.environ.get("GITHUB_BASE_REF"),
            self.pull and not is_queued and self.pull.base,
            before.strip("0") and before,
            os.environ.get("TIEOUT_DEFAULT_BRANCH"),
        ):
            if name:
                return name
        raise TieoutError("this event names no base; set the action's `base` input")


def _number(payload: Any) -> int:
    """Zero if the event is about no pull request."""
    if "pull_request" in payload:
        return int(payload["pull_request"].get("number", 0))
    if "pull_request" in payload.get("issue", ()):
        return int(payload["issue"]["number"])
    # A merge group names its pull request only in its branch: gh-readonly-queue/main/pr-12-COMMIT.
    queued = re.search(r"/pr-(\d+)-[0-9a-f]+$", payload.get("merge_group", {}).get("head_ref", ""))
    return int(queued[1]) if queued else 0


def _from_payload(pull: Any) -> PullRequest:
    return PullRequest(
        id=pull.get("node_id", ""),
        author=(pull.get("user") or {}).get("login", ""),
        title=pull.get("title", ""),
        body=pull.get("body") or "",
        labels=[label["name"] for label in pull.get("labels", ())],
        base=pull.get("base", {}).get("ref", ""),
        head=pull.get("head", {}).get("sha", ""),
        is_fork=_repository(pull, "head") != _repository(pull, "base"),
    )


def _repository(pull: Any, end: str) -> str | None:
    """None for a fork that was deleted."""
    name: str | None = (pull.get(end, {}).get("repo") or {}).get("full_name")
    return name


def _from_api(pull: Any) -> PullRequest:
    return PullRequest(
        id=pull["id"],
        author=(pull["author"] or {}).get("login", ""),
        title=pull["title"],
        body=pull["body"],
        labels=[label["name"] for label in pull["labels"]["nodes"]],
        base=pull["baseRefName"],
        head=pull["headRefOid"],
        is_fork=pull["isCrossRepository"],
    )
