"""`scanner fix` on a crawl's mirror."""

import subprocess

from support import GENERIC, TC
from support.fixing import contents, fix

WITH_BOM = GENERIC.put(TC, b"\xef\xbb\xbf" + GENERIC.raw(TC))


def test_a_mirror_is_refused_but_gives_a_patch_for_each_repo(site, tmp_path):
    site.publish({"acme/chat": WITH_BOM, "acme/chat/step-1": WITH_BOM}).serve().crawl()
    before = contents(site.mirror)
    for path in (site.mirror, next(site.mirror.rglob("step-1")) / TC):
        result = fix(path)
        assert result.exit_code == 2
        assert "a crawl's mirror" in result.stderr
    fix("--diff", "--output", tmp_path / "out", site.mirror)
    assert contents(site.mirror) == before

    clone = site.root / "acme" / "chat"
    subprocess.run(["git", "apply", tmp_path / "out" / "acme--chat.patch"], cwd=clone, check=True)
    assert (clone / TC).read_bytes() == (clone / "step-1" / TC).read_bytes() == GENERIC.raw(TC)
