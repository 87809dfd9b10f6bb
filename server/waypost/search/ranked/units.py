"""The units of the candidate files, and sums of postings over them."""

import numpy as np

from waypost.index.postings.reader import Floats, Ints, Matches
from waypost.index.postings.units import Kind
from waypost.search.ranked.arrays import totals
from waypost.search.ranked.corpus import Corpus


def best_by_file(holder: Ints, values: Floats) -> Floats:
    """For each file, the largest of its units' `values`."""
    return np.maximum.reduceat(values, holder.searchsorted(np.arange(holder[-1] + 1)))


class Units:
    def __init__(self, corpus: Corpus, files: Ints) -> None:
        self.files = files
        texts = corpus.text_of_file[files]
        self.units = corpus.units_of(texts)
        self.holder = np.arange(len(files)).repeat(corpus.unit_count[texts])
        self.table = corpus.units.take(self.units)
        self._inside = np.zeros(len(corpus.units), bool)
        self._inside[self.units] = True
        self._positions = np.empty(len(corpus.units), np.int32)
        self._positions[self.units] = np.arange(len(self.units))

    def own(self, matches: Matches) -> Matches:
        """The matches in these units, with positions in `units` for their numbers."""
        key, unit, times = matches.where(self._inside[matches.unit])
        return Matches(key.astype(np.intp), self._positions[unit].astype(np.intp), times)

    def of_file(self, holder: int) -> slice:
        return slice(*self.holder.searchsorted([holder, holder + 1]))

    def best(self, values: Floats) -> Floats:
        return best_by_file(self.holder, values)

    def handed_down(self, values: Floats) -> Floats:
        """For each unit, the value of the innermost class around it that has one."""
        table = self.table
        # A file's symbols come in order of their first lines, and then its windows.
        places = (2 * self.holder + (table["symbol"] < 0)).astype(np.int64) << 32
        types = np.flatnonzero((table["kind"] == Kind.TYPE) & (table["symbol"] >= 0) & (values > 0))
        stops = (places + table["start"]).searchsorted(places[types] + table["end"][types], "right")
        handed = np.zeros(len(values))
        for unit, stop in zip(types.tolist(), stops.tolist(), strict=True):
            handed[unit + 1 : stop] = values[unit]
        return handed

    def sum(self, own: Matches, weights: Floats, factor: Floats | float = 1.0) -> Floats:
        return totals(own.unit, weights[own.key] * factor, len(self.units))

    def idf_in_file(self, own: Matches, keys: int) -> Floats:
        """Each match's IDF among its file's units, from 0 to 1: a word all over a file does not tell them apart."""
        files = self.holder[own.unit]
        sizes = np.bincount(self.holder)[files]
        cells = files * keys + own.key
        idf: Floats = np.log1p(sizes / np.bincount(cells)[cells]) / np.log1p(sizes)
        return idf
