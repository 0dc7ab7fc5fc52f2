"""Advice is spelled for the interface in use, and works when it is pasted."""

import pickle
import re
import shlex
from argparse import Namespace
from pathlib import Path

import pytest

import triadic as td
from triadic._advice import Refusal, spelled_by
from triadic.cli import main
from triadic.cli.flags import as_flags
from triadic.io import read

AMBIGUOUS = {
    "members,date\na;b,01/02/2024\n": "dayfirst=True or dayfirst=False",
    "members\nAnn;bo\nann;cy\n": "ignore_case=True or ignore_case=False",
    "members,start  date,end date\na;b,1,2\n": "time='start  date' or time='end date'",
    "event,node,time\n1,a,1\n1,b,2\n": "several_times='last' or several_times='first' or time=False",
    "members,year\na;b,\nb;c,2020\n": "undated='skip' or time=False",
    "event,node\n1,a\n,b\n2,a\n2,c\n": "unkeyed='above' or unkeyed='skip'",
    "event,node\n1,a\n1,b\n2,a\n2,c\n2,Doe, Jo\n": "long_rows='skip' or long_rows='trim' or long_rows='join'",
    "members,date\na;b,23-12-20\nb;c,24-01-15\n": "date_format='%y-%m-%d' or dayfirst=True",
    'authors\n"Doe, Jane"\n"Ek, Bo, Li, Cy"\n': "member_sep='surname first' or member_sep=','",
    "1 0 1 0\n0 1 1 0\n1 1 0 1\n": "format='onehot' or format='incidence'",
    'Titel,"Wer, alles",Seiten\nA,a;b,1\nB,b;c,2\nC,c;a,3\n': "members='Wer, alles' or format='edges'",
    "source,target,weight\na,b,heavy\n": "weight=False",
    "0 1 9\n1 0 10\n0 1 0\n": "missing=[9, 10] or missing=0",
}


@pytest.mark.parametrize(("content", "keywords"), AMBIGUOUS.items())
def test_pasted_flags_and_keywords_read_the_file_alike(file, capsys, content, keywords):
    path = file(content)
    with pytest.raises(Refusal, match=f"{re.escape(keywords)}$") as caught:
        read(path)
    assert main(["info", str(path)]) == 1
    message = capsys.readouterr().err
    assert (message.count(path.name), "=" in message) == (1, False)
    typed = message[message.index(" --") :].split(" or ")
    for flags, choice in zip(typed, caught.value.choices, strict=True):
        saved = path.with_name("saved.csv")
        assert main(["info", str(path), *shlex.split(flags), "-o", str(saved)]) == 0
        td.write(read(path, **choice), path.with_name("expected.csv"))
        assert saved.read_text() == path.with_name("expected.csv").read_text()


def test_the_command_offers_only_the_options_that_it_has():
    refusal = Refusal("use", {"solver": "pairwise"}, {"n_clusters": 2, "missing": -1}, filename="a.csv")
    refusal = pickle.loads(pickle.dumps(refusal))
    with spelled_by(lambda choice: as_flags(choice, Namespace(clusters="auto"))):
        assert str(refusal) == "a.csv: use --clusters 2 --missing=-1"
    assert str(refusal) == "a.csv: use solver='pairwise' or n_clusters=2, missing=-1"


def test_commands_say_what_they_read_and_what_they_left_out(file, capsys):
    path = file("My list\nmembers,year\na;b;c,2020\n,2021\na;d,2022\nb;d,2022\n")
    assert main(["predict", str(path), "--method", "jaccard"]) == 0
    summary, *omissions = re.findall("triadic: (.*)", capsys.readouterr().err)
    assert summary == "read as one event a row; columns: members = members; time = year"
    assert omissions == ["skipped 1 title row", "skipped 1 row without members"]
    assert set(omissions) < set(td.read_events(path).notes)
    assert main(["predict", str(path), "--method", "jaccard", "--no-time"]) == 0
    assert "the order of the events stands in" in capsys.readouterr().err.splitlines()[0]


def test_only_the_command_spells_flags():
    package = Path(td.__file__).parent
    library = [path for path in package.rglob("*.py") if not path.is_relative_to(package / "cli")]
    library.remove(package / "io" / "git.py")  # Those flags are git's.
    assert [path.name for path in library if re.search(r"\W--[a-z]", path.read_text("utf-8"))] == []
