"""Times hbulk beside its peers. docs/benchmarks.md gives the method."""
