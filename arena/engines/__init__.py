"""Games that others write: what Arena adds to their classes, and how it tells them of their mistakes."""
