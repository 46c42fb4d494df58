"""Google's Java and Go clients, which take minutes to install."""

import subprocess
from pathlib import Path

import pytest

from support.peers.cache import go_program
from support.peers.java import class_path, java_environment
from support.waiting import PATIENCE

pytestmark = pytest.mark.campaign
CLIENTS = Path(__file__).parent / "clients"


def ids_printed(warehouse, *command, **options):
    command = [*command, warehouse.rest_url, warehouse.grpc_address]
    return sorted(subprocess.check_output(command, text=True, timeout=PATIENCE, **options).split())


def test_java(warehouse):
    command = ["java", "-cp", class_path(CLIENTS / "pom.xml"), CLIENTS / "Orders.java"]
    assert ids_printed(warehouse, *command, env=java_environment()) == ["1", "2", "3"]


def test_go(warehouse):
    program = go_program(CLIENTS / "main.go", "cloud.google.com/go/bigquery@v1.87.0")
    assert ids_printed(warehouse, program) == ["1", "2", "3"]
