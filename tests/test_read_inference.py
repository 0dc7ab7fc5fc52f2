"""Each rule of inference, on tables shaped like those that people have."""

import json
from dataclasses import FrozenInstanceError

import pytest

import triadic as td
from triadic._advice import Refusal
from triadic.io import describe, read
from triadic.io.infer.exports import known_exports

ABC = [("a", "b"), ("a", "b", "c")]
VALE = [("Orr, B.", "Vale, A."), ("Lun, C.", "Orr, B.", "Vale, A.")]

#: Each holds two events, of two and three members, and lists the later one first if it has times.
EXPORTS = {
    "Scopus": [
        'Authors,Author(s) ID,Title,Year,Conference date,Source\n"A, B, C",1;2;3;,T,2016,3 May 2010,Scopus\n'
        '[No author name available],[No author id available],U,2015,,Scopus\n"A, B",1;2;,V,2015,,Scopus\n',
        'Authors,Year,EID\n"Vale, A., Orr, B., Jr., van Lun, C.-D.",2016,1\n'
        '"VALE, A., Orr, B., Jr.",2015,2\n',
    ],
    "Web of Science": [
        "PT\tAU\tAF\tPD\tPY\nJ\tVale, A; Orr, B; Lun, C\tx\tMAR 3\t2016\t\nJ\tVALE, A; Orr, B\ty\t\t2015\t\n",
        'Authors,Article Title,Source Title,Publication Date,Publication Year\n"A, a; B, b; '
        'C, c",T,J,MAR,2016\n'
        '"A, a; B, b",U,J,,2015\n',
    ],
    "Dimensions": [
        '"About the data: Exported on Feb 02, 2024. Criteria: moss."\nRank,Publication ID,PubYear,'
        'Publication date (online),Authors\n1,p1,2016,,"A, a; B, b; C, c"\n'
        '2,p2,2015,2019-01-02,"A, a; B, b"\n'
    ],
    "OpenAlex": [
        "id,publication_year,authorships.author.id,authorships.author.display_name\n"
        "W1,2016,A1|A2|None|A3,a|b|x|c\nW2,2015,A1|A2,a|b\n",
        "id,publication_date,authorships.author.display_name\nW1,2016-01-01,a|b|c\nW2,2015-01-01,a|b\n",
        json.dumps(
            {
                "meta": {},
                "results": [
                    {
                        "publication_year": year,
                        "authorships": [{"author": {"display_name": own}} for own in names],
                    }
                    for year, names in ((2016, "abc"), (2015, "ab"))
                ],
            }
        ),
    ],
    "PubMed": [
        'PMID,Authors,First Author,Publication Year,Create Date\n1,"Vale A, Orr B; Moss Group.",Vale A,2016,'
        '2014/01/01\n2,"Orr B, Vale A.",Orr B,2015,2014/02/01\n'
    ],
    "Lens": [
        "Lens ID,Date Published,Publication Year,Author/s,Keywords\n1,,2016,A a; B b; C c,x\n"
        "2,,2015,A a; B b,y\n",
        "#,Lens ID,Publication Date,Application Date,Inventors\n1,x,2017-01-01,2016-01-01,A;;B;;C\n"
        "2,y,2018-01-01,2015-01-01,A;;B\n",
    ],
    "IEEE Xplore": [
        '"Document Title",Authors,"Publication Title",Date Added To Xplore,"Publication Year"\n'
        'T,"A. a; B. b; C. c",J,"1 Feb 2016","2016"\nU,"A. a; B. b",J,"1 Feb 2017","2015"\n'
    ],
    "Zotero": [
        'Key,Item Type,Publication Year,Author,Date,Date Added\nK,book,2016,"A, a; B, b; '
        'C, c",2016,2020-01-01\n'
        'L,book,2015,"A, a; B, b",2015-03,2020-01-02\n'
    ],
    "Outlook": [
        'Body,From: (Name),From: (Address),To: (Name),To: (Address),CC: (Address)\n"x\n\n'
        '# y, z",A,a@x,B,b@x,\n'
        "ok,B,B@x,A,a@x,c@x\n",
        "Start Date,Start Time,End Date,Meeting Organizer,Required Attendees\n"
        '1/15/2024,1:00:00 PM,1/15/2024,"A, a",'
        '"B, b;C, c"\n1/15/2024,10:00:00 AM,1/15/2024,"B, b","A, a"\n',
    ],
}


