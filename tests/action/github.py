"""As much of GitHub's API as the Action uses, on loopback, for one pull request from `feature` to `main`."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

TOKEN = "token-of-the-job"
PERMISSIONS = {"author": "write", "maintainer": "admin", "colleague": "write", "visitor": "read"}
_PAGE = 2


def actor(login):
    return login and {"login": login, "__typename": "User" if login in PERMISSIONS else "Bot"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        login = self.path.removeprefix("/repos/shop/bank/collaborators/").removesuffix("/permission")
        self._answer({"permission": PERMISSIONS[login]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        operation = request["operationName"]
        if operation in self.server.refused:
            return self._answer({"errors": [{"message": "Resource not accessible by integration"}]})
        return self._answer({"data": self.server.run(operation, request["variables"])})

    def _answer(self, body):
        self.send_response(200 if self.headers["Authorization"] == f"Bearer {TOKEN}" else 401)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


class Server(HTTPServer):
    is_fork = False

    def __init__(self, repo):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repo, self.title, self.body, self.labels = repo, "Simplify", "", []
        self.remarks = {"comments": [], "reviews": []}
        self.refused = ()
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def say(self, login, body, editor=None, state=None):
        remarks = self.remarks["reviews" if state else "comments"]
        remark = {"id": f"R{len(remarks)}", "body": body, "viewerDidAuthor": login == "github-actions"}
        remark |= {"author": actor(login), "editor": actor(editor), "lastEditedAt": editor and "2020-01-01"}
        remarks.append(remark | ({"state": state} if state else {}))

    def run(self, operation, variables):
        if operation == "add":
            assert variables["id"] == "PR1"
            return self.say("github-actions", variables["body"])
        if operation == "update":
            return self.remarks["comments"][int(variables["id"][1:])].update(body=variables["body"])
        assert (variables["owner"], variables["name"], variables["number"]) == ("shop", "bank", 7)
        if operation == "about":
            pull = {"id": "PR1", "title": self.title, "body": self.body, "author": {"login": "author"}}
            pull |= {"isCrossRepository": self.is_fork}
            pull |= {"baseRefName": "main", "headRefOid": self.repo.git("rev-parse", "feature")}
            pull |= {"labels": {"nodes": [{"name": name} for name in self.labels]}}
        else:
            start, remarks = int(variables["after"] or 0), self.remarks[operation]
            page = {"hasNextPage": len(remarks) > start + _PAGE, "endCursor": str(start + _PAGE)}
            pull = {operation: {"nodes": remarks[start : start + _PAGE], "pageInfo": page}}
        return {"repository": {"pullRequest": pull}}

    def context(self, event="pull_request", **inputs):
        """What a runner knows in a job that this event starts."""
        pull = {"number": 7, "node_id": "PR1", "title": self.title, "body": self.body or None}
        pull |= {"user": {"login": "author"}, "labels": [{"name": name} for name in self.labels]}
        pull |= {"base": {"ref": "main"}, "head": {"sha": self.repo.git("rev-parse", "feature")}}
        pull["base"]["repo"] = {"full_name": "shop/bank"}
        pull["head"]["repo"] = {"full_name": "stranger/bank" if self.is_fork else "shop/bank"}
        base = self.repo.git("rev-parse", "main")
        payloads = {
            "issue_comment": {"issue": {"number": 7, "pull_request": {}}},
            "merge_group": {"merge_group": {"head_ref": f"refs/heads/gh-readonly-queue/main/pr-7-{base}"}},
        }
        address = f"http://127.0.0.1:{self.server_port}"
        return {f"inputs.{name}": value for name, value in ({"token": TOKEN} | inputs).items()} | {
            "github.event_name": event,
            "github.event": payloads.get(event, {"pull_request": pull}),
            "github.base_ref": "main" if event in ("pull_request", "pull_request_target") else "",
            "github.event.merge_group.base_sha": base if event == "merge_group" else "",
            "github.repository": "shop/bank",
            "github.workflow": "tieout",
            "github.job": "tieout",
            "github.api_url": address,
            "github.graphql_url": f"{address}/graphql",
        }
