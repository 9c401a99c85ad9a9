"""The scenes that are no lesson's step. Each module's `view_of` gives a page and its text."""
