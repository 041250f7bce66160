"""What released commits promised, recorded by `record.py`, and the tests that hold the product to it."""
