import pytest

from benchmarks.postgres import INITDB, server


@pytest.fixture(scope="session")
def postgres():
    if not INITDB:
        pytest.skip("PostgreSQL is not installed")
    with server() as url:
        yield url
