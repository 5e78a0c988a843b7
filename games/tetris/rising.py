"""The floor of every field in a versus game rises ever faster, so that all games end."""

_TURNS_BEFORE_RISING = 200


def risen_rows(turn: int) -> int:
    """The garbage rows that each field has got this way up to and including a turn."""
    late = turn - _TURNS_BEFORE_RISING
    return late**2 // 2000 if late > 0 else 0


def rising_rows(turn: int) -> int:
    """The garbage rows that each field gets in a turn."""
    return risen_rows(turn) - risen_rows(turn - 1) if turn > _TURNS_BEFORE_RISING else 0
