"""A network: train it, question it, damage it and look inside it."""

import csv
import io
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dendex import reports
from dendex._answers import answers_frame
from dendex._batch import follows_of, in_order
from dendex._executor import farm_out
from dendex._guard import Guard
from dendex._job import call, call_for_json
from dendex._library import PathLike, Pointer, dtype_of, ffi, from_c, lib, pointer_to, to_c
from dendex._responses import responses_array
from dendex.config import Config, apply_settings, as_yaml, assignments, open_config
from dendex.recording import Recording, recording_of
from dendex.scenes import Camera, Scenes, Source, as_lesson, as_scenes, seen_by

if TYPE_CHECKING:
    from xarray import DataArray

_EVERY_ROW = 2**63


@dataclass(frozen=True, eq=False)
class Weights:
    """A copy of the Hebbian matrix, with a row for each unit and a column for each object."""

    units: pd.DataFrame  # `unit`, `pool` and `unit_count`, which is n(u)
    objects: list[str]
    counts: "csr_array[np.int64]"  # n(u,q)
    posteriors: "csr_array[np.float64]"  # P(q|u)


def _query(top: int, search: object, cue: object) -> dict[str, Any]:
    if isinstance(search, dict):
        raise TypeError("`search` is True or False here; give its keys to `set(search={...})`")
    name = ffi.NULL if cue is None else ffi.new("char[]", to_c(str(cue)))
    return {"top": top, "search": search, "cue": name}


