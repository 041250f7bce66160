"""Keeps the captured data of the transformers releases."""
