"""The bench's views, as functions from its plain data to sheets.

A reply is a `Select` that names a field of `AccuracyState`.
"""
