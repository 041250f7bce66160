"""Compares scans with real transformers releases on whole data sets, generated or recorded."""
