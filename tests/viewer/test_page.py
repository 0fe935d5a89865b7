"""The page in headless Chromium. The steps are in web/tests, where Playwright runs."""

import pytest

from support import ROOT
from support.process import TIMEOUT_S, run
from support.synthetic import synthesize


@pytest.mark.unsanitized
def test_every_view_agrees_with_the_report(shop, shop_recording, tmp_path):
    wide = synthesize(tmp_path / "wide.weft", paths=50_000, costs=2000)
    result = run(["node", "--test-reporter=tap", ROOT / "web" / "tests" / "viewer.test.js"],
                 env={"PROGRAM": shop, "RECORDING": shop_recording.path, "WIDE": wide.path},
                 status=None, timeout=3 * TIMEOUT_S)
    assert result.status == 0 and "# fail 0" in result.stdout, result.stdout + result.stderr
