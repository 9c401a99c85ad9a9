"""AlexNet as a lab: it names the class of a box, and detects nothing."""

from algorithms.boxes import Detections
from algorithms.cnn.alexnet import stages
from algorithms.cnn.alexnet.crops import augmented, crop_of
from algorithms.cnn.alexnet.files import MODELS
from algorithms.cnn.alexnet.network import AlexNet, forward
from algorithms.cnn.alexnet.shapes import layer_shapes
from algorithms.pipeline import Integer, Key, Method, Step
from algorithms.pipeline.picture import PICTURE

MODEL = Key[AlexNet]("model")
BOXES = Key[Detections | None]("boxes")
LAYERS = Key[stages.Architectures]("layers")
CROP = Key[stages.Crop]("crop")
FILTERS = Key[stages.FirstFilters]("filters")
MAPS = Key[stages.Activations]("maps")
AUGMENTATION = Key[stages.Variants]("augmentation")
DROPOUT = Key[stages.Dropped]("dropout")
CLASSES = Key[stages.Answer]("classes")

_PATCHES = Integer("augmentation_seed", 0, "Draws other patches.", low=0, high=99,
                   title="Random patches")  # fmt: skip
_UNITS = Integer("dropout_seed", 0, "Drops other units.", low=0, high=99, title="Random dropout")
METHOD = Method(
    "alexnet",
    "AlexNet",
    (
        Step(LAYERS.made_by(stages.count_layers, MODEL), plain=(layer_shapes,)),
        Step(CROP.made_by(stages.cut_crop, PICTURE, MODEL, BOXES), plain=(crop_of,)),
        Step(FILTERS.made_by(stages.first_filters, CROP, MODEL)),
        Step(MAPS.made_by(stages.run_layers, CROP, MODEL), plain=(forward,)),
        Step(AUGMENTATION.made_by(stages.augment, CROP, MODEL), (_PATCHES,), plain=(augmented,)),
        Step(DROPOUT.made_by(stages.drop_units, CROP, MODEL), (_UNITS,)),
        Step(CLASSES.made_by(stages.classify, CROP, MODEL)),
    ),
    models=MODELS,
)
