"""What the tests share. The builders are re-exported, so that one import line serves most test files."""

from .bases import *  # noqa: F403
from .repo import *  # noqa: F403
