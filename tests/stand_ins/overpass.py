"""Overpass, as far as restaurant queries go. Serve it with `serve(Overpass(places).routes)`."""

import re
import threading

from tests.servers import Reply

QUERY = re.compile(
    r'\[out:json\]\[timeout:\d+\];(?:area\["ISO3166-2"="US-(?P<state>[A-Z]{2})"\]->\.state;)?'
    r'nwr\["amenity"~"(?P<amenity>[^"]+)"\]\((?P<box>[-\d.,]+)\)(?P<inside>\(area\.state\))?;'
    r"out center (?P<count>\d+);"
)
TIMED_OUT = 'runtime error: Query timed out in "query" at line 1 after 121 seconds.'


def place(number, latitude, longitude, kind="node", state=None, **tags):
    """An element. `state` is the area that it lies in, and `a__b=` is the tag `a:b`."""
    point = {"lat": latitude, "lon": longitude}
    tags = {"amenity": "restaurant", "name": f"Restaurant {number}"} | {
        key.replace("__", ":"): value for key, value in tags.items()
    }
    where = point if kind == "node" else {"center": point}
    return {"type": kind, "id": number, **where, "tags": tags, "state": state}


class Overpass:
    """A query that matches more than `times_out_above` places times out. Two at once get 429."""

    def __init__(self, places, times_out_above=float("inf")):
        self.places, self.times_out_above = places, times_out_above
        self.slot = threading.Lock()
        self.routes = {"/api/interpreter": self.answer, "/robots.txt": b"User-agent: *\nDisallow: /api/\n"}

    def answer(self, request):
        if not self.slot.acquire(blocking=False):
            return Reply("<p>Error: runtime error: rate_limited</p>", 429)
        try:
            query = QUERY.fullmatch(request.query.get("data", ""))
            return self.run(query) if query else Reply("<p>Error: line 1: parse error</p>", 400)
        finally:
            self.slot.release()

    def run(self, query):
        south, west, north, east = map(float, query["box"].split(","))
        found = [
            {key: value for key, value in element.items() if key != "state"}
            for element in self.places
            if south <= element.get("center", element)["lat"] <= north
            and west <= element.get("center", element)["lon"] <= east
            and re.search(query["amenity"], element["tags"]["amenity"])
            and (not query["inside"] or element["state"] == query["state"])
        ]
        if len(found) > self.times_out_above:
            return {"version": 0.6, "elements": [], "remark": TIMED_OUT}
        return {"version": 0.6, "elements": found[: int(query["count"])]}
