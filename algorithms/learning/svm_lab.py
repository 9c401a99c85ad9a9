"""An SVM on points that the user places. A point is an empty box, labelled A or B."""

from dataclasses import dataclass

import numpy as np

from algorithms.boxes import Detections
from algorithms.learning.smo import KERNELS, Kernel, Solution, gain, solve
from algorithms.pipeline import Array, Choice, Idle, Key, Method, Real, Step

PLANE = np.array([-5.0, -3.0, 5.0, 3.0])
GRID = (91, 151)  # rows and columns of the places at which the plane is scored


@dataclass(frozen=True)
class Placed:
    points: Array  # (n, 2)
    labels: Array  # (n,) +1 for class A, −1 for any other


@dataclass(frozen=True)
class Similarities:
    kernel: Kernel
    gram: Array  # (n, n) between the points
    plane: Array  # (rows · cols, n) from each place of the grid to each point


@dataclass(frozen=True)
class Margin:
    alphas: Array  # (n,)
    bias: float
    scores: Array  # (n,) f at each point
    wrong: int  # points on the other class's side
    width: float  # 2 / ‖w‖, in the kernel's space
    primal: float  # ½‖w‖² + cost · Σ hinge, which the dual objective rises to meet


POINTS = Key[Placed]("points")
SIMILARITY = Key[Similarities]("similarity")
SMO = Key[Solution]("smo")
MARGIN = Key[Margin]("margin")
PLACED = Key[Detections]("placed")


def example_points(name: str) -> Detections:
    """Something to start from: `apart`, `overlapping` or `ring`."""
    rng, side = np.random.default_rng(4), np.repeat([1, -1], 14)[:, None]
    if name == "ring":
        angles = np.tile(np.linspace(0, 2 * np.pi, 14, endpoint=False), 2)
        points = np.c_[np.cos(angles), np.sin(angles)] * np.where(side > 0, 0.7, 2.2)
        points += rng.normal(0, 0.25, points.shape)
    else:
        distance = 2.2 if name == "apart" else 0.8
        points = side * distance * np.array([1, -0.5]) + rng.normal(0, 0.85, (len(side), 2))
    points = points.clip(PLANE[:2] + 0.2, PLANE[2:] - 0.2).round(2)
    return Detections.of(np.tile(points, 2), 1.0, np.where(side[:, 0] > 0, "A", "B"))


def grid_places() -> Array:
    """Give the (rows · cols, 2) places of the `GRID`, row by row."""
    left, top, right, bottom = PLANE
    x, y = np.meshgrid(np.linspace(left, right, GRID[1]), np.linspace(top, bottom, GRID[0]))
    return np.c_[x.ravel(), y.ravel()]


def read_points(placed: Detections) -> Placed:
    """Two classes of points in the plane."""
    return Placed(placed.boxes[:, :2], np.where(placed.labels == "A", 1, -1))


def compare_points(placed: Placed, *, kernel: str = "linear", gamma: float = 0.5) -> Similarities:
    """The solver never sees the points themselves: only how alike each pair of them is."""
    similarity = Kernel(kernel, gamma)
    places, points = grid_places(), placed.points
    return Similarities(similarity, similarity(points, points), similarity(places, points))


def optimise(placed: Placed, similarities: Similarities, *, cost: float = 1.0) -> Solution:
    """Find every point's α, one pair at a time."""
    return solve(similarities.gram, placed.labels, cost=cost)


def measure_margin(similarities: Similarities, solution: Solution) -> Margin:
    """Only the points whose α is above 0, the support vectors, have any part in the result."""
    alphas, scores = solution.alphas(), solution.scores(similarities.gram)
    weights = alphas * solution.labels
    squared_norm = float(weights @ similarities.gram @ weights)
    hinges = np.maximum(1 - solution.labels * scores, 0)
    return Margin(
        alphas,
        float(solution.biases[-1]),
        scores,
        wrong=int((solution.labels * scores < 0).sum()),
        width=2 / squared_norm**0.5 if squared_norm > 0 else np.inf,
        primal=squared_norm / 2 + solution.cost * float(hinges.sum()),
    )


def plane_scores(similarities: Similarities, solution: Solution, steps: int | None = None) -> Array:
    """Give f over the whole `GRID`, after so many steps or at the end."""
    return solution.scores(similarities.plane, steps).reshape(GRID)


def terms_at(
    placed: Placed, similarities: Similarities, margin: Margin, place: tuple[float, float]
) -> Array:
    """Give each point's α y K(place, point). With the bias they add up to f there."""
    return margin.alphas * placed.labels * similarities.kernel(np.array([place]), placed.points)[0]


_LINEAR = Idle("the kernel is linear", lambda now: now["kernel"] == "linear")
# fmt: off
KERNEL_PARAMETERS = (
    Choice("kernel", "linear", "The dot product, or a bell curve of the distance.", options=KERNELS,
           title="Kernel", main=True),
    Real("gamma", 0.5, "How quickly the RBF kernel falls with distance.", low=0.01, high=30,
         logarithmic=True, title="RBF width γ", idle=_LINEAR, main=True),
)
COST = Real("cost", 1.0, "C: the price of a point inside the margin, and the limit of each α.",
            low=0.01, high=300, logarithmic=True, title="SVM cost C", main=True)
# fmt: on
METHOD = Method(
    "svm",
    "Support vector machines",
    (
        Step(POINTS.made_by(read_points, PLACED)),
        Step(SIMILARITY.made_by(compare_points, POINTS), KERNEL_PARAMETERS),
        Step(SMO.made_by(optimise, POINTS, SIMILARITY), (COST,), plain=(solve, gain)),
        Step(MARGIN.made_by(measure_margin, SIMILARITY, SMO)),
    ),
)
