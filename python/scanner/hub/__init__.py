"""Mirrors the tokenizer files of Hub repos. The only part of a scan that uses the network."""
