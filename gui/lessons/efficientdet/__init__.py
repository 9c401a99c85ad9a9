"""The EfficientDet lesson."""

from algorithms.one_stage.efficientdet.block import BLOCK
from algorithms.one_stage.efficientdet.scaling import SCALING
from algorithms.one_stage.efficientdet.stages import BIFPN, FUSION
from gui.lessons.efficientdet.bifpn import BIFPN_PAGE
from gui.lessons.efficientdet.block import BLOCK_PAGE, WIDE_CHANNEL
from gui.lessons.efficientdet.fusion import FUSION_PAGE
from gui.lessons.efficientdet.scaling import SCALING_PAGE
from gui.lessons.shared.one_stage.pages import ANCHOR_PAGES
from gui.shell.lesson import Lesson

LESSON = Lesson(
    ANCHOR_PAGES
    | {BLOCK: BLOCK_PAGE, BIFPN: BIFPN_PAGE, FUSION: FUSION_PAGE, SCALING: SCALING_PAGE},
    sample="dog",
    selection=(WIDE_CHANNEL,),
)