@pytest.mark.parametrize(("export", "text"), [(name, text) for name in EXPORTS for text in EXPORTS[name]])
def test_known_exports_need_no_option(file, export, text):
    events = td.read_events(file(text))
    assert (describe(file(text)).export, events.sizes.tolist(), len(events.nodes)) == (export, [2, 3], 3)


def test_gephi_states_each_edges_direction(file):
    path = file("Source,Target,Type,Id,Label,Weight\n1,2,Directed,0,,1\n2,3,Undirected,1,,2\n")
    assert td.read_graph(path).to_frame().to_numpy().tolist() == [[1, 2, 1], [2, 3, 2], [3, 2, 2]]
    assert td.read_graph(path, directed=False).n_edges == 2
    assert {export["name"] for export in known_exports()} == {*EXPORTS, describe(path).export}


def test_options_override_an_export(file):
    path = file('PMID,Authors,First Author,Publication Year,Terms\n1,"A, B.",A,2016,"x, y|z"\n')
    assert list(td.read_events(path, members="terms")) == [("x, y", "z")]


@pytest.mark.parametrize(
    "text",
    [
        # Long tables.
        "InvoiceNo,StockCode,Quantity,CustomerID,Country\n1,a,6,7,UK\n1,b,1,7,UK\n2,a,1,8,UK\n2,b,1,8,UK\n2,c,1,8,UK\n",
        "commit,author,file\n1,Ann,a\n1,Ann,b\n2,Bo,a\n2,Bo,b\n2,Bo,c\n",
        "paper,author,keywords\n1,a,x;y\n1,b,x;y\n2,a,y;z\n2,b,y;z\n2,c,y;z\n",
        "Season,Scene,Speaker,Line\n1,1,a,Hi\n1,1,b,Oh\n2,1,a,Yo\n2,1,b,No\n2,1,c,So\n",
        ",club,lead_author\n0,x,a\n1,x,b\n2,y,a\n3,y,b\n4,y,c\n",
        "Meeting,Date,Attendee\nm2,2021-01-02,a\nm2,,b\nm2,,c\nm1,2021-01-01,a\nm1,,b\n",
        "ref,items\nx,a\nx,b\ny,a\ny,b\ny,c\n",
        # Lists in a cell.
        'authors,cite\na;b,"\n@book{x,\n year=1}"\na;b;c,\n',
        "Authors,Year,Journal,Kind,Link\na;b,2015,K,Book,x\na;b;c,2016,J,Article,u\n",
        "Author,Author IDs\nx|y,a|b\nx|y|z,a|b|c\n",
        "hash,author,files\n1,Ann,a;b\n2,Bo,a;b;c\n",
        "team,members\nx,a;b\nx,a;b;c\n",
        "TID,Items\nT1,a,b\nT2,a,b,c\n",
        '"a,b"\n"c,b,a"\n',
        'id,members\n1, "a, b"\n2, "a, b, c"\n',
        'user,ingredients\nann,"{a,b}"\nbo,"{a,b,c}"\n',
        'id,cast\n1,"[{""name"": ""a""}, {""name"": ""\\u0062""}]"\n'
        '2,"[{""name"": ""a""}, {""name"": ""b""}, {""name"": ""c""}]"\n',
        'id,members\n1,"c(""a"", ""b"")"\n2,"c(""a"", ""b"", ""c"")"\n',
        "from,to\nfrozenset({'a'}),frozenset({'b'})\nfrozenset({'a'}),\"frozenset({'b', 'c'})\"\n",
        'authors\n"a, b, et al."\n"a, b, c, ..."\n',
        # Members across columns.
        "Title,Director,Star1,Star2,Star3\nT,x,a,b,\nU,y,b,c,a\n",
        '"","V1","V2","V3","V4"\n"1","a","b",NA,NA\n"2","b","c","a",NA\n',
        '"V1" "V2" "V3"\n"1" "a" "b" "a"\n"2" "b" "c" "a"\n',
        "member 1,member 2,member 3\na,b,#N/A\na,b,c\n",
        # Lines.
        "T1,a,b\nT2,a,b,c\n",
        "1/14/2000,a,b,c\n1/13/2000,b,a\n",
        "Baskets\n\na,b\na,b,c\n",
        # Ticks.
        "Order,Date,a,b,c\n1,2021-01-02,yes,yes,yes\n2,2021-01-01,yes,yes,no\n",
        "a,b,c,Remarks\n1,1,0,late\n1,1,1,\n",
        ",E1,E2\na,x,x\nb,x,x\nc,,x\n",
        "Name,6/27/1936,3/22/1936\na,x,x\nb,x,x\nc,x,\n",
    ],
)
def test_tables_that_have_one_reading(file, text):
    assert list(td.read_events(file(text))) == ABC


