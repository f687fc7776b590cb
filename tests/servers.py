"""Fixtures for real databases. A server starts once, when first needed, and each test gets an empty database.

`database` runs a test once for each driver. A test that asks for a server by name needs the mark `servers`.
"""

import pytest
from database_servers import MariaDB, Postgres, sqlite_database

DRIVERS = ["sqlite", "postgres", "odbc-sqlite", "odbc-postgres", "odbc-mariadb"]


@pytest.fixture(scope="session")
def postgres_server():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb_server():
    with MariaDB() as server:
        yield server


@pytest.fixture
def new_database(request, tmp_path_factory):
    """Makes a database for one of the DRIVERS. Its `server` runs, even if an earlier test stopped it."""

    servers = set()

    def make(driver):
        odbc, _, name = driver.rpartition("-")
        if name == "sqlite":
            return sqlite_database(tmp_path_factory.mktemp("sqlite") / "d.db", bool(odbc))
        server = request.getfixturevalue(f"{name}_server")
        if not server.process:
            server.start()
        made = server.database(bool(odbc)) if name == "postgres" else server.database()
        made.server = server
        servers.add(server)
        return made

    yield make
    for server in servers:
        server.drop_databases()


@pytest.fixture(params=[DRIVERS[0], *(pytest.param(name, marks=pytest.mark.servers) for name in DRIVERS[1:])])
def database(request, new_database):
    return new_database(request.param)


@pytest.fixture
def sqlite(new_database):
    return new_database("sqlite")


@pytest.fixture
def postgres(new_database):
    return new_database("postgres")


@pytest.fixture
def mariadb(new_database):
    return new_database("odbc-mariadb")
