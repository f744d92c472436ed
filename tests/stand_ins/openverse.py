"""Openverse's image search for anonymous users, and the photos that it points to."""

import math

from tests.helpers import picture
from tests.servers import Reply

MAX_PAGE_SIZE, MAX_RESULTS = 20, 240


class Openverse:
    """`images` maps a lower-case name to a count, or to a list of (licence, version, creator).

    Set `left_today` to start another day.
    """

    def __init__(self, images, per_day=200, per_minute=20, minute=60):
        self.images = {
            name: [("by", "2.0", "A Photographer")] * found if isinstance(found, int) else found
            for name, found in images.items()
        }
        self.left_today, self.per_minute, self.minute = per_day, per_minute, minute
        self.searches, self.times = [], []
        self.routes = {
            "/v1/images/": self.answer,
            "/photo": lambda request: picture(list(images)[int(request.query["name"])], request.query["id"]),
            "/robots.txt": b"User-agent: *\nDisallow: /v1/\nDisallow: /w/\n",
        }

    def answer(self, request):
        self.times = [time for time in self.times if time > request.time - self.minute]
        if not self.left_today:
            reply = Reply({"detail": "Request was throttled."}, 429, {"Retry-After": 80_000})
        elif len(self.times) >= self.per_minute:
            wait = math.ceil(self.times[0] + self.minute - request.time)
            reply = Reply({"detail": "Request was throttled."}, 429, {"Retry-After": wait})
        else:
            self.left_today -= 1
            self.times.append(request.time)
            reply = self.search(request)
        reply.headers["X-RateLimit-Available-anon_burst"] = self.per_minute - len(self.times)
        reply.headers["X-RateLimit-Available-anon_sustained"] = self.left_today
        return reply

    def search(self, request):
        name = request.query["q"]
        page, size = int(request.query.get("page", 1)), int(request.query.get("page_size", 20))
        if size > MAX_PAGE_SIZE or page * size > MAX_RESULTS:
            return Reply({"detail": "Not allowed for anonymous requests."}, 401)
        self.searches.append(name)
        host, allowed = request.headers["Host"], request.query.get("license")
        results = [
            {
                "title": f"{name} {number}",
                "url": f"http://{host}/photo?name={list(self.images).index(name)}&id=openverse{number}",
                "foreign_landing_url": f"http://{host}/photos/{number}",
                "license": code,
                "license_version": version,
                "creator": creator,
            }
            for number, (code, version, creator) in enumerate(self.images.get(name, []))
            if not allowed or code in allowed.split(",")
        ][:MAX_RESULTS]
        counts = {"result_count": len(results), "page_count": math.ceil(len(results) / size), "page": page}
        return Reply({**counts, "results": results[(page - 1) * size : page * size]})
