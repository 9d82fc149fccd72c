"""Fixtures: scratch files, and scratch schemas on the PostgreSQL server that scripts/postgres.sh starts."""

import os
import uuid

import psycopg
import pytest


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture(scope="session")
def server():
    if not (url := os.environ.get("STILLSO_TEST_POSTGRES")):
        pytest.fail("this test needs PostgreSQL: run `scripts/postgres.sh pytest`", pytrace=False)
    return url


@pytest.fixture
def postgres(server):
    """The URL of an empty schema."""
    schema = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
    return f"{server}?options=-csearch_path%3D{schema}"


@pytest.fixture(params=["path", "postgres"])
def target(request):
    """Each kind of store that processes can share."""
    return str(request.getfixturevalue(request.param))
