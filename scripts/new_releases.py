"""Lists the releases of transformers that pip's index has and the model lacks. It fails if there are any."""

from __future__ import annotations

import re
import subprocess
import sys

from releases.store import Store, numbers


def published() -> list[str]:
    """pip leaves out pre-releases and yanked ones, and follows the user's choice of index."""
    command = [sys.executable, "-m", "pip", "index", "versions", "--ignore-requires-python", "transformers"]
    listing = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    if found := re.search(r"^Available versions: (.+)", listing, re.MULTILINE):
        return [version for version in found[1].split(", ") if re.fullmatch(r"\d+\.\d+\.\d+", version)]
    raise SystemExit(f"pip lists no versions of transformers:\n{listing}")


def missing(store: Store, versions: list[str]) -> list[str]:
    known = {version for entry in store.index.values() for version in (entry["version"], *entry["stands_for"])}
    oldest_minor = numbers(store.versions[0])[:2]
    return sorted(
        (version for version in versions if version not in known and numbers(version) > oldest_minor), key=numbers
    )


if __name__ == "__main__":
    if new := missing(Store.read(), published()):
        sys.exit(f"Not modelled yet. Run: python scripts/add_release.py {' '.join(new)}")
    print("Every published release is modelled.")
