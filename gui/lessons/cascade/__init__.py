"""The lab in which a cascade is built."""

from algorithms.learning.lab_data import DATA, face_data
from algorithms.viola_jones.training.cascade_lab import BUILDING, FACES, TRIAL
from gui.lessons.cascade.pages import BUILDING_PAGE, FACES_PAGE, STUMP, TRIAL_PAGE
from gui.shell.lesson import Lesson

LESSON = Lesson(
    {FACES: FACES_PAGE, BUILDING: BUILDING_PAGE, TRIAL: TRIAL_PAGE},
    sample="astronaut",
    selection=(STUMP.field,),
    sources=lambda: {DATA: face_data()},
)
