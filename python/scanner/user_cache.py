"""Where scanner keeps what it downloads."""

from __future__ import annotations

import os
import sys
from pathlib import Path


def user_cache() -> Path:
    if chosen := os.environ.get("XDG_CACHE_HOME"):
        cache = Path(chosen)
    elif sys.platform == "win32":
        cache = Path(os.environ.get("LOCALAPPDATA") or Path.home())
    elif sys.platform == "darwin":
        cache = Path.home() / "Library" / "Caches"
    else:
        cache = Path.home() / ".cache"
    return cache / "scanner"
