"""The logs, which are the truth, and the index that is derived from them."""
