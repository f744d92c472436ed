"""A browser on a Ray node. Its pages' requests come back to the driver, and pass the `Gate` there."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from crawler.errors import TaskError
from crawler.fetching import browser
from crawler.fetching.browser.messages import Answer, PageRequest
from crawler.fetching.nodes import MissingExtraError

if TYPE_CHECKING:
    from crawler.extract.rendered import Rendering
    from crawler.fetching.browser.chromium import Chromium
    from crawler.fetching.browser.gate import Gate
    from crawler.store.documents import Fetched

# The event loop holds no task by itself, and a request may outlast its page.
_under_way: set[asyncio.Task[None]] = set()


class NodeBrowser:
    """The actor on one node."""

    def __init__(self) -> None:
        self._events: dict[str, asyncio.Queue[Any]] = {}
        self._answers: dict[str, asyncio.Future[Answer | TaskError]] = {}

    @cached_property
    def _chromium(self) -> "Chromium":
        from crawler.fetching.browser.chromium import Chromium

        return Chromium()

    async def open(self, page: "Fetched", is_own: Callable[[str], bool]) -> str:
        events = self._events[page_id := uuid4().hex] = asyncio.Queue()

        async def fetch(request: PageRequest) -> Answer:
            waiting = self._answers[request_id := uuid4().hex] = asyncio.get_running_loop().create_future()
            events.put_nowait((request_id, request))
            if isinstance(answer := await waiting, TaskError):
                raise answer
            return answer

        async def render() -> None:
            try:
                if not browser.is_available():
                    raise MissingExtraError
                events.put_nowait(await self._chromium.render(page, is_own, fetch))
            except Exception as error:
                events.put_nowait(error)

        _start(render())
        return page_id

    async def next_event(self, page_id: str) -> Any:
        """Each request with its id, and last the rendering or an error. Nothing after a restart."""
        if page_id not in self._events:
            return None
        if not isinstance(event := await self._events[page_id].get(), tuple):
            del self._events[page_id]
        return event

    async def answer(self, request_id: str, answer: Answer | TaskError) -> None:
        if (waiting := self._answers.pop(request_id, None)) and not waiting.done():
            waiting.set_result(answer)

    async def close(self) -> None:
        if browser.is_available():
            await self._chromium.close()


async def render_remotely(
    actor: Any, page: "Fetched", is_own: Callable[[str], bool], new_gate: Callable[[], "Gate"]
) -> "Rendering":
    """A page whose node dies is drawn again from its start, where Ray restarts the actor."""

    async def answer(gate: "Gate", request_id: str, request: PageRequest) -> None:
        try:
            actor.answer.remote(request_id, await gate.fetch(request))
        except TaskError as error:
            actor.answer.remote(request_id, error)

    while True:
        with closing(new_gate()) as gate:
            page_id = await actor.open.remote(page, is_own)
            while isinstance(event := await actor.next_event.remote(page_id), tuple):
                _start(answer(gate, *event))
        if isinstance(event, Exception):
            raise event
        if event is not None:
            return event


def _start(work: Any) -> None:
    _under_way.add(task := asyncio.create_task(work))
    task.add_done_callback(_under_way.discard)
