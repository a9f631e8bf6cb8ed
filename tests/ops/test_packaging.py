"""What `pip install` gives to someone who has no checkout."""

import ast
import json
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import CHECKOUT

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
NOT_SHIPPED = {"bench", "ops", "tests"}
PACKAGES = {file.parent.name for file in CHECKOUT.glob("*/__init__.py")} - NOT_SHIPPED
SOURCE_FILES = {
    file.relative_to(CHECKOUT)
    for package in PACKAGES
    for file in (CHECKOUT / package).rglob("*")
    if file.is_file() and "__pycache__" not in file.parts and not file.name.startswith(".")
}
LOADED_BY_OTHER_LIBRARIES = {"defusedxml", "psycopg2-binary", "tzdata"}  # by openpyxl, SQLAlchemy, zoneinfo
READ_AS_DATA = {"textblob", "wordllama"}
INSTALLED_BY_THE_USER = {"pke", "spacy"}
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def imported_modules():
    for file in SOURCE_FILES:
        if file.suffix == ".py":
            for node in ast.walk(ast.parse((CHECKOUT / file).read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    yield node.module.partition(".")[0]


def test_dependencies_are_what_the_source_imports():
    declared = {canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"]}
    modules = set(imported_modules()) - sys.stdlib_module_names - INSTALLED_BY_THE_USER - {"tagtide"}
    installed = packages_distributions()
    providers = {module: set(map(canonicalize_name, installed.get(module, []))) for module in modules}
    assert {module for module in modules if not providers[module] & declared} == set()
    assert declared - LOADED_BY_OTHER_LIBRARIES - READ_AS_DATA - set().union(*providers.values()) == set()


def test_constraints_pin_every_dependency_within_its_range():
    pins = [Requirement(line) for line in (CHECKOUT / "constraints.txt").read_text().splitlines()]
    for line in sum(PROJECT["optional-dependencies"].values(), PROJECT["dependencies"]):
        wanted = Requirement(line)
        pinned = [str(pin.specifier) for pin in pins if pin.name == canonicalize_name(wanted.name)]
        assert pinned, f"{line} is not pinned: run `make constraints`."
        assert all(pin.removeprefix("==") in wanted.specifier for pin in pinned), line


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit would hold it, so a file that git ignores is missed here too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ["pyproject.toml", "README.md", ".gitignore"]:
        shutil.copy(CHECKOUT / name, folder)
    for package in PACKAGES:
        shutil.copytree(CHECKOUT / package, folder / package)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message", "Everything")
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", folder, repository)
    return next(folder.glob("*.whl"))


def test_wheel_holds_every_source_and_data_file_under_one_name(wheel):
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == {f"tagtide/{file.as_posix()}" for file in SOURCE_FILES}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_example_runs_when_installed_outside_the_checkout(origin, wheel, repository, tmp_path, monkeypatch):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    python, tagtide = environment / "bin/python", environment / "bin/tagtide"
    # Borrows the libraries. Python reads no .pth file in a borrowed folder, so the checkout stays invisible.
    site_packages = next(environment.glob("lib/*/site-packages"))
    (site_packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    target = wheel if origin == "wheel" else f"git+{repository.as_uri()}"
    run(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", target)
    assert str(site_packages) in run(python, "-c", "import tagtide.cli; print(tagtide.cli.__file__)")

    monkeypatch.setenv("TAGTIDE_HOME", str(tmp_path / "home"))
    run(tagtide, "trends", "import", CHECKOUT / "examples/made-up-trends.csv", "--category", "Howto & Style")
    run(tagtide, "backfill", CHECKOUT / "examples/made-up-bakery.jsonl")
    videos = {video["id"]: video for video in map(json.loads, run(tagtide, "export").splitlines())}
    assert len(videos) == 24
    pretzels = videos["example-22"]
    assert any("pretzel" in suggestion["tag"].lower() for suggestion in pretzels["suggestions"][:5])
    assert "soft pretzel recipe" in [trend["query"] for trend in pretzels["trends"]]
