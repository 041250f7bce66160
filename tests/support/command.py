"""How to start `scanner` in a process of its own."""

import sys

# What the installed command runs. It ends the process at once, where `python -m scanner` exits as usual.
SCANNER = [sys.executable, "-c", "from scanner.__main__ import run; run()"]
