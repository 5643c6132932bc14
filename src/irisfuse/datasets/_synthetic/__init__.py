"""Drawing synthetic eyes, layer by layer. Lengths are in iris radii, and light runs from 0 to 1."""
