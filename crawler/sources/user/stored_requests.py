"""A spider's requests as tasks, so that they outlast the run. They are JSON, since a pickle can run code."""

import json
import re
from typing import Any

from itemadapter import ItemAdapter, is_item
from scrapy import Request, Spider
from scrapy.utils.request import fingerprint, request_from_dict

from crawler.fetching.source import OWN_ERRBACK, TASK
from crawler.tasks import Task, task_key
from menuset.errors import UserError

# What a download has added to `meta`, for a spider that passes on a response's.
OF_ONE_DOWNLOAD = re.compile(
    r"_|menuset_|download_|redirect_(times|ttl|urls|reasons)|retry_times|verbatim_url"
)


def as_task(request: Request, spider: Spider) -> Task:
    if TASK in request.meta and getattr(request.errback, "__self__", spider) is not spider:
        request = request.replace(errback=request.meta[OWN_ERRBACK])  # A copy of a response's request.
    meta = {key: value for key, value in request.meta.items() if not OF_ONE_DOWNLOAD.match(str(key))}
    try:
        fields = request.to_dict(spider=spider)
        sent = {name: fields[name] for name in ("callback", "errback", "method", "cookies", "dont_filter")}
        sent |= {"cb_kwargs": request.cb_kwargs, "meta": meta, "body": request.body.decode("latin-1")}
        headers = {
            name.decode(): b",".join(values).decode(errors="replace")
            for name, values in request.headers.items()
        }
        sent = json.loads(json.dumps(sent | {"headers": headers}, default=_plain))
    except (TypeError, ValueError) as error:
        raise UserError(
            f"cannot store a request of {spider.name}: {error}. Callbacks must be the spider's methods, "
            "and cb_kwargs and meta must hold JSON values or items"
        ) from error
    identity = [fingerprint(request).hex(), sent["callback"] or "parse", meta.get("rule")]
    if request.dont_filter:
        identity += [sent["cb_kwargs"], sent["meta"] | {"depth": None}]
    return Task("page", request.url, key=task_key("page", *identity), sent=sent)


def as_request(task: Task, spider: Spider, meta: dict[str, Any]) -> Request:
    fields = {"url": task.url, "body": task.sent["body"].encode("latin-1"), "meta": task.sent["meta"] | meta}
    return request_from_dict(task.sent | fields, spider=spider)


def _plain(value: Any) -> Any:
    if is_item(value):
        return ItemAdapter(value).asdict()
    raise TypeError(f"it holds a {type(value).__name__}")
