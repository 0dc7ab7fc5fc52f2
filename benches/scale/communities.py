"""How the time and memory of communities grow: with ten times the data, and with the size of the groups."""

from benches.common import in_child, show

TEAMS = "shares = np.eye(10)[np.arange({n}) % 10]; "
SMALL = TEAMS + "events = td.simulate.membership_events([shares] * 10, 2 * {n}, rng=0)"
LARGE = TEAMS + "events = td.simulate.membership_events(shares, 300, mean_size={n} // 25, rng=0)"
CALLS = {
    "SynSD(10)": (SMALL, "td.SynSD(10).fit(events)"),
    "SynSD(10, period=1)": (SMALL, "td.SynSD(10, period=1).fit(events)"),
    "bridges()": (SMALL + "; model = td.SynSD(10).fit(events)", "model.bridges()"),
    "track(events, 1)": (SMALL, "td.track(events, 1)"),
    "SynSD(10), 300 large groups": (LARGE, "td.SynSD(10).fit(events)"),
}


def main() -> None:
    rows = []
    for name, (setup, call) in CALLS.items():
        row = {"call": name}
        for n in (5000, 50_000):
            seconds, _, added = in_child(setup.format(n=n), call)
            row[f"{n:,} nodes"] = f"{seconds:.2f} s, {1000 * added:.0f} MB"
        rows.append(row)
    show(
        "Time and added memory. Small groups are 20 for each node; large ones have a 25th of the nodes", rows
    )


if __name__ == "__main__":
    main()
