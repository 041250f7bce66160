"""Stores once what many classes share, under names that stay the same from one release to the next."""

from __future__ import annotations

import hashlib
import json
from typing import Any


class Parts(dict[str, Any]):
    """Each part is named by a hash of its content."""

    def add(self, part: Any) -> str:
        name = hashlib.sha256(json.dumps(part).encode()).hexdigest()[:10]
        self[name] = part
        return name


def share(records: dict[str, dict[str, Any]], member: str) -> dict[str, Any]:
    """Moves a member out of the records, and names each distinct value after the shortest key that has it.

    A change to a base class then rewrites one shared value, and not the record of every class.
    """
    names: dict[str, str] = {}
    shared = {}
    for key in sorted(records, key=lambda key: (len(key), key)):
        if part := records[key].get(member):
            name = records[key][member] = names.setdefault(json.dumps(part), f"{member} of {key}")
            shared[name] = part
    return shared
