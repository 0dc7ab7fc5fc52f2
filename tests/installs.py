"""Installs Triadic into clean environments outside the checkout, and uses it there.

Usage: python -m tests.installs [wheel] [sdist] [git] [lowest]

Each runs the commands on the base install, which must name the extras that it lacks. "wheel" then runs
the tests on the newest dependencies, and "lowest" on the lowest declared ones.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1].resolve()
DATA = Path(os.environ.get("TRIADIC_DATA", ROOT.parent / "shared" / "data"))
CASES = ROOT / "tests" / "data" / "cases"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def source(kind, folder):
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    command = ["sdist"] if kind == "sdist" else ["build", "--release", "--locked", "--quiet"]
    subprocess.run(
        [sys.executable, "-m", "maturin", *command, "--out", folder / "dist"], cwd=ROOT, check=True
    )
    return next((folder / "dist").iterdir())


def check(kind, folder):
    venv.create(folder / "env", with_pip=True)
    python = folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"

    def run(*arguments, check=True):
        return subprocess.run(
            [python, "-m", *map(str, arguments)],
            cwd=folder,
            check=check,
            text=True,
            stdout=subprocess.PIPE,
            stderr=None if check else subprocess.STDOUT,
        ).stdout

    def install(requirements):
        run(
            "pip",
            "install",
            "--quiet",
            *(own.replace(">=", "==") if kind == "lowest" else own for own in requirements),
        )

    install([str(source(kind, folder)), *PROJECT["project"]["dependencies"]])
    assert "teams" in run("triadic", "demo")
    (events := folder / "groups.txt").write_text("a b c\na d\nb d\nd e\n")
    events = DATA / "events" / "email-Enron" if DATA.is_dir() else events
    assert "score" in run("triadic", "predict", events)
    assert "community" in run("triadic", "cluster", events, "-k", 2)
    run("triadic", "report", events, "-o", "page.html")
    for name in ("references.bib", "references.ris", "network.gexf", "error-cell.xlsx"):
        assert 'pip install ".[formats]"' in run("triadic", "info", CASES / name, check=False)
    plot = "triadic", "track", folder / "groups.txt", "--period", 2, "--plot", "flows.png"
    assert 'pip install ".[plot]"' in run(*plot, check=False)
    if kind in {"wheel", "lowest"}:
        extras = PROJECT["project"]["optional-dependencies"]
        install(
            [
                *(own for name in extras if name != "all" for own in extras[name]),
                *PROJECT["project"]["dependencies"],
                "hypothesis",
                "polars",
                "pytest",
                "xgi",
            ]
        )
        # Old releases warn about their own newer dependencies.
        quiet = ["-W", "ignore::DeprecationWarning"] if kind == "lowest" else []
        subprocess.run([python, "-m", "pytest", "--quiet", *quiet, ROOT / "tests"], cwd=folder, check=True)
    print(f"{kind}: installs and works")


if __name__ == "__main__":
    for kind in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            check(kind, Path(folder))
