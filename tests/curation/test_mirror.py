"""Photos copied to S3 for Ray's workers."""

import pytest

from crawler.cluster import connected_ray
from crawler.errors import UserError
from crawler.locator import crawl_shards
from crawler.packs import photo_id_of
from crawler.store import open_crawl
from crawler.tasks import Task
from curation.mirror import mirrored
from tests.helpers import set_params


def stored(*contents):
    with open_crawl("one", "folder") as crawl:
        crawl.finish_photos((Task("photo", str(content)), content) for content in contents)
    return list(crawl_shards([photo_id_of(content) for content in contents]))


def objects(s3):
    return [item["Key"] for item in s3.client.list_objects_v2(Bucket=s3.name)["Contents"]]


def test_a_pack_is_sent_once_and_replaced_when_it_grows(workspace, s3):
    s3.put("work/mine.txt", b"mine")
    shards = stored(b"first", b"second")
    assert [shard.read() for shard in mirrored(shards, f"{s3.url}/work")] == [[b"first", b"second"]]

    [key] = set(objects(s3)) - {"work/mine.txt"}
    s3.put(key, b"not sent again")
    with pytest.raises(UserError, match="damaged"):
        mirrored(shards, f"{s3.url}/work")[0].read()

    assert mirrored(stored(b"third"), f"{s3.url}/work")[0].read() == [b"third"]
    assert len(objects(s3)) == 2 and key not in objects(s3) and "work/mine.txt" in objects(s3)


def test_failures_name_the_bucket(workspace, s3):
    shards = stored(b"first")
    with pytest.raises(UserError, match="cannot write to s3://no-such-bucket"):
        mirrored(shards, "s3://no-such-bucket")
    [shard] = mirrored(shards, s3.url)
    s3.client.delete_object(Bucket=s3.name, Key=objects(s3)[0])
    with pytest.raises(UserError, match=f"cannot read {s3.url} from the Ray worker"):
        shard.read()


def test_only_s3_is_taken(workspace):
    set_params(compute={"s3": "/mnt/shared"})
    with pytest.raises(UserError, match=r"compute\.s3"):
        connected_ray()
