"""The probe of `scanner verify`, extended to evaluate a test's expression on the loaded tokenizer."""

import runpy
import sys


def inspect(tokenizer, request):
    if "expression" in request:
        attempt = probe["attempt"]
        return {"value": attempt(eval, request["expression"], {"tokenizer": tokenizer, "attempt": attempt})}
    return probe["inspect"](tokenizer, request)


if __name__ == "__main__":
    probe = runpy.run_path(sys.argv[1])
    probe["serve"](inspect)
