"""The messages that keep a browser's picture of its session up to date."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator

from polystack.web.session import messages, review_messages
from polystack.web.session.keeping.saver import Saver
from polystack.web.session.match import LiveMatch
from polystack.web.session.messages import Message
from polystack.web.session.session import Session

_HEARTBEAT_SECONDS = 5.0
_CHART_SECONDS = 0.2
_FLAT_OUT_CHART_SECONDS = 1.0  # leaves the browser free for keys


async def updates(session: Session) -> AsyncIterator[Message]:
    """Each round tells the newest state, so a slow reader skips frames and nothing piles up."""
    saver = Saver()
    while True:
        match = session.match
        yield messages.match_view(match)
        charted = reviewed = None
        chart_due = 0.0
        while session.match is match:
            session.changed.clear()
            versions = [seat.version for seat in match.seats]
            stamp = (match.number, versions, match.clock.speed, match.started, match.result)
            is_urgent = match.clock.paused and isinstance(match, LiveMatch)
            news = saver.news(stamp, session.state, session.earlier, is_urgent)  # first, so what is on show is stored
            news.append(messages.frame(match) | review_messages.prices(match))
            if versions != charted and time.monotonic() >= chart_due:
                news.append(messages.chart(match))
                charted = versions
                chart_due = time.monotonic() + (_FLAT_OUT_CHART_SECONDS if match.clock.flat_out else _CHART_SECONDS)
            if (stage := review_messages.stage_of(match)) != reviewed:
                news.append(review_messages.reviews(match))
                reviewed = stage
            news += session.outbox
            session.outbox.clear()
            for message in news:
                yield message
            is_behind = saver.is_behind or versions != charted
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_CHART_SECONDS if is_behind else _HEARTBEAT_SECONDS):
                    await session.changed.wait()
