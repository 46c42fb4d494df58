import itertools

import pytest

from support.warehouse import PROJECT, serve

NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def warehouse(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("warehouse")) as server:
        yield server


@pytest.fixture
def client(warehouse):
    return warehouse.client


@pytest.fixture
def dataset(client):
    name = f"{PROJECT}.d{next(NUMBERS)}"
    client.create_dataset(name)
    return name


@pytest.fixture
def table(dataset):
    """The name of a table that does not exist yet."""
    return f"{dataset}.t"
