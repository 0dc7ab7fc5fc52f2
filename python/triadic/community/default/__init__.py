"""The default method of `SynSD`: views of the graph propose partitions, and a block model chooses."""
