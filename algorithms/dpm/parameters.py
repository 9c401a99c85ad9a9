"""What a user may set when detecting."""

from algorithms.pipeline import Flag, Idle, Integer, Real

SCALE_FACTOR = Real("scale_factor", 1.07,
                    "Size ratio of neighbouring levels, rounded to whole steps an octave.",
                    low=1.03, high=2, unit="×", title="Pyramid scale step", usual=(1.03, 1.42),
                    main=True)  # fmt: skip
_NO_PARTS = Idle("the parts are turned off", lambda now: not now["use_parts"])
USE_PARTS = Flag("use_parts", True, "Turn off to detect with the root filters alone.",
                 title="Use the parts", main=True)  # fmt: skip
STIFFNESS = Real("stiffness", 1.0, "Multiplies the springs: loose parts below 1, rigid far above.",
                 low=0.01, high=1000, unit="×", logarithmic=True, title="Spring stiffness",
                 idle=_NO_PARTS, main=True)  # fmt: skip
SCORE_THRESHOLD = Real("score_threshold", -0.5, "Roots that score less are dropped.", low=-2,
                       high=3, title="Score threshold", usual=(-1.2, 1))  # fmt: skip
MAX_PROPOSALS = Integer("max_proposals", 5000, "At most this many roots go on, the best first.",
                        low=1, high=50_000, title="Most candidates", usual=(10, 10000),
                        logarithmic=True)  # fmt: skip
BOX_PREDICTION = Flag("box_prediction", True, "Let the parts' positions adjust the root's box.",
                      title="Box prediction from parts", idle=_NO_PARTS)  # fmt: skip
