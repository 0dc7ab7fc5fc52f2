import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import triadic as td

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=5000)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("TRIADIC_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real data is absent; set TRIADIC_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def expected(data):
    return json.loads((data / "events" / "expected.json").read_text())


@pytest.fixture(scope="session")
def enron(data):
    return td.read_events(data / "events" / "email-Enron")


@pytest.fixture(scope="session")
def events():
    return td.simulate.group_events(60, 1500, 3, rng=0)


@pytest.fixture(params=range(6))
def groups(request):
    """A few dozen random groups of eight to twelve nodes, with repeats and singletons."""
    rng = np.random.default_rng(request.param)
    n = rng.integers(8, 13)
    return [set(rng.integers(n, size=rng.choice([1, 2, 2, 2, 3, 4])).tolist()) for _ in range(40)]


@pytest.fixture
def file(tmp_path):
    def save(content, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return tmp_path / name

    return save


class Repository:
    """A git repository that a test fills, a commit a day."""

    def __init__(self, path):
        self.path, self.days = path, 0
        path.mkdir()
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments, author="ann"):
        date = f"{1_700_006_400 + 86_400 * self.days} +0000"
        who = {"NAME": author, "EMAIL": f"{author}@example.org", "DATE": date}
        env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
        env |= {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        subprocess.run(["git", "-C", str(self.path), *arguments], check=True, capture_output=True, env=env)

    def commit(self, *names, author="ann"):
        self.days += 1
        for name in names:
            (self.path / name).parent.mkdir(exist_ok=True)
            with (self.path / name).open("a", encoding="utf-8") as file:
                file.write(f"{name} on day {self.days}\n")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "change", author=author)


@pytest.fixture
def repository(tmp_path):
    if shutil.which("git") is None:
        pytest.skip("git is not installed")
    return Repository(tmp_path / "my project")


@pytest.fixture
def project(repository):
    """A history in which src/lib.rs changes with its test, and once changed with a file that is gone."""
    for _ in range(3):
        repository.commit("src/lib.rs", "src/old.rs")
    repository.git("rm", "src/old.rs")
    for _ in range(5):
        repository.commit("README.md", "CHANGELOG.md")
        repository.commit("src/lib.rs", "tests/lib.rs")
    return repository
