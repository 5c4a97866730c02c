"""The properties and job tags of a thread, and threads that inherit them."""

import functools
import threading
from collections.abc import Callable
from typing import Any

JOB_DESCRIPTION = "spark.job.description"
JOB_GROUP = "spark.jobGroup.id"


class ThreadState(threading.local):
    def __init__(self) -> None:
        self.properties: dict[str, str] = {}
        self.job_tags: set[str] = set()

    def request_tags(self) -> list[str]:
        """The tags by which the engine finds this thread's queries when they are cancelled."""
        groups = [group_tag(self.properties[JOB_GROUP])] if JOB_GROUP in self.properties else []
        return [*self.job_tags, *groups]

    def job_labels(self) -> dict[str, Any]:
        return {
            "group": self.properties.get(JOB_GROUP, ""),
            "description": self.properties.get(JOB_DESCRIPTION, ""),
            "tags": self.request_tags(),
            "properties": self.properties,
        }


current = ThreadState()


def group_tag(group: str) -> str:
    return f"firesteel-job-group-{group.encode().hex()}"  # A group's name may hold a comma, and a tag may not.


def _inheriting(function: Callable[..., Any], session: Any) -> Callable[..., Any]:
    properties, job_tags = dict(current.properties), set(current.job_tags)
    session_tags = set(session.getTags()) if session is not None else set()

    @functools.wraps(function)
    def run(*arguments: Any, **named: Any) -> Any:
        current.properties, current.job_tags = dict(properties), set(job_tags)
        for tag in session_tags:
            session.addTag(tag)
        return function(*arguments, **named)

    return run


def inheritable_thread_target(f: Any) -> Callable[..., Any]:
    """Decorates a function; or, given a session, makes a decorator that passes on the session's tags too."""
    return _inheriting(f, None) if callable(f) else functools.partial(_inheriting, session=f)


class InheritableThread(threading.Thread):
    def __init__(self, target: Callable[..., Any], *arguments: Any, session: Any = None, **named: Any) -> None:
        super().__init__(None, target, *arguments, **named)
        self._session = session

    def start(self) -> None:
        self.run = _inheriting(self.run, self._session)  # type: ignore[method-assign]
        super().start()
