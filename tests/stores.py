"""The `db` fixture: the address of a fresh, empty store of each kind."""

import os

import pytest


def neo4j_driver(url):
    import neo4j

    login = os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"]
    return neo4j.GraphDatabase.driver(url, auth=login)


def neo4j_run(url, cypher):
    """Run Cypher on the test server, past sgraph."""
    with neo4j_driver(url) as driver:
        return [record.values() for record in driver.execute_query(cypher).records]


@pytest.fixture
def ladybug_db(tmp_path):
    return str(tmp_path / "db")


@pytest.fixture
def neo4j_db():
    return _emptied_neo4j()


@pytest.fixture(params=["ladybug", "neo4j"])
def db(request, tmp_path):
    return str(tmp_path / "db") if request.param == "ladybug" else _emptied_neo4j()


def _emptied_neo4j():
    url = os.environ.get("SGRAPH_TEST_NEO4J")
    if not url:
        pytest.skip("needs a throwaway Neo4j: run `scripts/neo4j.sh run pytest`")
    neo4j_run(url, "MATCH (n) DETACH DELETE n")
    return url
