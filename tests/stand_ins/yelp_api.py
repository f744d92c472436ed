"""Yelp's business search, with its documented limits, paging and errors."""

import math
import re

from tests.servers import Reply

KEY = "s3cret-K" * 16
PATH = "/v3/businesses/search"


def business(alias, latitude, longitude, menu_url=None, state="CA"):
    return {
        "id": f"id-{alias}",
        "alias": alias,
        "name": alias.title(),
        "coordinates": {"latitude": latitude, "longitude": longitude},
        "location": {"state": state, "display_address": ["1 Main St", f"Town, {state}"]},
        "attributes": {"menu_url": menu_url},
    }


def error(status, code, headers=None, **fields):
    return Reply({"error": {"code": code, **fields}}, status, headers or {})


class YelpApi:
    """A route for `PATH`. It calls the first `too_fast` requests too quick, and `widens` a sparse search."""

    def __init__(self, businesses, quota=5000, too_fast=0, widens=False, counter="RateLimit-Remaining"):
        self.businesses, self.quota, self.too_fast = businesses, quota, too_fast
        self.widens, self.counter = widens, counter

    def __call__(self, request):
        bearer = request.headers.get("Authorization", "")
        if not re.fullmatch(r"Bearer [\w-]{128}", bearer):
            return error(400, "VALIDATION_ERROR", field="Authorization", instance=bearer)
        if bearer != f"Bearer {KEY}":
            return error(401, "TOKEN_INVALID")
        if not self.quota:
            return error(429, "ACCESS_LIMIT_REACHED", self.headers())
        if self.too_fast:
            self.too_fast -= 1
            return error(429, "TOO_MANY_REQUESTS_PER_SECOND", self.headers())
        self.quota -= 1
        query = {"limit": 20, "offset": 0} | request.query
        limit, offset, radius = (int(query[name]) for name in ("limit", "offset", "radius"))
        if limit > 50 or offset + limit > 240 or radius > 40_000:
            return error(400, "VALIDATION_ERROR", self.headers())
        centre = float(query["latitude"]), float(query["longitude"])
        by_distance = sorted(self.businesses, key=lambda found: metres(centre, found))
        within = [found for found in by_distance if metres(centre, found) <= radius]
        within = by_distance if self.widens and len(within) < 50 else within
        body = {"businesses": within[offset : offset + limit], "total": len(within)}
        return Reply(body, headers=self.headers())

    def headers(self):
        reset = {"RateLimit-Remaining": 99, "RateLimit-ResetTime": "2030-01-02T00:00:00+00:00"}
        return reset | {self.counter: self.quota}


def metres(centre, found):
    north = found["coordinates"]["latitude"] - centre[0]
    east = (found["coordinates"]["longitude"] - centre[1]) * math.cos(math.radians(centre[0]))
    return 111_195 * math.hypot(north, east)
