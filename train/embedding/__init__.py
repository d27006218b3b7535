"""Distils the static embedding table that internal/embedding embeds."""
