"""What `detscope train` offers and checks for every head on a frozen backbone."""

from collections.abc import Callable

from algorithms.formats.pictures import picture_size
from algorithms.formats.truth import Dataset
from algorithms.learning.training import Trainer, TrainingSet
from algorithms.networks.heads import Head, write_head
from algorithms.networks.training_examples import usable_objects
from algorithms.networks.weights import BACKBONES, require_backbone
from algorithms.pipeline import Choice, Flag, InputError, Integer, Parameter, Real


def head_trainer(train: Callable[..., Head], usual: str, *parameters: Parameter) -> Trainer[Head]:
    backbone = Choice(
        "backbone", usual, "The frozen network.", options=tuple(BACKBONES), title="Backbone"
    )
    return Trainer((backbone, *parameters), train, write_head, ".npz", all_classes=True)


def schedule_parameters(epochs: int, learning_rate: float) -> tuple[Parameter, ...]:
    return (
        Integer("epochs", epochs, "Passes over the pictures.", low=1, high=1000, title="Epochs"),
        Real(
            "learning_rate",
            learning_rate,
            "Adam's largest step.",
            low=1e-6,
            high=0.1,
            step=1e-4,
            title="Learning rate",
        ),
        Flag(
            "mirror",
            True,
            "Learn from each picture's mirror image too, at twice the time.",
            title="Learn mirror images",
        ),
    )


def jitter_parameter(usual: int) -> Parameter:
    about = "Further views of each picture, zoomed and shifted."
    return Integer("jittered", usual, about, low=0, high=20, title="Jittered views")


def checked_dataset(data: TrainingSet, backbone: str) -> tuple[Dataset, tuple[str, ...]]:
    """Give it with its labels. Meet a missing backbone or picture now, and not after minutes."""
    assert data.dataset
    labels = labels_to_learn(data.dataset)
    require_backbone(backbone)
    return data.dataset, labels


def labels_to_learn(dataset: Dataset) -> tuple[str, ...]:
    labels = {
        str(label)
        for example in dataset.examples
        for label in example.truth.labels[usable_objects(example, picture_size(example.picture))]
    }
    if not labels:
        raise InputError(f"{dataset.path}: there are no objects in it to learn from")
    return tuple(sorted(labels))
