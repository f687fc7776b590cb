"""A naive keyway to compare the real one with: slow, short, and sharing none of its methods."""
