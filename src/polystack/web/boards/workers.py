"""What a board needs in order to have an agent work for it. `server.threads` and `browser.threads` are the two kinds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Concatenate, ParamSpec, TypeVar

from polystack.agents.base import Agent
from polystack.agents.failures import describe_failure
from polystack.errors import AgentError, PolystackError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Worker(ABC):
    """Runs jobs on one agent, one at a time. The first job loads it. Every failure is an `AgentError`."""

    @abstractmethod
    async def run(
        self, job: Callable[Concatenate[Agent, Arguments], Result], *arguments: Arguments.args, **_: Arguments.kwargs
    ) -> Result: ...

    @abstractmethod
    def close(self) -> None:
        """Free the agent, even in the middle of a job, without waiting."""


WorkerMaker = Callable[[str, Callable[[], Agent]], Worker]  # from an agent's name, and what loads the agent


@contextmanager
def failing_as_agent(name: str) -> Iterator[None]:
    """Whatever goes wrong in the block becomes an `AgentError`."""
    try:
        yield
    except AgentError:
        raise
    except PolystackError as error:
        raise AgentError("crash", str(error)) from None
    except Exception as error:
        raise AgentError("crash", f"{name} {describe_failure(error)}") from None
