"""As much of the Hugging Face Hub as its client needs to publish a dataset and to download it again."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from urllib.parse import unquote

from tests.servers import Reply

TOKEN, READ_TOKEN = "hf_madeUpForWriting", "hf_madeUpForReading"
REPO = r"([^/]+/[^/]+)"


def error(status, code=""):
    return Reply({"error": code or "refused"}, status, {"X-Error-Code": code})


@dataclass
class Repo:
    private: bool
    commits: dict = field(default_factory=dict)
    tags: dict = field(default_factory=dict)
    main: str = ""

    def commit(self, files):
        self.main = hashlib.sha1(f"commit {len(self.commits)}".encode()).hexdigest()
        self.commits[self.main] = files

    def resolve(self, revision):
        return self.main if revision == "main" else self.tags.get(revision, revision)

    def files(self, revision="main"):
        return self.commits[self.resolve(revision)]


class Hub:
    """`before[step]` runs once ahead of that step; a reply that it returns is sent instead."""

    def __init__(self, serve):
        self.repos, self.blobs, self.uploads, self.before = {}, {}, [], {}
        self.lock = threading.RLock()
        self.site = serve({"*": self.answer})

    def add(self, name, private, files=None):
        self.repos[name] = Repo(private)
        self.repos[name].commit({".gitattributes": b"*.parquet filter=lfs\n"} | (files or {}))
        return self.repos[name]

    def answer(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        for pattern, step in {
            "GET /api/whoami-v2": self.whoami,
            "POST /api/repos/create": self.create,
            "POST /api/validate-yaml": self.validate,
            r"PUT /storage/\w+": self.store,
            f"GET /api/datasets/{REPO}(?:/revision/(.+))?": self.info,
            f"GET /api/datasets/{REPO}/refs": self.refs,
            f"POST /api/datasets/{REPO}/preupload/main": self.preupload,
            f"POST /datasets/{REPO}.git/info/lfs/objects/batch": self.batch,
            f"POST /api/datasets/{REPO}/commit/main": self.commit,
            f"POST /api/datasets/{REPO}/tag/(.+)": self.tag,
            f"(?:GET|HEAD) /datasets/{REPO}/resolve/([^/]+)/(.+)": self.download,
        }.items():
            if match := re.fullmatch(pattern, f"{request.method} {unquote(request.path)}"):
                if reply := self.before.pop(step.__name__, lambda: None)():
                    return reply
                with self.lock:
                    return self.authorized(token, step, request, *match.groups())
        return error(404)

    def authorized(self, token, step, request, name=None, *arguments):
        known = token in (TOKEN, READ_TOKEN)
        if step == self.whoami and not known:
            return error(401)
        if request.method == "POST" and step != self.validate and token != TOKEN:
            return error(403 if known else 401)
        if name is None:
            return step(request)
        if name not in self.repos or (self.repos[name].private and not known):
            return error(404 if known else 401, "RepoNotFound")
        return step(request, self.repos[name], *arguments)

    def whoami(self, _):
        return {"type": "user", "name": "user"}

    def validate(self, _):
        return {"errors": [], "warnings": []}

    def create(self, request):
        asked = json.loads(request.body)
        name = f"{asked['organization']}/{asked['name']}"
        reply = Reply({"url": f"{self.site.url}/datasets/{name}"}, 409 if name in self.repos else 200)
        if name not in self.repos:
            self.add(name, asked.get("private", asked.get("visibility") == "private"))
        return reply

    def info(self, _, repo, revision):
        if (commit := repo.resolve(revision or "main")) not in repo.commits:
            return error(404, "RevisionNotFound")
        siblings = [{"rfilename": name} for name in repo.files(commit)]
        return {"id": "user/repo", "sha": commit, "private": repo.private, "siblings": siblings}

    def refs(self, _, repo):
        tags = [{"name": tag, "ref": f"refs/tags/{tag}", "targetCommit": at} for tag, at in repo.tags.items()]
        main = {"name": "main", "ref": "refs/heads/main", "targetCommit": repo.main}
        return {"branches": [main], "converts": [], "tags": tags}

    def preupload(self, request, _):
        paths = [file["path"] for file in json.loads(request.body)["files"]]
        modes = {path: "lfs" if path.endswith(".parquet") else "regular" for path in paths}
        return {"files": [{"path": path, "uploadMode": modes[path], "shouldIgnore": False} for path in paths]}

    def batch(self, request, _):
        objects = json.loads(request.body)["objects"]
        for item in objects:
            if item["oid"] not in self.blobs:
                item["actions"] = {
                    "upload": {"href": f"{self.site.url}/storage/{item['oid']}?signature=secret"}
                }
        return {"transfer": "basic", "objects": objects}

    def store(self, request):
        self.blobs[hashlib.sha256(request.body).hexdigest()] = request.body
        self.uploads.append(request.body)
        return b""

    def commit(self, request, repo):
        files = dict(repo.files())
        for line in map(json.loads, request.body.splitlines()):
            kind, value = line["key"], line["value"]
            if kind == "header" and value.get("parentCommit", repo.main) != repo.main:
                return error(412)
            if kind == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif kind == "lfsFile":
                files[value["path"]] = self.blobs[value["oid"]]
            elif kind == "deletedFile" and files.pop(value["path"], None) is None:
                return error(404, "EntryNotFound")
        repo.commit(files)
        return {"commitOid": repo.main, "commitUrl": f"{self.site.url}/datasets/user/repo/commit/{repo.main}"}

    def tag(self, request, repo, revision):
        if (tag := json.loads(request.body)["tag"]) in repo.tags:
            return error(409)
        repo.tags[tag] = repo.resolve(revision)
        return {}

    def download(self, _, repo, revision, name):
        if (content := repo.commits.get(repo.resolve(revision), {}).get(name)) is None:
            return error(404, "EntryNotFound")
        etag = f'"{hashlib.sha1(content).hexdigest()}"'
        return Reply(content, headers={"X-Repo-Commit": repo.resolve(revision), "ETag": etag})


def hub_for(serve, monkeypatch, home):
    """An empty Hub. The client leads to it alone, here and in child processes."""
    from huggingface_hub import constants

    hub = Hub(serve)
    monkeypatch.delenv("HUGGING_FACE_HUB_TOKEN", raising=False)
    for variable, value in {
        "HF_ENDPOINT": hub.site.url,
        "HF_TOKEN": TOKEN,
        "HF_HOME": str(home),
        "HF_TOKEN_PATH": str(home / "token"),
        "HF_HUB_DISABLE_XET": "1",
        "HF_HUB_OFFLINE": "0",
    }.items():
        monkeypatch.setenv(variable, value)
    # The client reads its variables once, on import.
    for constant, value in {
        "ENDPOINT": hub.site.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": hub.site.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_TOKEN_PATH": str(home / "token"),
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_OFFLINE": False,
    }.items():
        monkeypatch.setattr(constants, constant, value)
    return hub
