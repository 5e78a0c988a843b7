from arena.games.spaces import Spaces


class ConnectFourSpaces(Spaces):
    def __init__(self, seat, seats, setup, room):
        super().__init__(seat, seats, setup, room)
        self.shape = (2, setup["width"], setup["height"])  # The seat's own discs come first.
        self.choices = (setup["width"],)

    def encode(self):
        return b"".join(
            bytes(255 * (disc == owner) for disc in column).ljust(self.setup["height"], b"\0")
            for owner in (self.seat, 1 - self.seat)
            for column in self.observation["columns"]
        )

    def mask(self):
        return bytes(len(column) < self.setup["height"] for column in self.observation["columns"])

    def action(self, choice):
        return choice[0]
