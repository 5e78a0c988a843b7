"""The facts that the built-in games have in common, so that one condition selects matches in all of them."""


def size_facts(width: int, height: int, seats: int) -> dict[str, bool | int | float | str]:
    return {"width": width, "height": height, "cells": width * height, "players": seats}


def share(part: int, whole: int) -> float:
    return round(part / whole, 3) if whole else 0.0
