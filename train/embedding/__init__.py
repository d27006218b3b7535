"""Distils the static embedding table that internal/understand/embedding embeds."""
