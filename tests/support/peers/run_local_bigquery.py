"""Starts local-bigquery on DuckDB 1.5, with extensions from PyPI and none from the network."""

import importlib.metadata
import shutil
import sysconfig
from pathlib import Path

import duckdb

extensions = Path.home() / ".duckdb" / "extensions" / "v1.5.5"
extensions /= duckdb.sql("PRAGMA platform").fetchone()[0]
extensions.mkdir(parents=True)
for file in Path(sysconfig.get_path("purelib")).glob("duckdb_extension_*/**/*.duckdb_extension"):
    shutil.copy(file, extensions)

connect = duckdb.connect


def connect_offline(config=None):
    nowhere = str(Path.home())
    connection = connect(
        config={"custom_extension_repository": nowhere, "autoinstall_extension_repository": nowhere}
    )
    for name, value in (config or {}).items():  # this DuckDB takes TimeZone only once connected
        connection.execute(f"SET GLOBAL {name} = ?", [value])
    return connection


duckdb.connect = connect_offline
(command,) = importlib.metadata.entry_points(group="console_scripts", name="local-bigquery")
command.load()()