class Network:
    """An untrained network, from a config, from keywords, or from both.

    A keyword is a config's section, as in `Network(seed=2, dendrite={"sizes": [3, 4]})`.
    Threads may share a network: a call that changes it waits for the others, and they for it.
    """

    def __init__(self, config: Config | None = None, **settings: Any) -> None:
        given = {} if config is None else config
        made = open_config(given, settings)
        self._open(lib.dendex_net_new, made)
        # With `shipped: true`, the first scenes decide what kind of network it is.
        text = as_yaml(given) if isinstance(given, Mapping) else _text_of(given)
        self._undecided = made if re.search(r"(?i)\bshipped\W*:", text) else None

    def _open(self, function: Any, *arguments: object) -> Self:
        self._handle = call(function, *arguments, free=lib.dendex_net_free)
        self._guard = Guard()
        self._undecided = None
        return self

    def _suit(self, scenes: Scenes) -> None:
        with self._held(writing=True):
            if self._undecided is not None:
                call(lib.dendex_config_suit, self._undecided, scenes._handle, quiet=True)
                free = lib.dendex_net_free
                self._handle = call(lib.dendex_net_new, self._undecided, free=free, quiet=True)
                self._undecided = None

    @contextmanager
    def _held(self, *, writing: bool = False) -> Iterator[Pointer]:
        token = object()
        try:
            self._guard.acquire(token, writing)
            yield self._handle
        finally:
            try:
                self._guard.release(token)
            except KeyboardInterrupt:  # which would leave the network held for good
                self._guard.release(token)
                raise

    def _change(self, function: Any, *arguments: object) -> Self:
        with self._held(writing=True) as net:
            call(function, net, *arguments)
            self._undecided = None
        return self

    def _report(self, function: Any, *arguments: object) -> Any:
        with self._held() as net:
            return call_for_json(function, net, *arguments)

    # ---- Changing it. Each of these returns the network.

    def expose(
        self,
        scenes: Source,
        labels: Iterable[Any] | None = None,
        *,
        sequences: Iterable[Any] | bool = False,
        follows: bool = False,
        executor: Executor | None = None,
        shards: int = 2,
    ) -> Self:
        """Shows the network each scene once, with its labels. See `Scenes` for what it takes.

        With `learn.discover`, scenes need no labels. `sequences` then names each scene's sequence,
        or None for a scene that stands alone; `True` takes each folder of images for one. There is
        a gap before the first scene, unless it `follows` the last that was shown.

        With an executor, its workers learn `shards` runs of the scenes, to the same effect,
        except that tuned units miss their firings in the other runs.
        """
        shown = as_lesson(scenes, labels)
        if self._undecided is not None:
            self._suit(shown)
        if sequences is not False or follows:
            if executor is not None:
                raise ValueError("sequences are learned in order, so they take no executor")
            order = _following(sequences, follows, shown)
            return self._change(lib.dendex_net_expose_sequences, shown._handle, order)
        if executor is None or not len(shown):
            return self._change(lib.dendex_net_expose, shown._handle)
        if shards < 1:
            raise ValueError("shards must be 1 or more")
        with self._held() as net:
            blank = _opened(lib.dendex_net_new_shard, net, shown._handle)
        cuts = np.linspace(0, len(shown), min(shards, len(shown)) + 1).astype(int).tolist()
        parts = [(blank.__getstate__(), shown[first:end]) for first, end in pairwise(cuts)]
        learned = farm_out(executor, _learn_shard, parts)
        # Pooled first, the shards' sizes are compared with what is known as one median.
        return self.merge(blank.merge(*learned)) if self.objects else self.merge(*learned)

    def merge(self, *others: "Network") -> Self:
        """Adds the counts and views of networks that have the same parameters."""
        with ExitStack() as stack:
            # One order for all threads, so that two merges cannot wait for each other.
            involved: list[Network] = sorted({self, *others}, key=id)
            for network in involved:
                stack.enter_context(network._held(writing=network is self))
            handles = [other._handle for other in others]
            call(lib.dendex_net_merge, self._handle, handles, len(handles))
            self._undecided = None
        return self

    def set(self, settings: Mapping[str, Any] | None = None, /, **sections: Any) -> Self:
        """Changes parameters that act at recall: `set(learn={"gate": 2})`, or with dotted keys."""
        with self._held(writing=True) as net:
            for assignment in assignments({**(settings or {}), **sections}):
                call(lib.dendex_net_set, net, assignment)
                if self._undecided is not None:
                    call(lib.dendex_config_set, self._undecided, assignment)
        return self

    def lesion(self, **keys: Any) -> Self:
        """Takes the keys of a protocol's lesion: `lesion(units=0.8)`, `lesion(objects=["o1"])`."""
        return self._change(lib.dendex_net_step, to_c(f"lesion: {as_yaml(keys)}"))

    def heal(self) -> Self:
        """Undoes every lesion."""
        return self.lesion(undo=True)

    def forget(self, share: float) -> Self:
        """Loses this share of every count, rounded at random."""
        return self._change(lib.dendex_net_step, to_c(f"forget: {as_yaml(share)}"))

    # ---- Showing it scenes

    def look(self, scenes: Source) -> Scenes:
        """The same scenes, with the features that early vision finds in place of each image."""
        shown = as_scenes(scenes)
        with self._held() as net:
            return Scenes(call(lib.dendex_look, net, shown._handle, free=lib.dendex_scenes_free))

    def recognize(
        self,
        scenes: Source,
        *,
        top: int = 1,
        search: bool = False,
        cue: object = None,
        camera: Camera = None,
    ) -> pd.DataFrame:
        """A row for each scene and rank, with the columns that `dendex recognize` prints.

        `cue` names the one object to look for. `camera` is the photographs' (fx, fy, cx, cy), in
        pixels.
        """
        shown = seen_by(camera, scenes)
        query = _query(top, search, cue)
        with self._held() as net:
            free = lib.dendex_answers_free
            answers = call(lib.dendex_recognize, net, shown._handle, query, free=free)
            return answers_frame(answers, net, shown.names)

    def responses(
        self,
        scenes: Source,
        layer: str = "units",
        *,
        units: Iterable[int] | None = None,
        population: int | None = None,
        field: Iterable[float] | None = None,
        camera: Camera = None,
    ) -> "DataArray":
        """A dense array, `scene` by `unit`, of what a layer does in a full pass over each scene.

        `features` is pooled on a grid of place and orientation. That covers each image, or the
        square around all the scenes' features, or else `field`: left, top, right and bottom.
        `units` holds `units` and a seeded sample of `population` more; by default, up to 10,000.
        `objects` holds the object units' outputs.
        """
        shown, asked = seen_by(camera, scenes), ffi.new("DendexLayer *")
        layer = str(layer)
        if units is not None and layer != "units":
            raise ValueError("only the layer `units` takes units or a population")
        ids = [] if units is None else list(map(_unit_id, units))
        if (population or 0) < 0:
            raise ValueError("a population cannot be negative")
        if not (ids or population) and (units is not None or population is not None):
            raise ValueError("no unit was asked for")
        edges = np.zeros(4) if field is None else np.asarray(list(field), float)
        if field is not None and (edges.shape != (4,) or not edges.any()):
            raise ValueError("a field is its left, top, right and bottom, and must have an area")
        asked.name, asked.units = kept = ffi.new("char[]", to_c(layer)), ffi.new("uint64_t[]", ids)
        asked.unit_count, asked.population, asked.field = len(kept[1]), population or 0, [*edges]
        with self._held() as net:
            free = lib.dendex_responses_free
            found = call(lib.dendex_responses, net, shown._handle, asked[0], free=free)
            objects = self.objects if layer == "objects" else []
        return responses_array(found, layer, shown.names, _label_cells(shown), objects)

    def record(
        self,
        scenes: Source,
        probes: str | Iterable[str] = (),
        *,
        units: Iterable[int] = (),
        population: int = 0,
        objects: Iterable[Any] = (),
        trials: pd.DataFrame | Mapping[str, Any] | None = None,
        top: int = 1,
        search: bool = False,
        cue: object = None,
        camera: Camera = None,
    ) -> Recording:
        """Records probes, and the responses of `units` and of `population` more, drawn by seed.

        `objects` keeps the probes of object units and of synapses to those names.
        `trials` describes the scenes, a row for each, and joins the recording's own table.
        """
        shown = seen_by(camera, scenes)
        if trials is not None and not isinstance(trials, pd.DataFrame | Mapping):
            raise TypeError("`trials` describes the scenes: a data frame, or a mapping of columns")
        table = pd.DataFrame({"scene": shown.names, "object": _label_cells(shown)})
        for name, column in ({} if trials is None else trials).items():
            table[name] = np.asarray(column)
        probes = [probes] if isinstance(probes, str) else list(probes)
        keys = {"probes": probes, "units": list(map(_unit_id, units)), "population": population}
        keys["objects"] = [objects] if isinstance(objects, str) else list(map(str, objects))
        step, query = to_c(f"record: {as_yaml(keys)}"), _query(top, search, cue)
        with self._held() as net:
            free = lib.dendex_recording_free
            recorded = call(lib.dendex_record, net, shown._handle, query, step, free=free)
            return recording_of(recorded, table, self.objects if probes else [])

    def explain(
        self,
        scenes: Source,
        scene: int | str = 0,
        *,
        top: int = 1,
        search: bool = False,
        cue: object = None,
        camera: Camera = None,
    ) -> reports.Explanation:
        """Why it answers one scene, chosen by place or name, as it does."""
        shown = seen_by(camera, scenes)
        place = shown._place(scene)
        query = _query(top, search, cue)
        return cast(
            reports.Explanation, self._report(lib.dendex_explain, shown._handle, place, query)
        )

    def evidence(
        self, scenes: Source, name: object, scene: int | str = 0
    ) -> reports.EvidenceReport:
        """How much of the evidence for an object each feature of one scene gives."""
        shown = as_scenes(scenes)
        arguments = shown._handle, shown._place(scene), to_c(str(name))
        return cast(reports.EvidenceReport, self._report(lib.dendex_evidence, *arguments))

    def drivers(
        self, unit: int, scenes: "Source | None" = None, *, most: int = 8
    ) -> reports.DriversReport:
        """The scenes, or else the stored views, that drive a unit best, and where it fires."""
        shown = None if scenes is None else as_scenes(scenes)
        handle = ffi.NULL if shown is None else shown._handle
        return cast(
            reports.DriversReport, self._report(lib.dendex_drivers, handle, _unit_id(unit), most)
        )

    # ---- Looking inside

    def inspect(self) -> reports.NetworkReport:
        """Its size, its parameters, and each pool's occupancy, collisions and gated share."""
        return cast(reports.NetworkReport, self._report(lib.dendex_inspect))

    def inspect_object(
        self, name: object, *, most: int = 10, size: int | None = None
    ) -> reports.ObjectReport:
        """An object's most telling configurations, and the objects that share its units.

        `size` keeps to the pools of one size.
        """
        report = self._report(lib.dendex_inspect_size, to_c(str(name)), size or 0, most)
        return cast(reports.ObjectReport, report)

    def inspect_unit(self, unit: int, *, most: int = 10) -> reports.UnitReport:
        """A unit's branches, and the objects that it votes for."""
        return cast(reports.UnitReport, self._report(lib.dendex_inspect_unit, _unit_id(unit), most))

    def inspect_units(self, units: Iterable[int], *, most: int = 10) -> list[reports.UnitReport]:
        """The same for several units, which is quicker than one by one."""
        ids = list(map(_unit_id, units))
        found = self._report(lib.dendex_inspect_units, ids, len(ids), most)
        return cast(list[reports.UnitReport], found)

    def _kind(self) -> reports.Kind:
        with self._held() as net:
            return cast(reports.Kind, from_c(lib.dendex_net_feature_kind(net)))

    def _fullest_view(self, place: int) -> reports.ViewReport:
        return cast(reports.ViewReport, self._report(lib.dendex_inspect_view, place))

    @property
    def objects(self) -> list[str]:
        """The objects' names, in the order of the weights' columns."""
        with self._held() as net:
            count = lib.dendex_net_object_count(net)
            return [from_c(lib.dendex_net_object_name(net, i)) for i in range(count)]

    def _arrays(self, most: int, *names: str) -> dict[str, NDArray[Any]]:
        with self._held() as net:
            weights = ffi.new("DendexWeights *")
            call(lib.dendex_net_weights, net, most, weights)
            sizes = dict.fromkeys(("object", "count", "posterior"), weights.synapses)
            sizes["indptr"] = weights.rows + 1
            arrays = {}
            for name in names:
                element = ffi.typeof(getattr(weights, name)).item
                arrays[name] = np.empty(sizes.get(name, weights.rows), dtype_of(element))
                setattr(weights, name, pointer_to(arrays[name], element.cname))
            call(lib.dendex_net_weights, net, most, weights)
            return arrays

    def _matrix(self, values: str, most: int = _EVERY_ROW) -> Any:
        with self._held() as net:
            data, indices, indptr = self._arrays(most, values, "object", "indptr").values()
            shape = (len(indptr) - 1, lib.dendex_net_object_count(net))
        return csr_array((data, indices, indptr), shape=shape)

    def _units(self, most: int = _EVERY_ROW) -> pd.DataFrame:
        return pd.DataFrame(self._arrays(most, "unit", "pool", "unit_count"), copy=False)

    @property
    def units(self) -> pd.DataFrame:
        """The weights' rows: each unit that has fired, its pool, and n(u)."""
        return self._units()

    @property
    def counts(self) -> "csr_array[np.int64]":
        """A copy of n(u,q), units by objects."""
        return cast("csr_array[np.int64]", self._matrix("count"))

    @property
    def posteriors(self) -> "csr_array[np.float64]":
        """A copy of P(q|u), units by objects."""
        return cast("csr_array[np.float64]", self._matrix("posterior"))

    def weights(self, most: int | None = None) -> Weights:
        """All the above together or, for a large network, an even sample of `most` units."""
        rows = _EVERY_ROW if most is None else most
        with self._held():
            counts, posteriors = self._matrix("count", rows), self._matrix("posterior", rows)
            return Weights(self._units(rows), self.objects, counts, posteriors)

    # ---- Keeping it

    def save(self, path: PathLike) -> None:
        """Writes a checkpoint, replacing `path` atomically.

        It refuses if the network was loaded from `path`, and something else has written it since.
        """
        with self._held() as net:
            call(lib.dendex_net_save, net, to_c(path))

    def __getstate__(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.save(Path(folder, "network.h5"))
            return Path(folder, "network.h5").read_bytes()

    def __setstate__(self, checkpoint: bytes) -> None:
        # A large file stays open after its name has gone. NFS keeps a stand-in for it.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            Path(folder, "network.h5").write_bytes(checkpoint)
            self._open(lib.dendex_net_load, to_c(Path(folder, "network.h5")))

    def __repr__(self) -> str:
        with self._held() as net:
            return f"<dendex.Network: {lib.dendex_net_object_count(net):,} objects>"


def _one_cell(names: list[str]) -> str:
    """As in trials.csv: several names have bars between them, and CSV's quotes where needed."""
    if len(names) < 2:
        return "".join(names)
    csv.writer(cell := io.StringIO(), delimiter="|").writerow(names)
    return cell.getvalue().removesuffix("\r\n")


def _text_of(path: PathLike) -> str:
    """Empty for a pipe, which the library has read already."""
    return Path(path).read_text("latin-1") if Path(path).is_file() else ""


def _following(sequences: Iterable[Any] | bool, follows: bool, shown: Scenes) -> Any:
    """Whether each scene follows on from the one before, as the library takes it."""
    if sequences is True:
        if follows:
            raise ValueError("each folder is a sequence of its own, so the first follows nothing")
        return ffi.NULL
    count = len(shown)
    if sequences is False:
        said = follows_of(shown._handle)[1:]
        return [follows, *(said if any(said) else [True] * len(said))]
    if isinstance(sequences, str):
        raise TypeError("give the name of each scene's sequence, as a list")
    names = list(in_order(sequences, "sequences"))
    if len(names) != count:
        raise ValueError(f"there are {count} scenes, but {len(names)} names of sequences")
    return [follows, *(not (pd.isna(a) or pd.isna(b)) and bool(a == b) for a, b in pairwise(names))]


def _unit_id(unit: Any) -> int:
    """Ids fit a float exactly, and pandas and xarray often hand them back as floats."""
    if not (0 <= float(unit) < 2**63 and float(unit).is_integer()):
        raise ValueError(f"there is no such unit as {unit}; an id is a whole number from 0")
    return int(unit)


def _label_cells(scenes: Scenes) -> list[str]:
    return [_one_cell(names) for names in scenes.labels]


def _opened(function: Any, *arguments: object) -> Network:
    return Network.__new__(Network)._open(function, *arguments)


def _learn_shard(blank: bytes, scenes: Scenes) -> Network:
    # The blank comes as bytes, since a pool of threads would otherwise share one network.
    network = Network.__new__(Network)
    network.__setstate__(blank)
    return network.expose(scenes)


def load(path: PathLike) -> Network:
    """Opens a checkpoint, or the one in a run's folder."""
    return _opened(
        lib.dendex_net_load, to_c(Path(path, "network.h5") if os.path.isdir(path) else path)
    )


def train(
    scenes: Source,
    labels: Iterable[Any] | None = None,
    config: Config | None = None,
    *,
    sequences: Iterable[Any] | bool = False,
    executor: Executor | None = None,
    shards: int = 2,
    **settings: Any,
) -> Network:
    """As `dendex train`: with no config, it takes the shipped one for this kind of input."""
    shown = as_lesson(scenes, labels)
    if config is None:
        made = call(lib.dendex_config_for, shown._handle, free=lib.dendex_config_free, quiet=True)
        apply_settings(made, settings)
    else:
        made = open_config(config, settings)
        call(lib.dendex_config_suit, made, shown._handle, quiet=True)
    network = _opened(lib.dendex_net_new, made)
    return network.expose(shown, sequences=sequences, executor=executor, shards=shards)
