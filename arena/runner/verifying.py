"""`arena run --verify` finds the bots that have changed in a way that Arena cannot observe."""

from collections.abc import Iterator, Sequence

from arena.diagnose.verification import SampledMatch, VerifyRecord, VerifySpec
from arena.entrants.events import Event
from arena.game_file import source_of
from arena.match.replay import no_moves
from arena.registry import engine_for
from arena.runner.listener import Listener
from arena.runner.runner import Runner
from arena.store.reader import StoreReader

_VERIFIED_MATCHES = 5
_DOUBT = "Such a bot's matches are kept. If it has changed, use --fresh."


def verify_answers(events: Sequence[Event], runner: Runner, store: StoreReader, listener: Listener) -> None:
    """Give each bot the inputs of a few of its matches, and give up the version of one that has changed."""
    # A built-in bot has no inputs that Arena does not know.
    candidates = {
        entrant.recipe: (event.settings.game, seat)
        for event in events
        for entrant, seat in zip(event.entrants, runner.seats(event), strict=True)
        if entrant.recipe and entrant.recipe.owner and seat.program and not event.referee
    }
    for game in {event.settings.game for event in events if event.referee}:
        listener.warn(no_moves(game, f"So its bots cannot be verified. {_DOUBT}"))
    recipes = list(candidates)

    def jobs() -> Iterator[VerifySpec]:
        for number, (recipe, (game, seat)) in enumerate(candidates.items()):
            sample = store.sample_of_matches(game, seat.version, _VERIFIED_MATCHES)
            matches = [SampledMatch(store.replay_data(each), store.faults(each), at) for each, at in sample]
            if (program := runner.bots.staged[recipe].program) and matches:
                yield VerifySpec(str(number), program, seat.reuse, matches, source_of(engine_for(game)))

    found: dict[str, list[str]] = {}
    changed = []
    for record in runner.run("game", jobs()):
        assert isinstance(record, VerifyRecord)
        recipe = recipes[int(record.id)]
        found.setdefault(record.finding, []).append(candidates[recipe][1].bot)
        changed += [recipe] if record.finding == "changed" else []
    runner.bots.versions.void(changed)
    for finding, tell, words in (
        ("same", listener.note, "Verified, with the same answers as before: {}."),
        ("changed", listener.note, "Now answering differently, and so playing again: {}."),
        (
            "nondeterministic",
            listener.warn,
            "cannot verify what does not repeat its own answers: {}. " + _DOUBT,
        ),
        ("unknown", listener.warn, "cannot verify what has no stored answer in time: {}. " + _DOUBT),
    ):
        if finding in found:
            tell(words.format(", ".join(dict.fromkeys(found[finding]))))
