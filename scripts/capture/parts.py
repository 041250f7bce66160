"""Stores once what many classes share, under a name that depends only on its content."""

from __future__ import annotations

import hashlib
import json
from typing import Any


class Parts(dict[str, Any]):
    def add(self, part: Any) -> str:
        name = hashlib.sha256(json.dumps(part).encode()).hexdigest()[:10]
        self[name] = part
        return name
