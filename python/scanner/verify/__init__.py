"""Loads tokenizers with real transformers releases, and compares what happens with a scan's verdicts."""
