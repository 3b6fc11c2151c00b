"""A simulator of Breuel's object-indexing network. The model is in C; this is its binding."""

from dendex._job import DendexError, DendexWarning, options
from dendex._library import version as _version
from dendex.config import example, examples
from dendex.experiment import run
from dendex.network import Network, Weights, load, train
from dendex.recording import Recording
from dendex.results import Run
from dendex.scenes import Scenes

__version__ = _version()
__all__ = [
    "DendexError",
    "DendexWarning",
    "Network",
    "Recording",
    "Run",
    "Scenes",
    "Weights",
    "example",
    "examples",
    "load",
    "options",
    "run",
    "train",
]
