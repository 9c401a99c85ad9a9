"""The EfficientDet lesson, used with the mouse."""

import numpy as np

from algorithms.one_stage.efficientdet.bifpn import NODES
from gui.lessons.efficientdet.block import WIDE_CHANNEL
from gui.views import Label, Picture


def test_clicks_lead_from_a_channel_to_a_node_to_a_size(app, backbones):
    app.window.strip.stop()
    run = app.open("efficientdet", "block").run
    app.click(app.page.block, (1.92, -1.33))  # The top left corner of the first wide stack.
    assert app.workspace.selection[WIDE_CHANNEL] == 0
    assert np.array_equal(app.sheet.panels["filter"].layers[0].values, run["block"].filters[0])
    assert "= 6,000" in app.formula and "= 1,440,000" in app.formula

    tiles = [each for each in app.go_to("bifpn").page.bifpn.layers if isinstance(each, Picture)]
    assert len(tiles) == 5 + len(NODES)
    app.click(app.page.bifpn, np.add(tiles[5 + [*NODES].index("P5_out")].box[:2], 0.3))
    shares = run["fusion"].shares[0]
    own = "{:.2f} · P5 in + {:.2f} · P5 td + {:.2f} · P4 out".format(*shares["P5_out"])
    assert app.formula == f"P5 out = Conv({own})"
    texts = [each.text for each in app.page.graph.layers if isinstance(each, Label)]
    assert texts[5:] == [f"{share:.2f}" for edges in shares.values() for share in edges]

    app.go_to("scaling").click(app.page.costs, (np.log10(130), 50))
    assert app.run.settings["phi"] == 5 and "1152 (built as 1280) px" in app.formula
    assert app.run["result"] is run["result"]
