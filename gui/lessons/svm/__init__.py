"""An SVM on points that the user places."""

from algorithms.learning.svm_lab import MARGIN, PLACED, POINTS, SIMILARITY, SMO, example_points
from gui.lessons.svm.pages import DETAIL, MARGIN_PAGE, POINTS_PAGE, SIMILARITY_PAGE, SMO_PAGE
from gui.lessons.svm.plane import PLACING
from gui.shell.lesson import Lesson

LESSON = Lesson(
    {POINTS: POINTS_PAGE, SIMILARITY: SIMILARITY_PAGE, SMO: SMO_PAGE, MARGIN: MARGIN_PAGE},
    sample="astronaut",
    selection=(PLACING, DETAIL.field),
    sources=lambda: {PLACED: example_points("apart")},
)
