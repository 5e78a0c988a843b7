"""The facts and metrics of an event's matches. Their names may differ from one match to the next."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import msgspec

from arena.analysis.old_facts import OldFacts
from arena.match.facts import Facts
from arena.store.reader import StoreReader
from arena.store.schema import StoredMatch

FACT, METRIC = "fact_", "metric_"
FEW_STARTS = 500
"""The facts of this many old starts take a few seconds to work out, so that is done without being asked for."""
_MOST_NAMES = 10_000
"""Only the most used names are remembered, since a bot might invent new ones in every match."""

decode_facts = msgspec.json.Decoder(Facts).decode


class Extras:
    def __init__(self) -> None:
        self.facts, self.metrics = Counter[str](), Counter[str]()
        """How often each name is used."""
        self.text_facts: set[str] = set()
        """The facts that are text in at least one match."""
        self.old = OldFacts()

    def noting(self, batches: Iterable[list[StoredMatch]], store: StoreReader) -> Iterator[list[StoredMatch]]:
        """Pass the batches on, and note the names in them."""
        for batch in batches:
            texts = Counter(match.facts for match in batch)
            if None in texts:
                self.old.add(batch, store)
            self._count_facts(texts)
            reported = (seat.metrics for match in batch for seat in match.seats if seat.metrics)
            self.metrics.update(chain.from_iterable(reported))
            self.metrics = _most_used(self.metrics)
            yield batch

    def work_out_old_facts(self, most_starts: int | None = None) -> None:
        self._count_facts(Counter(self.old.work_out(most_starts)))

    def _count_facts(self, texts: Mapping[str | None, int]) -> None:
        for text, count in texts.items():
            for name, value in decode_facts(text or "{}").items():
                self.facts[name] += count
                if isinstance(value, str):
                    self.text_facts.add(name)
        self.facts = _most_used(self.facts)
        self.text_facts = {name for name in self.text_facts if name in self.facts}


def _most_used(names: Counter[str]) -> Counter[str]:
    return Counter(dict(names.most_common(_MOST_NAMES))) if len(names) > 2 * _MOST_NAMES else names