@pytest.mark.parametrize(
    ("cells", "groups"),
    [
        (["Vale, A., & Orr, B.", "Vale, A., Orr, B., and Lun, C."], VALE),
        (["Orr, B. & Vale, A.", "Vale, A., Orr, B., & Lun, C."], VALE),
        (["Vale, A. and Orr, B.", "Vale, A. and Orr, B. and Lun, C."], VALE),
        (
            ["Ann Vale and Bo Orr", "Ann Vale, Bo Orr, and Cy Lun"],
            [("Ann Vale", "Bo Orr"), ("Ann Vale", "Bo Orr", "Cy Lun")],
        ),
        (["Bo Orr, Jr., Ann Vale", "Ann Vale"], [("Ann Vale", "Bo Orr Jr."), ("Ann Vale",)]),
        (["A &amp; B, C", "C, D"], [("A &amp; B", "C"), ("C", "D")]),
        (["Vale, Ann <a@x.org>, b@x.org", "b@x.org <b@x.org>"], [("a@x.org", "b@x.org"), ("b@x.org",)]),
        (["['O\\'Orr', 'b']", "['b']"], [("O'Orr", "b"), ("b",)]),
    ],
)
def test_what_separates_members(file, cells, groups):
    assert list(td.read_events(file("authors\n" + "".join(f'"{cell}"\n' for cell in cells)))) == groups


