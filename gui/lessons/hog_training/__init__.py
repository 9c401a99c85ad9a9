"""The lab in which a HOG template is learnt."""

from algorithms.hog.training.lab import EMERGENCE, EXAMPLES, MINING, TRIAL
from algorithms.learning.lab_data import DATA, figure_data
from gui.lessons.hog_training.mining import MINING_PAGE, NEGATIVE, TEMPLATE, TRIAL_PAGE
from gui.lessons.hog_training.template import EMERGENCE_PAGE, EXAMPLES_PAGE
from gui.shell.lesson import Lesson

LESSON = Lesson(
    {EXAMPLES: EXAMPLES_PAGE, EMERGENCE: EMERGENCE_PAGE, MINING: MINING_PAGE, TRIAL: TRIAL_PAGE},
    sample="campus",
    selection=(NEGATIVE, TEMPLATE.field),
    sources=lambda: {DATA: figure_data()},
)
