"""Wikimedia Commons' search and thumbnails. Its routes can share a server with Openverse's."""

import threading

from tests.helpers import picture
from tests.servers import Reply

WIDTHS = {"330", "500", "960", "1280"}
AUTHOR = '<a href="//commons.example/wiki/User:Cook">Cook &amp; Co</a>'


class Commons:
    """`files` maps a lower-case name to a count, or to a list of (licence, author's HTML)."""

    def __init__(self, files):
        self.files = {
            name: [("CC BY-SA 4.0", AUTHOR)] * found if isinstance(found, int) else found
            for name, found in files.items()
        }
        self.searches = []
        self.slot = threading.Lock()
        self.routes = {"/w/api.php": self.answer, "/thumb": self.thumbnail}

    def answer(self, request):
        if not request.headers.get("User-Agent", "").startswith("menuset/"):
            return Reply("Please set a user agent.", 403)
        if not self.slot.acquire(blocking=False):
            return {"error": {"code": "ratelimited"}}
        try:
            return self.search(request)
        finally:
            self.slot.release()

    def search(self, request):
        query = request.query
        if (query.get("generator"), query.get("gsrnamespace")) != ("search", "6") or (
            "gsroffset" in query and "continue" not in query
        ):
            return {"error": {"code": "badvalue"}}
        name = query["gsrsearch"].removesuffix(" filetype:bitmap")
        self.searches.append(name)
        count, start = len(self.files.get(name, [])), int(query.get("gsroffset", 0))
        end = min(start + min(int(query.get("gsrlimit", 10)), 50), count)
        reply = {"batchcomplete": ""}
        if end > start:  # Pages come keyed by id, not in the order of the search.
            reply["query"] = {"pages": {str(n): self.page(request, name, n) for n in range(start, end)[::-1]}}
        if end < count:
            reply["continue"] = {"gsroffset": end, "continue": "gsroffset||"}
        return reply

    def page(self, request, name, number):
        license_name, author = self.files[name][number]
        host, width = request.headers["Host"], request.query.get("iiurlwidth")
        info = {
            "mime": "image/jpeg",
            "thumburl": f"http://{host}/thumb?file={list(self.files).index(name)}-{number}&width={width}",
            "descriptionurl": f"http://{host}/wiki/File:{number}.jpg",
            "extmetadata": {"LicenseShortName": {"value": license_name}, "Artist": {"value": author}},
        }
        return {
            "pageid": number,
            "title": f"File:{name} {number}.jpg",
            "index": number + 1,
            "imageinfo": [info],
        }

    def thumbnail(self, request):
        if request.query["width"] not in WIDTHS:
            return Reply("Use a standard thumbnail size.", 429)
        name, number = map(int, request.query["file"].split("-"))
        return picture(list(self.files)[name], f"commons{number}")
