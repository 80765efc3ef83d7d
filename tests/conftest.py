"""Loads the fixtures, and keeps the tests' clients on loopback."""

import os
from pathlib import Path

import pytest

for name in list(os.environ):
    if name.lower() in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

pytest.register_assert_rewrite("servers")

pytest_plugins = ["e2e.harness", "servers.lakes"] + [
    f"servers.{path.parent.name}.fixtures"
    for path in sorted(Path(__file__).parent.glob("servers/*/fixtures.py"))
]