@pytest.mark.parametrize(
    ("text", "cause", "choice"),
    [
        (
            "pedido,cosa,n\n1,a,2\n1,b,1\n2,a,1\n2,b,3\n2,c,1\n",
            "no column is known",
            {"event": "pedido", "node": "cosa"},
        ),
        ('Titel,Autoren,Seiten\nM,"a, b",1\nF,"b, c, a",2\n', "no column is known", {"members": "Autoren"}),
        ("p,a\np,b\nq,a\nq,b\nq,c\nq,c\n", "no column is known", {"event": "1", "node": "2"}),
        (
            "person,club,city\na,x,R\nb,x,S\na,y,R\nb,y,S\nc,y,T\n",
            "hold the event",
            {"event": "club", "node": "person"},
        ),
        (
            "members,Tag der Wahl\na;b;c,2021-02-01\na;b,2021-01-01\n",
            "looks like times",
            {"time": "Tag der Wahl"},
        ),
        ("members,Jahrgang\na;b;c,2021\na;b,2020\n", "looks like times", {"time": "Jahrgang"}),
        (
            "members,Year,Review Date\na;b;c,2016,2023-01-01\na;b,2015,2023-01-02\n",
            "could each be the time",
            {"time": "Year"},
        ),
        (
            "members,date,year\na;b;c,,2021\na;b,2020-01-01,2020\n,2020-01-01,2020\n",
            "there is no time",
            {"time": "year"},
        ),
        ("members,day\na;b,Monday\na;b;c,Friday\n", "'Monday' is neither", {"time": False}),
        ("author1,author2,author3\na,b,NA\na,b,c\n", "a node or an empty cell", {"missing": "NA"}),
        (
            "user,date,lied\n1,2021-01-01,a\n1,2021-01-01,b\n2,2021-01-02,a\n2,2021-01-02,b\n2,2021-01-02,c\n",
            "several times",
            {"event": "user", "node": "lied"},
        ),
        ("Meeting,Attendee\nm1,a\n,b\nm2,a\n,b\n,c\n", "row 3 has no 'Meeting'", {"unkeyed": "above"}),
        ("user,artist\n1,a\n1,b\n2,a\n2,b\n2,c\n", "hold the event", {"event": "user", "node": "artist"}),
        ("user,a,b,c\n17,1,1,0\n23,1,1,1\n", "rows could be the events", {"format": "onehot"}),
        ("customer,a,b,c\nann,1,1,0\nbo,1,1,1\n", "rows could be the events", {"format": "onehot"}),
        (
            "event,node\n1,a\n1,b\n2,a\n2,b\n2,c,late\n",
            "line 6.* has 3 cells, but the header has 2",
            {"long_rows": "trim"},
        ),
    ],
)
def test_following_the_advice_gives_the_right_answer(file, text, cause, choice):
    with pytest.raises(Refusal, match=cause) as caught:
        td.read_events(file(text))
    assert choice in caught.value.choices
    assert list(td.read_events(file(text), **choice)) == ABC


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,players\n1,a/b\n2,a/b/c\n3,c/a\n", "no event has two members.*'id', 'players'.*member_sep='/'"),
        ("time,person\n1,a\n2,b\n3,a\n", "no event has two members.*window="),
        ("length,width,kind\n5.1,3.5,x\n3.5,3.0,y\n", "no column is known"),
        ("Id,Label,Group\n1,Ann,1\n2,Bo,1\n3,Cy,2\n", "no column is known"),
        ("box_id,part_id\n1,2\n1,3\n2,1\n2,3\n", "event='box_id', node='part_id'"),
        (
            "Read this first, as it helps.\nIt has several lines of text.\nNone of them is a group.\n",
            "no column",
        ),
        ("".join(f"{row} {' '.join(map(str, range(40, 42 + row % 3)))}\n" for row in range(12)), "count up"),
        ("id,Q1,Q2,Q3,Q4,Q5\nx,1,2,3,2,1\ny,2,2,1,3,3\n", "no column is known"),
        ("1 2 5 881250949\n2 3 4 891717742\n1 3 4 891717743\n", "timed edges, or ratings"),
        ("source,target\n,a\n,b\n,c\n", "no row has both ends"),
    ],
)
def test_what_cannot_be_meant_is_refused(file, text, cause):
    with pytest.raises(Refusal, match=cause):
        read(file(text))


def test_every_line_is_used_or_counted(file):
    lines = [
        "Ties",
        "# made today",
        "source,target,weight",
        "-,-,kg",
        "a,b,1",
        "",
        "# more",
        "a,a,1",
        "b,c,0",
    ]
    lines += ["source,target,weight", ",,7", "d,,", "Total,,9"]
    graph = td.read_graph(file("\n".join(lines)))
    counted = [
        "1 title row",
        "2 comment lines",
        "1 row of units",
        "1 empty row",
        "1 self-loop",
        "1 edge of weight 0",
    ]
    counted += ["1 repeated header", "1 row without members", "1 row of totals"]
    assert {note for note in graph.notes if "skipped" in note} == {f"skipped {own}" for own in counted}
    assert (graph.n_edges, "1 row without an edge: kept their nodes" in graph.notes) == (1, True)


