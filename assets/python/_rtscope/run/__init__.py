"""Drives pytest: lists the tests, and runs them alone or together."""
