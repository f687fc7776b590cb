"""Times keyway beside its peers. See README.md."""
