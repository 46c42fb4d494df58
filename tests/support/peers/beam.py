"""Apache Beam's Python SDK."""

from support.peers.cache import environment


def beam_python():
    """An interpreter that has Apache Beam's Python SDK."""
    return environment("beam", "beam.yml", "beam.txt") / "bin" / "python"


def beam_gcp_python():
    """The same with Google's clients, Dataflow's among them."""
    return environment("beam-gcp", "beam.yml", "beam-gcp.txt") / "bin" / "python"
