"""Score the scan on a data set. With --seed, first generate the set and record what the real releases do with it.

Run it in the tests folder: python -m differential /tmp/mixes --seed 7 --count 1000
"""

import argparse
from pathlib import Path

from support.real import ALL_RELEASES, RealReleases

from . import truth
from .score import KINDS, score

parser = argparse.ArgumentParser("python -m differential", description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds, or will hold, repos/ and truth/")
parser.add_argument("--seed", type=int)
parser.add_argument("--count", type=int, default=1000)
parser.add_argument("--transformers", nargs="+", default=ALL_RELEASES, help="the reference first; default: all")
parser.add_argument("--misses", action="store_true", help="list each miss")
options = parser.parse_args()

if options.seed is not None:
    if (options.data / "repos").exists():
        parser.error(f"{options.data} already holds a set")
    truth.write_mixes(options.data, options.seed, options.count)
    real = RealReleases(options.transformers)
    for release in real.releases:
        truth.record(options.data, release, real)
    real.close()

for release, result in score(options.data, options.transformers).items():
    print(f"{release:>7}: {result}")
    for kind in KINDS if options.misses else []:
        for miss in result.missed(kind):
            print(f"         {kind}: {miss}")
