"""Measures the installed transformers release for the loader's data file."""
