"""The shapes of what inspection returns: the same JSON that `dendex inspect --json` prints."""

from typing import TypedDict


class Feature(TypedDict):
    x: float
    y: float
    angle: float | None
    length: float
    strength: float
    type: int


class Tile(TypedDict):
    u: int
    v: int
    w: int
    type: int
    anchor: bool
    outline: list[list[float]]  # its corners, in the fixation's frame


class Branch(TypedDict):
    tiles: list[Tile]


class Firing(Branch):
    """A chain's has no tiles, and has its index vector under one more key, `vector`.

    A tuned unit's has `recruited_by`, a view, and `contours`, the points in the fixation's frame.
    Its tiles each have an `angle` and a `weight`.
    """

    branch: int
    activation: float
    anchors: int
    features: list[int]  # which of the scene's drove it, anchors first
    shifted: list[list[float]]  # where the shifter put them


class Unit(TypedDict):
    unit: int
    pool: int
    size: int
    unit_count: int


class Synapse(Unit):
    synapse: int
    count: int
    posterior: float


class Pool(TypedDict):
    pool: int
    size: int
    scale: float
    units: int
    synapses: int
    occupancy: float
    collisions: float
    shared: float
    gated: float
    dead: float


class NetworkReport(TypedDict):
    objects: int
    exposures: int
    units: int
    synapses: int
    bytes: int
    lesions: int
    regular: bool
    tile: float | None
    pools: list[Pool]
    config: str


class Configuration(Synapse, Firing):
    view: int


class Sharer(TypedDict):
    object: str
    units: int


class View(TypedDict):
    view: int
    features: list[Feature]


class ObjectReport(TypedDict):
    object: str
    exposures: int
    synapses: int
    configurations: list[Configuration]
    shares: list[Sharer]
    views: list[View]


class Vote(Synapse):
    object: str


class UnitReport(Unit):
    dead: bool
    objects: list[Vote]
    branches: list[Branch]  # under complete wiring, each is a Firing with a `view`


class Fixation(TypedDict):
    first: int
    second: int
    x: float
    y: float
    top_down: bool


class Match(View):
    false_alarms: float
    residual: float
    x: float
    y: float
    rotation: float
    scale: float
    pairs: list[list[int]]  # a feature of the scene, and the view's that it matches


class PictureMatch(Match):
    """The match of a learned photograph with another."""

    homography: list[float]  # row by row


class Projection(View):
    """The match of a solid with a photograph."""

    false_alarms: float
    residual: float
    evidence: float
    tx: float
    ty: float
    tz: float
    rx: float
    ry: float
    rz: float
    edges: list[list[list[float]]]  # where the two ends of each visible edge fall
    pairs: list[list[int]]


class Answer(Vote, Firing):
    score: float
    detected: bool
    fixation: int  # its place in the scan path
    match: Match | Projection | None


class Explanation(TypedDict):
    features: list[Feature]
    fixations: list[Fixation]
    match_calls: int
    answers: list[Answer]
