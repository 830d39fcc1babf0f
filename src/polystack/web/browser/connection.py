"""The one session of a page that has no server. It answers as `server.connection` and `server.app` do."""

import asyncio
import json
from collections.abc import Callable
from functools import partial
from typing import Any

from polystack.errors import PolystackError
from polystack.game.rules import rules_from_json
from polystack.web.boards.cores import Cores
from polystack.web.boards.roster import Roster
from polystack.web.browser.threads import AgentThread, BrowserWorker, Download, Exchange
from polystack.web.session import messages, transfers
from polystack.web.session.session import Session
from polystack.web.session.setups import Offer
from polystack.web.session.updates import updates


class Connection:
    """`first_rules` is JSON. `post` gives the page a message, and each of `exchanges` reaches one agents' worker."""

    def __init__(
        self, first_rules: str, post: Callable[[str], None], exchanges: list[Exchange], download: Download
    ) -> None:
        rules = rules_from_json(json.loads(first_rules))
        threads = list(map(AgentThread, exchanges))
        self._offer = Offer(rules, Roster([], rules, partial(BrowserWorker, threads, download)))
        self._cores = Cores(len(threads))
        self._post = post

    def receive(self, text: str) -> None:
        request = json.loads(text)
        if request["type"] == "hello":
            self._session = Session(self._offer, self._cores, request.get("setup", {}))
            self._showing = asyncio.create_task(self._show())
        else:
            self._session.handle(request)

    async def _show(self) -> None:
        self._post(messages.to_text(messages.hello(self._offer, self._session.token, resumed=False)))
        async for message in updates(self._session):
            self._post(messages.to_text(message))

    def transfer(self, name: str, upload: Any) -> bytes | str:
        """Take in a byte array, or with None give the file of this name. A problem comes back as JSON text."""
        try:
            if upload is None:
                return transfers.download_job(self._session, name)()
            transfers.check_upload_size(upload.byteLength)
            transfers.read_upload(name, upload.to_bytes())(self._session)
        except PolystackError as error:
            return messages.to_text(messages.problem(error))
        return b""
