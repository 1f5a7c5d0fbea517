"""Reads a source file into the members that the techniques compare. Start with `outline`."""
