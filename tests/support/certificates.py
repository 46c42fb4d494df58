"""TLS for servers on loopback."""

from support.processes import run


def self_signed(folder):
    """Returns two files for 127.0.0.1: what a client trusts, and the same with its key."""
    key, certificate, both = (folder / f"{name}.pem" for name in ["key", "certificate", "server"])
    command = ["openssl", "req", "-x509", "-nodes", "-subj", "/CN=test", "-days", "2"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", key]
    run(*command, "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate)
    both.write_text(key.read_text() + certificate.read_text())
    return certificate, both
