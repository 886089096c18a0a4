"""Compiling, bundling and installing."""
