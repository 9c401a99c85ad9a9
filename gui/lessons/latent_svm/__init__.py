"""The latent SVM lab."""

from algorithms.dpm.latent_lab import ALTERNATION, ROOT
from algorithms.learning.lab_data import DATA, figure_data
from algorithms.learning.latent import SCATTER, WITNESSES
from gui.lessons.latent_svm.bags import BAG, BAGS_PAGE, WITNESSES_PAGE
from gui.lessons.latent_svm.figures import CHOSEN_PART, DETAIL, alternation_page
from gui.shell.lesson import Lesson

LESSON = Lesson(
    {
        SCATTER: BAGS_PAGE,
        WITNESSES: WITNESSES_PAGE,
        ROOT: alternation_page(ROOT),
        ALTERNATION: alternation_page(ALTERNATION),
    },
    sample="campus",
    selection=(BAG, CHOSEN_PART, DETAIL.field),
    sources=lambda: {DATA: figure_data()},
)
