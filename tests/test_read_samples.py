"""Real files in every format."""

import gzip
import shutil

import pytest

import triadic as td


@pytest.mark.parametrize(
    ("name", "options", "found"),
    [
        ("committees-long.csv", {}, (3, 4, 1, 1)),
        ("committees-long.csv", {"event": ["Committee", "session"], "node": "member"}, (3, 4, 1, 1)),
        ("authors-export.csv", {}, (3, 4, 1, 1)),
        ("mail.csv", {}, (3, 5, 2, 1)),
        ("hyperedges-contact-primary-school-classes.txt", {}, (12_704, 242, 5139, 98_621)),
        ("workplace.dat", {}, (9645, 92, 48, 1704)),
        ("xgi-toy.json", {}, (10, 10, 120, 0)),
        ("out.moreno_crime_crime", {}, (551, 829, 4295, 17)),
        ("hif/lesmis.hif.json", {}, (402, 80)),
        ("hif/e-coli.json", {}, (141, 72)),
    ],
)
def test_events(data, name, options, found):
    events = td.read_events(data / "files" / name, **options)
    counts = td.count_triangles(events)
    assert (len(events), len(events.nodes), counts.closed, counts.open)[: len(found)] == found


@pytest.mark.parametrize(
    ("name", "options", "found"),
    [
        ("CA-GrQc.txt", {}, (5242, 14_484, 48_260)),
        ("chesapeake.mtx", {}, (39, 170, 194)),
        ("Ragusa16.mtx", {}, (24, 71, 45)),
        ("GD01_b.mtx", {}, (18, 35, 0)),
        ("lesmis.graphml", {}, (77, 254, 467)),
        ("karate.gml", {}, (34, 78, 45)),
        ("s50_d1.net", {}, (50, 117)),
        ("foodweb-baydry.konect", {}, (128, 2137)),
        ("../graphs/lazega/ELwork.dat", {}, (71, 378, 493)),
    ],
)
def test_graphs(data, name, options, found):
    graph = td.read_graph(data / "files" / name, **options)
    assert (len(graph), graph.n_edges, td.count_triangles(graph).total)[: len(found)] == found


def test_what_is_ambiguous_names_its_option(data):
    files = data / "files"
    with pytest.raises(ValueError, match="missing=9"):
        td.read_graph(files / "klas12b-net-2.dat")
    assert td.count_triangles(td.read_graph(files / "klas12b-net-2.dat", missing=9)).total == 115
    with pytest.raises(ValueError, match="format='edges' or format='contacts'"):
        td.read_graph(files / "workplace.dat")


def test_names_with_commas_are_kept_whole(data):
    events = td.read_events(data / "files" / "authors-export.csv", members="Authors")
    assert events.nodes.tolist() == ["Alba, R.T.", "Brandt, K.", "Dube, S.", "Çelik, M."]


def test_hif_compliance(data):
    good, bad = (
        sorted((data / "files" / "hif" / name).iterdir()) for name in ("HIF-compliant", "HIF-non-compliant")
    )
    assert (len([td.read_events(path) for path in good]), len(bad)) == (15, 16)
    for path in bad:
        with pytest.raises(ValueError, match="not valid HIF"):
            td.read_events(path)


def test_three_files_by_folder_or_prefix_plain_or_packed(data, enron, tmp_path):
    for path in (data / "events" / "email-Enron").iterdir():
        with gzip.open(path) as source, (tmp_path / path.stem).open("wb") as target:
            shutil.copyfileobj(source, target)
    for path in (tmp_path, tmp_path / "email-Enron", tmp_path / "email-Enron-nverts.txt"):
        assert td.read_events(path).to_frame().equals(enron.to_frame())
    assert "boot" in td.read_events(data / "events" / "tags-ask-ubuntu").nodes
    (tmp_path / "email-Enron-times.txt").write_text("1\n2\n")
    with pytest.raises(ValueError, match=r"10,883 events.* 2 times"):
        td.read_events(tmp_path)
