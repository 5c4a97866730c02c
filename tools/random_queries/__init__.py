"""Seeded random queries that have exactly one right answer."""
