"""These small phrases are shared by several texts."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clip(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}... ({len(text):,} characters)"


def when(turn: int) -> str:
    return f"turn {turn}" if turn else "start-up"
