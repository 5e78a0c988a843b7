"""Takes any legal step."""

TEAM_NAME = "Aimless"


def move(bot, state):
    return bot.random.choice(bot.legal_positions)
