"""pyproject.toml declares what the source imports, at versions that the stubs accept."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.support.tools import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
REQUIRED = {canonicalize_name(one.name): one for one in map(Requirement, PROJECT["dependencies"])}


@pytest.mark.parametrize(
    ("package", "demand"),
    [
        ("grpcio", r"GRPC_GENERATED_VERSION = '(.+)'"),
        ("protobuf", r"# Protobuf Python Version: (.+)"),
    ],
)
def test_the_oldest_allowed_version_loads_the_stubs(package, demand):
    stubs = "".join(path.read_text() for path in (ROOT / "shared/newsloom/v1").glob("*.py"))
    (floor,) = [one.version for one in REQUIRED[package].specifier if one.operator == ">="]
    assert Version(floor) >= max(map(Version, re.findall(demand, stubs)))


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    sources = [*ROOT.glob("shared/**/*.py"), *ROOT.glob("services/**/*.py")]
    imported = {name for path in sources for name in imported_packages(path)}
    foreign = imported - sys.stdlib_module_names - {"newsloom", "newsloom_services"}
    providers = packages_distributions()
    extras = PROJECT["optional-dependencies"]
    optional = {Requirement(one).name for one in extras["pandas"] + extras["parquet"]}
    allowed = REQUIRED.keys() | optional
    declared = {name for name in foreign if allowed & set(map(canonicalize_name, providers[name]))}
    assert declared == foreign
