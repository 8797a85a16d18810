"""Pairs the events of two lists, and judges each pair. It serves `audit`, `update` and `diff`.

sources                from the user's paths to tables
reference, comparison  a table against the workspace's PMU
verdicts               those pairs in words, with `subject` and `encodings`
differences            one document against another
"""
