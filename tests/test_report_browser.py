"""The report in Chromium, used as a reader would."""

import json
import shutil

import pytest

import triadic as td
from triadic.cli import main

webdriver = pytest.importorskip("selenium.webdriver", reason="selenium is not installed")
Keys = webdriver.Keys

#: Labels that would be markup, script or a template, were they not kept as text.
ODD = {
    "ann": "</script><script>document.title='ran'</script>",
    "bo": "<img src=x onerror=\"document.title='ran'\">",
    "cy": "<!--<script>",
    "dee": "\"'></title></text></svg>{{ 7 * 7 }}&amp;",
    "eli": "名前 Émile",
    "fay": "__proto__",
}


@pytest.fixture(scope="module")
def browser():
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("Chromium and its chromedriver are not installed")
    options = webdriver.ChromeOptions()
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.implicitly_wait(20)
        yield browser


@pytest.fixture(scope="module")
def office():
    events = td.simulate.office(rng=0)
    return td.Events([[ODD.get(name, name) for name in group] for group in events], events.times)


@pytest.fixture(scope="module")
def report(office, tmp_path_factory):
    source = tmp_path_factory.mktemp("report") / "events.hif"
    td.write(office, source)
    assert main(["report", str(source), "-o", f"{source}.html", "--title", ODD["ann"]]) == 0
    return source.with_name("events.hif.html")


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, path, width=1200):
        self.resize(width)
        self.browser.get(path.as_uri())
        self.address = path.as_uri()
        return self

    def resize(self, width):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def one(self, selector):
        """Waits for it to appear."""
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((own) => own.innerText.trim())"
        return self.browser.execute_script(script, selector)

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def search(self, text, *keys):
        self.one("#search").clear()
        self.one("#search").send_keys(text)
        self.one(".found:not([hidden])")
        self.press(*keys, Keys.ENTER)
        return self.one("#card[open] #card-title").text

    def requests(self):
        logged = (json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance"))
        return {
            own["params"]["request"]["url"] for own in logged if own["method"] == "Network.requestWillBeSent"
        }


@pytest.fixture
def blank(browser):
    """Every test also finds no message on the console, and no request but that for the file."""
    page = Page(browser)
    page.requests()
    yield page
    assert browser.get_log("browser") == []
    assert page.requests() - {"data:,"} == {page.address}


@pytest.fixture
def page(blank, report):
    return blank.open(report)


def test_the_search_shows_a_team_and_partners_as_the_library_does(page, office):
    assert page.search("GUS") == "gus"
    model = td.SynSD().fit(office)
    team = model.labels_[office.nodes.tolist().index("gus")]
    size = len(model.communities_[team])
    assert page.one("#card-team").text == f"In Team {team + 1}, which has {size} members."

    usual = td.Completer().fit(office).suggest("gus", 5)
    assert page.texts("[data-list=usual] li > span > .name") == usual["node"].tolist()
    assert page.texts("[data-list=usual] b") == [f"{score:.0%}" for score in usual["score"]]
    own = [set(group) for group in office if "gus" in group]
    count = sum(usual["node"][0] in group for group in own)
    assert page.texts("[data-list=usual] small")[0] == f"Together in {count} of the {len(own)} events."

    best = td.Forecaster(2).fit(office).top(1, containing="gus").iloc[0]
    (partner,) = {best["a"], best["b"]} - {"gus"}
    assert page.texts("[data-list=new] li > span > .name")[0] == partner
    assert page.texts("[data-list=new] b")[0] == f"{best['score']:.0%}"
    shared = set().union(*own) & set().union(*(group for group in office if partner in group))
    assert page.texts("[data-list=new] small")[0].startswith(f"They share {len(shared)} partners, such as ")

    page.one("#card-team a").click()
    page.one("#card-members:not([hidden])")
    assert set(page.texts(".roster .name")) == model.communities_[team]


@pytest.mark.parametrize("label", ODD.values())
def test_labels_stay_text(page, label):
    assert page.search(label) == label
    assert (page.browser.title, page.one("h1").text) == (ODD["ann"], ODD["ann"])
    assert (len(page.texts("script")), page.texts("img")) == (2, [])


def test_the_search_works_by_keyboard_and_ignores_accents(page):
    assert page.search("emile") == ODD["eli"]
    page.press(Keys.ESCAPE)
    assert page.search("emil") == "emil"
    page.press(Keys.ESCAPE)
    assert page.search("emil", Keys.ARROW_DOWN) == ODD["eli"]
    page.press(Keys.ESCAPE)
    page.press("zzz")
    page.one("#matches:empty")
    assert page.one("#match-count").text == "No match"


def test_tables_sort_by_value_and_by_name(page):
    def sort(table, column):
        page.one(f"{table} th:nth-child({column}) button").send_keys(Keys.ENTER)
        return page.texts(f"{table} td:nth-child({column})")

    ranks = [str(rank) for rank in range(1, 11)]
    assert (sort("#sets-of-2", 1), sort("#sets-of-2", 1)) == (ranks[::-1], ranks)
    sizes = [int(size) for size in page.texts("#team-table td:nth-child(2)")]
    assert list(map(int, sort("#team-table", 2))) == sorted(sizes) != sizes
    assert page.one("#team-table th:nth-child(2)").get_attribute("aria-sort") == "ascending"
    names = [name for name in sort("#busiest", 1) if name.isalpha()]
    assert names == sorted(names)


@pytest.mark.parametrize("width", [360, 800])
def test_nothing_sticks_out_on_a_narrow_screen(blank, report, width):
    page = blank.open(report, width)
    assert not page.one("#technical").get_attribute("open")
    page.browser.execute_script("for (const own of document.querySelectorAll('details')) own.open = true")
    assert page.browser.execute_script("return document.documentElement.scrollWidth") <= width


def test_a_graph_of_many_numbered_nodes(blank, tmp_path):
    sizes = [400] + [12] * 19
    starts = [sum(sizes[:team]) for team in range(20)]
    edges = [
        (start + a, start + b)
        for start, size in zip(starts, sizes, strict=True)
        for a in range(size)
        for b in range(a)
    ]
    td.report.save(td.Graph(edges), tmp_path / "graph.html", n_clusters=20)
    page = blank.open(tmp_path / "graph.html")
    assert (page.search("41"), page.one("#card-activity").text) == ("#41", "Has 399 links.")
    page.one("#card-team a").click()
    page.one("#card-members:not([hidden]) button").click()
    assert len(set(page.texts(".roster .name"))) == 400
    page.press(Keys.ESCAPE)
    assert not page.one("#team-19").is_displayed()
    page.one("#team-table + button").click()
    assert page.one("#team-19").is_displayed()
