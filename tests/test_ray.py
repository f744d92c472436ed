"""Work on photos over a real Ray cluster."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

from crawler.store import locator
from curation.photos import inspection, mapping, one_pass
from curation.release.build import build_release
from curation.stages import STAGES
from curation.stages.runner import run_stage
from menuset.compute.ray_tasks import run_tasks
from menuset.errors import UserError
from recognition.data.embeddings import name_embeddings, photo_embeddings
from recognition.encoder.cpu import CpuEncoder
from tests.helpers import HERE, curate, files_of, set_params
from tests.ray_cluster import running_cluster


def rebuilt_release():
    for folder in (HERE.stages, HERE.release):
        shutil.rmtree(folder)
    for stage in STAGES:
        run_stage(HERE, stage)
    build_release(HERE)
    return files_of(HERE.release)


def without_local_photos(ray, function, shards, gpu):
    """`run_tasks`, for workers that see neither the crawls nor the release."""
    shards = list(shards)
    moves = {path: path.with_suffix(".hidden") for path in (HERE.crawls, HERE.release) if path.exists()}
    for path, hidden in moves.items():
        path.rename(hidden)
    yield from run_tasks(ray, function, shards, gpu)
    for path, hidden in moves.items():
        hidden.rename(path)


def hanging_on(node_pid, started, compute):
    """`compute`, but on that node it never returns, so only a retry elsewhere can finish its task."""

    def hanging(contents):
        if node_pid in [parent.pid for parent in psutil.Process().parents()]:
            started.write_text(str(os.getpid()))
            time.sleep(120)
            os._exit(1)
        for _ in range(600):  # Or the other node could take every shard.
            if not started.exists():
                time.sleep(0.1)
        return compute(contents)

    return hanging


def kill_once_busy(cluster, started):
    deadline = time.monotonic() + 60
    while not (started.exists() and started.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    task = psutil.Process(int(started.read_text()))
    assert task in cluster.workers[-1].children(recursive=True)
    cluster.kill_worker()
    return task


def test_a_cluster_gives_the_local_results_even_when_a_node_dies(workspace, s3, tmp_path, monkeypatch):
    monkeypatch.setattr(locator, "SHARD_PHOTOS", 20)
    release = curate()
    local = files_of(HERE.release)
    few = SimpleNamespace(photos=release.photos.head(3), untagged=release.untagged, shards=release.shards)
    embeddings, _ = photo_embeddings(HERE, few, CpuEncoder())

    with running_cluster() as cluster:
        set_params(compute={"ray": cluster.address})
        monkeypatch.setenv("MENUSET_CACHE", str(tmp_path / "cluster"))
        assert rebuilt_release() == local
        # The driver's encoder can embed no photo, so these come from the workers.
        driver = CpuEncoder()
        driver.embed_photos = None
        assert photo_embeddings(HERE, few, driver) == (embeddings, 3)
        assert photo_embeddings(HERE, few, driver) == (embeddings, 0)

        [shard] = release.shards(few.photos["photo_id"].tolist()[:1])
        with pytest.raises(UserError, match=r"\Athe Ray worker on .* cannot see the workspace.*\Z"):
            mapping.map_photos(
                HERE, inspection.INSPECTION, ["new"], lambda _: [replace(shard, path=tmp_path / "gone")]
            )

        set_params(compute={"ray": cluster.address, "s3": f"{s3.url}/work"})
        monkeypatch.setenv("MENUSET_CACHE", str(tmp_path / "s3"))
        with monkeypatch.context() as patch:
            patch.setattr(mapping, "run_tasks", without_local_photos)
            assert rebuilt_release() == local
            assert photo_embeddings(HERE, few, driver) == (embeddings, 3)
        assert not s3.client.list_objects_v2(Bucket=s3.name)["KeyCount"]

        set_params(compute={"ray": cluster.address, "s3": None})
        monkeypatch.setenv("MENUSET_CACHE", str(tmp_path / "killed"))
        started = tmp_path / "started"
        compute = hanging_on(cluster.workers[-1].pid, started, one_pass.ONE_PASS.compute)
        monkeypatch.setattr(one_pass, "ONE_PASS", replace(one_pass.ONE_PASS, compute=compute))
        with ThreadPoolExecutor(1) as pool:
            killed = pool.submit(kill_once_busy, cluster, started)
            assert rebuilt_release() == local
        task = killed.result()
        assert not task.is_running() or task.status() == psutil.STATUS_ZOMBIE

    # The parameters still name the cluster, which is gone.
    assert name_embeddings(HERE.cache, ["soup"], CpuEncoder())[1] == 1
