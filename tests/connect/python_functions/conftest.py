"""These tests share one session, and so its workers, which take a moment to start.

Define each Python function inside its test: one at the top of a module is pickled by name, which workers cannot import.
"""

import pytest


@pytest.fixture(scope="session")
def shared_session(server):
    session = server.connect()
    session.conf.set("spark.firesteel.threads", "2")
    session.conf.set("spark.firesteel.test.validatePlans", "true")
    session.conf.set("spark.firesteel.test.roundTripPlans", "true")
    yield session
    session.stop()


@pytest.fixture
def spark(shared_session):
    """Settings go back to what they were."""
    before = shared_session.conf.getAll
    shared_session._set_default_and_active_session(shared_session)
    yield shared_session
    for key, value in shared_session.conf.getAll.items():
        if key not in before:
            shared_session.conf.unset(key)
        elif value != before[key]:
            shared_session.conf.set(key, before[key])


@pytest.fixture
def rows():
    """A DataFrame's rows, as tuples."""
    return lambda frame: [tuple(row) for row in frame.collect()]
