import json

import pytest


@pytest.fixture
def run_yaml(joist, tmp_path):
    """Runs a pipeline given as text, or as the transforms of a chain."""

    def run(*parts, status=0, flags=()):
        chain = {"pipeline": {"type": "chain", "transforms": parts}}
        text = parts[0] if isinstance(parts[0], str) else json.dumps(chain)
        (tmp_path / "p.yaml").write_text(text)
        return joist("run", "p.yaml", *flags, status=status)

    return run
