"""GitHub's API, as far as the Action needs it."""

import json
import os
import urllib.request
from collections.abc import Iterator
from http.client import HTTPException
from typing import Any
from urllib.parse import quote

from msgspec import Struct, convert

from tieout.errors import TieoutError

_SECONDS = 30
# Only GraphQL says who edited a text, and anyone with write access can edit anyone's.
OPERATIONS = """
query about($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    id title body baseRefName headRefOid isCrossRepository
    author { login } labels(first: 100) { nodes { name } }
  } }
}
query comments($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    comments(first: 100, after: $after) { nodes { ...remark } pageInfo { hasNextPage endCursor } }
  } }
}
query reviews($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviews(first: 100, after: $after) { nodes { ...remark state } pageInfo { hasNextPage endCursor } }
  } }
}
fragment remark on Comment {
  id body viewerDidAuthor lastEditedAt author { login __typename } editor { login __typename }
}
mutation add($id: ID!, $body: String!) {
  addComment(input: {subjectId: $id, body: $body}) { clientMutationId }
}
mutation update($id: ID!, $body: String!) {
  updateIssueComment(input: {id: $id, body: $body}) { clientMutationId }
}
"""


class Refused(TieoutError):
    """GitHub could not be reached, or did not allow the request."""


class Actor(Struct, frozen=True, rename={"kind": "__typename"}):
    login: str
    kind: str


class Remark(Struct, frozen=True, rename="camel"):
    """A comment on the pull request, or the text of a review."""

    id: str
    body: str
    viewer_did_author: bool
    last_edited_at: str | None
    author: Actor | None
    editor: Actor | None
    state: str = ""


class GitHub:
    def __init__(self, token: str, number: int) -> None:
        self._token, self._number = token, number
        self._repository = os.environ.get("GITHUB_REPOSITORY", "")

    def about(self) -> Any:
        return self._pull_request("about")

    def remarks(self, kind: str) -> Iterator[Remark]:
        """All `comments` or `reviews`, oldest first."""
        page = {"hasNextPage": True, "endCursor": None}
        while page["hasNextPage"]:
            found = self._pull_request(kind, after=page["endCursor"])[kind]
            yield from convert(list(filter(None, found["nodes"])), list[Remark])
            page = found["pageInfo"]

    def can_write(self, login: str) -> bool:
        """`authorAssociation` would not do: a member of the organisation may only be able to read."""
        path = f"repos/{self._repository}/collaborators/{quote(login)}/permission"
        return self._request("GITHUB_API_URL", f"/{path}")["permission"] in ("admin", "write")

    def add_comment(self, pull_request_id: str, body: str) -> None:
        self._query("add", id=pull_request_id, body=body)

    def update_comment(self, comment_id: str, body: str) -> None:
        self._query("update", id=comment_id, body=body)

    def _pull_request(self, operation: str, **variables: object) -> Any:
        owner, _, name = self._repository.partition("/")
        found = self._query(operation, owner=owner, name=name, number=self._number, **variables)
        return found["repository"]["pullRequest"]

    def _query(self, operation: str, /, **variables: object) -> Any:
        body = json.dumps({"query": OPERATIONS, "operationName": operation, "variables": variables}).encode()
        answer = self._request("GITHUB_GRAPHQL_URL", body=body)
        if errors := answer.get("errors"):
            raise Refused(errors[0]["message"])
        return answer["data"]

    def _request(self, variable: str, path: str = "", body: bytes | None = None) -> Any:
        """The runner names the API's address, which differs on GitHub Enterprise."""
        if not (self._token and os.environ.get(variable)):
            raise Refused("the job has no token")
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        request = urllib.request.Request(os.environ[variable] + path, body, headers)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urllib.request.urlopen(request, timeout=_SECONDS) as response:
                return json.load(response)
        except (OSError, HTTPException, ValueError) as error:
            raise Refused(str(error)) from None
