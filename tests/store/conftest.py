from contextlib import closing

import pytest
from stores import db, ladybug_db, neo4j_db  # noqa: F401

from sgraph.store import open_store


@pytest.fixture
def store(db):  # noqa: F811
    with closing(open_store(db)) as opened:
        yield opened
