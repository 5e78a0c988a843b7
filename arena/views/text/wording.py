"""These small phrases are shared by several texts."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clip(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}... ({len(text):,} characters)"


def when(turn: int) -> str:
    return f"turn {turn}" if turn else "start-up"


def referee_caveat(game: str) -> str:
    return (
        f"{game}: this game has an outside referee, so the clock and the isolation between bots are its own. "
        "Unless it prints `moves`, Arena cannot tell a repeated game from a new one, and counts each. "
        "If the seed changes nothing and the bots use no chance, the intervals are too narrow."
    )
