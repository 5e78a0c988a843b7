"""One match: processes, protocol and clocks. Only this layer knows about pipes and signals."""