def test_known_words_among_tags_are_no_header(file):
    assert len(td.read_events(file("a,b,c\nfile,date\nb,c,d\na,c,d\n"))) == 4


def test_comments_hashtags_and_quotes(file):
    assert td.read_graph(file("#Nodes 3\n1 2\n2 3\n")).nodes.tolist() == [1, 2, 3]
    assert td.read_graph(file("#a b\nb c\n"), comments=True).nodes.tolist() == ["b", "c"]
    assert td.read_graph(file('source,target\n"# 1",b\n# 2,b\n')).nodes.tolist() == ["# 1", "b"]
    assert len(td.read_graph(file("source,target\n# 1,b\n% 2,b\n"), comments=False)) == 3


def test_tabs_with_quotes_that_are_never_closed(file):
    text = 'AU\tTI\tPY\na; b\t"Moss\t2015\n"a; b; c"\tThe 5" fern\t2016\n'
    assert list(td.read_events(file(text))) == ABC


@pytest.mark.parametrize(
    "text",
    [
        "player,opponent\na,b\nb,c\n",
        "user_id,friend_id\n1,2\n2,3\n",
        ",one,other\n7,a,b\n3,b,c\n",
        "V1,V2,V3\na,b,5\nb,c,6\n",
        "date,home_team,away_team,home,away\n2020-01-01,a,b,0,1\n2020-01-02,b,c,1,1\n",
    ],
)
def test_two_columns_of_one_kind_are_edges(file, text):
    graph = td.read_graph(file(text))
    assert (len(graph), graph.to_frame().source.tolist()) == (3, graph.nodes[:2].tolist())


def test_an_unnamed_weight_after_a_series(file):
    assert td.read_graph(file(",t1,t2,ct\n0,1,2,66\n1,2,3,50\n")).to_frame().weight.tolist() == [66, 50]


def test_a_large_file_and_a_long_cell(file, monkeypatch):
    monkeypatch.setattr("triadic.io.source.LARGE_FILE", 1)
    assert list(td.read_events(file(f'members,notes\na;b,"{"é" * 200_000}"\na;b;c,\n'))) == ABC
    assert list(td.read_events(file("event,node\n1,a\n1,b\n2,a\n2,b\n2,c"))) == ABC


def test_a_description_is_frozen_and_printable(file):
    description = describe(file("Paper;Authors;Year\n1;a|b;2020\n"))
    assert str(description).splitlines() == [
        "text whose cells are separated by semicolons",
        "one event a row; columns: members = Authors; time = Year",
        "the separator of members is '|'",
    ]
    with pytest.raises(FrozenInstanceError):
        description.shape = "long"


def test_matrices_as_r_and_pandas_save_them(file):
    for text in ('"a" "b" "c"\n"a" 0 2 1\n"b" 2 0 0\n"c" 1 0 0\n', ",C,A,B\na,1,NA,2\nb,0,2,NA\nc,NA,1,0\n"):
        assert td.read_graph(file(text)).to_frame().to_numpy().tolist() == [["a", "b", 2], ["a", "c", 1]]


@pytest.mark.parametrize(
    "text",
    [
        "sender,recipient1,recipient2\na,b,\na,b,c\n",
        "from,to,cc1,cc2\na,b,,\na,b,,c\n",
        "match_id,team,player\n1,red,a\n1,red,b\n2,red,a\n2,red,b\n2,red,c\n",
        "project,commit_hash,author,file\np,f1,x,a\np,f1,x,b\np,e2,y,a\np,e2,y,b\np,e2,y,c\n",
    ],
)
def test_no_column_of_members_or_of_the_key_is_passed_over(text, file):
    assert sorted(td.read_events(file(text))) == ABC
