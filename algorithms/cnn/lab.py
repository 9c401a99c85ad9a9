"""A convolutional network, piece by piece on the user's picture, and then trained."""

from algorithms.cnn import depth, filtering, tiny
from algorithms.networks.exercises import CONVOLUTION_EXERCISE
from algorithms.pipeline import Integer, Key, Method, Real, Step
from algorithms.pipeline.picture import PICTURE

PIXELS = Key[filtering.Pixels]("pixels")
CONVOLUTION = Key[filtering.Convolved]("convolution")
GRADIENT = Key[filtering.Gradient]("gradient")
STRIDE = Key[filtering.Strided]("stride")
CHANNELS = Key[filtering.Channels]("channels")
RELU = Key[filtering.Rectified]("relu")
POOLING = Key[filtering.Pooled]("pooling")
FIELD = Key[depth.Stack]("receptive_field")
FAVOURITES = Key[depth.Favourites]("favourites")
TRAINING = Key[tiny.History]("training")
BACKPROPAGATION = Key[tiny.Backward]("backpropagation")

_SIDE = Integer("side", 64, "Shrink the longer side to this.", low=16, high=256, step=8, unit="px",
                title="Picture size")  # fmt: skip
_KERNEL = tuple(
    Integer(name, weight, f"The weight in row {name[1]}, column {name[2]}.", low=-9, high=9,
            title=f"Weight {name[1]}, {name[2]}")
    for name, weight in zip(filtering.WEIGHT_NAMES, filtering.SOBEL.ravel().tolist(), strict=True)
)  # fmt: skip
_WINDOW = (
    Integer("stride", 2, "How far the kernel moves each time.", low=1, high=3, unit="px",
            title="Stride", main=True),
    Integer("padding", 1, "The border of zeros.", low=0, high=2, unit="px", title="Zero padding",
            main=True),
)  # fmt: skip
_BIAS = Integer("bias", -100, "Added to every sum.", low=-2000, high=2000, step=10, title="Bias",
                usual=(-600, 600))  # fmt: skip
_POOL = Integer("pool_size", 2, "The side of a block, and its stride.", low=2, high=4,
                title="Pooling size")  # fmt: skip
_SCHEDULE = (
    Integer("epochs", 24, "Passes over the crops.", low=1, high=100, title="Epochs", usual=(1, 60),
            main=True),
    Real("learning_rate", 0.006, "Adam's largest step.", low=1e-4, high=1, step=1e-4,
         logarithmic=True, title="Learning rate", usual=(0.0005, 0.2), main=True),
    Integer("seed", 0, "Chooses the first weights, and the batches.", low=0, high=99,
            title="Random seed"),
)  # fmt: skip
_EXAMPLE = (
    Integer("after_steps", 10, "Take the network after this much training.", low=0, high=500,
            title="Training steps so far", usual=(0, 200)),
    Integer("crop", 1, "The crop to learn from. Odd ones are faces.", low=1, high=tiny.LEARNT_FROM,
            title="Training crop"),
)  # fmt: skip
METHOD = Method(
    "cnn",
    "Convolutional networks",
    (
        Step(PIXELS.made_by(filtering.shrink, PICTURE), (_SIDE,)),
        Step(CONVOLUTION.made_by(filtering.convolve_grey, PIXELS), _KERNEL),
        Step(GRADIENT.made_by(filtering.gradient, PIXELS)),
        Step(STRIDE.made_by(filtering.stride_and_pad, PIXELS, CONVOLUTION), _WINDOW),
        Step(CHANNELS.made_by(filtering.convolve_colours, PIXELS)),
        Step(RELU.made_by(filtering.rectify, CONVOLUTION), (_BIAS,)),
        Step(POOLING.made_by(filtering.pool, RELU), (_POOL,)),
        Step(FIELD.made_by(depth.stack_layers, PIXELS, CONVOLUTION)),
        Step(FAVOURITES.made_by(depth.find_favourites, PIXELS, CONVOLUTION, CHANNELS)),
        Step(TRAINING.made_by(tiny.train_tiny), _SCHEDULE),
        Step(BACKPROPAGATION.made_by(tiny.trace_gradient, TRAINING), _EXAMPLE),
    ),
    exercises=(CONVOLUTION_EXERCISE,),
)
