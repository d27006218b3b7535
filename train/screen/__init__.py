"""Rebuilds the injection screen's weights."""
