"""Erasing, the one thing that rewrites a log.

`fields` knows which parts of an event are text, `redactor` erases in one event, `log_filter` in a
whole log, `fingerprints` recognises an erased text in an import, and `eraser` goes through a home.
"""
